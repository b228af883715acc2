//! A load generator: real connections that speak the real protocol, and check every delivery.
//!
//! This crate is internal to the `tickloom` command, the relay's tests and the benchmarks, and any
//! release may change its API.
//!
//! [`run`] puts a [`Plan`] on a relay. It drives a [`ClientSet`], which gives each [`Client`] a
//! connection of one [`Endpoint`]. The URL parser, the certificate pin and the QUIC settings are
//! those of a game's client, so the relay's cost is measured with what players really use.

mod client;
mod client_set;
mod endpoint;
mod error;
mod plan;
mod random;
mod report;
mod run;
mod schedule;
mod scrape;
mod target;

pub use client::Client;
pub use client_set::ClientSet;
pub use endpoint::{ConnectionEvent, Endpoint, Handle};
pub use error::LoadError;
pub use plan::Plan;
pub use report::{Cost, Percentiles, Report};
pub use run::run;
pub use schedule::{Schedule, Traffic};
pub use scrape::scrape_usage;
pub use target::Target;
pub use tickloom_io::Usage;
