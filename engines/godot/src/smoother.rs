//! Smooths what is drawn. It is no part of the simulation.

use std::time::Duration;

use godot::prelude::*;
use tickloom::kit::Smoother;

use crate::session::TickloomSession;

/// Says where to draw things: between ticks, and with corrections faded out. `TickloomViews` uses one.
#[derive(GodotClass)]
#[class(no_init)]
pub struct TickloomSmoother {
    smoother: Smoother<i64, 3>,
}

#[godot_api]
impl TickloomSmoother {
    /// A move of more than `snap_distance` is shown at once. Choose more than anything travels in a tick.
    #[func]
    fn create(snap_distance: f32) -> Gd<Self> {
        Gd::from_object(Self { smoother: Smoother::new(snap_distance) })
    }

    /// Call it once in each frame, before `place`. It forgets what the last frame did not place.
    #[func]
    fn begin_frame(&mut self, session: Gd<TickloomSession>, delta: f64) {
        let elapsed = Duration::try_from_secs_f64(delta).unwrap_or_default();
        self.smoother.begin_frame(session.bind().moment().unwrap_or_default(), elapsed);
    }

    /// Where to draw the thing `id`, which the state has at `position`.
    #[func]
    fn place(&mut self, id: i64, position: Vector2) -> Vector2 {
        let [x, y, _] = self.smoother.place(id, [position.x, position.y, 0.0]);
        Vector2::new(x, y)
    }

    /// The same in three dimensions.
    #[func]
    fn place_3d(&mut self, id: i64, position: Vector3) -> Vector3 {
        Vector3::from_array(self.smoother.place(id, position.to_array()))
    }
}
