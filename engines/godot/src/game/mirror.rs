//! An object of a game's class, and the state that its variables hold.

use godot::prelude::*;

use crate::values::{Capture, Classes, Restore, ScriptState};

pub struct Mirror {
    object: Gd<Object>,
    shown: Option<ScriptState>,
}

impl Mirror {
    pub(super) fn new(object: Gd<Object>) -> Self {
        Self { object, shown: None }
    }

    pub(super) fn object(&self) -> &Gd<Object> {
        &self.object
    }

    /// Gives the object with the variables of `state`. That costs nothing if it has them already.
    pub fn show(&mut self, classes: &Classes, state: &ScriptState) -> Result<&Gd<Object>, String> {
        if !self.shown.as_ref().is_some_and(|shown| shown.is(state)) {
            self.shown = None;
            Restore::state(classes, state, &self.object).map_err(|error| error.to_string())?;
            self.shown = Some(state.clone());
        }
        Ok(&self.object)
    }

    /// The state that the variables hold now, which is expected to take about `size` bytes.
    pub(super) fn capture(
        &mut self,
        classes: &Classes,
        size: usize,
    ) -> Result<ScriptState, String> {
        let state = Capture::state(classes, &self.object, size).map_err(|why| why.to_string())?;
        Ok(self.shown.insert(state).clone())
    }
}
