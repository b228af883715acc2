//! What a step may use in place of Godot's own math, randomness, physics and navigation.

mod grid;
mod map;
mod math;
mod name;
mod physics;
mod rng;

use godot::builtin::Vector2;
use tickloom::math::Vec2;

pub use self::map::{Map, TickloomMap};
pub use self::name::name_to_vector;
pub use self::rng::TickloomRng;

fn ours(vector: Vector2) -> Vec2<f32> {
    Vec2::new(vector.x, vector.y)
}

fn godots(vector: Vec2<f32>) -> Vector2 {
    Vector2::new(vector.x, vector.y)
}
