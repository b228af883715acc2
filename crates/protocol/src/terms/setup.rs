//! What a match starts from: a seed, seats and the game's options.

use super::{InvalidTerms, within};
use crate::codec::{PerSeat, wire_enum, wire_struct};
use crate::{PlayerId, PlayerSet, limits};

/// What a match starts from. It is the same on every machine, and never changes after the start.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Setup {
    seed: u64,
    seats: Vec<Seat>,
    options: Vec<u8>,
}

wire_struct!(Setup { seed, seats, options });

impl Setup {
    /// A match that waits for `players` players, each on a team of their own.
    pub fn new(seed: u64, players: u8) -> Self {
        Self::from_seats(seed, (0..players).map(Seat::new))
    }

    /// A match with these seats, from 1 to 64 of them.
    pub fn from_seats(seed: u64, seats: impl IntoIterator<Item = Seat>) -> Self {
        Self { seed, seats: seats.into_iter().collect(), options: Vec::new() }
    }

    /// Sets the game's own options, such as a map and a mode, of at most 16 KiB.
    #[must_use]
    pub fn with_options(mut self, options: impl Into<Vec<u8>>) -> Self {
        self.options = options.into();
        self
    }

    /// Sets the seed.
    #[must_use]
    pub fn with_seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Changes the seat of `player`, which must have one.
    pub(crate) fn with_seat(mut self, player: PlayerId, change: impl FnOnce(Seat) -> Seat) -> Self {
        self.seats[player.index()] = change(self.seats[player.index()].clone());
        self
    }

    /// The seed for the game's random numbers.
    pub fn seed(&self) -> u64 {
        self.seed
    }

    /// The number of seats, whether or not anyone is in them.
    pub fn player_count(&self) -> usize {
        self.seats.len()
    }

    /// The id of every seat, in order.
    pub fn players(&self) -> impl Iterator<Item = PlayerId> + Clone + use<> {
        (0..=u8::MAX).take(self.seats.len()).map(PlayerId::new)
    }

    /// The seats that the match waits for, in order.
    pub fn required_players(&self) -> impl Iterator<Item = PlayerId> {
        self.players().filter(|player| self.seats[player.index()].kind() == SeatKind::Required)
    }

    pub(crate) fn seats_of_kind(&self, kind: SeatKind) -> PlayerSet {
        self.players().filter(|player| self.seats[player.index()].kind == kind).collect()
    }

    /// The seats that a player can be in.
    pub(crate) fn open_seats(&self) -> PlayerSet {
        self.seats_of_kind(SeatKind::Required).union(self.seats_of_kind(SeatKind::DropIn))
    }

    /// The seats on the same team as `player`, which must have a seat.
    pub(crate) fn team_of(&self, player: PlayerId) -> PlayerSet {
        let team = |player: &PlayerId| self.seats[player.index()].team;
        self.players().filter(|other| team(other) == team(&player)).collect()
    }

    /// Every seat, indexed by [`PlayerId::index`].
    pub fn seats(&self) -> &[Seat] {
        &self.seats
    }

    /// The game's own options.
    pub fn options(&self) -> &[u8] {
        &self.options
    }

    pub(crate) fn validate(&self) -> Result<(), InvalidTerms> {
        within("the number of seats", self.seats.len(), 1..=limits::SEATS)?;
        within("the size of the options", self.options.len(), 0..=limits::OPTIONS_BYTES)?;
        self.seats.iter().try_for_each(|seat| {
            within("the size of a loadout", seat.loadout.len(), 0..=limits::LOADOUT_BYTES)
        })
    }
}

/// One place in a match.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Seat {
    kind: SeatKind,
    team: u8,
    loadout: Vec<u8>,
}

wire_struct!(Seat { kind, team, loadout });
impl PerSeat for Seat {}

impl Seat {
    /// A seat on `team` that the match waits for.
    pub fn new(team: u8) -> Self {
        Self { kind: SeatKind::Required, team, loadout: Vec::new() }
    }

    pub(crate) fn with_team(self, team: u8) -> Self {
        Self { team, ..self }
    }

    /// Sets who may take the seat, and when.
    #[must_use]
    pub fn with_kind(mut self, kind: SeatKind) -> Self {
        self.kind = kind;
        self
    }

    /// Sets the game's own data for this seat, such as a faction, of at most 1 KiB.
    #[must_use]
    pub fn with_loadout(mut self, loadout: impl Into<Vec<u8>>) -> Self {
        self.loadout = loadout.into();
        self
    }

    /// Who may take the seat, and when.
    pub fn kind(&self) -> SeatKind {
        self.kind
    }

    /// The seat's team.
    pub fn team(&self) -> u8 {
        self.team
    }

    /// The game's own data for this seat.
    pub fn loadout(&self) -> &[u8] {
        &self.loadout
    }
}

/// Who may take a seat, and when.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum SeatKind {
    /// The match starts once all such seats are taken. Nobody else gets one that is given up.
    Required,
    /// A player may drop in at any time, and another after that one has left.
    DropIn,
    /// Nobody can take it: the game plays it inside `step`.
    Unowned,
    /// Nobody plays it, and it is on no team: the game gives it nothing. Closing a seat keeps the
    /// numbers of the others.
    Closed,
}

wire_enum!(SeatKind, "a seat" { 0 => Required, 1 => DropIn, 2 => Unowned, 3 => Closed });
