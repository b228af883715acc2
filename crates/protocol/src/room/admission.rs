//! Lets a connection in as a player, a spectator or a referee, or refuses it.

use std::time::Duration;

use super::peers::{Briefed, Peer, PeerKind};
use super::roster::{Member, MemberId, Profile, Standing};
use super::starting::kicked;
use super::{Pass, Room, Stage};
use crate::codec::Framed;
use crate::link::{Pace, Urgency};
use crate::wire::{Download, Farewell, Hello, Notification, OwnSeat, Readiness};
use crate::wire::{Role, Secret, Welcome};
use crate::{Arrival, ConnectionId, Features, Locks, PlayerSet, Presence};
use crate::{Refusal, RefusalReason, Setup, display_name, limits};

/// The most refused connections that a room keeps in order to tell them why.
const MAX_REFUSED: usize = 64;
/// The most referees in one room. A second can take over from one that hangs.
const MAX_REFEREES: usize = 2;
/// The most spectators and referees whose secrets are remembered.
const MAX_ONLOOKERS: usize = 2 * limits::SPECTATORS;

fn refuse<T>(reason: RefusalReason, detail: impl Into<String>) -> Result<T, Farewell> {
    Err(Refusal::new(reason, detail).into())
}

fn name_of(hello: &Hello, pass: &Pass) -> String {
    display_name(pass.name.as_ref().unwrap_or(&hello.wishes.0.name))
}

fn profile_of(hello: &Hello, pass: &Pass) -> Profile {
    let (name, subject) = (name_of(hello, pass), pass.subject.clone());
    Profile { name, subject, locks: pass.locks, is_owner: false }
}

impl Room {
    /// Takes over a connection that has said hello, and seats it or tells it why not. Returns
    /// whether it is in.
    ///
    /// The host has checked its right to its role, and `pass` is what else its token says. Whoever
    /// [holds a seat](Self::knows) needs no token.
    pub fn admit(&mut self, now: Duration, arrival: Arrival, pass: &Pass) -> bool {
        self.advance(now);
        let Arrival { id, link, hello } = arrival;
        let decision = match &hello {
            Some(hello) => self.classify(id, hello, pass).map(|kind| (kind, hello)),
            None => refuse(RefusalReason::Malformed, "the client has not said hello"),
        };
        let closing = self.peers.len() - self.peers.open().count();
        let index = self.peers.len();
        self.peers.push(Peer::new(id, link));
        match decision {
            Ok((kind, hello)) => {
                self.peers[index].kind = kind;
                self.peers[index].note_hello(hello);
                if self.peers[index].member().is_none() {
                    self.peers[index].name = name_of(hello, pass);
                    self.remember_onlooker(hello.secret);
                }
                self.welcome(index, hello);
                self.hear(index);
                self.judge(true);
                true
            }
            Err(farewell) => {
                self.peers[index].link.close((closing < MAX_REFUSED).then_some(farewell));
                false
            }
        }
    }

    /// Why a room that was just made on this player's terms would refuse it. The host then does not
    /// open the room, or those terms would bind the players who come next.
    pub fn check_creator(&self, hello: &Hello, pass: &Pass) -> Result<(), Farewell> {
        self.check_compatible(hello)?;
        self.loadout_of(hello, pass)?;
        if let Role::Player { seats } = hello.role {
            self.choose_seats(hello, pass, &name_of(hello, pass), seats.into())?;
        }
        Ok(())
    }

    /// Whether `secret` is, or was, the key to a seat here.
    pub fn knows(&self, secret: &Secret) -> bool {
        self.roster.members().any(|(_, member)| member.secret == *secret)
    }

    /// The seats that `secret` is the key to.
    pub fn seats_of(&self, secret: &Secret) -> PlayerSet {
        self.roster.seats_where(|_, member| member.secret == *secret)
    }

    fn remember_onlooker(&mut self, secret: Secret) {
        self.onlookers.retain(|known| *known != secret);
        if self.onlookers.len() == MAX_ONLOOKERS {
            self.onlookers.pop_front();
        }
        self.onlookers.push_back(secret);
    }

    fn classify(
        &mut self,
        id: ConnectionId,
        hello: &Hello,
        pass: &Pass,
    ) -> Result<PeerKind, Farewell> {
        self.check_compatible(hello)?;
        let count = |is: fn(&Peer) -> bool| self.peers.iter().filter(|peer| is(peer)).count();
        match hello.role {
            Role::Spectator if count(Peer::is_spectator) >= limits::SPECTATORS => {
                refuse(RefusalReason::RoomFull, "the room has no space for another spectator")
            }
            Role::Spectator => Ok(PeerKind::Spectator),
            Role::Referee => {
                self.make_way_for_referee();
                self.set_referee_available(true);
                Ok(PeerKind::Referee(hello.device.clone()))
            }
            Role::Player { seats } => {
                let member = match self.returning_member(hello, pass)? {
                    Some(member) => self.replace_connection(member, id).map(|()| member)?,
                    None => self.seat_newcomer(hello, usize::from(seats), pass)?,
                };
                self.update_member(member, hello, pass);
                Ok(PeerKind::Player(member))
            }
        }
    }

    fn check_compatible(&self, hello: &Hello) -> Result<(), Farewell> {
        if let Stage::Closed { refusal, .. } = &self.stage {
            return Err(refusal.clone().into());
        }
        self.header.game.check_build(&hello.game)?;
        hello.features.check_client(self.header.needs())?;
        let (ours, theirs) = (self.header.fingerprint, hello.device.fingerprint);
        if ours != theirs {
            let detail = format!(
                "the room's arithmetic fingerprint is {ours:016x}; this machine's is {theirs:016x}"
            );
            return refuse(RefusalReason::Fingerprint, detail);
        }
        let is_past_the_log = |offset| offset > self.log().len() as u64;
        if hello.round > self.round || self.place_in_log(hello).is_some_and(is_past_the_log) {
            return refuse(RefusalReason::RoomClosed, "the relay has lost this match's log");
        }
        Ok(())
    }

    /// Where a client reads on. One that comes from the match before this rematch begins afresh.
    fn place_in_log(&self, hello: &Hello) -> Option<u64> {
        hello.resume.filter(|_| hello.round == self.round)
    }

    fn make_way_for_referee(&mut self) {
        let mut referees = self.peers.iter_mut().rev().filter(|peer| peer.is_referee());
        if let Some(oldest) = referees.nth(MAX_REFEREES - 1) {
            let refusal = Refusal::new(RefusalReason::Replaced, "another referee has taken over");
            oldest.link.close(Some(refusal.into()));
        }
    }

    /// The member that this client is, by its secret, or by a token for its very seats or its account.
    fn returning_member(&self, hello: &Hello, pass: &Pass) -> Result<Option<MemberId>, Farewell> {
        let by_secret = self.roster.members().find(|(_, member)| member.secret == hello.secret);
        let is_same = |(_, member): &(_, &Member)| match member.standing {
            Standing::Gone(Presence::Evicted(_)) => {
                pass.subject.is_some() && pass.subject == member.profile.subject
            }
            Standing::Gone(_) => false,
            _ => pass.is_for(hello, member.seats, member.profile.subject.as_deref()),
        };
        match by_secret.or_else(|| self.roster.members().rfind(is_same)) {
            Some((_, Member { standing: Standing::Gone(presence), .. })) => {
                Err(Farewell::Removed { presence: *presence })
            }
            Some((id, member)) => self.send_on(member).map_or(Ok(Some(id)), Err),
            None if hello.resume.is_some() => {
                refuse(RefusalReason::SeatLost, "this client has no seat here to come back to")
            }
            None => Ok(None),
        }
    }

    fn replace_connection(&mut self, member: MemberId, id: ConnectionId) -> Result<(), Farewell> {
        let replaced = Refusal::new(RefusalReason::Replaced, "a newer connection has the seat");
        match self.peers.of_mut(member) {
            Some(other) if other.id > id => return Err(replaced.into()),
            Some(older) => older.link.close(Some(replaced.into())),
            None => {}
        }
        Ok(())
    }

    fn loadout_of<'a>(
        &self,
        hello: &'a Hello,
        pass: &'a Pass,
    ) -> Result<Option<&'a Vec<u8>>, Farewell> {
        let wished = hello.wishes.0.loadout.as_ref();
        let loadout =
            pass.loadout.as_ref().or(wished.filter(|_| !pass.locks.contains(Locks::LOADOUT)));
        if loadout.is_some() && !self.header.rules.lobby {
            let detail = "the room has no lobby, so it takes no loadout; give it the rule `lobby`";
            return refuse(RefusalReason::Malformed, detail);
        }
        Ok(loadout)
    }

    fn seat_newcomer(
        &mut self,
        hello: &Hello,
        count: usize,
        pass: &Pass,
    ) -> Result<MemberId, Farewell> {
        if self.result().is_some() || !self.sequencer.is_open() {
            return refuse(RefusalReason::RoomClosed, "the match is over");
        } else if self.lobby.is_banned(hello.secret, &pass.subject) {
            return Err(kicked().into());
        }
        let loadout = self.loadout_of(hello, pass)?;
        let profile = profile_of(hello, pass);
        let seats = self.choose_seats(hello, pass, &profile.name, count)?;

        let id = self.roster.add(Member { profile, ..Member::new(self.now, hello.secret, seats) });
        if pass.is_owner {
            self.roster.set_owner(id);
        }
        if let Some(loadout) =
            loadout.filter(|_| self.are_terms_open() && self.header.saved.is_none())
        {
            let equip =
                |setup: Setup, seat| setup.with_seat(seat, |it| it.with_loadout(&**loadout));
            self.revise(seats.iter().fold(self.header.setup.clone(), equip), None);
        }
        self.log_arrival(id);
        Ok(id)
    }

    fn update_member(&mut self, id: MemberId, hello: &Hello, pass: &Pass) {
        let (rules, has_started) = (&self.header.rules, !self.is_in_lobby());
        let loads = hello.wishes.0.loads || rules.lobby || rules.load_time.is_some();
        let (horizon, member) = (self.horizon(), &mut self.roster[id]);
        if member.secret != hello.secret {
            member.profile =
                Profile { is_owner: member.profile.is_owner, ..profile_of(hello, pass) };
        }
        // The client says again how ready it is, unless it is a new process and is not.
        (member.is_ready, member.loads, member.has_left) =
            (has_started && member.is_ready, loads, false);
        member.loaded = if loads { 0 } else { Readiness::LOADED };
        (member.secret, member.features) = (hello.secret, hello.features);
        member.device = hello.device.clone();
        member.keeps_pace = false;
        // The client repeats its promise, unless it is a new process and never gave it.
        member.promise = member.promise.min(horizon - 1);
        self.voting.admit(id, hello.features.contains(Features::RERUN));
        self.note_roster_change();
    }

    fn welcome(&mut self, index: usize, hello: &Hello) {
        let peer = &self.peers[index];
        let (member, is_fresh) = (peer.member(), self.place_in_log(hello).is_none());
        // A referee takes nobody's word for a state.
        let snapshot = self.fresh_enough(peer).filter(|_| is_fresh && !peer.is_referee());
        let seats = member.map_or(PlayerSet::EMPTY, |id| self.roster[id].seats);
        let own_seat = |player| OwnSeat { player, logged: self.sequencer.commands_of(player) };
        let welcome = Box::new(Welcome {
            room: self.name.clone(),
            header: is_fresh.then(|| self.header.clone()),
            seats: seats.iter().map(own_seat).collect(),
            snapshot_follows: snapshot.is_some(),
            features: Features::all(),
            round: self.round,
        });
        let mut frame = Vec::new();
        Download::Welcome { welcome }.put_frame(&mut frame);

        let briefed = Briefed { version: None, revision: self.lobby.revision() };
        self.peers[index].briefed = hello.features.contains(Features::LOBBY).then_some(briefed);
        let link = &mut self.peers[index].link;
        link.set_pace(Pace::room(&self.header));
        link.send_bulk(frame.into());
        if member.is_some() && self.roster.allowance_of(seats).is_zero() {
            link.send(&Notification::AllowanceSpent, Urgency::Lazy);
        }
        if let Some(member) = member.filter(|_| is_fresh && !self.resumes_download(index)) {
            self.voting.note_load(member);
        }
        match (snapshot, self.place_in_log(hello)) {
            (Some(at_least), _) => self.request_snapshot(index, at_least),
            (None, Some(offset)) => self.peers[index].cursor = Some(offset as usize),
            (None, None) => self.start_reader(index, self.header.first_tick(), 0),
        }
    }
}
