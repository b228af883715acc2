//! A fighter that closes in, blocks what it sees coming, and punishes what misses.

use tickloom::math::Fixed;
use tickloom::{PlayerId, Rng, Step};

use crate::{Bout, Buttons, Duel, Stance};

/// How much further than the reach still counts as close, since both keep moving.
const MARGIN: Fixed = Fixed::from_int(20);
/// About how far a leap carries before it is worth attacking.
const LEAP: Fixed = Fixed::from_int(260);
/// How often it takes a choice over the next best.
const RESOLVE: f32 = 0.7;
/// The computer reacts about as fast as a person.
const TICKS_PER_COMPUTER_INPUT: u32 = 12;

/// The buttons that `me` should hold next, which always differ from those held now. The answer is
/// `None` only if the match has no such seat.
pub fn bot(bout: &Bout, me: PlayerId, rng: &mut Rng) -> Option<Buttons> {
    let own = bout.fighters.get(me.index())?;
    let other = &bout.fighters[1 - me.index()];
    let (toward, away) = if own.body.position.x < other.body.position.x {
        (Buttons::RIGHT, Buttons::LEFT)
    } else {
        (Buttons::LEFT, Buttons::RIGHT)
    };
    let (attack, block, leap) = (Buttons::ATTACK, Buttons::BLOCK, toward | Buttons::JUMP);
    let distance = own.distance(other);

    let choices = match other.stance.current() {
        Stance::Startup | Stance::Active if distance <= other.reach() + MARGIN => {
            [block, away, leap]
        }
        _ if distance > LEAP => [toward, leap, Buttons::NONE],
        _ if distance > own.reach() + MARGIN => [toward, toward | attack, leap],
        Stance::Walk => [attack, block, toward],
        _ if distance > own.reach() => [toward, leap, block],
        Stance::Recovery | Stance::HitStun => [attack, toward | attack, toward],
        Stance::Block => [leap, attack, away],
        _ => [attack, block, away],
    };
    let mut changes = choices.into_iter().filter(|&choice| choice != own.held);
    changes.clone().find(|_| rng.chance(RESOLVE)).or_else(|| changes.next())
}

/// Plays the seats that nobody holds. They think on different ticks, with dice that come from the
/// tick alone.
pub(crate) fn computer_input(bout: &Bout, step: &Step<'_, Duel>) -> Option<(PlayerId, Buttons)> {
    let tick = step.tick().get();
    let player = PlayerId::new((tick % TICKS_PER_COMPUTER_INPUT) as u8);
    bout.fighters.get(player.index()).filter(|fighter| fighter.computer)?;
    Some((player, bot(bout, player, &mut Rng::with_stream(tick.into(), step.setup().seed()))?))
}
