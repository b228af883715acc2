//! What the transfers need to know about the room's connections.

use std::time::Duration;

use crate::room::roster::MemberId;
use crate::{ConnectionId, Tick};

/// One open connection.
#[derive(Clone, Copy, Debug)]
pub(in crate::room) struct PeerStatus {
    pub(in crate::room) id: ConnectionId,
    pub(in crate::room) member: Option<MemberId>,
    /// The last tick that it may know anything about.
    pub(in crate::room) visible: Tick,
    pub(in crate::room) takes_pieces: bool,
    /// Something large is still waiting to be sent to it.
    pub(in crate::room) is_busy: bool,
    /// How many more bytes of pieces it should be given now.
    pub(in crate::room) room: usize,
    /// The bulk bytes that have come from it.
    pub(in crate::room) uploaded: u64,
    /// How much has come of the frame that it is sending.
    pub(in crate::room) frame_share: f32,
    pub(in crate::room) offer: Option<Offer>,
}

/// Says that a connection could upload a state now.
#[derive(Clone, Copy, Debug)]
pub(in crate::room) struct Offer {
    /// The newest agreed state that it is likely to hold.
    pub(in crate::room) tick: Tick,
    pub(in crate::room) round_trip: Duration,
}
