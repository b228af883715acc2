//! The controller: keys, and buttons on the screen that show them and take touches.

use std::collections::BTreeMap;

use duel::{Bout, Buttons, Duel};
use eframe::egui::{
    Align2, Event, FontId, Key, Pos2, Response, Sense, TouchId, TouchPhase, Ui, vec2,
};
use tickloom::PlayerId;

use super::arena::Arena;
use crate::games::Controls;
use crate::theme;

const HEIGHT: f32 = 44.0;
const LAYOUT: [(Buttons, &str, &[Key]); 5] = [
    (Buttons::LEFT, "Left", &[Key::A, Key::ArrowLeft]),
    (Buttons::RIGHT, "Right", &[Key::D, Key::ArrowRight]),
    (Buttons::JUMP, "Jump", &[Key::W, Key::ArrowUp, Key::Space]),
    (Buttons::ATTACK, "Strike", &[Key::J, Key::X]),
    (Buttons::BLOCK, "Block", &[Key::K, Key::Z, Key::ArrowDown]),
];

#[derive(Default)]
pub struct Pad {
    /// `None` at first, since a seat that is resumed may still hold buttons from before.
    sent: Option<Buttons>,
    /// egui follows one pointer, and a player has two thumbs.
    fingers: BTreeMap<TouchId, Pos2>,
}

impl Controls<Duel> for Pad {
    fn toolbar(&mut self, ui: &mut Ui, _: &Bout, _: PlayerId) -> Option<Buttons> {
        self.follow_fingers(ui);
        let gaps = ui.spacing().item_spacing.x * (LAYOUT.len() - 1) as f32;
        let size =
            vec2(((ui.available_width() - gaps) / LAYOUT.len() as f32).floor().min(90.0), HEIGHT);
        let is_typing = ui.ctx().egui_wants_keyboard_input();
        let mut held = Buttons::NONE;
        for (button, name, keys) in LAYOUT {
            let (rect, response) = ui.allocate_exact_size(size, Sense::DRAG | Sense::CLICK);
            // A key that went down and up within one frame counts for that frame.
            let is_keyed =
                ui.input(|it| keys.iter().any(|&key| it.key_down(key) || it.key_pressed(key)));
            let is_touched = self.fingers.values().any(|&finger| rect.contains(finger));
            let is_pressed = self.fingers.is_empty() && response.is_pointer_button_down_on();
            let is_held =
                (is_keyed && !is_typing) || is_touched || is_pressed || response.clicked();
            if is_held {
                held |= button;
            }
            let (painter, fill) = (
                ui.painter(),
                if is_held { ui.visuals().selection.bg_fill } else { theme::RAISED },
            );
            painter.rect_filled(rect, 8, fill);
            painter.text(
                rect.center() + vec2(0.0, 2.0),
                Align2::CENTER_BOTTOM,
                name,
                FontId::proportional(14.0),
                theme::TEXT,
            );
            painter.text(
                rect.center() + vec2(0.0, 3.0),
                Align2::CENTER_TOP,
                keys[0].name(),
                FontId::monospace(11.0),
                theme::MUTED,
            );
        }
        (self.sent.replace(held) != Some(held)).then_some(held)
    }

    fn steer(
        &mut self,
        _: &Ui,
        _: &Response,
        _: &mut Arena,
        _: &Bout,
        _: PlayerId,
    ) -> Vec<Buttons> {
        Vec::new()
    }
}

impl Pad {
    fn follow_fingers(&mut self, ui: &Ui) {
        ui.input(|input| {
            for event in &input.events {
                let &Event::Touch { id, phase, pos, .. } = event else { continue };
                match phase {
                    TouchPhase::Start | TouchPhase::Move => self.fingers.insert(id, pos),
                    TouchPhase::End | TouchPhase::Cancel => self.fingers.remove(&id),
                };
            }
        });
    }
}
