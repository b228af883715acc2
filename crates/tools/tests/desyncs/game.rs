//! A game whose bug, if any, is chosen by the environment.

use std::sync::atomic::{AtomicU32, Ordering};

use tickloom::{Game, GameInfo, PlayerId, Rng, Setup, State, Step};

/// The tick on which each bug strikes.
pub const BAD_TICK: u32 = 44;
/// Markup and a terminal escape, for every place where a user's text goes.
pub const HOSTILE: &str = "<script>alert('&')</script>\u{1b}[2J";

#[derive(State)]
pub struct Board {
    pub counters: Vec<u32>,
    pub motto: String,
}

pub struct Counters {
    pub bug: String,
}

impl Game for Counters {
    type State = Board;
    type Command = (u8, String);
    type Event = ();

    fn info(&self) -> GameInfo {
        GameInfo::new("counters", 1)
    }

    fn start(&self, _: &Setup) -> Board {
        Board { counters: vec![0; 4], motto: String::new() }
    }

    fn step(&self, board: &mut Board, step: &mut Step<'_, Self>) {
        static CALLS: AtomicU32 = AtomicU32::new(0);
        for (_, (amount, _)) in step.commands() {
            board.counters[0] += u32::from(*amount);
        }
        if step.tick().get() == BAD_TICK {
            board.counters[2] = match &*self.bug {
                "static" => CALLS.fetch_add(1, Ordering::Relaxed),
                "process" => std::process::id(),
                "platform" => 8,
                _ => 7,
            };
        }
    }
}

pub fn bot(_: &Board, _: PlayerId, rng: &mut Rng) -> (u8, String) {
    (rng.below(256) as u8, HOSTILE.into())
}
