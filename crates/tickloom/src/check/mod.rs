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

pub use campaign::{Campaign, CampaignFault, CampaignRun, campaign};
pub use hand_written::{StateImplFault, state_impl, state_impl_with};
pub use history::{Comparison, History, HistoryError, HistoryKind, HistoryWriter, Incomparable};
pub use link::{Direction, LinkProfile, Trace, TraceError};
pub use replay::{Mismatch, Playback};
pub use run::Run;
pub use sync_test::{SyncTest, sync_test};
pub use virtual_match::{Machine, VirtualMatch};

pub use crate::rerun::{Rerun, Symptom, SyncFault, SyncPassed, SyncTestError};

// For Tickloom's own tools and transports.
#[doc(hidden)]
pub use {
    crate::rerun::describe_command,
    link::Wire,
    replay::{RollbackError, RollbackRun, run_rollbacks},
};
