//! Direct links to other players: finds a way through their NATs, and encrypts what takes it.
//!
//! Of two players, the one in the lower seat calls. Its offer and the other's answer go through the
//! room, which vouches for the seats. Each holds a Noise handshake message, and in that the addresses
//! for ICE to try. A link that fails or falls silent is offered again, on new sockets.

mod encryption;
mod link;
mod sockets;

use std::io;
use std::time::Duration;

use tickloom::{Action, Client, Game, PlayerId, PlayerSet};
use tokio::sync::oneshot::{self, error::TryRecvError};

use self::link::Link;
use self::sockets::Sockets;
use crate::RelayUrl;
use crate::clock::Clock;
use crate::transport::Background;

/// A link that has carried nothing for this long is given up.
const SILENCE: Duration = Duration::from_secs(8);
/// The wait before a caller tries again. It doubles, since some NATs never let a link through.
const FIRST_RETRY: Duration = Duration::from_secs(1);
const LONGEST_RETRY: Duration = Duration::from_secs(60);

pub(crate) struct DirectLinks {
    clock: Clock,
    own: PlayerSet,
    peers: Vec<Peer>,
    background: Background,
}

struct Peer {
    seat: PlayerId,
    is_called: bool,
    stage: Stage,
    retry_gap: Duration,
}

enum Stage {
    /// A caller waits until then, and the other player for an offer.
    Idle {
        until: Duration,
    },
    Gathering {
        sockets: oneshot::Receiver<Sockets>,
        offer: Option<Vec<u8>>,
    },
    Open(Box<Link>),
}

impl DirectLinks {
    pub(crate) fn new(clock: Clock) -> io::Result<Self> {
        Ok(Self {
            clock,
            own: PlayerSet::EMPTY,
            peers: Vec::new(),
            background: Background::start()?,
        })
    }

    /// Follows the links that `client` wants, and hands it what has arrived on them.
    pub(crate) fn receive<G: Game>(&mut self, client: &mut Client<G>, relay: &RelayUrl) {
        let (wanted, own) = (client.direct_peers(), client.players());
        let has_moved = std::mem::replace(&mut self.own, own) != own;
        self.peers.retain(|peer| wanted.contains(peer.seat) && !has_moved);
        wanted.iter().for_each(|seat| _ = self.peer(seat));

        let now = self.clock.now();
        for peer in &mut self.peers {
            match &mut peer.stage {
                Stage::Idle { until } if peer.is_called && now >= *until => {
                    let sockets = Sockets::gather(&self.background, self.clock, relay);
                    peer.stage = Stage::Gathering { sockets, offer: None };
                }
                Stage::Idle { .. } => {}
                Stage::Gathering { sockets, offer } => match sockets.try_recv() {
                    Ok(sockets) => match Link::open(now, sockets, offer.as_deref()) {
                        Some((link, message)) if client.signal(peer.seat, &message).is_ok() => {
                            peer.stage = Stage::Open(Box::new(link));
                        }
                        _ => peer.give_up(now),
                    },
                    Err(TryRecvError::Closed) => peer.give_up(now),
                    Err(TryRecvError::Empty) => {}
                },
                Stage::Open(link) => {
                    link.receive(|arrival, datagram| {
                        peer.retry_gap = FIRST_RETRY;
                        client.handle_direct(arrival, peer.seat, datagram);
                    });
                    if now > link.heard_at() + SILENCE {
                        peer.give_up(now);
                    }
                }
            }
        }
    }

    fn peer(&mut self, seat: PlayerId) -> &mut Peer {
        let index = self.peers.iter().position(|peer| peer.seat == seat).unwrap_or_else(|| {
            let (is_called, stage) =
                (self.own.first() < Some(seat), Stage::Idle { until: Duration::ZERO });
            self.peers.push(Peer { seat, is_called, stage, retry_gap: FIRST_RETRY });
            self.peers.len() - 1
        });
        &mut self.peers[index]
    }

    pub(crate) fn carry_out(&mut self, action: &Action<'_>, relay: &RelayUrl) {
        match *action {
            Action::SendDirect { to, datagram, .. } => self.send(to, datagram),
            Action::Signal { from, message, .. } => self.handle_signal(from, message, relay),
            _ => {}
        }
    }

    fn handle_signal(&mut self, from: PlayerId, message: &[u8], relay: &RelayUrl) {
        let peer = self.peer(from);
        match &mut peer.stage {
            Stage::Open(link) if peer.is_called => link.handle_answer(message),
            _ if peer.is_called => {}
            Stage::Gathering { offer, .. } => *offer = Some(message.to_vec()),
            _ => {
                let sockets = Sockets::gather(&self.background, self.clock, relay);
                self.peer(from).stage = Stage::Gathering { sockets, offer: Some(message.to_vec()) };
            }
        }
    }

    fn send(&mut self, to: PlayerId, datagram: &[u8]) {
        let peer = self.peers.iter_mut().find(|peer| peer.seat == to);
        if let Some(Peer { stage: Stage::Open(link), .. }) = peer {
            link.send(datagram);
        }
    }
}

impl Peer {
    fn give_up(&mut self, now: Duration) {
        self.stage = Stage::Idle { until: now + self.retry_gap };
        self.retry_gap = (2 * self.retry_gap).min(LONGEST_RETRY);
    }
}
