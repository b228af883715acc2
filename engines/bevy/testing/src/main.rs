//! The plugin as a game sees it.

mod churn;
mod pitfalls;
mod session;
mod state;
mod views;

use std::panic::{AssertUnwindSafe, catch_unwind};

use bevy::prelude::*;
use bevy_tickloom::prelude::*;
use tickloom::check::{Run, SyncFault, SyncTest, SyncTestError};

/// A game that is only its `build`.
struct Rules(fn(&mut SimApp));

impl SimPlugin for Rules {
    type Command = u8;
    type Event = Ping;

    fn info(&self) -> GameInfo {
        GameInfo::new("test", 1).with_tick_rate(50)
    }

    fn build(&self, sim: &mut SimApp) {
        sim.register_component::<Health>().init_resource::<Log>();
        self.0(sim);
    }
}

type Orders<'w, 's> = MessageReader<'w, 's, PlayerCommand<u8>>;

#[derive(Message, Clone, Debug, PartialEq)]
struct Ping(u8);

#[derive(Component, State, Debug, PartialEq)]
struct Health {
    points: u32,
}

#[derive(Resource, State, Default, Debug, PartialEq)]
struct Log(Vec<u32>);

const ME: PlayerId = PlayerId::new(0);

fn spawn_one(mut commands: Commands) {
    commands.spawn((SimId::root(1), Health { points: 0 }));
}

fn start(build: fn(&mut SimApp)) -> Run<BevyGame<Rules>> {
    Run::new(BevyGame::new(Rules(build)), Setup::new(1, 2)).unwrap()
}

/// The log after a straight run of so many ticks.
fn log_after(ticks: u32, build: fn(&mut SimApp)) -> Vec<u32> {
    let mut run = start(build);
    (0..ticks).for_each(|_| _ = run.step());
    run.state().resource::<Log>().unwrap().0.clone()
}

fn sync_test(build: fn(&mut SimApp)) -> Result<(), SyncFault> {
    let test = SyncTest::new(BevyGame::new(Rules(build))).with_ticks(150).with_command_rate(25.0);
    match test.run(|_, _, rng| rng.next_u32() as u8) {
        Ok(_) => Ok(()),
        Err(SyncTestError::Fault(fault)) => Err(fault),
        Err(error) => panic!("{error}"),
    }
}

/// Checks that the game panics by its first tick, with a message that has all these parts.
#[track_caller]
fn assert_refused(parts: &[&str], build: fn(&mut SimApp)) {
    let panic = catch_unwind(AssertUnwindSafe(|| _ = start(build).step())).unwrap_err();
    let message = panic.downcast::<String>().unwrap();
    assert!(parts.iter().all(|part| message.contains(part)), "{message}");
}
