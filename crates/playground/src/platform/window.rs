//! The native window's files, memory and luck.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::fs::File;
use std::hash::{BuildHasher, RandomState};
use std::io::{Read, Write};
use std::path::{Path, PathBuf};

use eframe::egui::{Context, Key, TextEdit, Ui};
use tickloom::Secret;

use super::{MAX_FILE_BYTES, Opened, Report, too_big};

/// A random number, for seeds and names.
pub fn luck() -> u64 {
    RandomState::new().hash_one(())
}

/// A window has no page to link to, so a friend gets the relay's URL itself.
pub fn link_to(url: &str) -> String {
    url.into()
}

pub fn show_address(_: Option<&str>) {}

thread_local! {
    static CHOICES: RefCell<BTreeMap<String, String>> = RefCell::default();
}

/// Keeps a choice until the window closes.
pub fn remember(name: &str, value: &str) {
    CHOICES.with_borrow_mut(|choices| choices.insert(name.into(), value.into()));
}

pub fn recall(name: &str) -> Option<String> {
    CHOICES.with_borrow(|choices| choices.get(name).cloned())
}

// A window is never reloaded, and gives its seat up when it is closed.
pub fn remember_seat(_: &str, _: Secret) {}

pub fn forget_seat(_: &str, _: Secret) {}

pub fn recall_seat(_: &str) -> Option<Secret> {
    None
}

pub fn adopt_seat(_: &str) -> bool {
    false
}

pub fn has_other_seat(_: &str) -> bool {
    false
}

pub fn publish(_: Report) {}

/// Writes a replay to the working folder, under a name that no file has yet, and says where.
pub fn save_replay(game: &str, file: &[u8]) -> Result<String, String> {
    let paths = (1_u64..).map(|number| PathBuf::from(format!("{game}-{number}.tkr")));
    let path = paths.into_iter().find(|path| path.symlink_metadata().is_err()).unwrap_or_default();
    let shown = std::path::absolute(&path).unwrap_or_else(|_| path.clone());
    let written = File::create_new(&path).and_then(|mut new| new.write_all(file));
    written.map_err(|error| format!("{} cannot be written: {error}", shown.display()))?;
    Ok(format!("It is saved as {}.", shown.display()))
}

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
