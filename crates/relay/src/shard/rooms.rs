//! A shard's rooms: when each is run, and when what it has to say may leave.

use std::sync::Arc;
use std::time::{Duration, Instant};

use tickloom_io::Table;

use super::RoomDriver;
use super::outbox::Outbox;
use crate::clock::Now;
use crate::mailbox::ToAcceptor;
use crate::shared::Shared;
use crate::slots::RoomSlot;
use crate::store::JournalWriter;

/// How often a shard that stops looks after its last writes.
const STOP_CHECK_GAP: Duration = Duration::from_millis(10);

pub(super) struct Rooms {
    shared: Arc<Shared>,
    drivers: Table<RoomDriver>,
    /// A relay with no folder has none.
    writer: Option<JournalWriter>,
    /// The rooms of this turn that are over, and whose journals say so.
    concluding: Vec<RoomSlot>,
}

impl Rooms {
    pub(super) fn new(shared: Arc<Shared>, writer: Option<JournalWriter>) -> Self {
        Self { shared, drivers: Table::default(), writer, concluding: Vec::new() }
    }

    pub(super) fn open(&mut self, slot: RoomSlot, mut driver: Box<RoomDriver>) {
        self.shared.folder.iter().for_each(|folder| driver.open_journal(folder.clone()));
        self.drivers.insert(slot.0, driver);
    }

    /// A room, which is then run in this turn or as soon as its write has ended.
    pub(super) fn touch(&mut self, slot: usize) -> Option<&mut RoomDriver> {
        self.drivers.touch(slot)
    }

    pub(super) fn touch_all(&mut self, change: impl FnMut(&mut RoomDriver)) {
        self.drivers.touch_all(change);
    }

    pub(super) fn due_at(&self, now: Duration) -> Option<Duration> {
        let writes = self.writer.as_ref().and_then(|writer| writer.due_at(now));
        self.drivers.due_at().into_iter().chain(writes).min()
    }

    /// Runs the rooms that were touched or are due, and starts their writes.
    pub(super) fn run(&mut self, now: Now, outbox: &mut Outbox) {
        while let Some(slot) = self.drivers.timers.pop(now.time) {
            self.drivers.touch(slot);
        }
        self.run_touched(now, outbox, |_| true);
    }

    fn run_touched(&mut self, now: Now, outbox: &mut Outbox, may_run: fn(&RoomDriver) -> bool) {
        self.end_writes(now.time, outbox);
        while let Some(slot) = self.drivers.pop_touched().map(RoomSlot) {
            let Some(driver) = self.drivers.get_mut(slot.0).filter(|it| may_run(it)) else {
                continue;
            };
            driver.is_behind = driver.is_writing();
            if driver.is_behind {
                continue;
            }
            driver.run(now, slot, &self.shared);
            self.writer.iter_mut().for_each(|writer| driver.begin_write(slot, writer));
            if !driver.is_writing() {
                self.concluding.extend(driver.room.is_over().then_some(slot));
                self.release(now.time, slot, outbox);
            }
        }
        self.writer.iter_mut().for_each(JournalWriter::submit);
    }

    /// Waits until `deadline` for a write to end, if any is under way. Returns whether one has.
    pub(super) fn wait_for_write(&self, deadline: Instant) -> bool {
        self.writer.as_ref().is_some_and(|writer| writer.wait_until(deadline))
    }

    /// Lets the rooms speak whose journals have come back.
    pub(super) fn end_writes(&mut self, now: Duration, outbox: &mut Outbox) {
        let Some(writer) = &mut self.writer else { return };
        for (slot, outcome) in writer.collect(now) {
            let Some(driver) = self.drivers.get_mut(slot.0) else { continue };
            driver.end_write(outcome, &self.shared);
            // Its result may be newer than the write, so only a run can conclude it.
            if driver.is_behind || driver.room.is_over() {
                self.drivers.touch(slot.0);
            }
            self.release(now, slot, outbox);
        }
    }

    fn release(&mut self, now: Duration, slot: RoomSlot, outbox: &mut Outbox) {
        let Some(driver) = self.drivers.get_mut(slot.0) else { return };
        outbox.append(&mut driver.outbox);
        let due = driver.room.due_at();
        self.drivers.timers.arm(slot.0, now, due);
    }

    /// Publishes this turn's results, and drops the rooms that have closed. The connections that
    /// they have closed must have left them by now.
    pub(super) fn conclude(&mut self, to_acceptor: &mut Vec<ToAcceptor>) {
        for slot in self.concluding.drain(..) {
            let Some(driver) = self.drivers.get_mut(slot.0) else { continue };
            to_acceptor.extend(driver.conclude(slot, &self.shared));
            if driver.room.is_closed()
                && let Some(driver) = self.drivers.remove(slot.0)
            {
                driver.retire(&self.shared, self.writer.as_mut());
                to_acceptor.push(ToAcceptor::RoomClosed(slot));
            }
        }
    }

    /// Waits for the writes under way, and hands in the matches that have ended. The others are not
    /// run again, since they could find more to write for ever.
    pub(super) fn shut_down(mut self) {
        while self.writer.as_ref().is_some_and(|writer| !writer.is_idle()) {
            self.wait_for_write(Instant::now() + STOP_CHECK_GAP);
            let now = Now::read(self.shared.epoch);
            self.run_touched(now, &mut Outbox::default(), |driver| driver.room.is_over());
            self.conclude(&mut Vec::new());
        }
    }
}
