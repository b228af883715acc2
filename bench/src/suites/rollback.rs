//! What rollback costs a strategy game of four players, beside `ggrs` in both its modes.

use std::time::Duration;

use tickloom::{GameInfo, State};

use crate::arena::baseline::{bare_ring, steps_alone};
use crate::arena::ours::{self, Pacing};
use crate::arena::{Conditions, Frame, Ggrs, Peer, Record, Saving, Script};
use crate::measure::{Figure, in_turns};
use crate::report::Row;
use crate::traffic::Traffic;
use crate::worlds::{ColumnArmy, Flat, Orders, PlainArmy, World};
use crate::{Options, Result};

const GGRS: &str = "ggrs";
const SPARSE: &str = "ggrs, sparse";
const RING: &str = "memcpy ring";

/// The size of the flat state: that of 5,000 units.
const FLAT_BYTES: usize = 2_000_000;

pub(super) fn script(options: &Options, lap_seconds: u64, laps: u32) -> Result<Script<Orders>> {
    let traffic = Traffic::strategy(options.traffic.as_deref())?;
    Ok(Script::strategy(&traffic, Duration::from_secs(lap_seconds), laps))
}

fn ours<W>(
    start: W,
    script: &Script<Orders>,
    conditions: Conditions,
    pacing: Pacing,
) -> Result<Record>
where
    W: World<Input = Orders> + State,
{
    Ok(ours::play(GameInfo::new("bench", 1), start, script, conditions, pacing)?.record)
}

/// The same match on Tickloom, on `ggrs` saving every tick, and on `ggrs` saving sparsely.
fn three_ways(
    units: usize,
    script: &Script<Orders>,
    conditions: Conditions,
    pacing: Pacing,
) -> Result<[Record; 3]> {
    let ours = ours(ColumnArmy::new(units), script, conditions, pacing)?;
    let [dense, sparse] = on_ggrs(&PlainArmy::new(units), script, conditions)?;
    Ok([ours, dense, sparse])
}

/// The match on `ggrs` saving every tick, and saving sparsely.
pub(super) fn on_ggrs<W>(
    start: &W,
    script: &Script<Orders>,
    conditions: Conditions,
) -> Result<[Record; 2]>
where
    W: World<Input = Orders>,
{
    let ggrs = |saving| Peer::<_, Ggrs<_>>::play(start, script, conditions, saving);
    Ok([ggrs(Saving::EveryTick)?, ggrs(Saving::Sparse)?])
}

/// Our figure against that of whichever mode is better.
pub(super) fn against_best(
    name: String,
    unit: &'static str,
    [ours, dense, sparse]: [Figure; 3],
) -> Row {
    let (mode, best) = if dense.median <= sparse.median { (GGRS, dense) } else { (SPARSE, sparse) };
    Row::new(name, unit, ours).against(mode, best)
}

pub(super) fn suffix(delay_ms: u64) -> String {
    let is_usual = Duration::from_millis(delay_ms) == Conditions::USUAL.delay;
    if is_usual { String::new() } else { format!("-{delay_ms}ms") }
}

/// The engine's own time per tick, and the worst whole frame.
pub fn army(options: &Options, thousands: usize, delay_ms: u64) -> Result<Vec<Row>> {
    let (lap_seconds, laps) = match (thousands, delay_ms) {
        (..10, _) => (10, 7),
        (_, ..100) => (5, 5),
        _ => (4, 3),
    };
    let (units, script) = (thousands * 1000, script(options, lap_seconds, laps)?);
    let records =
        three_ways(units, &script, Conditions::USUAL.with_delay_ms(delay_ms), Pacing::Whole)?;
    let plain = PlainArmy::new(units);
    let [ours, dense, sparse] = records.each_ref().map(|it| it.beyond(&steps_alone(it, &plain)));
    let worst = records.each_ref().map(|record| record.worst(Frame::microseconds));

    let name = format!("rollback-{thousands}k{}", suffix(delay_ms));
    let row = Row::new(&name, "µs/tick", ours).against(GGRS, dense);
    Ok(vec![
        if suffix(delay_ms).is_empty() { row.target(4.0) } else { row },
        Row::new(format!("{name}-sparse"), "µs/tick", ours).against(SPARSE, sparse).target(1.0),
        against_best(format!("{name}-worst"), "µs/frame", worst).target(1.0),
    ])
}

pub fn flat(options: &Options, delay_ms: u64) -> Result<Vec<Row>> {
    let (start, script) = (Flat::new(FLAT_BYTES), script(options, 5, 3)?);
    let conditions = Conditions::USUAL.with_delay_ms(delay_ms);
    let play = || ours(Flat::new(FLAT_BYTES), &script, conditions, Pacing::Whole);
    let beside_the_ring = || -> Result<_> {
        let ours = play()?;
        let (ring, steps) = (bare_ring(&ours, &start), steps_alone(&ours, &start));
        Ok([ours.beyond(&steps), ring.beyond(&steps)])
    };
    let name = format!("rollback-flat{}", suffix(delay_ms));
    let has_target = suffix(delay_ms).is_empty();
    let [ours, ring] = if has_target { in_turns(beside_the_ring)? } else { beside_the_ring()? };
    let first = Row::new(&name, "µs/tick", ours).against(RING, ring);

    let (ours, [dense, sparse]) = (play()?, on_ggrs(&start, &script, conditions)?);
    let records = [ours, dense, sparse];
    let [ours, dense, sparse] = records.each_ref().map(|it| it.beyond(&steps_alone(it, &start)));
    let worst = records.each_ref().map(|record| record.worst(Frame::microseconds));
    let row = |more| Row::new(format!("{name}{more}"), "µs/tick", ours);
    Ok(vec![
        if has_target { first.target(1.0 / 1.1) } else { first },
        row("-ggrs").against(GGRS, dense),
        row("-sparse").against(SPARSE, sparse),
        against_best(format!("{name}-worst"), "µs/frame", worst),
    ])
}

/// The number of steps does not depend on the state, so a tiny one can play long laps.
pub fn steps(options: &Options) -> Result<Vec<Row>> {
    let script = script(options, 60, 3)?;
    let count = |conditions| -> Result<_> {
        Ok(three_ways(100, &script, conditions, Pacing::AtOnce)?
            .map(|record| record.steps_per_tick()))
    };
    let (near, far) = (count(Conditions::USUAL)?, count(Conditions::USUAL.with_delay_ms(500))?);
    Ok(vec![
        against_best("steps".into(), "steps/tick", near).target(1.0 / 1.05),
        Row::new("steps-sparse", "steps/tick", near[0]).against(SPARSE, near[2]),
        against_best("steps-500ms".into(), "steps/tick", far),
    ])
}
