//! What is done with a registered component, for code that does not know its type.

use std::marker::PhantomData;
use std::sync::OnceLock;

use bevy_ecs::component::{ComponentId, Mutable};
use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::prelude::*;
use bevy_ecs::query::Allow;
use bevy_ecs::storage::TableId;
use bevy_transform::prelude::Transform;
use tickloom::{Scratch, State};

use super::rows::{AnyRows, Rows, Seen};
use crate::raw::{self, Bundle};
use crate::transform::SimTransform;

/// How a component is kept in the state.
pub(crate) trait Storage: Send + Sync + 'static {
    type Component: Component;
    type Data: State;

    fn store(component: &Self::Component) -> Self::Data;
    fn load(data: &Self::Data) -> Self::Component;

    fn store_into(component: &Self::Component, data: &mut Self::Data) {
        *data = Self::store(component);
    }

    fn load_into(data: &Self::Data, component: &mut Self::Component) {
        *component = Self::load(data);
    }
}

/// A component that is a state.
pub(crate) struct AsItself<C>(PhantomData<C>);

impl<C: Component + State> Storage for AsItself<C> {
    type Component = C;
    type Data = C;

    fn store(component: &C) -> C {
        component.copy()
    }

    fn load(data: &C) -> C {
        data.copy()
    }

    fn store_into(component: &C, data: &mut C) {
        data.copy_from(component);
    }

    fn load_into(data: &C, component: &mut C) {
        component.copy_from(data);
    }
}

pub(crate) struct AsSimTransform;

impl Storage for AsSimTransform {
    type Component = Transform;
    type Data = SimTransform;

    fn store(transform: &Transform) -> SimTransform {
        (*transform).into()
    }

    fn load(data: &SimTransform) -> Transform {
        (*data).into()
    }
}

/// A component that Bevy adds by itself, and that no system may use.
pub(crate) struct AsNothing<C>(PhantomData<C>);

impl<C: Component + Default> Storage for AsNothing<C> {
    type Component = C;
    type Data = Scratch<()>;

    fn store(_: &C) -> Scratch<()> {
        Scratch::default()
    }

    fn load(_: &Scratch<()>) -> C {
        C::default()
    }
}

/// Where a world has one component of one table.
pub(crate) type Place = (TableId, ComponentId);

pub(crate) trait ComponentKind: Send + Sync {
    fn new_rows(&self) -> Box<dyn AnyRows>;

    /// Writes the `stale` rows to the world, unseen by change detection.
    fn load(&self, rows: &dyn AnyRows, stale: &[usize], world: &mut World, place: Place);

    /// Records the rows that a tick has written or `moved`. `changed` is working memory.
    fn store(
        &self,
        rows: (&mut dyn AnyRows, &mut Seen),
        moved: &[usize],
        changed: &mut Vec<usize>,
        world: &mut World,
        place: Place,
    );

    fn push_row(&self, rows: &dyn AnyRows, row: usize, bundle: &mut Bundle<'_>);

    // Bevy makes an archetype only for an entity, so the first value that is met is kept for that.

    fn has_sample(&self) -> bool;
    fn take_sample_from_entity(&self, entity: EntityRef<'_>);
    fn take_sample_from_rows(&self, rows: &dyn AnyRows);
    fn push_sample(&self, bundle: &mut Bundle<'_>);
}

pub(crate) struct Stored<S: Storage> {
    sample: OnceLock<S::Data>,
}

impl<S: Storage> Stored<S> {
    pub fn boxed() -> Box<dyn ComponentKind> {
        Box::new(Self { sample: OnceLock::new() })
    }
}

impl<S: Storage> ComponentKind for Stored<S> {
    fn new_rows(&self) -> Box<dyn AnyRows> {
        Rows::<S::Data>::empty()
    }

    fn load(&self, rows: &dyn AnyRows, stale: &[usize], world: &mut World, (table, id): Place) {
        let (data, mut column) = (rows.values(), raw::column(world, table, id));
        stale.iter().for_each(|&row| S::load_into(&data[row], &mut column.values[row]));
        column.ticks.reset(stale);
    }

    fn store(
        &self,
        (rows, seen): (&mut dyn AnyRows, &mut Seen),
        moved: &[usize],
        changed: &mut Vec<usize>,
        world: &mut World,
        (table, id): Place,
    ) {
        let mut column = raw::column(world, table, id);
        column.ticks.take_changes(moved, changed);
        rows.typed_mut().record(column.values, changed, seen, S::store, S::store_into);
    }

    fn push_row(&self, rows: &dyn AnyRows, row: usize, bundle: &mut Bundle<'_>) {
        bundle.push(S::load(&rows.values()[row]));
    }

    fn has_sample(&self) -> bool {
        self.sample.get().is_some()
    }

    fn take_sample_from_entity(&self, entity: EntityRef<'_>) {
        self.sample.get_or_init(|| S::store(entity.get().expect("it has just been added")));
    }

    fn take_sample_from_rows(&self, rows: &dyn AnyRows) {
        self.sample.get_or_init(|| rows.values::<S::Data>()[0].copy());
    }

    fn push_sample(&self, bundle: &mut Bundle<'_>) {
        bundle.push(S::load(self.sample.get().expect("a shape is known only from its entities")));
    }
}

/// A copy of a component, on its way to a view.
pub(crate) type Insertion = Box<dyn FnOnce(&mut Bundle<'_>) + Send>;

/// How a component's data gets to the views.
#[derive(Clone, Copy)]
pub(crate) struct ShownComponent {
    pub insertion: fn(&dyn AnyRows, usize) -> Insertion,
    /// Takes the stale rows, and the view of each row. It writes only values that differ.
    pub update: fn(&dyn AnyRows, &[usize], &[Entity], &mut World),
    pub remove: fn(&mut EntityWorldMut<'_>),
}

impl ShownComponent {
    pub fn of<D: Component<Mutability = Mutable> + State + PartialEq>() -> Self {
        Self {
            insertion: |rows, row| {
                let value = rows.values::<D>()[row].copy();
                Box::new(|bundle| bundle.push(value))
            },
            update: update_views::<D>,
            remove: |view| _ = view.remove::<D>(),
        }
    }
}

fn update_views<D: Component<Mutability = Mutable> + State + PartialEq>(
    rows: &dyn AnyRows,
    mut stale: &[usize],
    views: &[Entity],
    world: &mut World,
) {
    let values = rows.values::<D>();
    let show = |mut shown: Mut<'_, D>, row: usize| {
        if *shown != values[row] {
            D::copy_from(&mut shown, &values[row]);
        }
    };
    let mut query = world.query_filtered::<(Entity, &mut D), Allow<Disabled>>();
    // Views are spawned in the order of their rows. As far as they still are, a walk beats a lookup of each.
    if stale.len() == views.len() {
        let mut row = 0;
        query.iter_mut(world).for_each(|(view, shown)| {
            if views.get(row) == Some(&view) {
                show(shown, row);
                row += 1;
            }
        });
        stale = &stale[row..];
    }
    let mut query = query.query_mut(world);
    for &row in stale {
        query.get_mut(views[row]).into_iter().for_each(|(_, shown)| show(shown, row));
    }
}
