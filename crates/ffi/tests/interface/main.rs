//! The C interface, called as a caller calls it.

// Every call here passes live values of the right types, or the one wrong thing that it tests.
#![allow(unsafe_code, clippy::undocumented_unsafe_blocks)]

mod callbacks;
mod caller;
mod evening;
mod generated;
mod manual;
mod matches;
mod numbers;
mod refusals;
mod states;
