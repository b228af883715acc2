//! How one stance leads to another.

use tickloom::kit::{Chart, Transition};
use tickloom::math::Fixed;

use crate::Stance::{Active, Block, BlockStun, Down, HitStun, Idle, Jump, Recovery, Startup, Walk};
use crate::{ACTIVE_TICKS, Buttons, Fighter, RECOVERY_TICKS, STARTUP_TICKS, Stance};

const HIT_STUN_TICKS: u32 = 22;
const BLOCK_STUN_TICKS: u32 = 8;
const WALK_SPEED: Fixed = Fixed::from_int(340);
const JUMP_SPEED: Fixed = Fixed::from_int(1250);

type Way = Transition<'static, Stance, Fighter>;

/// The stances in which a fighter on the floor does as it is told.
const FREE: &[Stance] = &[Idle, Walk, Block];

const TRANSITIONS: &[Way] = &[
    Way::new(&[Startup], Active, |_, age| age >= STARTUP_TICKS),
    Way::new(&[Active], Recovery, |_, age| age >= ACTIVE_TICKS),
    Way::new(&[Recovery], Jump, |it, age| age >= RECOVERY_TICKS && !it.is_grounded()),
    Way::new(&[Recovery], Idle, |_, age| age >= RECOVERY_TICKS),
    Way::new(&[HitStun], Idle, |it, age| age >= HIT_STUN_TICKS && it.is_grounded()),
    Way::new(&[BlockStun], Block, |_, age| age >= BLOCK_STUN_TICKS),
    Way::new(&[Jump], Idle, |it, _| it.is_grounded()),
    Way::new(FREE, Jump, |it, _| it.wants(Buttons::JUMP)),
    Way::new(&[Idle, Walk, Block, Jump], Startup, |it, _| it.wants(Buttons::ATTACK)),
    Way::new(&[Idle, Walk], Block, |it, _| it.wants(Buttons::BLOCK)),
    Way::new(&[Block], Idle, |it, _| !it.wants(Buttons::BLOCK)),
    Way::new(&[Idle], Walk, |it, _| it.input.direction() != 0),
    Way::new(&[Walk], Idle, |it, _| it.input.direction() == 0),
];

const CHART: Chart<'static, Stance, Fighter> =
    Chart::new(TRANSITIONS).on_enter(enter).on_update(update).on_exit(exit);

fn enter(stance: Stance, fighter: &mut Fighter) {
    match stance {
        Walk => steer(fighter),
        Jump if fighter.is_grounded() => {
            steer(fighter);
            fighter.body.velocity.y = JUMP_SPEED;
        }
        Active => fighter.armed = true,
        _ => {}
    }
}

fn update(stance: Stance, fighter: &mut Fighter, _age: u32) {
    if stance == Walk {
        steer(fighter);
    }
}

fn exit(stance: Stance, fighter: &mut Fighter) {
    if stance == Active {
        fighter.armed = false;
    }
}

fn steer(fighter: &mut Fighter) {
    fighter.body.velocity.x = WALK_SPEED * fighter.input.direction();
}

impl Fighter {
    pub(crate) fn step_stance(&mut self) {
        let mut stance = self.stance;
        stance.step(&CHART, self);
        self.stance = stance;
    }

    /// Interrupts whatever it is doing.
    pub(crate) fn reel(&mut self, blocked: bool) {
        let standing = if blocked { BlockStun } else { HitStun };
        let mut stance = self.stance;
        stance.switch(if self.health == 0 { Down } else { standing }, &CHART, self);
        self.stance = stance;
    }
}
