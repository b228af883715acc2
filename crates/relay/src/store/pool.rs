//! Threads for work that is quick as a rule, but may block for any time.
//!
//! One thread does all the jobs while it can, which costs one wake-up for a whole batch. When it
//! is stuck in a job, another takes over the rest.

use std::collections::VecDeque;
use std::io;
use std::sync::{Arc, Condvar, Mutex, PoisonError};
use std::time::{Duration, Instant};

use crate::lock;

/// If no job has been begun for this long while some wait, the threads are taken to be stuck.
pub(super) const STALL: Duration = Duration::from_millis(1);
/// With this many jobs stuck at once, the others wait too.
const MAX_THREADS: usize = 32;

/// Does jobs of type `J` in any order, and hands back what they return.
pub(super) struct Pool<J, R> {
    shared: Arc<Shared<J, R>>,
    threads: usize,
}

struct Shared<J, R> {
    name: &'static str,
    work: fn(J) -> Option<R>,
    state: Mutex<State<J, R>>,
    has_jobs: Condvar,
    /// The owner waits either on this, or for its sockets and so for the waker.
    has_results: Condvar,
    waker: Arc<mio::Waker>,
}

struct State<J, R> {
    jobs: VecDeque<J>,
    results: Vec<R>,
    /// The threads that are in a job.
    busy: usize,
    /// When the last job was begun.
    begun_at: Instant,
    is_closed: bool,
}

impl<J: Send + 'static, R: Send + 'static> Pool<J, R> {
    /// Starts the first thread. `waker` is woken when there are results and no job is left.
    pub(super) fn start(
        name: &'static str,
        work: fn(J) -> Option<R>,
        waker: Arc<mio::Waker>,
    ) -> io::Result<Self> {
        let state = Mutex::new(State {
            jobs: VecDeque::new(),
            results: Vec::new(),
            busy: 0,
            begun_at: Instant::now(),
            is_closed: false,
        });
        let (has_jobs, has_results) = Default::default();
        let shared = Arc::new(Shared { name, work, state, has_jobs, has_results, waker });
        let mut pool = Self { shared, threads: 0 };
        pool.add_thread().map(|()| pool)
    }

    fn add_thread(&mut self) -> io::Result<()> {
        let shared = self.shared.clone();
        std::thread::Builder::new().name(shared.name.into()).spawn(move || shared.serve())?;
        self.threads += 1;
        Ok(())
    }

    /// Queues `jobs`, which the caller must bound, and finds a thread for all that wait. Call it
    /// again after [`STALL`] while a result is missing, even with no new job.
    pub(super) fn submit(&mut self, jobs: impl IntoIterator<Item = J>) {
        let mut state = lock(&self.shared.state);
        state.jobs.extend(jobs);
        let (is_needed, busy, begun_at) = (!state.jobs.is_empty(), state.busy, state.begun_at);
        drop(state);
        if is_needed && busy < self.threads {
            self.shared.has_jobs.notify_one();
        } else if is_needed && self.threads < MAX_THREADS && begun_at.elapsed() >= STALL {
            // Failing that, the jobs wait for the threads that there are.
            _ = self.add_thread();
        }
    }

    /// Drops the waiting jobs that are no longer wanted.
    pub(super) fn retain(&mut self, is_wanted: impl FnMut(&J) -> bool) {
        lock(&self.shared.state).jobs.retain(is_wanted);
    }

    pub(super) fn collect(&mut self, into: &mut Vec<R>) {
        into.append(&mut lock(&self.shared.state).results);
    }

    /// Waits for a result until `deadline`, and returns whether there is one.
    pub(super) fn wait_until(&self, deadline: Instant) -> bool {
        let (state, time) =
            (lock(&self.shared.state), deadline.saturating_duration_since(Instant::now()));
        let waited =
            self.shared.has_results.wait_timeout_while(state, time, |it| it.results.is_empty());
        !waited.unwrap_or_else(PoisonError::into_inner).0.results.is_empty()
    }
}

/// The threads end once the queue is empty. Nobody waits for them, since they may be stuck.
impl<J, R> Drop for Pool<J, R> {
    fn drop(&mut self) {
        lock(&self.shared.state).is_closed = true;
        self.shared.has_jobs.notify_all();
    }
}

impl<J, R> Shared<J, R> {
    fn serve(&self) {
        while let Some(job) = self.next_job() {
            let result = (self.work)(job);
            let mut state = lock(&self.state);
            state.busy -= 1;
            state.results.extend(result);
            let is_batch_done = state.jobs.is_empty() && !state.results.is_empty();
            drop(state);
            if is_batch_done {
                // Failing that, the owner looks again after `STALL`.
                _ = self.waker.wake();
                self.has_results.notify_one();
            }
        }
    }

    fn next_job(&self) -> Option<J> {
        let waited =
            self.has_jobs.wait_while(lock(&self.state), |it| it.jobs.is_empty() && !it.is_closed);
        let mut state = waited.unwrap_or_else(PoisonError::into_inner);
        let job = state.jobs.pop_front()?;
        (state.busy, state.begun_at) = (state.busy + 1, Instant::now());
        Some(job)
    }
}

#[cfg(test)]
mod tests {
    use std::sync::mpsc;

    use super::*;

    /// A job that returns what it is sent, and is stuck until then.
    type Gate = mpsc::Receiver<usize>;

    fn results(pool: &mut Pool<Gate, usize>, count: usize) -> Vec<usize> {
        let (mut results, start) = (Vec::new(), Instant::now());
        while results.len() < count {
            assert!(start.elapsed() < Duration::from_secs(60), "only {results:?} came");
            pool.submit([]);
            pool.wait_until(Instant::now() + STALL);
            pool.collect(&mut results);
        }
        results.sort();
        results
    }

    #[test]
    fn jobs_pass_all_that_are_stuck_before_them() {
        let poll = mio::Poll::new().unwrap();
        let waker = Arc::new(mio::Waker::new(poll.registry(), mio::Token(0)).unwrap());
        let mut pool = Pool::start("test", |gate: Gate| gate.recv().ok(), waker).unwrap();
        let (keys, gates): (Vec<_>, Vec<_>) = (0..100).map(|_| mpsc::channel()).unzip();
        pool.submit(gates);

        for numbers in [MAX_THREADS - 1..100, 0..MAX_THREADS - 1] {
            numbers.clone().for_each(|number| keys[number].send(number).unwrap());
            assert_eq!(results(&mut pool, numbers.len()), Vec::from_iter(numbers));
        }
        assert_eq!(pool.threads, MAX_THREADS);
    }
}
