//! What can be checked of determinism and of the stored formats without leaving this machine.

mod datagrams;
mod files;
mod fixtures;
mod grown_datagrams;
mod grown_files;
mod hashes;
mod lints;
mod result;
