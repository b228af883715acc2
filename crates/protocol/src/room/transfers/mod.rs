//! Moves whole states between clients: two state machines, which say whom to ask and what to send.

mod evidence;
mod snapshots;

pub(super) use evidence::Evidence;
pub(super) use snapshots::{Offer, PeerStatus, Snapshot, Snapshots, Transfer};
