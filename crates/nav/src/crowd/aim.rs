//! Picks the tile that an agent walks toward, from a flow field or from a path of its own.

use super::agent::{Agent, Way};
use super::density::Density;
use crate::terrain::Layer;
use crate::tile::STEPS;
use crate::{FlowField, Path, Tile};

/// How many tiles of its way an agent looks ahead.
const LOOK_AHEAD: usize = 6;
/// How many tiles of the line to the next corner of its path it checks for new walls.
const SIGHT: u32 = 12;
/// An agent that makes no headway checks its aim this often.
const CHECK_TICKS: u16 = 8;
/// How many tiles away it aims when it bears to one side.
const DETOUR: f32 = 5.0;

#[derive(PartialEq)]
pub(super) enum Sight {
    Clear,
    /// The field leads into a wall that is newer than it.
    Obstructed,
    /// The field has not grown as far as the agent.
    Unreached,
}

/// Whether an agent on `tile` should look at its way again: on each new tile, but only on every second
/// one while it is far from its aim and from any wall.
#[inline]
pub(super) fn is_due(layer: &Layer, agent: &Agent, tile: Tile) -> bool {
    let Some(aim) = agent.aim else { return true };
    let is_beside = |other: Tile| (tile.x.abs_diff(other.x) <= 1) & (tile.y.abs_diff(other.y) <= 1);
    let is_relaxed =
        is_beside(agent.checked) & !is_beside(aim) & layer.is_amid_open(layer.index(tile));
    let is_stalled = agent.stalled % CHECK_TICKS == CHECK_TICKS - 1;
    (tile != agent.checked) & !is_relaxed | (tile == aim) | is_stalled
}

/// Aims at a tile some way down the first `bands` bands of the field, which the agent can walk
/// straight to.
pub(super) fn down_field(
    field: &FlowField,
    bands: u32,
    density: &Density,
    layer: &Layer,
    agent: &mut Agent,
) -> Sight {
    agent.aim = None;
    let Some(own_cost) = field.cost_within(agent.checked, bands) else { return Sight::Unreached };
    let (mut ahead, mut steps) = ([agent.checked; LOOK_AHEAD + 1], 0);
    let (mut sight, mut cheapest) = (Sight::Clear, u8::MAX);
    let mut index = layer.index(agent.checked);
    while steps < LOOK_AHEAD {
        // Where both kinds of step are as good, they take turns, which is nearer to a straight line.
        let Some(place) = field.step_from(layer, index, steps % 2 == 1) else { break };
        if layer.exits(index) >> place & 1 == 0 {
            sight = Sight::Obstructed;
            break;
        }
        index = layer.neighbor(index, STEPS[place]);
        (ahead[steps + 1], steps) = (ahead[steps].offset(STEPS[place]), steps + 1);
        cheapest = cheapest.min(layer.cost_of_open(index));
    }
    let from = agent.on_layer(agent.position);
    let is_clear = |to| layer.is_clear(from, to, cheapest, u32::MAX);
    while steps > 1 && !is_clear(ahead[steps]) {
        steps /= 2;
    }
    agent.aim = (steps > 0 || sight == Sight::Clear).then_some(ahead[steps]);
    agent.beyond = field.cost_within(ahead[steps], bands).unwrap_or(0.0);

    if sight == Sight::Clear && agent.beyond > DETOUR {
        let way = ahead[steps].center() - from;
        let length = way.length();
        let aside =
            density.deflect(layer, from, way / length).map(|it| Tile::at(from + it * DETOUR));
        let is_nearer = |tile| field.cost_within(tile, bands).is_some_and(|cost| cost < own_cost);
        if let Some(aside) = aside.filter(|&tile| is_nearer(tile) && is_clear(tile)) {
            // A detour does not count toward what is left of its way.
            agent.beyond += length - aside.center().distance(from);
            agent.aim = Some(aside);
        }
    }
    sight
}

/// Starts the agent on a path, of which it keeps the first few corners.
pub(super) fn take_path(layer: &Layer, agent: &mut Agent, path: &Path) {
    let mut waypoints = path.waypoints(layer);
    let aim = waypoints.next().unwrap_or(agent.target);
    let mut last = aim;
    let corners = std::array::from_fn(|_| {
        last = waypoints.next().unwrap_or(last);
        last
    });
    let ahead = path.tiles().skip(1).take_while(|&tile| tile != last).chain([last]);
    let max_cost = ahead.map(|tile| layer.cost(tile)).fold(1, u8::max);
    (agent.way, agent.aim) = (Way::Path { corners, max_cost }, Some(aim));
    agent.beyond = path.cost() as f32 - agent.checked.center().distance(aim.center());
}

/// Turns to the next corner of the agent's path when it is time. False if it needs a new path.
pub(super) fn along_path(layer: &Layer, agent: &mut Agent) -> bool {
    let (from, tile) = (agent.on_layer(agent.position), agent.checked);
    let (Way::Path { corners, max_cost }, Some(aim)) = (&mut agent.way, &mut agent.aim) else {
        return false;
    };
    let is_clear = |from, to| layer.is_clear(from, to, *max_cost, SIGHT);
    if tile.x.abs_diff(aim.x) <= 1 && tile.y.abs_diff(aim.y) <= 1 && *aim != agent.target {
        // Among costly tiles, a corner that is cut may cost more than the rest of the way.
        let is_at_corner = tile == *aim
            && (layer.is_uniform() || agent.stalled > 0 || from.distance(aim.center()) < 0.1);
        let cheapest = layer.cost(tile).min(layer.cost(*aim));
        if corners[0] == *aim {
            return false;
        } else if is_at_corner || layer.is_clear(from, corners[0], cheapest, SIGHT) {
            agent.beyond -= aim.center().distance(corners[0].center());
            *aim = corners[0];
            corners.copy_within(1.., 0);
        }
    }
    // If the line from the middle of its tile is clear, it can slide along whatever it brushes.
    is_clear(from, *aim) || layer.is_uniform() && is_clear(tile.center(), *aim)
}
