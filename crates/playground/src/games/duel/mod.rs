//! Duel, by keyboard or touch.

mod arena;
mod figure;
mod pad;
mod scenery;
mod scoreboard;

use std::time::Duration;

use duel::{Bout, Buttons, Duel, Options, STAGE_WIDTH};
use eframe::egui::{Pos2, Rect, Vec2, pos2, vec2};
use tickloom::{Join, PlayerId, Rng, Rules, Setup};

use super::{Playable, Terms};

/// The width and height of the stage that is always in view.
const FRAME: Vec2 = vec2(STAGE_WIDTH as f32 + 80.0, 500.0);
/// How much of that height is below the fighters' feet.
const APRON: f32 = 70.0;

impl Playable for Duel {
    type View = arena::Arena;
    type Controls = pad::Pad;

    const TITLE: &str = "Duel";
    const GOAL: &str = "Knock the other fighter out. Two rounds win.";
    const HOW_TO_PLAY: &[(&str, &str)] = &[
        ("Walk", "A and D, or the left and right arrows."),
        ("Jump", "W, the up arrow, or Space."),
        ("Strike", "J or X."),
        ("Block", "Hold K, Z or the down arrow."),
    ];
    const ASPECT: f32 = FRAME.x / FRAME.y;
    const BOT_TICKS: u32 = 14;
    const TURN: Duration = Duration::from_millis(200);
    const HAS_PAD: bool = true;

    fn rules() -> Rules {
        Self::versus_rules()
    }

    fn join() -> Join {
        Self::versus()
    }

    fn setup(_: &Terms, seed: u64, endless: bool) -> Setup {
        Setup::new(seed, 2).with_options(Options::default().with_endless(endless).encode())
    }

    fn bot(bout: &Bout, me: PlayerId, rng: &mut Rng) -> Option<Buttons> {
        duel::bot(bout, me, rng)
    }

    /// Takes health from the other fighter, or if that would end the round, gives it some.
    fn corrupt(bout: &mut Bout, me: PlayerId) {
        let health = &mut bout.fighters[usize::from(me.index() == 0)].health;
        *health = if *health > 40 { *health - 40 } else { *health + 40 };
    }
}

/// Places the stage in a view.
#[derive(Clone, Copy)]
struct Camera {
    /// The middle of the floor.
    origin: Pos2,
    /// Points for each unit of the stage.
    scale: f32,
}

impl Camera {
    fn new(view: Rect) -> Self {
        let scale = (view.size() / FRAME).min_elem();
        let spare = view.height() - FRAME.y * scale;
        Self { origin: pos2(view.center().x, view.bottom() - APRON * scale - spare / 4.0), scale }
    }

    /// On the stage, +y is up.
    fn place(self, point: Vec2) -> Pos2 {
        self.origin + vec2(point.x, -point.y) * self.scale
    }
}
