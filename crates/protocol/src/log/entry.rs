//! What a log can say.

use std::fmt;

use crate::codec::{Wire, WireError, frames, wire_enum};
use crate::{MatchResult, PlayerId, PlayerSet, Presence, Speed, Tick};

frames! {
    /// One entry of a room's log.
    #[derive(Clone, Debug, PartialEq, Eq)]
    pub enum Entry<'a> is "a log entry" {
        /// The `number`th command of `player`, counted from 0, runs on `tick`.
        2 => Command { tick: Tick, player: PlayerId, number: u32, bytes: &'a [u8] },
        /// Nothing more comes for `tick` or any before it.
        4 => Seal { tick: Tick },
        /// `player` comes or goes on `tick`.
        6 => Presence { tick: Tick, player: PlayerId, presence: Presence },
        /// The vote on the state at `tick` has closed. Late votes can follow an unchecked verdict
        /// with another.
        8 => Verdict { tick: Tick, verdict: Verdict },
        /// `player` lost the vote on `tick`.
        9 => Dissent { tick: Tick, player: PlayerId },
        /// The clock stopped at `tick`, for a player or, without one, for the relay itself.
        11 => Pause { tick: Tick, by: Option<PlayerId> },
        /// The clock runs on from `tick`.
        13 => Resume { tick: Tick },
        /// The match is over. This is the last entry.
        14 => End { result: MatchResult },
        /// By `tick`, the game had declared these players defeated.
        15 => Defeat { tick: Tick, players: PlayerSet },
        /// A backend's command runs on `tick`. `key` is a hash of the key by which it is logged once.
        16 => ServerCommand { tick: Tick, key: [u8; 16], bytes: &'a [u8] },
        /// The match goes no further than `tick`, since at most one team is left from the tick
        /// `forfeit_from` on. Clients vote on `tick`, and the end follows.
        17 => Halt { tick: Tick, forfeit_from: Tick },
        /// `player` left after `tick`, the match's last, and before its result. No step sees this.
        19 => LateDeparture { tick: Tick, player: PlayerId, presence: Presence },
        /// From `tick` on, the player in seat `player` has this name.
        21 => Name { tick: Tick, player: PlayerId, name: String },
        /// `player` said this to everyone.
        23 => Chat { tick: Tick, player: PlayerId, bytes: &'a [u8] },
        /// `player` changed the speed of the clock.
        25 => Speed { tick: Tick, player: PlayerId, speed: Speed },
    }
}

impl Entry<'_> {
    /// Kinds below this are log entries, which lets them share a stream with messages.
    pub const KINDS: u64 = 32;
    pub(crate) const SEAL: u64 = 4;
    pub(crate) const VERDICT: u64 = 8;

    /// The tick that the entry is about.
    pub fn tick(&self) -> Tick {
        match self {
            Self::Command { tick, .. }
            | Self::Seal { tick }
            | Self::Presence { tick, .. }
            | Self::Verdict { tick, .. }
            | Self::Dissent { tick, .. }
            | Self::Pause { tick, .. }
            | Self::Resume { tick }
            | Self::Defeat { tick, .. }
            | Self::LateDeparture { tick, .. }
            | Self::ServerCommand { tick, .. }
            | Self::Name { tick, .. }
            | Self::Chat { tick, .. }
            | Self::Speed { tick, .. }
            | Self::Halt { tick, .. } => *tick,
            Self::End { result } => result.tick,
        }
    }
}

/// How a vote came out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// This is the state's hash.
    Agreed {
        /// The hash.
        hash: StateHash,
        /// On whose word.
        basis: Basis,
    },
    /// Too few voted, and nobody is blamed.
    Unchecked,
    /// The votes are split beyond a majority, and no referee settled them.
    Disputed,
}

wire_enum!(Verdict, "a verdict" { 0 => Agreed { hash, basis }, 1 => Unchecked, 2 => Disputed });

/// On whose word a hash stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Basis {
    /// More than half of those who hold a seat, and at least two.
    Majority,
    /// A referee. A player agrees with it, unless the state is the final one or nobody is evicted.
    Referee,
    /// The only player, or the largest side of a split among friends. It costs nobody a strike.
    Alone,
}

wire_enum!(Basis, "the basis of a verdict" { 0 => Majority, 1 => Referee, 2 => Alone });

/// XXH3-64 of a state's canonical encoding.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct StateHash(pub u64);

impl StateHash {
    /// The hash of an encoded state. The relay needs no game to check a snapshot.
    pub fn of(encoded: &[u8]) -> Self {
        Self(twox_hash::XxHash3_64::oneshot(encoded))
    }
}

impl Wire<'_> for StateHash {
    fn put(&self, out: &mut Vec<u8>) {
        self.0.to_le_bytes().put(out);
    }

    fn take(input: &mut &[u8]) -> Result<Self, WireError> {
        Wire::take(input).map(u64::from_le_bytes).map(Self)
    }
}

impl fmt::Display for StateHash {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{:016x}", self.0)
    }
}
