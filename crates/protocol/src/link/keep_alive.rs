//! Answers the relay for a game that is not updating, as while it loads.
//!
//! The answer is a packet with the number 0, which every link takes for an old one. So it needs
//! nothing of the client's link, and can be sent from another thread.

use std::time::Duration;

use super::packet::Part;
use crate::codec::Framed;
use crate::wire::Phase;
use crate::{Rules, Tick};

/// A game that has not updated for this long is blocked.
const BLOCKED_AFTER: Duration = Duration::from_millis(500);
/// The least time between two answers.
const ANSWER_GAP: Duration = Duration::from_millis(200);
/// How long a game may be blocked while its match waits in a lobby or a pause.
const MAX_BLOCKED: Duration = Duration::from_secs(5 * 60);
/// How long a game may be blocked between two ballots while its match runs. After this the player
/// falls silent and is away, which keeps its seat. If it stayed for the whole of
/// [`WITHHOLDING`](crate::limits::WITHHOLDING), it would be evicted.
const MAX_BLOCKED_IN_PLAY: Duration = Duration::from_secs(45);

/// Decides which of the relay's datagrams to answer in a blocked game's place.
#[derive(Debug, Default)]
pub struct KeepAlive {
    updated_at: Duration,
    answered_at: Duration,
    /// The latest vote that the client has reached, and the time that was played without it since.
    vote: u32,
    missed: Duration,
}

impl KeepAlive {
    /// Notes that the game has updated, and how far it has come in a match with these rules.
    pub fn handle_update(&mut self, now: Duration, confirmed: Tick, rules: Option<&Rules>) {
        let vote = rules.map_or(0, |rules| confirmed.get() / rules.hash_interval);
        self.updated_at = now;
        if std::mem::replace(&mut self.vote, vote) != vote {
            self.missed = Duration::ZERO;
        }
    }

    /// The answer to a datagram that has just arrived, if one is due.
    pub fn answer(&mut self, now: Duration, datagram: &[u8]) -> Option<Vec<u8>> {
        let blocked_for = now.saturating_sub(self.updated_at);
        if !(BLOCKED_AFTER..MAX_BLOCKED).contains(&blocked_for)
            || now < self.answered_at + ANSWER_GAP
        {
            return None;
        }
        let since = std::mem::replace(&mut self.answered_at, now).max(self.updated_at);
        if is_from_running_match(datagram) {
            self.missed += now - since;
        }
        (self.missed < MAX_BLOCKED_IN_PLAY).then(|| {
            let mut answer = Vec::new();
            Part::Head { number: 0, sent_ms: 0, wants_ack: false }.put_frame(&mut answer);
            answer
        })
    }
}

fn is_from_running_match(mut datagram: &[u8]) -> bool {
    std::iter::from_fn(|| Part::take_frame(&mut datagram).ok().flatten()).any(|part| {
        matches!(part, Part::Clock { reading }
            if matches!(reading.phase, Phase::Running | Phase::Waiting { .. }))
    })
}
