//! One tick, as a game sees it.

use tickloom_protocol::Header;

use super::{Game, Inputs};
use crate::{Outcome, PlayerId, Presence, Setup, Tick};

/// One tick's inputs, and the place for what it has to say.
pub struct Step<'a, G: Game> {
    pub(super) tick: Tick,
    pub(super) header: &'a Header,
    pub(super) inputs: &'a Inputs<G::Command>,
    pub(super) events: &'a mut Vec<G::Event>,
    pub(super) outcome: Option<Outcome>,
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

    /// This tick's commands: by seat, then in the order in which that seat gave them.
    #[doc(alias = "inputs")]
    pub fn commands(&self) -> impl Iterator<Item = (PlayerId, &'a G::Command)> + use<'a, G> {
        self.inputs.commands.iter().map(|it| (it.player, &it.command))
    }

    /// Tells sounds and effects that something happened. A client delivers it once, however often
    /// this tick is run again.
    pub fn emit(&mut self, event: G::Event) {
        self.events.push(event);
    }

    /// Makes this tick the match's last. If it is called twice, the first outcome stands.
    pub fn finish(&mut self, outcome: Outcome) {
        self.outcome.get_or_insert(outcome);
    }
}
