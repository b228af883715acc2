//! What a screen is, and how it asks for another.

use std::time::Duration;

use eframe::egui::Ui;
use tickloom::Replay;

use crate::games::Terms;
use crate::invitation::Invitation;
use crate::platform::{Files, Report};

/// One full-window view.
pub trait Screen {
    /// Lets time pass. This goes on while the window is hidden.
    fn advance(&mut self, elapsed: Duration);

    /// Draws, takes input, and says where to go next.
    fn show(&mut self, ui: &mut Ui, files: &mut Files) -> Option<Route>;

    fn report(&self) -> Report;

    /// Whether the keyboard is the game's just now, and not for moving between buttons.
    fn takes_keys(&self) -> bool {
        false
    }

    /// The window is closing. This may block for a moment.
    fn close(&mut self) {}
}

/// A screen to open.
pub enum Route {
    Menu,
    Local { terms: Terms, is_lockstep: bool },
    Online(Invitation),
    Training,
    Replay(Box<Replay>),
}

impl Route {
    /// The way to a match against the computer, under rollback.
    pub fn local(terms: Terms) -> Self {
        Self::Local { terms, is_lockstep: false }
    }

    /// The way to a replay file, or what is wrong with it.
    pub fn replay(name: &str, bytes: Result<Vec<u8>, String>) -> Result<Self, String> {
        let replay = bytes.and_then(|it| Replay::from_bytes(&it).map_err(|why| why.to_string()));
        replay.map(|it| Self::Replay(it.into())).map_err(|why| format!("{name:?}: {why}"))
    }
}
