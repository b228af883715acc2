//! A hostile relay in front of a real client.
//!
//! The first chunk sets the scene. Each later one is an action of the relay or of the game.

use std::time::Duration;

use tickloom::{
    Action, Client, Join, PlayerId, PlayerSet, Replay, Secret, Tampering, Tick, limits,
};
use tickloom_protocol::Header;
use tickloom_protocol::codec::Wire;
use tickloom_protocol::codec::{Frame, Framed};
use tickloom_protocol::link::Stream;
use tickloom_protocol::log::{Entry, StateHash};
use tickloom_protocol::wire::{ClockReading, Download, Farewell, Notification};
use tickloom_protocol::wire::{OwnSeat, Phase, Request, Wanted, Welcome};

use crate::Reach;
use crate::game::{Specimen, orders};
use crate::puppet::{self, Puppet};
use crate::tape::{Tape, WILD, chunks};
use crate::terms::{self, Author};
use crate::venue::{MAX_OUTPUTS, STEP_BUDGET};

/// The actions that a recording is made of.
pub(crate) const WAIT: u8 = 0;
pub(crate) const SUBMIT: u8 = 10;
pub(crate) const DATAGRAM: u8 = WILD;
pub(crate) const CORRUPT: u8 = WILD + 1;

const MAX_ACTIONS: usize = 4_000;

struct Scene {
    now: Duration,
    client: Client<Specimen>,
    relay: Puppet,
    header: Header,
    author: Author,
    clock: ClockReading,
    /// The client's commands that the relay has not logged.
    unlogged: Vec<(Tick, PlayerId, u32, Vec<u8>)>,
    tick: Tick,
    recorded: Vec<u8>,
}

pub(crate) fn run(input: &[u8]) -> Reach {
    let mut chunks = chunks(input).map(Tape);
    let mut scene = Scene::new(&mut chunks.next().unwrap_or(Tape(&[])));
    chunks.take(MAX_ACTIONS).for_each(|mut tape| scene.act(&mut tape));
    scene.frame(Duration::ZERO);

    let Scene { client, header, recorded, .. } = scene;
    drop((client.final_hash(), client.save(), client.fraction(), Replay::from_bytes(&recorded)));
    let is_deep = client.confirmed_tick() > header.first_tick();
    Reach { bytes: client.stats().bytes_down as usize, is_deep }
}

impl Scene {
    fn new(tape: &mut Tape<'_>) -> Self {
        let mut join =
            tape.pick(&[Join::player(), Join::spectator(), Join::referee(), Join::player()]);
        let is_welcomed = tape.byte() > 0;
        join = join.snapshot_interval(tape.pick(&[1, 7])).snapshot_memory(tape.pick(&[1 << 20, 1]));
        join = join.step_budget(tape.pick(&[STEP_BUDGET, 3])).record();
        let client = Client::new(Specimen, join.room("venue"), Secret::from_bytes([200; 16]));
        let header = terms::valid_header(tape);
        let time = header.rate().time_of(header.first_tick());
        let mut scene = Self {
            now: Duration::ZERO,
            client: client.expect("the request is within the limits"),
            relay: Puppet::new(Duration::ZERO),
            author: Author::new(&header),
            header,
            clock: ClockReading { time, stops: 0, phase: Phase::Running },
            unlogged: Vec::new(),
            tick: Tick::ZERO,
            recorded: Vec::new(),
        };
        scene.frame(Duration::ZERO);
        if is_welcomed {
            scene.welcome(true, tape);
        }
        scene
    }

    fn act(&mut self, tape: &mut Tape<'_>) {
        let (action, frames) = (tape.byte(), &mut Vec::new());
        match action {
            DATAGRAM => self.client.handle_datagram(self.now, tape.rest()),
            CORRUPT => self.client.corrupt(tape.pick(&[Tampering::Once, Tampering::Always])),
            0xf2 => self.client.quit(),
            0xf3..0xf6 => {
                self.client.handle_disconnected(self.now);
                self.frame(Duration::ZERO);
                self.welcome(tape.flag(), tape);
            }
            0xf6 => self.relay.say_raw(puppet::stream(tape), &tape.blob()),
            0xf7 | 0xf8 => {
                tape.frame(48, frames);
                self.relay.say_raw(puppet::stream(tape), frames);
            }
            0xf9 => self.client.handle_datagram(self.now, &farewell(tape)),
            0xfa.. => self.client.handle_datagram(self.now, &puppet::forged_packet(tape)),
            _ => match action % 32 {
                ..SUBMIT => self.frame(terms::pause(tape)),
                SUBMIT..13 => _ = self.client.submit(tape.pick(&orders())),
                13..15 => self.log_own_commands(tape),
                15 => self.set_clock(tape),
                16 | 17 => self.send_snapshot(tape),
                18 => self.ask_for_state(tape),
                _ => {
                    self.author.write(tape, frames);
                    self.relay.say_raw(Stream::Live, frames);
                }
            },
        }
    }

    /// Lets time pass. Then the relay speaks, and the client updates and answers.
    fn frame(&mut self, time: Duration) {
        self.now += time;
        self.clock.time += if self.clock.phase == Phase::Running { time } else { Duration::ZERO };
        let (now, mut datagram) = (self.now, Vec::new());
        while self.relay.is_awake
            && self.relay.link.poll_transmit(now, Some(self.clock), &mut datagram)
        {
            self.client.handle_datagram(now, &datagram);
        }
        self.client.update(|| now);
        self.recorded.extend(self.client.recorded());
        if self.client.confirmed_tick() > self.header.first_tick() {
            let tick = self.client.tick();
            assert!(
                std::mem::replace(&mut self.tick, tick) <= tick,
                "the client went back in time"
            );
        }
        assert!((0..MAX_OUTPUTS).any(|_| !self.answer()), "the client talks without end");

        self.relay.read(|stream, frame| match (stream, Request::from_frame(frame)) {
            (Stream::Live, Ok(Some(Request::Vote { ballot }))) => self.author.ballot = Some(ballot),
            (Stream::Live, Ok(Some(Request::Command { tick, player, number, bytes }))) => {
                self.unlogged.push((tick, player, number, bytes.to_vec()));
            }
            _ => {}
        });
    }

    /// Acts on one of the client's outputs. Returns whether there was one.
    fn answer(&mut self) -> bool {
        match self.client.poll(self.now) {
            None => return false,
            Some(Action::Send(datagram)) => {
                assert!(
                    datagram.len() <= limits::DATAGRAM_BYTES,
                    "the client's datagram is too big"
                );
                // It may acknowledge a forged packet, which this link never sent.
                _ = self.relay.link.handle_datagram(self.now, datagram);
            }
            Some(Action::Connect { .. }) => {
                self.relay = Puppet::new(self.now);
                self.client.handle_connected(self.now);
            }
            Some(_) => {}
        }
        true
    }

    fn welcome(&mut self, with_header: bool, tape: &mut Tape<'_>) {
        let count = tape.pick(&[1, 1, 1, 0, 2]);
        let seat = |_| OwnSeat {
            player: PlayerId::new(tape.near(0, 0) as u8),
            logged: tape.near_u32(0, 0),
        };
        let welcome = Box::new(Welcome {
            room: "venue".into(),
            header: with_header.then(|| self.header.clone()),
            seats: (0..count).map(seat).collect(),
            snapshot_follows: tape.byte() % 4 == 3,
        });
        self.relay.say(Stream::Bulk, &Download::Welcome { welcome });
    }

    fn log_own_commands(&mut self, tape: &mut Tape<'_>) {
        for (asked, player, number, bytes) in self.unlogged.drain(..) {
            let tick = tape.tick(asked.max(self.author.sealed + 1), 1);
            self.relay.say(Stream::Live, &Entry::Command { tick, player, number, bytes: &bytes });
        }
    }

    fn set_clock(&mut self, tape: &mut Tape<'_>) {
        let (waiting, lobby) = (PlayerSet::from(terms::player(tape)), PlayerSet::EMPTY);
        let others = [
            Phase::Paused { by: None },
            Phase::Waiting { players: waiting },
            Phase::Lobby { missing: lobby },
        ];
        self.clock = ClockReading {
            time: self
                .header
                .rate()
                .time_of(self.author.sealed)
                .saturating_add(tape.time(&[0, 500, 30_000])),
            stops: tape.near_u32(self.clock.stops, 1),
            phase: if tape.flag() { tape.pick(&others) } else { Phase::Running },
        };
        self.relay.link.flush();
    }

    fn send_snapshot(&mut self, tape: &mut Tape<'_>) {
        if tape.byte() % 4 == 3 {
            return self.relay.say(Stream::Bulk, &Download::NoSnapshot);
        }
        let tick = tape.tick((self.author.sealed - 30).max(self.header.first_tick()), 40);
        let (state, offset) = (&terms::world(tick, 0), tape.near(0, 9));
        let hash = StateHash::of(state);
        self.relay.say(Stream::Bulk, &Download::Snapshot { tick, hash, offset, state });
    }

    fn ask_for_state(&mut self, tape: &mut Tape<'_>) {
        let vote = self.author.ballot.as_ref().map_or(Tick::ZERO, |ballot| ballot.tick);
        let evidence = Wanted::Evidence { vote: tape.tick(vote, 0) };
        let (wanted, max_bytes) = (tape.pick(&[Wanted::Agreed, evidence]), tape.near(1 << 20, 0));
        self.relay.say(Stream::Live, &Notification::WantState { wanted, max_bytes });
    }
}

fn farewell(tape: &mut Tape<'_>) -> Vec<u8> {
    const FAREWELL: u64 = 8;
    let removed = Farewell::Removed { presence: terms::presence(tape) };
    let redirect =
        Farewell::Redirect { url: Some(String::new()), room: Some(String::new()), token: None };
    let mut part = Vec::new();
    Frame::put(FAREWELL, &mut part, |body| {
        tape.pick(&[Farewell::Done, removed, redirect]).put(body)
    });
    puppet::packet(0, 0, &part)
}
