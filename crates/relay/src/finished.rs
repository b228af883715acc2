//! What a relay hands to the program that embeds it.

use std::sync::Arc;

use tickloom_protocol::{DesyncReport, MatchResult, Replay, ReplayLog, RoomStats};

use crate::store::Finished;

/// A match that is over, and whose clients have gone.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct FinishedMatch {
    /// The room's name.
    pub room: String,
    /// How it ended.
    pub result: MatchResult,
    /// How many rematches have led to it.
    pub round: u32,
    /// For each seat, the `sub` in the token of the last player who had it.
    pub subjects: Vec<Option<String>>,
    /// What the room counted.
    pub stats: RoomStats,
    /// The whole match.
    pub replay: Replay,
    /// What is known of its desyncs.
    pub reports: Vec<DesyncReport>,
}

/// A [`FinishedMatch`] as its shard hands it over. Reading the log is left to the thread that asks.
pub(crate) struct SettledMatch {
    pub(crate) finished: Finished,
    pub(crate) stats: RoomStats,
    pub(crate) reports: Vec<DesyncReport>,
}

impl SettledMatch {
    pub(crate) fn read(self) -> Option<FinishedMatch> {
        let Self { finished: Finished { room, round, subjects, header, log, .. }, stats, reports } =
            self;
        let replay = Replay::from_log(header, Arc::unwrap_or_clone(log)).ok()?;
        let result = replay.result()?.clone();
        Some(FinishedMatch { room, result, round, subjects, stats, replay, reports })
    }
}
