//! Runs one room, and carries out what it asks for: datagrams, journal writes, reports and results.

use std::io;
use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use tickloom_protocol::text::plain;
use tickloom_protocol::wire::Role;
use tickloom_protocol::{
    Arrival, DesyncReport, Ending, Output, Pass, ReplayEncoder, Returnees, Room, RoomStats,
};

use super::outbox::Outbox;
use crate::clock::Now;
use crate::finished::SettledMatch;
use crate::mailbox::ToAcceptor;
use crate::random;
use crate::room_report::RoomReport;
use crate::server_command::{Answer, Reply};
use crate::shared::Shared;
use crate::slots::RoomSlot;
use crate::store::{Finished, Folder, Job, Journal, JournalWriter, MatchId, RestoredMatch};

/// The most platforms that one match counts for in the metrics.
const MAX_PLATFORMS: usize = 8;

pub(crate) struct RoomDriver {
    pub(crate) room: Room,
    id: MatchId,
    recording: Recording,
    /// It was due to be run while its journal was away.
    pub(super) is_behind: bool,
    pub(super) outbox: Outbox,
    /// The answers to backends whose commands the journal has yet to be given.
    pub(super) answers: Vec<(Reply, Answer)>,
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

enum Recording {
    /// The room has no journal. One that was restored has the encoder with which its file goes on.
    Off(Option<ReplayEncoder>),
    Open(Box<Journal>),
    /// The writer has the journal. Until it is back, the room takes in datagrams but is not run.
    Writing,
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
            recording: Recording::Off(encoder),
            is_behind: false,
            outbox: Outbox::default(),
            answers: Vec::new(),
            connections: 0,
            platforms: Vec::new(),
            reports: Vec::new(),
            is_archived: false,
            is_settled: false,
        })
    }

    pub(super) fn open_journal(&mut self, folder: Arc<Folder>) {
        if let Recording::Off(encoder) = &mut self.recording {
            let journal = Journal::new(folder, self.id.clone(), &self.room, encoder.take());
            self.recording = Recording::Open(journal);
        }
    }

    /// Lends out the journal, if the last run has left anything to write.
    pub(super) fn begin_write(&mut self, slot: RoomSlot, writer: &mut JournalWriter) {
        match std::mem::replace(&mut self.recording, Recording::Writing) {
            Recording::Open(journal) if !journal.is_written() => writer.write(slot, journal),
            unchanged => self.recording = unchanged,
        }
    }

    pub(super) fn end_write(&mut self, outcome: io::Result<Box<Journal>>, shared: &Shared) {
        self.recording = outcome.map(Recording::Open).unwrap_or_else(|cause| {
            tracing::error!(
                room = plain(self.room.name()), id = %self.id, %cause,
                "cannot record a match: it plays on, and will not be resumed after a crash",
            );
            shared.metrics.storage_failures.add(1);
            // The thread that has the journal may be stuck.
            shared.archive(Job::ForbidResuming(self.id.clone()));
            Recording::Off(None)
        });
    }

    pub(super) fn is_writing(&self) -> bool {
        matches!(self.recording, Recording::Writing)
    }

    pub(super) fn can_be_resumed(&self) -> bool {
        !matches!(self.recording, Recording::Off(_))
    }

    pub(super) fn report(&self) -> RoomReport {
        RoomReport::of(&self.id, &self.room, self.connections)
    }

    pub(super) fn admit(&mut self, now: Duration, arrival: Arrival, pass: &Pass) {
        let player = arrival.hello().filter(|hello| matches!(hello.role, Role::Player { .. }));
        let platform = player.map(|hello| hello.device.platform.clone());
        self.connections += 1;
        if self.room.admit(now, arrival, pass) && self.platforms.len() < MAX_PLATFORMS {
            self.platforms.extend(platform.filter(|it| !self.platforms.contains(it)));
        }
    }

    /// Puts all that the room asks for into its journal and its outbox.
    pub(super) fn run(&mut self, now: Now, slot: RoomSlot, shared: &Shared) {
        self.outbox.answers.append(&mut self.answers);
        let mut has_new_seating = false;
        while let Some(output) = self.room.poll(now.time) {
            has_new_seating |= matches!(output, Output::Seating(_));
            match (output, &mut self.recording) {
                (Output::Transmit { to, datagram }, _) => {
                    self.outbox.datagrams.push((to, Some(Bytes::copy_from_slice(datagram))));
                }
                (Output::Close(id), _) => self.outbox.datagrams.push((id, None)),
                (Output::Record(entries), Recording::Open(journal)) => journal.record(entries),
                (Output::Seating(seating), Recording::Open(journal)) => journal.seat(&seating),
                (Output::Terms, Recording::Open(journal)) => {
                    journal.begin_again(self.room.header())
                }
                (Output::Record(_) | Output::Seating(_) | Output::Terms | Output::Ended, _) => {}
                (Output::Rematch, _) => {
                    let next = self.room.rematch(u64::from_le_bytes(random()));
                    self.outbox.to_acceptor.push(ToAcceptor::Rematch(slot, Box::new(next)));
                }
                (Output::Started, _) => {
                    let game = &self.room.header().game;
                    tracing::info!(room = plain(self.room.name()), id = %self.id, %game, "match started");
                }
                (Output::RefereeWanted, _) => {
                    self.outbox.to_acceptor.push(ToAcceptor::RefereeWanted(slot))
                }
                (Output::Report(report), _) => self.keep_report(report, shared),
            }
        }
        if has_new_seating || self.room.is_over() {
            self.report_returnees(slot);
        }
        let stats = self.room.stats();
        if self.counted != *stats {
            let commands = stats.commands - self.counted.commands;
            self.outbox.commands.extend((commands > 0).then_some((commands, now.instant)));
            shared.metrics.count_progress(&self.counted, stats);
            self.counted = *stats;
        }
    }

    fn report_returnees(&mut self, slot: RoomSlot) {
        let returnees = self.room.returnees();
        if returnees != self.returnees {
            self.outbox.to_acceptor.push(ToAcceptor::Returnees(slot, Box::new(returnees.clone())));
            self.returnees = returnees;
        }
    }

    fn keep_report(&mut self, report: Box<DesyncReport>, shared: &Shared) {
        let (room, tick) = (plain(self.room.name()), report.vote.get());
        let is_lost = shared.folder.is_none() && shared.config.finished_kept == 0;
        let advice = is_lost.then_some("set `replays` to keep the report, which names the fields");
        tracing::warn!(room, id = %self.id, tick, advice, "desync");
        if shared.config.finished_kept > 0 {
            self.reports.push((*report).clone());
        }
        shared.archive(Job::Report(self.id.clone(), report));
    }

    /// Publishes the result, if there is one. The journal must hold it already, or a crash could
    /// give the match a second one.
    pub(super) fn conclude(&mut self, slot: RoomSlot, shared: &Shared) -> Option<ToAcceptor> {
        let result = self.room.result()?;
        if !std::mem::replace(&mut self.is_archived, true) {
            let (ending, tick) = (result.ending, result.tick);
            tracing::info!(room = plain(self.room.name()), id = %self.id, %ending, tick = tick.get(), "match ended");
            shared.archive(Job::Finish(Box::new(self.finished())));
        }

        // Until the last connection has gone, a late vote can still show a desync.
        if self.connections > 0 || std::mem::replace(&mut self.is_settled, true) {
            return None;
        }
        let stats = *self.room.stats();
        let desynced = stats.dissents > 0 || result.ending == Ending::Disputed;
        shared.metrics.count_match(&self.room.header().game, &self.platforms, desynced);
        if shared.config.finished_kept > 0 {
            let (finished, reports) = (self.finished(), std::mem::take(&mut self.reports));
            _ = shared.finished.try_send(SettledMatch { finished, stats, reports });
        }
        Some(ToAcceptor::RoomSettled(slot))
    }

    fn finished(&self) -> Finished {
        let Self { room, id, .. } = self;
        let subject = |seat| room.subject_of(seat).map(String::from);
        Finished {
            id: id.clone(),
            room: room.name().into(),
            round: room.round(),
            subjects: room.header().setup.players().map(subject).collect(),
            header: room.header().clone(),
            log: room.shared_log(),
        }
    }

    pub(super) fn retire(self, shared: &Shared, writer: Option<&mut JournalWriter>) {
        if let (Recording::Open(journal), Some(writer)) = (self.recording, writer) {
            writer.close(*journal);
        }
        shared.archive(Job::Retire { id: self.id, has_started: self.is_archived });
    }
}
