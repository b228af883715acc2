//! A client that speaks the whole protocol, and whose game is a sum of the commands that it has read.
//!
//! It votes on that sum, so a relay that lost, doubled or changed a command would show as a desync.

use std::collections::VecDeque;
use std::time::Duration;

use tickloom_protocol::codec::{Enclosed, Frame, Framed, Wire, WireError};
use tickloom_protocol::link::{FRAME_ALLOWANCE, Link, Pace, Stream, Urgency};
use tickloom_protocol::log::{Entry, StateHash};
use tickloom_protocol::wire::{
    Ballot, ClockReading, Device, Download, Farewell, Hello, Notification, PROTOCOL, Phase,
    Request, Role, Secret, Upload, Wanted, Welcome,
};
use tickloom_protocol::{Header, MatchResult, PlayerId, Tick};

use crate::random::random;

/// How many of its latest votes it can show the state for.
const STATES_KEPT: usize = 16;

/// One client. Time and datagrams are arguments.
#[derive(Debug)]
pub struct Client {
    /// What it says when it next connects.
    pub hello: Hello,
    /// Added to its state, to make it disagree.
    pub error: u64,
    /// The terms of the match, once it is in.
    pub header: Option<Header>,
    /// Its seat, once it has one.
    pub seat: Option<PlayerId>,
    /// How many commands it has given.
    pub given: u32,
    /// How many commands of each seat it has read.
    pub read: Vec<u32>,
    /// Commands that came twice or out of order, and messages that it could not read.
    pub faults: u32,
    /// How the match ended.
    pub result: Option<MatchResult>,
    /// The relay's last word.
    pub farewell: Option<Farewell>,

    link: Link,
    is_welcome: bool,
    clock: Option<(ClockReading, Duration)>,
    log_offset: u64,
    promised: Tick,
    /// Its latest commands, which it has not seen in the log.
    unlogged: VecDeque<Vec<u8>>,
    /// The hashes of commands whose ticks have not been voted on.
    unsummed: Vec<(Tick, u64)>,
    sum: u64,
    voted: Tick,
    states: VecDeque<(Tick, u64)>,
}

impl Client {
    /// A player who wants one seat in `room`, or a quick match, and proposes `terms`.
    pub fn new(room: Option<&str>, terms: &Header) -> Self {
        let (platform, build) = ("load".into(), String::new());
        let hello = Hello {
            game: terms.game.clone(),
            device: Device { platform, build, fingerprint: terms.fingerprint },
            role: Role::Player { seats: 1 },
            room: room.map(Into::into),
            pool: String::new(),
            token: None,
            secret: Secret::from_bytes(random()),
            resume: None,
            rules: Enclosed(terms.rules.clone()),
            proposal: Some(Box::new(terms.clone())),
            features: Default::default(),
            download: Default::default(),
            round: 0,
            wishes: Default::default(),
        };
        Self {
            hello,
            error: 0,
            header: None,
            seat: None,
            given: 0,
            read: Vec::new(),
            faults: 0,
            result: None,
            farewell: None,
            link: Link::new(Duration::ZERO, 0),
            is_welcome: false,
            clock: None,
            log_offset: 0,
            promised: Tick::ZERO,
            unlogged: VecDeque::new(),
            unsummed: Vec::new(),
            sum: 0,
            voted: Tick::ZERO,
            states: VecDeque::new(),
        }
    }

    /// Starts on a new connection.
    pub fn greet(&mut self, now: Duration) {
        self.hello.resume = self.header.as_ref().map(|_| self.log_offset).or(self.hello.resume);
        (self.link, self.is_welcome) = (Link::new(now, FRAME_ALLOWANCE), false);
        (self.farewell, self.clock) = (None, None);
        let mut hello = Vec::new();
        self.hello.put(&mut hello);
        self.upload(&Upload::Hello { protocol: PROTOCOL, hello: &hello });
    }

    /// Whether it is in a match whose clock runs.
    pub fn is_playing(&self) -> bool {
        let is_running = self.clock.is_some_and(|(reading, _)| reading.phase == Phase::Running);
        self.is_welcome && is_running && self.result.is_none() && self.farewell.is_none()
    }

    /// When it last heard the relay, or began to connect.
    pub fn heard_at(&self) -> Duration {
        self.link.heard_at()
    }

    /// Gives a command. While the client is cut off, the command waits.
    pub fn command(&mut self, now: Duration, bytes: Vec<u8>) {
        if self.is_welcome {
            self.send_command(now, self.given, &bytes);
        }
        self.unlogged.push_back(bytes);
        self.given += 1;
    }

    /// Gives its seat up.
    pub fn quit(&mut self) {
        self.link.send(&Request::Quit, Urgency::Urgent);
    }

    fn send_command(&mut self, now: Duration, number: u32, bytes: &[u8]) {
        let tick = self.tick_on_arrival(now).unwrap_or(self.promised).max(self.promised) + 1;
        if let Some(player) = self.seat {
            self.link.send(&Request::Command { tick, player, number, bytes }, Urgency::Urgent);
        }
    }

    /// The relay's tick when a packet that leaves now gets there.
    fn tick_on_arrival(&self, now: Duration) -> Option<Tick> {
        let (reading, read_at) = self.clock.filter(|_| self.is_playing())?;
        let ahead = now.saturating_sub(read_at) + self.link.path().round_trip().unwrap_or_default();
        Some(self.header.as_ref()?.rate().tick_at(reading.time + ahead))
    }

    /// Takes a datagram, and shows `on_command` each new command of another seat.
    pub fn handle_datagram(
        &mut self,
        now: Duration,
        datagram: &[u8],
        on_command: &mut impl FnMut(&[u8]),
    ) {
        self.faults += u32::from(self.try_datagram(now, datagram, on_command).is_err());
    }

    fn try_datagram(
        &mut self,
        now: Duration,
        datagram: &[u8],
        on_command: &mut impl FnMut(&[u8]),
    ) -> Result<(), WireError> {
        let (received, mut buffer) = (self.link.handle_datagram(now, datagram)?, Vec::new());
        self.clock = received.clock.map(|reading| (reading, now)).or(self.clock);
        self.farewell = received.farewell.map(|farewell| *farewell).or(self.farewell.take());
        while let Some(frame) = self.link.read(Stream::Bulk, &mut buffer)? {
            if let Some(Download::Welcome { welcome }) = Download::from_frame(frame)? {
                self.enter(now, *welcome);
            }
        }
        while self.is_welcome
            && let Some(frame) = self.link.read(Stream::Live, &mut buffer)?
        {
            self.read_live(frame, on_command)?;
        }
        Ok(())
    }

    fn enter(&mut self, now: Duration, welcome: Welcome) {
        self.header = welcome.header.or(self.header.take());
        let Some(header) = &self.header else { return };
        self.link.set_pace(Pace::client(header));
        self.read.resize(header.setup.player_count(), 0);
        (self.hello.room, self.hello.proposal, self.is_welcome) = (Some(welcome.room), None, true);
        self.seat = welcome.seats.first().map(|seat| seat.player);

        let logged = welcome.seats.first().map_or(0, |seat| seat.logged);
        let numbers = self.given - self.unlogged.len() as u32..;
        for (number, bytes) in numbers.zip(self.unlogged.clone()).filter(|it| it.0 >= logged) {
            self.send_command(now, number, &bytes);
        }
        // A relay that was restarted has forgotten the open votes.
        self.states.clone().into_iter().for_each(|(tick, state)| self.cast(tick, state));
    }

    fn read_live(
        &mut self,
        frame: Frame<'_>,
        on_command: &mut impl FnMut(&[u8]),
    ) -> Result<(), WireError> {
        if frame.kind >= Entry::KINDS {
            if let Some(Notification::WantState { wanted, .. }) = Notification::from_frame(frame)? {
                let is_wanted = |&&(vote, _): &&(Tick, u64)| wanted == Wanted::Evidence { vote };
                let state = self.states.iter().find(is_wanted).map(|it| it.1.to_le_bytes());
                let state = state.as_ref().map(|it| &it[..]);
                self.upload(&Upload::State { wanted, state, rollbacks: &[] });
            }
            return Ok(());
        }
        self.log_offset += frame.size as u64;
        match Entry::from_frame(frame)? {
            Some(Entry::Command { tick, player, number, bytes }) => {
                let read = self.read.get_mut(player.index()).filter(|read| **read == number);
                *read.ok_or(WireError::Invalid("a command's number"))? += 1;
                self.unsummed.push((tick, StateHash::of(bytes).0 ^ u64::from(tick.get())));
                if Some(player) != self.seat {
                    on_command(bytes);
                } else if self.unlogged.pop_front().is_none_or(|given| given != bytes) {
                    return Err(WireError::Invalid("a command's bytes"));
                }
            }
            Some(Entry::Seal { tick }) => self.vote_up_to(tick),
            Some(Entry::End { result }) => {
                self.result = Some(result);
                self.link.send(&Request::Done, Urgency::Urgent);
            }
            _ => {}
        }
        Ok(())
    }

    fn vote_up_to(&mut self, sealed: Tick) {
        while let Some(vote) = self.header.as_ref().map(|it| it.vote_at_or_after(self.voted + 1))
            && self.voted < vote
            && vote <= sealed
        {
            let hashes = self.unsummed.extract_if(.., |(tick, _)| *tick <= vote).map(|it| it.1);
            (self.sum, self.voted) = (hashes.fold(self.sum, u64::wrapping_add), vote);
            let state = self.sum.wrapping_add(self.error);
            if self.states.len() == STATES_KEPT {
                self.states.pop_front();
            }
            self.states.push_back((vote, state));
            self.cast(vote, state);
        }
    }

    fn cast(&mut self, tick: Tick, state: u64) {
        let ballot = Ballot { tick, hash: StateHash::of(&state.to_le_bytes()), outcome: None };
        if self.hello.role != Role::Spectator {
            self.link.send(&Request::Vote { ballot, defeated: Default::default() }, Urgency::Lazy);
        }
    }

    fn upload(&mut self, upload: &Upload<'_>) {
        let mut frame = Vec::new();
        upload.put_frame(&mut frame);
        self.link.send_bulk(frame.into());
    }

    /// Replaces the content of `out` with the next datagram, if one is due.
    pub fn poll_transmit(&mut self, now: Duration, out: &mut Vec<u8>) -> bool {
        if self.link.due_at() <= now
            && self.seat.is_some()
            && let Some(tick) = self.tick_on_arrival(now).filter(|&tick| tick > self.promised)
        {
            self.promised = tick;
            self.link.send(&Request::Promise { tick }, Urgency::Lazy);
        }
        self.link.poll_transmit(now, None, out)
    }

    /// When [`poll_transmit`](Self::poll_transmit) next has something.
    pub fn due_at(&self) -> Duration {
        self.link.due_at()
    }
}
