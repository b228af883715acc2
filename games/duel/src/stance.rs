//! What a fighter can be doing.

use tickloom::State;

/// The ticks from the start of an attack until it can land.
pub const STARTUP_TICKS: u32 = 8;
/// The ticks during which an attack can land.
pub const ACTIVE_TICKS: u32 = 4;
/// The ticks after that until the attacker can act. Whoever blocked is free long enough before the
/// attacker to strike back.
pub const RECOVERY_TICKS: u32 = 16;

/// What a fighter is doing.
#[derive(State, Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Stance {
    /// Standing.
    #[default]
    Idle,
    /// Walking.
    Walk,
    /// In the air.
    Jump,
    /// Winding up an attack.
    Startup,
    /// Attacking.
    Active,
    /// Drawing back after an attack.
    Recovery,
    /// Blocking.
    Block,
    /// Held in the block by an attack.
    BlockStun,
    /// Reeling from a hit.
    HitStun,
    /// Knocked out.
    Down,
}

impl Stance {
    /// Whether it stops an attack from the front.
    pub fn is_blocking(self) -> bool {
        matches!(self, Self::Block | Self::BlockStun)
    }

    /// Whether a fighter turns to face the other. One who blocks doesn't, and can be jumped over.
    pub(crate) fn can_turn(self) -> bool {
        matches!(self, Self::Idle | Self::Walk | Self::Jump)
    }
}
