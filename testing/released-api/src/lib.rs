//! Miners walk to ore and dig it: a small game that touches each part of a game's interface.

use std::collections::BTreeMap;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use tickloom::math::Vec2;
use tickloom::state::{DecodeError, Decoder, Encoder, Serde};
use tickloom::{
    Arena, Column, Game, GameInfo, Id, Outcome, PlayerId, Presence, Rng, Scratch, Seat, SeatKind,
    Setup, State, Static, Step, Tick,
};

pub const LAST_TICK: Tick = Tick::new(90);
const SPEED: f32 = 12.0;

pub struct Quarry;

#[derive(State)]
pub struct Pit {
    pub ore_sites: Static<Vec<Vec2<f32>>>,
    pub ore: Arena<Ore>,
    pub miners: Column<Miner>,
    pub scores: BTreeMap<PlayerId, Score>,
    pub weather: Serde<Weather>,
    pub dug: Scratch<Vec<Id<Ore>>>,
    pub rng: Rng,
}

#[derive(State)]
pub struct Ore {
    pub position: Vec2<f32>,
    pub worth: u32,
}

#[derive(State, Default)]
pub struct Miner {
    pub position: Vec2<f32>,
    pub task: Task,
}

#[derive(State, Default)]
pub enum Task {
    #[default]
    Resting,
    Digging(Id<Ore>),
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Weather {
    pub showers: u32,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Score(pub u32);

impl State for Score {
    fn copy(&self) -> Self {
        Self(self.0)
    }

    fn encode(&self, out: &mut Encoder<'_>) {
        self.0.encode(out);
    }

    fn decode(input: &mut Decoder<'_>) -> Result<Self, DecodeError> {
        State::decode(input).map(Self)
    }
}

#[derive(Serialize, Deserialize)]
pub enum Order {
    Dig(Id<Ore>),
    Rest,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Dug {
    pub by: PlayerId,
}

impl Game for Quarry {
    type State = Pit;
    type Command = Order;
    type Event = Dug;

    fn info(&self) -> GameInfo {
        GameInfo::new("quarry", 1).with_content(7).with_tick_rate(30).with_rules(|rules| {
            rules.last_tick = Some(LAST_TICK);
            rules.hash_interval = 10;
            rules.grace = Duration::from_millis(200);
        })
    }

    fn accept(&self, setup: &Setup) -> Result<(), String> {
        let is_plain = |seat: &Seat| seat.kind() != SeatKind::Unowned && seat.loadout().len() <= 1;
        if setup.seats().iter().all(is_plain) { Ok(()) } else { Err("an unknown seat".into()) }
    }

    fn start(&self, setup: &Setup) -> Pit {
        let mut rng = Rng::new(setup.seed());
        let sites = (0..8).map(|_| Vec2::new(rng.f32(), rng.f32()) * 6.0).collect();
        Pit {
            ore_sites: Static::new(sites),
            ore: Arena::new(),
            miners: setup.players().map(|_| Miner::default()).collect(),
            scores: setup.players().map(|player| (player, Score(0))).collect(),
            weather: Serde(Weather::default()),
            dug: Scratch::default(),
            rng,
        }
    }

    fn step(&self, pit: &mut Pit, step: &mut Step<'_, Self>) {
        for (player, presence) in step.presences() {
            if presence == Presence::Away || presence.is_departure() {
                pit.miners[player.index()].task = Task::Resting;
            }
        }
        for (player, order) in step.commands() {
            pit.miners[player.index()].task = match *order {
                Order::Dig(ore) => Task::Digging(ore),
                Order::Rest => Task::Resting,
            };
        }
        pit.weather.showers += u32::from(pit.rng.chance(0.1)) * step.dt_ms();
        while pit.ore.len() < 3 {
            let position = *pit.rng.choose(&pit.ore_sites).unwrap();
            pit.ore.insert(Ore { position, worth: pit.rng.range(1..=5) });
        }

        pit.dug.clear();
        for player in step.setup().players() {
            let miner = &mut pit.miners[player.index()];
            let Task::Digging(id) = miner.task else { continue };
            let Some(ore) = pit.ore.get(id) else { continue };
            miner.position = miner.position.move_toward(ore.position, SPEED * step.dt());
            if miner.position.distance(ore.position) < 0.1 {
                pit.scores.entry(player).or_default().0 += ore.worth;
                pit.dug.push(id);
                step.emit(Dug { by: player });
            }
        }
        pit.ore.retain(|id, _| !pit.dug.contains(&id));

        if Some(step.tick()) == step.last_tick() {
            let best = pit.scores.values().map(|score| score.0).max().unwrap_or(0);
            let winners = pit.scores.iter().filter(|(_, score)| score.0 == best);
            let outcome = Outcome::winners(winners.map(|(&player, _)| player));
            step.finish(outcome.with_data(best.to_le_bytes()));
        }
    }
}

/// Goes for any ore, unless it is on its way to some.
pub fn bot(pit: &Pit, me: PlayerId, rng: &mut Rng) -> Option<Order> {
    match pit.miners[me.index()].task {
        Task::Digging(ore) if pit.ore.contains(ore) => rng.chance(0.02).then_some(Order::Rest),
        _ => rng.choose(&pit.ore.ids().collect::<Vec<_>>()).copied().map(Order::Dig),
    }
}
