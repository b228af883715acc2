//! Units of 400 bytes: 40 change on every tick, and the rest in a random 1% of units.

use std::ops::{DerefMut, IndexMut};

use tickloom::{Column, Rng, State};
use twox_hash::XxHash3_64;

use super::{Orders, World};

type Hot = [f32; 10];
type Cold = [f32; 90];

pub type PlainArmy = Army<Vec<Hot>, Vec<Cold>>;
pub type ColumnArmy = Army<Column<Hot>, Column<Cold>>;

#[derive(State)]
pub struct Army<H, C> {
    seed: u64,
    hot: H,
    cold: C,
}

impl<H: FromIterator<Hot>, C: FromIterator<Cold>> Army<H, C> {
    pub fn new(units: usize) -> Self {
        let rng = &mut Rng::new(1);
        let hot = (0..units).map(|_| std::array::from_fn(|_| rng.f32())).collect();
        let cold = (0..units).map(|_| std::array::from_fn(|_| rng.f32())).collect();
        Self { seed: 1, hot, cold }
    }
}

impl<H, C> World for Army<H, C>
where
    H: State + DerefMut<Target = [Hot]>,
    C: State + DerefMut<Target = [Cold]> + IndexMut<usize, Output = Cold>,
{
    type Input = Orders;

    fn obey(&mut self, player: usize, orders: &Orders) {
        orders.stir(player, &mut self.seed);
    }

    fn advance(&mut self) {
        let mut rng = Rng::new(self.seed);
        let change = 0.5 + rng.f32();
        add(self.hot.as_flattened_mut(), change);
        let units = self.cold.len() as u32;
        for _ in 0..units / 100 {
            add(&mut self.cold[rng.below(units) as usize], change);
        }
        self.seed = rng.next_u64();
    }

    fn checksum(&self) -> u64 {
        let hash = |numbers: &[f32]| XxHash3_64::oneshot(bytemuck::cast_slice(numbers));
        self.seed ^ hash(self.hot.as_flattened()) ^ hash(self.cold.as_flattened())
    }
}

/// Not inlined, so that both kinds of army run the same machine code.
#[inline(never)]
fn add(numbers: &mut [f32], change: f32) {
    numbers.iter_mut().for_each(|number| *number += change);
}
