//! How crowds behave: through chokes, round buildings and each other, and at rest.

use std::f32::consts::{PI, SQRT_2};
use std::ops::Range;

use tickloom::Rng;
use tickloom::math::Vec2;
use tickloom_nav::{Agent, AgentStatus, Area, Crowd, Ground, Pathfinder, Size, Terrain, Tile};

use crate::maps::{self, any_tile};

const RADIUS: f32 = 0.4;
const SPEED: f32 = 0.2;

struct Scene {
    terrain: Terrain,
    crowd: Crowd,
    agents: Vec<Agent>,
}

impl Scene {
    fn new(terrain: Terrain) -> Self {
        Self { terrain, crowd: Crowd::new(), agents: Vec::new() }
    }

    /// A map of 100 by 60 tiles with a wall across the middle, and a gap in that.
    fn with_choke(gap: u16) -> Self {
        let mut terrain = maps::open(100, 60);
        terrain.set(Area::new(Tile::new(48, 0), 4, 60), Ground::WALL);
        terrain.restore(Area::new(Tile::new(48, 10), 4, gap));
        Self::new(terrain)
    }

    /// Puts an agent on each tile of an area, and returns those.
    fn add(&mut self, x: u16, y: u16, width: u16, height: u16) -> &mut [Agent] {
        let (first, area) = (self.agents.len(), Area::new(Tile::new(x, y), width, height));
        self.agents.extend(area.tiles().map(|tile| Agent::new(tile.center(), RADIUS, SPEED)));
        &mut self.agents[first..]
    }

    fn send(&mut self, area: [u16; 4], goal: [f32; 2]) {
        self.add(area[0], area[1], area[2], area[3])
            .iter_mut()
            .for_each(|it| it.go_to(goal.into()));
    }

    /// Steps, and checks that no body is in a wall.
    fn step(&mut self) {
        self.crowd.step(&self.terrain, &mut self.agents);
        for agent in &self.agents {
            let (at, radius) = (agent.position(), agent.radius());
            assert!(at.x.min(at.y) > radius - 0.01, "{agent:?} is off the map");
            let around = Area::new(
                Tile::at(at - Vec2::splat(radius)),
                agent.size().side() + 1,
                agent.size().side() + 1,
            );
            for wall in around.tiles().filter(|&tile| !self.terrain.ground(tile).is_passable()) {
                let nearest =
                    at.clamp(wall.center() - Vec2::splat(0.5), wall.center() + Vec2::splat(0.5));
                assert!(nearest.distance(at) > radius - 0.01, "{agent:?} is in {wall:?}");
            }
        }
    }

    /// Steps until no agent has an order or stirs, and returns the ticks until none had an order.
    fn settle(&mut self, limit: u32) -> u32 {
        let mut ticks = 0;
        while let Some(agent) = self.agents.iter().find(|it| it.status() == AgentStatus::Moving) {
            assert!(ticks < limit, "{agent:?} is still on its way");
            self.step();
            ticks += 1;
        }
        (0..150).for_each(|_| self.step());
        for _ in 0..10 {
            self.step();
            assert!(self.agents.iter().all(|it| it.velocity() == Vec2::ZERO), "they jitter");
        }
        assert!(self.overlap() < 0.05, "they overlap by {}", self.overlap());
        ticks
    }

    /// The most that two bodies overlap, as a share of the distance at which they touch.
    fn overlap(&self) -> f32 {
        let pairs = (0..)
            .zip(&self.agents)
            .flat_map(|(index, one)| self.agents[..index].iter().map(move |other| (one, other)));
        pairs
            .map(|(one, other)| {
                1.0 - one.position().distance(other.position()) / (one.radius() + other.radius())
            })
            .fold(0.0, f32::max)
    }

    fn assert_gathered(&self, agents: Range<usize>, goal: [f32; 2]) {
        self.assert_within(agents.clone(), goal, 1.0 + disc_radius(agents.len()));
    }

    fn assert_within(&self, agents: Range<usize>, goal: [f32; 2], reach: f32) {
        for agent in &self.agents[agents] {
            assert_eq!(agent.status(), AgentStatus::Arrived);
            assert!(agent.position().distance(goal.into()) < reach, "{agent:?} is beyond {reach}");
        }
    }
}

/// Half as wide again as a disc in which each of so many has a square of its own width.
fn disc_radius(agents: usize) -> f32 {
    1.5 * 2.0 * RADIUS * (agents as f32 / PI).sqrt()
}

/// The ticks for so many to pass a gap, in a file to each tile, with a body's width between them.
fn queueing(agents: u16, gap: u16) -> u32 {
    (f32::from(agents) * 4.0 * RADIUS / SPEED / f32::from(gap)) as u32
}

#[test]
fn lone_agent_of_any_size_walks_a_shortest_path_to_the_nearest_place() {
    for seed in 0..300 {
        println!("seed {seed}");
        let rng = &mut Rng::new(seed);
        let mut scene = Scene::new(maps::random(rng));
        let radius = *rng.choose(&[0.1, 0.4, 0.4, 0.5, 0.51, 0.9, 1.5, 2.0]).unwrap();
        let (size, speed) = (Size::of_radius(radius), *rng.choose(&[0.2, 0.45, 1.0]).unwrap());
        let Some(from) = scene.terrain.nearest_open(any_tile(&scene.terrain, rng), size) else {
            continue;
        };
        let goal = any_tile(&scene.terrain, rng);
        let path = Pathfinder::new().find_nearest(&scene.terrain, from, goal, size).unwrap();

        let middle = |tile| Area::new(tile, size.side(), size.side()).center();
        scene.agents.push(Agent::new(middle(from), radius, speed));
        scene.agents[0].go_to(middle(goal));
        let own_tile = maps::cost_at(&scene.terrain, from, size).unwrap();
        scene.settle(((path.cost() * 1.3 + own_tile) / f64::from(speed)) as u32 + 10);
        assert!(scene.agents[0].position().distance(middle(path.tiles().last().unwrap())) < 0.01);
    }
}

#[test]
fn army_gets_through_a_choke_gathers_and_rests() {
    for gap in [1, 2, 5] {
        let mut scene = Scene::with_choke(gap);
        scene.send([10, 20, 15, 20], [80.0, 35.0]);
        let ticks = scene.settle((100.0 / SPEED) as u32 + queueing(300, gap));
        println!("{ticks} ticks through a gap of {gap}");
        scene.assert_gathered(0..300, [80.0, 35.0]);
    }
}

/// The map has three ridges with ragged edges, each with a pass at the far end from the last.
#[test]
fn army_of_2000_crosses_a_map_about_as_fast_as_its_chokes_allow() {
    const PASS: u16 = 10;
    let (mut terrain, rng) = (maps::open(256, 128), &mut Rng::new(1));
    for (x, pass) in [(70, 90), (120, 20), (170, 100)] {
        for y in (0..128).filter(|y| !(pass..pass + PASS).contains(y)) {
            let ridge = Area::new(Tile::new(x + rng.range(0..4_u16), y), rng.range(6..10), 1);
            terrain.set(ridge, Ground::WALL);
        }
    }
    let goal = [222.0, 40.0];
    let mut lone = Scene::new(terrain.clone());
    lone.send([5, 5, 1, 1], goal);
    let walk = lone.settle(3000);

    let mut scene = Scene::new(terrain);
    scene.send([5, 5, 50, 40], goal);
    let ticks = scene.settle(walk * 3 / 2 + queueing(2000, PASS));
    println!("{ticks} ticks, and {walk} alone");
    scene.assert_gathered(0..2000, goal);
}

#[test]
fn armies_pass_through_each_other_in_the_open_and_in_a_choke() {
    for gap in [50, 4] {
        let mut scene = Scene::with_choke(gap);
        scene.send([20, 10, 10, 10], [85.0, 15.0]);
        scene.send([70, 10, 10, 10], [15.0, 15.0]);
        scene.settle(1200);
        scene.assert_gathered(0..100, [85.0, 15.0]);
        scene.assert_gathered(100..200, [15.0, 15.0]);
    }
}

#[test]
fn two_that_meet_head_on_pass_without_overlap() {
    let mut scene = Scene::new(maps::open(30, 9));
    scene.send([5, 4, 1, 1], [25.5, 4.5]);
    scene.send([25, 4, 1, 1], [5.5, 4.5]);
    for _ in 0..110 {
        scene.step();
        assert!(scene.overlap() < 0.02);
    }
    assert!(scene.agents.iter().all(|agent| agent.status() == AgentStatus::Arrived));
}

#[test]
fn idle_agents_make_way_and_holding_ones_are_walked_round() {
    let mut scene = Scene::new(maps::open(60, 30));
    scene.add(20, 14, 1, 3).iter_mut().for_each(Agent::hold);
    scene.add(30, 10, 6, 10);
    let held: Vec<_> = scene.agents[..3].iter().map(Agent::position).collect();
    scene.agents.push(Agent::new(Vec2::new(5.0, 15.5), 0.9, SPEED));
    scene.agents[63].go_to(Vec2::new(55.0, 15.5));
    scene.settle(400);
    let walker = scene.agents[63];
    assert!(walker.position().distance(Vec2::new(55.0, 15.5)) < 0.01, "{walker:?}");
    assert!(scene.agents.iter().zip(held).all(|(agent, held)| agent.position() == held));
}

#[test]
fn agent_gives_up_at_a_choke_that_others_hold() {
    let mut scene = Scene::with_choke(2);
    scene.add(49, 10, 1, 2).iter_mut().for_each(Agent::hold);
    scene.send([40, 10, 1, 1], [80.0, 10.0]);
    scene.settle(400);
    assert!(scene.agents[2].status() == AgentStatus::Stuck && scene.agents[2].position().x < 49.0);
}

#[test]
fn queue_in_a_corridor_that_one_holds_gives_up() {
    let mut scene = Scene::new(maps::open(40, 1));
    scene.add(20, 0, 1, 1)[0].hold();
    scene.send([2, 0, 6, 1], [38.5, 0.5]);
    scene.settle(5000);
    assert!(scene.agents[1..].iter().all(|it| it.status() == AgentStatus::Stuck));
    assert!(scene.agents[1..].iter().all(|it| it.position().x < 20.0));
}

#[test]
fn army_does_not_press_through_a_line_that_holds() {
    let mut scene = Scene::with_choke(4);
    scene.add(49, 10, 1, 4).iter_mut().for_each(Agent::hold);
    scene.send([30, 5, 12, 12], [80.0, 12.0]);
    (0..1000).for_each(|_| scene.step());
    assert!(scene.agents[4..].iter().all(|it| it.position().x < 49.0));
}

#[test]
fn traffic_in_all_directions_through_alleys_ends_in_no_gridlock() {
    for (seed, goals) in [(1, 8), (2, 300)] {
        let is_house = |at: u16| (8..32).contains(&at) && at % 4 < 3;
        let ground = |Tile { x, y }| Ground::with_cost(u8::from(!(is_house(x) && is_house(y))));
        let mut scene = Scene::new(Terrain::from_fn(40, 40, ground).unwrap());
        let (terrain, rng) = (&scene.terrain, &mut Rng::new(seed));
        let goals: Vec<_> = (0..goals).map(|_| any_tile(terrain, rng).center()).collect();
        for tile in terrain.area().tiles().filter(|&tile| terrain.is_passable(tile)).step_by(3) {
            let mut agent = Agent::new(tile.center(), RADIUS, SPEED);
            agent.go_to(*rng.choose(&goals).unwrap());
            scene.agents.push(agent);
        }
        scene.settle(1500);
        assert!(scene.agents.iter().all(|it| it.status() == AgentStatus::Arrived), "seed {seed}");
    }
}

#[test]
fn building_turns_those_under_way_and_moves_those_beneath_it() {
    for count in [1, 10] {
        let mut scene = Scene::with_choke(5);
        scene.terrain.restore(Area::new(Tile::new(48, 50), 4, 5));
        scene.send([10, 10, count, count], [80.0, 12.0]);
        (0..50).for_each(|_| scene.step());
        scene.terrain.set(Area::new(Tile::new(47, 8), 6, 9), Ground::BLOCKED);
        scene.terrain.set(Area::new(Tile::new(19, 9), 4, 4), Ground::BLOCKED);
        scene.settle(1000);
        scene.assert_gathered(0..scene.agents.len(), [80.0, 12.0]);
    }
}

#[test]
fn army_whose_only_way_closes_stops_as_near_as_it_can() {
    let mut scene = Scene::with_choke(5);
    scene.send([10, 10, 5, 5], [80.5, 40.5]);
    (0..50).for_each(|_| scene.step());
    scene.terrain.set(Area::new(Tile::new(48, 10), 4, 5), Ground::BLOCKED);
    scene.settle(600);
    // Beside a wall, they have only half of a disc.
    scene.assert_within(0..25, [47.5, 40.5], 1.0 + SQRT_2 * disc_radius(25));
}

#[test]
fn approach_ends_in_range_or_stuck() {
    let mut scene = Scene::new(maps::open(60, 30));
    let mine = Area::new(Tile::new(40, 10), 4, 4);
    scene.terrain.set(mine, Ground::BLOCKED);
    scene.add(5, 5, 1, 1)[0].approach(mine.center(), 3.5);
    scene.add(5, 25, 1, 1)[0].approach(mine.center(), 1.0);
    scene.settle(400);
    assert_eq!(
        [scene.agents[0].status(), scene.agents[1].status()],
        [AgentStatus::Arrived, AgentStatus::Stuck]
    );
}

#[test]
fn chaser_that_is_ordered_on_every_tick_comes_no_nearer_than_it_must() {
    let (mut scene, quarry) = (Scene::new(maps::open(30, 9)), Vec2::new(25.0, 4.5));
    scene.add(5, 4, 1, 1);
    for _ in 0..200 {
        scene.agents[0].approach(quarry, 4.0);
        scene.step();
    }
    assert!((4.0 - SPEED..=4.0).contains(&scene.agents[0].position().distance(quarry)));
}

#[test]
fn agents_born_on_one_spot_spread_out_and_rest() {
    let mut scene = Scene::new(maps::open(40, 40));
    scene.agents = vec![Agent::new(Vec2::new(20.0, 20.0), RADIUS, SPEED); 150];
    (0..100).for_each(|_| scene.step());
    scene.settle(0);
}

#[test]
fn more_groups_than_routes_all_arrive_on_a_small_budget() {
    let mut scene = Scene::new(maps::open(120, 480));
    scene.crowd = Crowd::with_budget(5000);
    for group in 0..80 {
        scene.send([5, group * 6, 4, 3], [100.0, f32::from(group) * 6.0 + 3.0]);
    }
    scene.step();
    let started = scene.agents.iter().filter(|it| it.velocity() != Vec2::ZERO).count();
    assert!(started < 100, "the budget let {started} start at once");
    scene.settle(1000);
    (0..80).for_each(|group| {
        scene.assert_gathered(group * 12..group * 12 + 12, [100.0, group as f32 * 6.0 + 3.0])
    });
}

#[test]
fn senseless_numbers_count_as_the_nearest_limit() {
    let mut scene = Scene::new(maps::open(30, 30));
    for number in [f32::NAN, f32::INFINITY, f32::NEG_INFINITY, -1.0, 1e30] {
        let mut agent = Agent::new(Vec2::splat(number), number, 1.0);
        agent.go_to(Vec2::new(number, 9.0));
        scene.agents.push(agent);
    }
    scene.settle(300);
    assert_eq!(tickloom::state::first_nan(&scene.agents), None);
}
