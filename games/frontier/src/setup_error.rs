//! The setups that cannot be played.

use std::ops::RangeInclusive;

use crate::MAX_PLAYERS;

pub(crate) const UNITS: RangeInclusive<u32> = 100..=50_000;

/// Why a setup cannot be played.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum SetupError {
    /// There are too many seats.
    #[error("frontier has at most {MAX_PLAYERS} seats, not {0}")]
    Seats(usize),
    /// Nobody has an enemy.
    #[error("frontier needs players on at least two teams")]
    Teams,
    /// The options did not come from [`Options::encode`](crate::Options::encode).
    #[error("these are not options of frontier; make them with `Options::encode`")]
    Options,
    /// A loadout did not come from [`Faction::encode`](crate::Faction::encode).
    #[error("a loadout is not a faction of frontier; make it with `Faction::encode`")]
    Loadout,
    /// The number of units is outside [`Options::UNITS`](crate::Options::UNITS).
    #[error(
        "frontier starts with {least} to {most} units, not {0}",
        least = UNITS.start(),
        most = UNITS.end()
    )]
    Units(u32),
    /// The map has too little open ground in one piece.
    #[error("the map has too little open ground; choose another, or fewer players or units")]
    Crowded,
}
