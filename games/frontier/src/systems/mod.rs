//! The parts of a step.

mod act;
mod bury;
mod judge;
mod obey;
mod produce;

pub(crate) use act::act;
pub(crate) use bury::bury;
pub(crate) use judge::judge;
pub(crate) use obey::obey;
pub(crate) use produce::produce;
