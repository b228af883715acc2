//! Keeps account of the inputs that come late: how late they are, how long they wait to be shown, and
//! whether the time for correcting them is used up.

use std::time::Duration;

/// Corrections may be this much real time ahead of their share, so that a few in a row do not wait.
const BURST: Duration = Duration::from_millis(250);
/// No correction waits longer than this for the share, however dear the last one was.
const MAX_WAIT: Duration = Duration::from_millis(500);
/// The usual lateness is kept in this many parts of a tick. It rises by a tick for a later input and
/// falls by a part for any other, so about one input in 16 is later.
const PARTS: u32 = 16;
const MAX_LATENESS: u32 = 64;

pub(super) struct Corrections {
    share: f32,
    /// The real time that must pass until all that corrections have cost is within their share.
    debt: Duration,
    /// What they have cost since the last update began.
    unpaid: Duration,
    lateness: u32,
    /// The late inputs that no state has run yet, and those that only the exact one has.
    unapplied: u32,
    unshown: u32,
    pub(super) totals: Totals,
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Totals {
    pub(crate) late_inputs: u64,
    pub(crate) wait: Duration,
    pub(crate) cost: Duration,
}

impl Corrections {
    pub(super) fn new(share: f32) -> Self {
        let (debt, unpaid, totals) = Default::default();
        Self { share, debt, unpaid, lateness: 0, unapplied: 0, unshown: 0, totals }
    }

    /// Begins an update that is `elapsed` after the last.
    #[inline]
    pub(super) fn pass(&mut self, elapsed: Duration) {
        if !self.unpaid.is_zero() {
            let cost = std::mem::take(&mut self.unpaid);
            self.totals.cost += cost;
            self.debt =
                (self.debt + cost.min(BURST + MAX_WAIT).div_f32(self.share)).min(BURST + MAX_WAIT);
        }
        self.debt = self.debt.saturating_sub(elapsed);
        if let waiting @ 1.. = self.unapplied.saturating_add(self.unshown) {
            self.totals.wait = self.totals.wait.saturating_add(elapsed.saturating_mul(waiting));
        }
    }

    /// Whether another may begin.
    #[inline]
    pub(super) fn are_affordable(&self) -> bool {
        self.debt <= BURST
    }

    #[inline]
    pub(super) fn charge(&mut self, cost: Duration) {
        self.unpaid += cost;
    }

    /// How many ticks back nearly all late inputs land.
    pub(super) fn usual_lateness(&self) -> u32 {
        self.lateness.div_ceil(PARTS)
    }

    /// Notes an input for a tick that was drawn, `depth` ticks back.
    #[inline]
    pub(super) fn note_late(&mut self, depth: u32) {
        self.lateness = match self.lateness.checked_sub(PARTS * depth.min(MAX_LATENESS)) {
            // What an outage has added goes away sooner.
            Some(excess) => self.lateness - 1 - excess / (2 * PARTS),
            None => self.lateness + PARTS,
        };
        self.unapplied = self.unapplied.saturating_add(1);
        self.totals.late_inputs += 1;
    }

    #[inline]
    pub(super) fn note_rollback(&mut self) {
        self.unshown = self.unshown.saturating_add(std::mem::take(&mut self.unapplied));
    }

    /// Notes that what is drawn now comes from the exact state, which `is_right` or awaits a rollback.
    #[inline]
    pub(super) fn note_shown(&mut self, is_right: bool) {
        (self.unshown, self.unapplied) = (0, if is_right { 0 } else { self.unapplied });
    }
}
