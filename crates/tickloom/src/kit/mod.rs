//! Parts that most games need, with no hidden state and no undefined order.
//!
//! | Need | Use |
//! |---|---|
//! | What is near a point | [`Grid`] |
//! | Whether, where and when two things touch | [`Shape`] |
//! | Things that fall, slide and collide | [`Body`] and [`Physics`] |
//! | Behaviour that goes through phases | [`StateMachine`] and [`Chart`] |
//! | Drawing between ticks, with no jumps | [`Smoother`] |
//!
//! The geometry works on `f32`, `f64`, [`Fixed`](crate::math::Fixed) and
//! [`Decimal`](crate::math::Decimal) alike.

mod aabb;
mod body;
mod grid;
mod physics;
mod rebound;
mod seams;
mod shape;
mod smoothing;
mod state_machine;
mod sweep;

pub use aabb::Aabb;
pub use body::Body;
pub use grid::{Grid, GridPoint};
pub use physics::{Physics, Solver};
pub use shape::{Contact, Shape};
pub use smoothing::{Moment, Smoother};
pub use state_machine::{Chart, StateMachine, Transition};
pub use sweep::Hit;

#[cfg(doctest)]
#[doc = include_str!("../../../../docs/kit.md")]
struct Manual;
