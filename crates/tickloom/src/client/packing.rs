//! Encodes a state for an upload. With a worker, that compresses it too, and the frame only copies it.

use std::task::Poll;
use std::time::Duration;

use tickloom_protocol::pieces::Packer;
use tickloom_protocol::wire::Wanted;

use crate::worker::{Job, Lent, Worker};
use crate::{State, Tick, state};

/// The state that the worker has, if any, with what it answers.
pub(super) struct Packing<S>(Option<(Wanted, Lent<Pack<S>>)>);

struct Pack<S> {
    tick: Tick,
    state: S,
    packer: Option<Packer>,
}

impl<S: State> Job for Pack<S> {
    fn run(&mut self, _: &mut dyn FnMut() -> Duration) {
        self.packer.insert(Packer::new(state::encode(self.tick, &self.state))).pack_ahead();
    }
}

impl<S> Default for Packing<S> {
    fn default() -> Self {
        Self(None)
    }
}

impl<S: State> Packing<S> {
    /// The answer to a request for what is `wanted`, which the client has `found` or has not.
    pub(super) fn poll(
        &mut self,
        wanted: Wanted,
        found: Option<(Tick, &S)>,
        worker: Option<&Worker>,
    ) -> Poll<Option<Packer>> {
        if let Some((packed, lent)) = self.0.take_if(|(_, lent)| lent.is_back())
            && packed == wanted
        {
            return Poll::Ready(lent.finish().packer);
        }
        match (found, worker) {
            (Some((tick, state)), Some(worker)) => {
                let pack = || Pack { tick, state: state.copy(), packer: None };
                self.0.get_or_insert_with(|| (wanted, worker.lend(pack())));
                Poll::Pending
            }
            _ => Poll::Ready(found.map(|(tick, state)| Packer::new(state::encode(tick, state)))),
        }
    }

    /// Drops an answer that nobody waits for.
    pub(super) fn clear(&mut self) {
        self.0 = None;
    }
}
