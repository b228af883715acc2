//! Connects a Tickloom client to a relay, from a plain synchronous game loop.
//!
//! ```no_run
//! use tickloom::{Game, Join, Setup};
//! use tickloom_net::Session;
//!
//! # fn play<G: Game>(game: G, url: &str, read_input: fn() -> Option<G::Command>, draw: fn(&G::State))
//! # -> Result<(), Box<dyn std::error::Error>> {
//! let join = Join::player().room("friday").or_create(Setup::new(7, 2));
//! let mut session = Session::connect(game, url, join)?;
//! while !session.status().is_over() {
//!     if let Some(command) = read_input() {
//!         session.submit(command)?;
//!     }
//!     session.update();
//!     if let Some(state) = session.state() {
//!         draw(state);
//!     }
//! }
//! session.close();
//! # Ok(()) }
//! ```

mod clock;
#[cfg(all(feature = "direct", not(target_family = "wasm")))]
mod direct;
mod kind;
mod online;
mod ping;
mod session;
mod transport;
mod url;

pub use kind::TransportKind;
pub use ping::{RelayPings, best_relay};
pub use session::{ConnectError, Session};
pub use url::{RelayUrl, UrlError};

#[cfg(doctest)]
#[doc = include_str!("../../../docs/transports.md")]
struct TransportsPage;

#[cfg(doctest)]
#[doc = include_str!("../../../docs/clusters.md")]
struct ClustersPage;
