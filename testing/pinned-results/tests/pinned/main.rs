//! What can be checked of determinism and of the stored formats without leaving this machine.

mod datagrams;
mod files;
mod hashes;
mod lints;
mod result;
