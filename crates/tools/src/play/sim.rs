//! `sim`: a match between bots under a virtual clock.

use std::time::Duration;

use tickloom::check::{LinkProfile, VirtualMatch};
use tickloom::{Game, Join};
use tickloom_cli_common::output::{Console, grouped};
use tickloom_cli_common::{Error, Finding};

use super::plan::{Aftermath, MatchArgs, Plan, SEATING_TIME, unseated};
use super::{Actor, Exit};
use crate::Tools;

/// How often links are changed and progress is shown, in virtual time.
const SLICE: Duration = Duration::from_millis(20);

/// The flags of `sim`.
#[derive(Clone, Debug, clap::Args)]
pub struct Sim {
    #[command(flatten)]
    flags: MatchArgs,

    /// Run the fault campaign instead, on this many seeds from --seed. Each seed picks its own
    /// players, rules and faults
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    #[arg(conflicts_with_all = ["players", "seconds", "lockstep", "record", "reports", "referee", "rate", "traffic"])]
    #[arg(conflicts_with_all = ["rtt", "jitter", "loss", "bandwidth", "buffer", "link_trace"])]
    #[arg(conflicts_with_all = ["faults", "always_referee", "never_evict"])]
    seeds: Option<u32>,

    /// In the fault campaign, have some of each seed's players lie, withhold their votes, flood, or
    /// quit at the worst moment
    #[arg(long, requires = "seeds")]
    dishonest: bool,
}

impl Sim {
    pub(crate) fn run<G: Game>(
        &self,
        tools: &Tools<G>,
        console: Console,
    ) -> Result<Finding, Error> {
        if let Some(count) = self.seeds {
            let first = self.flags.terms.seed;
            return super::campaign::run(tools, first, count, self.dishonest, console);
        }
        let plan = Plan::new(&self.flags, tools)?;
        let simulation = Simulation::start(&plan, tools)?;
        plan.announce(console, &format!("under a virtual clock, from seed {}", plan.seed))?;
        let aftermath = simulation.finish(&plan, console);
        plan.conclude(aftermath, console)
    }
}

struct Simulation<G: Game> {
    world: VirtualMatch<G>,
    /// By the index of their machines. A referee's machine comes after these.
    actors: Vec<Actor<G>>,
}

impl<G: Game> Simulation<G> {
    /// Seats the players one by one, each over its own link.
    fn start(plan: &Plan, tools: &Tools<G>) -> Result<Self, Error> {
        let world = VirtualMatch::new(tools.game.clone(), &plan.join, plan.seed);
        let mut simulation = Self { world: world.map_err(Error::new)?, actors: Vec::new() };
        for part in &plan.parts {
            let index = simulation.world.add(plan.join.clone(), &part.link.profile);
            let index = index.map_err(Error::new)?;
            simulation.actors.push(Actor::new(tools, part.clone()));
            let deadline = simulation.world.now() + SEATING_TIME;
            while simulation.world.client(index).player().is_none() {
                if simulation.world.now() >= deadline {
                    return Err(unseated(index));
                }
                simulation.run_slice();
            }
        }
        if plan.has_referee {
            simulation.world.add(Join::referee(), &LinkProfile::default()).map_err(Error::new)?;
        }
        Ok(simulation)
    }

    fn run_slice(&mut self) {
        let Self { world, actors } = self;
        world.run_until(world.now() + SLICE, |now, index, client| {
            if let Some(actor) = actors.get_mut(index) {
                actor.act(now, client);
            }
        });
        for (index, actor) in actors.iter_mut().enumerate() {
            if let Some(link) = actor.take_new_link() {
                world.machine(index).set_link(&link);
            }
        }
    }

    fn finish(mut self, plan: &Plan, console: Console) -> Aftermath {
        let (deadline, mut progress) = (self.world.now() + plan.patience, console.progress());
        while self.world.now() < deadline
            && !self.world.machines().iter().all(|machine| machine.client().is_settled())
        {
            self.run_slice();
            let tick = self.world.room().sealed().get();
            progress.show(tick, plan.ticks, || format!("tick {}", grouped(tick)));
        }
        let Self { world, actors } = self;
        let exit =
            |(index, actor): (usize, &Actor<G>)| Exit::of(world.client(index), actor.heals());
        Aftermath {
            replay: world.replay(),
            players: actors.iter().enumerate().map(exit).collect(),
            referee: plan.has_referee.then(|| Exit::of(world.client(actors.len()), &[])),
            desyncs: world.reports().to_vec(),
        }
    }
}
