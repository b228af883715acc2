//! Runs the players' commands, and plays the seats that nobody holds.

use tickloom::{Name, PlayerId, Presence, Rng, Step};
use tickloom_nav::Tile;

use crate::{Command, Frontier, TICK_RATE, World, bot};

/// The computer gives two orders a second.
const TICKS_PER_COMPUTER_ORDER: u32 = TICK_RATE / 2;
/// The maker of what the computer builds.
const COMPUTER: Name = Name::root(1);

pub(crate) fn obey(world: &mut World, step: &mut Step<'_, Frontier>) {
    for (player, presence) in step.presences() {
        if let Some(seat) = world.players.get_mut(player.index())
            && (presence == Presence::Joined || presence.is_departure())
        {
            seat.is_human = !presence.is_departure();
        }
    }
    for (player, name, command) in step.named_commands() {
        if world.terms.camp(player).is_some() {
            command.run(world, player, name);
        }
    }

    // The seats think on different ticks, so the tick alone can seed their dice. With a generator in
    // the state, one correction would change every later roll.
    let tick = step.tick().get();
    let thinker = PlayerId::new((tick % TICKS_PER_COMPUTER_ORDER) as u8);
    if world.players.get(thinker.index()).is_some_and(|seat| !seat.is_human)
        && let Some(command) =
            bot(world, thinker, &mut Rng::with_stream(tick.into(), world.terms.seed))
    {
        command.run(world, thinker, name_of(&command).child(tick));
    }
}

/// The computer's commands are not in the log, so after a correction it may give another on the same
/// tick. The name says what was ordered, so that it cannot pass to something else.
fn name_of(command: &Command) -> Name {
    match *command {
        Command::Train { building, kind } => building.child(kind as u32),
        Command::Build { kind, corner: Tile { x, y } } => {
            COMPUTER.child(kind as u32).child(x.into()).child(y.into())
        }
        Command::Order { .. } | Command::Surrender => COMPUTER,
    }
}
