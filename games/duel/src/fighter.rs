//! One fighter.

use tickloom::State;
use tickloom::kit::{Body, StateMachine};
use tickloom::math::{Fixed, Vec2};

use crate::stage::{IN_THE_AIR, ON_THE_FLOOR, WALLS, block, point};
use crate::{Buttons, Stance};

/// The width and height of a fighter, whose position is between its feet.
pub const FIGHTER_SIZE: Vec2<i32> = Vec2::new(60, 120);
/// The health with which a round starts.
pub const FULL_HEALTH: u8 = 100;

/// How far from the middle each fighter starts.
const START: i32 = 180;

/// One fighter.
#[derive(State, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Fighter {
    /// Where it is and how it moves.
    pub body: Body<Fixed>,
    /// What it is doing, and since how many ticks.
    pub stance: StateMachine<Stance>,
    /// From [`FULL_HEALTH`] down to 0.
    pub health: u8,
    /// Lengthens its [reach](Self::reach).
    pub strength: u8,
    /// Whether it looks toward +x.
    pub faces_right: bool,
    /// The rounds that it has won.
    pub wins: u32,
    /// The buttons that its player holds.
    pub held: Buttons,
    /// Whether the game plays it, because nobody holds its seat.
    pub computer: bool,
    /// The buttons that count on this tick: those held, and those tapped within it.
    pub(crate) input: Buttons,
    /// Whether its attack can still land. Each lands once.
    pub(crate) armed: bool,
}

impl Fighter {
    /// How far its attack carries, by Manhattan distance between the fighters' positions.
    pub fn reach(&self) -> Fixed {
        Fixed::from_int(100) + Fixed::from_ratio(self.strength.into(), 2)
    }

    /// Whether it stands on the floor.
    pub fn is_grounded(&self) -> bool {
        self.body.position.y <= Fixed::ZERO && self.body.velocity.y <= Fixed::ZERO
    }

    /// Puts it in its corner, fit for a new round.
    pub(crate) fn take_corner(&mut self, faces_right: bool) {
        let Vec2 { x: width, y: height } = FIGHTER_SIZE;
        let position = point(if faces_right { -START } else { START }, 0);
        self.body = Body::new(position, block([-width / 2, 0], [width / 2, height]));
        self.stance = StateMachine::new(Stance::Idle);
        (self.health, self.faces_right, self.armed) = (FULL_HEALTH, faces_right, false);
    }

    pub(crate) fn fall_and_slide(&mut self) {
        let physics = if self.is_grounded() { ON_THE_FLOOR } else { IN_THE_AIR };
        physics.advance(&mut self.body, WALLS);
    }

    /// 1 if it faces right, else -1.
    pub(crate) fn facing(&self) -> i32 {
        if self.faces_right { 1 } else { -1 }
    }

    /// Whether `other` is anywhere but behind it.
    pub(crate) fn faces(&self, other: &Self) -> bool {
        (other.body.position.x - self.body.position.x) * self.facing() >= Fixed::ZERO
    }

    pub(crate) fn distance(&self, other: &Self) -> Fixed {
        self.body.position.manhattan_distance(other.body.position)
    }

    pub(crate) fn wants(&self, button: Buttons) -> bool {
        self.input.contains(button)
    }
}
