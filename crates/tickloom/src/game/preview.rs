//! Steps that are only for drawing, and so may skip what nobody sees.

use std::any::Any;

use super::{Game, Step};

/// A game that can run a tick cheaply, for the part of its world that is in view.
///
/// Once a client has a [view](crate::Client::set_view), its exact state trails the present and runs
/// each tick about once. What it shows is a copy of that, which previews have run on to the present.
/// Such a state is never hashed, saved, voted on or confirmed, so a preview may be as rough as looks
/// right, and need not be deterministic.
///
/// [`Game::step`] is never given the view. Keep it from anything that `step` reads too, such as a
/// `Mutex` in the game: [`SyncTest`](crate::check::SyncTest::run_with_previews) checks that.
pub trait Preview: Game {
    /// What a client can see, such as its camera's rectangle. Each change costs a new copy, so round
    /// it to a coarse grid.
    type View: PartialEq + Send + Sync + 'static;

    /// Advances `state` by one tick, as far as that matters within `view`. Obey all commands, since
    /// the player's own show through this.
    ///
    /// Its events are delivered as predicted, and the exact state later confirms or cancels them.
    /// [`finish`](Step::finish) and [`defeat`](Step::defeat) do nothing here.
    fn preview(&self, state: &mut Self::State, step: &mut Step<'_, Self>, view: &Self::View);
}

/// A view whose type is forgotten, for code that knows only [`Game`].
pub(crate) trait Viewer<G: Game>: Any + Send + Sync {
    fn preview(&self, game: &G, state: &mut G::State, step: &mut Step<'_, G>);
}

pub(crate) struct View<G: Preview>(pub(crate) G::View);

impl<G: Preview> Viewer<G> for View<G> {
    fn preview(&self, game: &G, state: &mut G::State, step: &mut Step<'_, G>) {
        game.preview(state, step, &self.0);
    }
}
