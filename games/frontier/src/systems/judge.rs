//! Decides who is out, and who has won a round and the match.

use tickloom::{Outcome, PlayerId, Setup, Step};

use crate::{Event, Frontier, World};

pub(crate) fn judge(world: &mut World, step: &mut Step<'_, Frontier>) {
    let terms = world.terms.clone();
    for camp in terms.camps() {
        let is_beaten = !terms.is_endless && !world.is_standing(camp.side);
        if is_beaten || world.players[camp.owner.index()].has_surrendered {
            step.defeat(camp.owner);
        }
    }

    let sides = 0..terms.teams.len();
    let mut standing = sides.clone().filter(|&side| world.is_standing(side));
    let (first, is_round_over) = (standing.next(), standing.next().is_none());
    if let Some(side) = first.filter(|_| is_round_over) {
        step.emit(Event::RoundWon { team: terms.teams[side] });
        for camp in terms.camps().filter(|camp| camp.side == side) {
            let wins = &mut world.players[camp.owner.index()].wins;
            *wins = wins.saturating_add(1);
        }
    }

    let has_next_round = terms.is_endless && sides.filter(|&it| plays_on(world, it)).count() > 1;
    if (is_round_over && !has_next_round) || step.last_tick() == Some(step.tick()) {
        step.finish(standings(world, step.setup()));
    } else if is_round_over {
        world.round = world.round.saturating_add(1);
        world.start_round();
    }
}

/// Whether anyone on this side has not surrendered.
fn plays_on(world: &World, side: usize) -> bool {
    let mut camps = world.terms.camps().filter(|camp| camp.side == side);
    camps.any(|camp| !world.players[camp.owner.index()].has_surrendered)
}

/// Ranks the teams that have not surrendered first, then by rounds won, buildings and units. Among
/// those with nothing left, the room puts the ones that were defeated sooner behind.
fn standings(world: &World, setup: &Setup) -> Outcome {
    let points = |player: PlayerId| {
        let side = world.terms.camp(player)?.side;
        let is_ours = |owner| world.terms.side(owner) == side;
        let buildings = world.buildings.values().iter().filter(|it| is_ours(it.owner)).count();
        let units = world.units.values().iter().filter(|it| buildings > 0 && is_ours(it.owner));
        Some((plays_on(world, side), world.players[player.index()].wins, buildings, units.count()))
    };
    let points: Vec<_> = setup.players().map(points).collect();
    let mut podium = points.clone();
    podium.sort_by(|one, other| other.cmp(one));
    podium.dedup();
    Outcome::ranked(points.iter().map(|own| 1 + podium.partition_point(|it| it > own) as u8))
}
