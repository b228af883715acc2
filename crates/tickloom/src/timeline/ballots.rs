//! Copies and hashes the states that are voted on, where that shows least.
//!
//! For a big state, each of the two waits for an update that has no correction to make. A worker does
//! the hashing.

use std::time::Duration;

use tickloom_protocol::log::StateHash;

use super::exact::{Bounds, Exact};
use crate::worker::{Job, Lent, Worker};
use crate::{Game, Outcome, PlayerSet, State, Tick, state};

/// A vote waits no longer than this for a quiet update.
const MAX_WAIT: Duration = Duration::from_millis(400);

/// A sealed and fully re-simulated state, to be voted on.
pub(crate) struct Final<S> {
    pub(crate) tick: Tick,
    pub(crate) outcome: Option<Outcome>,
    /// The defeats that this timeline has seen declared, up to that tick.
    pub(crate) defeated: PlayerSet,
    pub(crate) state: S,
    pub(crate) hash: StateHash,
    /// The bytes of its encoding.
    pub(crate) size: usize,
}

impl<S: State> Job for Final<S> {
    fn run(&mut self, _: &mut dyn FnMut() -> Duration) {
        (self.hash.0, self.size) = state::hash_and_size(self.tick, &self.state);
    }
}

enum Unhashed<S> {
    Here(Final<S>),
    Lent(Lent<Final<S>>),
}

pub(super) struct Ballots<S> {
    unhashed: Option<Unhashed<S>>,
    /// For how long the next vote has been put off.
    waited: Option<Duration>,
    /// This update has had no other big work.
    pub(super) is_quiet: bool,
    /// A state was copied or hashed since this was last taken.
    pub(super) has_worked: bool,
    is_big: bool,
    big_from: usize,
}

impl<S: State> Ballots<S> {
    pub(super) fn new(big_from: usize) -> Self {
        Self {
            unhashed: None,
            waited: None,
            is_quiet: true,
            has_worked: false,
            is_big: false,
            big_from,
        }
    }

    /// Begins an update that is `elapsed` after the last.
    #[inline]
    pub(super) fn pass(&mut self, elapsed: Duration) {
        self.waited.iter_mut().for_each(|waited| *waited = waited.saturating_add(elapsed));
        self.is_quiet = true;
    }

    pub(super) fn clear(&mut self) {
        (self.unhashed, self.waited) = (None, None);
    }

    #[inline]
    pub(super) fn is_empty(&self) -> bool {
        self.unhashed.is_none()
    }

    /// The next state to vote on, once it is hashed. `memory` is told whether the state is big, and
    /// may give one to copy into.
    pub(super) fn next<G: Game<State = S>>(
        &mut self,
        exact: &mut Exact<G>,
        bounds: Bounds,
        worker: Option<&Worker>,
        memory: impl FnOnce(bool) -> Option<S>,
    ) -> Option<Final<S>> {
        let is_pressing = !self.is_big
            || exact.is_final(bounds)
            || *self.waited.get_or_insert_default() >= MAX_WAIT;
        let mut is_quiet = self.is_quiet && exact.wrong_from.is_none();
        if self.unhashed.is_none() {
            let tick = exact.due_vote(bounds)?;
            if !(is_pressing || is_quiet || !exact.can_put_off(tick, bounds)) {
                return None;
            }
            let (state, outcome) = exact.take_vote(tick, bounds, memory(self.is_big));
            let defeated = exact.defeats.through(tick);
            let copy = Final { tick, outcome, defeated, state, hash: StateHash(0), size: 0 };
            self.unhashed = Some(match worker.filter(|_| !is_pressing) {
                Some(worker) => Unhashed::Lent(worker.lend(copy)),
                None => Unhashed::Here(copy),
            });
            (is_quiet, self.is_quiet, self.has_worked) = (false, false, true);
        }

        let is_pressing = is_pressing || exact.due_vote(bounds).is_some();
        let hashed = match self.unhashed.take_if(|unhashed| match unhashed {
            Unhashed::Here(_) => is_pressing || is_quiet,
            Unhashed::Lent(lent) => is_pressing || lent.is_back(),
        })? {
            Unhashed::Here(mut copy) => {
                copy.run(&mut || Duration::ZERO);
                copy
            }
            Unhashed::Lent(lent) => lent.finish(),
        };
        (self.waited, self.is_quiet, self.has_worked) = (None, false, true);
        self.is_big = hashed.size >= self.big_from;
        exact.rollback_log.note_vote(hashed.tick, hashed.hash);
        Some(hashed)
    }
}
