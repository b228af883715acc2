//! The game of `tests/coins.gd` in Rust. It joins the room at a URL, and prints how the match ended.

use std::error::Error;
use std::time::Duration;

use tickloom::math::Vec2;
use tickloom::{Game, GameInfo, Join, Outcome, Rng, Setup, State, Step, Tick};
use tickloom_net::Session;

/// A script's variables, in their order. An object is an `Option`, since it may be null.
#[derive(State)]
struct World {
    rng: Option<Rng>,
    runners: Vec<Option<Runner>>,
    coins: Vec<Vec2<f32>>,
}

#[derive(State, Default)]
struct Runner {
    position: Vec2<f32>,
    heading: Vec2<f32>,
    score: i64,
}

struct Coins;

impl Game for Coins {
    type State = World;
    /// A script's command, in the same encoding as its state.
    type Command = Vec<u8>;
    type Event = ();

    fn info(&self) -> GameInfo {
        GameInfo::new("coins", 1).with_rules(|rules| rules.last_tick = Some(Tick::new(540)))
    }

    fn start(&self, setup: &Setup) -> World {
        let runners = setup.players().map(|_| Some(Runner::default())).collect();
        World { rng: Some(Rng::new(setup.seed())), runners, coins: Vec::new() }
    }

    fn step(&self, World { rng, runners, coins }: &mut World, step: &mut Step<'_, Self>) {
        for (player, bytes) in step.commands() {
            let angle =
                bytes[..].try_into().map(f64::from_le_bytes).ok().filter(|it| it.is_finite());
            if let Some((angle, runner)) = angle.zip(runners[player.index()].as_mut()) {
                runner.heading = Vec2::from_radians(angle.clamp(-4.0, 4.0) as f32);
            }
        }
        if let Some(rng) =
            rng.as_mut().filter(|_| step.tick().get().is_multiple_of(5) && coins.len() < 8)
        {
            coins.push(Vec2::new(rng.below(100) as f32, rng.below(100) as f32));
        }
        for runner in runners.iter_mut().flatten() {
            runner.position += runner.heading * 3.0;
            if coins.first().is_some_and(|&coin| (coin - runner.position).length() < 10.0) {
                coins.remove(0);
                runner.score += 1;
            }
        }
        if Some(step.tick()) == step.last_tick() {
            step.finish(Outcome::ranked([]));
        }
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let url = std::env::args().nth(1).ok_or("usage: twin URL")?;
    let mut session = Session::connect(Coins, &url, Join::player().or_create(Setup::new(7, 3)))?;
    let mut rng = Rng::new(1);
    while !session.is_settled() {
        if session.state().is_some() && rng.chance(0.05) {
            session.submit(rng.range(-3.0..3.0_f64).to_le_bytes().into()).ok();
        }
        session.update();
        std::thread::sleep(Duration::from_millis(8));
    }
    let (tick, hash) = session.final_hash().ok_or_else(|| session.status().to_string())?;
    let stats = session.stats();
    println!(
        "tick={tick} hash={hash:016x} commands={} rollbacks={} heals={}",
        stats.commands_applied, stats.rollbacks, stats.heals
    );
    Ok(())
}
