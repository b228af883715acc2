//! What players tell each other beside the log: through their room, and on a direct link.

use std::time::Duration;

use crate::codec::{frames, wire_struct};
use crate::{PlayerId, Tick};

/// How a player's link and timing stand. The room passes it on, and nobody can check it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Telemetry {
    /// Its round trip to the relay.
    pub round_trip: Duration,
    /// How much that varies.
    pub jitter: Duration,
    /// The input delay that it asks for, in ticks.
    pub delay: u32,
    /// How far it draws behind the match's clock, in hundredths of a tick.
    pub lag: i32,
    /// How late the others' commands reach it on average, in hundredths of a tick, if it knows.
    pub lateness: Option<i32>,
    /// Whether it is willing to show its address, for a direct link.
    pub allows_direct: bool,
}

wire_struct!(Telemetry { round_trip, jitter, delay, lag, lateness, allows_direct });

/// The input delay that a room has chosen for all its players.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct SharedDelay {
    /// The delay before `from`, in ticks.
    pub before: u32,
    /// The tick on which everyone changes over.
    pub from: Tick,
    /// The delay from then on.
    pub after: u32,
}

wire_struct!(SharedDelay { before, from, after });

impl SharedDelay {
    /// The delay for a command that is given just before `tick` is run.
    pub fn at(self, tick: Tick) -> u32 {
        if tick < self.from { self.before } else { self.after }
    }
}

frames! {
    /// A datagram on a direct link is a `Head` and then any of the others. Each stands by itself, so
    /// either end can restart, and none is sent again.
    #[derive(Clone, Debug, PartialEq, Eq)]
    pub enum DirectPart<'a> is "a part of a direct datagram" {
        /// It is about the match after `round` rematches. `sent_at` is on the sender's clock.
        2 => Head { round: u32, sent_at: Duration },
        /// The time of the newest head, and how long the receiver has held that.
        3 => Echo { sent_at: Duration, held: Duration },
        /// The sender has this many of the commands of `player`.
        5 => Ack { player: PlayerId, count: u32 },
        /// The `number`th command of `player` has asked the room for `tick`.
        7 => Command { tick: Tick, player: PlayerId, number: u32, bytes: &'a [u8] },
        /// No command of `player` but its first `count` asks for `tick` or any before it.
        9 => Promise { tick: Tick, player: PlayerId, count: u32 },
    }
}
