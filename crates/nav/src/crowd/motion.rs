//! Moves each agent toward its aim, as far as the walls and the other agents allow.
//!
//! Each agent proposes a step. Two bodies that could meet make a contact, which limits how much
//! nearer their steps may take them. Two rounds over the contacts and the walls then correct the
//! steps (projected Gauss-Seidel). The body that is behind takes most of a correction, so the head
//! of a queue is not held up by its tail, and little pressure builds up in front of a choke.

use tickloom::math::Vec2;

use super::agent::{Agent, AgentStatus};
use super::arrival::Gatherings;
use super::body::{Body, shorten};
use super::contact::Contact;
use super::pairs::Pairs;
use super::walls::Walls;
use crate::Terrain;

#[derive(Default)]
pub(super) struct Motion {
    pairs: Pairs,
    /// These two are in the order of the agents.
    bodies: Vec<Body>,
    steps: Vec<Vec2<f32>>,
    contacts: Vec<Contact>,
    /// The agents that could meet a wall.
    by_walls: Vec<usize>,
}

impl Motion {
    pub fn step(&mut self, terrain: &Terrain, agents: &mut [&mut Agent]) {
        self.gather(terrain, agents);
        self.meet();
        self.steps.clear();
        self.steps.extend(self.bodies.iter().map(Body::proposal));
        // A correction passes down a whole queue in one round, if that goes the queue's way.
        self.keep_off_walls(terrain, agents);
        self.contacts.iter().for_each(|contact| contact.correct(&mut self.steps));
        self.keep_off_walls(terrain, agents);
        self.contacts.iter().rev().for_each(|contact| contact.correct(&mut self.steps));
        self.finish(terrain, agents);
    }

    fn gather(&mut self, terrain: &Terrain, agents: &[&mut Agent]) {
        self.bodies.clear();
        self.by_walls.clear();
        for (index, agent) in agents.iter().enumerate() {
            let layer = terrain.layer(agent.size());
            let body = Body::of(agent, layer);
            if body.touches.wall {
                self.by_walls.push(index);
            }
            self.pairs.insert(body.circle(index as u32));
            self.bodies.push(body);
        }
    }

    fn meet(&mut self) {
        self.contacts.clear();
        for &pair in self.pairs.find() {
            if let Some(contact) = Contact::between(&mut self.bodies, pair) {
                self.contacts.push(contact);
            }
        }
    }

    fn keep_off_walls(&mut self, terrain: &Terrain, agents: &[&mut Agent]) {
        for &index in &self.by_walls {
            let (body, step) = (&self.bodies[index], &mut self.steps[index]);
            let end =
                Walls::of(terrain, agents[index]).slide(body.position, shorten(*step, body.reach));
            *step = end - body.position;
        }
    }

    fn finish(&self, terrain: &Terrain, agents: &mut [&mut Agent]) {
        let mut gatherings = Gatherings::default();
        for (agent, body) in agents.iter().zip(&self.bodies) {
            gatherings.count(agent, body.touches);
        }
        for ((agent, body), &step) in agents.iter_mut().zip(&self.bodies).zip(&self.steps) {
            let step = body.limit(step);
            let mut end = body.position + step;
            if body.touches.wall {
                end = Walls::of(terrain, agent).slide(body.position, step);
            }
            if agent.status != AgentStatus::Moving
                && !gatherings.stirs(agent, end - body.position, body.touches)
            {
                end = body.position;
            }
            (agent.velocity, agent.position) = (end - body.position, end);
            if agent.status == AgentStatus::Moving {
                gatherings.review(agent, body.left, body.stride, body.touches);
            }
        }
    }
}
