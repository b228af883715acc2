//! Plays Gems with a bot at the helm, or runs its sync test.

mod game;

use std::error::Error;
use std::process::ExitCode;
use std::time::Duration;

use tickloom::check::{LinkProfile, sync_test};
use tickloom::{EventStage, Join, Rng, Setup, Status};
use tickloom_net::Session;

use crate::game::{Gems, bot};

fn play(url: &str, room: &str, loss_percent: f32) -> Result<(), Box<dyn Error>> {
    let mut session =
        Session::connect(Gems, url, Join::player().room(room).or_create(Setup::new(7, 3)))?;
    let link = LinkProfile::default().with_round_trip(Duration::from_millis(80));
    session.shape(&link.with_loss(loss_percent / 100.0), 1);

    let (mut rng, mut steered_at, mut collected, mut loss) = (Rng::new(1), 0, 0, 0.0);
    while !session.is_settled() {
        session.update();
        if session.is_connected() {
            loss = session.stats().loss;
        }
        collected += session.events().iter().filter(|it| it.stage == EventStage::Confirmed).count();
        if let (Status::Playing, Some(world), Some(player)) =
            (session.status(), session.state(), session.player())
            && session.tick().get() >= steered_at + 4
            && let Some(steer) = bot(world, player, &mut rng)
        {
            steered_at = session.tick().get();
            session.submit(steer)?;
        }
        std::thread::sleep(Duration::from_millis(8));
    }
    let (tick, hash) = session.final_hash().ok_or_else(|| format!("{:?}", session.status()))?;
    let stats = session.stats();
    println!(
        "tick={tick} hash={hash:016x} collected={collected} commands={} rollbacks={} heals={} loss={loss:.3}",
        stats.commands_applied, stats.rollbacks, stats.heals
    );
    session.close();
    Ok(())
}

fn run(arguments: &[&str]) -> Result<(), Box<dyn Error>> {
    match *arguments {
        ["play", url, room, loss_percent] => play(url, room, loss_percent.parse()?),
        ["synctest"] => {
            let passed = sync_test(Gems, bot)?;
            println!(
                "tick={} hash={:016x} commands={}",
                passed.last_tick, passed.hash, passed.commands
            );
            Ok(())
        }
        _ => Err("usage: gems play URL ROOM LOSS_PERCENT | synctest".into()),
    }
}

fn main() -> ExitCode {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    if let Err(error) = run(&arguments.iter().map(String::as_str).collect::<Vec<_>>()) {
        eprintln!("{error}");
        return ExitCode::FAILURE;
    }
    ExitCode::SUCCESS
}
