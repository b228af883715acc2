//! Runs a tick in a world whose queries have the same order as on every other machine.
//!
//! Bevy visits archetypes in an order that follows from their creation, which a rollback cannot undo
//! and a late joiner has not seen. So a world is made with all its archetypes in advance, sorted by
//! shape. If a tick comes up with another shape, it is thrown away and run in a new world that has
//! that one too. Shapes that no entity has change nothing, so it does not matter which a process knows.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex, PoisonError};

use tickloom::Setup;

use super::app::SimApp;
use super::world::SimWorld;
use crate::state::{MAX_SHAPES, Schema, Shape, Tables};

pub(crate) struct Runner {
    build: Box<dyn Fn() -> SimApp + Send + Sync>,
    schema: Arc<Schema>,
    /// The first [`MAX_SHAPES`] that any world has met, so that each costs one second run.
    known_shapes: Mutex<BTreeSet<Shape>>,
}

impl Runner {
    pub fn new(build: impl Fn() -> SimApp + Send + Sync + 'static) -> Self {
        let schema = Arc::new(build().into_checked_schema());
        Self { build: Box::new(build), schema, known_shapes: Mutex::default() }
    }

    pub fn empty_tables(&self) -> Tables {
        Tables::new(self.schema.clone())
    }

    /// Has `run` advance a world that is equal to `tables`, and records the result there. Returns
    /// that world, which makes the next call cheap.
    pub fn advance(
        &self,
        tables: &mut Tables,
        world: Option<Box<SimWorld>>,
        setup: &Setup,
        run: &dyn Fn(&mut SimWorld),
    ) -> Box<SimWorld> {
        let mut usable = world.filter(|world| world.can_run(tables, setup));
        let mut met = Vec::new();
        loop {
            let mut world = usable.take().unwrap_or_else(|| self.new_world(tables, setup, &met));
            world.load(tables);
            run(&mut world);
            let new_shapes = world.take_new_shapes();
            if new_shapes.is_empty() {
                world.store(tables);
                return world;
            }
            met.extend(new_shapes);
        }
    }

    fn new_world(&self, tables: &Tables, setup: &Setup, met: &[Shape]) -> Box<SimWorld> {
        for (shape, table) in tables.iter() {
            for (place, rows) in shape.iter().zip(&table.columns) {
                self.schema.components[place].kind.take_sample_from_rows(&**rows);
            }
        }
        let mut known = self.known_shapes.lock().unwrap_or_else(PoisonError::into_inner);
        let mut shapes = known.clone();
        shapes.extend(tables.iter().map(|(shape, _)| shape).chain(met).cloned());
        if shapes.len() <= MAX_SHAPES {
            known.clone_from(&shapes);
        }
        drop(known);
        Box::new(SimWorld::new((self.build)(), self.schema.clone(), setup, shapes))
    }
}
