//! Really corrupts a simulation, so that one can watch the vote and the healing.

use crate::game::{Inputs, Simulation};
use crate::{Game, Tick, state};

/// How long a planted fault lasts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Tampering {
    /// The next tick that is voted on goes wrong, once, as from a flipped bit.
    Once,
    /// Every tick that is voted on goes wrong from now on, as in a modified client.
    Always,
    /// The next tick that is voted on goes wrong each time that it is run, as from a fault in one
    /// machine's arithmetic. Only another client's state heals it.
    Repeatable,
}

pub(crate) type Change<S> = Box<dyn Fn(&mut S) + Send + Sync>;

pub(super) struct Tamper<G: Game> {
    pub(super) tampering: Tampering,
    /// The first tick that it strikes.
    pub(super) from: Tick,
    pub(super) change: Option<Change<G::State>>,
}

impl<G: Game> Tamper<G> {
    /// Called for each tick that is voted on, every time that it is run.
    pub(super) fn strike(&self, simulation: &Simulation<G>, tick: Tick, state: &mut G::State) {
        if tick == self.from || (tick > self.from && self.tampering == Tampering::Always) {
            match &self.change {
                Some(change) => change(state),
                None => corrupt(simulation, tick, state),
            }
        }
    }
}

/// Changes any game's state. An extra step is tried first, since it cannot break the game's own
/// invariants; a game in which nothing moves by itself has a byte of its encoding raised.
fn corrupt<G: Game>(simulation: &Simulation<G>, tick: Tick, state: &mut G::State) {
    let mut bytes = state::encode(tick, state);
    let honest = state::hash(tick, state);
    simulation.step(state, tick, &Inputs::new(), &mut Vec::new());

    for index in size_of::<Tick>()..bytes.len() {
        if state::hash(tick, state) != honest {
            return;
        }
        bytes[index] = bytes[index].wrapping_add(1);
        if let Ok((_, changed)) = simulation.decode(&bytes) {
            *state = changed;
        }
        bytes[index] = bytes[index].wrapping_sub(1);
    }
}
