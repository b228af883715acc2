//! What everyone agrees on before the first tick: the game, the setup and the rules.

mod game;
mod header;
mod rate;
mod rules;
mod setup;

pub use game::{GameId, GameInfo};
pub use header::{Header, SavedMatch};
pub use rate::TickRate;
pub use rules::{Mode, Rules, SpeedControl};
pub use setup::{Seat, SeatKind, Setup};

/// A game, setup or rule that is outside the protocol's limits.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct InvalidTerms(String);

/// Checks that `value`, which users know as `name`, is within `range`.
pub(crate) fn within<T: PartialOrd + std::fmt::Debug>(
    name: &str,
    value: T,
    range: std::ops::RangeInclusive<T>,
) -> Result<(), InvalidTerms> {
    if range.contains(&value) {
        return Ok(());
    }
    let (least, most) = range.into_inner();
    Err(InvalidTerms(format!("{name} is {value:?}; it must be from {least:?} to {most:?}")))
}
