//! Opens rooms, within the relay's limits: for a first player, a quick match, a rematch or a restart.

use std::time::Duration;

use tickloom_protocol::text::plain;
use tickloom_protocol::{Header, Pass, Refusal, RefusalReason, Room};

use super::directory::{Listing, Matched};
use super::matchmaker::Match;
use super::{Action, Router, WaitingClients, busy, shutting_down};
use crate::cluster::{RefereeKind, ToCluster};
use crate::shard::{RoomDriver, ToShard, WaitingClient};
use crate::slots::RoomSlot;
use crate::source::Source;
use crate::store::RestoredMatch;

impl Router {
    pub(crate) fn restore(&mut self, restored: RestoredMatch) {
        self.open_room(RoomDriver::restored(restored), None, Vec::new());
    }

    /// If the room cannot be opened, its players find only the old one, which lets them go.
    pub(crate) fn open_rematch(&mut self, previous: RoomSlot, room: Room) {
        let Listing { creator, matched, allows_rematch: true, .. } = self.directory.get(previous)
        else {
            return tracing::info!(
                room = plain(room.name()),
                "refused a rematch in a room that was ended"
            );
        };
        let (creator, matched) = (*creator, matched.clone());
        match self.check_space(creator) {
            Ok(()) => _ = self.open_room(RoomDriver::new(room), creator, matched),
            Err(refusal) => {
                tracing::info!(room = plain(room.name()), %refusal, "refused a rematch")
            }
        }
    }

    /// Opens a room for its first player, unless that room would refuse it.
    pub(super) fn create_room(
        &mut self,
        now: Duration,
        name: String,
        terms: Header,
        creator: WaitingClient<'_>,
        pass: Box<Pass>,
    ) -> Result<(), Refusal> {
        let room = self.new_room(now, name, terms, creator.source)?;
        match room.check_creator(creator.hello, &pass) {
            Ok(()) => {
                let room = self.open_room(RoomDriver::new(room), Some(creator.source), Vec::new());
                self.enter(creator, room, Ok(pass));
            }
            Err(farewell) => self.dismiss(creator.id, farewell),
        }
        Ok(())
    }

    pub(super) fn start_match(
        &mut self,
        now: Duration,
        found: Match,
        waiting: &dyn WaitingClients,
    ) {
        let Match { name, terms, players } = found;
        let players = players.into_iter().filter_map(|(id, pass)| Some((waiting.get(id)?, pass)));
        let players: Vec<_> = players.collect();
        let Some(creator) = players.first().map(|(first, _)| first.source) else { return };
        let room = self.new_room(now, name, terms, creator).map(|mut room| {
            room.set_quick_match();
            let matched = players.iter().map(|(player, pass)| Matched {
                secret: player.hello.secret,
                subject: pass.subject.clone(),
                seats: pass.seats,
            });
            self.open_room(RoomDriver::new(room), Some(creator), matched.collect())
        });
        for (player, pass) in players {
            match &room {
                Ok(room) => self.enter(player, *room, Ok(Box::new(pass))),
                Err(refusal) => self.dismiss(player.id, refusal.clone()),
            }
        }
    }

    fn check_space(&self, creator: Option<Source>) -> Result<(), Refusal> {
        let limits = &self.limits;
        let has_too_many =
            |it: Source| self.directory.created_by(it) >= it.allowance(limits.per_address);
        if self.draining_since.is_some() {
            Err(shutting_down())
        } else if self.directory.len() >= limits.rooms {
            Err(busy("the relay has no space for another room"))
        } else if creator.is_some_and(has_too_many) {
            Err(busy("too many rooms were created from this address"))
        } else {
            Ok(())
        }
    }

    fn new_room(
        &self,
        now: Duration,
        name: String,
        terms: Header,
        creator: Source,
    ) -> Result<Room, Refusal> {
        self.check_space(Some(creator))?;
        Room::new(now, name, terms, self.limits.room)
            .map_err(|cause| Refusal::new(RefusalReason::Malformed, cause.to_string()))
    }

    fn open_room(
        &mut self,
        mut driver: Box<RoomDriver>,
        creator: Option<Source>,
        matched: Vec<Matched>,
    ) -> RoomSlot {
        let (name, header) = (driver.room.name().to_owned(), driver.room.header());
        let referee_kind = RefereeKind::of(&header.game, header.fingerprint);
        driver.room.set_referee_available(self.referees.is_available(&referee_kind));
        self.actions.push(Action::Cluster(ToCluster::RoomOpened(name.clone())));
        let (shard, returnees) = (self.directory.emptiest_shard(), driver.returnees.clone());
        let listing = Listing {
            name,
            shard,
            referee_kind,
            creator,
            matched,
            returnees,
            is_settled: false,
            allows_rematch: true,
        };
        let slot = self.directory.insert(listing);
        self.actions.push(Action::Send(shard, ToShard::Open(slot, driver)));
        slot
    }
}
