//! How fast a body leaves what it has run into, and how two bodies share a blow.

use crate::math::{self, Real, Vec2};

/// Gravity, as one step applies it.
#[derive(Clone, Copy)]
pub(super) struct Pull<T> {
    /// What it adds to every velocity.
    pub per_step: Vec2<T>,
    pub tick_rate: T,
}

impl<T: Real> Pull<T> {
    pub const NONE: Self = Self { per_step: Vec2::ZERO, tick_rate: T::ONE };

    /// The speed that a step's gravity adds into the surface with this normal.
    pub fn against(self, normal: Vec2<T>) -> T {
        -self.per_step.dot(normal)
    }

    /// How fast a body really meets the surface with this normal, after it has `moved` so far in
    /// this step. It is `None` where gravity plays no part, or the body is not closing in.
    ///
    /// A body's velocity is the one that it has halfway through its step, but the hit may come
    /// sooner or later. To mirror that velocity would gain or lose height on every bounce. So this
    /// works out the speed from the distance fallen.
    pub fn impact(self, velocity: Vec2<T>, moved: Vec2<T>, normal: Vec2<T>) -> Option<T> {
        let [pull, speed, fallen] =
            [self.against(normal), -velocity.dot(normal), -moved.dot(normal)].map(T::to_f64);
        (pull != 0.0 && speed > 0.0).then(|| {
            let at_start = speed - pull / 2.0;
            let squared = at_start * at_start + 2.0 * pull * self.tick_rate.to_f64() * fallen;
            T::from_f64(math::sqrt(math::max(squared, 0.0)))
        })
    }
}

/// The part of `change` that falls to a body of `mass`, when one of `other_mass` takes the rest.
/// The type's largest mass, or an infinite one, gives way only to its equal.
pub(super) fn share<T: Real>(change: Vec2<T>, mass: T, other_mass: T) -> Vec2<T> {
    match (mass >= T::MAX, other_mass >= T::MAX) {
        (true, false) => Vec2::ZERO,
        (false, true) => change,
        (false, false) if mass + other_mass > T::ZERO => {
            let plain = change * other_mass / (mass + other_mass);
            // The product or the sum may have overflowed, or lost its digits.
            let fraction = 1.0 / (1.0 + mass.to_f64() / other_mass.to_f64());
            let wide = (change.map(T::to_f64) * fraction).map(T::from_f64);
            let tolerance = T::HALF_DIGITS * change.length().max(T::ONE);
            if plain.distance(wide) <= tolerance { plain } else { wide }
        }
        _ => change * T::HALF,
    }
}
