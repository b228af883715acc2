//! The buttons that spend gold.

use eframe::egui::{Button, RichText, Ui};
use frontier::{BuildingKind, Command, UnitKind, World};
use tickloom::PlayerId;

use crate::theme;

/// `placing` is the building for which the player is choosing a site.
pub fn show(
    ui: &mut Ui,
    world: &World,
    me: PlayerId,
    placing: &mut Option<BuildingKind>,
) -> Option<Command> {
    let gold = world.players[me.index()].gold;
    ui.label(RichText::new(format!("{gold:>4} gold")).monospace().size(14.0).color(theme::WARNING));

    let mut command = None;
    for kind in kinds_of(world, me) {
        let able = world.buildings_of(me).filter(|&(name, _)| world.can_train(me, name, kind));
        let idlest = able.min_by_key(|(_, building)| building.queue.len());
        let button = Button::new(format!("{kind:?} {}", kind.stats().price));
        if ui.add_enabled(idlest.is_some(), button).clicked() {
            command = idlest.map(|(building, _)| Command::Train { building, kind });
        }
    }
    for kind in [BuildingKind::Barracks, BuildingKind::Hall] {
        let (price, is_chosen) = (kind.stats().price, *placing == Some(kind));
        let button = Button::new(format!("{kind:?} {price}")).selected(is_chosen);
        if ui.add_enabled(gold >= price || is_chosen, button).clicked() {
            *placing = (!is_chosen).then_some(kind);
        }
    }
    command
}

/// Each kind of unit that the player's faction has, once.
fn kinds_of(world: &World, me: PlayerId) -> Vec<UnitKind> {
    let faction = world.faction(me);
    let buildings = [BuildingKind::Hall, BuildingKind::Barracks];
    let mut kinds: Vec<_> = buildings.iter().flat_map(|it| it.trains(faction)).copied().collect();
    kinds.sort_by_key(|&kind| kind as u8);
    kinds.dedup();
    kinds
}
