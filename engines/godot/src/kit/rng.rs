//! The seeded generator.

use godot::prelude::*;
use tickloom::Rng;

/// A generator that can be part of the state, and gives the same numbers on every machine.
#[derive(GodotClass)]
#[class(no_init)]
pub struct TickloomRng {
    pub rng: Rng,
}

#[godot_api]
impl TickloomRng {
    /// A generator that starts from `seed`.
    #[func]
    pub fn seeded(seed: i64) -> Gd<Self> {
        Gd::from_object(Self { rng: Rng::new(seed as u64) })
    }

    /// A number from 0 up to, but not including, `bound`.
    #[func]
    fn below(&mut self, bound: u32) -> u32 {
        if bound == 0 {
            godot_error!("there is no number below 0 to draw");
            return 0;
        }
        self.rng.below(bound)
    }

    /// A whole number between `from` and `to`, both included.
    #[func]
    fn randi_range(&mut self, from: i64, to: i64) -> i64 {
        self.rng.range(from.min(to)..=from.max(to))
    }

    /// A number from 0 up to, but not including, 1.
    #[func]
    fn randf(&mut self) -> f64 {
        self.rng.f64()
    }

    /// A number between `from` and `to`.
    #[func]
    fn randf_range(&mut self, from: f64, to: f64) -> f64 {
        from + (to - from) * self.rng.f64()
    }

    /// Whether something with this probability, from 0 to 1, happens.
    #[func]
    fn chance(&mut self, probability: f32) -> bool {
        self.rng.chance(probability)
    }

    /// Puts an array's items in a random order.
    #[func]
    fn shuffle(&mut self, array: AnyArray) {
        let mut items: Vec<_> = array.iter_shared().collect();
        self.rng.shuffle(&mut items);
        array.to_variant().call("assign", &[VarArray::from_iter(items).to_variant()]);
    }
}
