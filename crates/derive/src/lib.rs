//! `#[derive(State)]`. Use it through the `tickloom` crate.
