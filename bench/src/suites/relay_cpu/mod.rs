//! A relay's CPU for each player, against a plain forwarder's, under the same load generator.
//!
//! Both carry 2 commands a second from each player, in rooms of 4. The forwarder also passes on 5
//! heartbeats a second, and does nothing else. The relay runs `outposts`' rules: it logs, seals,
//! counts votes, and repeats each command once against loss.

mod forwarder;

use std::time::Duration;

use outposts::Outposts;
use tickloom::Game;
use tickloom_load::{ConnectionEvent, Endpoint, Plan, Schedule, Target, Traffic, Usage};
use tickloom_relay::{Config, Relay};

use self::forwarder::Forwarder;
use crate::measure::Figure;
use crate::report::Row;
use crate::{Options, Result, system};

const PLAYERS: usize = 1_000;
const ROOM_SIZE: usize = 4;
const COMMANDS: Traffic = Traffic::Rate(2.0);
const HEARTBEATS: Traffic = Traffic::Rate(5.0);
const HEARTBEAT_BYTES: usize = 8;
const ROUNDS: usize = 3;
const ROUND: Duration = Duration::from_secs(4);
const PATIENCE: Duration = Duration::from_secs(30);

pub fn run(_: &Options) -> Result<Vec<Row>> {
    let rounds = (0..ROUNDS).map(|_| Ok((relay_cores()?, forwarder_cores()?)));
    let (ours, peer): (Vec<_>, Vec<_>) = rounds.collect::<Result<_>>()?;
    let figure = |cores: Vec<f64>| Figure::of(cores.iter().map(|it| it * 1e6 / PLAYERS as f64));
    let row = Row::new("relay-cpu", "µs/s a player", figure(ours));
    Ok(vec![row.against("quinn forwarder", figure(peer)).target(1.0 / 0.6)])
}

/// The load generator has this thread, and the server all the others.
fn server_time() -> Duration {
    system::other_threads_cpu_time()
}

fn relay_cores() -> Result<f64> {
    let relay = Relay::start(Config::default())?;
    let mut plan = Plan::new(Outposts.info());
    (plan.players, plan.room_size) = (PLAYERS, ROOM_SIZE as u8);
    (plan.traffic, plan.duration) = (COMMANDS, ROUND);
    let usage = || Some(Usage { cpu: server_time(), resident_bytes: 0 });
    let report = tickloom_load::run(&relay.url(), &plan, usage, |_, _, _| {})?;
    let cost = report.relay.filter(|_| report.ok);
    Ok(cost.ok_or_else(|| format!("the relay did not deliver everything: {report:?}"))?.cores)
}

fn forwarder_cores() -> Result<f64> {
    let forwarder = Forwarder::start()?;
    let mut endpoint = connect(&Target::new(&forwarder.url)?.untuned())?;
    let (start, time_before) = (endpoint.now(), server_time());
    let [mut commands, mut heartbeats] =
        [&COMMANDS, &HEARTBEATS].map(|traffic| Schedule::new(traffic, PLAYERS, ROOM_SIZE));
    let (mut expected, mut delivered) = (0, 0);
    while let elapsed = endpoint.now() - start
        && elapsed < ROUND
    {
        let mut heartbeat = || heartbeats.pop(elapsed).map(|(player, _)| (player, HEARTBEAT_BYTES));
        while let Some((player, size)) = commands.pop(elapsed).or_else(&mut heartbeat) {
            endpoint.send(player, &datagram(player, size));
            expected += ROOM_SIZE - 1;
        }
        delivered += turn(&mut endpoint);
    }
    let cores =
        (server_time() - time_before).as_secs_f64() / (endpoint.now() - start).as_secs_f64();

    // It promises no delivery, but a server that dropped much would be cheap for that reason.
    if delivered < expected * 9 / 10 {
        return Err(format!("the forwarder delivered {delivered} of {expected} datagrams").into());
    }
    Ok(cores)
}

/// Connects every player, under the handle of its own number, and lets the handshakes' echoes die down.
fn connect(target: &Target) -> Result<Endpoint> {
    let mut endpoint = Endpoint::new(target, Duration::ZERO)?;
    for room in 0..PLAYERS / ROOM_SIZE {
        let handles =
            (0..ROOM_SIZE).map(|_| endpoint.connect(target)).collect::<Result<Vec<_>, _>>()?;
        while !handles.iter().all(|&handle| endpoint.is_open(handle)) {
            turn(&mut endpoint);
            if endpoint.now() > PATIENCE {
                return Err(format!("room {room} could not connect to the forwarder").into());
            }
        }
        handles
            .into_iter()
            .for_each(|handle| endpoint.send(handle, &datagram(handle, HEARTBEAT_BYTES)));
    }
    let calm_at = endpoint.now() + Duration::from_millis(500);
    while endpoint.now() < calm_at {
        turn(&mut endpoint);
    }
    Ok(endpoint)
}

fn datagram(player: usize, size: usize) -> Vec<u8> {
    let mut datagram = ((player / ROOM_SIZE) as u32).to_le_bytes().to_vec();
    datagram.resize(size, 0);
    datagram
}

/// Returns how many datagrams arrived.
fn turn(endpoint: &mut Endpoint) -> usize {
    let mut arrived = 0;
    endpoint.flush();
    endpoint.receive(|_, _, event| {
        arrived += usize::from(matches!(event, ConnectionEvent::Datagram(_)))
    });
    arrived
}
