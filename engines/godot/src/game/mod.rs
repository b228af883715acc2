//! A script that extends `TickloomGame`, as a game that the engine can run.

mod info;
mod mirror;
mod setup;
mod step;

use std::cell::RefCell;
use std::fmt::Display;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::rc::Rc;
use std::sync::Arc;

use godot::classes::Script;
use godot::prelude::*;
use send_wrapper::SendWrapper;
use tickloom::check::{Playback, Symptom, SyncFault};
use tickloom::{Game, GameInfo, Replay, Setup, Step};

pub use self::mirror::Mirror;
pub use self::setup::{TickloomSetup, seat, seat_kind, text};
use self::step::TickloomStep;
pub use self::step::presence_name;
use crate::values::{Capture, Classes, Restore, ScriptState, Type, check_command};

/// A game's script has failed, so its match cannot go on.
struct ScriptError(String);

/// Leaves the engine, which has no other way out of a step, before it can vote on a state that is half made.
pub fn fail(place: impl Display, error: impl Display) -> ! {
    resume_unwind(Box::new(ScriptError(format!("{place}: {error}"))))
}

/// Runs `work`, which may run the game, and returns the error of a script that failed in it.
pub fn catch<T>(work: impl FnOnce() -> Result<T, String>) -> Result<T, String> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|payload| {
        match payload.downcast::<ScriptError>() {
            Ok(error) => Err(error.0),
            Err(_) => {
                Err("Tickloom has a bug; please report it, with the error that was printed".into())
            }
        }
    })
}

/// Reads a replay file, and begins to play it.
pub fn open_replay(
    game: Arc<ScriptGame>,
    file: &[u8],
) -> Result<(Replay, Playback<ScriptGame>), String> {
    let replay = Replay::from_bytes(file).map_err(|error| format!("the replay {error}"))?;
    let playback = Playback::new(game, &replay).map_err(|error| error.to_string())?;
    Ok((replay, playback))
}

/// What a sync test has found, in GDScript's words.
pub fn explain(fault: &SyncFault) -> String {
    fault.with_cause(match &fault.symptom {
        Symptom::Differs(_) => {
            "`_step` reads something besides the game's variables and its step: a static variable, an \
             autoload, a node, `randi()` or `shuffle()`, `Time`, `Input`, or an instance id"
        }
        symptom => symptom.likely_cause(),
    })
}

pub struct ScriptGame {
    info: GameInfo,
    /// The engine is given no second thread, so all calls come on Godot's main one.
    script: SendWrapper<Loaded>,
}

struct Loaded {
    script: Gd<Script>,
    classes: Rc<Classes>,
    command: Type,
    /// The object on which steps run.
    simulation: RefCell<Mirror>,
    step: Gd<TickloomStep>,
    step_method: StringName,
}

impl ScriptGame {
    pub fn load(script: Option<Gd<Script>>) -> Result<Self, String> {
        let is_game = |script: &Gd<Script>| {
            let mut bases =
                std::iter::successors(script.get_base_script(), |it| it.get_base_script());
            bases.any(|base| base.get_global_name() == "TickloomGame")
        };
        let script = script
            .filter(is_game)
            .ok_or("the game must be a script that extends TickloomGame, with no parse error")?;
        let mut classes = Classes::of(&script)?;
        let blank = classes.instantiate(&script)?;
        let info = info::read(&classes.helper.call(&blank, &"_info".into(), &[])?)?;
        let example = classes.helper.call(&blank, &"_command".into(), &[])?;
        let command =
            if example.is_nil() { Type::ANY } else { classes.add_type_of(&example, "Command")? };

        let classes = Rc::new(classes);
        let (simulation, step) =
            (RefCell::new(Mirror::new(blank)), TickloomStep::new(classes.clone()));
        let loaded =
            Loaded { script, classes, command, simulation, step, step_method: "_step".into() };
        Ok(Self { info, script: SendWrapper::new(loaded) })
    }

    pub fn classes(&self) -> &Classes {
        &self.script.classes
    }

    /// An object of the game's class that is not the simulation's.
    pub fn mirror(&self) -> Result<Mirror, String> {
        self.classes().instantiate(&self.script.script).map(Mirror::new)
    }

    pub fn encode_command(&self, value: &Variant) -> Result<Vec<u8>, String> {
        let (classes, of) = (self.classes(), &self.script.command);
        let refuse =
            |why: &dyn Display| format!("the command is not like the one from `_command`: {why}");
        let bytes = Capture::message(classes, of, value).map_err(|why| refuse(&why))?;
        let checked = check_command(&classes.schema, of, &bytes);
        checked.map_err(|error| {
            refuse(&error.to_string().replace("cannot decode the state", "it is refused"))
        })?;
        Ok(bytes)
    }

    /// Every machine skips the same commands.
    fn decode_command(&self, bytes: &[u8]) -> Option<Variant> {
        let (classes, of) = (self.classes(), &self.script.command);
        check_command(&classes.schema, of, bytes)
            .and_then(|()| Restore::message(classes, of, bytes))
            .ok()
    }

    pub fn decode_event(&self, bytes: &[u8]) -> Variant {
        Restore::message(self.classes(), &Type::ANY, bytes)
            .unwrap_or_else(|error| fail("in an event", error))
    }

    /// Calls a method on a new object of the game's class.
    fn call_with_setup(&self, method: &str, setup: &Setup) -> Result<(Mirror, Variant), String> {
        let (game, setup) = (self.mirror()?, TickloomSetup::of(setup).to_variant());
        let result = self.classes().helper.call(game.object(), &method.into(), &[setup])?;
        Ok((game, result))
    }

    fn try_step(
        &self,
        state: &ScriptState,
        step: &mut Step<'_, Self>,
    ) -> Result<ScriptState, String> {
        let Loaded { classes, simulation, step: script_step, step_method, .. } = &*self.script;
        let mut simulation = simulation.borrow_mut();
        let game = simulation.show(classes, state)?;
        script_step.clone().bind_mut().begin(step, |bytes| self.decode_command(bytes));
        classes.helper.call(game, step_method, &[script_step.to_variant()])?;
        script_step.clone().bind_mut().end(step)?;

        let next = simulation.capture(classes, state.bytes().len())?;
        if next.maps().len() != state.maps().len() {
            return Err(
                "a TickloomMap must be made in `_start`, and kept for the whole match".into()
            );
        }
        Ok(next)
    }
}

impl Game for ScriptGame {
    type State = ScriptState;
    type Command = Vec<u8>;
    type Event = Vec<u8>;

    fn info(&self) -> GameInfo {
        self.info.clone()
    }

    fn accept(&self, setup: &Setup) -> Result<(), String> {
        let problem = self.call_with_setup("_accept", setup)?.1.to_string();
        if problem.is_empty() { Ok(()) } else { Err(problem) }
    }

    fn start(&self, setup: &Setup) -> ScriptState {
        (self.call_with_setup("_start", setup))
            .and_then(|(mut game, _)| game.capture(self.classes(), 0))
            .unwrap_or_else(|error| fail("in `_start`", error))
    }

    fn step(&self, state: &mut ScriptState, step: &mut Step<'_, Self>) {
        let tick = step.tick();
        *state = (self.try_step(state, step))
            .unwrap_or_else(|error| fail(format_args!("in the step to tick {tick}"), error));
    }
}
