//! Lets a connection in as a player, a spectator or a referee, or refuses it.

use std::time::Duration;

use super::peers::{Peer, PeerKind};
use super::roster::{Member, MemberId, Standing};
use super::{Room, Stage};
use crate::codec::Framed;
use crate::link::{Pace, Urgency};
use crate::wire::{Download, Farewell, Hello, Notification, OwnSeat, Role, Secret, Welcome};
use crate::{Arrival, ConnectionId, Features, PlayerId, PlayerSet, Presence};
use crate::{Refusal, RefusalReason, SeatKind, limits};

/// The most refused connections that a room keeps in order to tell them why.
const MAX_REFUSED: usize = 64;
/// The most referees in one room. A second can take over from one that hangs.
const MAX_REFEREES: usize = 2;

fn refuse<T>(reason: RefusalReason, detail: impl Into<String>) -> Result<T, Farewell> {
    Err(Refusal::new(reason, detail).into())
}

impl Room {
    /// Takes over a connection that has said hello, and seats it or tells it why not. Returns
    /// whether it is in.
    ///
    /// The host has checked its right to its role. `granted` names the seats that its token is for;
    /// without that it gets the lowest free ones. Whoever [holds a seat](Self::knows) needs no token.
    pub fn admit(&mut self, now: Duration, arrival: Arrival, granted: Option<PlayerSet>) -> bool {
        self.advance(now);
        let Arrival { id, link, hello } = arrival;
        let decision = match &hello {
            Some(hello) => self.classify(id, hello, granted).map(|kind| (kind, hello)),
            None => refuse(RefusalReason::Malformed, "the client has not said hello"),
        };
        let closing = self.peers.len() - self.peers.open().count();
        let index = self.peers.len();
        self.peers.push(Peer::new(id, link));
        match decision {
            Ok((kind, hello)) => {
                self.peers[index].kind = kind;
                self.peers[index].note_hello(hello);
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

    /// Whether `secret` is, or was, the key to a seat here.
    pub fn knows(&self, secret: &Secret) -> bool {
        self.roster.members().any(|(_, member)| member.secret == *secret)
    }

    fn classify(
        &mut self,
        id: ConnectionId,
        hello: &Hello,
        granted: Option<PlayerSet>,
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
                let member = match self.returning_member(hello, granted)? {
                    Some(member) => self.replace_connection(member, id).map(|()| member)?,
                    None => self.seat_newcomer(hello, usize::from(seats), granted)?,
                };
                self.update_member(member, hello);
                Ok(PeerKind::Player(member))
            }
        }
    }

    fn check_compatible(&self, hello: &Hello) -> Result<(), Farewell> {
        if matches!(self.stage, Stage::Closed { .. }) {
            return refuse(RefusalReason::RoomClosed, "the room has closed");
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
        if hello.resume.is_some_and(|offset| offset > self.log().len() as u64) {
            return refuse(RefusalReason::RoomClosed, "the relay has lost this match's log");
        }
        Ok(())
    }

    fn make_way_for_referee(&mut self) {
        let mut referees = self.peers.iter_mut().rev().filter(|peer| peer.is_referee());
        if let Some(oldest) = referees.nth(MAX_REFEREES - 1) {
            let refusal = Refusal::new(RefusalReason::Replaced, "another referee has taken over");
            oldest.link.close(Some(refusal.into()));
        }
    }

    /// The member that this client is, by its secret or by a token for the very same seats.
    fn returning_member(
        &self,
        hello: &Hello,
        granted: Option<PlayerSet>,
    ) -> Result<Option<MemberId>, Farewell> {
        let by_secret = self.roster.members().find(|(_, member)| member.secret == hello.secret);
        let by_token = || self.roster.holders().find(|(_, member)| Some(member.seats) == granted);
        match by_secret.or_else(by_token) {
            Some((_, Member { standing: Standing::Gone(presence), .. })) => {
                Err(Farewell::Removed { presence: *presence })
            }
            Some((id, _)) => Ok(Some(id)),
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

    fn seat_newcomer(
        &mut self,
        hello: &Hello,
        count: usize,
        granted: Option<PlayerSet>,
    ) -> Result<MemberId, Farewell> {
        if self.result().is_some() || !self.sequencer.is_open() {
            return refuse(RefusalReason::RoomClosed, "the match is over");
        }
        let free = self.free_seats();
        let seats = granted.unwrap_or_else(|| free.iter().copied().take(count).collect());
        if granted.is_none() && seats.len() < count {
            let detail = format!("{count} seats were asked for, and {} are free", free.len());
            return refuse(RefusalReason::RoomFull, detail);
        }
        if seats.is_empty() || !seats.iter().all(|seat| free.contains(&seat)) {
            return refuse(RefusalReason::SeatTaken, format!("seats {seats:?} are not all free"));
        }

        self.log_presence(seats, Presence::Joined);
        Ok(self.roster.add(Member::new(self.now, hello.secret, seats)))
    }

    /// The seats that a newcomer can take, those that the match waits for first.
    fn free_seats(&self) -> Vec<PlayerId> {
        let held = self.roster.held_seats();
        let vacant = |kind| self.header.setup.seats_of_kind(kind).difference(held);
        let required = vacant(SeatKind::Required).iter().filter(|_| self.is_in_lobby());
        let open = vacant(SeatKind::DropIn).difference(self.voting.defeats().agreed).iter();
        required.chain(open.filter(|&seat| self.sequencer.is_ready_for_newcomer(seat))).collect()
    }

    fn update_member(&mut self, id: MemberId, hello: &Hello) {
        let (horizon, member) = (self.horizon(), &mut self.roster[id]);
        (member.secret, member.features) = (hello.secret, hello.features);
        member.device = hello.device.clone();
        member.keeps_pace = false;
        // The client repeats its promise, unless it is a new process and never gave it.
        member.promise = member.promise.min(horizon - 1);
        self.voting.admit(id, hello.features.contains(Features::RERUN));
        self.checkpoint.require();
    }

    fn welcome(&mut self, index: usize, hello: &Hello) {
        let peer = &self.peers[index];
        let (member, is_fresh) = (peer.member(), hello.resume.is_none());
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
        });
        let mut frame = Vec::new();
        Download::Welcome { welcome }.put_frame(&mut frame);

        let link = &mut self.peers[index].link;
        link.set_pace(Pace::room(&self.header));
        link.send_bulk(frame.into());
        if member.is_some() && self.roster.allowance_of(seats).is_zero() {
            link.send(&Notification::AllowanceSpent, Urgency::Lazy);
        }
        if let Some(member) = member.filter(|_| is_fresh && !self.resumes_download(index)) {
            self.voting.note_load(member);
        }
        match (snapshot, hello.resume) {
            (Some(at_least), _) => self.request_snapshot(index, at_least),
            (None, Some(offset)) => self.peers[index].cursor = Some(offset as usize),
            (None, None) => self.start_reader(index, self.header.first_tick(), 0),
        }
    }
}
