//! Refuses, before any match, systems that reach for something that a rollback would not restore.

use bevy_ecs::component::ComponentId;
use bevy_ecs::prelude::*;
use bevy_ecs::query::Access;
use bevy_platform::collections::HashMap;

/// What systems may do with a type. They may do nothing with one that has no role.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    State,
    ReadOnly,
    Message,
    /// It is in the world only because `Transform` requires it.
    Unmaintained,
}

pub(super) type Roles = HashMap<ComponentId, Role>;

pub(super) fn name_of(world: &World, id: ComponentId) -> String {
    world.components().get_name(id).map(|name| name.shortname().to_string()).unwrap_or_default()
}

/// Panics at the first mistake. It uses `schedule` up.
pub(super) fn check(mut schedule: Schedule, world: &mut World, roles: &Roles) {
    schedule.graph_mut().initialize(world);
    let graph = schedule.graph_mut();
    let conditions = graph.systems.iter().flat_map(|it| it.2);
    for it in conditions.chain(graph.system_sets.iter().flat_map(|it| it.2)) {
        let name = it.condition.name().shortname().to_string();
        check_access(&name, it.access.combined_access(), world, roles);
    }

    let mut systems = HashMap::new();
    for key in graph.systems.iter().map(|it| it.0).collect::<Vec<_>>() {
        let system = graph.systems.get_mut(key).expect("it was just listed");
        let name = system.name().shortname().to_string();
        let access = system.initialize(world).combined_access().clone();
        check_access(&name, &access, world, roles);
        systems.insert(key, (name, access));
    }

    if let Err(error) = schedule.initialize(world) {
        panic!("{}", error.to_string(schedule.graph(), world));
    }
    let order = schedule.systems().expect("it is initialised");
    let order: Vec<_> = order.filter_map(|(key, _)| systems.get(&key)).collect();
    for (&id, _) in roles.iter().filter(|(_, role)| **role == Role::Message) {
        check_readers_come_last(id, &order, world);
    }
}

fn check_access(system: &str, access: &Access, world: &World, roles: &Roles) {
    // It takes the whole world or whole entities, so only the sync test can tell what it does.
    let Ok(used) = access.try_iter_access() else { return };
    for id in used.map(|it| *it.index()) {
        let name = name_of(world, id);
        let problem = match roles.get(&id) {
            Some(Role::State | Role::Message) => continue,
            Some(Role::ReadOnly) if !access.has_write(id) => continue,
            Some(Role::ReadOnly) => "can only be read there".into(),
            Some(Role::Unmaintained) => "is never computed there: use `Transform`".into(),
            None => format!("is not part of it. {}", advice(&name)),
        };
        panic!("the simulation's system `{system}` uses `{name}`, which {problem}");
    }
}

/// Messages end with their tick, so a reader that runs before a writer never sees what that writes.
fn check_readers_come_last(id: ComponentId, order: &[&(String, Access)], world: &World) {
    let mut users = order.iter().filter(|(_, it)| it.has_read(id) && it.try_iter_access().is_ok());
    if let Some((reader, _)) = users.find(|(_, access)| !access.has_write(id))
        && let Some((writer, _)) = users.find(|(_, access)| access.has_write(id))
    {
        panic!(
            "the simulation's system `{reader}` reads `{}` before `{writer}` writes to it, and a \
             message does not outlive its tick. Put the reader after the writer, or keep the news \
             in a component or a resource",
            name_of(world, id)
        );
    }
}

/// What to do about the type with this short name, which the simulation does not know.
pub(super) fn advice(name: &str) -> &'static str {
    match name.split_once('<').unwrap_or((name, "")) {
        ("ChildOf" | "Children", _) => {
            "It has no hierarchy: keep the parent's `SimId` in a component, or give the view children"
        }
        ("Observer" | "ObservedBy", _) => "Use `SimApp::add_observer`, which observes all entities",
        ("Time", _) => "Use `Res<Time>`, which counts ticks there",
        ("Messages", of) if of.starts_with("PlayerCommand") || of.starts_with("ServerCommand") => {
            "Commands have the type of `SimPlugin::Command`"
        }
        ("Messages", _) => "Call `add_message` for it in `SimPlugin::build`",
        _ => {
            "Register it in `SimPlugin::build` if it is part of the game. If it is for drawing, add \
             it to the entity's view; if it is input, send it as a command"
        }
    }
}
