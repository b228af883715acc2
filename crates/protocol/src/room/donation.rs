//! Fetches an agreed state from one client for another that joins late or must heal.
//!
//! The room checks each donated state against the agreed hash, so a donor that lies only costs the
//! time to ask the next.

use std::sync::Arc;
use std::time::Duration;

use super::Room;
use super::member::MemberId;
use super::peer::{Peer, Wish};
use crate::Throttle;
use crate::codec::Framed;
use crate::log::StateHash;
use crate::wire::{Download, Wanted};
use crate::{ConnectionId, Tick, limits};

/// A newcomer re-runs up to this much of the log sooner than wait for a newer state.
const FRESH: Duration = Duration::from_secs(10);
/// How long a donor may send nothing.
const DONOR_STALL: Duration = Duration::from_secs(4);
/// How long a donor may take in all.
const DONOR_PATIENCE: Duration = Duration::from_secs(40);
/// No further donor is asked for a wish that is this old.
const WISH_PATIENCE: Duration = Duration::from_secs(60);
/// Uploads cost their donors, so a room starts one per this long, after a burst.
const FETCH_GAP: Duration = Duration::from_secs(5);
const FETCH_BURST: u32 = 6;

/// An agreed state, ready to send.
#[derive(Debug)]
pub(super) struct Snapshot {
    tick: Tick,
    /// Where its reader starts in the log.
    offset: usize,
    frame: Arc<[u8]>,
}

#[derive(Debug, Default)]
pub(super) struct Donations {
    newest: Option<Arc<Snapshot>>,
    upload: Option<Upload>,
    /// The donors that have failed the present wishes, by member so that reconnecting does not earn
    /// another turn. `None` is the referee.
    tried: Vec<Option<MemberId>>,
    fetches: Throttle,
}

#[derive(Debug)]
struct Upload {
    donor: ConnectionId,
    began: Duration,
    progress: u64,
    progressed_at: Duration,
}

impl Room {
    /// The oldest state worth starting a newcomer from, or `None` if the log's start will do.
    pub(super) fn fresh_enough(&self, peer: &Peer) -> Option<Tick> {
        let newest = self.votes.latest()?.tick.min(self.visible_tick(peer));
        let oldest = newest - self.header.rate().ticks_in(FRESH);
        (oldest > self.header.first_tick()).then_some(oldest)
    }

    /// Takes a request from a client that must heal.
    pub(super) fn take_wish(&mut self, index: usize, at_least: Tick) {
        let (now, peer) = (self.now, &self.peers[index]);
        // Only a lost vote is worth a new upload. Anyone else makes do with a newcomer's state.
        let has_lost =
            peer.member().is_some_and(|id| self.members[&id].record.lost >= Some(at_least));
        let newest = if has_lost { Some(at_least) } else { self.fresh_enough(peer) };
        let peer = &mut self.peers[index];
        let at_least = if peer.wishes.try_charge(now, FETCH_GAP, FETCH_BURST) {
            newest.map_or(at_least, |newest| newest.min(at_least))
        } else {
            Tick::new(u32::MAX) // It is told that there is none, and can ask again.
        };
        peer.wish.get_or_insert(Wish::new(now, at_least));
        self.watch_donations();
    }

    pub(super) fn watch_donations(&mut self) {
        let mut unmet = None;
        for index in 0..self.peers.len() {
            unmet = self.grant_wish(index).into_iter().chain(unmet).min();
        }
        let Some(at_least) = unmet else { return self.donations.tried.clear() };
        if self.is_upload_alive() {
            return;
        }
        let wishes = self.peers.iter().filter_map(|peer| peer.wish.as_ref());
        let oldest = wishes.filter(|wish| wish.reserved.is_none()).map(|wish| wish.since).min();
        let is_patient = oldest.is_some_and(|since| self.now < since + WISH_PATIENCE);
        let Some(donor) = self.find_donor(at_least).filter(|_| is_patient) else {
            return self.deny_wishes();
        };
        if self.donations.fetches.try_charge(self.now, FETCH_GAP, FETCH_BURST) {
            // The request must follow the verdict that makes the donor's state an agreed one.
            self.feed_log(donor);
            let (now, peer) = (self.now, &mut self.peers[donor]);
            peer.ask_for_state(Wanted::Agreed, self.quotas.snapshot_bytes);
            let progress = peer.link.bulk_progress();
            self.donations.tried.push(peer.member());
            self.donations.upload =
                Some(Upload { donor: peer.id, began: now, progress, progressed_at: now });
        }
    }

    /// Sends a peer what it waits for if that is at hand, and otherwise says what must be fetched.
    fn grant_wish(&mut self, index: usize) -> Option<Tick> {
        self.peers[index].wish.as_ref().filter(|_| self.peers[index].is_open())?;
        let visible = self.visible_tick(&self.peers[index]);
        let peer = &mut self.peers[index];
        let wish = peer.wish.as_mut()?;
        if wish.reserved.is_none() {
            wish.reserved = self.donations.newest.clone().filter(|it| it.tick >= wish.at_least);
        }
        let Some(snapshot) = &wish.reserved else { return Some(wish.at_least) };
        if snapshot.tick <= visible && peer.link.bulk_backlog() == 0 {
            peer.cursor.get_or_insert(snapshot.offset);
            peer.link.send_bulk(snapshot.frame.clone());
            peer.wish = None;
            self.stats.snapshots += 1;
        }
        None
    }

    fn deny_wishes(&mut self) {
        self.donations.tried.clear();
        let mut frame = Vec::new();
        Download::NoSnapshot.put_frame(&mut frame);
        for peer in self.peers.iter_mut().filter(|peer| peer.link.bulk_backlog() == 0) {
            if peer.wish.take_if(|wish| wish.reserved.is_none()).is_some() {
                peer.cursor.get_or_insert(0);
                peer.link.send_bulk(frame.as_slice().into());
            }
        }
    }

    fn is_upload_alive(&mut self) -> bool {
        let Some(upload) = &mut self.donations.upload else { return false };
        let donor = self.peers.iter().find(|peer| peer.id == upload.donor && peer.is_open());
        if let Some(progress) = donor.map(|peer| peer.link.bulk_progress())
            && progress > upload.progress
        {
            (upload.progress, upload.progressed_at) = (progress, self.now);
        }
        let is_alive = donor.is_some()
            && self.now < upload.progressed_at + DONOR_STALL
            && self.now < upload.began + DONOR_PATIENCE;
        if !is_alive {
            self.donations.upload = None;
        }
        is_alive
    }

    /// The untried client with the shortest round trip, among those likely to have a good state.
    fn find_donor(&self, at_least: Tick) -> Option<usize> {
        let has_state = |peer: &Peer| match peer.member() {
            Some(id) => {
                let record = &self.members[&id].record;
                record.voted >= at_least && !record.is_healing
            }
            None => peer.is_referee(),
        };
        let can_give = |peer: &Peer| {
            let is_heard = self.now < peer.link.heard_at() + limits::AWAY_AFTER;
            let is_tried = self.donations.tried.contains(&peer.member());
            let is_idle = peer.wish.is_none() && !peer.owes_state() && !is_tried;
            peer.is_open() && is_heard && is_idle && has_state(peer)
        };
        let donors = self.peers.iter().enumerate().filter(|(_, peer)| can_give(peer));
        let nearest =
            donors.min_by_key(|(_, peer)| peer.link.path().round_trip().unwrap_or(Duration::MAX));
        nearest.filter(|_| at_least <= self.votes.settled).map(|(index, _)| index)
    }

    pub(super) fn take_donation(&mut self, from: ConnectionId, state: Option<&[u8]>) {
        self.donations.upload.take_if(|upload| upload.donor == from);
        if let Some(snapshot) = state.and_then(|state| self.verify(state))
            && self.donations.newest.as_ref().is_none_or(|newest| newest.tick < snapshot.tick)
        {
            self.donations.newest = Some(Arc::new(snapshot));
        }
        self.watch_donations();
    }

    fn verify(&self, state: &[u8]) -> Option<Snapshot> {
        // The canonical encoding starts with its tick.
        let tick = Tick::new(u32::from_le_bytes(*state.first_chunk()?));
        let hash = self.votes.agreement_on(tick)?.hash;
        (StateHash::of(state) == hash).then(|| {
            let (offset, mut frame) = (self.resume_offset(tick), Vec::new());
            Download::Snapshot { tick, hash, offset: offset as u64, state }.put_frame(&mut frame);
            Snapshot { tick, offset, frame: frame.into() }
        })
    }

    /// Where the holder of the state at `tick` starts reading: before the first entry about a later
    /// tick, or the one that ends the match.
    fn resume_offset(&self, tick: Tick) -> usize {
        self.log.offset_after(tick).min(self.log.end_offset().unwrap_or(usize::MAX))
    }
}
