//! The link that the player spoils, and its sliders.

use std::time::Duration;

use eframe::egui::{Align, Layout, Slider, Ui, vec2};
use tickloom::check::{Direction, LinkProfile};

use super::Room;

const LABEL_WIDTH: f32 = 70.0;
const VALUE_WIDTH: f32 = 50.0;

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Link {
    pub round_trip_ms: u16,
    pub jitter_ms: u16,
    pub loss_percent: u16,
    pub is_cut: bool,
    pub is_direct: bool,
}

impl Link {
    pub const PERFECT: Self =
        Self { round_trip_ms: 0, jitter_ms: 0, loss_percent: 0, is_cut: false, is_direct: false };

    /// What the sliders say.
    pub fn profile(self) -> LinkProfile {
        LinkProfile::default()
            .with_round_trip(Duration::from_millis(self.round_trip_ms.into()))
            .with_jitter(Duration::from_millis(self.jitter_ms.into()))
            .with_loss(f32::from(self.loss_percent) / 100.0)
    }

    /// Only this player's link is ever cut.
    pub fn apply(self, room: &mut impl Room) {
        let others = self.profile();
        let dead = [Direction::Up, Direction::Down].into_iter().filter(|_| self.is_cut);
        let mine = dead
            .fold(others.clone(), |link, way| link.with_outage(way, Duration::ZERO..Duration::MAX));
        room.set_links(&mine, &others);
        room.set_direct(self.is_direct.then_some(&mine));
    }

    pub fn sliders(&mut self, ui: &mut Ui) {
        for (name, value, most, step, unit) in [
            ("Round trip", &mut self.round_trip_ms, 800, 10.0, " ms"),
            ("Jitter", &mut self.jitter_ms, 200, 5.0, " ms"),
            ("Loss", &mut self.loss_percent, 50, 1.0, "%"),
        ] {
            ui.scope(|ui| {
                ui.spacing_mut().interact_size.y = 20.0;
                ui.horizontal(|ui| {
                    ui.allocate_ui_with_layout(
                        vec2(LABEL_WIDTH, 20.0),
                        Layout::left_to_right(Align::Center),
                        |ui| {
                            ui.set_min_width(LABEL_WIDTH);
                            ui.label(name);
                        },
                    );
                    ui.spacing_mut().slider_width =
                        (ui.available_width() - VALUE_WIDTH - 8.0).max(20.0);
                    ui.add(Slider::new(value, 0..=most).step_by(step).show_value(false));
                    ui.weak(format!("{value}{unit}"));
                });
            });
        }
    }
}
