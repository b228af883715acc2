//! `sim`: a match between bots under a virtual clock.

use std::collections::BTreeMap;
use std::time::Duration;

use tickloom::check::{LinkProfile, VirtualMatch};
use tickloom::{Game, Join};
use tickloom_cli_common::output::{Console, grouped};
use tickloom_cli_common::{Error, Finding};

use super::plan::{Aftermath, MatchArgs, Plan, SEATING_TIME, unseated};
use super::{Actor, Exit, Part};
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
    #[arg(conflicts_with_all = ["max_prediction", "shared_delay"])]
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
        let aftermath = simulation.finish(&plan, tools, console)?;
        plan.conclude(aftermath, console)
    }
}

struct Simulation<G: Game> {
    world: VirtualMatch<G>,
    /// By the index of their machines.
    actors: BTreeMap<usize, Actor<G>>,
    referee: Option<usize>,
}

impl<G: Game> Simulation<G> {
    /// Seats the players one by one, each over its own link.
    fn start(plan: &Plan, tools: &Tools<G>) -> Result<Self, Error> {
        let world = VirtualMatch::new(tools.game.clone(), &plan.join, plan.seed);
        let mut simulation =
            Self { world: world.map_err(Error::new)?, actors: BTreeMap::new(), referee: None };
        for part in &plan.parts {
            let index = simulation.add(tools, &plan.join, part)?;
            let deadline = simulation.world.now() + SEATING_TIME;
            while simulation.world.client(index).player().is_none() {
                if simulation.world.now() >= deadline {
                    return Err(unseated(index));
                }
                simulation.run_slice();
            }
        }
        if plan.has_referee {
            let referee = simulation.world.add(Join::referee(), &LinkProfile::default());
            simulation.referee = Some(referee.map_err(Error::new)?);
        }
        Ok(simulation)
    }

    fn add(&mut self, tools: &Tools<G>, join: &Join, part: &Part) -> Result<usize, Error> {
        let index = self.world.add(join.clone(), &part.link.profile).map_err(Error::new)?;
        self.actors.insert(index, Actor::new(tools, part.clone()));
        Ok(index)
    }

    fn run_slice(&mut self) {
        let Self { world, actors, .. } = self;
        world.run_until(world.now() + SLICE, |now, index, client| {
            if let Some(actor) = actors.get_mut(&index) {
                actor.act(now, client);
            }
        });
        for (&index, actor) in actors {
            if let Some(link) = actor.take_new_link() {
                world.machine(index).set_link(&link);
            }
        }
    }

    fn finish(
        mut self,
        plan: &Plan,
        tools: &Tools<G>,
        console: Console,
    ) -> Result<Aftermath, Error> {
        let (began, mut progress) = (self.world.now(), console.progress());
        let mut latecomers = plan.latecomers.iter().peekable();
        while self.world.now() < began + plan.patience && !self.world.is_settled() {
            while let Some(late) = latecomers.next_if(|it| began + it.at <= self.world.now()) {
                self.add(tools, &late.join, &late.part)?;
            }
            self.run_slice();
            let tick = self.world.room().sealed().get();
            progress.show(tick, plan.ticks, || format!("tick {}", grouped(tick)));
        }
        let Self { world, actors, referee } = self;
        let exit =
            |(&index, actor): (_, &Actor<G>)| Exit::of(world.client(index), actor.incidents());
        Ok(Aftermath {
            replay: world.replay(),
            players: actors.iter().map(exit).collect(),
            referee: referee.map(|index| Exit::of(world.client(index), &[])),
            desyncs: world.reports().to_vec(),
        })
    }
}
