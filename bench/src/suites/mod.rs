//! Everything that is measured.

mod hash;
mod numbers;

use crate::report::Row;
use crate::{Options, Result};

/// Rows that come out of one piece of work.
pub struct Suite {
    /// Their names, so that they can be listed and chosen without running anything.
    pub rows: &'static [&'static str],
    /// Fails if a side gives a wrong answer.
    pub run: fn(&Options) -> Result<Vec<Row>>,
}

/// In the order of the table.
pub const ALL: &[Suite] = &[
    Suite { rows: &["hash"], run: hash::run },
    Suite { rows: &["sin", "atan2"], run: numbers::floats },
    Suite { rows: &["fixed-sqrt", "fixed-sin"], run: numbers::fixed_point },
];
