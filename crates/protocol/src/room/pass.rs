//! What a host has established about a client.

use crate::wire::Hello;
use crate::{Features, Locks, PlayerSet};

/// What a client's credentials say. It outranks the client's own wishes, and the default leaves
/// everything to those.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Pass {
    /// The seats that it is to have.
    pub seats: Option<PlayerSet>,
    /// Its account, which no other client is told.
    pub subject: Option<String>,
    /// The name to show to others.
    pub name: Option<String>,
    /// The loadout for its seats.
    pub loadout: Option<Vec<u8>>,
    /// What it may not change in the lobby.
    pub locks: Locks,
    /// Whether it is to own the room.
    pub is_owner: bool,
}

impl Pass {
    /// The account by which the client that says `hello` takes over from its other devices. Clients
    /// of the first release may share one token, and each gets a seat of its own.
    pub fn account(&self, hello: &Hello) -> Option<&str> {
        self.subject.as_deref().filter(|_| hello.features.contains(Features::LOBBY))
    }

    /// Whether its bearer may take over from the player who has these seats and this account.
    pub(super) fn is_for(&self, hello: &Hello, seats: PlayerSet, subject: Option<&str>) -> bool {
        match self.seats {
            Some(granted) => granted == seats && !seats.is_empty(),
            None => subject.is_some() && self.account(hello) == subject,
        }
    }
}
