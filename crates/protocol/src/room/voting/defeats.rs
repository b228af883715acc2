//! Which seats the game has declared defeated, by the word of the voters whose states are right.
//!
//! A defeat is never taken back, so reports from different ticks can be counted together.

use crate::PlayerSet;

#[derive(Clone, Copy, Debug, Default)]
pub(in crate::room) struct Defeats {
    /// The referee or more than half of the voters have reported these.
    pub(in crate::room) agreed: PlayerSet,
    /// Exactly half have reported these, as when one of two players denies its defeat. That is too
    /// little to rank a seat, and enough to deny it a forfeit.
    pub(in crate::room) contested: PlayerSet,
}

impl Defeats {
    /// Counts one report for each voter. Returns the defeats that have just been agreed.
    pub(super) fn count(&mut self, reports: impl Iterator<Item = PlayerSet> + Clone) -> PlayerSet {
        let reported = reports.clone().fold(PlayerSet::EMPTY, PlayerSet::union);
        let mut news = PlayerSet::EMPTY;
        for seat in reported.difference(self.agreed).iter() {
            let support = reports.clone().filter(|report| report.contains(seat)).count();
            match (2 * support).cmp(&reports.clone().count()) {
                std::cmp::Ordering::Greater => news.insert(seat),
                std::cmp::Ordering::Equal => self.contested.insert(seat),
                std::cmp::Ordering::Less => {}
            }
        }
        self.agreed = self.agreed.union(news);
        news
    }

    /// Takes the referee's report, which settles what was contested. Returns the new defeats.
    pub(super) fn rule(&mut self, report: PlayerSet) -> PlayerSet {
        let news = report.difference(self.agreed);
        *self = Self { agreed: self.agreed.union(news), contested: PlayerSet::EMPTY };
        news
    }
}
