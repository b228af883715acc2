//! Decides who has won a round, and the match.

use tickloom::{Outcome, PlayerId, Setup, Step};

use crate::{Event, Outposts, Owner, World};

pub(crate) fn judge(world: &mut World, step: &mut Step<'_, Outposts>) {
    let winner = last_team_standing(world);
    if let Some(team) = winner {
        step.emit(Event::RoundWon { team });
        world.round = world.round.saturating_add(1);
        let seats = world.players.iter_mut().zip(&world.terms.teams);
        for (player, _) in seats.filter(|(_, other)| **other == team) {
            player.wins = player.wins.saturating_add(1);
        }
    }
    if !world.options().endless {
        declare_defeats(world, step);
    }
    let is_won = winner.is_some() && !world.options().endless;
    if is_won || step.last_tick() == Some(step.tick()) {
        step.finish(standings(world, step.setup()));
    } else if winner.is_some() {
        world.start_round();
    }
}

/// A team with neither buildings nor units can never get any again, unless a new round begins.
fn declare_defeats(world: &World, step: &mut Step<'_, Outposts>) {
    let players = step.setup().players();
    let is_wiped_out = |player| {
        world.army_size(Owner::Player(player)) == 0 && world.buildings_of(player).next().is_none()
    };
    for player in players.clone().filter(|&player| is_wiped_out(player)) {
        let mut team = players.clone().filter(|&other| world.team(other) == world.team(player));
        if team.all(is_wiped_out) {
            step.defeat(player);
        }
    }
}

fn last_team_standing(world: &World) -> Option<u8> {
    let mut teams = world.buildings.iter().filter_map(|it| world.team(it.owner.player()?));
    let first = teams.next()?;
    teams.all(|team| team == first).then_some(first)
}

/// Ranks the teams by rounds won, then by the levels of their buildings, then by their units.
fn standings(world: &World, setup: &Setup) -> Outcome {
    let points = |player: PlayerId| {
        let team = setup.players().filter(|&other| world.team(other) == world.team(player));
        let buildings = team.clone().flat_map(|member| world.buildings_of(member));
        (
            world.players.get(player.index()).map_or(0, |seat| seat.wins),
            buildings.map(|(_, building)| u32::from(building.level)).sum::<u32>(),
            team.map(|member| u64::from(world.army_size(Owner::Player(member)))).sum::<u64>(),
        )
    };
    let points: Vec<_> = setup.players().map(points).collect();
    let mut podium = points.clone();
    podium.sort();
    podium.dedup();
    let rank = |own| podium.iter().filter(|&other| other >= own).count() as u8;
    Outcome::ranked(points.iter().map(rank))
}
