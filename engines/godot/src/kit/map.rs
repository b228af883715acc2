//! A tile map with paths, and a crowd that walks on it.

use std::collections::BTreeMap;

use godot::prelude::*;
use tickloom::State;
use tickloom_nav::{Agent, AgentStatus, Area, Crowd, Ground, Pathfinder, Size, Terrain, Tile};

use super::{godots, ours};

#[derive(State)]
pub struct Map {
    terrain: Terrain,
    crowd: Crowd,
    agents: BTreeMap<[i32; 3], Agent>,
}

/// A tile map, on which paths are found and agents walk without overlapping. Make it in `_start`, and
/// keep it in a variable. Lengths are in tiles, and times in ticks. An agent goes by a `TickloomName`.
#[derive(GodotClass)]
#[class(no_init)]
pub struct TickloomMap {
    pub map: Map,
    pathfinder: Pathfinder,
}

fn ground(cost: u8) -> Ground {
    if cost == 0 { Ground::WALL } else { Ground::with_cost(cost) }
}

/// What is off the map on the negative side is off it on the other.
fn tile(at: Vector2i) -> Tile {
    let [x, y] = [at.x, at.y].map(|it| u16::try_from(it).unwrap_or(u16::MAX));
    Tile::new(x, y)
}

impl TickloomMap {
    fn on(terrain: Terrain) -> Gd<Self> {
        let map = Map { terrain, crowd: Crowd::new(), agents: BTreeMap::new() };
        Gd::from_object(Self { map, pathfinder: Pathfinder::new() })
    }

    /// One for a state to be restored into.
    pub fn blank() -> Gd<Self> {
        Self::on(Terrain::from_fn(1, 1, |_| Ground::OPEN).expect("a map may have one tile"))
    }

    fn agent(&self, name: Vector3i) -> Option<&Agent> {
        self.map.agents.get(&name.to_array())
    }

    /// An order for an agent that is gone does nothing.
    fn order(&mut self, name: Vector3i, order: impl FnOnce(&mut Agent)) {
        self.map.agents.get_mut(&name.to_array()).map(order).unwrap_or_default();
    }
}

#[godot_api]
impl TickloomMap {
    /// A map with these `costs`, row by row: 0 for a wall, 1 for open ground, and 3 for what takes three
    /// times as long. With no costs it is all open.
    #[func]
    fn create(width: u16, height: u16, costs: PackedByteArray) -> Option<Gd<Self>> {
        let (row, costs) = (usize::from(width), costs.as_slice());
        if ![0, row * usize::from(height)].contains(&costs.len()) {
            godot_error!("a map of {width} by {height} tiles cannot have {} costs", costs.len());
            return None;
        }
        let cost = |it: Tile| {
            costs.get(usize::from(it.y) * row + usize::from(it.x)).map_or(1, |&cost| cost)
        };
        let terrain = Terrain::from_fn(width, height, |it| ground(cost(it)));
        terrain.map(Self::on).map_err(|error| godot_error!("{error}")).ok()
    }

    /// A tile's cost. It is 0 off the map.
    #[func]
    fn cost_at(&self, at: Vector2i) -> u8 {
        self.map.terrain.ground(tile(at)).cost
    }

    /// Changes the cost of some tiles, as a building does.
    #[func]
    fn set_cost(&mut self, tiles: Rect2i, cost: u8) {
        let terrain = &mut self.map.terrain;
        let whole = Rect2i::from_components(0, 0, terrain.width().into(), terrain.height().into());
        if let Some(Rect2i { position, size }) = whole.intersect(tiles.abs()) {
            terrain.set(Area::new(tile(position), size.x as u16, size.y as u16), ground(cost));
        }
    }

    /// The turning points of a cheapest path, with both its ends. It is empty if there is no way.
    #[func]
    fn find_path(&mut self, from: Vector2i, to: Vector2i) -> Array<Vector2i> {
        let terrain = &self.map.terrain;
        let path = self.pathfinder.find(terrain, tile(from), tile(to), Size::One);
        let corners = path.into_iter().flat_map(|path| path.smoothed(terrain));
        corners.map(|it| Vector2i::new(it.x.into(), it.y.into())).collect()
    }

    /// Adds an agent that walks `speed` tiles in a tick.
    #[func]
    fn add_agent(&mut self, name: Vector3i, position: Vector2, radius: f32, speed: f32) {
        self.map.agents.insert(name.to_array(), Agent::new(ours(position), radius, speed));
    }

    /// Removes an agent, if it is there.
    #[func]
    fn remove_agent(&mut self, name: Vector3i) {
        self.map.agents.remove(&name.to_array());
    }

    /// Has an agent walk to `goal`, or as near as it can get. Give a whole group the same goal, once.
    #[func]
    fn go_to(&mut self, name: Vector3i, goal: Vector2) {
        self.order(name, |agent| agent.go_to(ours(goal)));
    }

    /// Has an agent stand, and make way for others.
    #[func]
    fn stop(&mut self, name: Vector3i) {
        self.order(name, Agent::stop);
    }

    /// Moves all agents by one tick.
    #[func]
    fn step(&mut self) {
        let Map { terrain, crowd, agents } = &mut self.map;
        crowd.step(terrain, agents.values_mut());
    }

    /// Where an agent is, or zero if there is none of that name.
    #[func]
    fn position_of(&self, name: Vector3i) -> Vector2 {
        self.agent(name).map(|agent| godots(agent.position())).unwrap_or_default()
    }

    /// Whether an agent is on its way.
    #[func]
    fn is_moving(&self, name: Vector3i) -> bool {
        self.agent(name).is_some_and(|agent| agent.status() == AgentStatus::Moving)
    }
}
