//! The parts of a step, one to a file.

mod breed;
mod fight;
mod judge;
mod obey;
mod siege;
mod walk;

pub(crate) use breed::{breed, retire};
pub(crate) use fight::fight;
pub(crate) use judge::judge;
pub(crate) use obey::obey;
pub(crate) use siege::besiege;
pub(crate) use walk::walk;
