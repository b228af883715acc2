//! The step of the sample game that has paths, crowds and fog: its usual cost, and its slowest.

use frontier::{BuildingKind, Command, Frontier, Order, World};
use tickloom::check::Run;
use tickloom::{PlayerId, Presence, Rng, Setup};
use tickloom_nav::{Area, Tile};

use crate::measure::Figure;
use crate::report::Row;
use crate::system::cpu_time;
use crate::{Options, Result};

const PLAYERS: u8 = 4;
const LAPS: u64 = 3;
const TICKS: u32 = 1_800;
/// Each player can give an order every so many ticks, which is about four times a second.
const TICKS_PER_ORDER: u32 = 8;
/// A player's every tenth order is for a building, so one goes up every 20 ticks.
const ORDERS_PER_BUILDING: u32 = 10;

/// Gives a player's next command. It is told how many it has been asked for.
type Mind = fn(&World, PlayerId, u32, &mut Rng) -> Option<Command>;

pub fn run(_: &Options) -> Result<Vec<Row>> {
    let laps = |units, mind: Mind| -> Result<Vec<Lap>> {
        (0..LAPS).map(|seed| Lap::play(units, seed, mind)).collect()
    };
    let (small, large) = (laps(1_000, march)?, laps(10_000, march)?);
    if small.iter().chain(&large).any(|lap| lap.under_way < 0.9 || lap.buildings < 60) {
        return Err(
            "too few of frontier's units were under way, or too few buildings went up".into()
        );
    }
    let battle = laps(10_000, |world, player, _, rng| frontier::bot(world, player, rng))?;

    let per_unit = |laps: &[Lap], units| Figure::of(laps.iter().map(|lap| lap.mean * 1e6 / units));
    let slowest = |name, laps: &[Lap]| {
        Row::new(name, "ms", Figure::of(laps.iter().map(|lap| lap.percentile_99)))
    };
    Ok(vec![
        Row::new("frontier-step-1k", "ns/unit", per_unit(&small, 1e3)),
        Row::new("frontier-step-10k", "ns/unit", per_unit(&large, 1e4)),
        slowest("frontier-p99", &large),
        slowest("frontier-p99-battle", &battle),
    ])
}

/// One minute of a match. Times are those of a step, in milliseconds.
struct Lap {
    mean: f64,
    percentile_99: f64,
    /// The share of the units that had somewhere to go, over all ticks.
    under_way: f64,
    buildings: usize,
}

impl Lap {
    fn play(units: u32, seed: u64, mind: Mind) -> Result<Self> {
        let options = frontier::Options::default().with_units(units).with_endless(true);
        let setup = Setup::new(seed, PLAYERS).with_options(options.encode());
        let (mut run, mut rng) = (Run::new(Frontier, setup.clone())?, Rng::new(seed));
        for player in setup.players() {
            run.presence(player, Presence::Joined);
            run.state_mut().players[player.index()].gold = 1_000_000;
        }
        let (mut times, mut moving) = (Vec::new(), 0);
        for tick in 0..TICKS {
            let player = PlayerId::new((tick % TICKS_PER_ORDER) as u8);
            if player.get() < PLAYERS
                && let Some(command) = mind(run.state(), player, tick / TICKS_PER_ORDER, &mut rng)
            {
                run.command(player, command);
            }
            let began = cpu_time();
            run.step();
            times.push((cpu_time() - began).as_secs_f64() * 1e3);
            moving += run.state().units.values().iter().filter_map(|it| it.agent.goal()).count();
        }
        times.sort_by(f64::total_cmp);
        Ok(Self {
            mean: times.iter().sum::<f64>() / f64::from(TICKS),
            percentile_99: times[times.len() * 99 / 100],
            under_way: moving as f64 / f64::from(TICKS * units),
            buildings: run.state().buildings.len(),
        })
    }
}

/// Keeps every unit walking, in groups of up to a fifth of the army, and builds in their way.
fn march(world: &World, player: PlayerId, orders: u32, rng: &mut Rng) -> Option<Command> {
    let own: Vec<_> = world.units_of(player).collect();
    if (orders + u32::from(player.get()) * 3) % ORDERS_PER_BUILDING == ORDERS_PER_BUILDING - 1 {
        let (kind, near) = (BuildingKind::Barracks, rng.choose(&own)?.1.agent.tile());
        let corner = Area::new(near, 6, 6).tiles().find(|&it| world.can_build(player, kind, it))?;
        return Some(Command::Build { kind, corner });
    }
    let idle = own.iter().filter(|(_, unit)| !matches!(unit.order, Order::Move(_)));
    let units = idle.map(|&(name, _)| name).take(own.len() / 5).collect();
    let (width, height) = (world.terrain.width(), world.terrain.height());
    let goal = Tile::new(rng.range(0..width), rng.range(0..height));
    Some(Command::Order { units, order: Order::Move(goal) })
}
