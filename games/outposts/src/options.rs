//! What the creator of a match can choose.

use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

/// The choices for one match. They travel in [`Setup::options`](tickloom::Setup::options).
///
/// ```
/// let options = outposts::Options::default().with_units(50_000).with_endless(true);
/// let setup = tickloom::Setup::new(7, 4).with_options(options.encode());
/// assert_eq!(outposts::Options::decode(setup.options()), Ok(options));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Options {
    /// About how many units are alive at any time: 5,000 by default, and within [`Self::UNITS`].
    pub units: u32,
    /// Whether a win starts a new round, so that only the time limit ends the match.
    pub endless: bool,
}

/// Why options were refused.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum OptionsError {
    /// The bytes did not come from [`Options::encode`].
    #[error("these are not options of outposts; make them with `Options::encode`")]
    Malformed,
    /// The number of units is outside [`Options::UNITS`].
    #[error(
        "outposts holds {least} to {most} units, not {0}",
        least = Options::UNITS.start(),
        most = Options::UNITS.end()
    )]
    Units(u32),
}

impl Default for Options {
    fn default() -> Self {
        Self { units: 5_000, endless: false }
    }
}

impl Options {
    /// The numbers of units that a match can have.
    pub const UNITS: RangeInclusive<u32> = 100..=1_000_000;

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

    /// The bytes for [`Setup::with_options`](tickloom::Setup::with_options).
    pub fn encode(&self) -> Vec<u8> {
        postcard::to_allocvec(self).expect("a number and a flag always encode")
    }

    /// Reads and checks the options of a setup. No bytes at all mean the defaults.
    pub fn decode(bytes: &[u8]) -> Result<Self, OptionsError> {
        if bytes.is_empty() {
            return Ok(Self::default());
        }
        match postcard::take_from_bytes::<Self>(bytes) {
            Ok((options, [])) if Self::UNITS.contains(&options.units) => Ok(options),
            Ok((options, [])) => Err(OptionsError::Units(options.units)),
            _ => Err(OptionsError::Malformed),
        }
    }
}
