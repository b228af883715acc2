//! Lends work to a second thread, which the host hands in. This crate starts none.

use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

use crate::Clock;

/// Work that a client wants done on [another thread](crate::Client::set_second_thread).
///
/// One that is dropped is not lost: the client then does it in its next update.
pub struct Task {
    job: Arc<dyn Shared>,
    busy: Arc<Mutex<Duration>>,
}

impl Task {
    /// Does the work. The clock only measures it.
    pub fn run(self, mut clock: impl Clock) {
        let began = clock.now();
        self.job.run(&mut || clock.now());
        *lock(&self.busy) += clock.now().saturating_sub(began);
    }
}

impl std::fmt::Debug for Task {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.debug_struct("Task").finish_non_exhaustive()
    }
}

/// The way to the second thread. A client has at most three tasks there: steps, a hash and an upload.
#[derive(Clone)]
pub(crate) struct Worker {
    send: Arc<dyn Fn(Task) + Send + Sync>,
    busy: Arc<Mutex<Duration>>,
}

impl Worker {
    pub(crate) fn new(send: impl Fn(Task) + Send + Sync + 'static) -> Self {
        Self { send: Arc::new(send), busy: Arc::default() }
    }

    /// The time that its tasks have taken.
    pub(crate) fn busy(&self) -> Duration {
        *lock(&self.busy)
    }

    pub(crate) fn lend<J: Job>(&self, job: J) -> Lent<J> {
        let slot = Arc::new(Mutex::new(Slot { job: Some(job), is_done: false }));
        (self.send)(Task { job: slot.clone(), busy: self.busy.clone() });
        Lent(slot)
    }
}

/// Data, with the work that is to be done on it.
pub(crate) trait Job: Send + 'static {
    fn run(&mut self, clock: &mut dyn FnMut() -> Duration);
}

/// A job that has been given to the worker.
pub(crate) struct Lent<J>(Arc<Mutex<Slot<J>>>);

struct Slot<J> {
    job: Option<J>,
    is_done: bool,
}

impl<J: Job> Lent<J> {
    /// Whether the worker has let go of it, so that [`finish`](Self::finish) will not wait.
    pub(crate) fn is_back(&self) -> bool {
        Arc::strong_count(&self.0) == 1
    }

    /// Takes the job back done. It waits if the worker is at it, and does it here if none has begun.
    pub(crate) fn finish(self) -> J {
        self.0.run(&mut || Duration::ZERO);
        lock(&self.0).job.take().expect("only this takes the job")
    }

    /// Looks at the job, before or after its run. It waits if the worker is at it.
    pub(crate) fn read<R>(&self, look: impl FnOnce(&J) -> R) -> R {
        look(lock(&self.0).job.as_ref().expect("only `finish` takes the job"))
    }
}

trait Shared: Send + Sync {
    fn run(&self, clock: &mut dyn FnMut() -> Duration);
}

impl<J: Job> Shared for Mutex<Slot<J>> {
    fn run(&self, clock: &mut dyn FnMut() -> Duration) {
        let Slot { job, is_done } = &mut *lock(self);
        if !std::mem::replace(is_done, true) {
            job.iter_mut().for_each(|job| job.run(clock));
        }
    }
}

/// A game that panics on the worker panics on the frame's thread too, as it would without one.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().expect("the game has panicked on the second thread")
}
