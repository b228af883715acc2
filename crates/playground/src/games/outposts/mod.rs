//! Outposts, by mouse or touch.

mod board;
mod buildings;
mod orders;
mod sparks;
mod troops;

use std::time::Duration;

use eframe::egui::{Color32, Pos2, Rect, vec2};
use outposts::{Command, MAP_SIZE, MAX_LEVEL, Options, Outposts, Owner, World};
use tickloom::math::Vec2;
use tickloom::{PlayerId, Rng, Setup};

use super::{Playable, Terms};
use crate::{paint, theme};

impl Playable for Outposts {
    type View = board::Board;
    type Controls = orders::Orders;

    const TITLE: &str = "Outposts";
    const GOAL: &str = "Take every enemy outpost, or hold the most when the time is up.";
    const HOW_TO_PLAY: &[(&str, &str)] = &[
        (
            "Attack",
            "Drag from your outposts to a target, or tap one and then the other. The number under an outpost is its garrison.",
        ),
        ("Build", "Tap a +. Your nearest outpost pays, in units."),
        (
            "Upgrade",
            "Tap an outpost that shows an arrow twice. It pays in units, and then breeds faster.",
        ),
    ];
    const ASPECT: f32 = 1.0;
    const BOT_TICKS: u32 = 90;
    const TURN: Duration = Duration::from_millis(300);

    fn setup(terms: &Terms, seed: u64, endless: bool) -> Setup {
        let options = Options::default().with_units(terms.units).with_endless(endless);
        Setup::new(seed, terms.players).with_options(options.encode())
    }

    fn bot(world: &World, me: PlayerId, rng: &mut Rng) -> Option<Command> {
        outposts::bot(world, me, rng)
    }

    /// Steals a neutral building, or if there is none left, changes the level of another.
    fn corrupt(world: &mut World, me: PlayerId) {
        let built = world.buildings.iter_mut().filter(|building| !building.is_plot());
        match built.min_by_key(|building| building.owner != Owner::Neutral) {
            Some(building) if building.owner == Owner::Neutral => {
                building.owner = Owner::Player(me)
            }
            Some(building) => building.level = building.level % MAX_LEVEL + 1,
            None => {}
        }
    }
}

/// Places the map in a view.
#[derive(Clone, Copy)]
struct Camera {
    origin: Pos2,
    /// Points for each unit of the map.
    scale: f32,
}

impl Camera {
    fn new(view: Rect) -> Self {
        let map = paint::fit(view, 1.0);
        Self { origin: map.min, scale: map.width() / MAP_SIZE }
    }

    #[inline]
    fn place(self, point: Vec2<f32>) -> Pos2 {
        self.origin + vec2(point.x, point.y) * self.scale
    }
}

fn color_of(owner: Owner) -> Color32 {
    owner.player().map_or(theme::NEUTRAL, |player| theme::livery(player).color)
}
