//! The wire format: values, frames and messages.

mod codec;
mod frame;
mod hello;
mod message;

pub(crate) use codec::{PerSeat, wire_enum, wire_struct};
pub use codec::{Wire, WireError};
pub(crate) use frame::frames;
pub use frame::{Frame, Framed};
pub use hello::{Device, Hello, PROTOCOL, Role, Secret};
pub use message::{
    Ballot, ClockReading, Download, Farewell, Notification, OwnSeat, Phase, Request, Upload,
    Wanted, Welcome,
};
