//! Ticks and players.

use std::fmt;
use std::ops::{Add, Sub};

use serde::{Deserialize, Serialize};

/// A moment of a match. The state at tick N is the state after N steps, so the first step is tick 1.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
#[doc(alias = "Frame")]
pub struct Tick(u32);

impl Tick {
    /// The tick of the state that a game starts with.
    pub const ZERO: Self = Self(0);

    /// The tick after `steps` steps.
    pub const fn new(steps: u32) -> Self {
        Self(steps)
    }

    /// The number of steps that lead to this tick.
    pub const fn get(self) -> u32 {
        self.0
    }

    /// How many ticks this one is after `earlier`, or 0 if it is not.
    pub const fn since(self, earlier: Self) -> u32 {
        self.0.saturating_sub(earlier.0)
    }

    /// The first multiple of `interval` that is not before this tick.
    pub(crate) fn round_up_to(self, interval: u32) -> Self {
        Self(self.0.checked_next_multiple_of(interval).unwrap_or(u32::MAX))
    }
}

/// Saturates, so that a tick from the network cannot overflow.
impl Add<u32> for Tick {
    type Output = Self;

    #[inline]
    fn add(self, ticks: u32) -> Self {
        Self(self.0.saturating_add(ticks))
    }
}

/// Saturates at [`Tick::ZERO`].
impl Sub<u32> for Tick {
    type Output = Self;

    #[inline]
    fn sub(self, ticks: u32) -> Self {
        Self(self.0.saturating_sub(ticks))
    }
}

impl fmt::Display for Tick {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(formatter)
    }
}

/// A seat in a match, counted from 0. One connection may own several.
///
/// One inside a command comes from another machine, and may name no seat: use `get`, not `[]`.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
#[doc(alias = "PlayerHandle")]
pub struct PlayerId(u8);

impl PlayerId {
    /// The player in seat `seat`.
    pub const fn new(seat: u8) -> Self {
        Self(seat)
    }

    /// The seat's number.
    pub const fn get(self) -> u8 {
        self.0
    }

    /// The seat's number, for indexing.
    pub const fn index(self) -> usize {
        self.0 as usize
    }
}

impl fmt::Display for PlayerId {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(formatter)
    }
}

/// Some of a match's seats. It ignores players beyond the 64 seats that a match can have.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct PlayerSet(pub(crate) u64);

impl PlayerSet {
    /// No seat.
    pub const EMPTY: Self = Self(0);

    fn bit(player: PlayerId) -> u64 {
        1_u64.checked_shl(u32::from(player.0)).unwrap_or(0)
    }

    /// Whether `player` is in the set.
    pub fn contains(self, player: PlayerId) -> bool {
        self.0 & Self::bit(player) != 0
    }

    /// Adds `player`.
    pub fn insert(&mut self, player: PlayerId) {
        self.0 |= Self::bit(player);
    }

    /// Removes `player`.
    pub fn remove(&mut self, player: PlayerId) {
        self.0 &= !Self::bit(player);
    }

    /// The number of seats in the set.
    pub fn len(self) -> usize {
        self.0.count_ones() as usize
    }

    /// Whether the set has no seat.
    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    /// The seats that are in either set.
    #[must_use]
    pub fn union(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    /// The seats that are in both sets.
    #[must_use]
    pub fn intersection(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }

    /// The seats that are in this set and not in `other`.
    #[must_use]
    pub fn difference(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }

    /// The lowest seat.
    pub fn first(self) -> Option<PlayerId> {
        (self.0 != 0).then(|| PlayerId(self.0.trailing_zeros() as u8))
    }

    /// The seats in rising order.
    pub fn iter(mut self) -> impl Iterator<Item = PlayerId> + Clone {
        std::iter::from_fn(move || self.first().inspect(|&player| self.remove(player)))
    }
}

impl FromIterator<PlayerId> for PlayerSet {
    fn from_iter<I: IntoIterator<Item = PlayerId>>(players: I) -> Self {
        Self(players.into_iter().fold(0, |bits, player| bits | Self::bit(player)))
    }
}

impl From<PlayerId> for PlayerSet {
    fn from(player: PlayerId) -> Self {
        Self(Self::bit(player))
    }
}

impl fmt::Debug for PlayerSet {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_set().entries(self.iter().map(PlayerId::get)).finish()
    }
}
