//! The engine's own cost in a frame of a fighting game, whose state and step are tiny.

use std::time::Duration;

use tickloom::{Game, GameInfo};

use crate::arena::baseline::steps_alone;
use crate::arena::ours::{self, Pacing};
use crate::arena::{Conditions, Fortress, Ggrs, Peer, Record, Saving, Script};
use crate::report::Row;
use crate::traffic::Traffic;
use crate::worlds::Fighter;
use crate::{Options, Result};

const FORTRESS: &str = "fortress-rollback";

pub fn run(options: &Options) -> Result<Vec<Row>> {
    let traffic = Traffic::fighter(options.fighter_traffic.as_deref())?;
    let script = Script::fighter(&traffic, Duration::from_secs(60), 21);
    let (start, conditions) = (Fighter::default(), Conditions::USUAL);
    // The sample fighter's rules: a short grace, and packets that are sent often.
    let info = GameInfo::new("bench", 1).with_rules(|it| *it = duel::Duel.info().rules().clone());

    let ours = ours::play(info, Fighter::default(), &script, conditions, Pacing::Whole)?;
    let fortress = Peer::<_, Fortress>::play(&start, &script, conditions, Saving::EveryTick)?;
    let ggrs = Peer::<_, Ggrs<_>>::play(&start, &script, conditions, Saving::EveryTick)?;

    let time = |record: &Record| record.beyond(&steps_alone(record, &start));
    let allocations = |record: &Record| record.per_tick(|frame| frame.allocations as f64);
    let our_time = time(&ours);
    let row = |name| Row::new(name, "µs/frame", our_time);
    Ok(vec![
        row("fighter").against(FORTRESS, time(&fortress)).target(3.0),
        row("fighter-ggrs").against("ggrs", time(&ggrs)),
        Row::new("fighter-allocations", "per frame", allocations(&ours))
            .against(FORTRESS, allocations(&fortress)),
        Row::new("fighter-steps", "steps/tick", ours.steps_per_tick())
            .against(FORTRESS, fortress.steps_per_tick()),
    ])
}
