//! Buildings go up, and train what is in their queues.

use std::iter::repeat_n;

use tickloom::Step;
use tickloom_nav::Tile;

use crate::{Building, Event, Frontier, UnitKind, World};

pub(crate) fn produce(world: &mut World, step: &mut Step<'_, Frontier>) {
    for position in 0..world.buildings.len() {
        // A building is borrowed mutably only if it changes, so snapshots skip the idle ones.
        let Building { area, owner, construction, training, ref queue, .. } =
            world.buildings.values()[position];
        if construction > 0 {
            world.buildings.at_mut(position).construction -= 1;
            if construction == 1 {
                step.emit(Event::Built(world.buildings.names()[position]));
            }
            continue;
        }
        let Some(&(squad, kind)) = queue.front() else { continue };
        if training < kind.stats().training {
            world.buildings.at_mut(position).training += 1;
            continue;
        }

        // With no room for the squad, the building tries again after another spell of training.
        world.buildings.at_mut(position).training = 0;
        let count = if kind == UnitKind::Worker { 1 } else { world.terms.squad as usize };
        if world.units_of(owner).count() + count <= world.terms.most_units as usize {
            world.buildings.at_mut(position).queue.pop_front();
            let door = Tile::new(area.corner.x, area.corner.y.saturating_sub(1));
            world.muster(squad, owner, repeat_n(kind, count), door);
            step.emit(Event::Trained { squad, owner });
        }
    }
}
