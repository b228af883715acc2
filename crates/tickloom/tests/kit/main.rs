//! The grid, the physics and the state machine, through their public interface.

use tickloom::kit::{Aabb, Body, Shape};
use tickloom::math::{Real, Vec2};

/// Runs each generic test on all four number types.
macro_rules! for_every_number {
    ($($test:ident),* $(,)?) => {$(
        mod $test {
            use tickloom::math::{Decimal, Fixed};

            #[test]
            fn on_f32() {
                super::$test::<f32>();
            }

            #[test]
            fn on_f64() {
                super::$test::<f64>();
            }

            #[test]
            fn on_fixed() {
                super::$test::<Fixed>();
            }

            #[test]
            fn on_decimal() {
                super::$test::<Decimal>();
            }
        }
    )*};
}

mod bouncing;
mod extremes;
mod grid;
mod physics;
mod seams;
mod shapes;
mod smoothing;
mod state_machine;

fn point<T: Real>(x: f64, y: f64) -> Vec2<T> {
    Vec2::new(x, y).map(T::from_f64)
}

fn random_point<T: Real>(rng: &mut tickloom::Rng, extent: f64) -> Vec2<T> {
    point(rng.range(-extent..extent), rng.range(-extent..extent))
}

fn wall<T: Real>(left: f64, bottom: f64, right: f64, top: f64) -> Shape<T> {
    Shape::from_box(Aabb::new(point(left, bottom), point(right, top)))
}

fn ball<T: Real>(x: f64, y: f64) -> Body<T> {
    Body::new(point(x, y), Shape::circle(Vec2::ZERO, T::ONE))
}
