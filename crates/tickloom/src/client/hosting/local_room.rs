//! A room and one client in one process, with nothing between them.

use std::time::Duration;

use tickloom_protocol::{ConnectionId, Header, LocalRelay, Output, Quotas, Room};

use crate::client::{Action, Client};
use crate::{Game, Rng, StartError};

pub(in crate::client) struct LocalRoom<G: Game> {
    pub(in crate::client) client: Client<G>,
    pub(in crate::client) relay: LocalRelay,
    connection: Option<ConnectionId>,
}

impl<G: Game> LocalRoom<G> {
    pub(in crate::client) fn new(
        client: Client<G>,
        name: &str,
        header: Header,
    ) -> Result<Self, StartError> {
        let relay = LocalRelay::new(Room::new(Duration::ZERO, name, header, Quotas::default())?);
        Ok(Self { client, relay, connection: None })
    }

    /// Passes datagrams between the two. `for_others` gets the room's for any other connection, and
    /// `None` when it closes one.
    pub(in crate::client) fn exchange(
        &mut self,
        now: Duration,
        mut for_others: impl FnMut(ConnectionId, Option<&[u8]>),
    ) {
        while let Some(action) = self.client.poll(now) {
            match (action, self.connection) {
                (Action::Send(datagram), Some(id)) => self.relay.handle_datagram(now, id, datagram),
                (Action::Connect { .. }, _) => {
                    self.connection = Some(self.relay.connect(now));
                    self.client.handle_connected(now);
                }
                _ => {}
            }
        }
        while let Some(output) = self.relay.poll(now) {
            match output {
                Output::Transmit { to, datagram } if Some(to) == self.connection => {
                    self.client.handle_datagram(now, datagram);
                }
                Output::Transmit { to, datagram } => for_others(to, Some(datagram)),
                Output::Close(id) => for_others(id, None),
                Output::Rematch => {
                    let seed = self.relay.room().header().setup.seed();
                    self.relay.rematch(Rng::new(seed).next_u64());
                }
                _ => {}
            }
        }
    }
}
