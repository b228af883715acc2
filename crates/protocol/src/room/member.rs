//! Who holds seats. A member outlives its connections.

use std::collections::VecDeque;
use std::time::Duration;

use crate::Throttle;
use crate::wire::{Device, Secret};
use crate::{PlayerId, PlayerSet, Presence, Tick};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct MemberId(pub(super) u64);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Standing {
    Present,
    Away {
        since: Duration,
    },
    /// Remembered, so that it can be told why when it comes back.
    Gone(Presence),
}

/// The holder of one secret: any number of seats, and one vote.
#[derive(Debug)]
pub(super) struct Member {
    pub(super) secret: Secret,
    pub(super) seats: PlayerSet,
    pub(super) device: Device,
    pub(super) standing: Standing,
    pub(super) heard_at: Duration,
    /// It has the final state.
    pub(super) done: bool,

    /// No further command of its seats asks for this tick or an earlier one.
    pub(super) promise: Tick,
    /// In lockstep, whether it has caught up since it last came, so that waiting for it makes sense.
    pub(super) keeps_pace: bool,
    /// How much longer it may hold the others up.
    pub(super) allowance: Duration,
    pub(super) commands: Throttle,
    pub(super) requests: Throttle,
    /// What it has added to the log.
    pub(super) log_bytes: usize,

    pub(super) record: VotingRecord,
}

/// How a member has voted.
#[derive(Debug, Default)]
pub(super) struct VotingRecord {
    /// The latest vote that it has cast a ballot in, or been excused from.
    pub(super) voted: Tick,
    /// The vote of its last ballot. It is behind `voted` while a new process runs the log again.
    pub(super) reached: Tick,
    /// The latest vote that it lost.
    pub(super) lost: Option<Tick>,
    /// It has lost a vote, and not been with the winners since.
    pub(super) is_healing: bool,
    /// Ballots up to this tick were cast before it could know of its last loss, and cost nothing.
    pub(super) pardoned: Tick,
    /// When its recent losses were counted, on the match's clock.
    pub(super) strikes: VecDeque<Duration>,
    /// For how long it has been present with a ballot overdue, less what it has made up.
    pub(super) overdue_for: Duration,
}

impl Member {
    pub(super) fn new(
        now: Duration,
        secret: Secret,
        seats: PlayerSet,
        allowance: Duration,
    ) -> Self {
        Self {
            secret,
            seats,
            device: Device::default(),
            standing: Standing::Present,
            heard_at: now,
            done: false,
            promise: Tick::ZERO,
            keeps_pace: false,
            allowance: allowance * seats.len() as u32,
            commands: Throttle::default(),
            requests: Throttle::default(),
            log_bytes: 0,
            record: VotingRecord::default(),
        }
    }

    pub(super) fn holds_seats(&self) -> bool {
        !matches!(self.standing, Standing::Gone(_))
    }

    pub(super) fn is_present(&self) -> bool {
        self.standing == Standing::Present
    }

    /// The seat that speaks for it.
    pub(super) fn first_seat(&self) -> PlayerId {
        self.seats.first().unwrap_or_default()
    }
}

/// What the log holds about one seat, whoever sat in it.
#[derive(Clone, Debug, Default)]
pub(super) struct SeatRecord {
    /// The number of its commands.
    pub(super) logged: u32,
    /// The tick of its latest command.
    pub(super) last_command: Tick,
    /// What its earlier holders have used of its share of the log, and of its allowance.
    pub(super) log_bytes: usize,
    pub(super) allowance_spent: Duration,
    /// Its latest coming or going. Its commands are never dated before that.
    pub(super) last_presence: Option<(Tick, Presence)>,
}

impl SeatRecord {
    /// The earliest tick for anything that follows what is logged.
    pub(super) fn floor(&self) -> Tick {
        self.last_presence.map_or(self.last_command, |(tick, _)| tick.max(self.last_command))
    }
}
