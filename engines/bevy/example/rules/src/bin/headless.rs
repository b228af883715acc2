//! A Bevy app with no window, in which a bot plays Comets over a lossy link, for `scripts/test-bevy`.
//!
//! Its arguments are a URL with a room, and a file for its seat's secret. If that file exists, it
//! takes the seat back. The match waits for two players, and has a third seat to drop into.

use std::error::Error;
use std::time::Duration;
use std::{env, fs};

use bevy::app::ScheduleRunnerPlugin;
use bevy::prelude::*;
use bevy_tickloom::prelude::*;
use comets::{Comets, bot};
use tickloom::check::LinkProfile;
use tickloom::{Secret, Tick};

const LAST_TICK: Tick = Tick::new(20 * 60);

#[derive(Resource, Default)]
struct Counts {
    first_tick: Option<Tick>,
    spawned: u32,
    despawned: u32,
}

fn main() -> Result<AppExit, Box<dyn Error>> {
    let [_, url, seat_file] = &env::args().collect::<Vec<_>>()[..] else {
        return Err("usage: headless URL SEAT_FILE".into());
    };
    let seats = [Seat::new(0), Seat::new(1), Seat::new(2).with_kind(SeatKind::DropIn)];
    let mut rules = Comets.info().rules().clone();
    (rules.last_tick, rules.rematch_time) = (Some(LAST_TICK), Duration::ZERO);
    let join = Join::player().or_create(Setup::from_seats(7, seats)).rules(rules);
    let mut session = match fs::read(seat_file) {
        Ok(secret) => {
            Session::rejoin(Comets, url, join, Secret::from_bytes(secret[..].try_into()?))
        }
        Err(_) => Session::connect(Comets, url, join),
    }?;
    fs::write(seat_file, session.secret().to_bytes())?;
    let link = LinkProfile::default().with_round_trip(Duration::from_millis(80)).with_loss(0.1);
    session.shape_packets(&link, std::process::id().into());

    Ok(App::new()
        .add_plugins(MinimalPlugins.set(ScheduleRunnerPlugin::run_loop(Duration::from_millis(16))))
        .add_plugins(TickloomPlugin::<Comets>::default())
        .insert_resource(session)
        .init_resource::<Counts>()
        .add_observer(|_: On<Add, SimId>, mut counts: ResMut<Counts>| counts.spawned += 1)
        .add_observer(|_: On<Despawn, SimId>, mut counts: ResMut<Counts>| counts.despawned += 1)
        .add_systems(GiveCommands, steer.run_if(in_state(MatchPhase::Playing)))
        .add_systems(Update, report.run_if(in_state(MatchPhase::Ended)))
        .add_systems(OnEnter(MatchPhase::Stopped), give_up)
        .run())
}

fn steer(mut session: ResMut<Session<Comets>>, mut counts: ResMut<Counts>, mut last: Local<Tick>) {
    let (Some(state), Some(player), tick) = (session.state(), session.player(), session.tick())
    else {
        return;
    };
    let first_tick = *counts.first_tick.get_or_insert(tick);
    if tick.since(*last) >= 8
        && let Some(controls) = bot(state, player, &mut Rng::new(tick.get().into()))
        && session.submit(controls).is_ok()
    {
        *last = tick;
        println!("has played {} s", tick.since(first_tick) / 60);
    }
}

fn report(
    session: Res<Session<Comets>>,
    counts: Res<Counts>,
    views: Query<(&SimId, &SimTransform)>,
    mut exit: MessageWriter<AppExit>,
) {
    let (Some((tick, hash)), Some(state)) = (session.final_hash(), session.state()) else { return };
    if session.is_settled() {
        assert_eq!(views.count(), state.iter::<SimId>().count());
        assert!(views.iter().all(|(&id, shown)| state.get(id) == Some(shown)));
        let (stats, first_tick) = (session.stats(), counts.first_tick.unwrap_or_default());
        println!(
            "tick={tick} hash={hash:016x} first={first_tick} commands={} rollbacks={} heals={} \
             loss={:.2} spawned={} despawned={}",
            stats.commands_applied,
            stats.rollbacks,
            stats.heals,
            stats.loss,
            counts.spawned,
            counts.despawned
        );
        exit.write(AppExit::Success);
    }
}

fn give_up(session: Res<Session<Comets>>, mut exit: MessageWriter<AppExit>) {
    eprintln!("{}", session.status());
    exit.write(AppExit::error());
}
