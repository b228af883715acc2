//! Matches between bots: one description and one report, in real time or under a virtual clock.

mod actor;
mod campaign;
mod demo;
mod fault;
mod flags;
mod plan;
mod report;
mod sim;

pub(crate) use actor::{Actor, FRAME, Part};
pub use demo::Demo;
pub(crate) use fault::FaultArgs;
pub(crate) use flags::{LinkArgs, TermsArgs};
pub(crate) use report::{Exit, Report};
pub use sim::Sim;
