//! One movement kernel in each kind of number: every unit walks toward its goal for one tick.

use std::hint::black_box;

use tickloom::Rng;
use tickloom::math::{Decimal, Fixed, Millimetres, MillimetresPerSecond, Milliseconds, Real, Vec2};

use crate::measure::race;
use crate::report::Row;
use crate::{Options, Result};

const UNITS: usize = 50_000;
const SPEED: MillimetresPerSecond = MillimetresPerSecond(4_500);
const TICK: Milliseconds = Milliseconds(33);
/// How far apart two kinds of number may land after one tick, in metres.
const TOLERANCE: f32 = 0.003;

/// Each walk starts from the same places, so that units never arrive and stand idle.
struct Crowd<T> {
    starts: Vec<Vec2<T>>,
    goals: Vec<Vec2<T>>,
    ends: Vec<Vec2<T>>,
}

impl<T: Copy> Crowd<T> {
    fn new(from_millimetres: impl Fn(i32) -> T) -> Self {
        let rng = &mut Rng::new(1);
        let mut place = |_| Vec2::splat(()).map(|()| from_millimetres(rng.range(0..1_000_000)));
        let [starts, goals, ends] = [(); 3].map(|()| (0..UNITS).map(&mut place).collect());
        Self { starts, goals, ends }
    }

    fn walk(&mut self, kernel: impl Fn(Vec2<T>, Vec2<T>) -> Vec2<T>) {
        let Self { starts, goals, ends } = black_box(self);
        for ((end, &start), &goal) in ends.iter_mut().zip(&*starts).zip(&*goals) {
            *end = kernel(start, goal);
        }
    }

    fn lands_near(&self, floats: &Crowd<f32>, metres: impl Fn(T) -> f32) -> bool {
        let mut pairs = self.ends.iter().zip(&floats.ends);
        pairs.all(|(end, &expected)| end.map(&metres).distance(expected) < TOLERANCE)
    }
}

fn metres<T: Real>(millimetres: i32) -> T {
    T::from_ratio(millimetres, 1000)
}

fn walk_real<T: Real>(at: Vec2<T>, goal: Vec2<T>, stride: T) -> Vec2<T> {
    let way = goal - at;
    let length = way.length();
    if length > stride { at + way * stride / length } else { goal }
}

fn walk_millimetres(at: Vec2<Millimetres>, goal: Vec2<Millimetres>) -> Vec2<Millimetres> {
    let (way, stride) = (goal - at, i64::from((SPEED * TICK).0));
    if way.length_squared() > stride * stride { at + way.at_speed(SPEED) * TICK } else { goal }
}

fn walker<T: Real>(crowd: &mut Crowd<T>) -> impl FnMut() {
    let stride = metres((SPEED * TICK).0);
    move || crowd.walk(|at, goal| walk_real(at, goal, stride))
}

pub fn run(_: &Options) -> Result<Vec<Row>> {
    let (mut floats, mut fixed) = (Crowd::new(metres::<f32>), Crowd::new(metres::<Fixed>));
    let (mut decimal, mut whole) = (Crowd::new(metres::<Decimal>), Crowd::new(Millimetres));
    let times = race(
        UNITS,
        [&mut walker(&mut floats), &mut walker(&mut fixed), &mut walker(&mut decimal), &mut || {
            whole.walk(walk_millimetres)
        }],
    );
    if !(fixed.lands_near(&floats, Real::to_f32)
        && decimal.lands_near(&floats, Real::to_f32)
        && whole.lands_near(&floats, |it| metres(it.0)))
    {
        return Err("the kinds of number land in different places".into());
    }
    let names = ["move-f32", "move-q32.32", "move-scale-1000", "move-millimetres"];
    Ok(names.into_iter().zip(times).map(|(name, time)| Row::new(name, "ns/unit", time)).collect())
}
