//! How everything that travels or is stored becomes bytes: values, and frames of them.

mod frame;
mod value;

pub(crate) use frame::frames;
pub use frame::{Frame, Framed};
pub use value::{Enclosed, Wire, WireError};
pub(crate) use value::{PerSeat, is_default, take_added, wire_enum, wire_struct};
