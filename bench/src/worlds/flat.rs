//! A plain `Vec` whose every byte changes on every tick: nothing for a snapshot to save on.

use tickloom::{Rng, State};
use twox_hash::XxHash3_64;

use super::{Orders, World};

#[derive(State)]
pub struct Flat {
    seed: u64,
    bytes: Vec<u8>,
}

impl Flat {
    pub fn new(size: usize) -> Self {
        Self { seed: 1, bytes: (0..size).map(|index| index as u8).collect() }
    }
}

impl World for Flat {
    type Input = Orders;

    fn obey(&mut self, player: usize, orders: &Orders) {
        orders.stir(player, &mut self.seed);
    }

    #[inline(never)]
    fn advance(&mut self) {
        self.seed = Rng::new(self.seed).next_u64();
        let change = self.seed as u8 | 1;
        self.bytes.iter_mut().for_each(|byte| *byte = byte.wrapping_add(change));
    }

    fn checksum(&self) -> u64 {
        self.seed ^ XxHash3_64::oneshot(&self.bytes)
    }
}
