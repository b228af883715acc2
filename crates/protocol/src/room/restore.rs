//! Takes a room up again from its stored log and seating.

use std::time::Duration;

use super::clock::{Clock, Pause};
use super::member::{Member, Standing};
use super::voting::Agreement;
use super::{Room, Stage};
use crate::Quotas;
use crate::codec::{Framed, Wire, WireError, frames};
use crate::log::{Entry, Reader, Verdict};
use crate::wire::{Device, Secret};
use crate::{FileError, PlayerSet, Presence, Replay};

const SEATING_VERSION: u32 = 1;

frames! {
    /// A seating is its version and then these.
    enum Stored is "a record of the seating" {
        2 => Member { secret: Secret, seats: PlayerSet, device: Device, gone: Option<Presence> },
    }
}

impl Room {
    pub(super) fn encode_seating(&self) -> Vec<u8> {
        let mut bytes = Vec::new();
        SEATING_VERSION.put(&mut bytes);
        for Member { secret, seats, device, standing, .. } in self.members.values() {
            let gone = if let Standing::Gone(presence) = standing { Some(*presence) } else { None };
            let stored =
                Stored::Member { secret: *secret, seats: *seats, device: device.clone(), gone };
            stored.put_frame(&mut bytes);
        }
        bytes
    }

    /// A room as it was when its log and its [seating](super::Output::Seating) were last stored.
    ///
    /// It is paused until its players are back, or for 10 s. Open votes are cast again. Strikes,
    /// allowances and shares of the log start afresh.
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
        room.restore_members(seating).map_err(|it| unreadable(&it))?;

        let (mut reader, mut rest) = (Reader::new(replay.header()), replay.log());
        let mut unstored = rest;
        while let Some(entry) = reader.next(&mut rest).map_err(|it| unreadable(&it))? {
            room.log.append_stored(&entry, &unstored[..unstored.len() - rest.len()]);
            room.remember(entry);
            unstored = rest;
        }
        room.recorded = room.log.len();
        (room.sealed, room.logged_seal) = (reader.sealed(), reader.sealed());
        room.clock = Clock::new(room.header.rate().time_of(room.sealed));

        if room.is_playing() {
            room.reconcile_seats();
        }
        room.start_if_full();
        if room.is_playing() {
            room.set_pause(Some(Pause { by: None, since: now }));
        }
        Ok(room)
    }

    fn restore_members(&mut self, mut seating: &[u8]) -> Result<(), WireError> {
        if seating.is_empty() {
            return Ok(());
        }
        if let version @ (0 | 2..) = u32::take(&mut seating)? {
            return Err(WireError::Unknown { family: "a seating", kind: version.into() });
        }
        while let Some(Stored::Member { secret, seats, device, gone }) =
            Stored::take_frame(&mut seating)?
        {
            if seats.is_empty() || seats.iter().any(|seat| seat.index() >= self.seats.len()) {
                return Err(WireError::Invalid("a seat"));
            }
            let mut member = Member::new(self.now, secret, seats, self.header.rules.allowance);
            member.device = device;
            member.standing = gone.map_or(Standing::Present, Standing::Gone);
            self.add_member(member);
        }
        self.seating_changed = false;
        Ok(())
    }

    fn remember(&mut self, entry: Entry<'_>) {
        self.stage = Stage::Playing;
        match entry {
            Entry::Command { tick, player, number, .. } => {
                let seat = &mut self.seats[player.index()];
                (seat.logged, seat.last_command) = (number.saturating_add(1), tick);
            }
            Entry::Presence { tick, player, presence } => {
                self.seats[player.index()].last_presence = Some((tick, presence));
            }
            Entry::Verdict { tick, verdict: Verdict::Agreed { hash, basis } } => {
                self.votes
                    .record(self.header.vote_at_or_after(tick), Agreement { tick, hash, basis });
            }
            Entry::End { result } => self.stage = Stage::Ended { at: self.now, result },
            _ => {}
        }
    }

    /// The seating is stored before the log, so a crash can leave the log one change behind it.
    fn reconcile_seats(&mut self) {
        let logged = |room: &Self, seats: PlayerSet| {
            room.seats[seats.first()?.index()].last_presence.map(|(_, presence)| presence)
        };
        for id in self.holder_ids() {
            let (now, sealed) = (self.now, self.sealed);
            let presence = logged(self, self.members[&id].seats);
            let member = self.member_mut(id);
            member.record.voted = sealed;
            match presence {
                Some(Presence::Away) => member.standing = Standing::Away { since: now },
                Some(Presence::Joined | Presence::Back) => {}
                _ => _ = self.log_presence(id, Presence::Joined),
            }
        }
        for player in self.header.setup.players() {
            let is_held = self.holders().any(|(_, member)| member.seats.contains(player));
            if !is_held && logged(self, player.into()).is_some_and(|it| !it.is_departure()) {
                self.log_presence_of(player.into(), Presence::TimedOut);
            }
        }
    }
}
