//! Tickloom's C interface. The header is `bindings/c/include/tickloom.h`, and the manual is
//! `docs/bindings.md`.
//!
//! # The crate's contract
//!
//! Every function relies on the same promises from its caller, so none repeats them:
//!
//! - A pointer is null, or points to what its type says: as many items as the count beside it, as
//!   many bytes as its `struct_size`, or a string that ends in a NUL. So do the pointers in it.
//! - Nothing changes that memory during the call.
//! - A handle came from this library and has not been destroyed.

#![allow(unsafe_code, clippy::missing_safety_doc)]

mod boundary;
mod callback;
mod causes;
mod error;
mod float_mode;
mod game;
mod growable;
mod guard;
mod handle;
mod math;
mod name;
mod outcome;
mod playback;
mod released;
mod rules;
mod schema;
mod session;
mod setup;
mod state;
mod sync_test;

pub use causes::*;
pub use error::*;
pub use float_mode::*;
pub use game::*;
pub use guard::*;
pub use math::*;
pub use name::*;
pub use outcome::*;
pub use playback::*;
pub use rules::*;
pub use schema::*;
pub use session::*;
pub use setup::*;
pub use state::*;
pub use sync_test::*;

/// The library's version, such as "0.2.0". The text is never freed.
#[unsafe(no_mangle)]
pub extern "C" fn tickloom_version() -> *const std::ffi::c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}
