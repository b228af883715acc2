//! What the playground needs of a game, beyond its rules.

mod duel;
mod effects;
mod frontier;
mod outposts;
mod pane;

use std::ops::RangeInclusive;
use std::str::FromStr;
use std::time::Duration;

pub use effects::Effects;
use eframe::egui::{Painter, Rect, Response, Ui};
pub use pane::Pane;
use tickloom::kit::Moment;
use tickloom::{Client, Game, Join, PlayerId, Rng, Rules, Setup, Tick};

/// A game that can be drawn, steered, and played by bots.
pub trait Playable: Game + Default {
    type View: View<Self>;
    type Controls: Controls<Self>;

    const TITLE: &str;
    /// What one must do to win, in a sentence.
    const GOAL: &str;
    /// Each thing that a player can do, and how.
    const HOW_TO_PLAY: &[(&str, &str)];
    /// The width over the height that its view needs.
    const ASPECT: f32;
    /// The ticks between a bot's commands, set so that a person can win.
    const BOT_TICKS: u32;
    /// Its turn in lockstep, which is long enough for the link that a player starts with.
    const TURN: Duration;
    /// Whether a command says which buttons are held, so that only the last of several counts.
    const HAS_PAD: bool = false;
    /// Whether its steps are dear enough for previews and a second thread to show.
    const IS_HEAVY: bool = false;

    /// After ten minutes the leader wins, since evenly matched players can hold out for ever.
    fn rules() -> Rules {
        let info = Self::default().info();
        let mut rules = info.rules().clone();
        rules.last_tick = Some(Tick::new(10 * 60 * info.tick_rate()));
        rules
    }

    /// What a player can choose in the lobby. The first is what an empty loadout means.
    fn loadouts() -> Vec<(&'static str, Vec<u8>)> {
        Vec::new()
    }

    /// Tells the client what is in view, so that it can preview that, or that it is not to.
    fn focus(_client: &mut Client<Self>, _view: Option<&Self::View>) {}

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
pub trait Controls<G: Playable>: Default {
    /// Shows the buttons that go with the view.
    fn toolbar(&mut self, ui: &mut Ui, state: &G::State, me: PlayerId) -> Option<G::Command>;

    /// Reads what is done on the view, which has just been drawn.
    fn steer(
        &mut self,
        ui: &Ui,
        area: &Response,
        view: &mut G::View,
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
    Frontier,
    Duel,
}

impl GameKind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Outposts => "outposts",
            Self::Frontier => "frontier",
            Self::Duel => "duel",
        }
    }
}

impl FromStr for GameKind {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let game = [Self::Outposts, Self::Frontier, Self::Duel]
            .into_iter()
            .find(|game| game.name() == name);
        game.ok_or_else(|| {
            format!("the playground plays outposts, frontier and duel, not {name:?}")
        })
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

    /// The usual ones for a game.
    pub fn of(game: GameKind) -> Self {
        Self { game, players: 2, units: if game == GameKind::Frontier { 400 } else { 5_000 } }
    }
}

impl Default for Terms {
    fn default() -> Self {
        Self::of(GameKind::Outposts)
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
