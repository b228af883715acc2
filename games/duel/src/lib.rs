//! A fighting game for two, on fixed point, at 60 ticks a second.
//!
//! Its command is the buttons that a player holds. It is sent only when they change and is kept in
//! the state, so predicting "no new command" means that the opponent keeps holding the same ones.
//!
//! ```
//! use duel::{Buttons, Duel, Stance};
//! use tickloom::{PlayerId, Setup, check::Run};
//!
//! let mut run = Run::new(Duel, Setup::new(7, 2))?;
//! run.command(PlayerId::new(0), Buttons::RIGHT);
//! for _ in 0..60 {
//!     run.step();
//! }
//! assert_eq!(run.state().fighters[0].stance.current(), Stance::Walk);
//! # Ok::<(), tickloom::StartError>(())
//! ```

mod bot;
mod bout;
mod buttons;
mod collisions;
mod fighter;
mod moves;
mod options;
mod stage;
mod stance;

use std::time::Duration;

use tickloom::math::{Fixed, Vec2};
use tickloom::{Game, GameInfo, InputDelay, Join, PlayerId, Rules, SeatKind, Setup, Step};

pub use bot::bot;
pub use bout::{Bout, Phase, ROUND_TICKS, ROUNDS_TO_WIN};
pub use buttons::Buttons;
pub use fighter::{FIGHTER_SIZE, FULL_HEALTH, Fighter};
pub use options::{MAX_STRENGTH, Options, OptionsError};
pub use stage::STAGE_WIDTH;
pub use stance::{ACTIVE_TICKS, RECOVERY_TICKS, STARTUP_TICKS, Stance};

const TICK_RATE: u32 = 60;
/// Short, since it bounds how far a cheat can back-date a block.
const GRACE_TICKS: u64 = 8;
const MAX_PREDICTION: u32 = 8;

/// The game.
#[derive(Clone, Copy, Debug, Default)]
pub struct Duel;

impl Duel {
    /// The rules for a match in earnest: the same input delay for both, and no rollback deeper than
    /// 8 ticks. They are not the defaults, since a relay or a player of the first release could not
    /// play by them.
    pub fn versus_rules() -> Rules {
        let mut rules = Self.info().rules().clone();
        (rules.max_prediction, rules.shared_delay) = (Some(MAX_PREDICTION), true);
        rules
    }

    /// A player under [those rules](Self::versus_rules), whose delay follows the way to the opponent,
    /// and who sees one tick in each frame of the display.
    pub fn versus() -> Join {
        Join::player()
            .rules(Self::versus_rules())
            .input_delay(InputDelay::Auto)
            .one_tick_per_frame()
    }
}

/// What a step tells sounds and effects.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Event {
    /// An attack landed.
    Hit {
        /// The attacker.
        by: PlayerId,
        /// The health that the other lost.
        damage: u8,
        /// Where to draw it.
        at: Vec2<Fixed>,
    },
    /// An attack was blocked.
    Blocked {
        /// The attacker.
        by: PlayerId,
        /// The health that the other lost all the same.
        damage: u8,
        /// Where to draw it.
        at: Vec2<Fixed>,
    },
    /// The fighters may move.
    RoundStarted {
        /// The round, counted from 1.
        round: u32,
    },
    /// A fighter went down, or the round's time ran out.
    RoundEnded {
        /// Who has more health left. `None` is a draw.
        winner: Option<PlayerId>,
    },
}

impl Game for Duel {
    type State = Bout;
    type Command = Buttons;
    type Event = Event;

    fn info(&self) -> GameInfo {
        GameInfo::new("duel", 1).with_tick_rate(TICK_RATE).with_rules(|rules| {
            rules.grace = Duration::from_micros(GRACE_TICKS * 1_000_000 / u64::from(TICK_RATE));
            rules.repeats = 4;
            rules.promise_interval = Duration::from_millis(33);
            rules.seal_interval = Duration::from_millis(33);
        })
    }

    fn accept(&self, setup: &Setup) -> Result<(), String> {
        let [first, second] = setup.seats() else {
            return Err(format!("duel is for 2 players, not {}", setup.player_count()));
        };
        if first.team() == second.team() {
            return Err("the two seats of a duel must be on different teams".into());
        }
        if [first, second].iter().any(|seat| seat.kind() == SeatKind::Closed) {
            return Err("neither seat of a duel can be closed".into());
        }
        Options::decode(setup.options()).map(drop).map_err(|error| error.to_string())
    }

    fn start(&self, setup: &Setup) -> Bout {
        Bout::new(setup)
    }

    fn step(&self, bout: &mut Bout, step: &mut Step<'_, Self>) {
        bout.take_presences(step);
        bout.take_inputs(step, bot::computer_input(bout, step));
        bout.fighters.iter_mut().for_each(Fighter::fall_and_slide);
        bout.step_stances();
        collisions::push_apart(&mut bout.fighters);
        collisions::strike(bout, step);
        bout.keep_score(step);
    }
}

#[cfg(doctest)]
#[doc = include_str!("../../../docs/games.md")]
struct Manual;

#[cfg(doctest)]
#[doc = include_str!("../../../docs/drawing.md")]
struct DrawingManual;

#[cfg(doctest)]
#[doc = include_str!("../../../docs/replays.md")]
struct ReplaysManual;

#[cfg(doctest)]
#[doc = include_str!("../../../docs/saves.md")]
struct SavesPage;

#[cfg(doctest)]
#[doc = include_str!("../../../docs/fighting-games.md")]
struct FightingGamesPage;
