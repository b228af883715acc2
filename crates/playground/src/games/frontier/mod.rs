//! Frontier, by mouse or touch.

mod camera;
mod field;
mod ground;
mod orders;
mod toolbar;

use std::time::Duration;

use frontier::{Command, Faction, Frontier, Options, View, World};
use tickloom::{Client, PlayerId, Rng, Setup};

use super::{Playable, Terms};

impl Playable for Frontier {
    type View = field::Field;
    type Controls = orders::Orders;

    const TITLE: &str = "Frontier";
    const GOAL: &str = "Raze every enemy building, or have the most when the time is up.";
    const HOW_TO_PLAY: &[(&str, &str)] = &[
        ("Select", "Drag a box over your units, or press Army."),
        (
            "Order",
            "Tap or click a place to march there, an enemy to attack it, or a gold mine to work it.",
        ),
        (
            "Scroll",
            "Drag on the small map, or use two fingers, the wheel or the arrow keys. Pinch to zoom.",
        ),
        (
            "Spend",
            "Workers bring gold. Each button shows its price. For a building, then tap open ground.",
        ),
    ];
    const ASPECT: f32 = 1.2;
    const BOT_TICKS: u32 = 45;
    const TURN: Duration = Duration::from_millis(300);
    const IS_HEAVY: bool = true;

    fn loadouts() -> Vec<(&'static str, Vec<u8>)> {
        vec![("Settlers", Faction::Settlers.encode()), ("Raiders", Faction::Raiders.encode())]
    }

    fn focus(client: &mut Client<Self>, field: Option<&field::Field>) {
        client.set_view(field.and_then(|it| it.camera).map(|camera| View::of(camera.tiles())));
    }

    fn setup(terms: &Terms, seed: u64, endless: bool) -> Setup {
        let options = Options::default().with_units(terms.units).with_endless(endless);
        Setup::new(seed, terms.players).with_options(options.encode())
    }

    fn bot(world: &World, me: PlayerId, rng: &mut Rng) -> Option<Command> {
        frontier::bot(world, me, rng)
    }

    fn corrupt(world: &mut World, me: PlayerId) {
        world.players[me.index()].gold += 1_000;
    }
}
