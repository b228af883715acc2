//! What the acceptor and the thread that talks to other relays tell each other.

#![cfg_attr(not(feature = "operations"), expect(dead_code, reason = "only Redis answers"))]

use std::collections::{BTreeMap, BTreeSet};
use std::sync::mpsc::Sender;

use tickloom_protocol::codec::Wire;
use tickloom_protocol::{ConnectionId, GameId};

use crate::sha256_hex;

/// The way to the thread that talks to the cluster. That thread never waits long, and there are a
/// few messages for each connection and room, which bounds the queue.
pub(crate) struct Cluster(pub(crate) Sender<ToCluster>);

impl Cluster {
    pub(crate) fn send(&self, message: ToCluster) {
        // If the thread has died, the relay reports itself broken.
        _ = self.0.send(message);
    }
}

/// From the acceptor to the cluster's thread.
pub(crate) enum ToCluster {
    /// Where is this room? If nowhere and the client may create it, place it.
    LocateRoom {
        client: ConnectionId,
        name: String,
        may_create: bool,
    },
    /// Who keeps this queue?
    LocateQueue(QueueKey),
    /// Can another relay send a referee to this room?
    RequestReferee {
        kind: RefereeKind,
        room: String,
    },
    RoomOpened(String),
    RoomClosed(String),
    /// The kinds of referee that this relay has, and how many of each are idle.
    IdleReferees(BTreeMap<RefereeKind, usize>),
}

/// From the cluster's thread to the acceptor.
pub(crate) enum FromCluster {
    RoomLocation(ConnectionId, Location),
    QueueLocation(QueueKey, Location),
    /// The kinds of referee that other relays have.
    RemoteReferees(BTreeSet<RefereeKind>),
    /// Another relay's room wants one of this relay's referees.
    RefereeWanted {
        kind: RefereeKind,
        url: String,
        room: String,
    },
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Location {
    /// No other relay has it.
    Here,
    /// The relay with this URL has it.
    Elsewhere(String),
    /// The cluster cannot say.
    Unknown,
}

/// A hash of the pool and of the match's terms but for the seed: the game, its version and content,
/// the fingerprint, the seats, the options and the rules. So nobody gets terms that another
/// player chose.
pub(crate) type QueueKey = String;

/// Which matches a referee can judge: a hash of the game and the arithmetic fingerprint.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct RefereeKind(pub(crate) String);

impl RefereeKind {
    pub(crate) fn of(game: &GameId, fingerprint: u64) -> Self {
        let mut encoded = Vec::new();
        game.put(&mut encoded);
        fingerprint.put(&mut encoded);
        Self(sha256_hex(&encoded))
    }
}
