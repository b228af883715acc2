//! The congestion controller of both ends of a connection.

use std::any::Any;
use std::sync::Arc;
use std::time::Instant;

use quinn_proto::congestion::{Controller, ControllerFactory};

/// It holds both of a link's streams in full flight.
const WINDOW_BYTES: u64 = 48 * 1024;

/// A window that loss does not shrink.
///
/// A match sends a trickle whatever the network does, so backing off would only delay commands: on
/// a lossy radio link Cubic holds small datagrams back for most of a second. The link's own windows
/// and the relay's packet rate bound the traffic instead.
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
