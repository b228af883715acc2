//! Sends each reader the log, as far as it may see, and the states that it needs beside the log.

use std::time::Duration;

use super::peers::{Peer, PeerKind};
use super::transfers::{Offer, PeerStatus, Snapshot, Snapshots, Transfer};
use super::voting::Desync;
use super::{Output, Room};
use crate::codec::{Frame, Framed};
use crate::link::{LIVE_WINDOW, Urgency};
use crate::log::Entry;
use crate::wire::{Ballot, ClockReading, Device, Download, Phase, Wanted};
use crate::{
    DesyncReport, PlayerSet, Refusal, RefusalReason, Replay, ReplayLog, Side, Tick, limits,
};

/// A newcomer runs up to this much of the log sooner than wait for a newer state.
const FRESH: Duration = Duration::from_secs(10);

impl Room {
    /// The index of a peer that has a packet due, with the log fed to it.
    pub(super) fn next_sender(&mut self) -> Option<usize> {
        let sender = (0..self.peers.len()).find(|&index| {
            self.feed_log(index);
            self.peers[index].link.due_at() <= self.now
        })?;
        // A seal is not worth a packet, but this one is leaving anyway.
        self.sequencer.log_seal();
        self.feed_log(sender);
        Some(sender)
    }

    fn feed_log(&mut self, index: usize) {
        let (log, peer) = (self.sequencer.log(), &self.peers[index]);
        let Some(mut cursor) = peer.cursor.filter(|&at| at < log.len() && peer.is_open()) else {
            return;
        };
        let visible = match self.visible_tick(peer) {
            tick if tick >= self.header.last_tick() => log.len(),
            tick => log.offset_after(tick),
        };
        let (is_lockstep, peer) = (self.is_lockstep(), &mut self.peers[index]);

        while cursor < visible && peer.link.live_backlog() < LIVE_WINDOW {
            let unread = &log.bytes()[cursor..visible];
            let Ok(Some(Frame { kind, size, .. })) = Frame::first(unread, usize::MAX) else {
                let detail = "the client's place in the log is not the start of an entry";
                return peer
                    .link
                    .close(Some(Refusal::new(RefusalReason::Malformed, detail).into()));
            };
            let can_wait = match kind {
                Entry::SEAL => !is_lockstep,
                Entry::VERDICT => true,
                _ => false,
            };
            let is_urgent = !can_wait && peer.member().is_some();
            let urgency = if is_urgent { Urgency::Urgent } else { Urgency::Lazy };
            peer.link.send_frames(&unread[..size], urgency);
            cursor += size;
        }
        peer.cursor = Some(cursor);
    }

    /// The last tick that a peer may know anything about.
    fn visible_tick(&self, peer: &Peer) -> Tick {
        if peer.is_spectator() && !self.header.rules.spectator_delay.is_zero() {
            self.header.rate().tick_at(self.clock_reading(peer).time)
        } else {
            self.header.last_tick()
        }
    }

    /// The clock as a peer sees it: a spectator's is late by the delay.
    pub(super) fn clock_reading(&self, peer: &Peer) -> ClockReading {
        let mut reading = ClockReading { phase: self.phase(), ..self.clock.reading() };
        if peer.is_spectator() {
            let delay = self.header.rules.spectator_delay;
            // Until the delay has passed its clock stands, and a client must not take it for running.
            if reading.time < delay && reading.phase == Phase::Running {
                reading.phase = Phase::Waiting { players: PlayerSet::EMPTY };
            }
            reading.time = reading.time.saturating_sub(delay);
        }
        reading
    }

    /// The oldest state worth starting a newcomer from, or `None` if the log's start will do.
    pub(super) fn fresh_enough(&self, peer: &Peer) -> Option<Tick> {
        let newest = self.voting.agreements().latest()?.tick.min(self.visible_tick(peer));
        let oldest = newest - self.header.rate().ticks_in(FRESH);
        (oldest > self.header.first_tick()).then_some(oldest)
    }

    /// Has a peer that is still to begin read the log from `offset`, with the state at `tick`.
    pub(super) fn start_reader(&mut self, index: usize, tick: Tick, offset: usize) {
        let peer = &mut self.peers[index];
        if peer.cursor.is_none() {
            peer.cursor = Some(offset);
            peer.member().into_iter().for_each(|member| self.voting.note_rewind(member, tick));
        }
    }

    /// Takes a request from a client that must heal.
    pub(super) fn take_snapshot_request(&mut self, index: usize, at_least: Tick) {
        // Only a lost vote is worth a new upload. Anyone else makes do with a newcomer's state.
        let peer = &self.peers[index];
        let has_lost = peer.member().is_some_and(|member| self.voting.has_lost(member, at_least));
        let fresh = self.fresh_enough(peer).filter(|_| !has_lost);
        let requests = &mut self.peers[index].snapshot_requests;
        let at_least = if requests.try_charge(self.now, Snapshots::GAP, Snapshots::BURST) {
            fresh.map_or(at_least, |fresh| fresh.min(at_least))
        } else {
            Tick::new(u32::MAX) // It is told that there is none, and can ask again.
        };
        self.request_snapshot(index, at_least);
        let peer = &self.peers[index];
        if let Some(member) = peer.member().filter(|_| peer.denied_at != Some(self.now)) {
            self.voting.note_load(member);
        }
    }

    pub(super) fn request_snapshot(&mut self, index: usize, at_least: Tick) {
        self.snapshots.request(self.now, self.peers[index].id, at_least);
        self.move_snapshots();
    }

    pub(super) fn take_snapshot(&mut self, index: usize, state: Option<&[u8]>) {
        let verify = |state| Snapshot::verify(state, self.voting.agreements(), &self.sequencer);
        self.snapshots.receive(self.peers[index].id, state.and_then(verify));
        self.move_snapshots();
    }

    pub(super) fn move_snapshots(&mut self) {
        if self.snapshots.is_idle() {
            return;
        }
        let statuses: Vec<_> = self.peers.open().map(|peer| self.status_of(peer)).collect();
        for transfer in self.snapshots.poll(self.now, &statuses) {
            let (Transfer::Fetch(id) | Transfer::Send(id, _) | Transfer::Deny(id)) = transfer;
            let Some(index) = self.peers.position(id) else { continue };
            match transfer {
                Transfer::Fetch(_) => {
                    // The request must follow the verdict that makes the donor's state an agreed one.
                    self.feed_log(index);
                    let max_bytes = self.quotas.snapshot_bytes;
                    self.peers[index].ask_for_state(Wanted::Agreed, max_bytes, None);
                }
                Transfer::Send(_, snapshot) => {
                    self.start_reader(index, snapshot.tick, snapshot.offset);
                    self.peers[index].link.send_bulk(snapshot.frame.clone());
                    self.stats.snapshots += 1;
                }
                Transfer::Deny(_) => {
                    let mut frame = Vec::new();
                    Download::NoSnapshot.put_frame(&mut frame);
                    self.peers[index].denied_at = self.peers[index].cursor.map(|_| self.now);
                    self.start_reader(index, self.header.first_tick(), 0);
                    self.peers[index].link.send_bulk(frame.into());
                }
            }
        }
    }

    fn status_of(&self, peer: &Peer) -> PeerStatus {
        let newest = match peer.kind {
            PeerKind::Player(member) => self.voting.agreed_state_of(member),
            PeerKind::Referee(_) => Some(self.voting.agreements().settled()),
            PeerKind::Spectator | PeerKind::Refused => None,
        };
        let is_heard = self.now < peer.link.heard_at() + limits::AWAY_AFTER;
        let round_trip = peer.link.path().round_trip().unwrap_or(Duration::MAX);
        let offer = |tick| Offer { member: peer.member(), tick, round_trip };
        PeerStatus {
            id: peer.id,
            visible: self.visible_tick(peer),
            is_busy: peer.link.bulk_backlog() > 0,
            uploaded: peer.link.bulk_progress(),
            offer: newest.filter(|_| is_heard && !peer.owes_state()).map(offer),
        }
    }

    /// Asks one caster of each ballot for its state, unless a report is being made already.
    pub(super) fn begin_report(&mut self, desync: &Desync) {
        if !self.evidence.is_wanted() {
            return;
        }
        let side = |players, device: &Device, ballot: &Ballot| Side {
            players,
            device: device.clone(),
            ballot: ballot.clone(),
            upheld: Some(ballot) == desync.agreed.as_ref(),
            state: None,
            rollbacks: Vec::new(),
        };
        let mut casters: Vec<_> = desync.ballots.iter().collect();
        casters.sort_by_key(|(member, _)| self.peers.of(*member).is_none());
        let mut sides: Vec<(Side, _)> = Vec::new();
        for (id, ballot) in casters {
            if sides.iter().all(|(side, _)| side.ballot != *ballot) {
                let (member, peer) = (&self.roster[*id], self.peers.of(*id));
                sides.push((side(member.seats, &member.device, ballot), peer.map(|it| it.id)));
            }
        }
        sides.extend(self.peers.open().rev().find_map(|peer| {
            let PeerKind::Referee(device) = &peer.kind else { return None };
            Some((side(PlayerSet::EMPTY, device, desync.ruling.as_ref()?), Some(peer.id)))
        }));
        sides.sort_by_key(|(side, _)| !side.upheld);

        let share = self.quotas.report_bytes / sides.len().max(1);
        let (wanted, max_bytes) =
            (Wanted::Evidence { vote: desync.vote }, self.quotas.snapshot_bytes);
        for peer in self.peers.iter_mut() {
            if let Some((side, _)) = sides.iter().find(|(_, asked)| *asked == Some(peer.id)) {
                peer.ask_for_state(wanted, max_bytes.min(share), Some(side.ballot.hash));
            }
        }
        self.evidence.begin(self.now, desync.vote, sides);
    }

    /// Hands out the report that is being made, once nothing more will come for it.
    pub(super) fn finish_report(&mut self, is_closing: bool) {
        let is_open = |id| !is_closing && self.peers.open().any(|peer| peer.id == id);
        let Some((vote, sides)) = self.evidence.poll(self.now, is_open) else { return };
        self.sequencer.log_seal();
        if let Ok(replay) = Replay::from_log(self.header.clone(), self.log().to_vec()) {
            let report = DesyncReport { room: self.name.clone(), vote, replay, sides };
            self.pending.push_back(Output::Report(Box::new(report)));
        }
    }
}
