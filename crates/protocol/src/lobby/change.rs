//! The changes that players make in a lobby. A client checks one before it sends it, and the room
//! checks it again with the same code.

use crate::codec::{Wire, WireError, wire_enum};
use crate::{Header, PlayerId, PlayerSet, SeatKind, Setup, limits};

/// A change to a lobby. A player changes its own seats, and the owner also those that nobody holds.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant describes its fields")]
pub enum LobbyChange {
    /// Moves `from` one of the player's own seats `to` a free one. The loadout goes along, and the
    /// team stays with the seat.
    Move { from: PlayerId, to: PlayerId },
    /// Puts `seat` on `team`.
    Team { seat: PlayerId, team: u8 },
    /// Gives `seat` another `loadout`, of at most 1 KiB.
    Loadout { seat: PlayerId, loadout: Vec<u8> },
    /// For the owner: replaces the game's `options`, of at most 16 KiB.
    Options { options: Vec<u8> },
    /// For the owner: opens a free `seat`, closes it, or gives it to the computer, by its `kind`.
    Kind { seat: PlayerId, kind: SeatKind },
    /// For the owner: removes the player in `seat`, whose secret and account cannot come back.
    Remove { seat: PlayerId },
    /// For the owner: makes the player in `seat` the owner.
    Owner { seat: PlayerId },
}

wire_enum!(LobbyChange, "a change to a lobby" {
    0 => Move { from, to },
    1 => Team { seat, team },
    2 => Loadout { seat, loadout },
    3 => Options { options },
    4 => Kind { seat, kind },
    5 => Remove { seat },
    6 => Owner { seat },
});

bitflags::bitflags! {
    /// The kinds of [`LobbyChange`] that a player may not make.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Locks: u8 {
        /// Moving to another seat.
        const SEAT = 1 << 0;
        /// Changing a team.
        const TEAM = 1 << 1;
        /// Changing or bringing a loadout.
        const LOADOUT = 1 << 2;
        /// Changing the options.
        const OPTIONS = 1 << 3;
        /// Opening and closing seats, and giving them to the computer.
        const KIND = 1 << 4;
        /// Removing a player, and passing ownership on.
        const PLAYERS = 1 << 5;
    }
}

impl Wire<'_> for Locks {
    fn put(&self, out: &mut Vec<u8>) {
        self.bits().put(out);
    }

    fn take(input: &mut &[u8]) -> Result<Self, WireError> {
        u64::take(input).map(|bits| Self::from_bits_truncate(bits as u8))
    }
}

/// Why a lobby does not take a change.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum LobbyError {
    /// The room has no [lobby](crate::Rules::lobby), or is past it.
    #[error("the room has no lobby, or its terms are final")]
    Closed,
    /// The player's token forbids it, or it is fixed in a quick match or a saved one.
    #[error("that is locked, by the player's token or because the match is a quick or saved one")]
    Locked,
    /// Only the owner may do that.
    #[error("only the lobby's owner may do that")]
    NotOwner,
    /// The match has no such seat.
    #[error("the match has no such seat")]
    NoSuchSeat,
    /// The seat is not the player's to change.
    #[error("the seat is not this player's")]
    NotYourSeat,
    /// Somebody is in the seat, or it is closed or the computer's.
    #[error("the seat is not free")]
    SeatTaken,
    /// No other player is in the seat.
    #[error("no other player is in the seat")]
    NobodyThere,
    /// A loadout or the options are over their limit.
    #[error("a loadout has at most 1 KiB, and the options 16 KiB")]
    TooBig,
}

wire_enum!(LobbyError, "a lobby's refusal" {
    0 => Closed,
    1 => Locked,
    2 => NotOwner,
    3 => NoSuchSeat,
    4 => NotYourSeat,
    5 => SeatTaken,
    6 => NobodyThere,
    7 => TooBig,
});

/// What the author of a change may do.
#[derive(Clone, Copy, Debug, Default)]
pub struct Rights {
    /// Its seats.
    pub own: PlayerSet,
    /// The seats of all other players.
    pub others: PlayerSet,
    /// Whether it owns the lobby.
    pub is_owner: bool,
    /// What it may not change.
    pub locks: Locks,
}

impl LobbyChange {
    /// The setup that this makes of `header`'s. A move also changes the seats in `rights`.
    #[doc(hidden)]
    pub fn apply(&self, header: &Header, rights: &mut Rights) -> Result<Setup, LobbyError> {
        self.check(&header.setup, rights)?;
        let setup = header.setup.clone();
        let loadout_of = |seat: PlayerId| header.setup.seats()[seat.index()].loadout();
        Ok(match *self {
            Self::Move { from, to } => {
                rights.own.remove(from);
                rights.own.insert(to);
                match header.saved {
                    Some(_) => setup, // Its state has the armies already.
                    None => setup
                        .with_seat(to, |seat| seat.with_loadout(loadout_of(from)))
                        .with_seat(from, |seat| seat.with_loadout(loadout_of(to))),
                }
            }
            Self::Team { seat, team } => setup.with_seat(seat, |it| it.with_team(team)),
            Self::Loadout { seat, ref loadout } => {
                setup.with_seat(seat, |it| it.with_loadout(&**loadout))
            }
            Self::Options { ref options } => setup.with_options(&**options),
            Self::Kind { seat, kind } => setup.with_seat(seat, |it| it.with_kind(kind)),
            Self::Remove { .. } | Self::Owner { .. } => setup,
        })
    }

    fn check(&self, setup: &Setup, rights: &Rights) -> Result<(), LobbyError> {
        let Rights { own, others, is_owner, locks } = *rights;
        let require = |holds: bool, error| holds.then_some(()).ok_or(error);
        let (lock, is_for_owner, seat) = match *self {
            Self::Move { to, .. } => (Locks::SEAT, false, Some(to)),
            Self::Team { seat, .. } => (Locks::TEAM, false, Some(seat)),
            Self::Loadout { seat, .. } => (Locks::LOADOUT, false, Some(seat)),
            Self::Options { .. } => (Locks::OPTIONS, true, None),
            Self::Kind { seat, .. } => (Locks::KIND, true, Some(seat)),
            Self::Remove { seat } | Self::Owner { seat } => (Locks::PLAYERS, true, Some(seat)),
        };
        require(!locks.contains(lock), LobbyError::Locked)?;
        require(is_owner || !is_for_owner, LobbyError::NotOwner)?;
        require(seat.is_none_or(|it| it.index() < setup.player_count()), LobbyError::NoSuchSeat)?;

        let is_vacant = |seat| !own.union(others).contains(seat);
        let controls = |seat| {
            require(own.contains(seat) || (is_owner && is_vacant(seat)), LobbyError::NotYourSeat)
        };
        match *self {
            Self::Move { from, to } => {
                require(own.contains(from), LobbyError::NotYourSeat)?;
                require(is_vacant(to) && setup.open_seats().contains(to), LobbyError::SeatTaken)
            }
            Self::Team { seat, .. } => controls(seat),
            Self::Loadout { seat, ref loadout } => {
                controls(seat)?;
                require(loadout.len() <= limits::LOADOUT_BYTES, LobbyError::TooBig)
            }
            Self::Options { ref options } => {
                require(options.len() <= limits::OPTIONS_BYTES, LobbyError::TooBig)
            }
            Self::Kind { seat, .. } => require(is_vacant(seat), LobbyError::SeatTaken),
            Self::Remove { seat } | Self::Owner { seat } => {
                require(others.contains(seat), LobbyError::NobodyThere)
            }
        }
    }
}
