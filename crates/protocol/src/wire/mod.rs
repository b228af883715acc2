//! The wire format: values, frames and messages.

mod codec;
mod frame;

pub(crate) use codec::{PerSeat, wire_enum, wire_struct};
pub use codec::{Wire, WireError};
pub(crate) use frame::frames;
pub use frame::{Frame, Framed};
