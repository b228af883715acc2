//! The native window's files and luck.

use std::fs::File;
use std::hash::{BuildHasher, RandomState};
use std::io::Read;
use std::path::Path;

use eframe::egui::{Context, Key, TextEdit, Ui};
use tickloom::Secret;

use super::{MAX_FILE_BYTES, Opened, Report, too_big};
use crate::invitation::Invitation;

/// A random number, for seeds and names.
pub fn luck() -> u64 {
    RandomState::new().hash_one(())
}

/// A window has no page to link to, so a friend gets the relay's URL itself.
pub fn link_to(url: &str) -> String {
    url.into()
}

// A window is never reloaded, and gives its seat up when it is closed.
pub fn remember_seat(_: &Invitation, _: Secret) {}

pub fn recall_seat(_: &Invitation) -> Option<Secret> {
    None
}

pub fn forget_seat(_: &Invitation) {}

pub fn publish(_: impl FnOnce() -> Report) {}

/// Opens the files that are dropped on the window, or whose path is typed.
#[derive(Default)]
pub struct Files {
    path: String,
    is_chosen: bool,
}

impl Files {
    pub fn chooser(&mut self, ui: &mut Ui) {
        let field = TextEdit::singleline(&mut self.path).hint_text("path/to/match.tkr").margin(6);
        let field = ui.add(field.desired_width(ui.available_width() - 80.0));
        let is_entered = field.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter));
        self.is_chosen = ui.button("Open").clicked() || is_entered;
    }

    pub fn poll(&mut self, context: &Context) -> Option<Opened> {
        let dropped = context.input(|input| input.raw.dropped_files.first().cloned());
        let typed = std::mem::take(&mut self.is_chosen).then(|| Path::new(self.path.trim()));
        dropped.as_ref().map(|file| file.path()).or(typed).map(read)
    }
}

pub fn read(path: &Path) -> Opened {
    let mut bytes = Vec::new();
    let read =
        File::open(path).and_then(|file| file.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes));
    let bytes = match read {
        Ok(size) if size as u64 > MAX_FILE_BYTES => Err(too_big()),
        Ok(_) => Ok(bytes),
        Err(error) => Err(error.to_string()),
    };
    (path.display().to_string(), bytes)
}
