//! Who holds which seats, and whether they are there. A member outlives its connections.

use std::collections::BTreeMap;
use std::time::Duration;

use crate::wire::{Device, Secret};
use crate::{Features, Header, PlayerId, PlayerSet, Presence, Throttle, Tick, limits};

/// The most departed members that are remembered, where players drop in and out.
const MAX_GONE: usize = 256;

/// Members are numbered in the order in which they joined.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct MemberId(u64);

impl MemberId {
    pub(super) const FIRST: Self = Self(0);

    pub(super) fn successor(self) -> Self {
        Self(self.0 + 1)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Standing {
    Present,
    /// Its seats have been held for this long, on the match's clock.
    Away(Duration),
    /// It is remembered, so that it can be told why when it comes back.
    Gone(Presence),
}

/// The holder of one secret: any number of seats, and one vote.
#[derive(Debug)]
pub(super) struct Member {
    pub(super) secret: Secret,
    pub(super) seats: PlayerSet,
    pub(super) device: Device,
    pub(super) features: Features,
    pub(super) standing: Standing,
    pub(super) heard_at: Duration,
    /// It has the final state.
    pub(super) done: bool,
    /// No further command of its seats asks for this tick or an earlier one.
    pub(super) promise: Tick,
    /// In lockstep, whether it has caught up since it last came, so that waiting for it makes sense.
    pub(super) keeps_pace: bool,
    pub(super) commands: Throttle,
    pub(super) requests: Throttle,
}

impl Member {
    pub(super) fn new(now: Duration, secret: Secret, seats: PlayerSet) -> Self {
        Self {
            secret,
            seats,
            device: Device::default(),
            features: Features::empty(),
            standing: Standing::Present,
            heard_at: now,
            done: false,
            promise: Tick::ZERO,
            keeps_pace: false,
            commands: Throttle::default(),
            requests: Throttle::default(),
        }
    }

    pub(super) fn holds_seats(&self) -> bool {
        !matches!(self.standing, Standing::Gone(_))
    }

    pub(super) fn is_present(&self) -> bool {
        self.standing == Standing::Present
    }

    pub(super) fn is_silent(&self, now: Duration) -> bool {
        now >= self.heard_at + limits::AWAY_AFTER
    }

    /// The seat that speaks for it.
    pub(super) fn first_seat(&self) -> PlayerId {
        self.seats.first().unwrap_or_default()
    }
}

#[derive(Debug)]
pub(super) struct Roster {
    members: BTreeMap<MemberId, Member>,
    next_id: MemberId,
    allowance: Duration,
    /// How long each seat has held the others up. It stays with the seat, so that coming back as a
    /// stranger gains nothing.
    spent: Vec<Duration>,
}

impl Roster {
    pub(super) fn new(header: &Header) -> Self {
        Self {
            members: BTreeMap::new(),
            next_id: MemberId::FIRST,
            allowance: header.rules.allowance,
            spent: vec![Duration::ZERO; header.setup.player_count()],
        }
    }

    pub(super) fn add(&mut self, member: Member) -> MemberId {
        let mut gone = self.members.iter().rev().filter(|(_, member)| !member.holds_seats());
        if let Some((&oldest, _)) = gone.nth(MAX_GONE) {
            self.members.remove(&oldest);
        }
        let id = self.next_id;
        self.next_id = id.successor();
        self.members.insert(id, member);
        id
    }

    /// Forgets a member that has left the lobby.
    pub(super) fn forget(&mut self, id: MemberId) {
        self.members.remove(&id);
    }

    /// Whether members have come, and all been forgotten.
    pub(super) fn is_deserted(&self) -> bool {
        self.next_id != MemberId::FIRST && self.members.is_empty()
    }

    /// Everyone, from the first to join, those who have gone included.
    pub(super) fn members(&self) -> impl DoubleEndedIterator<Item = (MemberId, &Member)> + Clone {
        self.members.iter().map(|(&id, member)| (id, member))
    }

    /// The members who hold seats, whether present or away.
    pub(super) fn holders(&self) -> impl Iterator<Item = (MemberId, &Member)> + Clone {
        self.members().filter(|(_, member)| member.holds_seats())
    }

    /// The first holder from `id` on, for a caller that changes the room as it goes.
    pub(super) fn holder_from(&self, id: MemberId) -> Option<MemberId> {
        self.members.range(id..).find(|(_, member)| member.holds_seats()).map(|(&id, _)| id)
    }

    /// The seats of the holders for whom `is_included` is true.
    pub(super) fn seats_where(&self, is_included: impl Fn(MemberId, &Member) -> bool) -> PlayerSet {
        let included = self.holders().filter(|&(id, member)| is_included(id, member));
        included.fold(PlayerSet::EMPTY, |seats, (_, member)| seats.union(member.seats))
    }

    pub(super) fn held_seats(&self) -> PlayerSet {
        self.seats_where(|_, _| true)
    }

    /// Notes that a member was heard. Returns whether it had been away.
    pub(super) fn hear(&mut self, id: MemberId, now: Duration) -> bool {
        let member = &mut self[id];
        member.heard_at = now;
        let was_away = matches!(member.standing, Standing::Away(_));
        if was_away {
            member.standing = Standing::Present;
        }
        was_away
    }

    /// How much longer the holder of `seats` may hold the others up.
    pub(super) fn allowance_of(&self, seats: PlayerSet) -> Duration {
        let spent = seats.iter().map(|seat| self.spent[seat.index()]).sum();
        (self.allowance * seats.len() as u32).saturating_sub(spent)
    }

    /// Takes `time` from the allowance of each member whose first seat is among `seats`. Returns the
    /// members who have just spent the last of theirs.
    pub(super) fn draw_allowance(&mut self, seats: PlayerSet, time: Duration) -> Vec<MemberId> {
        let mut exhausted = Vec::new();
        let mut next = MemberId::FIRST;
        while let Some(id) = self.holder_from(next) {
            next = id.successor();
            let (own, first) = (self[id].seats, self[id].first_seat());
            let left = self.allowance_of(own);
            if seats.contains(first) && !left.is_zero() {
                let mut owed = time;
                for spent in own.iter().map(|seat| seat.index()) {
                    let part = owed.min(self.allowance - self.spent[spent]);
                    (self.spent[spent], owed) = (self.spent[spent] + part, owed - part);
                }
                exhausted.extend((time >= left).then_some(id));
            }
        }
        exhausted
    }

    /// What each seat has spent of its allowance.
    pub(super) fn spent(&self) -> &[Duration] {
        &self.spent
    }

    pub(super) fn restore_spent(&mut self, seat: PlayerId, spent: Duration) {
        if let Some(stored) = self.spent.get_mut(seat.index()) {
            *stored = spent.min(self.allowance);
        }
    }

    /// Whether a lockstep match waits for this member's promises.
    pub(super) fn is_waited_for(&self, member: &Member) -> bool {
        member.is_present() && member.keeps_pace && !self.allowance_of(member.seats).is_zero()
    }
}

const IS_KNOWN: &str = "a member is forgotten only once nothing names it";

impl std::ops::Index<MemberId> for Roster {
    type Output = Member;

    fn index(&self, id: MemberId) -> &Member {
        self.members.get(&id).expect(IS_KNOWN)
    }
}

impl std::ops::IndexMut<MemberId> for Roster {
    fn index_mut(&mut self, id: MemberId) -> &mut Member {
        self.members.get_mut(&id).expect(IS_KNOWN)
    }
}
