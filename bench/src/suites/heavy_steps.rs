//! Games whose steps cost more than their snapshots, and the three ways to run fewer on the frame:
//! gathered corrections, previews, and a second thread.

use std::time::Duration;

use frontier::{Frontier, View};
use tickloom::check::Playback;
use tickloom::{Client, Game, GameInfo, Join, Setup};
use tickloom_nav::{Area, Tile};

use super::rollback::{against_best, on_ggrs, script, suffix};
use crate::arena::ours::{self, Pacing, Played, Players, play_game};
use crate::arena::{Conditions, Frame, Record, Script};
use crate::measure::Figure;
use crate::report::Row;
use crate::system::weight;
use crate::worlds::{ColumnArmy, Orders, PlainArmy, War, WorldGame};
use crate::{Options, Result};

const UNITS: usize = 5_000;
const STEP_COST: Duration = Duration::from_millis(6);
const FRONTIER_UNITS: u32 = 10_000;
/// The camera moves once in so many ticks.
const TICKS_PER_SCROLL: u32 = 30;

fn heavy(delay_ms: u64) -> Conditions {
    Conditions { step_cost: STEP_COST, ..Conditions::USUAL.with_delay_ms(delay_ms) }
}

fn army(
    script: &Script<Orders>,
    delay_ms: u64,
    pacing: Pacing,
) -> Result<Played<WorldGame<ColumnArmy>>> {
    ours::play(GameInfo::new("bench", 1), ColumnArmy::new(UNITS), script, heavy(delay_ms), pacing)
}

/// What a way costs the player, beside a client that corrects at once.
fn price<G: Game>(name: &str, client: Client<G>, at_once: Client<G>) -> [Row; 2] {
    const PEER: &str = "ours, at once";
    let [[delay, memory], [no_delay, least_memory]] = [client, at_once].map(|client| {
        let delay = client.stats().correction_delay().as_secs_f64() * 1e3;
        [delay, weight(client) as f64 / 1e6].map(|it| Figure::of([it]))
    });
    [
        Row::new(format!("{name}-delay"), "ms", delay).against(PEER, no_delay),
        Row::new(format!("{name}-memory"), "MB", memory).against(PEER, least_memory),
    ]
}

fn total(record: &Record) -> Figure {
    record.per_tick(Frame::milliseconds)
}

fn worst(record: &Record) -> Figure {
    record.worst(Frame::milliseconds)
}

/// A game that does nothing for it. `share` is the most of the peer's cost that is aimed at.
pub fn gathered(options: &Options, delay_ms: u64, share: f64) -> Result<Vec<Row>> {
    let (script, name) = (script(options, 30, 3)?, format!("total-6ms{}", suffix(delay_ms)));
    let [dense, sparse] = &on_ggrs(&PlainArmy::new(UNITS), &script, heavy(delay_ms))?;
    let play = |pacing| army(&script, delay_ms, pacing);
    let (whole, budgeted) = (play(Pacing::Whole)?, &play(Pacing::Budgeted)?.record);

    let first = against_best(name.clone(), "ms/tick", [&whole.record, dense, sparse].map(total));
    let mut rows = vec![first.target(1.0 / share)];
    rows.extend(price(&name, whole.client, play(Pacing::AtOnce)?.client));
    rows.push(against_best(
        format!("{name}-budget"),
        "ms/tick",
        [budgeted, dense, sparse].map(total),
    ));
    rows.push(against_best(
        format!("{name}-budget-worst"),
        "ms/frame",
        [budgeted, dense, sparse].map(worst),
    ));
    Ok(rows)
}

/// The same game with a second thread. Only the first machine counts, on either side.
pub fn threaded(options: &Options, delay_ms: u64, share: f64) -> Result<Vec<Row>> {
    let (script, name) = (script(options, 8, 3)?, format!("frame-threaded{}", suffix(delay_ms)));
    let peers = on_ggrs(&PlainArmy::new(UNITS), &script, heavy(delay_ms))?;
    let [dense, sparse] = &peers.map(|record| record.of_machine(0));
    let Played { record, client, .. } = army(&script, delay_ms, Pacing::Threaded)?;
    let (ours, stats) = (&record.of_machine(0), client.stats());
    let worker = stats.second_thread_time.as_secs_f64() * 1e3 / stats.ticks as f64;
    let both = Figure::of(ours.per_tick_by_lap(Frame::milliseconds).map(|frame| frame + worker));

    let mut rows = vec![
        against_best(name.clone(), "ms/frame", [ours, dense, sparse].map(worst))
            .target(1.0 / share),
        against_best(format!("{name}-total"), "ms/tick", [both, total(dense), total(sparse)]),
    ];
    rows.extend(price(&name, client, army(&script, delay_ms, Pacing::AtOnce)?.client));
    Ok(rows)
}

/// `frontier` with previews. Only the first machine counts, on either side.
pub fn culled(options: &Options, delay_ms: u64, share: f64) -> Result<Vec<Row>> {
    let (mut script, name) = (script(options, 10, 3)?, format!("total-culled{}", suffix(delay_ms)));
    let game_options = frontier::Options::default().with_units(FRONTIER_UNITS).with_endless(true);
    let setup = Setup::new(1, 4).with_options(game_options.encode());
    let war = War::new(&setup, &script)?;
    war.trim(&mut script);
    let conditions = Conditions { peers_idle: true, ..Conditions::USUAL.with_delay_ms(delay_ms) };
    let [dense, sparse] = &on_ggrs(&war, &script, conditions)?.map(|record| record.of_machine(0));

    let play = |look, pacing| {
        // One machine plays the three others, which halves the wait and sends the same commands.
        let joins = vec![Join::player(), Join::players(3)];
        let players = Players { joins, order: &|tick, player, _| war.command(tick, player), look };
        play_game((Frontier, setup.clone()), &players, &script, conditions, pacing)
    };
    let Played { record, replay, client } = play(scroll, Pacing::Whole)?;
    Playback::new(Frontier, &replay)?.verify()?;
    let row =
        against_best(name.clone(), "ms/tick", [&record.of_machine(0), dense, sparse].map(total));
    let mut rows = vec![row.target(1.0 / share)];
    let others_scroll = |client: &mut Client<_>| {
        if client.players().len() > 1 {
            scroll(client);
        }
    };
    rows.extend(price(&name, client, play(others_scroll, Pacing::AtOnce)?.client));
    Ok(rows)
}

/// Puts the camera on another of the player's units, and zooms out until it shows a tenth of all.
fn scroll(client: &mut Client<Frontier>) {
    let (tick, Some(world), Some(me)) = (client.tick().get(), client.state(), client.player())
    else {
        return;
    };
    let own = world.units_of(me).nth((tick / TICKS_PER_SCROLL * 97 % 1_000) as usize);
    let Some((_, unit)) = own.filter(|_| tick % TICKS_PER_SCROLL < 2) else { return };
    let middle = unit.agent.tile();
    let distance = |tile: Tile| tile.x.abs_diff(middle.x).max(tile.y.abs_diff(middle.y));
    let mut distances: Vec<_> =
        world.units.values().iter().map(|it| distance(it.agent.tile())).collect();
    let reach = *distances.select_nth_unstable(world.units.len() / 10).1;
    let corner = Tile::new(middle.x.saturating_sub(reach), middle.y.saturating_sub(reach));
    let (width, height) = (middle.x + reach + 1 - corner.x, middle.y + reach + 1 - corner.y);
    client.set_view(Some(View::of(Area::new(corner, width, height))));
}
