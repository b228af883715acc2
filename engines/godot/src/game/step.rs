//! One tick, as a script's `_step` sees it.

use std::rc::Rc;

use godot::prelude::*;
use tickloom::{Outcome, PlayerId, Presence, Step, Tick};

use super::{ScriptGame, TickloomSetup, seat};
use crate::kit::name_to_vector;
use crate::values::{Capture, Classes, Type};

pub fn presence_name(presence: Presence) -> StringName {
    StringName::from(match presence {
        Presence::Joined => "joined",
        Presence::Away => "away",
        Presence::Back => "back",
        Presence::TimedOut => "timed_out",
        Presence::Evicted(_) => "evicted",
        _ => "quit",
    })
}

/// One command, and who gave it.
#[derive(GodotClass)]
#[class(no_init)]
pub struct TickloomCommand {
    /// The seat that gave it.
    #[var]
    player: i64,
    /// What was submitted. It has the type of the game's `_command`, and may hold any value of that.
    #[var]
    value: Variant,
    /// The name for what it makes. No other command has it, and it stays the same if the command comes late.
    #[var]
    name: Vector3i,
}

/// A player who comes or goes.
#[derive(GodotClass)]
#[class(no_init)]
pub struct TickloomPresence {
    /// Who.
    #[var]
    player: i64,
    /// `joined`, `away`, `back`, `quit`, `timed_out` or `evicted`.
    #[var]
    change: StringName,
}

/// One tick's inputs, and the place for what it has to say.
#[derive(GodotClass)]
#[class(no_init)]
pub struct TickloomStep {
    /// The tick that this step produces. The first is 1.
    #[var]
    tick: i64,
    /// The tick on which the match runs out of time, or 0. Finishing on it names a winner on points.
    #[var]
    last_tick: i64,
    /// The length of a tick in seconds.
    #[var]
    delta: f64,
    /// What the match started from.
    #[var]
    setup: Option<Gd<TickloomSetup>>,
    /// Who came and went on this tick. Those who were there from the start join on tick 1.
    #[var]
    presences: Array<Gd<TickloomPresence>>,
    /// This tick's commands: by seat, then in the order in which that seat gave them.
    #[var]
    commands: Array<Gd<TickloomCommand>>,
    /// The commands that the game's backend has given, which no player can forge.
    #[var]
    server_commands: VarArray,
    classes: Rc<Classes>,
    said: Said,
}

#[derive(Default)]
struct Said {
    events: Vec<Vec<u8>>,
    defeated: Vec<PlayerId>,
    outcome: Option<Outcome>,
    error: Option<String>,
}

impl TickloomStep {
    pub(super) fn new(classes: Rc<Classes>) -> Gd<Self> {
        let (tick, last_tick, delta, setup, presences, commands, server_commands, said) =
            Default::default();
        Gd::from_object(Self {
            tick,
            last_tick,
            delta,
            setup,
            presences,
            commands,
            server_commands,
            classes,
            said,
        })
    }

    pub(super) fn begin(
        &mut self,
        step: &Step<'_, ScriptGame>,
        decode: impl Fn(&[u8]) -> Option<Variant>,
    ) {
        (self.tick, self.delta) = (step.tick().get().into(), step.dt().into());
        self.last_tick = step.last_tick().map_or(0, Tick::get).into();
        if self.setup.as_ref().is_none_or(|it| it.bind().setup != *step.setup()) {
            self.setup = Some(TickloomSetup::of(step.setup()));
        }
        self.presences.clear();
        self.presences.extend(step.presences().map(|(player, presence)| {
            Gd::from_object(TickloomPresence {
                player: player.get().into(),
                change: presence_name(presence),
            })
        }));
        self.commands.clear();
        self.commands.extend(step.named_commands().filter_map(|(player, name, bytes)| {
            let (player, name) = (player.get().into(), name_to_vector(name));
            Some(Gd::from_object(TickloomCommand { player, value: decode(bytes)?, name }))
        }));
        self.server_commands.clear();
        self.server_commands.extend(step.server_commands().filter_map(|bytes| decode(bytes)));
    }

    pub(super) fn end(&mut self, step: &mut Step<'_, ScriptGame>) -> Result<(), String> {
        let Said { events, defeated, outcome, error } = std::mem::take(&mut self.said);
        events.into_iter().for_each(|event| step.emit(event));
        defeated.into_iter().for_each(|player| step.defeat(player));
        outcome.into_iter().for_each(|outcome| step.finish(outcome));
        error.map_or(Ok(()), Err)
    }

    fn seats(&self) -> usize {
        self.setup.as_ref().map_or(0, |it| it.bind().setup.player_count())
    }

    fn refuse(&mut self, error: String) {
        self.said.error.get_or_insert(error);
    }
}

#[godot_api]
impl TickloomStep {
    /// Tells sounds and effects that something happened. The session signals it once, however often
    /// this tick is run again. It can be any value that the state can hold.
    #[func]
    fn emit(&mut self, event: Variant) {
        match Capture::message(&self.classes, &Type::ANY, &event) {
            Ok(bytes) => self.said.events.push(bytes),
            Err(why) => self.refuse(format!("the event cannot be emitted: {why}")),
        }
    }

    /// Declares that a player can no longer win, not by forfeit either. The game must still `finish`.
    #[func]
    fn defeat(&mut self, player: i64) {
        match seat(player) {
            Ok(seat) if seat.index() < self.seats() => self.said.defeated.push(seat),
            _ => self
                .refuse(format!("`defeat` got seat {player}, and the match has {}", self.seats())),
        }
    }

    /// Makes this tick the match's last, with a rank for each seat. 1 is the best, and `[]` is a draw.
    #[func]
    fn finish(&mut self, ranks: PackedByteArray) {
        if !ranks.is_empty() && (ranks.len() != self.seats() || ranks.contains(0)) {
            let seats = self.seats();
            return self.refuse(format!(
                "`finish` got {ranks}; it needs {seats} ranks, of which 1 is the best"
            ));
        }
        self.said.outcome.get_or_insert(Outcome::ranked(ranks.to_vec()));
    }
}
