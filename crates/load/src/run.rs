//! One load from start to end: connect, hold, count, leave. Each part has a deadline.

use std::time::{Duration, SystemTime};

use tickloom_io::Usage;
use tickloom_protocol::wire::Farewell;
use tickloom_protocol::{Header, Setup};
use tickloom_relay::{Token, TokenRole};

use crate::client::Client;
use crate::client_set::ClientSet;
use crate::error::LoadError;
use crate::plan::Plan;
use crate::random::random;
use crate::report::{Cost, Percentiles, Report};
use crate::schedule::Schedule;

/// Under a relay's default limits on handshakes.
const JOINS_PER_SECOND: f64 = 800.0;
const MAX_JOINING: usize = 200;
/// The load gives up if no further player gets in for this long.
const JOIN_PATIENCE: Duration = Duration::from_secs(15);
/// How long the last commands have to arrive, and then how long leaving may take.
const SETTLING: Duration = Duration::from_secs(5);
const CHECK_GAP: Duration = Duration::from_millis(100);
/// A command begins with the time at which it was given, in microseconds.
const STAMP_BYTES: usize = size_of::<u64>();

/// Puts `plan` on the relay at `url`. `relay_usage` says what the relay has cost so far, if it can,
/// and `progress` is told what is being counted, how many of those are done, and of how many.
pub fn run(
    url: &str,
    plan: &Plan,
    mut relay_usage: impl FnMut() -> Option<Usage>,
    mut progress: impl FnMut(&str, u32, u32),
) -> Result<Report, LoadError> {
    plan.validate()?;
    let (room_size, own_usage) = (plan.room_size.into(), || Usage::of_process(std::process::id()));
    let players = plan.players.next_multiple_of(room_size);
    let mut clients = ClientSet::new(url, plan.round_trip)?;
    connect(&mut clients, url, plan, players, &mut progress)?;

    let (relay_before, own_before, dials) = (relay_usage(), own_usage(), clients.dials);
    let (mut schedule, start) = (Schedule::new(&plan.traffic, players, room_size), clients.now());
    let mut delays = Delays::new(plan.round_trip);
    while let elapsed = clients.now() - start
        && elapsed < plan.duration
    {
        let now = start + elapsed;
        while let Some((player, size)) = schedule.pop(elapsed) {
            let mut command = (now.as_micros() as u64).to_le_bytes().to_vec();
            command.resize(size.max(STAMP_BYTES), player as u8);
            clients[player].command(now, command);
        }
        clients.turn(|now, command| delays.count(now, command));
        progress("seconds", elapsed.as_secs() as u32, plan.duration.as_secs() as u32);
    }
    let (relay_after, own_after, seconds) =
        (relay_usage(), own_usage(), (clients.now() - start).as_secs_f64());
    let cores = |(before, after): (Usage, Usage)| {
        after.cpu.saturating_sub(before.cpu).as_secs_f64() / seconds
    };

    let commands: u64 = clients.iter().map(|client| u64::from(client.given)).sum();
    let lost = |clients: &ClientSet| {
        let read = clients.iter().flat_map(|client| &client.read).map(|&read| u64::from(read));
        (commands * room_size as u64).saturating_sub(read.sum())
    };
    settle(&mut clients, &mut delays, |clients| lost(clients) == 0);
    let faults = clients.iter().map(|it| u64::from(it.faults) + u64::from(!it.is_playing())).sum();
    let (lost, reconnects) = (lost(&clients), clients.dials - dials);
    let report = Report {
        ok: lost == 0 && faults == 0 && reconnects == 0,
        players,
        seconds,
        commands,
        deliveries: delays.buckets.iter().sum(),
        lost,
        faults,
        reconnects,
        delay_ms: delays.percentiles(),
        generator_cores: own_before.zip(own_after).map(cores),
        relay: relay_before.zip(relay_after).map(|usages| Cost {
            cores: cores(usages),
            cpu_micros_per_player: cores(usages) * 1e6 / players as f64,
            bytes_per_player: usages.1.resident_bytes / players as u64,
        }),
    };
    (0..players).for_each(|player| clients[player].quit());
    settle(&mut clients, &mut delays, |clients| clients.iter().all(|it| it.farewell.is_some()));
    Ok(report)
}

fn connect(
    clients: &mut ClientSet,
    url: &str,
    plan: &Plan,
    players: usize,
    progress: &mut impl FnMut(&str, u32, u32),
) -> Result<(), LoadError> {
    let (terms, run) =
        (Header::new(&plan.game, Setup::new(0, plan.room_size)), u32::from_le_bytes(random()));
    let expiry = SystemTime::now() + Duration::from_secs(60 * 60);
    let (mut added, mut playing) = (0, 0);
    let (mut checked_at, mut grew_at) = (Duration::ZERO, Duration::ZERO);
    while playing < players {
        let now = clients.now();
        let due = (now.as_secs_f64() * JOINS_PER_SECOND) as usize;
        while added < players.min(due).min(playing + MAX_JOINING) {
            let room = format!("load-{run:08x}-{}", added / usize::from(plan.room_size));
            let mut client = Client::new(Some(&room), &terms);
            let token = Token::new(TokenRole::Player, expiry).with_room(room);
            client.hello.token = plan.token_key.as_ref().map(|key| token.sign(key));
            added = clients.add(url, client)? + 1;
        }
        clients.turn(|_, _| {});
        progress("players in", playing as u32, players as u32);
        if now < checked_at + CHECK_GAP {
            continue;
        }
        let count = clients.iter().filter(|client| client.is_playing()).count();
        (checked_at, grew_at) = (now, if count > playing { now } else { grew_at });
        playing = playing.max(count);
        let refusal = clients.iter().find_map(|client| match &client.farewell {
            Some(Farewell::Refused { refusal }) => {
                Some(format!("the relay refused one: {refusal}"))
            }
            _ => None,
        });
        let silence = "no more get in: is the relay running, with this certificate, and do its \
                       limits allow so many connections from one address?";
        if let Some(why) = refusal.or((now >= grew_at + JOIN_PATIENCE).then(|| silence.into())) {
            return Err(LoadError(format!("{playing} of {players} players are in, and {why}")));
        }
    }
    Ok(())
}

fn settle(clients: &mut ClientSet, delays: &mut Delays, is_done: impl Fn(&ClientSet) -> bool) {
    let deadline = clients.now() + SETTLING;
    while !is_done(clients) && clients.now() < deadline {
        let next_check = clients.now() + CHECK_GAP;
        while clients.now() < next_check {
            clients.turn(|now, command| delays.count(now, command));
        }
    }
}

/// A histogram in tenths of a millisecond. Its last bucket takes all that is longer.
struct Delays {
    buckets: Vec<u64>,
    round_trip: Duration,
}

impl Delays {
    fn new(round_trip: Duration) -> Self {
        Self { buckets: vec![0; 100_000], round_trip }
    }

    fn count(&mut self, now: Duration, command: &[u8]) {
        let given_at = command.first_chunk().copied().map_or(0, u64::from_le_bytes);
        let delay = now.saturating_sub(Duration::from_micros(given_at) + self.round_trip);
        let bucket = (delay.as_micros().div_ceil(100) as usize).min(self.buckets.len() - 1);
        self.buckets[bucket] += 1;
    }

    fn percentiles(&self) -> Percentiles {
        let total: u64 = self.buckets.iter().sum();
        let at = |share: f64| {
            let (wanted, mut seen) = ((total as f64 * share).ceil() as u64, 0);
            let reaches = |count: &u64| {
                seen += count;
                seen >= wanted
            };
            self.buckets.iter().position(reaches).unwrap_or(0) as f64 / 10.0
        };
        Percentiles { p50: at(0.5), p99: at(0.99), p999: at(0.999), max: at(1.0) }
    }
}
