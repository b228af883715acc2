//! What the door asks about other relays, and what it hears back.

#![cfg_attr(not(feature = "operations"), expect(dead_code, reason = "only Redis answers"))]

use std::collections::{BTreeMap, BTreeSet};
use std::sync::mpsc::Sender;

use tickloom_protocol::ConnectionId;

use super::{Bench, Door, QueueKey};

/// The way to the thread that talks to the cluster. That thread never waits long, and there are a
/// few questions for each connection and room, which bounds the queue.
pub(crate) struct Cluster(pub(crate) Sender<Question>);

impl Cluster {
    pub(super) fn ask(&self, question: Question) {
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

impl Door {
    pub(super) fn tell_cluster(&self, question: impl FnOnce() -> Question) {
        if let Some(cluster) = &self.cluster {
            cluster.ask(question());
        }
    }

    pub(super) fn heed(&mut self, answer: Answer) {
        match answer {
            Answer::Room(asker, location) => self.direct(asker, Some(location)),
            Answer::Queue(key, location) => self.serve_queue(&key, location),
            Answer::Benches(benches) => {
                self.referees.elsewhere = benches;
                self.review_referees();
            }
            Answer::Case { bench, url, room } => self.lend_referee(&bench, url, room),
        }
    }
}
