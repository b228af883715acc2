//! Who holds which seats, and whether they are there. A member outlives its connections.

use std::collections::BTreeMap;
use std::time::Duration;

use crate::codec::wire_struct;
use crate::wire::{Device, Readiness, Secret};
use crate::{Features, Header, Locks, PlayerId, PlayerSet, Presence, Throttle, Tick, limits};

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

/// Who a member is, and what it may do.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Profile {
    pub(super) name: String,
    /// Its account.
    pub(super) subject: Option<String>,
    pub(super) locks: Locks,
    /// It was made the owner. If no holder was, the first to join owns the room.
    pub(super) is_owner: bool,
}

wire_struct!(Profile { name, subject, locks, is_owner });

/// The holder of one secret: any number of seats, and one vote.
#[derive(Debug)]
pub(super) struct Member {
    pub(super) secret: Secret,
    pub(super) seats: PlayerSet,
    pub(super) profile: Profile,
    pub(super) device: Device,
    pub(super) features: Features,
    pub(super) standing: Standing,
    pub(super) heard_at: Duration,
    /// It has agreed to the lobby's present terms.
    pub(super) is_ready: bool,
    /// It says how much it has `loaded`, in percent. Other clients count as loaded once they connect.
    pub(super) loads: bool,
    pub(super) loaded: u8,
    /// It has the final state.
    pub(super) done: bool,
    /// It has left after the end, which costs it nothing.
    pub(super) has_left: bool,
    pub(super) wants_rematch: bool,
    /// No further command of its seats asks for this tick or an earlier one.
    pub(super) promise: Tick,
    /// Whether it has caught up since it last came, so that waiting for it makes sense.
    pub(super) keeps_pace: bool,
    pub(super) commands: Throttle,
    pub(super) requests: Throttle,
}

impl Member {
    pub(super) fn new(now: Duration, secret: Secret, seats: PlayerSet) -> Self {
        Self {
            secret,
            seats,
            profile: Profile::default(),
            device: Device::default(),
            features: Features::empty(),
            standing: Standing::Present,
            heard_at: now,
            is_ready: false,
            loads: false,
            loaded: 0,
            done: false,
            has_left: false,
            wants_rematch: false,
            promise: Tick::ZERO,
            keeps_pace: false,
            commands: Throttle::default(),
            requests: Throttle::default(),
        }
    }

    /// The same player, in the room of a rematch.
    pub(super) fn for_next_round(&self, now: Duration) -> Self {
        let (profile, device, features) =
            (self.profile.clone(), self.device.clone(), self.features);
        Self { profile, device, features, ..Self::new(now, self.secret, self.seats) }
    }

    pub(super) fn has_loaded(&self) -> bool {
        self.loaded == Readiness::LOADED
    }

    /// Whether it is still around after the match.
    pub(super) fn stays(&self, now: Duration) -> bool {
        !self.has_left && now <= self.heard_at + limits::CONNECTION_IDLE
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

/// Goes through the holders in order, for a caller that changes the room on the way.
pub(super) struct Walk(MemberId);

impl Walk {
    pub(super) fn next(&mut self, roster: &Roster) -> Option<MemberId> {
        let (&id, _) = roster.members.range(self.0..).find(|(_, member)| member.holds_seats())?;
        self.0 = id.successor();
        Some(id)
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

    pub(super) fn walk(&self) -> Walk {
        Walk(MemberId::FIRST)
    }

    pub(super) fn holder_of(&self, seat: PlayerId) -> Option<MemberId> {
        self.holders().find(|(_, member)| member.seats.contains(seat)).map(|(id, _)| id)
    }

    /// The holders, and those who have gone if nobody has had any of their seats since.
    pub(super) fn last_holders(&self) -> impl Iterator<Item = (MemberId, &Member)> {
        let mut later = PlayerSet::EMPTY;
        self.members().rev().filter(move |(_, member)| {
            let is_last = member.seats.intersection(later).is_empty();
            later = later.union(member.seats);
            is_last
        })
    }

    /// When the owner leaves, the room passes to whoever has been in it for longest.
    pub(super) fn owner(&self) -> Option<MemberId> {
        let appointed = self.holders().find(|(_, member)| member.profile.is_owner);
        appointed.or(self.holders().next()).map(|(id, _)| id)
    }

    pub(super) fn set_owner(&mut self, owner: MemberId) {
        self.members.iter_mut().for_each(|(&id, member)| member.profile.is_owner = id == owner);
    }

    /// Nobody has agreed to new terms, or loaded their match.
    pub(super) fn clear_readiness(&mut self) {
        self.members.values_mut().for_each(|member| (member.is_ready, member.loaded) = (false, 0));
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
        let mut holders = self.walk();
        while let Some(id) = holders.next(self) {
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
