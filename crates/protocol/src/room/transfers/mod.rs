//! Moves whole states between clients: two state machines, which say whom to ask and what to send.

mod donation;
mod evidence;
mod request;
mod snapshot;
mod snapshots;
mod status;
mod transfer;
mod upload;

pub(super) use evidence::Evidence;
pub(super) use snapshot::Label;
pub(super) use snapshots::Snapshots;
pub(super) use status::{Offer, PeerStatus};
pub(super) use transfer::Transfer;
pub(super) use upload::{Answer, Ask};
