//! Runs one room, and carries out what it asks for: datagrams, journal writes, reports and results.

use std::time::Duration;

use bytes::Bytes;
use tickloom_protocol::wire::Role;
use tickloom_protocol::{
    Arrival, ConnectionId, DesyncReport, Ending, Output, Pass, Replay, ReplayEncoder, ReplayLog,
    Returnees, Room, RoomStats,
};

use crate::mailbox::ToAcceptor;
use crate::shared::Shared;
use crate::slots::RoomSlot;
use crate::store::{Finished, Job, Journal, JournalWriter, MatchId, RestoredMatch};
use crate::{FinishedMatch, random};

/// The most platforms that one match counts for in the metrics.
const MAX_PLATFORMS: usize = 8;

pub(crate) struct RoomDriver {
    pub(crate) room: Room,
    id: MatchId,
    /// Where a restored room's file goes on, until the journal is open.
    encoder: Option<ReplayEncoder>,
    journal: Option<Journal>,
    pub(super) connections: usize,
    /// What the directory has been told.
    pub(crate) returnees: Returnees,
    /// What the metrics have been told.
    counted: RoomStats,
    platforms: Vec<String>,
    reports: Vec<DesyncReport>,
    is_archived: bool,
    is_settled: bool,
}

/// What rooms have for their connections. It leaves once the journals are written.
#[derive(Default)]
pub(super) struct Outbox {
    /// Without a datagram, the connection is to be closed.
    pub(super) items: Vec<(ConnectionId, Option<Bytes>)>,
    /// How many commands are new among them.
    pub(super) commands: u64,
}

/// The parts of a shard that a room's outputs go to.
pub(super) struct Effects<'a> {
    pub(super) shared: &'a Shared,
    pub(super) journal_writer: &'a mut Option<JournalWriter>,
    pub(super) outbox: &'a mut Outbox,
    pub(super) to_acceptor: &'a mut Vec<ToAcceptor>,
}

impl RoomDriver {
    pub(crate) fn new(room: Room) -> Box<Self> {
        Self::with_id(room, MatchId::new(), None)
    }

    pub(crate) fn restored(RestoredMatch { id, room, encoder }: RestoredMatch) -> Box<Self> {
        Self::with_id(room, id, Some(encoder))
    }

    fn with_id(room: Room, id: MatchId, encoder: Option<ReplayEncoder>) -> Box<Self> {
        Box::new(Self {
            returnees: room.returnees(),
            counted: *room.stats(),
            room,
            id,
            encoder,
            journal: None,
            connections: 0,
            platforms: Vec::new(),
            reports: Vec::new(),
            is_archived: false,
            is_settled: false,
        })
    }

    pub(super) fn open_journal(&mut self, slot: RoomSlot, writer: &mut JournalWriter) {
        self.journal = Some(writer.open(slot, &self.id, &self.room, self.encoder.take()));
    }

    pub(super) fn lose_journal(&mut self, cause: &std::io::Error, effects: &mut Effects<'_>) {
        if let (Some(journal), Some(writer)) =
            (self.journal.take(), effects.journal_writer.as_mut())
        {
            tracing::error!(
                room = ?self.room.name(), id = %self.id, %cause,
                "cannot record a match: it plays on, and will not be resumed after a crash",
            );
            effects.shared.metrics.storage_failures.add(1);
            writer.discard(journal, &self.id);
            // The journal's own thread may be stuck.
            effects.shared.archive(Job::ForbidResuming(self.id.clone()));
        }
    }

    pub(super) fn can_be_resumed(&self) -> bool {
        self.journal.is_some()
    }

    pub(super) fn admit(&mut self, now: Duration, arrival: Arrival, pass: &Pass) {
        let player = arrival.hello().filter(|hello| matches!(hello.role, Role::Player { .. }));
        let platform = player.map(|hello| hello.device.platform.clone());
        self.connections += 1;
        if self.room.admit(now, arrival, pass) && self.platforms.len() < MAX_PLATFORMS {
            self.platforms.extend(platform.filter(|it| !self.platforms.contains(it)));
        }
    }

    /// Does all that the room asks for.
    pub(super) fn run(&mut self, now: Duration, slot: RoomSlot, effects: &mut Effects<'_>) {
        let mut has_new_seating = false;
        while let Some(output) = self.room.poll(now) {
            has_new_seating |= matches!(output, Output::Seating(_));
            let journal = self.journal.as_mut().zip(effects.journal_writer.as_mut());
            match (output, journal) {
                (Output::Transmit { to, datagram }, _) => {
                    effects.outbox.items.push((to, Some(Bytes::copy_from_slice(datagram))));
                }
                (Output::Close(id), _) => effects.outbox.items.push((id, None)),
                (Output::Record(entries), Some((journal, writer))) => {
                    writer.record(journal, entries);
                }
                (Output::Seating(seating), Some((journal, writer))) => {
                    writer.seat(journal, &seating);
                }
                (Output::Terms, Some((journal, writer))) => {
                    writer.begin_again(journal, self.room.header());
                }
                (Output::Record(_) | Output::Seating(_) | Output::Terms | Output::Ended, _) => {}
                (Output::Rematch, _) => {
                    let next = self.room.rematch(u64::from_le_bytes(random()));
                    effects.to_acceptor.push(ToAcceptor::Rematch(slot, Box::new(next)));
                }
                (Output::Started, _) => {
                    let game = &self.room.header().game;
                    tracing::info!(room = ?self.room.name(), id = %self.id, %game, "match started");
                }
                (Output::RefereeWanted, _) => {
                    effects.to_acceptor.push(ToAcceptor::RefereeWanted(slot))
                }
                (Output::Report(report), _) => self.keep_report(report, effects.shared),
            }
        }
        if has_new_seating || self.room.is_over() {
            self.report_returnees(slot, effects);
        }
        let stats = self.room.stats();
        if self.counted != *stats {
            effects.outbox.commands += stats.commands - self.counted.commands;
            effects.shared.metrics.count_progress(&self.counted, stats);
            self.counted = *stats;
        }
    }

    fn report_returnees(&mut self, slot: RoomSlot, effects: &mut Effects<'_>) {
        let returnees = self.room.returnees();
        if returnees != self.returnees {
            effects.to_acceptor.push(ToAcceptor::Returnees(slot, Box::new(returnees.clone())));
            self.returnees = returnees;
        }
    }

    fn keep_report(&mut self, report: Box<DesyncReport>, shared: &Shared) {
        tracing::warn!(room = ?self.room.name(), id = %self.id, tick = %report.vote, "desync");
        if shared.config.finished_kept > 0 {
            self.reports.push((*report).clone());
        }
        shared.archive(Job::Report(self.id.clone(), report));
    }

    /// Publishes the result, if there is one. The journal must hold it already, or a crash could
    /// give the match a second one.
    pub(super) fn conclude(&mut self, slot: RoomSlot, effects: &mut Effects<'_>) {
        let Some(result) = self.room.result() else { return };
        let (name, header, log) = (self.room.name(), self.room.header(), self.room.log());
        let subject = |seat| self.room.subject_of(seat).map(String::from);
        let (round, subjects) =
            (self.room.round(), || header.setup.players().map(subject).collect());
        if !std::mem::replace(&mut self.is_archived, true) {
            let (ending, tick) = (result.ending, result.tick);
            tracing::info!(room = ?name, id = %self.id, %ending, %tick, "match ended");
            let (id, header, log) = (self.id.clone(), header.clone(), log.to_vec());
            let finished =
                Finished { id, room: name.into(), round, subjects: subjects(), header, log };
            effects.shared.archive(Job::Finish(Box::new(finished)));
        }

        // Until the last connection has gone, a late vote can still show a desync.
        if self.connections > 0 || std::mem::replace(&mut self.is_settled, true) {
            return;
        }
        let stats = *self.room.stats();
        let desynced = stats.dissents > 0 || result.ending == Ending::Disputed;
        effects.shared.metrics.count_match(&header.game, &self.platforms, desynced);
        effects.to_acceptor.push(ToAcceptor::RoomSettled(slot));
        if effects.shared.config.finished_kept > 0
            && let Ok(replay) = Replay::from_log(header.clone(), log.to_vec())
        {
            let (room, reports) = (name.into(), std::mem::take(&mut self.reports));
            let finished = FinishedMatch {
                room,
                result: result.clone(),
                round,
                subjects: subjects(),
                stats,
                replay,
                reports,
            };
            _ = effects.shared.finished.try_send(finished);
        }
    }

    pub(super) fn retire(self, slot: RoomSlot, effects: &mut Effects<'_>) {
        if let Some((journal, writer)) = self.journal.zip(effects.journal_writer.as_mut()) {
            writer.close(journal);
        }
        effects.shared.archive(Job::Retire { id: self.id, has_started: self.is_archived });
        effects.to_acceptor.push(ToAcceptor::RoomClosed(slot));
    }
}
