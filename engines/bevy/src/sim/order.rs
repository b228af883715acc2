//! Leaves no two systems in an ambiguous order.

use std::collections::{BTreeMap, BTreeSet};

use bevy_ecs::prelude::*;
use bevy_ecs::schedule::graph::DiGraph;
use bevy_ecs::schedule::{
    FlattenedDependencies, NodeId, ScheduleBuildError, ScheduleBuildPass, ScheduleBuildSettings,
    ScheduleGraph, ScheduleLabel, SingleThreadedExecutor, SystemKey, SystemSetKey,
};
use bevy_platform::hash::FixedHasher;
use indexmap::IndexSet;

/// A schedule whose systems run one by one, each after the commands of the one before.
pub(super) fn sequential_schedule(label: impl ScheduleLabel) -> Schedule {
    let mut schedule = Schedule::new(label);
    let settings = |auto_insert_apply_deferred| ScheduleBuildSettings {
        auto_insert_apply_deferred,
        ..ScheduleBuildSettings::default()
    };
    // Passes run in the order of their adding, and Bevy's sync points must go into the finished chain.
    schedule.set_build_settings(settings(false)).add_build_pass(ChainAll);
    schedule.set_build_settings(settings(true)).set_executor(SingleThreadedExecutor::new());
    schedule
}

/// Chains all systems. The next is always the earliest added of those that wait for no other.
#[derive(Debug)]
struct ChainAll;

impl ScheduleBuildPass for ChainAll {
    type EdgeOptions = ();

    fn add_dependency(&mut self, _: NodeId, _: NodeId, _: Option<&()>) {}

    fn collapse_set(
        &mut self,
        _: SystemSetKey,
        _: &IndexSet<SystemKey, FixedHasher>,
        _: &DiGraph<NodeId>,
    ) -> impl Iterator<Item = (NodeId, NodeId)> {
        std::iter::empty()
    }

    fn build(
        &mut self,
        _: &mut World,
        _: &mut ScheduleGraph,
        mut dependencies: FlattenedDependencies<'_>,
    ) -> Result<(), ScheduleBuildError> {
        // Systems in a cycle are left out of the chain, for Bevy to report.
        for pair in stable_order(dependencies.graph()).windows(2) {
            dependencies.add_edge(pair[0], pair[1]);
        }
        Ok(())
    }
}

/// Kahn's algorithm. Keys rise in the order in which the systems were added.
fn stable_order(graph: &DiGraph<SystemKey>) -> Vec<SystemKey> {
    let mut waits_for = BTreeMap::<SystemKey, usize>::new();
    graph.all_edges().for_each(|(_, later)| *waits_for.entry(later).or_default() += 1);
    let mut ready: BTreeSet<_> = graph.nodes().filter(|it| !waits_for.contains_key(it)).collect();
    let mut order = Vec::new();
    while let Some(next) = ready.pop_first() {
        order.push(next);
        for later in graph.neighbors(next) {
            let count = waits_for.entry(later).or_default();
            *count -= 1;
            ready.extend((*count == 0).then_some(later));
        }
    }
    order
}
