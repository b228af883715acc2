//! A game that a caller describes, as a `Game` that the engine can run.

mod message;
mod step;

use std::ffi::{c_char, c_void};
use std::sync::Arc;

use tickloom::{Game, GameInfo, Setup, Step};

pub use self::message::*;
pub use self::step::*;
use crate::boundary::{required, text};
use crate::callback;
use crate::causes::TickloomLanguage;
use crate::error::Result;
use crate::growable::{take, take_optional};
use crate::rules::TickloomRules;
use crate::schema::{Schema, TICKLOOM_KIND_STRUCT, TickloomType, refuse};
use crate::setup::TickloomSetup;
use crate::state::{Part, TickloomPart, TickloomState};

/// The rules of a game. Functions that take one copy what they need, apart from `user`.
///
/// The callbacks run only inside calls to this library, on the caller's thread. They may read their
/// arguments and constants, and nothing else: `step` runs again whenever a prediction was wrong.
/// If any call that a callback makes fails, so does the callback. No exception or `longjmp` may
/// leave one; call `tickloom_fail` instead.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct TickloomGame {
    /// `sizeof(TickloomGame)`.
    pub struct_size: u32,
    /// The game's name.
    pub name: *const c_char,
    /// Raise it whenever a change to the game gives another state for the same commands.
    pub version: u32,
    /// The ticks in a second, up to 240, or 0 for 30.
    pub tick_rate: u32,
    /// A hash of the data that the simulation reads, such as maps, or 0 for none.
    pub content: u64,
    /// The rules of this game's rooms, or null for the defaults.
    pub rules: *const TickloomRules,
    /// The parts of the state.
    pub parts: *const TickloomPart,
    /// How many there are.
    pub part_count: usize,
    /// The struct that a command begins with, or null if commands are only a tail of bytes. It
    /// travels as postcard encodes a Rust struct with the same fields.
    pub command: *const TickloomType,
    /// The struct of an event, of at most `TICKLOOM_MAX_EVENT_BYTES`, or null for none.
    pub event: *const TickloomType,
    /// Passed to every callback.
    pub user: *mut c_void,
    /// Refuses, with `tickloom_fail`, a setup that the game cannot play. It may be null.
    pub accept: Option<unsafe extern "C" fn(user: *mut c_void, setup: *const TickloomSetup)>,
    /// Makes the state at tick 0 out of one that is all zeros and empty arrays.
    pub start: Option<
        unsafe extern "C" fn(
            user: *mut c_void,
            state: *mut TickloomState,
            setup: *const TickloomSetup,
        ),
    >,
    /// Advances the state by one tick. A command that makes no sense must do nothing.
    pub step: Option<
        unsafe extern "C" fn(
            user: *mut c_void,
            state: *mut TickloomState,
            step: *const TickloomStep,
        ),
    >,
    /// Chooses the words in which a sync test gives its likely cause.
    pub language: TickloomLanguage,
}

pub(crate) struct ForeignGame {
    info: GameInfo,
    parts: Arc<[Part]>,
    pub(crate) command: Schema,
    pub(crate) event: Schema,
    pub(crate) user: *mut c_void,
    pub(crate) language: TickloomLanguage,
    accept: Option<unsafe extern "C" fn(*mut c_void, *const TickloomSetup)>,
    start: unsafe extern "C" fn(*mut c_void, *mut TickloomState, *const TickloomSetup),
    step: unsafe extern "C" fn(*mut c_void, *mut TickloomState, *const TickloomStep),
}

// SAFETY: `user` is only ever handed back to the caller, on the thread on which the caller called in.
unsafe impl Send for ForeignGame {}
// SAFETY: as for `Send`.
unsafe impl Sync for ForeignGame {}

impl ForeignGame {
    /// # Safety
    ///
    /// `game` and all that it points to are the caller's, under the crate's contract.
    pub(crate) unsafe fn read(game: *const TickloomGame) -> Result<Arc<Self>> {
        let message = |of: *const TickloomType, name| match of.is_null() {
            true => Ok(Schema::empty()),
            // SAFETY: the same contract.
            false => unsafe { Schema::read(TICKLOOM_KIND_STRUCT, of, name) },
        };
        // SAFETY: the same contract.
        let (game, name, rules, parts) = unsafe {
            let game = take(game)?;
            let parts = Part::read_all(game.parts, game.part_count)?;
            (game, text(game.name, "name")?, take_optional(game.rules)?, parts)
        };
        let (command, event) = (message(game.command, "command")?, message(game.event, "event")?);
        if event.size() > TICKLOOM_MAX_EVENT_BYTES {
            let size = event.size();
            return refuse(
                "event",
                format_args!("has {size} bytes; the limit is {TICKLOOM_MAX_EVENT_BYTES}"),
            );
        }

        let mut info = GameInfo::new(name, game.version);
        if game.tick_rate != 0 {
            info = info.with_tick_rate(game.tick_rate);
        }
        if game.content != 0 {
            info = info.with_content(game.content);
        }
        if let Some(given) = rules.map(TickloomRules::read).transpose()? {
            info = info.with_rules(|rules| *rules = given);
        }
        let (start, step) = (required(game.start, "start")?, required(game.step, "step")?);
        let TickloomGame { user, accept, language, .. } = game;
        Ok(Arc::new(Self { info, parts, command, event, user, language, accept, start, step }))
    }
}

impl Game for ForeignGame {
    type State = TickloomState;
    type Command = Command;
    type Event = Event;

    fn info(&self) -> GameInfo {
        self.info.clone()
    }

    fn accept(&self, setup: &Setup) -> std::result::Result<(), String> {
        let Some(accept) = self.accept else { return Ok(()) };
        // SAFETY: the caller gave this callback for these arguments, which outlive the call.
        callback::watch(|| TickloomSetup::lend(setup, |setup| unsafe { accept(self.user, setup) }))
            .map_err(|error| error.message)
    }

    fn start(&self, setup: &Setup) -> TickloomState {
        let mut state = TickloomState::zeroed(Arc::clone(&self.parts));
        callback::run(format_args!("`start`"), || {
            TickloomSetup::lend(setup, |setup| {
                // SAFETY: the caller gave this callback for these arguments, which outlive the call.
                state.lend(|state| unsafe { (self.start)(self.user, state, setup) });
            });
        });
        state
    }

    fn step(&self, state: &mut TickloomState, step: &mut Step<'_, Self>) {
        let tick = step.tick();
        callback::run(format_args!("the step to tick {tick}"), || {
            TickloomStep::lend(self, step, |step| {
                // SAFETY: the caller gave this callback for these arguments, which outlive the call.
                state.lend(|state| unsafe { (self.step)(self.user, state, step) });
            });
        });
    }
}
