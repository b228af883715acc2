//! What a room and its clients share about a lobby: who is in it, and what each may change.

mod change;
mod participant;

pub use change::{LobbyChange, LobbyError, Locks, Rights};
pub use participant::{Participant, display_name};
