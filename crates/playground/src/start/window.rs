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
    /// Skips the menu: outposts, frontier or duel
    #[arg(long)]
    game: Option<GameKind>,
    /// The seats in a match of outposts or frontier [default: 2]
    #[arg(long)]
    players: Option<u8>,
    /// The units in a match [default: 5000 in outposts, 400 in frontier]
    #[arg(long)]
    units: Option<u32>,
}

impl Arguments {
    fn route(self) -> Result<Route, String> {
        let usual = self.game.map_or_else(Terms::default, Terms::of);
        let players = self.players.unwrap_or(usual.players);
        let terms = Terms { players, units: self.units.unwrap_or(usual.units), ..usual };
        let Some(target) = self.target else {
            return Ok(if self.game.is_some() { Route::local(terms) } else { Route::Menu });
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
            .with_min_inner_size([320.0, 320.0]);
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
