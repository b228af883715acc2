//! A strategy game for 2 to 8 players, on `f32`.
//!
//! Buildings breed units. Players send a share of a garrison, upgrade, and build on empty plots.
//! Every unit walks and fights on its own, and the last team with a building wins.
//!
//! ```
//! use outposts::{Command, Outposts, Owner};
//! use tickloom::{PlayerId, Setup, check::Run};
//!
//! let mut run = Run::new(Outposts, Setup::new(7, 2))?;
//! let me = PlayerId::new(0);
//! run.command(me, Command::Build { plot: outposts::CENTER_PLOT });
//! run.step();
//! assert_eq!(run.state().buildings[0].owner, Owner::Player(me));
//! # Ok::<(), tickloom::StartError>(())
//! ```

mod bot;
mod building;
mod command;
mod map;
mod options;
mod owner;
mod systems;
mod terms;
mod unit;
mod world;

use tickloom::math::Vec2;
use tickloom::{Game, GameInfo, PlayerId, SeatKind, Setup, Step};

pub use bot::bot;
pub use building::{BUILDING_RADIUS, Building, BuildingId, MAX_LEVEL};
pub use command::Command;
pub use map::{CENTER_PLOT, MAP_SIZE};
pub use options::{Options, OptionsError};
pub use owner::Owner;
pub use unit::{UnitId, UnitView};
pub use world::{Player, World};

/// The most players in a match.
pub const MAX_PLAYERS: usize = 8;
/// The most [`Event::Hit`]s in a tick.
pub const MAX_HITS_PER_TICK: usize = 16;

const TICK_RATE: u32 = 30;

/// The game.
#[derive(Clone, Copy, Debug, Default)]
pub struct Outposts;

/// What a step tells sounds and effects.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Event {
    /// A unit was struck. Only a sample of the hits is told, at most [`MAX_HITS_PER_TICK`].
    Hit {
        /// Where the attacker stood.
        from: Vec2<f32>,
        /// Where its victim stood.
        at: Vec2<f32>,
        /// Whom the attacker fights for.
        by: Owner,
        /// Whether the victim fell.
        fatal: bool,
    },
    /// A building changed hands.
    Captured {
        /// The building.
        building: BuildingId,
        /// Its new owner.
        by: PlayerId,
        /// Its last owner.
        from: Owner,
    },
    /// A plot was built on, or a building upgraded.
    Built {
        /// The building.
        building: BuildingId,
        /// Its owner.
        by: PlayerId,
        /// Its new level.
        level: u8,
    },
    /// Only one team has buildings left.
    RoundWon {
        /// The team, as in [`Seat::team`](tickloom::Seat::team).
        team: u8,
    },
}

impl Game for Outposts {
    type State = World;
    type Command = Command;
    type Event = Event;

    fn info(&self) -> GameInfo {
        GameInfo::new("outposts", 1).with_tick_rate(TICK_RATE).with_rules(|rules| rules.repeats = 1)
    }

    fn accept(&self, setup: &Setup) -> Result<(), String> {
        let seats = setup.seats();
        if !(2..=MAX_PLAYERS).contains(&seats.len()) {
            return Err(format!("outposts is for 2 to {MAX_PLAYERS} players, not {}", seats.len()));
        }
        if seats.iter().all(|seat| seat.team() == seats[0].team()) {
            return Err("outposts needs at least two teams, but every seat is on the same".into());
        }
        if seats.iter().any(|seat| seat.kind() == SeatKind::Closed) {
            return Err(
                "the map of outposts has a camp for every seat, so none can be closed".into()
            );
        }
        Options::decode(setup.options()).map(drop).map_err(|error| error.to_string())
    }

    fn start(&self, setup: &Setup) -> World {
        World::new(setup)
    }

    fn step(&self, world: &mut World, step: &mut Step<'_, Self>) {
        systems::obey(world, step);
        systems::walk(world, step);
        systems::fight(world, step);
        systems::retire(world, step.tick());
        systems::besiege(world, step);
        systems::breed(world);
        systems::judge(world, step);
    }
}
