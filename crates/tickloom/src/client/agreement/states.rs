//! The copies of its own past states that a client keeps, to heal from and to give to others.

use crate::Tick;

/// A final state, with the vote that it was cast in.
pub(super) struct Held<S> {
    pub(super) vote: Tick,
    pub(super) tick: Tick,
    pub(super) state: S,
}

pub(super) struct KeptStates<S> {
    /// What a heal starts from. The log before it is forgotten.
    base: Held<S>,
    /// The newest agreed state, while the base is a later one that no verdict has confirmed.
    last_agreed: Option<Held<S>>,
    /// The base before this one, since a late ballot can still make it evidence.
    previous: Option<Held<S>>,
    /// The state that lost the latest vote, or that was first cast in a split one.
    pub(super) evidence: Option<Held<S>>,
    /// States that are kept for their memory.
    pub(super) spare: Vec<S>,
}

impl<S> KeptStates<S> {
    pub(super) fn new(agreed: Held<S>) -> Self {
        Self { base: agreed, last_agreed: None, previous: None, evidence: None, spare: Vec::new() }
    }

    pub(super) fn base(&self) -> &Held<S> {
        &self.base
    }

    /// The newest state that a vote has agreed on, or the one that the client began with.
    pub(super) fn agreed(&self) -> &Held<S> {
        self.last_agreed.as_ref().unwrap_or(&self.base)
    }

    /// Makes a later state the base.
    pub(super) fn advance(&mut self, next: Held<S>, is_agreed: bool) {
        let old = std::mem::replace(&mut self.base, next);
        if !is_agreed && self.last_agreed.is_none() {
            self.last_agreed = Some(old);
            return;
        }
        let outdated = [self.previous.replace(old), self.last_agreed.take_if(|_| is_agreed)];
        self.spare.extend(outdated.into_iter().flatten().map(|held| held.state));
    }

    /// A state to copy into. New memory for a big one costs more than a deep rollback, so while a
    /// verdict is late, the oldest state may go: that verdict would have ended its use anyway.
    pub(super) fn take_memory(&mut self, may_take_oldest: bool) -> Option<S> {
        self.spare.pop().or_else(|| Some(self.previous.take_if(|_| may_take_oldest)?.state))
    }

    /// The state that was cast in `vote`.
    pub(super) fn cast_in(&self, vote: Tick) -> Option<&Held<S>> {
        let older = [&self.previous, &self.last_agreed].into_iter().flatten();
        self.evidence.iter().chain([&self.base]).chain(older).find(|held| held.vote == vote)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn agreed_state_is_kept_however_far_the_base_moves_on_without_a_verdict() {
        let held = |tick| Held { vote: Tick::new(tick), tick: Tick::new(tick), state: tick };
        let mut states = KeptStates::new(held(0));
        (1..100).for_each(|tick| states.advance(held(tick), tick <= 3));
        assert_eq!((states.agreed().state, states.base().state), (3, 99));
        states.advance(held(100), true);
        assert_eq!(states.agreed().state, 100);
    }
}
