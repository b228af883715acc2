//! A whole match under a virtual clock: the real room and real clients, over simulated links.

mod direct;
mod machine;
mod thread;

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

pub use machine::Machine;
use tickloom_protocol::log::StateHash;
use tickloom_protocol::{ConnectionId, DesyncReport, LocalRelay, Output, Room};
use tickloom_protocol::{Header, Pass, Quotas, ReplayLog};

use self::machine::Packet;
use super::LinkProfile;
use crate::{Client, Game, Join, PlayerId, Replay, Rng, ServerCommandError, StartError, Status};
use crate::{Tick, limits};

/// The room's name.
const ROOM: &str = "virtual";
/// How long a machine that is seated gets for each of its first two steps.
const SEATING_TIME: Duration = Duration::from_secs(1);

/// A relay and its clients in one process, on one virtual clock. The same seed and the same calls
/// give the same match, packet for packet, as fast as the processor goes.
pub struct VirtualMatch<G: Game> {
    game: Arc<G>,
    now: Duration,
    rng: Rng,
    relay: LocalRelay,
    /// The relay is dead until then.
    down_until: Option<Duration>,
    /// What the relay has stored beside its log.
    stored_header: Header,
    seating: Vec<u8>,
    machines: Vec<Machine<G>>,
    connections: BTreeMap<ConnectionId, usize>,
    /// The referee to start when the room asks for one.
    referee: Option<(Arc<G>, Join, LinkProfile)>,
    referees: Vec<usize>,
    reports: Vec<DesyncReport>,
    earlier_replays: Vec<Replay>,
}

impl<G: Game> VirtualMatch<G> {
    /// Opens the room that `creator` would [create](Join::or_create), with nobody in it. The seed
    /// decides the network's chances.
    pub fn new(game: impl Into<Arc<G>>, creator: &Join, seed: u64) -> Result<Self, StartError> {
        Self::with_quotas(game.into(), creator, seed, Quotas::default())
    }

    pub(super) fn with_quotas(
        game: Arc<G>,
        creator: &Join,
        seed: u64,
        quotas: Quotas,
    ) -> Result<Self, StartError> {
        let header = creator.header(&game.info())?;
        game.accept(&header.setup).map_err(StartError::Setup)?;
        let room = Room::new(Duration::ZERO, ROOM, header.clone(), quotas)?;
        Ok(Self {
            game,
            now: Duration::ZERO,
            rng: Rng::new(seed),
            relay: LocalRelay::new(room),
            down_until: None,
            stored_header: header,
            seating: Vec::new(),
            machines: Vec::new(),
            connections: BTreeMap::new(),
            referee: None,
            referees: Vec::new(),
            reports: Vec::new(),
            earlier_replays: Vec::new(),
        })
    }

    /// Starts a machine that joins the room, and returns its index.
    ///
    /// A player gets the lowest seat that is free when its greeting arrives. To give the machines
    /// their seats in order, use [`seat`](Self::seat).
    pub fn add(&mut self, join: Join, link: &LinkProfile) -> Result<usize, StartError> {
        self.add_build(self.game.clone(), join, link)
    }

    /// Like [`add`](Self::add), for a machine with another build of the game.
    pub fn add_build(
        &mut self,
        game: Arc<G>,
        join: Join,
        link: &LinkProfile,
    ) -> Result<usize, StartError> {
        let machine = Machine::new(self.now, game, join.room(ROOM), link, &mut self.rng)?;
        self.machines.push(machine);
        Ok(self.machines.len() - 1)
    }

    /// Like [`add`](Self::add), for a machine whose token has this account as its `sub`.
    pub fn add_with_subject(
        &mut self,
        subject: &str,
        join: Join,
        link: &LinkProfile,
    ) -> Result<usize, StartError> {
        let index = self.add(join, link)?;
        let pass = Pass { subject: Some(subject.into()), ..Pass::default() };
        self.relay.grant(self.client(index).secret(), pass);
        Ok(index)
    }

    /// Like [`add`](Self::add), but the machine joins over a perfect link before this returns, which
    /// takes a few frames that no caller sees. Its real link applies from then on.
    ///
    /// Its client then has its [seats](Client::players), unless the room refuses it. If the room has
    /// a lobby, this also waits up to a second for the client to see that.
    pub fn seat(&mut self, join: Join, link: &LinkProfile) -> Result<usize, StartError> {
        self.seat_build(self.game.clone(), join, link)
    }

    /// Like [`seat`](Self::seat), for a machine with another build of the game.
    pub fn seat_build(
        &mut self,
        game: Arc<G>,
        join: Join,
        link: &LinkProfile,
    ) -> Result<usize, StartError> {
        self.seat_observed(game, join, link, |_, _, _| {})
    }

    /// The match may have begun already, if the seat is one to drop into.
    pub(super) fn seat_observed(
        &mut self,
        game: Arc<G>,
        join: Join,
        link: &LinkProfile,
        mut frame: impl FnMut(Duration, usize, &mut Client<G>),
    ) -> Result<usize, StartError> {
        let index = self.add_build(game, join, &LinkProfile::default())?;
        let (secret, deadline) = (self.client(index).secret(), self.now + SEATING_TIME);
        // It stops before the machine's next frame, so that the caller misses none of its updates.
        while self.room().seats_of(&secret).is_empty() && self.now < deadline {
            self.run_until(self.now + Duration::from_millis(1), &mut frame);
        }
        self.machines[index].leave_perfect_link(self.now, link);
        let seats = self.room().seats_of(&secret);
        self.machines[index].client_mut().expect_seats(seats);

        let deadline = self.now + SEATING_TIME;
        while self.room().header().rules.lobby
            && self.room().is_gathering()
            && *self.client(index).status() == Status::Joining
            && self.now < deadline
        {
            self.run_until(self.now + Duration::from_millis(1), &mut frame);
        }
        Ok(index)
    }

    /// Puts a command into the log as a [backend](crate::Rules::server_commands) does, unless one
    /// with this `key` is there already. Returns the tick that it runs on.
    ///
    /// # Panics
    ///
    /// If the command cannot be encoded.
    pub fn server_command(
        &mut self,
        key: &str,
        command: &G::Command,
    ) -> Result<Tick, ServerCommandError> {
        if !self.is_relay_up() {
            return Err(ServerCommandError::NoSuchRoom);
        }
        let bytes = postcard::to_allocvec(command).expect("the command can be encoded");
        let key = u128::from(StateHash::of(key.as_bytes()).0).to_le_bytes();
        let receipt = self.relay.room_mut().server_command(self.now, key, &bytes);
        self.drain_relay();
        receipt.map(|receipt| receipt.tick)
    }

    /// Gives the relay a referee, which is started as one more machine when a vote needs it.
    pub fn provide_referee(&mut self, game: Arc<G>, join: Join, link: &LinkProfile) {
        self.referee = Some((game, join, link.clone()));
        self.relay.room_mut().set_referee_available(true);
    }

    /// Starts no more referees, until another is provided.
    pub(super) fn withdraw_referee(&mut self) {
        self.referee = None;
    }

    pub(super) fn is_relay_up(&self) -> bool {
        self.down_until.is_none()
    }

    /// Whether the relay has heard a machine lately, with a moment allowed for whoever asks.
    pub(super) fn is_in_touch(&self, machine: usize) -> bool {
        self.now <= self.machines[machine].heard_at + limits::AWAY_AFTER + Duration::from_secs(1)
    }

    /// Kills the relay. After `downtime` it starts again from what it had stored.
    pub fn restart_relay(&mut self, downtime: Duration) {
        self.down_until = Some(self.now + downtime);
        self.connections.clear();
    }

    /// Runs until the clock reads `time`.
    ///
    /// `frame` gets the time, a machine's index and its client after each of that machine's updates:
    /// it can read what the update delivered, and submit commands for the next.
    pub fn run_until(
        &mut self,
        time: Duration,
        mut frame: impl FnMut(Duration, usize, &mut Client<G>),
    ) {
        loop {
            let arrivals = self.machines.iter().filter_map(|machine| machine.up.due_at());
            let frames = self.machines.iter().map(|machine| machine.next_frame);
            let relay_due = self.down_until.unwrap_or_else(|| self.relay.due_at());
            let next = arrivals.chain(frames).fold(relay_due, Duration::min);
            if next > time {
                break;
            }
            self.now = self.now.max(next);
            self.run_relay(relay_due <= self.now);
            for index in 0..self.machines.len() {
                let machine = &mut self.machines[index];
                if machine.next_frame <= self.now && machine.run_frame(self.now) {
                    frame(self.now, index, machine.client_mut());
                    self.carry_direct(index);
                }
            }
        }
        self.now = self.now.max(time);
    }

    /// Runs until every client [is settled](Client::is_settled), but not past `deadline`. Returns
    /// whether they are.
    pub fn run_to_end(
        &mut self,
        deadline: Duration,
        mut frame: impl FnMut(Duration, usize, &mut Client<G>),
    ) -> bool {
        while !self.is_settled() && self.now < deadline {
            self.run_until(deadline.min(self.now + Duration::from_millis(100)), &mut frame);
        }
        self.is_settled()
    }

    /// Whether every client [is settled](Client::is_settled).
    pub fn is_settled(&self) -> bool {
        self.machines.iter().all(|machine| machine.client().is_settled())
    }

    fn run_relay(&mut self, mut is_due: bool) {
        if self.down_until.take_if(|until| *until <= self.now).is_some() {
            let replay = Replay::from_log(self.stored_header.clone(), self.room().log().to_vec());
            let (replay, quotas) =
                (replay.expect("a room's log can be read"), self.room().quotas());
            let mut room = Room::restore(self.now, ROOM, &replay, &self.seating, quotas)
                .expect("a room can be restored from its own files");
            room.set_referee_available(self.referee.is_some());
            self.relay.replace_room(room);
        }
        for (index, machine) in self.machines.iter_mut().enumerate() {
            while let Some((_, packet, bytes)) = machine.up.receive(self.now) {
                match packet {
                    _ if self.down_until.is_some() => continue,
                    Packet::Open { attempt } => {
                        let id = self.relay.connect(self.now);
                        self.connections.insert(id, index);
                        machine.down.send(self.now, Packet::Opened { attempt, id }, &[]);
                    }
                    Packet::Data(id) if self.connections.contains_key(&id) => {
                        machine.heard_at = self.now;
                        self.relay.handle_datagram(self.now, id, &bytes);
                    }
                    // As QUIC's stateless reset does.
                    Packet::Data(id) => machine.down.send(self.now, Packet::Close(id), &[]),
                    Packet::Close(id) => {
                        self.connections.remove(&id);
                        self.relay.handle_disconnect(id);
                    }
                    Packet::Opened { .. } => {}
                }
                is_due = true;
            }
        }
        if is_due && self.down_until.is_none() {
            self.drain_relay();
        }
    }

    fn drain_relay(&mut self) {
        let mut wants_referee = false;
        while let Some(output) = self.relay.poll(self.now) {
            match output {
                Output::Transmit { to, datagram } => {
                    if let Some(&index) = self.connections.get(&to) {
                        self.machines[index].down.send(self.now, Packet::Data(to), datagram);
                    }
                }
                Output::Close(id) => {
                    if let Some(index) = self.connections.remove(&id) {
                        self.machines[index].down.send(self.now, Packet::Close(id), &[]);
                    }
                }
                Output::Seating(seating) => self.seating = seating,
                Output::Report(report) => self.reports.push(*report),
                Output::RefereeWanted => wants_referee = true,
                Output::Terms => self.stored_header = self.room().header().clone(),
                Output::Rematch => {
                    self.earlier_replays.push(self.replay());
                    self.relay.rematch(self.rng.next_u64());
                    self.relay.room_mut().set_referee_available(self.referee.is_some());
                    self.stored_header = self.room().header().clone();
                }
                Output::Record(_) | Output::Started | Output::Ended => {}
            }
        }
        if let Some((game, join, link)) = self.referee.clone().filter(|_| wants_referee) {
            let started = self.add_build(game, join, &link);
            self.referees.extend(started);
        }
    }

    /// The virtual time since the room was opened.
    pub fn now(&self) -> Duration {
        self.now
    }

    /// Every machine, in the order in which they were started.
    pub fn machines(&self) -> &[Machine<G>] {
        &self.machines
    }

    /// The machine with this index.
    pub fn machine(&mut self, index: usize) -> &mut Machine<G> {
        &mut self.machines[index]
    }

    /// The client of the machine with this index.
    pub fn client(&self, index: usize) -> &Client<G> {
        self.machines[index].client()
    }

    /// The indexes of the referees that the room has asked for.
    pub fn referees(&self) -> &[usize] {
        &self.referees
    }

    /// The account of the player who holds `seat`, or held it last, as a result names it.
    pub fn subject_of(&self, seat: PlayerId) -> Option<&str> {
        self.room().subject_of(seat)
    }

    /// The matches before the present one, if the players have had rematches.
    pub fn earlier_replays(&self) -> &[Replay] {
        &self.earlier_replays
    }

    /// The match so far, from the relay's log.
    pub fn replay(&self) -> Replay {
        Replay::from_log(self.room().header().clone(), self.room().log().to_vec())
            .expect("a room's log can be read")
    }

    #[doc(hidden)]
    pub fn room(&self) -> &Room {
        self.relay.room()
    }

    #[doc(hidden)]
    pub fn reports(&self) -> &[DesyncReport] {
        &self.reports
    }
}
