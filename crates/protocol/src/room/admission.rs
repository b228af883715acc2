//! Lets a connection in as a player, a spectator or a referee, or refuses it.

use std::time::Duration;

use super::member::{Member, MemberId, Standing};
use super::peer::{Part, Peer, Wish};
use super::{Room, Stage};
use crate::codec::Framed;
use crate::link::Pace;
use crate::wire::{Download, Farewell, Hello, OwnSeat, Role, Secret, Welcome};
use crate::{Arrival, ConnectionId, Features, PlayerId, PlayerSet, Presence};
use crate::{Refusal, RefusalReason, SeatKind, Tick, limits};

/// The most refused connections that a room keeps in order to tell them why.
const MAX_STRANGERS: usize = 64;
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
        let mut peer = Peer::new(id, link, Part::Stranger);
        let decision = match &hello {
            Some(hello) => self.find_part(id, hello, granted).map(|part| (part, hello)),
            None => refuse(RefusalReason::Malformed, "the client has not said hello"),
        };
        let admitted = decision.is_ok();
        match decision {
            Ok((part, hello)) => {
                peer.part = part;
                self.welcome(&mut peer, hello);
            }
            Err(farewell) => {
                let closing = self.peers.iter().filter(|peer| !peer.is_open()).count();
                peer.link.close((closing < MAX_STRANGERS).then_some(farewell));
            }
        }
        self.peers.push(peer);
        if admitted {
            self.hear(self.peers.len() - 1);
            self.start_if_full();
            self.watch_donations();
        }
        admitted
    }

    /// Whether `secret` is, or was, the key to a seat here.
    pub fn knows(&self, secret: &Secret) -> bool {
        self.members.values().any(|member| member.secret == *secret)
    }

    fn find_part(
        &mut self,
        id: ConnectionId,
        hello: &Hello,
        granted: Option<PlayerSet>,
    ) -> Result<Part, Farewell> {
        self.check_compatible(hello)?;
        let count = |is: fn(&Peer) -> bool| self.peers.iter().filter(|peer| is(peer)).count();
        match hello.role {
            Role::Spectator if count(Peer::is_spectator) >= limits::SPECTATORS => {
                refuse(RefusalReason::RoomFull, "the room has no space for another spectator")
            }
            Role::Spectator => Ok(Part::Spectator),
            Role::Referee => {
                self.make_way_for_referee();
                Ok(Part::Referee(hello.device.clone()))
            }
            Role::Player { seats } => {
                let member = match self.returning_member(hello, granted)? {
                    Some(member) => self.replace_connection(member, id).map(|()| member)?,
                    None => self.seat_newcomer(hello, usize::from(seats), granted)?,
                };
                self.update_member(member, hello);
                Ok(Part::Player(member))
            }
        }
    }

    fn check_compatible(&self, hello: &Hello) -> Result<(), Farewell> {
        if matches!(self.stage, Stage::Closed { .. }) {
            return refuse(RefusalReason::RoomClosed, "the room has closed");
        }
        Refusal::compare_games(&self.header.game, &hello.game)?;
        hello.features.check_client(self.header.needs())?;
        let (ours, theirs) = (self.header.fingerprint, hello.device.fingerprint);
        if ours != theirs {
            let detail = format!(
                "the room's arithmetic fingerprint is {ours:016x}; this machine's is {theirs:016x}"
            );
            return refuse(RefusalReason::Fingerprint, detail);
        }
        if hello.resume.is_some_and(|offset| offset > self.log.len() as u64) {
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
        let by_secret = self.members.iter().find(|(_, member)| member.secret == hello.secret);
        let by_token = || self.holders().find(|(_, member)| Some(member.seats) == granted);
        match by_secret.map(|(&id, member)| (id, member)).or_else(by_token) {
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
        match self.peer_of(member).map(|index| &mut self.peers[index]) {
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
        if self.result().is_some() {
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

        let mut member = Member::new(self.now, hello.secret, seats, self.header.rules.allowance);
        member.record.voted = self.sealed;
        for record in seats.iter().map(|seat| &self.seats[seat.index()]) {
            member.log_bytes += record.log_bytes;
            member.allowance = member.allowance.saturating_sub(record.allowance_spent);
        }
        let id = self.add_member(member);
        if self.is_playing() {
            self.log_presence(id, Presence::Joined);
        }
        Ok(id)
    }

    /// The seats that a newcomer can take, those that the match waits for first.
    fn free_seats(&self) -> Vec<PlayerId> {
        let in_lobby = matches!(self.stage, Stage::Lobby { .. });
        let required = if in_lobby { self.missing_seats() } else { PlayerSet::EMPTY };
        // A seat is free once its last holder's departure is final, if it has any log left.
        let is_free = |seat: &PlayerId| {
            let record = &self.seats[seat.index()];
            record.floor() <= self.sealed && record.log_bytes < self.log_share()
        };
        required.iter().chain(self.vacant_seats(SeatKind::DropIn).iter().filter(is_free)).collect()
    }

    fn update_member(&mut self, id: MemberId, hello: &Hello) {
        let member = self.member_mut(id);
        let changed = member.secret != hello.secret;
        member.secret = hello.secret;
        member.device = hello.device.clone();
        member.keeps_pace = false;
        if hello.resume.is_none() {
            member.record.reached = Tick::ZERO;
        }
        self.seating_changed |= changed;
    }

    fn welcome(&self, peer: &mut Peer, hello: &Hello) {
        // A referee takes nobody's word for a state.
        let wish = (hello.resume.is_none() && !peer.is_referee()).then(|| self.fresh_enough(peer));
        peer.wish = wish.flatten().map(|at_least| Wish::new(self.now, at_least));
        peer.cursor = peer.wish.is_none().then(|| hello.resume.unwrap_or(0) as usize);

        let seats = peer.member().map_or(PlayerSet::EMPTY, |id| self.members[&id].seats);
        let own_seat =
            |player: PlayerId| OwnSeat { player, logged: self.seats[player.index()].logged };
        let welcome = Box::new(Welcome {
            room: self.name.clone(),
            header: hello.resume.is_none().then(|| self.header.clone()),
            seats: seats.iter().map(own_seat).collect(),
            snapshot_follows: peer.wish.is_some(),
            features: Features::all(),
        });
        let mut frame = Vec::new();
        Download::Welcome { welcome }.put_frame(&mut frame);
        peer.link.set_pace(Pace::room(&self.header));
        peer.link.send_bulk(frame.into());
    }
}
