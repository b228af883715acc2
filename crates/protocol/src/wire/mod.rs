//! What a client and a relay say to each other.

mod hello;
mod message;
mod rollbacks;

pub use hello::{Device, Hello, PROTOCOL, Role, Secret};
pub use message::{
    Ballot, ClockReading, Download, Farewell, Notification, OwnSeat, Phase, Request, Upload,
    Wanted, Welcome,
};
pub use rollbacks::{PredictedInput, Rollback, RollbackRecord};
