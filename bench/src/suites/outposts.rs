//! How the sample strategy game scales: its step, its memory, a client, and a referee.

use std::time::Duration;

use outposts::{Command, Outposts, World};
use tickloom::check::{Playback, Run};
use tickloom::{Join, PlayerId, Rng, Setup};

use crate::arena::ours::{Pacing, Played, Players, play_game};
use crate::arena::{Conditions, Frame, Script};
use crate::measure::Figure;
use crate::report::Row;
use crate::system::{cpu_time, heap};
use crate::traffic::Traffic;
use crate::worlds::Orders;
use crate::{Options, Result};

const TICK_MS: f64 = 1000.0 / 30.0;

fn setup(units: u32) -> Setup {
    let options = outposts::Options::default().with_units(units).with_endless(true);
    Setup::new(7, 4).with_options(options.encode())
}

fn script(options: &Options, lap_seconds: u64, laps: u32) -> Result<Script<Orders>> {
    let traffic = Traffic::strategy(options.traffic.as_deref())?;
    Ok(Script::strategy(&traffic, Duration::from_secs(lap_seconds), laps))
}

/// The game's own bot says what to order, whenever the traffic has a command.
fn order(script: &Script<Orders>, tick: u32, player: PlayerId, world: &World) -> Option<Command> {
    script.command(tick, player.index())?;
    outposts::bot(world, player, &mut Rng::with_stream(tick.into(), player.get().into()))
}

fn play(
    units: u32,
    joins: Vec<Join>,
    script: &Script<Orders>,
    conditions: Conditions,
) -> Result<Played<Outposts>> {
    let order = &|tick, player, world: &World| order(script, tick, player, world);
    let players = Players { joins, order, look: |_| {} };
    play_game((Outposts, setup(units)), &players, script, conditions, Pacing::Whole)
}

/// Time and memory for each unit, which stay level if the totals grow linearly.
pub fn scaling(options: &Options) -> Result<Vec<Row>> {
    let script = script(options, 10, 9)?;
    let (mut times, mut memories) = (Vec::new(), Vec::new());
    for (name, units) in [("500", 500), ("5k", 5_000), ("50k", 50_000)] {
        let empty = heap().bytes;
        let mut run = Run::new(Outposts, setup(units))?;
        let lap = |_| {
            let mut time = Duration::ZERO;
            for _ in 0..script.lap_ticks {
                for player in (0..4).map(PlayerId::new) {
                    let command = order(&script, run.tick().get() + 1, player, run.state());
                    command.into_iter().for_each(|command| run.command(player, command));
                }
                let began = cpu_time();
                run.step();
                time += cpu_time() - began;
            }
            time.as_secs_f64() * 1e9 / f64::from(script.lap_ticks * units)
        };
        let time = Figure::of((0..=script.laps).map(lap));
        let memory = Figure::of([(heap().bytes - empty) as f64 / f64::from(units)]);
        times.push(Row::new(format!("outposts-step-{name}"), "ns/unit", time));
        memories.push(Row::new(format!("outposts-memory-{name}"), "bytes/unit", memory));
    }
    times.append(&mut memories);
    Ok(times)
}

/// The most units with which a client's frames take less than a tick on average, in every lap.
pub fn capacity(options: &Options) -> Result<Vec<Row>> {
    const GRAIN: u32 = 10_000;
    let script = script(options, 4, 3)?;
    let slowest_lap = |units| -> Result<f64> {
        // One machine plays the three others, which halves the wait and sends the same commands.
        let joins = vec![Join::player(), Join::players(3)];
        let played = play(units, joins, &script, Conditions::USUAL.with_delay_ms(150))?;
        Ok(played.record.of_machine(0).per_tick_by_lap(Frame::milliseconds).fold(0.0, f64::max))
    };
    let estimate = |units: u32, time: f64| {
        let fitting = (f64::from(units) * 0.95 * TICK_MS / time) as u32;
        (fitting / GRAIN * GRAIN).clamp(GRAIN, *outposts::Options::UNITS.end())
    };

    let mut units = estimate(10 * GRAIN, slowest_lap(10 * GRAIN)?);
    loop {
        match slowest_lap(units)? {
            ..=TICK_MS => break,
            _ if units == GRAIN => return Err("this machine holds too few units to tell".into()),
            time => units = estimate(units, time),
        }
    }
    Ok(vec![Row::new("outposts-capacity", "units", Figure::of([units.into()])).more_is_better()])
}

/// A referee's client follows a five-minute match and votes. All its CPU time counts.
pub fn referee(options: &Options) -> Result<Vec<Row>> {
    let script = script(options, 30, 9)?;
    let joins = vec![Join::referee(), Join::players(2), Join::players(2)];
    let played = play(5_000, joins, &script, Conditions::USUAL)?;
    let record = played.record.of_machine(0);
    let speed = Figure::of(record.per_tick_by_lap(Frame::milliseconds).map(|time| TICK_MS / time));
    Playback::new(Outposts, &played.replay)?.verify()?;
    let row = Row::new("referee", "x real time", speed).against("real time", Figure::of([1.0]));
    Ok(vec![row.more_is_better().target(100.0)])
}
