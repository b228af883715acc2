//! Stores what the log does not show, as the seating, and takes a room up again from both.

use std::time::Duration;

use super::clock::{Clock, Pause};
use super::ending::FinalVote;
use super::roster::{Member, Profile, Standing};
use super::server_commands::Logged;
use super::voting::VoterRecord;
use super::{Room, Stage};
use crate::Setup;
use crate::codec::{Framed, Wire, WireError, frames};
use crate::log::{Entry, Reader};
use crate::wire::{Ballot, Device, Secret};
use crate::{Features, FileError, PlayerId, PlayerSet, Presence, Quotas, Replay, ReplayLog};

const SEATING_VERSION: u32 = 1;
/// Timers are stored this often while they run, so a crash sets none back by more.
const CHECKPOINT_GAP: Duration = Duration::from_secs(5);

frames! {
    /// A seating is its version and then these.
    enum Stored is "a record of the seating" {
        2 => Member {
            secret: Secret, seats: PlayerSet, device: Device, gone: Option<Presence>;
            features: Features, held_for: Duration
        },
        /// It is about the member before it.
        3 => Voter { record: VoterRecord },
        5 => Allowance { seat: PlayerId, spent: Duration },
        7 => Votes { has_referee: bool, contested_defeats: PlayerSet },
        /// It comes first. The setup is there if the lobby has changed it.
        9 => Lobby {
            round: u32, is_quick_match: bool, is_locked: bool, revision: u32, setup: Option<Setup>
        },
        /// It is about the member before it.
        11 => Profile { profile: Profile },
        13 => Ban { secret: Secret, subject: Option<String> },
        /// A backend's command in an earlier match of the same players.
        15 => ServerCommand { logged: Logged },
    }
}

/// Says when to store the seating: at once after a change that a client may hear of, and otherwise
/// every few seconds if it has changed.
#[derive(Debug, Default)]
pub(super) struct Checkpoint {
    stored: Vec<u8>,
    is_due: bool,
    next_at: Duration,
}

impl Checkpoint {
    pub(super) fn require(&mut self) {
        self.is_due = true;
    }

    pub(super) fn watch(&mut self, now: Duration) {
        if now >= self.next_at {
            (self.is_due, self.next_at) = (true, now + CHECKPOINT_GAP);
        }
    }
}

impl Room {
    /// The seating, if it is due to be stored and has changed.
    #[inline]
    pub(super) fn take_seating(&mut self) -> Option<Vec<u8>> {
        if !std::mem::take(&mut self.checkpoint.is_due) {
            return None;
        }
        let mut bytes = std::mem::take(&mut self.scratch);
        bytes.clear();
        self.encode_seating(&mut bytes);
        let has_changed = bytes != self.checkpoint.stored;
        self.checkpoint.stored.clone_from(&bytes);
        self.scratch = bytes;
        has_changed.then(|| self.checkpoint.stored.clone())
    }

    fn encode_seating(&self, out: &mut Vec<u8>) {
        SEATING_VERSION.put(out);
        self.encode_lobby(out);
        for (id, member) in self.roster.members() {
            let Member { secret, seats, profile, device, features, standing, .. } = member;
            let (gone, held_for) = match *standing {
                Standing::Present => (None, Duration::ZERO),
                Standing::Away(held_for) => (None, held_for),
                Standing::Gone(presence) => (Some(presence), Duration::ZERO),
            };
            let (secret, seats, device, features) = (*secret, *seats, device.clone(), *features);
            Stored::Member { secret, seats, device, gone, features, held_for }.put_frame(out);
            if *profile != Profile::default() {
                Stored::Profile { profile: profile.clone() }.put_frame(out);
            }
            if let Some(record) = self.voting.record(id) {
                Stored::Voter { record }.put_frame(out);
            }
        }
        for (seat, &spent) in self.header.setup.players().zip(self.roster.spent()) {
            if !spent.is_zero() {
                Stored::Allowance { seat, spent }.put_frame(out);
            }
        }
        let (has_referee, defeats) = (self.voting.has_referee(), self.voting.defeats());
        Stored::Votes { has_referee, contested_defeats: defeats.contested }.put_frame(out);
    }

    fn encode_lobby(&self, out: &mut Vec<u8>) {
        let (round, revision) = (self.round, self.lobby.revision());
        let (is_quick_match, is_locked) =
            (self.lobby.is_quick_match, self.lobby.locked_at.is_some());
        // From the start on, the log's header has it.
        let setup = (revision > 0 && self.is_in_lobby()).then(|| self.header.setup.clone());
        Stored::Lobby { round, is_quick_match, is_locked, revision, setup }.put_frame(out);
        for (secret, subject) in self.lobby.bans().cloned() {
            Stored::Ban { secret, subject }.put_frame(out);
        }
        for &logged in &self.server_commands.inherited {
            Stored::ServerCommand { logged }.put_frame(out);
        }
    }

    /// A room as it was when its log and its [seating](super::Output::Seating) were last stored.
    ///
    /// It is paused until its players are back, or for 10 s. They cast their open votes again. All
    /// else that a verdict depends on is as it was: reported ends, strikes, overdue ballots, how
    /// long seats have been held, allowances and shares of the log.
    pub fn restore(
        now: Duration,
        name: impl Into<String>,
        replay: &Replay,
        seating: &[u8],
        quotas: Quotas,
    ) -> Result<Self, FileError> {
        let unreadable = |cause: &dyn std::error::Error| FileError::Content(cause.to_string());
        let header = replay.header().clone();
        let mut room = Self::new(now, name, header, quotas).map_err(|it| unreadable(&it))?;

        let (mut reader, mut rest) = (Reader::new(replay.header()), replay.log());
        let mut unstored = rest;
        while let Some(entry) = reader.next(&mut rest).map_err(|it| unreadable(&it))? {
            room.restore_entry(entry, &unstored[..unstored.len() - rest.len()]);
            unstored = rest;
        }
        room.clock = Clock::new(room.header.rate().time_of(room.sealed()), room.clock.speed());
        room.restore_seating(seating).map_err(|it| unreadable(&it))?;
        for entry in replay.entries() {
            if let Entry::ServerCommand { tick, key, bytes } = entry {
                room.server_commands.note(key, bytes, room.round, tick);
            }
        }
        room.checkpoint.stored = seating.to_vec();

        if room.is_playing() {
            room.reconcile_seats();
            room.restore_final_vote();
            room.set_pause(Some(Pause { by: None, since: now }));
        }
        Ok(room)
    }

    fn restore_entry(&mut self, entry: Entry<'_>, bytes: &[u8]) {
        self.sequencer.restore(&entry, bytes);
        self.voting.restore_entry(&entry);
        self.stage = Stage::Playing;
        match entry {
            Entry::Halt { forfeit_from, .. } => self.end.restore_halt(forfeit_from),
            Entry::Speed { speed, .. } => self.set_speed(speed),
            Entry::End { result } => {
                self.release_clock();
                self.stage = Stage::Ended { at: self.now, result };
            }
            _ => {}
        }
    }

    fn restore_seating(&mut self, mut seating: &[u8]) -> Result<(), WireError> {
        if seating.is_empty() {
            return Ok(());
        }
        if let version @ (0 | 2..) = u32::take(&mut seating)? {
            return Err(WireError::Unknown { family: "a seating", kind: version.into() });
        }
        let (all_seats, mut last_member) = (self.header.setup.players().collect(), None);
        while let Some(stored) = Stored::take_frame(&mut seating)? {
            match stored {
                Stored::Member { secret, seats, device, gone, features, held_for } => {
                    if seats.is_empty() || !seats.difference(all_seats).is_empty() {
                        return Err(WireError::Invalid("a seat"));
                    }
                    let logged = seats.first().and_then(|seat| self.sequencer.last_presence(seat));
                    let standing = match (gone, logged) {
                        (Some(presence), _) => Standing::Gone(presence),
                        (None, Some((_, Presence::Away))) => Standing::Away(held_for),
                        (None, _) => Standing::Present,
                    };
                    let new = Member::new(self.now, secret, seats);
                    // It may be loading, and say nothing for a while.
                    let loads =
                        features.contains(Features::LOADING) && self.lobby.locked_at.is_some();
                    let id = self.roster.add(Member { device, features, standing, loads, ..new });
                    last_member = Some(id);
                    if gone.is_none() {
                        self.voting.admit(id, features.contains(Features::RERUN));
                        self.voting.restore_voter(id, VoterRecord::default(), self.moment());
                    }
                }
                Stored::Voter { record } => {
                    let member = last_member.ok_or(WireError::Missing("a voter's member"))?;
                    self.voting.restore_voter(member, record, self.moment());
                }
                Stored::Profile { profile } => {
                    let member = last_member.ok_or(WireError::Missing("a profile's member"))?;
                    self.roster[member].profile = profile;
                }
                Stored::Lobby { round, is_quick_match, is_locked, revision, setup } => {
                    (self.round, self.lobby.is_quick_match) = (round, is_quick_match);
                    self.lobby.locked_at = is_locked.then_some(self.now);
                    self.lobby.restore_revision(revision);
                    setup
                        .filter(|_| self.is_in_lobby())
                        .map_or(Ok(()), |it| self.restore_setup(it))?;
                }
                Stored::Ban { secret, subject } => self.lobby.ban(secret, subject),
                Stored::ServerCommand { logged } => self.server_commands.inherited.push(logged),
                Stored::Allowance { seat, spent } => self.roster.restore_spent(seat, spent),
                Stored::Votes { has_referee, contested_defeats } => {
                    self.set_referee_available(has_referee);
                    self.voting.restore_contested(contested_defeats);
                }
            }
        }
        Ok(())
    }

    fn restore_setup(&mut self, setup: Setup) -> Result<(), WireError> {
        if setup.validate().is_err() || setup.player_count() != self.header.setup.player_count() {
            return Err(WireError::Invalid("the lobby's setup"));
        }
        self.set_setup(setup);
        Ok(())
    }

    /// The seating is stored before the log, so a crash can leave the log one change behind it.
    fn reconcile_seats(&mut self) {
        let mut holders = self.roster.walk();
        while let Some(id) = holders.next(&self.roster) {
            if !self.sequencer.taken_seats().contains(self.roster[id].first_seat()) {
                self.log_arrival(id);
            }
        }
        for seat in self.sequencer.taken_seats().difference(self.roster.held_seats()).iter() {
            let leaver = self.roster.members().rfind(|(_, member)| member.seats.contains(seat));
            let presence = match leaver.map(|(_, member)| member.standing) {
                Some(Standing::Gone(presence)) if presence.is_departure() => presence,
                _ => Presence::TimedOut,
            };
            self.log_presence(seat.into(), presence);
            self.voting.note_departure();
        }
    }

    /// The vote on a halt can be agreed while the end still waits for the winners to be there.
    fn restore_final_vote(&mut self) {
        let agreed = self.voting.agreements().on_tick(self.sequencer.last_tick());
        if let Some(agreed) = agreed {
            let ballot = Ballot { tick: agreed.tick, hash: agreed.hash, outcome: None };
            let (basis, reporters) = (agreed.basis, PlayerSet::EMPTY);
            self.end.note_final_vote(FinalVote { ballot, basis, reporters });
            self.voting.close();
        }
    }
}
