//! A game that remembers everything it is told, in order, so that any slip shows in its hash.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use serde::{Deserialize, Serialize};
use tickloom::{Column, Game, GameInfo, Outcome, PlayerId, Presence, Rng, Setup, State, Step};

#[derive(State)]
pub struct Books {
    pub digest: u64,
    /// How many notes each seat has made, and the last one.
    pub notes: Vec<(u32, u32)>,
    pub cells: Column<u32>,
    pub claimed_by: Option<PlayerId>,
    pub rng: Rng,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Order {
    Note(u32),
    March(Vec<u32>),
    Claim,
    Win,
    Surrender,
}

#[derive(Clone, Debug, PartialEq)]
pub enum News {
    Noted(PlayerId, u32),
    Claimed(PlayerId),
}

#[derive(Default)]
pub struct Ledger {
    /// Counts the steps of whoever runs this build.
    pub steps: Arc<AtomicU64>,
    /// A modified build lets this player win on this tick.
    pub rigged: Option<(PlayerId, u32)>,
    /// How many more cells there are, which hold noise.
    pub ballast: usize,
}

impl Books {
    fn mix(&mut self, value: u64) {
        self.digest = (self.digest ^ value).wrapping_mul(0x100_0000_01b3).rotate_left(17);
    }
}

impl Game for Ledger {
    type State = Books;
    type Command = Order;
    type Event = News;

    fn info(&self) -> GameInfo {
        GameInfo::new("ledger", 1)
    }

    fn accept(&self, setup: &Setup) -> Result<(), String> {
        if setup.options().is_empty() { Ok(()) } else { Err("the ledger has no options".into()) }
    }

    fn start(&self, setup: &Setup) -> Books {
        let mut rng = Rng::new(0);
        let noise = std::iter::repeat_with(|| rng.next_u32()).take(self.ballast);
        Books {
            digest: 0,
            notes: vec![(0, 0); setup.player_count()],
            cells: std::iter::repeat_n(0, 512).chain(noise).collect(),
            claimed_by: None,
            rng: Rng::new(setup.seed()),
        }
    }

    fn step(&self, books: &mut Books, step: &mut Step<'_, Self>) {
        self.steps.fetch_add(1, Ordering::Relaxed);
        books.mix(step.tick().get().into());
        for (player, presence) in step.presences() {
            let kind = [Presence::Joined, Presence::Away, Presence::Back, Presence::Quit];
            books.mix(
                u64::from(player.get()) << 8
                    | kind.iter().position(|it| *it == presence).unwrap_or(9) as u64,
            );
        }
        for order in step.server_commands() {
            if let Order::Note(note) = order {
                books.mix(u64::from(*note) << 32);
            }
        }
        for (player, order) in step.commands() {
            books.mix(player.get().into());
            match order {
                Order::Note(note) => {
                    books.mix((*note).into());
                    let (count, last) = &mut books.notes[player.index()];
                    (*count, *last) = (*count + 1, *note);
                    step.emit(News::Noted(player, *note));
                }
                Order::March(units) => units.iter().for_each(|&unit| books.mix(unit.into())),
                Order::Claim if books.claimed_by.is_none() => {
                    books.claimed_by = Some(player);
                    step.emit(News::Claimed(player));
                }
                Order::Claim => {}
                Order::Win => step.finish(Outcome::winner(player)),
                Order::Surrender => step.defeat(player),
            }
        }
        let cell = books.rng.below(512) as usize;
        books.cells[cell] = books.cells[cell].wrapping_add(books.digest as u32);
        if let Some((player, _)) = self.rigged.filter(|(_, tick)| *tick == step.tick().get()) {
            step.finish(Outcome::winner(player));
        }
    }
}
