//! What a command costs in a full room that is busy, against the same room when it is calm.
//!
//! A busy room has many more packets in flight, and nothing that it does may look at them all.

use std::hint::black_box;
use std::time::Duration;

use tickloom::check::{Direction, LinkProfile, Wire};
use tickloom::{Action, Client, Game, GameInfo, Join, Rng, Secret, Setup, Status, Step, limits};
use tickloom_protocol::{ConnectionId, Header, LocalRelay, Output, Quotas, Room};

use crate::measure::{Figure, race};
use crate::report::Row;
use crate::{Options, Result};

const SEATS: u8 = limits::SEATS as u8;
const LENGTH_MS: u64 = 5_000;
const FRAME_MS: u64 = 16;
const ROUND_TRIP: Duration = Duration::from_millis(100);

pub fn run(_: &Options) -> Result<Vec<Row>> {
    let (busy, calm) = (Recording::of(40.0)?, Recording::of(4.0)?);
    let [busy_time, calm_time] = race(1_000, [&mut || busy.replay(), &mut || calm.replay()]);
    let row = Row::new("busy-room", "µs/command", busy.for_each_command(busy_time));
    Ok(vec![row.against("a tenth of the rate", calm.for_each_command(calm_time)).target(1.0)])
}

/// A game that does nothing with its commands.
struct Idle;

impl Game for Idle {
    type State = u32;
    type Command = u64;
    type Event = ();

    fn info(&self) -> GameInfo {
        GameInfo::new("idle", 1)
    }

    fn start(&self, _: &Setup) -> u32 {
        0
    }

    fn step(&self, _: &mut u32, _: &mut Step<'_, Self>) {}
}

/// The datagrams that reach a room in one millisecond.
type Arrivals = Vec<(ConnectionId, Vec<u8>)>;

/// What real clients sent to a room. A room is deterministic, so it can be run alone on that.
struct Recording {
    arrivals: Vec<Arrivals>,
    commands: u64,
}

impl Recording {
    /// Each player gives `rate` commands a second.
    fn of(rate: f32) -> Result<Self> {
        let link = LinkProfile::default().with_round_trip(2 * ROUND_TRIP);
        let (mut relay, mut rng, mut players) = (open_room(), Rng::new(1), Vec::new());
        for seat in 0..SEATS {
            let mut client = Client::new(Idle, Join::player(), Secret::from_bytes([seat; 16]))?;
            client.handle_connected(Duration::ZERO);
            players.push((client, Wire::new(&link, Direction::Down, 0)));
        }

        let mut recording = Self { arrivals: Vec::new(), commands: 0 };
        for time in 0..LENGTH_MS {
            let (now, mut arrivals) = (Duration::from_millis(time), Vec::new());
            let seats = (0..).map(ConnectionId).zip(&mut players);
            for (id, (client, wire)) in seats.filter(|(id, _)| (id.0 + time) % FRAME_MS == 0) {
                while let Some((arrived, (), datagram)) = wire.receive(now) {
                    client.handle_datagram(arrived, &datagram);
                }
                if *client.status() == Status::Playing && rng.chance(rate * FRAME_MS as f32 / 1e3) {
                    client.submit(rng.next_u64())?;
                }
                client.update(|| now);
                while let Some(action) = client.poll(now) {
                    if let Action::Send(datagram) = action {
                        arrivals.push((id, datagram.to_vec()));
                    }
                }
            }
            turn(&mut relay, now, &arrivals, |to, it| players[to.0 as usize].1.send(now, (), it));
            recording.arrivals.push(arrivals);
        }
        recording.commands = relay.room().stats().commands;
        Ok(recording)
    }

    fn replay(&self) {
        let mut relay = open_room();
        for (now, arrivals) in (0..).map(Duration::from_millis).zip(&self.arrivals) {
            turn(&mut relay, now, arrivals, |_, datagram| _ = black_box(datagram));
        }
        assert_eq!(relay.room().stats().commands, self.commands, "the replay went another way");
    }

    fn for_each_command(&self, Figure { low, median, high }: Figure) -> Figure {
        let [low, median, high] = [low, median, high].map(|time| time / self.commands as f64);
        Figure { low, median, high }
    }
}

fn open_room() -> LocalRelay {
    let mut header = Header::new(&Idle.info(), Setup::new(1, SEATS));
    header.fingerprint = tickloom::math::fingerprint();
    let room = Room::new(Duration::ZERO, "busy", header, Quotas::default());
    let mut relay = LocalRelay::new(room.expect("the header is valid"));
    (0..SEATS).for_each(|_| _ = relay.connect(Duration::ZERO));
    relay
}

fn turn(
    relay: &mut LocalRelay,
    now: Duration,
    arrivals: &Arrivals,
    mut send: impl FnMut(ConnectionId, &[u8]),
) {
    arrivals.iter().for_each(|(from, datagram)| relay.handle_datagram(now, *from, datagram));
    while let Some(output) = relay.poll(now) {
        if let Output::Transmit { to, datagram } = output {
            send(to, datagram);
        }
    }
    black_box(relay.due_at());
}
