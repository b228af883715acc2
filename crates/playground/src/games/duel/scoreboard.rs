//! Draws the health bars, the clock, and the calls between rounds.

use duel::{Bout, Duel, FULL_HEALTH, Phase, ROUND_TICKS, ROUNDS_TO_WIN};
use eframe::egui::{Align2, Color32, Painter, Rect, Stroke, pos2, vec2};
use tickloom::{Game, PlayerId};

use crate::games::Scene;
use crate::{paint, theme};

/// How much of a health bar its trail gives up in a second.
const TRAIL_SPEED: f32 = 0.3;
/// How long the call to fight stays up.
const CALL_TICKS: u32 = 30;

pub struct Scoreboard {
    /// Where each bar was a moment ago, from 0 to 1.
    trails: [f32; 2],
    tick_rate: u32,
}

impl Default for Scoreboard {
    fn default() -> Self {
        Self { trails: [0.0; 2], tick_rate: Duel.info().tick_rate() }
    }
}

impl Scoreboard {
    pub fn draw(&mut self, painter: &Painter, rect: Rect, scale: f32, scene: &Scene<'_, Duel>) {
        let (bout, middle) = (scene.state, pos2(rect.center().x, rect.top() + 34.0 * scale));
        for ((seat, fighter), trail) in (0..).zip(&bout.fighters).zip(&mut self.trails) {
            let (player, side) = (PlayerId::new(seat), if seat == 0 { -1.0 } else { 1.0 });
            let (livery, health) =
                (theme::livery(player), f32::from(fighter.health) / f32::from(FULL_HEALTH));
            *trail = (*trail - TRAIL_SPEED * scene.elapsed.as_secs_f32()).max(health);

            let at = |x: f32, y: f32| middle + vec2(side * x, y) * scale;
            let bar =
                |share: f32| Rect::from_two_pos(at(50.0, -10.0), at(50.0 + 400.0 * share, 10.0));
            painter.rect_filled(
                bar(1.0).expand(3.0 * scale),
                5.0 * scale,
                Color32::from_black_alpha(150),
            );
            painter.rect_filled(bar(*trail), 3.0 * scale, theme::TEXT);
            painter.rect_filled(bar(health), 3.0 * scale, livery.color);

            let name = if scene.me == Some(player) { "You" } else { livery.name };
            let anchor = if seat == 0 { Align2::LEFT_TOP } else { Align2::RIGHT_TOP };
            paint::title(
                painter,
                at(450.0, 18.0),
                anchor,
                name,
                (18.0 * scale).max(11.0),
                livery.color,
            );
            for round in 0..ROUNDS_TO_WIN {
                let color = if round < fighter.wins { livery.color } else { Color32::TRANSPARENT };
                let (center, outline) =
                    (at(60.0 + 24.0 * round as f32, 28.0), Stroke::new(1.0, livery.color));
                paint::emblem(
                    painter,
                    center,
                    6.5 * scale,
                    theme::Livery { color, ..livery },
                    outline,
                );
            }
        }

        if !matches!(bout.phase, Phase::Over { .. }) {
            let fought = if bout.phase == Phase::Fight { bout.phase_ticks } else { 0 };
            let seconds = ROUND_TICKS.saturating_sub(fought).div_ceil(self.tick_rate).to_string();
            paint::title(
                painter,
                middle,
                Align2::CENTER_CENTER,
                &seconds,
                36.0 * scale,
                theme::TEXT,
            );
        }
        if let Some((text, color)) = call(bout) {
            let at = rect.center() - vec2(0.0, 70.0 * scale);
            paint::title(painter, at, Align2::CENTER_CENTER, &text, 56.0 * scale, color);
        }
    }
}

fn call(bout: &Bout) -> Option<(String, Color32)> {
    match bout.phase {
        Phase::Ready => Some((format!("Round {}", bout.round), theme::TEXT)),
        Phase::Fight => (bout.phase_ticks < CALL_TICKS).then(|| ("Fight!".into(), theme::WARNING)),
        Phase::Over { winner: None } => Some(("Draw".into(), theme::TEXT)),
        Phase::Over { winner: Some(winner) } => {
            let livery = theme::livery(winner);
            Some((format!("{} takes the round", livery.name), livery.color))
        }
    }
}
