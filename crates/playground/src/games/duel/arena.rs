//! Draws a bout: the scenery, the fighters, their blows, and the score.

use duel::{Duel, Event};
use eframe::egui::{Align2, Color32, Painter, Rect, Stroke, Vec2, vec2};
use tickloom::PlayerId;
use tickloom::kit::Smoother;
use tickloom::math::{self, Fixed};

use super::figure::Figure;
use super::scoreboard::Scoreboard;
use super::{Camera, scenery};
use crate::games::{Scene, View};
use crate::{paint, theme};

/// Further than this, a fighter that was mispredicted does not glide to its place.
const SNAP_DISTANCE: f32 = 220.0;
const SHAKE_SECONDS: f32 = 0.2;
const SPARK_SECONDS: f32 = 0.3;
const NUMBER_SECONDS: f32 = 0.9;
const SPARKS: u32 = 10;

pub struct Arena {
    /// A fighter is named by its round too, so that it does not slide back to its corner.
    smoother: Smoother<(u32, PlayerId)>,
    figures: [Figure; 2],
    scoreboard: Scoreboard,
}

impl Default for Arena {
    fn default() -> Self {
        let (figures, scoreboard) = Default::default();
        Self { smoother: Smoother::new(SNAP_DISTANCE), figures, scoreboard }
    }
}

impl View<Duel> for Arena {
    fn draw(&mut self, painter: &Painter, rect: Rect, scene: &Scene<'_, Duel>) {
        let mut camera = Camera::new(rect);
        camera.origin += shake(scene) * camera.scale;
        scenery::draw(painter, rect, camera, scene.time);

        self.smoother.begin_frame(scene.moment, scene.elapsed);
        for ((seat, fighter), figure) in (0..).zip(&scene.state.fighters).zip(&mut self.figures) {
            let player = PlayerId::new(seat);
            let feet =
                self.smoother.place((scene.state.round, player), to_floats(fighter.body.position));
            figure.animate(fighter, feet, scene.time, scene.elapsed);
            figure.draw(painter, camera, fighter, theme::livery(player), scene.time);
        }
        draw_blows(painter, camera, scene);
        self.scoreboard.draw(painter, rect, camera.scale, scene);
    }
}

fn to_floats(point: math::Vec2<Fixed>) -> Vec2 {
    vec2(point.x.to_f32(), point.y.to_f32())
}

fn shake(scene: &Scene<'_, Duel>) -> Vec2 {
    let hits = scene.effects.iter().filter(|effect| matches!(effect.event, Event::Hit { .. }));
    let strength =
        hits.filter_map(|hit| hit.playing(SHAKE_SECONDS)).map(|(_, left)| left).fold(0.0, f32::max);
    vec2((scene.time * 90.0).sin(), (scene.time * 70.0).cos()) * 4.0 * strength
}

fn draw_blows(painter: &Painter, camera: Camera, scene: &Scene<'_, Duel>) {
    for effect in scene.effects.iter() {
        let (at, damage, color, reach) = match effect.event {
            Event::Hit { at, damage, .. } => (at, damage, theme::WARNING, 70.0),
            Event::Blocked { at, damage, .. } => (at, damage, theme::TEXT, 35.0),
            _ => continue,
        };
        let center = camera.place(to_floats(at));
        if let Some((progress, opacity)) = effect.playing(SPARK_SECONDS) {
            let radius = reach * camera.scale * paint::ease_out(progress);
            paint::glow(painter, center, radius, Color32::WHITE.gamma_multiply(opacity * 0.8));
            let stroke = Stroke::new(3.0 * camera.scale, color.gamma_multiply(opacity));
            for spark in 0..SPARKS {
                let luck = paint::noise(spark + SPARKS * u32::from(damage));
                let ray = paint::heading((spark as f32 + luck) / SPARKS as f32)
                    * radius
                    * (0.7 + luck * 0.6);
                painter.line_segment([center + ray * (0.3 + 0.7 * progress), center + ray], stroke);
            }
        }
        if let Some((progress, opacity)) = effect.playing(NUMBER_SECONDS) {
            let above = center - vec2(0.0, 60.0 + 50.0 * paint::ease_out(progress)) * camera.scale;
            let is_blocked = matches!(effect.event, Event::Blocked { .. });
            let (text, size) = match damage {
                _ if is_blocked => ("Blocked".into(), 18.0),
                0 => ("Grazed".into(), 18.0),
                _ => (damage.to_string(), 28.0),
            };
            let size = (size * camera.scale).max(10.0);
            paint::title(
                painter,
                above,
                Align2::CENTER_CENTER,
                &text,
                size,
                color.gamma_multiply(opacity),
            );
        }
    }
}
