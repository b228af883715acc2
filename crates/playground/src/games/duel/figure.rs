//! Poses and draws one fighter.

use std::time::Duration;

use duel::{Fighter, RECOVERY_TICKS, Stance};
use eframe::egui::{Color32, Painter, Shape, Stroke, Vec2, vec2};

use super::Camera;
use crate::paint;
use crate::theme::{self, Livery};

/// The lengths of each half of a limb.
const ARM: f32 = 24.0;
const LEG: f32 = 29.0;
const HEAD_RADIUS: f32 = 14.0;
/// The seconds in which a figure gets half way to a new pose.
const POSE_HALF_LIFE: f32 = 0.018;
/// The distance in which the legs go through one cycle.
const STRIDE: f32 = 130.0;

/// The hip, the shoulder, the leading and rear hands, and the leading and rear feet, of a fighter
/// who stands at the origin and faces +x.
type Pose = [Vec2; 6];

const fn pose(joints: [(i8, i8); 6]) -> Pose {
    let (mut pose, mut joint) = ([Vec2::ZERO; 6], 0);
    while joint < joints.len() {
        pose[joint] = vec2(joints[joint].0 as f32, joints[joint].1 as f32);
        joint += 1;
    }
    pose
}

const GUARD: Pose = pose([(-2, 52), (3, 89), (35, 90), (22, 80), (21, 5), (-23, 5)]);
const LEAP: Pose = pose([(-2, 52), (6, 88), (32, 100), (-20, 72), (14, 26), (-18, 12)]);
const WIND_UP: Pose = pose([(-8, 49), (-15, 85), (-24, 76), (14, 88), (23, 5), (-27, 5)]);
const STRIKE: Pose = pose([(18, 46), (44, 78), (98, 80), (26, 62), (46, 5), (-24, 5)]);
const COVER: Pose = pose([(-8, 44), (-4, 80), (20, 104), (22, 92), (19, 5), (-26, 5)]);
const REEL: Pose = pose([(-4, 51), (-24, 83), (12, 96), (6, 66), (24, 10), (-20, 5)]);
const FALLEN: Pose = pose([(-10, 11), (-48, 12), (-18, 22), (-84, 6), (36, 6), (44, 6)]);

pub struct Figure {
    pose: Pose,
    feet: Vec2,
}

impl Default for Figure {
    fn default() -> Self {
        Self { pose: GUARD, feet: Vec2::ZERO }
    }
}

impl Figure {
    /// Eases toward the fighter's pose, which also hides a rollback's change of stance.
    pub fn animate(&mut self, fighter: &Fighter, feet: Vec2, time: f32, elapsed: Duration) {
        let target = match fighter.stance.current() {
            Stance::Idle => breathe(time),
            Stance::Walk => walk(feet.x * facing(fighter) / STRIDE),
            Stance::Jump => LEAP,
            Stance::Startup => WIND_UP,
            Stance::Active => STRIKE,
            Stance::Recovery => {
                let progress = fighter.stance.age() as f32 / RECOVERY_TICKS as f32;
                blend(STRIKE, GUARD, (progress * progress).min(1.0))
            }
            Stance::Block | Stance::BlockStun => COVER,
            Stance::HitStun => REEL,
            Stance::Down => FALLEN,
        };
        let share = 1.0 - 0.5_f32.powf(elapsed.as_secs_f32() / POSE_HALF_LIFE);
        (self.pose, self.feet) = (blend(self.pose, target, share), feet);
    }

    pub fn draw(
        &self,
        painter: &Painter,
        camera: Camera,
        fighter: &Fighter,
        livery: Livery,
        time: f32,
    ) {
        let place =
            |joint: Vec2| camera.place(self.feet + vec2(joint.x * facing(fighter), joint.y));
        let disc =
            |at, radius: f32, color| painter.circle_filled(place(at), radius * camera.scale, color);
        let limb = |joints: &[Vec2], width: f32, color| {
            for ends in joints.windows(2) {
                painter.line_segment(
                    [place(ends[0]), place(ends[1])],
                    Stroke::new(width * camera.scale, color),
                );
            }
            for &joint in joints {
                disc(joint, width / 2.0, color);
            }
        };
        let shadow = vec2(44.0, 7.0) * camera.scale / (1.0 + self.feet.y.max(0.0) / 200.0);
        let ground = camera.place(vec2(self.feet.x, 0.0));
        painter.add(Shape::ellipse_filled(ground, shadow, Color32::from_black_alpha(110)));

        let stance = fighter.stance.current();
        let is_struck = stance == Stance::HitStun && fighter.stance.age() < 5;
        let near = if is_struck { Color32::WHITE } else { livery.color };
        let [far, trim] =
            [theme::BACKDROP, Color32::WHITE].map(|shade| near.lerp_to_gamma(shade, 0.38));
        let [hip, shoulder, lead_hand, rear_hand, lead_foot, rear_foot] = self.pose;
        let spine = (shoulder - hip).normalized();
        let (head, forward) = (shoulder + spine * (HEAD_RADIUS + 7.0), vec2(spine.y, -spine.x));

        limb(&[shoulder, bend(shoulder, rear_hand, -ARM), rear_hand], 10.0, far);
        disc(rear_hand, 8.0, far);
        limb(&[hip, bend(hip, rear_foot, LEG), rear_foot, rear_foot + vec2(7.0, 0.0)], 12.0, far);
        limb(&[hip, bend(hip, lead_foot, LEG), lead_foot, lead_foot + vec2(7.0, 0.0)], 13.0, near);
        limb(&[hip + spine * 4.0, shoulder - spine * 4.0], 25.0, near);
        limb(
            &[hip + spine * 5.0 - forward * 11.0, hip + spine * 5.0 + forward * 11.0],
            5.0,
            theme::BACKDROP,
        );
        let badge = Livery { color: theme::BACKDROP, ..livery };
        paint::emblem(painter, place(hip + spine * 19.0), 4.5 * camera.scale, badge, Stroke::NONE);

        disc(head, HEAD_RADIUS, near);
        let (brow, knot) =
            (head + spine * 5.0 + forward * 11.5, head + spine * 5.0 - forward * 12.5);
        let flutter = |length: f32| {
            vec2(-length, (time * 9.0 - length / 6.0).sin() * length / 6.0 - length / 4.0)
        };
        limb(
            &[brow, knot, knot + flutter(10.0), knot + flutter(20.0), knot + flutter(28.0)],
            4.0,
            theme::TEXT,
        );
        disc(head + forward * 7.0 - spine * 1.5, 2.0, theme::BACKDROP);
        limb(&[shoulder, bend(shoulder, lead_hand, -ARM), lead_hand], 11.0, trim);
        disc(lead_hand, 9.0, theme::TEXT);

        if stance == Stance::Active {
            paint::glow(
                painter,
                place(lead_hand),
                34.0 * camera.scale,
                Color32::from_white_alpha(150),
            );
        } else if stance.is_blocking() {
            let turns = [0.12, 0.38].map(|turn| turn * facing(fighter));
            let stroke = Stroke::new(4.0 * camera.scale, trim.gamma_multiply(0.7));
            paint::arc(painter, place(vec2(-22.0, 70.0)), 68.0 * camera.scale, turns, stroke);
        }
    }
}

fn facing(fighter: &Fighter) -> f32 {
    if fighter.faces_right { 1.0 } else { -1.0 }
}

fn blend(from: Pose, to: Pose, share: f32) -> Pose {
    std::array::from_fn(|joint| from[joint] + (to[joint] - from[joint]) * share)
}

fn breathe(time: f32) -> Pose {
    let mut pose = GUARD;
    pose[..4].iter_mut().for_each(|joint| joint.y += 2.0 * (time * 6.0).sin());
    pose
}

/// The legs follow the distance walked, so the feet do not skate.
fn walk(cycles: f32) -> Pose {
    let mut pose = GUARD;
    for (foot, lag) in pose[4..].iter_mut().zip([0.0, 0.5]) {
        let swing = paint::heading(cycles + lag);
        *foot = vec2(26.0 * swing.x, 5.0 + 13.0 * (-swing.y).max(0.0));
    }
    pose
}

/// The knee or elbow of a limb whose halves have this length. Its sign picks the side.
fn bend(root: Vec2, end: Vec2, length: f32) -> Vec2 {
    let half = (end - root) / 2.0;
    let height = (length * length - half.length_sq()).max(0.0).sqrt().copysign(length);
    root + half + vec2(-half.y, half.x).normalized() * height
}
