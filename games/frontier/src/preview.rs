//! Runs only what a player's camera shows, so that a correction costs little however large the war.

use tickloom::{Preview, Step};
use tickloom_nav::{Area, Tile};

use crate::{Frontier, Unit, World, systems};

/// The tiles that are run all round the camera: as far as the fastest unit walks in a second.
const MARGIN: u16 = 5;
/// A view's edges lie on a grid of so many tiles, so that scrolling seldom changes it.
const GRID: u16 = 4;

/// The part of the map that previews run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct View(Area);

impl View {
    /// The view for a camera that shows these tiles.
    pub fn of(camera: Area) -> Self {
        let span = |start: u16, length: u16| {
            let end = start.saturating_add(length).saturating_add(MARGIN + GRID - 1) / GRID * GRID;
            let start = start.saturating_sub(MARGIN) / GRID * GRID;
            (start, end - start)
        };
        let (x, width) = span(camera.corner.x, camera.width);
        let (y, height) = span(camera.corner.y, camera.height);
        Self(Area::new(Tile::new(x, y), width, height))
    }
}

impl Preview for Frontier {
    type View = View;

    /// The fog and the result are left to the exact state. They come a moment later for that.
    fn preview(&self, world: &mut World, step: &mut Step<'_, Self>, View(area): &View) {
        let is_in_view = |unit: &Unit| area.contains(unit.agent.tile());
        systems::obey(world, step);
        systems::produce(world, step);
        systems::act(world, step.tick(), is_in_view);
        systems::bury(world, step);
        let units = world.units.iter_mut().filter(|(_, unit)| is_in_view(unit));
        world.crowd.step(&world.terrain, units.map(|(_, unit)| &mut unit.agent));
    }
}
