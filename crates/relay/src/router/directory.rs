//! The room directory: which rooms this relay has, on which shard, and who belongs in each.
//!
//! Several rooms can have one name. A name is free as soon as its match has ended, while that room
//! stays to tell its players the result, and a rematch is a new room too.

use std::collections::{HashMap, VecDeque};

use slab::Slab;
use tickloom_protocol::wire::{Hello, Secret};
use tickloom_protocol::{Pass, PlayerSet, Returnees};

use crate::cluster::RefereeKind;
use crate::slots::RoomSlot;
use crate::source::{Source, Tally};

/// The relay can say of this many closed rooms that their match is over.
const REMEMBERED_NAMES: usize = 4096;

pub(super) struct Listing {
    pub(super) name: String,
    pub(super) shard: usize,
    pub(super) referee_kind: RefereeKind,
    /// A restored room has none.
    pub(super) creator: Option<Source>,
    /// The players that a quick match was made of.
    pub(super) matched: Vec<Matched>,
    pub(super) returnees: Returnees,
    pub(super) is_settled: bool,
    /// It is cleared when an operator ends the room.
    pub(super) allows_rematch: bool,
}

/// A player whom the matchmaker has put into a room. It may ask for that room with no name: it has
/// lost its connection before it learned one, or it has moved to another device.
#[derive(Clone)]
pub(super) struct Matched {
    pub(super) secret: Secret,
    pub(super) subject: Option<String>,
    /// Its seats, if the matchmaker has chosen them.
    pub(super) seats: Option<PlayerSet>,
}

#[derive(PartialEq, Eq, Hash)]
enum PlayerKey {
    Secret([u8; 16]),
    Subject(String),
}

impl Matched {
    fn keys(&self) -> impl Iterator<Item = PlayerKey> + use<> {
        let subject = self.subject.clone().map(PlayerKey::Subject);
        subject.into_iter().chain([PlayerKey::Secret(self.secret.to_bytes())])
    }
}

pub(super) struct Directory {
    listings: Slab<Listing>,
    /// Oldest first, and never empty.
    by_name: HashMap<String, Vec<RoomSlot>>,
    /// Each player's latest quick match.
    by_player: HashMap<PlayerKey, RoomSlot>,
    by_creator: Tally,
    /// The names of the latest rooms that closed with a result.
    finished: VecDeque<String>,
    /// The rooms on each shard.
    loads: Vec<usize>,
    settled: usize,
}

impl Directory {
    pub(super) fn new(shards: usize) -> Self {
        Self {
            listings: Slab::new(),
            by_name: HashMap::new(),
            by_player: HashMap::new(),
            by_creator: Tally::default(),
            finished: VecDeque::new(),
            loads: vec![0; shards],
            settled: 0,
        }
    }

    pub(super) fn shards(&self) -> usize {
        self.loads.len()
    }

    /// Ties go to a later shard, since the first shares its thread with the acceptor.
    pub(super) fn emptiest_shard(&self) -> usize {
        (0..self.loads.len()).rev().min_by_key(|&shard| self.loads[shard]).unwrap_or(0)
    }

    pub(super) fn insert(&mut self, listing: Listing) -> RoomSlot {
        let slot = RoomSlot(self.listings.vacant_key());
        self.by_name.entry(listing.name.clone()).or_default().push(slot);
        self.by_player
            .extend(listing.matched.iter().flat_map(Matched::keys).map(|key| (key, slot)));
        listing.creator.into_iter().for_each(|source| self.by_creator.add(source));
        self.loads[listing.shard] += 1;
        self.listings.insert(listing);
        slot
    }

    pub(super) fn set_returnees(&mut self, slot: RoomSlot, returnees: Returnees) {
        self.listings[slot.0].returnees = returnees;
    }

    pub(super) fn forbid_rematch(&mut self, slot: RoomSlot) {
        self.listings[slot.0].allows_rematch = false;
    }

    pub(super) fn settle(&mut self, slot: RoomSlot) {
        let listing = &mut self.listings[slot.0];
        self.settled += usize::from(!std::mem::replace(&mut listing.is_settled, true));
        for key in listing.matched.iter().flat_map(Matched::keys) {
            if self.by_player.get(&key) == Some(&slot) {
                self.by_player.remove(&key);
            }
        }
    }

    /// Returns the room's name, if no other room has it.
    pub(super) fn remove(&mut self, slot: RoomSlot) -> Option<String> {
        self.settle(slot);
        self.settled -= 1;
        let Listing { name, shard, creator, returnees, .. } = self.listings.remove(slot.0);
        creator.into_iter().for_each(|source| self.by_creator.remove(source));
        self.loads[shard] -= 1;
        if returnees.has_ended {
            if self.finished.len() == REMEMBERED_NAMES {
                self.finished.pop_front();
            }
            self.finished.push_back(name.clone());
        }
        let rooms = self.by_name.get_mut(&name)?;
        rooms.retain(|&room| room != slot);
        rooms.is_empty().then(|| self.by_name.remove(&name))?.map(|_| name)
    }

    fn named(&self, name: &str) -> impl Iterator<Item = (RoomSlot, &Returnees)> {
        let rooms = self.by_name.get(name).into_iter().flatten();
        rooms.map(|&room| (room, &self.get(room).returnees))
    }

    /// The room of this name that a client has been in and may come back to, or else the one that
    /// takes newcomers.
    pub(super) fn find(&self, name: &str, hello: &Hello, pass: Option<&Pass>) -> Option<RoomSlot> {
        let own = self.named(name).filter(|(_, returnees)| returnees.include(hello, pass));
        let own = own.max_by_key(|(_, returnees)| (!returnees.is_over(), returnees.round));
        own.map(|(room, _)| room).or_else(|| self.current(name))
    }

    /// The oldest room of this name whose match is not over.
    pub(super) fn current(&self, name: &str) -> Option<RoomSlot> {
        self.named(name).find(|(_, returnees)| !returnees.is_over()).map(|(room, _)| room)
    }

    /// The newest room of this name, whose match may be over.
    pub(super) fn latest(&self, name: &str) -> Option<RoomSlot> {
        self.by_name.get(name)?.last().copied()
    }

    /// Whether a room of this name has lately closed with a result.
    pub(super) fn has_finished(&self, name: &str) -> bool {
        self.finished.iter().any(|finished| finished == name)
    }

    /// The quick match of a client that names no room, and the seats that were chosen for it.
    pub(super) fn matched(
        &self,
        hello: &Hello,
        pass: Option<&Pass>,
    ) -> Option<(RoomSlot, Option<PlayerSet>)> {
        let look_up = |key| self.by_player.get(&key).map(|&room| (room, self.get(room)));
        let by_secret = || {
            let (room, listing) = look_up(PlayerKey::Secret(hello.secret.to_bytes()))?;
            let matched = listing.matched.iter().find(|it| it.secret == hello.secret)?;
            (!listing.returnees.is_closing).then_some((room, matched.seats))
        };
        let by_account = || {
            let (room, listing) = look_up(PlayerKey::Subject(pass?.account(hello)?.into()))?;
            let is_same_game =
                listing.referee_kind == RefereeKind::of(&hello.game, hello.device.fingerprint);
            let is_awaited = !listing.returnees.is_over() && listing.returnees.include(hello, pass);
            (is_same_game && is_awaited).then_some((room, None))
        };
        by_secret().or_else(by_account)
    }

    pub(super) fn get(&self, slot: RoomSlot) -> &Listing {
        &self.listings[slot.0]
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = (RoomSlot, &Listing)> {
        self.listings.iter().map(|(slot, listing)| (RoomSlot(slot), listing))
    }

    pub(super) fn created_by(&self, source: Source) -> usize {
        self.by_creator.of(source)
    }

    pub(super) fn len(&self) -> usize {
        self.listings.len()
    }

    /// The rooms that still have a match to play or a client to tell.
    pub(super) fn active(&self) -> usize {
        self.listings.len() - self.settled
    }
}
