//! The questions that a relay has about other relays, and their answers.

#![cfg_attr(not(feature = "operations"), expect(dead_code, reason = "only Redis answers"))]

use std::collections::{BTreeMap, BTreeSet};
use std::sync::mpsc::Sender;

use tickloom_protocol::codec::Wire;
use tickloom_protocol::{ConnectionId, GameId};

use crate::sha256_hex;

/// The way to the thread that talks to the cluster. That thread never waits long, and there are a
/// few questions for each connection and room, which bounds the queue.
pub(crate) struct Cluster(pub(crate) Sender<Question>);

impl Cluster {
    pub(crate) fn ask(&self, question: Question) {
        // If the thread has died, the relay reports itself broken.
        _ = self.0.send(question);
    }
}

pub(crate) enum Question {
    /// Where is this room? If nowhere and the asker may create it, place it.
    Room {
        asker: ConnectionId,
        name: String,
        may_create: bool,
    },
    /// Who keeps this queue?
    Queue(QueueKey),
    /// Can another relay send a referee to this room?
    Referee(Bench, String),
    Opened(String),
    Closed(String),
    /// What this relay has referees for, and how many of each are idle.
    Benches(BTreeMap<Bench, usize>),
}

pub(crate) enum Answer {
    Room(ConnectionId, Location),
    Queue(QueueKey, Location),
    /// What other relays have referees for.
    Benches(BTreeSet<Bench>),
    /// Another relay's room wants one of this relay's referees.
    Case {
        bench: Bench,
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
/// the fingerprint, the seats, the options and the rules. So nobody gets terms that a stranger chose.
pub(crate) type QueueKey = String;

/// Which matches a referee can judge: a hash of the game and the arithmetic fingerprint.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Bench(pub(crate) String);

impl Bench {
    pub(crate) fn of(game: &GameId, fingerprint: u64) -> Self {
        let mut encoded = Vec::new();
        game.put(&mut encoded);
        fingerprint.put(&mut encoded);
        Self(sha256_hex(&encoded))
    }
}
