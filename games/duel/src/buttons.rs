//! The controller.

use std::ops::{BitOr, BitOrAssign};

use serde::{Deserialize, Serialize};
use tickloom::State;

/// The buttons that a player holds, in one byte. Submit them whenever they change.
#[derive(State, Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Buttons(u8);

impl Buttons {
    /// No button.
    pub const NONE: Self = Self(0);
    /// Walks toward -x.
    pub const LEFT: Self = Self(1);
    /// Walks toward +x.
    pub const RIGHT: Self = Self(1 << 1);
    /// Jumps, and leaps if a direction is held too.
    pub const JUMP: Self = Self(1 << 2);
    /// Attacks, on the ground or in the air, again and again while it is held.
    pub const ATTACK: Self = Self(1 << 3);
    /// Blocks what comes from the front, on the ground.
    pub const BLOCK: Self = Self(1 << 4);

    /// Whether all of `buttons` are held.
    pub const fn contains(self, buttons: Self) -> bool {
        self.0 & buttons.0 == buttons.0
    }

    pub(crate) const fn without(self, buttons: Self) -> Self {
        Self(self.0 & !buttons.0)
    }

    /// -1 for left, 1 for right, and 0 for neither or both.
    pub(crate) fn direction(self) -> i32 {
        i32::from(self.contains(Self::RIGHT)) - i32::from(self.contains(Self::LEFT))
    }
}

impl BitOr for Buttons {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitOrAssign for Buttons {
    fn bitor_assign(&mut self, other: Self) {
        *self = *self | other;
    }
}
