//! Runs the players' commands, and plays the seats that nobody holds.

use tickloom::{PlayerId, Presence, Rng, Step};

use crate::{Command, Outposts, TICK_RATE, World, bot};

/// The computer gives about as many orders as a calm player.
const TICKS_PER_COMPUTER_ORDER: u32 = TICK_RATE;

pub(crate) fn obey(world: &mut World, step: &mut Step<'_, Outposts>) {
    for (player, presence) in step.presences() {
        let Some(seat) = world.players.get_mut(player.index()) else { continue };
        if presence == Presence::Joined || presence.is_departure() {
            seat.computer = presence.is_departure();
        }
    }
    for (player, command) in step.commands() {
        run(world, player, command, step);
    }

    // Seats think on different ticks. Their dice come from the tick alone, so that correcting one
    // player's order doesn't change every later roll.
    let tick = step.tick().get();
    let thinker = PlayerId::new((tick % TICKS_PER_COMPUTER_ORDER) as u8);
    if world.players.get(thinker.index()).is_some_and(|seat| seat.computer)
        && let Some(command) =
            bot(world, thinker, &mut Rng::with_stream(tick.into(), world.terms.seed))
    {
        run(world, thinker, &command, step);
    }
}

fn run(world: &mut World, player: PlayerId, command: &Command, step: &mut Step<'_, Outposts>) {
    if let Some(event) = command.run(world, player) {
        step.emit(event);
    }
}
