//! Two held controllers and a kilobyte of state, with a step that costs next to nothing.

use serde::{Deserialize, Serialize};
use tickloom::State;
use twox_hash::XxHash3_64;

use super::{Input, World};

/// Buttons, sticks and triggers.
#[derive(Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Controller(pub [u8; 8]);

impl Input for Controller {
    fn idle(self) -> Self {
        self
    }
}

#[derive(State)]
pub struct Fighter {
    held: [u64; 2],
    history: u64,
    rest: [u64; 125],
}

impl Default for Fighter {
    fn default() -> Self {
        Self { held: [0; 2], history: 1, rest: [0; 125] }
    }
}

impl World for Fighter {
    type Input = Controller;

    fn obey(&mut self, player: usize, controller: &Controller) {
        self.held[player] = u64::from_le_bytes(controller.0);
    }

    #[inline(never)]
    fn advance(&mut self) {
        for held in self.held {
            self.history = (self.history.rotate_left(23) ^ held).wrapping_mul(0x9e37_79b9);
        }
        self.rest[self.history as usize % self.rest.len()] ^= self.history;
    }

    fn checksum(&self) -> u64 {
        self.history ^ XxHash3_64::oneshot(bytemuck::cast_slice(&self.rest))
    }
}
