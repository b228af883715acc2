//! What the door asks about other relays, and what it hears back.

use super::Door;
use crate::cluster::{Answer, Question};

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
