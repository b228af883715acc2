//! Decides where a connection that has said hello goes, and opens rooms.

use tickloom_protocol::wire::{Farewell, Role, Secret};
use tickloom_protocol::{ConnectionId, Header, Refusal, RefusalReason, Room};

use super::directory::Listing;
use super::sources::Source;
use super::{Door, credentials};
use crate::cluster::{Bench, Location, Question};
use crate::shard::{Clearance, Hosted, Order};
use crate::slots::{RoomSlot, slot_of};

impl Door {
    /// `location` is what the cluster has said about the room that it asks for, once it has.
    pub(super) fn direct(&mut self, id: ConnectionId, location: Option<Location>) {
        if let Err(farewell) = self.try_direct(id, location) {
            self.crew.home.dismiss(id, farewell);
        }
    }

    fn try_direct(&mut self, id: ConnectionId, location: Option<Location>) -> Result<(), Farewell> {
        let Some(hello) = self.crew.home.hello(id) else { return Ok(()) };
        let source = self.visitors[slot_of(id)].source;
        let pass = credentials::check(&self.shared.config, hello, source.is_loopback());
        let name = hello.room.clone().or_else(|| pass.as_ref().ok()?.room.clone());
        let known = match &name {
            Some(name) => self.directory.find(name),
            None => self.directory.matched(hello.secret),
        };
        if let Some(room) = known {
            self.send_in(id, room, pass.map(|pass| pass.seats));
            return Ok(());
        }
        let Some(name) = name else {
            return match (pass?, hello.role, hello.resume) {
                (_, Role::Referee, _) => {
                    self.stand_by(id);
                    Ok(())
                }
                (pass, Role::Player { seats }, None) => {
                    Ok(self.enqueue(id, &pass, seats.into())?)
                }
                _ => Err(Refusal::new(RefusalReason::NoSuchRoom, "no room was named").into()),
            };
        };

        let may_create = matches!(hello.role, Role::Player { .. }) && hello.resume.is_none();
        let terms = pass.as_ref().ok().filter(|_| may_create).and_then(|pass| pass.terms(hello));
        match (location, &self.cluster) {
            (None, Some(cluster)) => {
                cluster.ask(Question::Room { asker: id, name, may_create: terms.is_some() });
                return Ok(());
            }
            (Some(Location::Elsewhere(url)), _) => {
                return Err(Farewell::Redirect { url: Some(url), room: None, token: None });
            }
            (Some(Location::Unknown), _) => {
                pass?;
                return Err(busy("the relay cannot place the room now; try again soon").into());
            }
            (None, None) | (Some(Location::Here), _) => {}
        }
        let seats = pass?.seats;
        let missing =
            || Refusal::new(RefusalReason::NoSuchRoom, format!("{name:?} does not exist"));
        let terms = terms.ok_or_else(missing)?;
        let room = self.create_room(name, terms, source, Vec::new())?;
        self.send_in(id, room, Ok(seats));
        Ok(())
    }

    pub(super) fn create_room(
        &mut self,
        name: String,
        terms: Header,
        creator: Source,
        matched: Vec<Secret>,
    ) -> Result<RoomSlot, Refusal> {
        let limits = &self.shared.config.limits;
        if self.draining_since.is_some() {
            return Err(busy("the relay is shutting down"));
        } else if self.directory.len() >= limits.rooms {
            return Err(busy("the relay has no space for another room"));
        } else if self.directory.created_by(creator) >= creator.allowance(limits.per_address) {
            return Err(busy("too many rooms were created from this address"));
        }
        let room = Room::new(self.crew.home.now, name, terms, limits.room)
            .map_err(|cause| Refusal::new(RefusalReason::Malformed, cause.to_string()))?;
        Ok(self.open_room(Hosted::new(room), Some(creator), matched))
    }

    pub(super) fn open_room(
        &mut self,
        mut hosted: Box<Hosted>,
        creator: Option<Source>,
        matched: Vec<Secret>,
    ) -> RoomSlot {
        let (name, header) = (hosted.room.name().to_owned(), hosted.room.header());
        let (bench, shard) =
            (Bench::of(&header.game, header.fingerprint), self.directory.emptiest_shard());
        hosted.room.set_referee_available(self.referees.is_available(&bench));
        self.tell_cluster(|| Question::Opened(name.clone()));
        let listing = Listing { name, shard, bench, creator, matched, is_settled: false };
        let slot = self.directory.insert(listing);
        self.crew.order(shard, Order::Open(slot, hosted));
        slot
    }

    pub(super) fn send_in(&mut self, id: ConnectionId, room: RoomSlot, clearance: Clearance) {
        let is_referee = self.crew.home.hello(id).is_some_and(|it| it.role == Role::Referee);
        let Some(connection) = self.crew.home.release(id) else { return };
        if is_referee && clearance.is_ok() {
            self.referees.forget_wish(room);
        }
        let shard = self.directory.get(room).shard;
        self.visitors[slot_of(id)].shard = shard;
        self.crew.order(shard, Order::Enter(room, connection, clearance));
    }
}

pub(super) fn busy(why: &str) -> Refusal {
    Refusal::new(RefusalReason::Busy, why)
}
