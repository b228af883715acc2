//! Opens the native window, as its command line says.

use std::process::ExitCode;

use clap::Parser;
use eframe::egui::ViewportBuilder;

use crate::app::App;
use crate::games::{GameKind, Terms};
use crate::invitation::Invitation;
use crate::platform::{luck, read};
use crate::screen::Route;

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
