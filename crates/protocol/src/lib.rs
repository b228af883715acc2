//! The log, the wire format and the room: all that a relay and its clients share.
//!
//! Nothing here knows a game, a socket or a clock. This crate's Rust API is internal, apart from
//! what `tickloom` re-exports.

#![forbid(unsafe_code)]

mod arrival;
pub mod codec;
mod features;
mod file;
mod ids;
pub mod limits;
pub mod link;
mod lobby;
mod local_relay;
pub mod log;
mod occupancy;
mod outcome;
pub mod pieces;
mod presence;
mod quotas;
mod refusal;
mod room;
mod speed;
mod terms;
pub mod text;
mod throttle;
pub mod wire;

pub use arrival::{Arrival, ConnectionId};
pub use features::Features;
pub use file::{DesyncReport, FileError, Replay, ReplayEncoder, ReplayLog, Side};
pub use ids::{PlayerId, PlayerSet, Tick};
pub use lobby::{LobbyChange, LobbyError, Locks, Participant, Rights, display_name};
pub use local_relay::LocalRelay;
pub use occupancy::Occupancy;
pub use outcome::{Ending, MatchResult, Outcome, ranks_follow_from};
pub use presence::{Offence, Presence};
pub use quotas::Quotas;
pub use refusal::{Refusal, RefusalReason};
pub use room::{Output, Pass, Receipt, Returnees, Room, RoomStats, ServerCommandError};
pub use speed::Speed;
pub use terms::{
    GameId, GameInfo, Header, InvalidTerms, Mode, Rules, SavedMatch, Seat, SeatKind, Setup,
    SpeedControl, TickRate,
};
pub use throttle::{RateLimit, Throttle};
