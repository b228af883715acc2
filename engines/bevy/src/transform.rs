//! A `Transform` as a state.

use bevy_ecs::prelude::Component;
use bevy_math::{Quat, Vec3};
use bevy_transform::prelude::Transform;
use tickloom::State;

/// Exactly where the simulation's `Transform` has an entity. Its view has this, and a `Transform`
/// that follows it smoothly.
#[derive(Component, State, Clone, Copy, Debug, PartialEq)]
#[require(Transform)]
pub struct SimTransform {
    /// The position.
    pub translation: Vec3,
    /// The rotation.
    pub rotation: Quat,
    /// The scale.
    pub scale: Vec3,
}

impl From<Transform> for SimTransform {
    #[inline]
    fn from(Transform { translation, rotation, scale }: Transform) -> Self {
        Self { translation, rotation, scale }
    }
}

impl From<SimTransform> for Transform {
    #[inline]
    fn from(SimTransform { translation, rotation, scale }: SimTransform) -> Self {
        Self { translation, rotation, scale }
    }
}
