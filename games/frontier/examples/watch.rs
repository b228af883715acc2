//! Shows a match between computers in the terminal, as one team sees it or with no fog.
//!
//! `cargo run --release -p tickloom-frontier --example watch -- [SEED] [SEAT]`

use std::error::Error;
use std::io::{self, Write};
use std::time::Duration;

use frontier::{Faction, Frontier, UnitKind, World};
use tickloom::check::Run;
use tickloom::{Game, PlayerId, Seat, Setup};
use tickloom_nav::{Area, Ground, Tile};

type Color = [u8; 3];

const PLAYERS: [Color; 4] = [[235, 60, 60], [255, 160, 40], [70, 130, 255], [60, 230, 230]];
const GRASS: Color = [40, 70, 40];
const WATER: Color = [25, 45, 100];
const ROCK: Color = [100, 95, 90];
const GOLD: Color = [255, 230, 0];
const WORKER: Color = [255, 255, 200];

fn main() -> Result<(), Box<dyn Error>> {
    let mut arguments = std::env::args().skip(1);
    let seed = arguments.next().map_or(Ok(1), |it| it.parse()).map_err(|_| "SEED is a number")?;
    let viewer = arguments.next().map(|it| it.parse().ok().filter(|&seat| seat < 4));
    let viewer = viewer.map(|seat| seat.map(PlayerId::new).ok_or("SEAT is 0 to 3")).transpose()?;

    // Nobody joins, so the computer plays every seat.
    let factions = [Faction::Settlers, Faction::Raiders].map(Faction::encode);
    let seats = (0..4).map(|seat| Seat::new(seat / 2).with_loadout(&*factions[seat as usize % 2]));
    let mut run = Run::new(Frontier, Setup::from_seats(seed, seats))?;
    let mut terminal = io::stdout().lock();
    write!(terminal, "\x1b[2J")?;
    while run.outcome().is_none() {
        run.step();
        terminal.write_all(frame(run.state(), viewer).as_bytes())?;
        std::thread::sleep(Duration::from_secs(1) / Frontier.info().tick_rate());
    }
    Ok(())
}

/// A character is two tiles, one above the other.
fn frame(world: &World, viewer: Option<PlayerId>) -> String {
    let (pixels, width) = (paint(world, viewer), usize::from(world.terrain.width()));
    let mut text = String::from("\x1b[H");
    for rows in pixels.chunks_exact(2 * width) {
        for ([r, g, b], [red, green, blue]) in rows.iter().zip(&rows[width..]) {
            text += &format!("\x1b[38;2;{r};{g};{b};48;2;{red};{green};{blue}m▀");
        }
        text += "\x1b[0m\n";
    }
    text
}

/// A color for each tile, row by row.
fn paint(world: &World, viewer: Option<PlayerId>) -> Vec<Color> {
    let (map, fog) = (world.terrain.area(), viewer.map(|player| world.fog(player)));
    let mut pixels = Vec::from_iter(map.tiles().map(|tile| match world.terrain.ground(tile) {
        Ground::OPEN => GRASS,
        Ground::WALL => ROCK,
        _ => WATER,
    }));
    let mut fill = |area: Area, color| {
        let index = |tile: Tile| usize::from(tile.y) * usize::from(map.width) + usize::from(tile.x);
        area.tiles().for_each(|tile| pixels[index(tile)] = color);
    };
    world.mines.iter().for_each(|mine| fill(mine.area, if mine.gold > 0 { GOLD } else { ROCK }));
    for building in world.buildings.values() {
        fill(building.area, PLAYERS[building.owner.index()].map(|part| part / 3 * 2));
    }
    for unit in world.units.values() {
        if fog.is_none_or(|fog| fog.is_visible(unit.agent.tile())) {
            let is_worker = unit.kind == UnitKind::Worker;
            fill(
                unit.agent.tile().into(),
                if is_worker { WORKER } else { PLAYERS[unit.owner.index()] },
            );
        }
    }
    for (tile, pixel) in map.tiles().zip(&mut pixels) {
        match fog {
            Some(fog) if !fog.is_explored(tile) => *pixel = [0; 3],
            Some(fog) if !fog.is_visible(tile) => *pixel = pixel.map(|part| part / 2),
            _ => {}
        }
    }
    pixels
}
