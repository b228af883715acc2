//! What a client or a relay can do beyond the first version of the protocol.
//!
//! Each side lists its features in its hello or welcome, and the first release lists none. To add
//! one, name it here. If a match cannot be played without it, also have [`Header::needs`] return it:
//! the side that knows the feature then refuses the side that lacks it.
//!
//! [`Header::needs`]: crate::Header::needs

use crate::codec::{Wire, WireError};
use crate::{Refusal, RefusalReason};

bitflags::bitflags! {
    /// A set of features. A bit keeps its meaning for good, and those of a later release are ignored.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Features: u64 {
        /// The rule [`never_evict`](crate::Rules::never_evict).
        const NEVER_EVICT = 1 << 0;
        /// A client runs a span again when a split vote asks it to.
        const RERUN = 1 << 1;
        /// A client votes on the tick on which a match is halted.
        const HALT = 1 << 2;
        /// States travel in compressed [pieces](crate::pieces).
        const PIECES = 1 << 3;
        /// The rule [`lobby`](crate::Rules::lobby), closed seats, and players' names and wishes.
        const LOBBY = 1 << 8;
        /// A room waits for its players to load.
        const LOADING = 1 << 9;
        /// The rule [`rematch_time`](crate::Rules::rematch_time).
        const REMATCH = 1 << 10;
        /// A match's clock can run faster or slower than real time.
        const SPEED = 1 << 11;
        /// The rule [`server_commands`](crate::Rules::server_commands).
        const SERVER_COMMANDS = 1 << 12;
        /// A log can hold names and chat.
        const RECORDED_TEXT = 1 << 13;
        /// Quick match keeps parties together.
        const PARTIES = 1 << 14;
        /// Spectators chat among themselves.
        const SPECTATOR_CHAT = 1 << 15;
        /// The rule [`max_prediction`](crate::Rules::max_prediction).
        const MAX_PREDICTION = 1 << 16;
        /// The rule [`shared_delay`](crate::Rules::shared_delay).
        const SHARED_DELAY = 1 << 17;
        /// A room passes on players' telemetry, and the signals that set up their direct links.
        const TELEMETRY = 1 << 18;
    }
}

impl Features {
    /// The features whose condition holds.
    pub(crate) fn those<const N: usize>(conditions: [(bool, Self); N]) -> Self {
        conditions.into_iter().filter(|(holds, _)| *holds).map(|(_, feature)| feature).collect()
    }

    /// Refuses a client that has these features, unless they include all that its room `needs`.
    pub fn check_client(self, needs: Self) -> Result<(), Refusal> {
        self.check(needs, "this client's Tickloom lacks it; update the game")
    }

    /// Refuses a relay that has these features, unless they include all that the match `needs`.
    pub fn check_relay(self, needs: Self) -> Result<(), Refusal> {
        self.check(needs, "the relay lacks it; upgrade the relay")
    }

    fn check(self, needs: Self, problem: &str) -> Result<(), Refusal> {
        let Some((name, _)) = needs.difference(self).iter_names().next() else { return Ok(()) };
        let detail = format!("the match needs `{}`, and {problem}", name.to_lowercase());
        Err(Refusal::new(RefusalReason::Feature, detail))
    }
}

impl Wire<'_> for Features {
    fn put(&self, out: &mut Vec<u8>) {
        self.bits().put(out);
    }

    fn take(input: &mut &[u8]) -> Result<Self, WireError> {
        u64::take(input).map(Self::from_bits_truncate)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn features_of_a_later_release_are_ignored() {
        let mut bytes = Vec::new();
        u64::MAX.put(&mut bytes);
        assert_eq!(Features::take(&mut &bytes[..]), Ok(Features::all()));
    }
}
