//! Sends each reader the log, as far as it may see, and the states that it needs beside the log.

use std::time::Duration;

use super::peers::{Peer, PeerKind};
use super::transfers::{Answer, Ask, Label, Offer, PeerStatus, Snapshots, Transfer};
use super::voting::Desync;
use super::{Output, Room};
use crate::codec::{Frame, Framed};
use crate::link::{LIVE_WINDOW, Urgency};
use crate::log::Entry;
use crate::wire::{Ballot, ClockReading, Device, Download, Notification, Phase, Wanted};
use crate::{
    DesyncReport, PlayerSet, Refusal, RefusalReason, Replay, ReplayLog, Side, Tick, limits,
};

/// A newcomer runs up to this much of the log sooner than wait for a newer state.
const FRESH: Duration = Duration::from_secs(10);

impl Room {
    /// The index of a peer that has a packet due, with the log fed to it.
    pub(super) fn next_sender(&mut self) -> Option<usize> {
        if self.header.prediction_cap().is_some() && !self.is_in_lobby() {
            self.pass_on_promises();
        }
        let sender = (0..self.peers.len()).find(|&index| {
            self.feed_log(index);
            self.peers[index].link.due_at() <= self.now
        })?;
        // A seal is not worth a packet, but this one is leaving anyway.
        self.sequencer.log_seal();
        self.feed_log(sender);
        Some(sender)
    }

    pub(super) fn feed_log(&mut self, index: usize) {
        self.brief(index);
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
            if peer.briefed.is_some() && tick > self.header.first_tick() {
                let occupancy = self.sequencer.occupancy_at(tick);
                peer.link.send(&Notification::Occupancy { occupancy }, Urgency::Lazy);
            }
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
        let is_new = !self.resumes_download(index);
        self.request_snapshot(index, at_least);
        let peer = &self.peers[index];
        if let Some(member) = peer.member().filter(|_| is_new && peer.denied_at != Some(self.now)) {
            self.voting.note_load(member);
        }
    }

    /// Whether a player has come back to go on with a download that is getting somewhere.
    pub(super) fn resumes_download(&mut self, index: usize) -> bool {
        let peer = &self.peers[index];
        peer.member().is_some_and(|it| self.snapshots.note_resume(it, peer.earlier_download))
    }

    pub(super) fn request_snapshot(&mut self, index: usize, at_least: Tick) {
        let peer = &mut self.peers[index];
        let mark = std::mem::take(&mut peer.earlier_download);
        // A newcomer would sooner finish the state that it has begun than start on a fresher one.
        let begun = self.snapshots.resumable_tick(mark).filter(|_| peer.cursor.is_none());
        self.snapshots.request(self.now, peer.id, begun.unwrap_or(at_least), mark);
        self.move_snapshots();
    }

    /// Takes a state that was asked for, or a piece of one.
    pub(super) fn take_state(
        &mut self,
        index: usize,
        wanted: Wanted,
        answer: Answer<'_>,
        rollbacks: &[u8],
    ) {
        let from = self.peers[index].id;
        if answer.is_last() {
            self.peers[index].receive_state(wanted);
        }
        match wanted {
            Wanted::Agreed => {
                let label = |state: &_| Label::of(state, self.voting.agreements(), &self.sequencer);
                self.snapshots.receive(from, answer, label);
                self.move_snapshots();
            }
            Wanted::Evidence { vote } => {
                self.evidence.receive(from, vote, answer, rollbacks);
                self.finish_report(false);
            }
        }
    }

    pub(super) fn move_snapshots(&mut self) {
        if self.snapshots.is_idle() {
            return;
        }
        let (statuses, max_bytes) = (self.statuses(), self.quotas.snapshot_bytes);
        for transfer in self.snapshots.poll(self.now, &statuses, max_bytes) {
            let Some(index) = self.peers.position(transfer.connection()) else { continue };
            match transfer {
                Transfer::Ask(ask) => self.ask_for_state(ask),
                Transfer::Stop(_) => self.peers[index].stop_upload(),
                Transfer::Pass(_, frame) => self.peers[index].link.send_bulk(frame),
                Transfer::Complete(_, frame, label) => {
                    self.start_reader(index, label.tick, label.offset);
                    self.peers[index].link.send_bulk(frame);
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

    fn ask_for_state(&mut self, ask: Ask) {
        let Some(index) = self.peers.position(ask.to) else { return };
        if ask.wanted == Wanted::Agreed {
            // The request must follow the verdict that makes the donor's state an agreed one.
            self.feed_log(index);
        }
        self.peers[index].ask_for_state(ask);
    }

    fn statuses(&self) -> Vec<PeerStatus> {
        self.peers.open().map(|peer| self.status_of(peer)).collect()
    }

    fn status_of(&self, peer: &Peer) -> PeerStatus {
        let newest = match peer.kind {
            PeerKind::Player(member) => self.voting.agreed_state_of(member),
            PeerKind::Referee(_) => Some(self.voting.agreements().settled()),
            PeerKind::Spectator | PeerKind::Refused => None,
        };
        let is_heard = self.now < peer.link.heard_at() + limits::AWAY_AFTER;
        let round_trip = peer.link.path().round_trip().unwrap_or(Duration::MAX);
        let offer = |tick| Offer { tick, round_trip };
        PeerStatus {
            id: peer.id,
            member: peer.member(),
            visible: self.visible_tick(peer),
            takes_pieces: peer.takes_pieces,
            is_busy: peer.is_busy(),
            room: peer.link.bulk_room(),
            frame_share: peer.link.bulk_frame_share(),
            uploaded: peer.link.bulk_progress(),
            offer: newest.filter(|_| is_heard && peer.can_donate()).map(offer),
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
                let status = peer.map(|peer| self.status_of(peer));
                sides.push((side(member.seats, &member.device, ballot), status));
            }
        }
        sides.extend(self.peers.open().rev().find_map(|peer| {
            let PeerKind::Referee(device) = &peer.kind else { return None };
            Some((
                side(PlayerSet::EMPTY, device, desync.ruling.as_ref()?),
                Some(self.status_of(peer)),
            ))
        }));
        sides.sort_by_key(|(side, _)| !side.upheld);

        let share = self.quotas.report_bytes / sides.len().max(1);
        let max_bytes = self.quotas.snapshot_bytes.min(share);
        for ask in self.evidence.begin(self.now, desync.vote, sides, max_bytes) {
            self.ask_for_state(ask);
        }
    }

    /// Hands out the report that is being made, once nothing more will come for it.
    pub(super) fn finish_report(&mut self, is_closing: bool) {
        if self.evidence.is_idle() {
            return;
        }
        let may_return = |member| self.roster.holders().any(|(id, it)| id == member && !it.done);
        for ask in self.evidence.watch(self.now, &self.statuses(), may_return) {
            self.ask_for_state(ask);
        }
        let Some((vote, sides)) = self.evidence.take_report(is_closing) else { return };
        self.sequencer.log_seal();
        if let Ok(replay) = Replay::from_log(self.header.clone(), self.log().to_vec()) {
            let report = DesyncReport { room: self.name.clone(), vote, replay, sides };
            self.pending.push_back(Output::Report(Box::new(report)));
        }
    }
}
