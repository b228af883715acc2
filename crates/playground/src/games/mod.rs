//! What the playground needs of a game, beyond its rules.

mod duel;
mod effects;
mod outposts;
mod pane;

use std::ops::RangeInclusive;
use std::str::FromStr;
use std::time::Duration;

pub use effects::Effects;
use eframe::egui::{Painter, Rect, Response, Ui};
pub use pane::Pane;
use tickloom::kit::Moment;
use tickloom::{Game, Join, PlayerId, Rng, Rules, Setup, Tick};

/// A game that can be drawn, steered, and played by bots.
pub trait Playable: Game + Default {
    type View: View<Self>;
    type Controls: Controls<Self>;

    const TITLE: &str;
    const HOW_TO_PLAY: &str;
    /// The width over the height that its view needs.
    const ASPECT: f32;
    /// The ticks between a bot's commands, set so that a person can win.
    const BOT_TICKS: u32;
    /// Its turn in lockstep, which is long enough for the link that a player starts with.
    const TURN: Duration;
    /// Whether a command says which buttons are held, so that only the last of several counts.
    const HAS_PAD: bool = false;

    fn rules() -> Rules {
        Self::default().info().rules().clone()
    }

    /// How a player joins a match under rollback.
    fn join() -> Join {
        Join::player()
    }

    fn setup(terms: &Terms, seed: u64, endless: bool) -> Setup;

    fn bot(state: &Self::State, me: PlayerId, rng: &mut Rng) -> Option<Self::Command>;

    /// Changes the state as a cheat would, in a way that can be seen.
    fn corrupt(state: &mut Self::State, me: PlayerId);
}

/// Draws one machine's state. It keeps what must last between frames, and is no part of the game.
pub trait View<G: Game>: Default {
    fn draw(&mut self, painter: &Painter, rect: Rect, scene: &Scene<'_, G>);
}

/// Turns a person's input into commands.
pub trait Controls<G: Game>: Default {
    /// The height of the toolbar.
    const HEIGHT: f32;

    /// Shows the row of buttons under the view.
    fn toolbar(&mut self, ui: &mut Ui, state: &G::State, me: PlayerId) -> Option<G::Command>;

    /// Reads what is done on the view, which has just been drawn.
    fn steer(
        &mut self,
        ui: &Ui,
        view: &Response,
        state: &G::State,
        me: PlayerId,
    ) -> Vec<G::Command>;
}

/// All that one frame shows.
pub struct Scene<'a, G: Game> {
    pub state: &'a G::State,
    pub moment: Moment,
    /// Whose screen this is.
    pub me: Option<PlayerId>,
    /// The time since the frame before.
    pub elapsed: Duration,
    /// The seconds for which the view has run, for what moves by itself.
    pub time: f32,
    pub effects: &'a Effects<G::Event>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GameKind {
    Outposts,
    Duel,
}

impl GameKind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Outposts => "outposts",
            Self::Duel => "duel",
        }
    }
}

impl FromStr for GameKind {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let game = [Self::Outposts, Self::Duel].into_iter().find(|game| game.name() == name);
        game.ok_or_else(|| format!("the playground plays outposts and duel, not {name:?}"))
    }
}

/// What a person chooses for a match. A duel ignores the numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Terms {
    pub game: GameKind,
    pub players: u8,
    pub units: u32,
}

impl Terms {
    pub const PLAYERS: RangeInclusive<u8> = 2..=::outposts::MAX_PLAYERS as u8;
    pub const UNITS: RangeInclusive<u32> = ::outposts::Options::UNITS;
}

impl Default for Terms {
    fn default() -> Self {
        Self { game: GameKind::Outposts, players: 2, units: 5_000 }
    }
}

/// Gives a game's bot a person's pace.
pub struct Bot {
    rng: Rng,
    due: Tick,
}

impl Bot {
    pub fn new(seed: u64, seat: usize) -> Self {
        Self { rng: Rng::with_stream(seed, seat as u64), due: Tick::ZERO }
    }

    pub fn think<G: Playable>(
        &mut self,
        state: &G::State,
        tick: Tick,
        me: PlayerId,
    ) -> Option<G::Command> {
        if tick < self.due {
            return None;
        }
        self.due = tick + G::BOT_TICKS / 2 + self.rng.below(G::BOT_TICKS);
        G::bot(state, me, &mut self.rng)
    }
}
