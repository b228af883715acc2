//! The room directory: which rooms this relay has, and on which shard.

use std::collections::HashMap;

use slab::Slab;
use tickloom_protocol::wire::Secret;

use crate::cluster::RefereeKind;
use crate::slots::RoomSlot;
use crate::source::{Source, Tally};

pub(super) struct Listing {
    pub(super) name: String,
    pub(super) shard: usize,
    pub(super) referee_kind: RefereeKind,
    /// A restored room has none.
    pub(super) creator: Option<Source>,
    /// The players that a quick match was made of.
    pub(super) matched: Vec<Secret>,
    pub(super) is_settled: bool,
}

pub(super) struct Directory {
    listings: Slab<Listing>,
    by_name: HashMap<String, RoomSlot>,
    /// For a player of a quick match who lost its connection before it learned the room's name.
    by_secret: HashMap<[u8; 16], RoomSlot>,
    by_creator: Tally,
    /// The rooms on each shard.
    loads: Vec<usize>,
    settled: usize,
}

impl Directory {
    pub(super) fn new(shards: usize) -> Self {
        Self {
            listings: Slab::new(),
            by_name: HashMap::new(),
            by_secret: HashMap::new(),
            by_creator: Tally::default(),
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
        self.by_name.insert(listing.name.clone(), slot);
        self.by_secret.extend(listing.matched.iter().map(|secret| (secret.to_bytes(), slot)));
        listing.creator.into_iter().for_each(|source| self.by_creator.add(source));
        self.loads[listing.shard] += 1;
        self.listings.insert(listing);
        slot
    }

    pub(super) fn settle(&mut self, slot: RoomSlot) {
        let listing = &mut self.listings[slot.0];
        self.settled += usize::from(!std::mem::replace(&mut listing.is_settled, true));
        for secret in listing.matched.drain(..) {
            self.by_secret.remove(&secret.to_bytes());
        }
    }

    pub(super) fn remove(&mut self, slot: RoomSlot) -> Listing {
        self.settle(slot);
        self.settled -= 1;
        let listing = self.listings.remove(slot.0);
        // Of two restored rooms with one name, the later has it.
        if self.find(&listing.name) == Some(slot) {
            self.by_name.remove(&listing.name);
        }
        listing.creator.into_iter().for_each(|source| self.by_creator.remove(source));
        self.loads[listing.shard] -= 1;
        listing
    }

    pub(super) fn find(&self, name: &str) -> Option<RoomSlot> {
        self.by_name.get(name).copied()
    }

    pub(super) fn matched(&self, secret: Secret) -> Option<RoomSlot> {
        self.by_secret.get(&secret.to_bytes()).copied()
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
