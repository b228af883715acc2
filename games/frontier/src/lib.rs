//! A real-time strategy game for 2 to 8 players, and the example of how to write one.
//!
//! Workers gather gold, which pays for buildings and troops. Players select units and send them
//! over a tile map, through the fog of war. The last team with a building wins.
//!
//! ```
//! use frontier::{Command, Frontier, Order};
//! use tickloom::{PlayerId, Setup, check::Run};
//! use tickloom_nav::Tile;
//!
//! let (mut run, me) = (Run::new(Frontier, Setup::new(7, 2))?, PlayerId::new(0));
//! let units = run.state().units_of(me).map(|(name, _)| name).collect();
//! run.command(me, Command::Order { units, order: Order::Move(Tile::new(32, 20)) });
//! run.step();
//! assert!(run.state().units_of(me).all(|(_, unit)| unit.agent.goal().is_some()));
//! # Ok::<(), tickloom::StartError>(())
//! ```

mod bot;
mod command;
mod kinds;
mod map;
mod options;
mod order;
mod preview;
mod setup_error;
mod systems;
mod terms;
mod world;

use tickloom::{Game, GameInfo, Name, PlayerId, Setup, Step};

pub use bot::bot;
pub use command::Command;
pub use kinds::{BuildingKind, BuildingStats, Faction, UnitKind, UnitStats};
pub use map::Map;
pub use options::Options;
pub use order::Order;
pub use preview::View;
pub use setup_error::SetupError;
use terms::Terms;
pub use world::{Building, Mine, Player, Unit, World};

/// The most seats in a match.
pub const MAX_PLAYERS: usize = 8;

const TICK_RATE: u32 = 30;
/// A unit decides what to do, and a team's sight is renewed, once in this many ticks. They take
/// turns, so every tick costs about the same.
const BEAT: u32 = 8;

/// The game.
#[derive(Clone, Copy, Debug, Default)]
pub struct Frontier;

/// What a step tells sounds and effects.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Event {
    /// A building has turned out what was ordered.
    Trained {
        /// The order's name. The units are its [children](Name::child), from 0.
        squad: Name,
        /// Whose they are.
        owner: PlayerId,
    },
    /// A building is complete.
    Built(Name),
    /// A unit or a building is gone.
    Fell(Name),
    /// Only one team has buildings left.
    RoundWon {
        /// The team, as in [`Seat::team`](tickloom::Seat::team).
        team: u8,
    },
}

impl Game for Frontier {
    type State = World;
    type Command = Command;
    type Event = Event;

    fn info(&self) -> GameInfo {
        GameInfo::new("frontier", 1).with_tick_rate(TICK_RATE).with_rules(|rules| {
            rules.repeats = 1;
            // Players choose their factions and teams there, and its owner the options.
            rules.lobby = true;
        })
    }

    fn accept(&self, setup: &Setup) -> Result<(), String> {
        Terms::new(setup).map(drop).map_err(|error| error.to_string())
    }

    fn start(&self, setup: &Setup) -> World {
        World::new(Terms::new(setup).expect("the setup was accepted"))
    }

    fn step(&self, world: &mut World, step: &mut Step<'_, Self>) {
        systems::obey(world, step);
        systems::produce(world, step);
        systems::act(world, step.tick(), |_| true);
        systems::bury(world, step);
        world.crowd.step(&world.terrain, world.units.iter_mut().map(|(_, unit)| &mut unit.agent));
        world.look((step.tick().get() % BEAT) as usize);
        systems::judge(world, step);
    }
}
