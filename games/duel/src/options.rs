//! What the creator of a match can choose.

use serde::{Deserialize, Serialize};

/// The highest strength of a fighter.
pub const MAX_STRENGTH: u8 = 100;

/// The choices for one match. They travel in [`Setup::options`](tickloom::Setup::options).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Options {
    /// Whether rounds go on until the time limit, however many a fighter has won.
    pub endless: bool,
    /// Each fighter's strength, which lengthens its reach: 50 by default, at most [`MAX_STRENGTH`].
    pub strengths: [u8; 2],
}

/// Why options were refused.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum OptionsError {
    /// The bytes did not come from [`Options::encode`].
    #[error("these are not options of duel; make them with `Options::encode`")]
    Malformed,
    /// A strength is above [`MAX_STRENGTH`].
    #[error("a fighter's strength is at most {MAX_STRENGTH}, not {0}")]
    Strength(u8),
}

impl Default for Options {
    fn default() -> Self {
        Self { endless: false, strengths: [50; 2] }
    }
}

impl Options {
    /// Sets [`endless`](Self::endless).
    #[must_use]
    pub fn with_endless(self, endless: bool) -> Self {
        Self { endless, ..self }
    }

    /// Sets [`strengths`](Self::strengths).
    #[must_use]
    pub fn with_strengths(self, strengths: [u8; 2]) -> Self {
        Self { strengths, ..self }
    }

    /// The bytes for [`Setup::with_options`](tickloom::Setup::with_options).
    pub fn encode(&self) -> Vec<u8> {
        postcard::to_allocvec(self).expect("a flag and two bytes always encode")
    }

    /// Reads and checks the options of a setup. No bytes at all mean the defaults.
    pub fn decode(bytes: &[u8]) -> Result<Self, OptionsError> {
        if bytes.is_empty() {
            return Ok(Self::default());
        }
        let Ok((options, [])) = postcard::take_from_bytes::<Self>(bytes) else {
            return Err(OptionsError::Malformed);
        };
        let excess = options.strengths.into_iter().find(|&strength| strength > MAX_STRENGTH);
        excess.map_or(Ok(options), |strength| Err(OptionsError::Strength(strength)))
    }
}
