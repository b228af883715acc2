//! Whose a building or a unit is.

use tickloom::{PlayerId, State};

use crate::MAX_PLAYERS;

/// Whose a building or a unit is.
#[derive(State, Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Owner {
    /// Nobody's. Neutral units guard their building against everyone, and never breed or age.
    #[default]
    Neutral,
    /// A player's.
    Player(PlayerId),
}

impl Owner {
    /// The player, unless it is neutral.
    pub fn player(self) -> Option<PlayerId> {
        match self {
            Self::Neutral => None,
            Self::Player(player) => Some(player),
        }
    }
}

/// An [`Owner`] in one byte, which indexes tables: a seat, or the neutrals after the last seat.
#[derive(State, Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Army(u8);

impl Army {
    pub const COUNT: usize = MAX_PLAYERS + 1;
    pub const NEUTRAL: Self = Self(MAX_PLAYERS as u8);

    pub fn all() -> impl Iterator<Item = Self> {
        (0..Self::COUNT as u8).map(Self)
    }

    /// Below [`Self::COUNT`], whatever byte was decoded.
    #[inline]
    pub fn index(self) -> usize {
        usize::from(self.0).min(MAX_PLAYERS)
    }

    /// Its layer in the spatial grid.
    #[inline]
    pub fn layer(self) -> u32 {
        1 << self.index()
    }
}

impl From<PlayerId> for Army {
    fn from(player: PlayerId) -> Self {
        Self(player.get())
    }
}

impl From<Owner> for Army {
    fn from(owner: Owner) -> Self {
        owner.player().map_or(Self::NEUTRAL, Self::from)
    }
}

impl From<Army> for Owner {
    fn from(army: Army) -> Self {
        if army.index() < MAX_PLAYERS { Self::Player(PlayerId::new(army.0)) } else { Self::Neutral }
    }
}
