//! The Unity package's sample game in Rust. It joins the room at a URL, and prints how the match ended.

use std::error::Error;
use std::time::Duration;

use tickloom::math::Fixed;
use tickloom::{Game, GameInfo, Join, Rng, Setup, State, Step, Tick};
use tickloom_net::Session;

const LAP: Fixed = Fixed::from_ratio(710, 113);
const DRAG: Fixed = Fixed::from_ratio(19, 20);

#[derive(State, Default)]
struct Moon {
    angle: Fixed,
    speed: Fixed,
    position: [Fixed; 2],
    thrust: i8,
    laps: u32,
}

struct Orbit;

impl Game for Orbit {
    type State = Vec<Moon>;
    type Command = i8;
    type Event = ();

    fn info(&self) -> GameInfo {
        GameInfo::new("orbit", 1).with_rules(|rules| rules.last_tick = Some(Tick::new(180)))
    }

    fn start(&self, setup: &Setup) -> Vec<Moon> {
        setup.players().map(|_| Moon::default()).collect()
    }

    fn step(&self, moons: &mut Vec<Moon>, step: &mut Step<'_, Self>) {
        for (player, &thrust) in step.commands() {
            moons[player.index()].thrust = thrust.clamp(-100, 100);
        }
        for moon in moons {
            moon.speed = (moon.speed + Fixed::from_ratio(moon.thrust.into(), 5000)) * DRAG;
            moon.angle += moon.speed;
            if moon.angle >= LAP {
                (moon.angle, moon.laps) = (moon.angle - LAP, moon.laps + 1);
            }
            moon.position = [moon.angle.cos(), moon.angle.sin()];
        }
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let url = std::env::args().nth(1).ok_or("usage: orbit URL")?;
    let mut session = Session::connect(Orbit, &url, Join::player().or_create(Setup::new(7, 3)))?;
    let mut rng = Rng::new(1);
    while !session.is_settled() {
        if session.tick() > Tick::ZERO && rng.chance(0.05) {
            session.submit(rng.range(-20..100)).ok();
        }
        session.update();
        std::thread::sleep(Duration::from_millis(8));
    }
    let ((tick, hash), stats) =
        (session.final_hash().ok_or_else(|| session.status().to_string())?, session.stats());
    let (commands, rollbacks, heals) = (stats.commands_applied, stats.rollbacks, stats.heals);
    println!(
        "tick={tick} hash={hash:016x} commands={commands} rollbacks={rollbacks} heals={heals}"
    );
    Ok(())
}
