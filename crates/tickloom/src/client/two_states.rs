//! The two ways to take the exact state off the frame's hands: previews, and a second thread.

use std::any::Any;
use std::sync::Arc;

use super::Client;
use crate::game::{View, Viewer};
use crate::worker::Worker;
use crate::{Game, Preview, Task};

impl<G: Preview> Client<G> {
    /// Says what the player can see, so that corrections need only [previews](Preview) of that.
    /// Outside it, [`state`](Self::state) may be a moment old. Call it before each update: the same
    /// view again costs nothing. With `None`, every tick is a whole step again.
    ///
    /// It has no effect in lockstep or for a spectator, where no tick is run twice.
    #[doc(alias("camera", "culling"))]
    pub fn set_view(&mut self, view: Option<G::View>) {
        let present =
            self.viewer.as_deref().and_then(|it| (it as &dyn Any).downcast_ref::<View<G>>());
        if present.map(|it| &it.0) != view.as_ref() {
            self.set_viewer(view.map(|view| Arc::new(View::<G>(view)) as _));
        }
    }
}

impl<G: Game> Client<G> {
    pub(crate) fn set_viewer(&mut self, viewer: Option<Arc<dyn Viewer<G>>>) {
        self.play.iter_mut().for_each(|play| play.timeline.set_viewer(viewer.clone()));
        self.viewer = viewer;
    }

    /// Has rollbacks, hashing and uploads run on another thread, so that a frame costs about one step.
    /// `send` must pass each task there, for instance to your engine's job system, and return at once.
    /// `tickloom_net::Session::use_second_thread` does that for you.
    ///
    /// The results are the same, and others' commands show a frame or more later.
    pub fn set_second_thread(&mut self, send: impl Fn(Task) + Send + Sync + 'static) {
        self.worker = Some(Worker::new(send));
        self.play.iter_mut().for_each(|play| play.timeline.set_worker(self.worker.clone()));
    }
}
