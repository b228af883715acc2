//! A small game with a planted bug, which docs/desyncs.md tracks down.
//!
//! ```sh
//! cargo run -p tickloom-tools --example mines -- synctest
//! ```

use std::process::ExitCode;

use serde::{Deserialize, Serialize};
use tickloom::{Game, GameInfo, PlayerId, Rng, Scratch, Setup, State, Step};

const MINE_COST: u32 = 100;

#[derive(State)]
struct Valley {
    clans: Vec<Clan>,
}

#[derive(State)]
struct Clan {
    gold: u32,
    mines: u32,
    /// The bug: a cache that outlives its step, where a rollback does not reach it.
    income: Scratch<Option<u32>>,
}

#[derive(Serialize, Deserialize)]
enum Order {
    Dig,
}

struct Mines;

impl Game for Mines {
    type State = Valley;
    type Command = Order;
    type Event = ();

    fn info(&self) -> GameInfo {
        GameInfo::new("mines", 1)
    }

    fn start(&self, setup: &Setup) -> Valley {
        let clan = |_| Clan { gold: 0, mines: 1, income: Scratch::default() };
        Valley { clans: setup.players().map(clan).collect() }
    }

    fn step(&self, valley: &mut Valley, step: &mut Step<'_, Self>) {
        for (player, Order::Dig) in step.commands() {
            let clan = &mut valley.clans[player.index()];
            if clan.gold >= MINE_COST {
                clan.gold -= MINE_COST;
                clan.mines += 1;
                *clan.income = None;
            }
        }
        for clan in &mut valley.clans {
            clan.gold = clan.gold.saturating_add(*clan.income.get_or_insert(clan.mines));
        }
    }
}

fn bot(valley: &Valley, me: PlayerId, _: &mut Rng) -> Option<Order> {
    (valley.clans[me.index()].gold >= MINE_COST).then_some(Order::Dig)
}

fn main() -> ExitCode {
    tickloom_tools::main(Mines, bot)
}
