//! What the native client, the relay and the load generator share below the protocol.
//!
//! This crate is internal to Tickloom, and any release may change its API. It exists so that the
//! three cannot drift apart, and so that no public API has to name a type of `quinn` or `rustls`.

mod congestion;
mod lazy_acks;
mod pin;
pub mod quic;
pub mod reflection;
mod table;
mod timers;
pub mod tls;
pub mod udp;
mod usage;

pub use table::Table;
pub use timers::Timers;
pub use usage::Usage;
