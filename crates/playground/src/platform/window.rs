//! The native window, and its command line.

use std::fs::File;
use std::hash::{BuildHasher, RandomState};
use std::io::Read;
use std::path::Path;
use std::process::ExitCode;

use clap::Parser;
use eframe::egui::{Context, Key, TextEdit, Ui, ViewportBuilder};
use tickloom::Secret;

use super::{MAX_FILE_BYTES, Opened, too_big};
use crate::app::{App, Report, Route};
use crate::games::{GameKind, Terms};
use crate::invitation::Invitation;

/// Plays Tickloom's sample games in a window. With no arguments it opens a menu.
#[derive(Parser)]
#[command(version)]
struct Arguments {
    /// A friend's link or a relay's URL to join, or a replay file to watch
    #[arg(value_name = "LINK|FILE")]
    target: Option<std::ffi::OsString>,
    /// Skips the menu: outposts or duel
    #[arg(long)]
    game: Option<GameKind>,
    /// The seats in a match of outposts
    #[arg(long, default_value_t = Terms::default().players)]
    players: u8,
    /// The units in a match of outposts
    #[arg(long, default_value_t = Terms::default().units)]
    units: u32,
}

impl Arguments {
    fn route(self) -> Result<Route, String> {
        let game = self.game.unwrap_or(Terms::default().game);
        let terms = Terms { game, players: self.players, units: self.units };
        let Some(target) = self.target else {
            return Ok(if self.game.is_some() { Route::Local(terms) } else { Route::Menu });
        };
        if let Some(link) = target.to_str().filter(|text| text.contains("://")) {
            return Invitation::parse(link, terms, luck()).map(Route::Online);
        }
        let (name, bytes) = read(target.as_ref());
        Route::replay(&name, bytes)
    }
}

pub fn run() -> ExitCode {
    let opened = Arguments::parse().route().and_then(Route::open).and_then(|screen| {
        let viewport = ViewportBuilder::default()
            .with_inner_size([1280.0, 800.0])
            .with_min_inner_size([340.0, 340.0]);
        let options = eframe::NativeOptions { viewport, ..Default::default() };
        eframe::run_native(
            "Tickloom",
            options,
            Box::new(|it| Ok(Box::new(App::new(&it.egui_ctx, screen)))),
        )
        .map_err(|error| {
            format!("no window can be opened (on Linux it needs X11 or XWayland): {error}")
        })
    });
    opened.map_or_else(
        |problem| {
            eprintln!("error: {problem}");
            ExitCode::from(2)
        },
        |()| ExitCode::SUCCESS,
    )
}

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

fn read(path: &Path) -> Opened {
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
