//! A game whose state and commands hold one of every kind of container, and whose step takes any.

use std::collections::{BTreeMap, VecDeque};

use serde::{Deserialize, Serialize};
use tickloom::math::{Fixed, Vec2};
use tickloom::state::Serde;
use tickloom::{Arena, Column, Game, GameInfo, Outcome, Rng, Setup, State, Step};

/// The game.
pub struct TestGame;

/// Its state.
#[derive(State)]
pub struct World {
    digest: u64,
    rng: Rng,
    cells: Column<u32>,
    things: Arena<Thing>,
    names: BTreeMap<u8, String>,
    recent: VecDeque<Option<f32>>,
    foreign: Serde<Vec<(char, Option<String>)>>,
}

#[derive(State)]
enum Thing {
    Point(Vec2<Fixed>),
    Crate { is_open: bool, content: Box<Thing> },
}

/// Its commands.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Order {
    /// Is remembered.
    Note(u32),
    /// Adds a thing.
    Spawn(char, String),
    /// Removes the first thing.
    Remove,
    /// Can nest without end.
    All(Vec<Order>),
    /// Can be long with no bytes.
    Wait(Vec<()>),
    /// Ends the match.
    Win,
}

impl World {
    /// A different state, for each value.
    pub fn mix(&mut self, value: u64) {
        self.digest = (self.digest ^ value).wrapping_mul(0x100_0000_01b3).rotate_left(17);
    }

    fn obey(&mut self, order: &Order) {
        match order {
            Order::Note(note) => {
                self.mix((*note).into());
                self.recent.push_front(Some(*note as f32));
                self.recent.truncate(4);
            }
            Order::Spawn(initial, name) if self.things.len() < 8 && name.len() < 16 => {
                let content =
                    Box::new(Thing::Point(Vec2::new(Fixed::from_int(1), Fixed::from_int(2))));
                self.things.insert(Thing::Crate { is_open: true, content });
                self.names.insert(self.digest as u8 % 4, name.clone());
                *self.foreign = vec![(*initial, Some(name.clone()))];
            }
            Order::Remove => {
                let first = self.things.ids().next();
                first.and_then(|id| self.things.remove(id));
            }
            Order::All(orders) => orders.iter().for_each(|order| self.obey(order)),
            Order::Wait(turns) => self.mix(turns.len() as u64),
            Order::Spawn(..) | Order::Win => {}
        }
    }
}

impl Game for TestGame {
    type State = World;
    type Command = Order;
    type Event = u8;

    fn info(&self) -> GameInfo {
        GameInfo::new("test-game", 1)
    }

    fn start(&self, setup: &Setup) -> World {
        World {
            digest: 0,
            rng: Rng::new(setup.seed()),
            cells: vec![0; 32].into(),
            things: Arena::new(),
            names: BTreeMap::new(),
            recent: VecDeque::new(),
            foreign: Serde(Vec::new()),
        }
    }

    fn step(&self, world: &mut World, step: &mut Step<'_, Self>) {
        for (player, presence) in step.presences() {
            world.mix(u64::from(player.get()) << 1 | u64::from(presence.is_departure()));
        }
        for (player, order) in step.commands() {
            world.obey(order);
            step.emit(player.get());
            if *order == Order::Win {
                step.finish(Outcome::winner(player));
            }
        }
        if let Some(cell) = world.cells.get_mut(world.rng.below(32) as usize) {
            *cell = cell.wrapping_add(world.digest as u32);
        }
    }
}

/// An order of each kind but [`Order::Win`].
pub fn orders() -> [Order; 5] {
    let spawn = Order::Spawn('é', "ant".into());
    let all = Order::All(vec![spawn.clone(), Order::All(vec![Order::Note(1)])]);
    [Order::Note(70_000), spawn, all, Order::Remove, Order::Wait(vec![(); 3])]
}
