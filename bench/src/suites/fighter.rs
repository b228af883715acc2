//! A fighting game, whose state and step are tiny: the engine's own cost, and its rollbacks' depth.

use std::time::Duration;

use tickloom::{Game, GameInfo};

use crate::arena::baseline::steps_alone;
use crate::arena::ours::{self, Pacing};
use crate::arena::{Conditions, Fortress, Ggrs, Peer, Record, Saving, Script};
use crate::measure::in_turns;
use crate::report::Row;
use crate::traffic::Traffic;
use crate::worlds::Fighter;
use crate::{Options, Result};

const FORTRESS: &str = "fortress-rollback";

/// The sample fighter's rules: a short grace, and packets that are sent often.
pub fn info() -> GameInfo {
    GameInfo::new("bench", 1).with_rules(|it| *it = duel::Duel.info().rules().clone())
}

/// The players are 20 ms apart, and 50 ms each from the relay. Neither side has any input delay.
pub fn depth(options: &Options) -> Result<Vec<Row>> {
    let traffic = Traffic::fighter(options.fighter_traffic.as_deref())?;
    let script = Script::fighter(&traffic, Duration::from_secs(60), 21);
    let (direct, relayed) =
        (Conditions::USUAL.with_delay_ms(20), Conditions::USUAL.with_delay_ms(100));
    let ours = |conditions| -> Result<_> {
        let played = ours::play(info(), Fighter::default(), &script, conditions, Pacing::Whole)?;
        Ok(played.record.rollback_depth())
    };
    let ggrs = Peer::<_, Ggrs<_>>::play(&Fighter::default(), &script, direct, Saving::EveryTick)?;
    let row = |name, ours| Row::new(name, "ticks", ours).against("ggrs", ggrs.rollback_depth());
    Ok(vec![
        row("fighter-depth", ours(Conditions { direct: Some(direct.delay), ..relayed })?)
            .target(1.0 / 1.1),
        row("fighter-depth-relayed", ours(relayed)?),
    ])
}

pub fn run(options: &Options) -> Result<Vec<Row>> {
    let traffic = Traffic::fighter(options.fighter_traffic.as_deref())?;
    let script = Script::fighter(&traffic, Duration::from_secs(60), 21);
    let (start, conditions) = (Fighter::default(), Conditions::USUAL);

    let time = |record: &Record| record.beyond(&steps_alone(record, &start));
    let allocations = |record: &Record| record.per_tick(|frame| frame.allocations as f64);
    let [ours, fortress, ggrs, our_allocations, its_allocations, our_steps, its_steps] =
        in_turns(|| -> Result<_> {
            let ours =
                ours::play(info(), Fighter::default(), &script, conditions, Pacing::Whole)?.record;
            let fortress =
                Peer::<_, Fortress>::play(&start, &script, conditions, Saving::EveryTick)?;
            let ggrs = Peer::<_, Ggrs<_>>::play(&start, &script, conditions, Saving::EveryTick)?;
            Ok([
                time(&ours),
                time(&fortress),
                time(&ggrs),
                allocations(&ours),
                allocations(&fortress),
                ours.steps_per_tick(),
                fortress.steps_per_tick(),
            ])
        })?;
    Ok(vec![
        Row::new("fighter", "µs/frame", ours).against(FORTRESS, fortress).target(3.0),
        Row::new("fighter-ggrs", "µs/frame", ours).against("ggrs", ggrs),
        Row::new("fighter-allocations", "per frame", our_allocations)
            .against(FORTRESS, its_allocations),
        Row::new("fighter-steps", "steps/tick", our_steps).against(FORTRESS, its_steps),
    ])
}
