//! The congestion controller of both ends of a connection.

use std::any::Any;
use std::sync::Arc;
use std::time::Instant;

use quinn_proto::congestion::{Controller, ControllerFactory};

/// It holds half a second of a state at 32 Mbit/s, and all that a match sends into an outage before
/// the client gives its connection up. It still bounds what QUIC remembers for a peer that never
/// acknowledges.
const WINDOW_BYTES: u64 = 2 << 20;

/// A window that loss does not shrink, and that no honest connection fills.
///
/// Tickloom's link decides how much to send, because only it knows a command from a state. If QUIC
/// held datagrams back too, they would only grow stale: on a lossy radio link, Cubic delays them by
/// most of a second. And a window that an outage has filled opens only with a probe, whose timer
/// doubles for as long as the outage lasts.
#[derive(Clone, Copy, Debug)]
pub(crate) struct FixedWindow;

impl Controller for FixedWindow {
    fn on_congestion_event(&mut self, _now: Instant, _sent: Instant, _lasting: bool, _lost: u64) {}

    fn on_mtu_update(&mut self, _mtu: u16) {}

    fn window(&self) -> u64 {
        WINDOW_BYTES
    }

    fn initial_window(&self) -> u64 {
        WINDOW_BYTES
    }

    fn clone_box(&self) -> Box<dyn Controller> {
        Box::new(*self)
    }

    fn into_any(self: Box<Self>) -> Box<dyn Any> {
        self
    }
}

impl ControllerFactory for FixedWindow {
    fn build(self: Arc<Self>, _now: Instant, _mtu: u16) -> Box<dyn Controller> {
        Box::new(*self)
    }
}
