//! What a relay hands to the program that embeds it.

use tickloom_protocol::{DesyncReport, MatchResult, Replay, RoomStats};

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
