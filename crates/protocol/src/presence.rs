//! How players come and go.

use std::fmt;

use crate::codec::{Wire, WireError};

/// A change in who holds a seat.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Presence {
    /// A player took the seat. Those who were there from the start join on the first tick.
    Joined,
    /// Nothing was heard for 3 seconds. The seat is held.
    Away,
    /// The player is heard again.
    Back,
    /// The player gave the seat up.
    Quit,
    /// The player stayed away for longer than the seat is held.
    TimedOut,
    /// The relay removed the player.
    Evicted(Offence),
}

impl Presence {
    /// Whether the player has lost the seat for good.
    pub fn is_departure(self) -> bool {
        matches!(self, Self::Quit | Self::TimedOut | Self::Evicted(_))
    }
}

/// Why the relay removed a player.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Offence {
    /// Its state differed from the agreed one three times within five minutes.
    LostVotes,
    /// It was there for a minute without voting.
    WithheldVotes,
    /// It used up its share of the log.
    Flooding,
}

impl fmt::Display for Offence {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(match self {
            Self::LostVotes => "its state kept differing from the agreed one",
            Self::WithheldVotes => "it stopped reporting hashes",
            Self::Flooding => "it used up its share of the log",
        })
    }
}

/// Every presence, at the index that is its number on the wire.
const PRESENCES: [Presence; 8] = [
    Presence::Joined,
    Presence::Away,
    Presence::Back,
    Presence::Quit,
    Presence::TimedOut,
    Presence::Evicted(Offence::LostVotes),
    Presence::Evicted(Offence::WithheldVotes),
    Presence::Evicted(Offence::Flooding),
];

impl Wire<'_> for Presence {
    fn put(&self, out: &mut Vec<u8>) {
        (PRESENCES.iter().take_while(|presence| *presence != self).count() as u64).put(out);
    }

    fn take(input: &mut &[u8]) -> Result<Self, WireError> {
        let kind = u8::take(input)?;
        let unknown = WireError::Unknown { family: "a presence", kind: kind.into() };
        PRESENCES.get(usize::from(kind)).copied().ok_or(unknown)
    }
}
