//! The link that the player spoils, and its controls.

use std::time::Duration;

use eframe::egui::{Button, Label, Sides, Ui};
use tickloom::check::{Direction, LinkProfile};

use super::room::Room;

const ROUND_TRIPS_MS: &[u16] = &[0, 20, 50, 100, 150, 200, 300, 500, 800];
const JITTERS_MS: &[u16] = &[0, 5, 10, 20, 50, 100, 200];
const LOSSES_PERCENT: &[u16] = &[0, 1, 2, 5, 10, 20, 30, 50];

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

    /// What a match against the computer starts with.
    pub const USUAL: Self =
        Self { round_trip_ms: 100, jitter_ms: 10, loss_percent: 1, ..Self::PERFECT };

    /// What the controls say.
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

    /// They are not sliders, because a finger that scrolls the panel would move those.
    pub fn steppers(&mut self, ui: &mut Ui) {
        for (name, value, steps, unit) in [
            ("Round trip", &mut self.round_trip_ms, ROUND_TRIPS_MS, " ms"),
            ("Jitter", &mut self.jitter_ms, JITTERS_MS, " ms"),
            ("Loss", &mut self.loss_percent, LOSSES_PERCENT, "%"),
        ] {
            let now = *value;
            let (less, more) =
                (steps.iter().rfind(|&&it| it < now), steps.iter().find(|&&it| it > now));
            let mut step = |ui: &mut Ui, sign, to: Option<&u16>| {
                if ui
                    .add_enabled(to.is_some(), Button::new(sign).min_size([40.0, 28.0].into()))
                    .clicked()
                {
                    *value = to.copied().unwrap_or(now);
                }
            };
            let stepper = |ui: &mut Ui| {
                step(ui, "+", more);
                ui.add_sized([54.0, 28.0], Label::new(format!("{now}{unit}")));
                step(ui, "−", less);
            };
            Sides::new().show(ui, |ui| ui.label(name), stepper);
        }
    }
}
