//! What can be checked of determinism without leaving this machine.

mod lints;
mod pinned;
