//! Pairs the referees on standby with the rooms that want one.

use std::collections::{BTreeMap, BTreeSet, HashMap, VecDeque};
use std::time::Duration;

use tickloom_protocol::ConnectionId;

use crate::cluster::RefereeKind;
use crate::slots::RoomSlot;

/// A referee connects anew after each room that it is sent to, so its kind counts as available
/// for this long without one.
const ABSENCE: Duration = Duration::from_secs(10);
/// How long a room waits for another relay's referee before it asks the cluster again.
const ASK_AGAIN: Duration = Duration::from_secs(2);

#[derive(Default)]
pub(super) struct Referees {
    local: HashMap<RefereeKind, Standby>,
    /// The kinds that other relays have.
    remote: BTreeSet<RefereeKind>,
    /// The kinds that the rooms have been told are available.
    announced: BTreeSet<RefereeKind>,
    requests: BTreeMap<RoomSlot, Request>,
}

#[derive(Default)]
struct Standby {
    /// Oldest first.
    idle: VecDeque<ConnectionId>,
    seen_at: Duration,
}

struct Request {
    kind: RefereeKind,
    asked_cluster_at: Option<Duration>,
}

/// What a [review](Referees::review) has found to do.
#[derive(Debug, PartialEq, Eq)]
pub(super) enum Decision {
    /// Tell the rooms of this kind whether they can count on a referee.
    Announce { kind: RefereeKind, is_available: bool },
    /// Send a referee of this relay into a room.
    Assign { referee: ConnectionId, room: RoomSlot },
    /// Ask the other relays to send one.
    AskCluster { kind: RefereeKind, room: RoomSlot },
}

impl Referees {
    pub(super) fn is_available(&self, kind: &RefereeKind) -> bool {
        self.announced.contains(kind)
    }

    /// The kinds that this relay has, and how many referees of each are idle.
    pub(super) fn idle(&self) -> impl Iterator<Item = (&RefereeKind, usize)> {
        self.local.iter().map(|(kind, standby)| (kind, standby.idle.len()))
    }

    pub(super) fn stand_by(&mut self, kind: RefereeKind, id: ConnectionId) {
        self.local.entry(kind).or_default().idle.push_back(id);
    }

    pub(super) fn set_remote(&mut self, kinds: BTreeSet<RefereeKind>) {
        self.remote = kinds;
    }

    pub(super) fn request(&mut self, room: RoomSlot, kind: RefereeKind) {
        self.requests.insert(room, Request { kind, asked_cluster_at: None });
    }

    pub(super) fn cancel_request(&mut self, room: RoomSlot) {
        self.requests.remove(&room);
    }

    /// Takes the referee of this kind who has been idle for longest.
    pub(super) fn take(&mut self, kind: &RefereeKind) -> Option<ConnectionId> {
        self.local.get_mut(kind)?.idle.pop_front()
    }

    /// Forgets the referees who have left, and serves the requests that can be served.
    pub(super) fn review(
        &mut self,
        now: Duration,
        is_waiting: impl Fn(ConnectionId) -> bool,
    ) -> Vec<Decision> {
        self.local.retain(|_, standby| {
            standby.idle.retain(|&id| is_waiting(id));
            if !standby.idle.is_empty() {
                standby.seen_at = now;
            }
            now < standby.seen_at + ABSENCE
        });

        let available: BTreeSet<_> = self.local.keys().chain(&self.remote).cloned().collect();
        let announce = |kind: &RefereeKind| Decision::Announce {
            kind: kind.clone(),
            is_available: available.contains(kind),
        };
        let mut decisions: Vec<_> =
            self.announced.symmetric_difference(&available).map(announce).collect();
        self.announced = available;

        for (room, mut request) in std::mem::take(&mut self.requests) {
            if let Some(referee) = self.take(&request.kind) {
                decisions.push(Decision::Assign { referee, room });
                continue;
            }
            let may_ask = request.asked_cluster_at.is_none_or(|at| now >= at + ASK_AGAIN);
            if may_ask && self.remote.contains(&request.kind) {
                request.asked_cluster_at = Some(now);
                decisions.push(Decision::AskCluster { kind: request.kind.clone(), room });
            }
            self.requests.insert(room, request);
        }
        decisions
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const ROOM: RoomSlot = RoomSlot(3);

    fn dice() -> RefereeKind {
        RefereeKind("dice".into())
    }

    #[test]
    fn room_gets_a_referee_who_is_still_there_and_its_kind_outlasts_it() {
        let (mut referees, at) = (Referees::default(), Duration::from_secs);
        let [gone, present] = [1, 2].map(ConnectionId);
        referees.stand_by(dice(), gone);
        referees.stand_by(dice(), present);
        referees.request(ROOM, dice());
        let announce = |is_available| Decision::Announce { kind: dice(), is_available };
        let mut review = |seconds| referees.review(at(seconds), |id| id == present);
        assert_eq!(
            review(100),
            [announce(true), Decision::Assign { referee: present, room: ROOM }]
        );
        assert_eq!(review(109), []);
        assert_eq!(review(110), [announce(false)]);
    }

    #[test]
    fn cluster_is_asked_again_until_the_request_is_cancelled() {
        let (mut referees, at) = (Referees::default(), Duration::from_secs);
        referees.set_remote([dice()].into());
        referees.request(ROOM, dice());
        let ask = Decision::AskCluster { kind: dice(), room: ROOM };
        let asks = [0, 1, 2].map(|seconds| referees.review(at(seconds), |_| true).contains(&ask));
        assert_eq!(asks, [true, false, true]);
        referees.cancel_request(ROOM);
        assert_eq!(referees.review(at(9), |_| true), []);
    }
}
