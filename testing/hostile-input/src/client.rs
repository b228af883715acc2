//! A hostile relay in front of a real client.
//!
//! The first chunk chooses the match. Each later one is an action of the relay or of the game.

use std::time::Duration;

use tickloom::{
    Action, Client, Join, Notice, PlayerId, PlayerSet, Replay, Secret, Tampering, Tick, limits,
};
use tickloom_protocol::codec::Wire;
use tickloom_protocol::codec::{Frame, Framed};
use tickloom_protocol::link::Stream;
use tickloom_protocol::log::{Entry, StateHash};
use tickloom_protocol::wire::{ClockReading, Download, Farewell, Notification};
use tickloom_protocol::wire::{OwnSeat, Phase, Request, Wanted, Welcome};
use tickloom_protocol::{Features, Header, Speed};

use crate::choices::{Choices, FIRST_EXTREME, chunks};
use crate::endpoint::{self, RawEndpoint};
use crate::game::{TestGame, orders};
use crate::harness::{MAX_OUTPUTS, STEP_BUDGET};
use crate::terms::{self, Author};
use crate::{Reach, peers, session};

/// The actions that a recording is made of.
pub(crate) const WAIT: u8 = 0;
pub(crate) const SUBMIT: u8 = 10;
pub(crate) const DATAGRAM: u8 = FIRST_EXTREME;
pub(crate) const CORRUPT: u8 = FIRST_EXTREME + 1;

const MAX_ACTIONS: usize = 4_000;

struct Scenario {
    now: Duration,
    client: Client<TestGame>,
    relay: RawEndpoint,
    header: Header,
    author: Author,
    clock: ClockReading,
    /// The client's commands that the relay has not logged.
    unlogged: Vec<(Tick, PlayerId, u32, Vec<u8>)>,
    tick: Tick,
    recorded: Vec<u8>,
    /// What arrives with the next frame. A recording then has the round trip that its match had.
    in_flight: Vec<Vec<u8>>,
}

pub(crate) fn run(input: &[u8]) -> Reach {
    let mut chunks = chunks(input).map(Choices);
    let mut scenario = Scenario::new(&mut chunks.next().unwrap_or(Choices(&[])));
    chunks.take(MAX_ACTIONS).for_each(|mut choices| scenario.act(&mut choices));
    scenario.frame(Duration::ZERO);

    let Scenario { client, header, recorded, .. } = scenario;
    drop((client.final_hash(), client.save(), client.fraction(), Replay::from_bytes(&recorded)));
    let is_deep = client.confirmed_tick() > header.first_tick();
    Reach { bytes: client.stats().bytes_down as usize, is_deep }
}

impl Scenario {
    fn new(choices: &mut Choices<'_>) -> Self {
        let mut join =
            choices.pick(&[Join::player(), Join::spectator(), Join::referee(), Join::player()]);
        let is_welcomed = choices.byte() > 0;
        join = join
            .snapshot_interval(choices.pick(&[1, 7]))
            .snapshot_memory(choices.pick(&[1 << 20, 1]));
        join = join.step_budget(choices.pick(&[STEP_BUDGET, 3])).record();
        let client = Client::new(TestGame, join.room("hostile"), Secret::from_bytes([200; 16]));
        let header = terms::valid_header(choices);
        let time = header.rate().time_of(header.first_tick());
        let mut scenario = Self {
            now: Duration::ZERO,
            client: client.expect("the request is within the limits"),
            relay: RawEndpoint::new(Duration::ZERO),
            author: Author::new(&header),
            header,
            clock: ClockReading { time, stops: 0, phase: Phase::Running, speed: Speed::NORMAL },
            unlogged: Vec::new(),
            tick: Tick::ZERO,
            recorded: Vec::new(),
            in_flight: Vec::new(),
        };
        scenario.frame(Duration::ZERO);
        if is_welcomed {
            scenario.welcome(true, choices);
        }
        scenario
    }

    fn act(&mut self, choices: &mut Choices<'_>) {
        let (action, frames) = (choices.byte(), &mut Vec::new());
        match action {
            DATAGRAM => self.in_flight.push(choices.rest().to_vec()),
            CORRUPT => self.client.corrupt(choices.pick(&[Tampering::Once, Tampering::Always])),
            0xf2 => self.client.quit(),
            0xf3..0xf6 => {
                self.client.handle_disconnected(self.now);
                self.frame(Duration::ZERO);
                self.welcome(choices.flag(), choices);
            }
            0xf6 => self.relay.send_raw(endpoint::stream(choices), &choices.blob()),
            0xf7 | 0xf8 => {
                choices.frame(70, frames);
                self.relay.send_raw(endpoint::stream(choices), frames);
            }
            0xf9 => self.client.handle_datagram(self.now, &farewell(choices)),
            0xfa.. => self.client.handle_datagram(self.now, &endpoint::forged_packet(choices)),
            _ => match action % 32 {
                ..SUBMIT => self.frame(terms::pause(choices)),
                SUBMIT..13 => _ = self.client.submit(choices.pick(&orders())),
                13..15 => self.log_own_commands(choices),
                15 => self.set_clock(choices),
                16 | 17 => self.send_snapshot(choices),
                18 => self.ask_for_state(choices),
                19 => {
                    let info = Box::new(session::room_info(choices));
                    self.relay.send(Stream::Live, &Notification::Room { info });
                }
                20 => {
                    let client = &mut self.client;
                    drop((client.change_lobby(session::change(choices)), client.rematch()));
                }
                21 => {
                    let notifications = peers::notifications(choices, self.client.tick());
                    notifications.iter().for_each(|it| self.relay.send(Stream::Live, it));
                    self.client.set_direct(true);
                    self.frame(Duration::ZERO);
                    let datagram = peers::direct_datagram(choices, self.client.tick());
                    self.client.handle_direct(self.now, peers::OTHER, &datagram);
                }
                _ => {
                    self.author.write(choices, frames);
                    self.relay.send_raw(Stream::Live, frames);
                }
            },
        }
    }

    /// Lets time pass. Then the relay speaks, and the client updates and answers.
    fn frame(&mut self, time: Duration) {
        self.now += time;
        self.clock.time += if self.clock.phase == Phase::Running { time } else { Duration::ZERO };
        let (now, mut datagram) = (self.now, Vec::new());
        self.in_flight.drain(..).for_each(|bytes| self.client.handle_datagram(now, &bytes));
        while self.relay.is_sending
            && self.relay.link.poll_transmit(now, Some(self.clock), &mut datagram)
        {
            self.client.handle_datagram(now, &datagram);
        }
        self.client.update(|| now);
        self.recorded.extend(self.client.recorded());
        if self.client.notices().contains(&Notice::Rematch) {
            self.tick = Tick::ZERO;
        }
        if self.client.confirmed_tick() > self.header.first_tick() {
            let tick = self.client.tick();
            assert!(
                std::mem::replace(&mut self.tick, tick) <= tick,
                "the client went back in time"
            );
        }
        assert!((0..MAX_OUTPUTS).any(|_| !self.answer()), "the client talks without end");

        self.relay.read(|stream, frame| match (stream, Request::from_frame(frame)) {
            (Stream::Live, Ok(Some(Request::Vote { ballot, .. }))) => {
                self.author.ballot = Some(ballot)
            }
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
            Some(Action::SendDirect { datagram, .. }) => {
                assert!(datagram.len() <= limits::DATAGRAM_BYTES, "a direct datagram is too big");
            }
            Some(Action::Send(datagram)) => {
                assert!(
                    datagram.len() <= limits::DATAGRAM_BYTES,
                    "the client's datagram is too big"
                );
                // It may acknowledge a forged packet, which this link never sent.
                _ = self.relay.link.handle_datagram(self.now, datagram);
            }
            Some(Action::Connect { .. }) => {
                self.relay = RawEndpoint::new(self.now);
                self.client.handle_connected(self.now);
            }
            Some(_) => {}
        }
        true
    }

    fn welcome(&mut self, with_header: bool, choices: &mut Choices<'_>) {
        let count = choices.pick(&[1, 1, 1, 0, 2]);
        let seat = |_| OwnSeat {
            player: PlayerId::new(choices.near(0, 0) as u8),
            logged: choices.near_u32(0, 0),
        };
        let welcome = Box::new(Welcome {
            room: "hostile".into(),
            header: with_header.then(|| self.header.clone()),
            seats: (0..count).map(seat).collect(),
            snapshot_follows: choices.byte() % 4 == 3,
            features: Features::all(),
            round: (choices.byte() % 16 == 15).into(),
        });
        self.relay.send(Stream::Bulk, &Download::Welcome { welcome });
    }

    fn log_own_commands(&mut self, choices: &mut Choices<'_>) {
        for (asked, player, number, bytes) in self.unlogged.drain(..) {
            let tick = choices.tick(asked.max(self.author.sealed + 1), 1);
            self.relay.send(Stream::Live, &Entry::Command { tick, player, number, bytes: &bytes });
        }
    }

    fn set_clock(&mut self, choices: &mut Choices<'_>) {
        let (waiting, lobby) = (PlayerSet::from(terms::player(choices)), PlayerSet::EMPTY);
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
                .saturating_add(choices.time(&[0, 500, 30_000])),
            stops: choices.near_u32(self.clock.stops, 1),
            phase: if choices.flag() { choices.pick(&others) } else { Phase::Running },
            speed: session::speed(choices),
        };
        self.relay.link.flush();
    }

    fn send_snapshot(&mut self, choices: &mut Choices<'_>) {
        if choices.byte() % 4 == 3 {
            return self.relay.send(Stream::Bulk, &Download::NoSnapshot);
        }
        let tick = choices.tick((self.author.sealed - 30).max(self.header.first_tick()), 40);
        let (state, offset) = (&terms::world(tick, 0), choices.near(0, 9));
        let hash = StateHash::of(state);
        let defeated = PlayerId::new(offset as u8).into();
        let mut state = &state[..];
        if choices.flag() {
            terms::pieces(state, choices, |piece| {
                self.relay.send(Stream::Bulk, &Download::Piece { piece });
            });
            state = &[];
        }
        self.relay.send(Stream::Bulk, &Download::Snapshot { tick, hash, offset, state, defeated });
    }

    fn ask_for_state(&mut self, choices: &mut Choices<'_>) {
        let vote = self.author.ballot.as_ref().map_or(Tick::ZERO, |ballot| ballot.tick);
        let evidence = Wanted::Evidence { vote: choices.tick(vote, 0) };
        let (wanted, max_bytes) =
            (choices.pick(&[Wanted::Agreed, evidence]), choices.near(1 << 20, 0));
        let cast = self.author.ballot.as_ref().map(|ballot| ballot.hash);
        let pieces = choices.flag().then(|| terms::mark(choices));
        self.relay.send(Stream::Live, &Notification::WantState { wanted, max_bytes, cast, pieces });
        if choices.byte() % 4 == 3 {
            self.relay.send(Stream::Live, &Notification::StopUpload);
        }
    }
}

fn farewell(choices: &mut Choices<'_>) -> Vec<u8> {
    const FAREWELL: u64 = 8;
    let removed = Farewell::Removed { presence: terms::presence(choices) };
    let redirect =
        Farewell::Redirect { url: Some(String::new()), room: Some(String::new()), token: None };
    let mut part = Vec::new();
    Frame::put(FAREWELL, &mut part, |body| {
        choices.pick(&[Farewell::Done, removed, redirect]).put(body)
    });
    endpoint::packet(0, 0, &part)
}
