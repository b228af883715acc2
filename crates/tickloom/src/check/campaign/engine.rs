//! The ways in which a seed has its machines run one and the same game.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::Duration;

use super::faults::{milliseconds, pick};
use crate::check::Machine;
use crate::game::Viewer;
use crate::{Game, Join, Rng, Step};

/// What one machine uses. The default corrects at once, on one thread.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Engine {
    previews: bool,
    /// How long its second thread takes for a task.
    task_time: Option<Duration>,
    /// What a step seems to cost, with a small share of the time for corrections.
    step_cost: Option<Duration>,
    puts_votes_off: bool,
}

/// Previews for a game that has none. They are whole steps, on the state that is only shown.
struct SeesAll;

impl<G: Game> Viewer<G> for SeesAll {
    fn preview(&self, game: &G, state: &mut G::State, step: &mut Step<'_, G>) {
        game.step(state, step);
    }
}

impl Engine {
    pub(super) fn any(rng: &mut Rng) -> Self {
        let longest = pick(rng, [1, 30, 120]);
        Self {
            previews: rng.chance(0.3),
            task_time: rng.chance(0.3).then(|| milliseconds(rng, 0..longest)),
            step_cost: rng.chance(0.3).then(|| Duration::from_micros(pick(rng, [30, 300]))),
            puts_votes_off: rng.chance(0.3),
        }
    }

    pub(super) fn adapt(self, mut join: Join) -> Join {
        if self.step_cost.is_some() {
            join = join.rollback_share(0.01);
        }
        if self.puts_votes_off { join.with_a_big_state() } else { join }
    }

    pub(super) fn install<G: Game>(self, machine: &mut Machine<G>) {
        self.task_time.into_iter().for_each(|time| machine.add_second_thread(time));
        if let Some(cost) = self.step_cost {
            // A client reads its clock after each step.
            let readings = AtomicU32::new(0);
            machine.set_work_meter(move || cost * readings.fetch_add(1, Ordering::Relaxed));
        }
        self.look(machine);
    }

    /// Gives a new process its view.
    pub(super) fn look<G: Game>(self, machine: &mut Machine<G>) {
        if self.previews {
            machine.client_mut().set_viewer(Some(Arc::new(SeesAll)));
        }
    }
}
