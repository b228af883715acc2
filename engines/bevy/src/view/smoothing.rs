//! Moves each view's `Transform` between ticks, and fades out the jumps of corrections.

use bevy_ecs::prelude::*;
use bevy_math::{Quat, Vec3, Vec4};
use bevy_time::Time;
use bevy_transform::prelude::Transform;
use tickloom::kit::Smoother;

use super::Views;
use crate::transform::SimTransform;

/// The distance between unit quaternions that are 120 degrees apart.
const SNAP_ROTATION: f32 = 1.0;

#[derive(Resource)]
pub(crate) struct Smoothing {
    translations: Smoother<Entity, 3>,
    rotations: Smoother<Entity, 4>,
}

impl Smoothing {
    pub fn new(snap_distance: f32) -> Self {
        Self { translations: Smoother::new(snap_distance), rotations: Smoother::new(SNAP_ROTATION) }
    }
}

pub(crate) fn smooth(
    time: Res<Time>,
    views: Res<Views>,
    mut smoothing: ResMut<Smoothing>,
    mut transforms: Query<(Entity, &SimTransform, &mut Transform)>,
) {
    let Smoothing { translations, rotations } = &mut *smoothing;
    translations.begin_frame(views.moment, time.delta());
    rotations.begin_frame(views.moment, time.delta());
    for (view, exact, mut drawn) in &mut transforms {
        // A quaternion and its negation are one rotation, and the nearer of the two is the short way.
        let is_far = exact.rotation.dot(drawn.rotation) < 0.0;
        let rotation = Vec4::from(if is_far { -exact.rotation } else { exact.rotation });
        drawn.set_if_neq(Transform {
            translation: translations.place::<Vec3>(view, exact.translation),
            rotation: Quat::from_vec4(rotations.place(view, rotation).normalize_or(Vec4::W)),
            scale: exact.scale,
        });
    }
}
