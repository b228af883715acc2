//! Writes a shard's journals on other threads, and gives up on those that take too long.
//!
//! A room lends its journal for one write, and sends nothing until it has it back. So no client
//! hears of what a restart would lose, and a slow write holds back only its own room. A match whose
//! write failed or was given up plays on, and is never resumed.

use std::collections::HashMap;
use std::fs::File;
use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::time::{Duration, Instant};

use super::Journal;
use super::pool::{Pool, STALL};
use crate::slots::RoomSlot;

/// How often the writes under way are charged for their time, and the most that one charge is.
/// When the whole process is held up, that counts against no write.
const CHECK_GAP: Duration = Duration::from_millis(100);

/// A room's journal with all of it written, or why it will not come back.
pub(crate) type Written = (RoomSlot, io::Result<Box<Journal>>);

enum Job {
    Write(Ticket, Box<Journal>),
    Close(File),
}

/// Names one write. It may outlive its room, whose slot another room then has.
#[derive(Clone)]
struct Ticket {
    slot: RoomSlot,
    is_given_up: Arc<AtomicBool>,
}

/// A shard's end of the threads that write. A room has at most one job there, which bounds them.
pub(crate) struct JournalWriter {
    pool: Pool<Job, (Ticket, io::Result<Box<Journal>>)>,
    /// This turn's jobs, which are handed over together.
    batch: Vec<Job>,
    /// The writes under way, with the time that each has left.
    pending: HashMap<RoomSlot, (Ticket, Duration)>,
    write_time: Duration,
    check_at: Duration,
}

impl JournalWriter {
    /// A write may take `write_time`. `waker` is woken when some are done.
    pub(crate) fn start(write_time: Duration, waker: Arc<mio::Waker>) -> io::Result<Self> {
        Ok(Self {
            pool: Pool::start("relay-journal", perform, waker)?,
            batch: Vec::new(),
            pending: HashMap::new(),
            write_time,
            check_at: Duration::ZERO,
        })
    }

    /// Takes a journal, which [`collect`](Self::collect) gives back or reports as lost.
    pub(crate) fn write(&mut self, slot: RoomSlot, journal: Box<Journal>) {
        let ticket = Ticket { slot, is_given_up: Arc::default() };
        self.pending.insert(slot, (ticket.clone(), self.write_time));
        self.batch.push(Job::Write(ticket, journal));
    }

    pub(crate) fn close(&mut self, journal: Journal) {
        self.batch.extend(journal.into_file().map(Job::Close));
    }

    /// Starts this turn's jobs.
    pub(crate) fn submit(&mut self) {
        if !self.batch.is_empty() || !self.is_idle() {
            self.pool.submit(self.batch.drain(..));
        }
    }

    pub(crate) fn is_idle(&self) -> bool {
        self.pending.is_empty()
    }

    /// When the next turn must be, in case a write is stuck with others behind it.
    pub(crate) fn due_at(&self, now: Duration) -> Option<Duration> {
        (!self.is_idle()).then_some(now + STALL)
    }

    /// Waits until `deadline` for a write to end, if any is under way. Returns whether one has.
    pub(crate) fn wait_until(&self, deadline: Instant) -> bool {
        !self.is_idle() && self.pool.wait_until(deadline)
    }

    /// The writes that have ended, in one way or another.
    pub(crate) fn collect(&mut self, now: Duration) -> Vec<Written> {
        let (mut results, mut written) = (Vec::new(), Vec::new());
        self.pool.collect(&mut results);
        for (ticket, outcome) in results {
            if ticket.is_given_up.load(SeqCst) {
                outcome.into_iter().for_each(|journal| self.close(*journal));
            } else {
                self.pending.remove(&ticket.slot);
                written.push((ticket.slot, outcome));
            }
        }
        if now >= self.check_at {
            self.check_at = now + CHECK_GAP;
            self.give_up_overdue(&mut written);
        }
        written
    }

    fn give_up_overdue(&mut self, written: &mut Vec<Written>) {
        let count = self.pending.len();
        self.pending.retain(|&slot, (ticket, left)| {
            let is_overdue = left.is_zero();
            *left = left.saturating_sub(CHECK_GAP);
            if is_overdue {
                ticket.is_given_up.store(true, SeqCst);
                let error = io::Error::new(io::ErrorKind::TimedOut, "the disk is too slow");
                written.push((slot, Err(error)));
            }
            !is_overdue
        });
        if self.pending.len() < count {
            // While every thread is stuck no file is opened, so the jobs that stay are bounded.
            self.pool.retain(|job| match job {
                Job::Write(ticket, it) => it.has_open_file() || !ticket.is_given_up.load(SeqCst),
                Job::Close(_) => true,
            });
        }
    }
}

fn perform(job: Job) -> Option<(Ticket, io::Result<Box<Journal>>)> {
    let (ticket, mut journal) = match job {
        Job::Write(ticket, journal) => (ticket, journal),
        Job::Close(file) => {
            drop(file);
            return None;
        }
    };
    let outcome = if ticket.is_given_up.load(SeqCst) { Ok(()) } else { journal.write() };
    // A write that was stuck may have put back the seats that were removed meanwhile.
    let is_given_up = ticket.is_given_up.load(SeqCst);
    if is_given_up || outcome.is_err() {
        journal.forbid_resuming();
    }
    (!is_given_up).then(|| (ticket, outcome.map(|()| journal)))
}
