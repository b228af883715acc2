//! Everything that is measured.

mod bandwidth;
mod busy_room;
mod fighter;
mod frontier;
mod hash;
mod heavy_steps;
mod movement;
mod numbers;
mod outposts;
pub mod paths;
mod relay_cpu;
mod rollback;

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
    Suite {
        rows: &["rollback-5k", "rollback-5k-sparse", "rollback-5k-worst"],
        run: |options| rollback::army(options, 5, 80),
    },
    Suite {
        rows: &["rollback-50k", "rollback-50k-sparse", "rollback-50k-worst"],
        run: |options| rollback::army(options, 50, 80),
    },
    Suite {
        rows: &[
            "rollback-flat",
            "rollback-flat-ggrs",
            "rollback-flat-sparse",
            "rollback-flat-worst",
        ],
        run: |options| rollback::flat(options, 80),
    },
    Suite {
        rows: &["rollback-5k-500ms", "rollback-5k-500ms-sparse", "rollback-5k-500ms-worst"],
        run: |options| rollback::army(options, 5, 500),
    },
    Suite {
        rows: &["rollback-50k-500ms", "rollback-50k-500ms-sparse", "rollback-50k-500ms-worst"],
        run: |options| rollback::army(options, 50, 500),
    },
    Suite {
        rows: &[
            "rollback-flat-500ms",
            "rollback-flat-500ms-ggrs",
            "rollback-flat-500ms-sparse",
            "rollback-flat-500ms-worst",
        ],
        run: |options| rollback::flat(options, 500),
    },
    Suite { rows: &["steps", "steps-sparse", "steps-500ms"], run: rollback::steps },
    Suite {
        rows: &[
            "total-6ms",
            "total-6ms-delay",
            "total-6ms-memory",
            "total-6ms-budget",
            "total-6ms-budget-worst",
        ],
        run: |options| heavy_steps::gathered(options, 80, 1.0),
    },
    Suite {
        rows: &[
            "total-6ms-500ms",
            "total-6ms-500ms-delay",
            "total-6ms-500ms-memory",
            "total-6ms-500ms-budget",
            "total-6ms-500ms-budget-worst",
        ],
        run: |options| heavy_steps::gathered(options, 500, 0.55),
    },
    Suite {
        rows: &["total-culled", "total-culled-delay", "total-culled-memory"],
        run: |options| heavy_steps::culled(options, 80, 0.7),
    },
    Suite {
        rows: &["total-culled-500ms", "total-culled-500ms-delay", "total-culled-500ms-memory"],
        run: |options| heavy_steps::culled(options, 500, 0.35),
    },
    Suite {
        rows: &[
            "frame-threaded",
            "frame-threaded-total",
            "frame-threaded-delay",
            "frame-threaded-memory",
        ],
        run: |options| heavy_steps::threaded(options, 80, 0.3),
    },
    Suite {
        rows: &[
            "frame-threaded-500ms",
            "frame-threaded-500ms-total",
            "frame-threaded-500ms-delay",
            "frame-threaded-500ms-memory",
        ],
        run: |options| heavy_steps::threaded(options, 500, 0.15),
    },
    Suite {
        rows: &["fighter", "fighter-ggrs", "fighter-allocations", "fighter-steps"],
        run: fighter::run,
    },
    Suite { rows: &["fighter-depth", "fighter-depth-relayed"], run: fighter::depth },
    Suite { rows: &["fighter-bytes"], run: bandwidth::fighter },
    Suite { rows: &["upload", "download"], run: bandwidth::strategy },
    Suite { rows: &["hash"], run: hash::run },
    Suite { rows: &["sin", "atan2"], run: numbers::floats },
    Suite { rows: &["fixed-sqrt", "fixed-sin"], run: numbers::fixed_point },
    Suite {
        rows: &["move-f32", "move-q32.32", "move-scale-1000", "move-millimetres"],
        run: movement::run,
    },
    Suite {
        rows: &[
            "outposts-step-500",
            "outposts-step-5k",
            "outposts-step-50k",
            "outposts-memory-500",
            "outposts-memory-5k",
            "outposts-memory-50k",
        ],
        run: outposts::scaling,
    },
    Suite { rows: &["outposts-capacity"], run: outposts::capacity },
    Suite {
        rows: &["frontier-step-1k", "frontier-step-10k", "frontier-p99", "frontier-p99-battle"],
        run: frontier::run,
    },
    Suite { rows: &["referee"], run: outposts::referee },
    Suite { rows: &["path-one"], run: paths::one },
    Suite { rows: &["path-army"], run: paths::army },
    Suite { rows: &["relay-cpu"], run: relay_cpu::run },
    Suite { rows: &["busy-room"], run: busy_room::run },
];

/// The name of every row.
pub fn names() -> impl Iterator<Item = &'static str> {
    ALL.iter().flat_map(|suite| suite.rows).copied()
}
