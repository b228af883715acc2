//! A whole game with all its tools. Try `cargo run -p tickloom-tools --example tug_of_war -- sim`.

use serde::{Deserialize, Serialize};
use tickloom::{Game, GameInfo, Outcome, PlayerId, Rng, Setup, State, Step};

const WINNING_LEAD: i32 = 500;
const FULL_BREATH: u8 = 90;

struct TugOfWar;

#[derive(State)]
struct Field {
    /// How far the rope has moved toward player 0.
    rope: i32,
    breath: [u8; 2],
}

#[derive(Serialize, Deserialize)]
struct Pull {
    effort: u8,
}

impl Game for TugOfWar {
    type State = Field;
    type Command = Pull;
    type Event = ();

    fn info(&self) -> GameInfo {
        GameInfo::new("tug-of-war", 1)
    }

    fn accept(&self, setup: &Setup) -> Result<(), String> {
        if setup.player_count() == 2 { Ok(()) } else { Err("a rope has two ends".into()) }
    }

    fn start(&self, _: &Setup) -> Field {
        Field { rope: 0, breath: [FULL_BREATH; 2] }
    }

    fn step(&self, field: &mut Field, step: &mut Step<'_, Self>) {
        for (player, pull) in step.commands() {
            let effort = pull.effort.min(field.breath[player.index()]);
            field.breath[player.index()] -= effort;
            field.rope += i32::from(effort) * [1, -1][player.index()];
        }
        field.breath = field.breath.map(|breath| FULL_BREATH.min(breath + 2));
        if field.rope.abs() >= WINNING_LEAD || Some(step.tick()) == step.last_tick() {
            step.finish(match field.rope {
                0 => Outcome::draw(),
                lead => Outcome::winner(PlayerId::new(u8::from(lead < 0))),
            });
        }
    }
}

/// Rests when it is out of breath.
fn bot(field: &Field, me: PlayerId, rng: &mut Rng) -> Option<Pull> {
    (field.breath[me.index()] > 20).then(|| Pull { effort: rng.below(40) as u8 })
}

fn main() -> std::process::ExitCode {
    tickloom_tools::main(TugOfWar, bot)
}
