//! The moving picture on a game's card.

use std::time::Duration;

use eframe::egui::{CursorIcon, Sense, Sides, Ui, vec2};
use tickloom::PlayerId;
use tickloom::check::Run;
use tickloom::kit::Moment;

use crate::games::{Bot, Pane, Playable, Terms};
use crate::{platform, theme};

/// A preview that has fallen behind by more than this lets the rest go.
const MAX_BACKLOG: Duration = Duration::from_millis(200);

/// A match between bots that never ends, with no network.
pub struct Preview<G: Playable> {
    run: Run<G>,
    bots: Vec<Bot>,
    pane: Pane<G>,
    period: Duration,
    /// The time since the last tick.
    backlog: Duration,
}

impl<G: Playable> Preview<G> {
    pub fn new(units: u32) -> Self {
        let (seed, terms) = (platform::luck(), Terms { players: 3, units, ..Terms::default() });
        let setup = G::setup(&terms, seed, true);
        Self {
            bots: (0..setup.player_count()).map(|seat| Bot::new(seed, seat)).collect(),
            run: Run::new(G::default(), setup).expect("each game accepts its own setup"),
            pane: Pane::default(),
            period: Duration::from_secs(1) / G::default().info().tick_rate(),
            backlog: Duration::ZERO,
        }
    }

    pub fn advance(&mut self, elapsed: Duration) {
        self.pane.advance(elapsed);
        self.backlog = (self.backlog + elapsed).min(MAX_BACKLOG);
        while let Some(rest) = self.backlog.checked_sub(self.period) {
            for (player, bot) in (0..).map(PlayerId::new).zip(&mut self.bots) {
                if let Some(command) = bot.think::<G>(self.run.state(), self.run.tick(), player) {
                    self.run.command(player, command);
                }
            }
            self.pane.effects.hear_certain(self.run.step());
            self.backlog = rest;
        }
    }

    /// Returns whether the game was chosen.
    pub fn show(&mut self, ui: &mut Ui) -> bool {
        let size = vec2(1.0, 0.62) * ui.available_width();
        let (rect, picture) = ui.allocate_exact_size(size, Sense::click());
        let moment = Moment::new(self.run.tick(), self.backlog.div_duration_f32(self.period));
        self.pane.draw(ui, rect, self.run.state(), moment, None);
        let (_, button) = Sides::new().height(30.0).show(
            ui,
            |ui| ui.heading(G::TITLE),
            |ui| theme::main_button(ui, "Play"),
        );
        ui.label(G::GOAL);
        picture.on_hover_cursor(CursorIcon::PointingHand).clicked() || button.clicked()
    }
}
