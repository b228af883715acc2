//! What is chosen before a match: the options for all, and each player's faction.

use std::ops::RangeInclusive;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::setup_error::UNITS;
use crate::{Faction, Map, SetupError};

/// The choices for one match. They travel in [`Setup::options`](tickloom::Setup::options), so a
/// replay holds them, and with them the map.
///
/// ```
/// use frontier::{Faction, Options};
/// use tickloom::{Game, Seat, Setup};
///
/// let seats = [Seat::new(0), Seat::new(1).with_loadout(Faction::Raiders.encode())];
/// let options = Options::default().with_units(10_000);
/// let setup = Setup::from_seats(7, seats).with_options(options.encode());
/// assert_eq!(frontier::Frontier.accept(&setup), Ok(()));
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Options {
    /// The units that all players together start with: 400 by default, and within [`Self::UNITS`].
    pub units: u32,
    /// Whether a win starts a new round, so that only the time limit or surrenders end the match.
    pub endless: bool,
    /// The map, if it is not the built-in one.
    pub map: Option<Map>,
}

impl Default for Options {
    fn default() -> Self {
        Self { units: 400, endless: false, map: None }
    }
}

impl Options {
    /// The numbers of units that a match can start with.
    pub const UNITS: RangeInclusive<u32> = UNITS;

    /// Sets [`units`](Self::units).
    #[must_use]
    pub fn with_units(self, units: u32) -> Self {
        Self { units, ..self }
    }

    /// Sets [`endless`](Self::endless).
    #[must_use]
    pub fn with_endless(self, endless: bool) -> Self {
        Self { endless, ..self }
    }

    /// Sets [`map`](Self::map).
    #[must_use]
    pub fn with_map(self, map: Map) -> Self {
        Self { map: Some(map), ..self }
    }

    /// The bytes for [`Setup::with_options`](tickloom::Setup::with_options).
    pub fn encode(&self) -> Vec<u8> {
        postcard::to_allocvec(self).expect("numbers and bytes always encode")
    }

    /// Reads and checks the options of a setup. No bytes at all mean the defaults.
    pub fn decode(bytes: &[u8]) -> Result<Self, SetupError> {
        let options: Self = decode(bytes).ok_or(SetupError::Options)?;
        let units = options.units;
        Self::UNITS.contains(&units).then_some(options).ok_or(SetupError::Units(units))
    }
}

impl Faction {
    /// The bytes for [`Seat::with_loadout`](tickloom::Seat::with_loadout).
    pub fn encode(self) -> Vec<u8> {
        postcard::to_allocvec(&self).expect("a variant always encodes")
    }

    /// Reads a seat's loadout. No bytes at all mean the default.
    pub fn decode(bytes: &[u8]) -> Result<Self, SetupError> {
        decode(bytes).ok_or(SetupError::Loadout)
    }
}

fn decode<T: Default + DeserializeOwned>(bytes: &[u8]) -> Option<T> {
    match postcard::take_from_bytes(bytes) {
        _ if bytes.is_empty() => Some(T::default()),
        Ok((value, [])) => Some(value),
        _ => None,
    }
}
