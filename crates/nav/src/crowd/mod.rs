//! Moves many agents at once. A step finds their ways, and then moves each as far as the rest allow.

mod agent;
mod aim;
mod arrival;
mod body;
mod cache;
mod contact;
mod density;
mod guide;
mod motion;
mod pairs;
mod routes;
mod walls;

use tickloom::{Scratch, State};

pub use self::agent::{Agent, AgentStatus};
use self::guide::Guide;
use self::motion::Motion;
use self::routes::Routes;
use crate::Terrain;

/// Moves [`Agent`]s over a [`Terrain`]: round the walls, round each other, and to rest.
///
/// An agent on its own gets a path. A group with one goal shares a flow field, which grows over a
/// few ticks if it is large. The state says only which fields there are and how far each has grown.
/// Their tiles are in a cache, under a hash of the terrain, so a rollback finds them again, and a
/// machine that has just joined works out the same ones.
#[derive(State)]
pub struct Crowd {
    budget: u32,
    routes: Routes,
    guide: Scratch<Guide>,
    motion: Scratch<Motion>,
}

impl Crowd {
    /// The budget of [`Crowd::new`]. It takes about a millisecond to spend.
    pub const DEFAULT_BUDGET: u32 = 100_000;

    /// A crowd with the default budget.
    pub fn new() -> Self {
        Self::with_budget(Self::DEFAULT_BUDGET)
    }

    /// A crowd that does about this much work a step to find ways, where a flow field's tile counts
    /// as one. Agents wait for what does not fit. A budget under 1,000 counts as 1,000.
    pub fn with_budget(budget: u32) -> Self {
        Self {
            budget,
            routes: Routes::default(),
            guide: Scratch::default(),
            motion: Scratch::default(),
        }
    }

    /// Moves the agents by one tick. Pass all of them on every tick, those at rest too, in an order
    /// that is the same on every machine, and always with the same game's terrain.
    pub fn step<'a>(&mut self, terrain: &Terrain, agents: impl IntoIterator<Item = &'a mut Agent>) {
        let mut agents: Vec<&mut Agent> = agents.into_iter().collect();
        agents.retain_mut(|agent| walls::free(terrain, agent));
        self.guide.aim(terrain, &mut self.routes, &mut agents, self.budget.max(1000));
        self.motion.step(terrain, &mut agents);
    }
}

impl Default for Crowd {
    fn default() -> Self {
        Self::new()
    }
}
