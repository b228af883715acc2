//! The player who runs the room.

use std::collections::VecDeque;
use std::ops::{Deref, DerefMut};
use std::sync::Arc;
use std::time::Duration;

use tickloom_protocol::{ConnectionId, ReplayLog};

use super::{LocalRoom, Tag, put_tagged};
use crate::{Client, Clock, Game, Join, Replay, Secret, StartError, limits};

/// The most addresses that have a connection. Datagrams from further ones are dropped.
const MAX_GUESTS: usize = limits::SEATS + limits::SPECTATORS;
/// The most datagrams that wait for [`Host::poll`]. More are dropped, and sent again.
const MAX_OUTGOING: usize = 4_096;
/// A new tag counts only after this much silence, so that an old datagram ends no live connection.
const RECONNECT_AFTER: Duration = Duration::from_secs(1);

/// A player who runs the room too, so that a match needs no server. It dereferences to that player's
/// [`Client`], and the others are each a [`Guest`](crate::Guest).
///
/// It has no socket. The game carries its datagrams, of at most 1,104 bytes, over anything that names
/// their sender by an address `A`, such as a platform's networking. That service must encrypt them if
/// the game wants that, and decide who may send any: the room admits whoever greets it.
///
/// Once a frame: hand over what has arrived, [`update`](Self::update), and [`poll`](Self::poll) until
/// there is nothing left. All times are on one clock. The match ends for everyone when its host goes.
#[doc(alias("listen server", "peer to peer"))]
pub struct Host<G: Game, A> {
    room: LocalRoom<G>,
    guests: Vec<Connection<A>>,
    outgoing: VecDeque<(A, Vec<u8>)>,
    /// The datagram that the game has been handed.
    current: Option<(A, Vec<u8>)>,
    /// The caller's time when it first called. The room's begins there.
    began_at: Option<Duration>,
}

struct Connection<A> {
    address: A,
    tag: Tag,
    /// One that the room has closed is remembered for a while, so that its last datagrams open no other.
    id: Option<ConnectionId>,
    heard_at: Duration,
}

impl<G: Game, A: Clone + PartialEq> Host<G, A> {
    /// Opens the room that `join` would [create](Join::or_create), and joins it. `secret` must be
    /// random, or a guest could take this player's seats.
    pub fn new(game: impl Into<Arc<G>>, join: Join, secret: Secret) -> Result<Self, StartError> {
        let game = game.into();
        let header = join.header(&game.info())?;
        let client = Client::new(game, join, secret)?;
        let name = client.room().unwrap_or("hosted").to_owned();
        let room = LocalRoom::new(client, &name, header)?;
        Ok(Self {
            room,
            guests: Vec::new(),
            outgoing: VecDeque::new(),
            current: None,
            began_at: None,
        })
    }

    fn own_time(&mut self, time: Duration) -> Duration {
        time.saturating_sub(*self.began_at.get_or_insert(time))
    }

    /// A datagram from a guest arrived at `arrival`. One that is malformed is dropped.
    pub fn handle_datagram(&mut self, arrival: Duration, from: A, datagram: &[u8]) {
        let (now, relay) = (self.own_time(arrival), &mut self.room.relay);
        let Some((&tag, datagram)) = datagram.split_first_chunk() else { return };
        self.guests.retain(|guest| {
            let is_replaced = guest.address == from && guest.tag != tag;
            let patience = if is_replaced { RECONNECT_AFTER } else { limits::CONNECTION_IDLE };
            let stays = now < guest.heard_at + patience;
            guest.id.filter(|_| !stays).into_iter().for_each(|id| relay.handle_disconnect(id));
            stays
        });
        if self.guests.iter().all(|guest| guest.address != from) && self.guests.len() < MAX_GUESTS {
            let id = Some(relay.connect(now));
            self.guests.push(Connection { address: from.clone(), tag, id, heard_at: now });
        }
        if let Some(guest) = self.guests.iter_mut().find(|it| it.address == from && it.tag == tag) {
            guest.heard_at = now;
            guest.id.into_iter().for_each(|id| relay.handle_datagram(now, id, datagram));
        }
    }

    /// Runs the room and the client: see [`Client::update`]. Keep calling it after the end, until the
    /// guests [have the result](Self::is_finished).
    pub fn update(&mut self, mut clock: impl Clock) {
        let began = clock.now();
        let now = self.own_time(began);
        self.exchange(now);
        self.room.client.update(|| now + clock.now().saturating_sub(began));
        self.exchange(now + clock.now().saturating_sub(began));
    }

    fn exchange(&mut self, now: Duration) {
        let Self { room, guests, outgoing, .. } = self;
        room.exchange(now, |id, datagram| {
            let Some(guest) = guests.iter_mut().find(|guest| guest.id == Some(id)) else { return };
            let Some(datagram) = datagram else { return guest.id = None };
            if outgoing.len() < MAX_OUTGOING {
                let mut tagged = Vec::new();
                put_tagged(guest.tag, datagram, &mut tagged);
                outgoing.push_back((guest.address.clone(), tagged));
            }
        });
    }

    /// The next datagram to send, and to whom. It may be lost.
    pub fn poll(&mut self) -> Option<(&A, &[u8])> {
        self.current = self.outgoing.pop_front();
        self.current.as_ref().map(|(to, datagram)| (to, datagram.as_slice()))
    }

    /// Whether the room has closed and said its last word, so that no guest needs it any more.
    pub fn is_finished(&self) -> bool {
        self.room.relay.room().is_closed() && self.outgoing.is_empty()
    }

    /// The match so far, from the room's log.
    pub fn replay(&self) -> Replay {
        let room = self.room.relay.room();
        Replay::from_log(room.header().clone(), room.log().to_vec())
            .expect("a room's log can be read")
    }
}

impl<G: Game, A> Deref for Host<G, A> {
    type Target = Client<G>;

    fn deref(&self) -> &Client<G> {
        &self.room.client
    }
}

impl<G: Game, A> DerefMut for Host<G, A> {
    fn deref_mut(&mut self) -> &mut Client<G> {
        &mut self.room.client
    }
}

impl<G: Game, A> std::fmt::Debug for Host<G, A> {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.debug_tuple("Host").field(&self.room.client).finish()
    }
}
