//! Removes what has been destroyed, and all that belongs to those who are out.

use tickloom::{PlayerId, PlayerSet, Step};

use crate::{Event, Frontier, World};

pub(crate) fn bury(world: &mut World, step: &mut Step<'_, Frontier>) {
    let playing: PlayerSet = step.setup().players().filter(|&it| is_playing(world, it)).collect();
    world.units.retain(|name, unit| {
        if unit.health == 0 {
            step.emit(Event::Fell(name));
        }
        unit.health > 0 && playing.contains(unit.owner)
    });
    world.buildings.retain(|name, building| {
        let stands = building.health > 0 && playing.contains(building.owner);
        if !stands {
            world.terrain.restore(building.area);
            step.emit(Event::Fell(name));
        }
        stands
    });
}

fn is_playing(world: &World, player: PlayerId) -> bool {
    !world.players[player.index()].has_surrendered && world.is_standing(world.terms.side(player))
}
