//! Ways to find out whether a game is deterministic and plays well over a bad network.

mod attendance;
mod campaign;
mod hand_written;
mod history;
mod link;
mod replay;
mod run;
mod sync_test;
mod virtual_match;

pub use campaign::{CampaignFault, CampaignRun, campaign};
pub use hand_written::{StateImplFault, state_impl, state_impl_with};
pub use history::{HistoryKind, HistoryWriter};
pub use link::{Direction, LinkProfile, Trace, TraceError};
pub use replay::{Mismatch, Playback};
pub use run::Run;
pub use sync_test::{SyncTest, sync_test};
pub use virtual_match::{Machine, VirtualMatch};

pub use crate::rerun::{Rerun, Symptom, SyncFault, SyncPassed, SyncTestError};

// For Tickloom's other crates. These are not a stable interface.
#[doc(hidden)]
pub use {
    self::history::{Comparison, History, HistoryError, Incomparable},
    self::link::Wire,
    crate::rerun::describe_command,
};
