//! One tick, as a game sees it.

use tickloom_protocol::Header;

use super::{Game, Inputs};
use crate::{Name, Outcome, PlayerId, PlayerSet, Presence, Setup, Tick};

/// One tick's inputs, and the place for what it has to say.
pub struct Step<'a, G: Game> {
    pub(super) tick: Tick,
    pub(super) header: &'a Header,
    pub(super) inputs: &'a Inputs<G::Command>,
    pub(super) events: &'a mut Vec<G::Event>,
    pub(super) result: StepResult,
}

/// What a step has decided about the match.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct StepResult {
    /// It is there if the game finished.
    pub(crate) outcome: Option<Outcome>,
    pub(crate) defeated: PlayerSet,
}

impl<'a, G: Game> Step<'a, G> {
    /// The tick that this step produces. The first is 1.
    pub fn tick(&self) -> Tick {
        self.tick
    }

    /// The length of a tick in seconds.
    pub fn dt(&self) -> f32 {
        1.0 / self.header.rate().0 as f32
    }

    /// The length of this tick in whole milliseconds. They add up without drift: at 30 ticks a
    /// second they are 33, 33, 34, and so on.
    pub fn dt_ms(&self) -> u32 {
        let rate = self.header.rate().0;
        let within_second = (self.tick - 1).get() % rate;
        (within_second + 1) * 1000 / rate - within_second * 1000 / rate
    }

    /// What the match started from.
    pub fn setup(&self) -> &'a Setup {
        &self.header.setup
    }

    /// The tick on which the match runs out of time, if it has a limit. Calling
    /// [`finish`](Self::finish) on that tick names a winner on points.
    pub fn last_tick(&self) -> Option<Tick> {
        self.header.rules.last_tick
    }

    /// Who came and went on this tick, by seat. These happen before the tick's commands.
    pub fn presences(&self) -> impl Iterator<Item = (PlayerId, Presence)> + use<'a, G> {
        self.inputs.presences.iter().copied()
    }

    /// The commands that the game's [backend](crate::Rules::server_commands) has given for this tick,
    /// such as a reward. They come from no seat, and no player can forge one. Obey a command that
    /// only a server may give here, and never among the players' [`commands`](Self::commands).
    pub fn server_commands(&self) -> impl Iterator<Item = &'a G::Command> + use<'a, G> {
        self.inputs.server_commands.iter()
    }

    /// This tick's commands: by seat, then in the order in which that seat gave them.
    #[doc(alias = "inputs")]
    pub fn commands(&self) -> impl Iterator<Item = (PlayerId, &'a G::Command)> + use<'a, G> {
        self.inputs.commands.iter().map(|it| (it.player, &it.command))
    }

    /// Like [`commands`](Self::commands), with each command's [`Name`], to give to what it makes.
    ///
    /// No other command has that name, not even one from before the match was saved. A command
    /// keeps it when it comes late and moves to another tick.
    pub fn named_commands(
        &self,
    ) -> impl Iterator<Item = (PlayerId, Name, &'a G::Command)> + use<'a, G> {
        let log_start = self.header.log_start();
        (self.inputs.commands.iter()).map(move |it| {
            (it.player, Name::of_command(log_start, it.player, it.number), &it.command)
        })
    }

    /// Tells sounds and effects that something happened. A client delivers it once, however often
    /// this tick is run again.
    pub fn emit(&mut self, event: G::Event) {
        self.events.push(event);
    }

    /// Makes this tick the match's last. If it is called twice, the first outcome stands.
    pub fn finish(&mut self, outcome: Outcome) {
        self.result.outcome.get_or_insert(outcome);
    }

    /// Declares that `player` can no longer win, for instance because it has surrendered or lost its
    /// last base. That is for good, and saying it again changes nothing.
    ///
    /// The player keeps its seat, and can watch on. Once the vote has agreed, it cannot win by
    /// forfeit, and everyone gets a [`Notice::Defeated`](crate::Notice::Defeated). Among teams that
    /// end on the same rank, one that was defeated earlier comes behind. The game must still
    /// [`finish`](Self::finish) the match. A seat that does not exist is ignored.
    #[doc(alias("eliminate", "surrender"))]
    pub fn defeat(&mut self, player: PlayerId) {
        if player.index() < self.header.setup.player_count() {
            self.result.defeated.insert(player);
        }
    }
}
