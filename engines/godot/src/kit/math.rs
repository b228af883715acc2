//! Functions that give the same bits on every processor.

use godot::prelude::*;
use tickloom::math::{self, Vec2};

use super::{godots, ours};

/// Functions that give the same bits on every machine. Godot's own come from the system's library, and
/// do not.
#[derive(GodotClass)]
#[class(no_init)]
pub struct TickloomMath;

#[godot_api]
impl TickloomMath {
    /// The sine of `x` radians.
    #[func]
    fn sin(x: f64) -> f64 {
        math::sin(x)
    }

    /// The cosine of `x` radians.
    #[func]
    fn cos(x: f64) -> f64 {
        math::cos(x)
    }

    /// The tangent of `x` radians.
    #[func]
    fn tan(x: f64) -> f64 {
        math::tan(x)
    }

    /// The angle whose sine is `x`.
    #[func]
    fn asin(x: f64) -> f64 {
        math::asin(x)
    }

    /// The angle whose cosine is `x`.
    #[func]
    fn acos(x: f64) -> f64 {
        math::acos(x)
    }

    /// The angle whose tangent is `x`.
    #[func]
    fn atan(x: f64) -> f64 {
        math::atan(x)
    }

    /// e to the power of `x`.
    #[func]
    fn exp(x: f64) -> f64 {
        math::exp(x)
    }

    /// The natural logarithm of `x`.
    #[func]
    fn log(x: f64) -> f64 {
        math::ln(x)
    }

    /// The angle from the positive x axis to the point (`x`, `y`).
    #[func]
    fn atan2(y: f64, x: f64) -> f64 {
        math::atan2(y, x)
    }

    /// `x` to the power of `y`.
    #[func]
    fn pow(x: f64, y: f64) -> f64 {
        math::pow(x, y)
    }

    /// The unit vector at this angle.
    #[func]
    fn from_angle(radians: f32) -> Vector2 {
        godots(Vec2::from_radians(radians))
    }

    /// The angle of a vector.
    #[func]
    fn angle(vector: Vector2) -> f32 {
        ours(vector).to_radians()
    }

    /// The vector, turned by an angle.
    #[func]
    fn rotated(vector: Vector2, radians: f32) -> Vector2 {
        godots(ours(vector).rotate(Vec2::from_radians(radians)))
    }

    /// The length of a vector.
    #[func]
    fn length(vector: Vector2) -> f32 {
        ours(vector).length()
    }

    /// The dot product.
    #[func]
    fn dot(one: Vector2, other: Vector2) -> f32 {
        ours(one).dot(ours(other))
    }

    /// The unit vector in the same direction, or zero.
    #[func]
    fn normalized(vector: Vector2) -> Vector2 {
        godots(ours(vector).normalize_or_zero())
    }

    /// The vector, shortened to `limit` if it is longer.
    #[func]
    fn limit_length(vector: Vector2, limit: f32) -> Vector2 {
        godots(ours(vector).clamp_length(limit))
    }

    /// The point that is `distance` nearer to `to`, and not beyond it.
    #[func]
    fn move_toward(from: Vector2, to: Vector2, distance: f32) -> Vector2 {
        godots(ours(from).move_toward(ours(to), distance))
    }
}
