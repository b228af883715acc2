//! A game whose bug, if any, is chosen by the environment.

use std::collections::BTreeMap;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU32, Ordering};

use tickloom::{Game, GameInfo, PlayerId, Rng, Scratch, Setup, State, Step};

/// The tick on which each bug strikes.
pub const BAD_TICK: u32 = 44;
/// Markup and a terminal escape, for every place where a user's text goes.
pub const HOSTILE: &str = "<script>alert('&')</script>\u{1b}[2J";

#[derive(State)]
pub struct Board {
    pub counters: Vec<u32>,
    pub motto: String,
    /// Prices by the number of commands so far, which a mispredicted run uses for other commands.
    prices: Scratch<BTreeMap<u32, u32>>,
}

pub struct Counters {
    bug: String,
    /// The wind of the last ten ticks, in a cache outside the state.
    winds: Mutex<[u32; 10]>,
}

impl Counters {
    pub fn with_bug(bug: &str) -> Self {
        Self { bug: bug.into(), winds: Mutex::default() }
    }

    /// A tick's wind is its number. A slot that is ten ticks too new passes for a hit, so only a
    /// rollback of more than ten ticks reads a wrong one.
    fn wind(&self, tick: u32) -> u32 {
        let mut winds = self.winds.lock().unwrap();
        let slot = &mut winds[tick as usize % 10];
        if *slot != tick + 10 {
            *slot = tick;
        }
        *slot
    }
}

impl Game for Counters {
    type State = Board;
    type Command = (u8, String);
    type Event = ();

    fn info(&self) -> GameInfo {
        GameInfo::new("counters", 1)
    }

    fn start(&self, _: &Setup) -> Board {
        *self.winds.lock().unwrap() = [0; 10];
        Board { counters: vec![0; 4], motto: String::new(), prices: Scratch::default() }
    }

    fn step(&self, board: &mut Board, step: &mut Step<'_, Self>) {
        static CALLS: AtomicU32 = AtomicU32::new(0);
        for (_, (amount, _)) in step.commands() {
            board.counters[0] += u32::from(*amount);
            if self.bug == "mispredicted" {
                board.counters[3] += 1;
                let price = board.prices.entry(board.counters[3]).or_insert(board.counters[0]);
                board.counters[1] += *price;
            }
        }
        if self.bug == "deep" {
            board.counters[1] += self.wind(step.tick().get());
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
