//! What the snapshots ask of their room.

use std::sync::Arc;

use super::snapshot::Label;
use super::upload::Ask;
use crate::ConnectionId;

/// One thing for the room to do.
#[derive(Debug)]
pub(in crate::room) enum Transfer {
    Ask(Ask),
    /// Tell this donor that its state is not wanted any more.
    Stop(ConnectionId),
    /// Send this frame, which is a piece.
    Pass(ConnectionId, Arc<[u8]>),
    /// Send this frame, which completes a snapshot.
    Complete(ConnectionId, Arc<[u8]>, Label),
    /// Tell this connection that nobody has a good state.
    Deny(ConnectionId),
}

impl Transfer {
    pub(in crate::room) fn connection(&self) -> ConnectionId {
        match *self {
            Self::Ask(Ask { to, .. }) | Self::Stop(to) | Self::Deny(to) => to,
            Self::Pass(to, _) | Self::Complete(to, ..) => to,
        }
    }
}
