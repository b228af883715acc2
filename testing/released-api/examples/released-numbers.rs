//! Prints results that depend on nothing but the library's arithmetic and encodings.

use std::error::Error;

use tickloom::check::Run;
use tickloom::kit::{
    Aabb, Body, Chart, Grid, GridPoint, Physics, Shape, Solver, StateMachine, Transition,
};
use tickloom::math::{
    self, Angle, ClassicRng, Decimal, Fixed, Millimetres, MillimetresPerSecond, Milliseconds, Real,
    Vec2,
};
use tickloom::{PlayerId, Presence, Rng, Setup, State, Tick, state};
use tickloom_released_api::{Quarry, bot};

fn show(name: &str, value: impl State) {
    println!("{name} {:016x}", state::hash(Tick::ZERO, &value));
}

fn walk<T: Real>(x: T, y: T, stride: T) -> Vec2<T> {
    Vec2::ZERO.move_toward(Vec2::new(x, y), stride)
}

fn numbers() -> Result<(), Box<dyn Error>> {
    let mut sines = [0.0f32; 3];
    math::sin_slice(&[0.5, 1.5, -2.5], &mut sines);
    show("floats", (sines, math::atan2(1.0f32, 3.0), math::exp(0.3f64), math::pow(2.5f32, 1.5)));
    show("angle", Angle::of(Vec2::new(3.0f32, 4.0)).direction::<f32>());
    show("fixed", walk(Fixed::from_int(7), Fixed::from_int(9), Fixed::from_ratio(5, 2)));
    show("decimal", walk("100.5".parse::<Decimal>()?, "10.2".parse()?, Decimal::ONE));
    let velocity = Vec2::new(3_000, 4_000).map(Millimetres).at_speed(MillimetresPerSecond(1_500));
    show("units", velocity * Milliseconds(33));

    let (mut rng, mut deck) = (Rng::new(7), [1u8, 2, 3, 4, 5]);
    rng.fork().shuffle(&mut deck);
    show("rolls", (deck, rng.below(40), rng.f64(), ClassicRng::new(1).next_u31()));
    show("fingerprint", math::fingerprint());
    Ok(())
}

fn kit() {
    #[derive(State, Clone, Copy, PartialEq)]
    enum Lamp {
        Off,
        On,
    }
    const BLINK: Chart<Lamp, u32> = Chart::<Lamp, u32>::new(&[
        Transition::new(&[Lamp::Off], Lamp::On, |_, age| age >= 2),
        Transition::new(&[Lamp::On], Lamp::Off, |_, age| age >= 3),
    ])
    .on_update(|lamp, lit, _| *lit += u32::from(lamp == Lamp::On));
    let (mut lamp, mut lit) = (StateMachine::new(Lamp::Off), 0);
    for _ in 0..20 {
        lamp.step(&BLINK, &mut lit);
    }
    show("state-machine", (lamp.current(), lit));

    let floor = Shape::rectangle(Vec2::new(0.0f32, -1.0), Vec2::new(50.0, 2.0));
    let ball = Shape::circle(Vec2::ZERO, 1.0);
    let physics = Physics::new(60).with_gravity(Vec2::new(0.0, -20.0));
    let mut bodies = [3.0, 9.0].map(|height| Body::new(Vec2::new(height / 10.0, height), ball));
    let mut solver = Solver::default();
    for _ in 0..90 {
        physics.step(&mut bodies, &[floor], &mut solver);
    }
    show("physics", bodies.map(|body| body.position));
    let hit = Shape::circle(Vec2::new(0.0, 9.0), 1.0).sweep(Vec2::new(1.0, -20.0), &floor);
    show("sweep", hit.map(|hit| (hit.travel, hit.normal)));

    let (mut grid, mut pairs) = (Grid::default(), Vec::new());
    let points = (0..20).map(|id| GridPoint::new(id, Vec2::splat(id as f32 * 3.0)).on_layers(1));
    grid.rebuild(Aabb::new(Vec2::ZERO, Vec2::splat(100.0)), 16.0, points);
    show("nearest", grid.nearest(Vec2::splat(20.0), 8.0, 1).map(|point| point.id));
    grid.pairs(5.0, &mut pairs);
    show("pairs", pairs.len() as u32);
}

fn game() -> Result<(), Box<dyn Error>> {
    let (mut run, mut rng) = (Run::new(Quarry, Setup::new(7, 2))?, Rng::new(1));
    let me = PlayerId::new(1);
    run.presence(me, Presence::Joined);
    for _ in 0..80 {
        if let Some(order) = bot(run.state(), me, &mut rng) {
            run.command(me, order);
        }
        run.step();
    }
    println!("match {:016x} {}", run.hash(), run.state().scores[&me].0);

    let (bytes, mut copy) = (state::encode(run.tick(), run.state()), run.state().copy());
    run.state_mut().weather.showers += 1;
    assert_eq!(state::decode(&bytes, &mut copy)?, run.tick());
    let differences = state::diff(&copy, run.state());
    assert_eq!(differences.len(), 1);
    assert_ne!(differences[0].left(), differences[0].right());
    show("encoding", bytes);
    Ok(())
}

fn main() -> Result<(), Box<dyn Error>> {
    numbers()?;
    kit();
    game()
}
