//! What the subcommands of `tickloom-tools` and of the `tickloom` binary share: their output, their
//! errors and exit codes, common flags, and the files that a user names.
//!
//! This crate's API is internal.

#![forbid(unsafe_code)]

mod error;
mod exit;
pub mod files;
pub mod numbers;
pub mod output;
pub mod traffic;

pub use error::{Error, Finding};
pub use exit::conclude;
