//! What a client and a relay say to each other.

mod hello;
mod message;
mod peer;
mod rollbacks;
mod room_info;

pub use hello::{Device, Hello, PROTOCOL, Party, Role, Secret, Wishes};
pub use message::{
    Ballot, ClockReading, Download, Farewell, Notification, OwnSeat, Phase, Request, Upload,
    Wanted, Welcome,
};
pub use peer::{DirectPart, SharedDelay, Telemetry};
pub use rollbacks::{PredictedInput, Rollback, RollbackRecord};
pub use room_info::{Readiness, RoomInfo, RoomStage};
