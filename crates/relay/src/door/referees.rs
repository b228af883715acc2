//! Referees who stand by, and the rooms that wait for one.

use std::collections::{BTreeMap, BTreeSet, HashMap, VecDeque};
use std::time::Duration;

use tickloom_protocol::ConnectionId;
use tickloom_protocol::wire::Farewell;

use super::Door;
use crate::cluster::{Bench, Question};
use crate::shard::Order;
use crate::slots::RoomSlot;

/// A referee connects anew after each case that it takes, so it counts as there for this long.
const ABSENCE: Duration = Duration::from_secs(10);
/// How long a room waits for one relay's referee before it asks the cluster again.
const ASK_AGAIN: Duration = Duration::from_secs(2);

#[derive(Default)]
pub(super) struct Referees {
    here: HashMap<Bench, Standby>,
    /// The benches that other relays have referees for.
    pub(super) elsewhere: BTreeSet<Bench>,
    /// What the rooms have been told.
    available: BTreeSet<Bench>,
    /// The rooms that wait, with when the cluster was last asked.
    wishes: BTreeMap<RoomSlot, Option<Duration>>,
}

#[derive(Default)]
struct Standby {
    idle: VecDeque<ConnectionId>,
    seen_at: Duration,
}

impl Referees {
    pub(super) fn is_available(&self, bench: &Bench) -> bool {
        self.available.contains(bench)
    }

    pub(super) fn idle(&self) -> usize {
        self.here.values().map(|standby| standby.idle.len()).sum()
    }

    pub(super) fn forget_wish(&mut self, room: RoomSlot) {
        self.wishes.remove(&room);
    }

    fn take(&mut self, bench: &Bench) -> Option<ConnectionId> {
        self.here.get_mut(bench)?.idle.pop_front()
    }
}

impl Door {
    pub(super) fn stand_by(&mut self, id: ConnectionId) {
        let Some(hello) = self.crew.home.hello(id) else { return };
        let bench = Bench::of(&hello.game, hello.device.fingerprint);
        self.referees.here.entry(bench).or_default().idle.push_back(id);
        self.review_referees();
    }

    pub(super) fn call_referee(&mut self, room: RoomSlot) {
        self.referees.wishes.insert(room, None);
        self.review_referees();
    }

    /// Sends a referee to another relay's room. If none is left, that relay asks again.
    pub(super) fn lend_referee(&mut self, bench: &Bench, url: String, room: String) {
        self.review_referees();
        if let Some(id) = self.referees.take(bench) {
            let redirect = Farewell::Redirect { url: Some(url), room: Some(room), token: None };
            self.crew.home.dismiss(id, redirect);
        }
    }

    pub(super) fn review_referees(&mut self) {
        let now = self.crew.home.now;
        self.referees.here.retain(|_, standby| {
            standby.idle.retain(|&id| self.crew.home.hello(id).is_some());
            standby.seen_at = if standby.idle.is_empty() { standby.seen_at } else { now };
            now < standby.seen_at + ABSENCE
        });
        self.announce_referees();

        for (room, asked_at) in self.referees.wishes.clone() {
            let listing = self.directory.get(room);
            if let Some(id) = self.referees.take(&listing.bench) {
                self.send_in(id, room, Ok(None));
            } else if self.referees.elsewhere.contains(&listing.bench)
                && asked_at.is_none_or(|at| now >= at + ASK_AGAIN)
            {
                self.tell_cluster(|| {
                    Question::Referee(listing.bench.clone(), listing.name.clone())
                });
                self.referees.wishes.insert(room, Some(now));
            }
        }
        let benches = self.referees.here.iter();
        let idle = benches.map(|(bench, standby)| (bench.clone(), standby.idle.len()));
        self.tell_cluster(|| Question::Benches(idle.collect()));
    }

    fn announce_referees(&mut self) {
        let Referees { here, elsewhere, available, .. } = &mut self.referees;
        let before =
            std::mem::replace(available, here.keys().chain(&*elsewhere).cloned().collect());
        for bench in before.symmetric_difference(available) {
            for (slot, listing) in self.directory.iter().filter(|(_, it)| it.bench == *bench) {
                let order = Order::RefereeAvailable(slot, available.contains(bench));
                self.crew.order(listing.shard, order);
            }
        }
    }
}
