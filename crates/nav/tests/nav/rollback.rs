//! A small game on all of the crate, under rollbacks, with cold caches, and from damaged states.

use tickloom::check::SyncTest;
use tickloom::{Game, GameInfo, Rng, Setup, State, Step, Tick, state};
use tickloom_nav::{Agent, AgentStatus, Area, Crowd, Fog, Ground, Terrain, Tile};

use crate::maps::{self, any_area, any_tile};

struct Skirmish(Terrain);

#[derive(State)]
struct World {
    terrain: Terrain,
    crowd: Crowd,
    agents: Vec<Agent>,
    fog: Fog,
}

#[derive(serde::Serialize, serde::Deserialize)]
enum Order {
    Go { first: u8, count: u8, goal: Tile },
    Approach(u8, Tile),
    Hold(u8),
    Build(Area, u8),
    Raze(Area),
}

impl Skirmish {
    fn new() -> Self {
        let rng = &mut Rng::new(1);
        let ground = |_| if rng.chance(0.02) { Ground::WALL } else { Ground::OPEN };
        Self(Terrain::from_fn(70, 60, ground).unwrap())
    }

    fn world(&self) -> World {
        let rng = &mut Rng::new(2);
        let radius = |index| if index % 20 == 0 { 0.9 } else { 0.4 };
        let agents =
            (0..100).map(|index| Agent::new(any_tile(&self.0, rng).center(), radius(index), 0.3));
        // So small a budget makes every field take several ticks.
        let crowd = Crowd::with_budget(1000);
        World { terrain: self.0.clone(), crowd, agents: agents.collect(), fog: Fog::new() }
    }
}

impl World {
    fn obey(&mut self, order: &Order) {
        match *order {
            Order::Go { first, count, goal } => {
                let group = self.agents.iter_mut().skip(first.into()).take(count.into());
                group.for_each(|agent| agent.go_to(goal.center()));
            }
            Order::Approach(agent, goal) => {
                self.agents[usize::from(agent)].approach(goal.center(), 2.0)
            }
            Order::Hold(agent) => self.agents[usize::from(agent)].hold(),
            Order::Build(area, cost) => self.terrain.set(area, Ground::with_cost(cost)),
            Order::Raze(area) => self.terrain.restore(area),
        }
    }

    fn step(&mut self) {
        self.crowd.step(&self.terrain, &mut self.agents);
        self.fog.update(&self.terrain, self.agents.iter().take(10).map(|it| (it.tile(), 7)));
    }

    fn any_order(&self, rng: &mut Rng) -> Order {
        // Few goals, so that one is often asked for again on another terrain.
        let goal = Tile::new(5 + 30 * rng.below(3) as u16, 5 + 50 * rng.below(2) as u16);
        let agent = rng.below(100) as u8;
        match rng.below(8) {
            0..3 => Order::Go { first: agent, count: rng.below(60) as u8, goal },
            3 => Order::Approach(agent, any_tile(&self.terrain, rng)),
            4 => Order::Hold(agent),
            5 | 6 => {
                Order::Build(any_area(&self.terrain, rng, 8), if rng.chance(0.03) { 3 } else { 0 })
            }
            _ => Order::Raze(any_area(&self.terrain, rng, 40)),
        }
    }
}

impl Game for Skirmish {
    type State = World;
    type Command = Order;
    type Event = ();

    fn info(&self) -> GameInfo {
        GameInfo::new("skirmish", 1)
    }

    fn start(&self, _: &Setup) -> World {
        self.world()
    }

    fn step(&self, world: &mut World, step: &mut Step<'_, Self>) {
        step.commands().for_each(|(_, order)| world.obey(order));
        world.step();
    }
}

#[test]
fn game_passes_the_sync_test_at_depth_32() {
    let test = SyncTest::new(Skirmish::new()).with_ticks(400).with_max_rollback(32);
    test.run(|world, _, rng| world.any_order(rng)).unwrap();
}

/// The sync test runs the same commands again. Here the cache is filled by others, as it is after a
/// wrong prediction: the same goals and the same number of changes, on different terrain.
#[test]
fn cache_warmed_by_wrong_predictions_agrees_with_a_cold_one() {
    let (game, rng) = (Skirmish::new(), &mut Rng::new(3));
    let (mut warm, mut moving) = (game.world(), 0);
    for tick in (0..600).map(Tick::new) {
        let snapshot = warm.copy();
        for _ in 0..rng.below(6) {
            warm.obey(&warm.any_order(rng));
            warm.step();
        }
        warm.copy_from(&snapshot);

        let mut cold = game.world();
        state::decode(&state::encode(tick, &warm), &mut cold).unwrap();
        let order = rng.chance(0.3).then(|| warm.any_order(rng));
        for world in [&mut warm, &mut cold] {
            order.iter().for_each(|order| world.obey(order));
            world.step();
        }
        assert_eq!(
            state::hash(tick, &warm),
            state::hash(tick, &cold),
            "{:?}",
            state::diff(&warm, &cold)
        );
        moving += warm.agents.iter().filter(|it| it.status() == AgentStatus::Moving).count();
    }
    assert!(moving > 600 * 50, "{moving}");
}

#[test]
fn damaged_state_is_refused_or_steps_without_a_panic() {
    let (game, rng) = (Skirmish::new(), &mut Rng::new(4));
    let mut world = game.world();
    world.agents.iter_mut().for_each(|agent| agent.go_to([35.0, 5.0].into()));
    let mut stepped = 0;
    for _ in 0..1500 {
        world.obey(&world.any_order(rng));
        world.step();
        let bytes = [
            state::encode(Tick::ZERO, &world.crowd),
            state::encode(Tick::ZERO, &world.terrain),
            state::encode(Tick::ZERO, &world.agents),
            state::encode(Tick::ZERO, &world.fog),
        ];
        let [crowd, terrain, agents, fog] = bytes.map(|mut bytes| {
            if rng.chance(0.4) {
                let place = rng.below(bytes.len().min(600) as u32 - 1) as usize;
                bytes[place..place + 2].fill(*rng.choose(&[0, 1, 0x7f, 0xff]).unwrap());
            }
            bytes
        });
        let mut damaged = game.world();
        let results = [
            state::decode(&crowd, &mut damaged.crowd),
            state::decode(&terrain, &mut damaged.terrain),
            state::decode(&agents, &mut damaged.agents),
            state::decode(&fog, &mut damaged.fog),
        ];
        if results.iter().all(Result::is_ok) {
            (0..3).for_each(|_| damaged.step());
            stepped += 1;
        }
    }
    assert!(stepped > 300, "{stepped}");
}

#[test]
fn terrain_encodes_only_its_changes_and_refuses_another_map() {
    let mut terrain = maps::open(500, 500);
    terrain.set(Area::new(Tile::new(9, 9), 2, 2), Ground::BLOCKED);
    let bytes = state::encode(Tick::ZERO, &terrain);
    assert!(bytes.len() < 100, "{}", bytes.len());

    let mut same = maps::open(500, 500);
    state::decode(&bytes, &mut same).unwrap();
    assert!(!same.is_passable(Tile::new(10, 10)) && same.is_passable(Tile::new(11, 10)));
    let error = state::decode(&bytes, &mut maps::open(500, 499)).unwrap_err();
    assert!(error.to_string().contains("another map"), "{error}");
}
