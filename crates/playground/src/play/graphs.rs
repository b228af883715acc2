//! Live graphs of what the netcode is doing.

use std::collections::VecDeque;
use std::time::Duration;

use eframe::egui::{Align2, Color32, FontId, Mesh, Rect, Sense, Sides, Ui, pos2, vec2};
use tickloom::Stats;

use crate::theme;

const SAMPLE_TIME: Duration = Duration::from_millis(125);
const SAMPLES_PER_SECOND: usize = 8;
/// Ten seconds.
const SAMPLES: usize = 80;

#[derive(Clone, Copy, Default)]
struct Sample {
    /// The deepest rollback and the longest lead, in ticks.
    rollback: f32,
    lead: f32,
    /// Both ways together.
    bytes: f32,
}

#[derive(Default)]
pub struct Graphs {
    /// Newest first.
    samples: VecDeque<Sample>,
    open: Sample,
    open_for: Duration,
    latest: Stats,
    /// As of the newest sample, so that the figures stand still for long enough to be read.
    shown: Stats,
}

impl Graphs {
    /// Takes the statistics after an update.
    pub fn watch(&mut self, stats: Stats) {
        let before = std::mem::replace(&mut self.latest, stats);
        if stats.rollbacks > before.rollbacks {
            self.open.rollback = self.open.rollback.max(stats.rollback_depth as f32);
        }
        self.open.lead = self.open.lead.max(stats.lead as f32);
        let bytes = |stats: Stats| stats.bytes_up + stats.bytes_down;
        self.open.bytes += bytes(stats).saturating_sub(bytes(before)) as f32;
    }

    pub fn advance(&mut self, elapsed: Duration) {
        self.open_for = (self.open_for + elapsed).min(SAMPLE_TIME * SAMPLES as u32);
        while let Some(rest) = self.open_for.checked_sub(SAMPLE_TIME) {
            let next = Sample { lead: self.latest.lead as f32, ..Sample::default() };
            self.samples.truncate(SAMPLES - 1);
            self.samples.push_front(std::mem::replace(&mut self.open, next));
            (self.open_for, self.shown) = (rest, self.latest);
        }
    }

    pub fn show(&self, ui: &mut Ui) {
        let series = |pick: fn(&Sample) -> f32| self.samples.iter().map(pick).collect::<Vec<_>>();
        let bytes = series(|sample| sample.bytes);
        let rate = |from: usize| bytes[from..].iter().take(SAMPLES_PER_SECOND).sum();
        let traffic: Vec<f32> = (0..bytes.len()).map(rate).collect();
        let stats = self.shown;

        theme::caption(ui, "Your last ten seconds");
        let rollbacks = format!("{} so far", stats.rollbacks);
        graph(
            ui,
            ("Rollbacks", rollbacks),
            &series(|it| it.rollback),
            (8.0, "ticks deep"),
            theme::WARNING,
        );
        let lead = format!("{} ticks", stats.lead);
        graph(
            ui,
            ("Lead over what is final", lead),
            &series(|it| it.lead),
            (16.0, "ticks"),
            theme::ACCENT,
        );
        let now = format!("{:.0} B/s", traffic.first().unwrap_or(&0.0));
        graph(ui, ("Traffic", now), &traffic, (256.0, "B/s"), theme::GOOD);

        ui.spacing_mut().item_spacing.y = 3.0;
        for (name, value) in [
            ("Measured round trip", format!("{} ms", stats.round_trip.as_millis())),
            ("Measured loss", format!("{:.0}%", stats.loss * 100.0)),
            ("Steps per tick", format!("{:.2}", stats.steps_per_tick())),
            ("Ticks spent waiting", stats.ticks_stalled.to_string()),
        ] {
            Sides::new().height(16.0).show(ui, |ui| ui.weak(name), |ui| ui.label(value));
        }
        ui.spacing_mut().item_spacing.y = 8.0;
        ui.add_space(8.0);
    }
}

/// Bars from right to left, on a scale that doubles from `least` until they fit.
fn graph(
    ui: &mut Ui,
    (name, figure): (&str, String),
    values: &[f32],
    (least, unit): (f32, &str),
    color: Color32,
) {
    let (rect, _) = ui.allocate_exact_size(vec2(ui.available_width(), 78.0), Sense::hover());
    let (painter, plot) = (ui.painter(), rect.with_min_y(rect.top() + 20.0));
    let font = FontId::proportional(13.0);
    painter.text(rect.left_top(), Align2::LEFT_TOP, name, font.clone(), theme::TEXT);
    painter.text(rect.right_top(), Align2::RIGHT_TOP, figure, font, color);
    painter.rect_filled(plot, 4, theme::BACKDROP);

    let highest = values.iter().copied().fold(least, f32::max);
    let top = least * (highest / least).log2().ceil().exp2();
    let (area, mut bars) = (plot.shrink(3.0), Mesh::default());
    let width = area.width() / SAMPLES as f32;
    for (age, value) in values.iter().enumerate().filter(|(_, value)| **value > 0.0) {
        let corner = pos2(
            area.right() - (age + 1) as f32 * width,
            area.bottom() - area.height() * value / top,
        );
        let bar = Rect::from_min_max(corner, pos2(corner.x + width, area.bottom()));
        bars.add_colored_rect(bar, color.gamma_multiply(0.4));
        bars.add_colored_rect(bar.with_max_y(corner.y + 1.5), color);
    }
    painter.add(bars);
    let scale = format!("{top} {unit}");
    painter.text(
        area.left_top() + vec2(2.0, 0.0),
        Align2::LEFT_TOP,
        scale,
        FontId::proportional(10.0),
        theme::MUTED,
    );
}
