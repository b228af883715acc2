//! One screen's worth of a game: its view, its effects and its clock.

use std::time::Duration;

use eframe::egui::{Rect, Stroke, StrokeKind, Ui};
use tickloom::kit::Moment;
use tickloom::{Client, PlayerId, Status};

use super::{Effects, Playable, Scene, View};
use crate::theme;

pub struct Pane<G: Playable> {
    pub effects: Effects<G::Event>,
    pub view: G::View,
    time: Duration,
    drawn_at: Duration,
}

impl<G: Playable> Default for Pane<G> {
    fn default() -> Self {
        let (effects, view) = Default::default();
        Self { effects, view, time: Duration::ZERO, drawn_at: Duration::ZERO }
    }
}

impl<G: Playable> Pane<G> {
    pub fn advance(&mut self, elapsed: Duration) {
        self.time += elapsed;
        self.effects.advance(elapsed);
    }

    /// Takes the events of a client's last update. What it rushes through is old news.
    pub fn hear(&mut self, client: &Client<G>) {
        if !matches!(client.status(), Status::CatchingUp { .. }) {
            self.effects.hear(client.events());
        }
    }

    pub fn draw_client(&mut self, ui: &Ui, rect: Rect, client: &Client<G>) {
        match client.state() {
            Some(state) => self.draw(ui, rect, state, Moment::of(client), client.player()),
            None => drop(ui.painter().rect_filled(rect, 0, theme::PANEL)),
        }
    }

    pub fn draw(
        &mut self,
        ui: &Ui,
        rect: Rect,
        state: &G::State,
        moment: Moment,
        me: Option<PlayerId>,
    ) {
        if !ui.is_rect_visible(rect) {
            return;
        }
        let elapsed = self.time - std::mem::replace(&mut self.drawn_at, self.time);
        let time = self.time.as_secs_f32();
        let scene = Scene { state, moment, me, elapsed, time, effects: &self.effects };
        self.view.draw(&ui.painter_at(rect), rect, &scene);
        ui.painter().rect_stroke(rect, 2, Stroke::new(1.0, theme::RAISED), StrokeKind::Outside);
    }
}
