//! A relay's threads, and the order in which they end.

use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::thread::{self, JoinHandle};

use crate::mailbox::ToAcceptor;
use crate::shared::Shared;

/// Dropping it stops them all. A thread that panics marks the relay as broken.
pub(super) struct Threads {
    shared: Arc<Shared>,
    /// The acceptor and the other shards.
    event_loops: Vec<JoinHandle<()>>,
    /// These outlive the event loops, whose last work they finish.
    services: Vec<JoinHandle<()>>,
}

impl Threads {
    pub(super) fn new(shared: Arc<Shared>) -> Self {
        Self { shared, event_loops: Vec::new(), services: Vec::new() }
    }

    /// Runs `work` on a thread, which must end once the acceptor has been told to stop.
    pub(super) fn add_event_loop(
        &mut self,
        name: &str,
        work: impl FnOnce() + Send + 'static,
    ) -> io::Result<()> {
        self.spawn(name, |_| work()).map(|thread| self.event_loops.push(thread))
    }

    /// Runs `work` on a thread, which is unparked and joined once the event loops have ended.
    pub(super) fn add_service(
        &mut self,
        name: &str,
        work: impl FnOnce(&Shared) + Send + 'static,
    ) -> io::Result<()> {
        self.spawn(name, work).map(|thread| self.services.push(thread))
    }

    fn spawn(
        &self,
        name: &str,
        work: impl FnOnce(&Shared) + Send + 'static,
    ) -> io::Result<JoinHandle<()>> {
        let shared = self.shared.clone();
        thread::Builder::new().name(format!("relay-{name}")).spawn(move || {
            if catch_unwind(AssertUnwindSafe(|| work(&shared))).is_err() {
                shared.is_broken.store(true, Relaxed);
            }
        })
    }
}

impl Drop for Threads {
    fn drop(&mut self) {
        self.shared.acceptor.post([ToAcceptor::Stop]);
        // A thread's panic has been printed already.
        self.event_loops.drain(..).for_each(|thread| _ = thread.join());
        _ = self.shared.jobs.send(None);
        self.shared.has_stopped.store(true, Relaxed);
        self.services.iter().for_each(|service| service.thread().unpark());
        self.services.drain(..).for_each(|thread| _ = thread.join());
    }
}
