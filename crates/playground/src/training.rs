//! Duel's training mode: an offline match against a dummy, with time in the player's hands.

use std::time::Duration;

use duel::{Buttons, Duel};
use eframe::egui::{Align2, Button, Key, RichText, Sense, Ui, vec2};
use tickloom::{Checkpoint, Join, Offline, PlayerId, Recording, SubmitError};

use crate::games::{Controls, Pane, Playable, Terms};
use crate::platform::{Files, Report};
use crate::play::{title_bar, within};
use crate::screen::{Route, Screen};
use crate::{paint, theme};

const ME: PlayerId = PlayerId::new(0);
const DUMMY: PlayerId = PlayerId::new(1);
const SPEEDS: [(u32, &str); 4] =
    [(100, "Full speed"), (50, "Half"), (25, "Quarter"), (0, "Frozen")];
/// In less height than this the controls stand beside the stage, in this width.
const LOW: f32 = 420.0;
const SIDE_WIDTH: f32 = 330.0;

pub struct Dojo {
    client: Offline<Duel>,
    now: Duration,
    pad: <Duel as Playable>::Controls,
    pane: Pane<Duel>,
    saved: Option<Checkpoint<Duel>>,
    /// While it is, the pad moves the dummy.
    is_recording: bool,
    recording: Option<Recording>,
    is_playing: bool,
    problem: Option<SubmitError>,
    controls_height: f32,
}

impl Dojo {
    pub fn open() -> Result<Self, String> {
        let join = Join::player().or_create(Duel::setup(&Terms::default(), 1, true));
        let client =
            Offline::with_join(Duel, join.one_tick_per_frame()).map_err(|it| it.to_string())?;
        let (now, pad, pane, saved, recording, problem) = Default::default();
        Ok(Self {
            client,
            now,
            pad,
            pane,
            saved,
            is_recording: false,
            recording,
            is_playing: false,
            problem,
            controls_height: 0.0,
        })
    }

    /// Lets go of the buttons of the seat that the pad leaves, and has it say anew what it holds.
    fn release_pad(&mut self) -> Result<(), SubmitError> {
        self.pad = Default::default();
        self.client.submit_as(if self.is_recording { DUMMY } else { ME }, Buttons::NONE)
    }

    fn time_controls(&mut self, ui: &mut Ui) -> Result<(), SubmitError> {
        let (mut training, mut has_gone_back) = (self.client.training(), false);
        if is_chosen(ui, "Save", Key::Num1, true) {
            self.saved = training.save();
        }
        if is_chosen(ui, "Load", Key::Num2, self.saved.is_some()) {
            self.saved.iter().try_for_each(|saved| training.load(saved))?;
            has_gone_back = true;
        }
        let is_held = ui
            .add(Button::new("Rewind (R)").sense(Sense::click_and_drag()))
            .is_pointer_button_down_on();
        if is_held || ui.input(|input| input.key_down(Key::R)) {
            training.set_speed(0);
            has_gone_back = training.rewind(1).is_ok();
        }
        if is_chosen(ui, "Step", Key::F, true) {
            training.step();
        }
        let mut speed = training.speed();
        if theme::choice(ui, &mut speed, &SPEEDS) {
            training.set_speed(speed);
        }
        if has_gone_back {
            (self.pad, self.pane.effects, self.is_recording) = Default::default();
        }
        Ok(())
    }

    fn dummy_controls(&mut self, ui: &mut Ui) -> Result<(), SubmitError> {
        let verb = if self.is_recording { "Stop recording" } else { "Record the dummy" };
        if is_chosen(ui, verb, Key::Num3, !self.is_playing) {
            self.release_pad()?;
            match self.is_recording {
                true => self.recording = self.client.training().stop_recording(),
                false => self.client.training().start_recording(DUMMY)?,
            }
            self.is_recording ^= true;
        }
        let verb = if self.is_playing { "Stop the dummy" } else { "Play it back" };
        if is_chosen(ui, verb, Key::Num4, self.recording.is_some() && !self.is_recording) {
            self.is_playing ^= true;
            match self.recording.clone().filter(|_| self.is_playing) {
                Some(recording) => self.client.training().play(DUMMY, recording)?,
                None => {
                    self.client.training().stop_playing();
                    self.client.submit_as(DUMMY, Buttons::NONE)?;
                }
            }
        }
        Ok(())
    }

    fn controls(&mut self, ui: &mut Ui) -> Result<(), SubmitError> {
        let seat = if self.is_recording { DUMMY } else { ME };
        let Some(bout) = self.client.state() else { return Ok(()) };
        if let Some(buttons) = ui.horizontal(|ui| self.pad.toolbar(ui, bout, seat)).inner {
            self.client.submit_as(seat, buttons)?;
        }
        ui.horizontal_wrapped(|ui| self.time_controls(ui)).inner?;
        ui.horizontal_wrapped(|ui| self.dummy_controls(ui)).inner
    }
}

/// A button, and a key that does the same.
fn is_chosen(ui: &mut Ui, verb: &str, key: Key, is_enabled: bool) -> bool {
    let button = ui.add_enabled(is_enabled, Button::new(format!("{verb} ({})", key.name())));
    is_enabled && (button.clicked() || ui.input(|input| input.key_pressed(key)))
}

impl Screen for Dojo {
    fn advance(&mut self, elapsed: Duration) {
        self.now += elapsed;
        self.client.update(self.now);
        self.pane.advance(elapsed);
        self.pane.hear(&self.client);
    }

    fn show(&mut self, ui: &mut Ui, _: &mut Files) -> Option<Route> {
        let [is_leaving, _] = title_bar(ui, Duel::TITLE, "training", None);
        let area = ui.available_rect_before_wrap().shrink(12.0);
        let (view, controls) = if area.height() < LOW && area.width() > 2.0 * SIDE_WIDTH {
            let (view, controls) = area.split_left_right_at_x(area.right() - SIDE_WIDTH);
            (view.with_max_x(view.right() - 8.0), controls)
        } else {
            let height =
                (area.height() - self.controls_height - 8.0).clamp(1.0, area.width().max(1.0));
            let (view, controls) = area.split_top_bottom_at_y(area.top() + height);
            (view, controls.with_min_y(controls.top() + 8.0))
        };
        self.pane.draw_client(ui, view, &self.client);
        let (corner, tick) =
            (view.right_bottom() - vec2(6.0, 6.0), format!("tick {}", self.client.tick()));
        paint::tag(ui.painter(), corner, Align2::RIGHT_BOTTOM, tick, 13.0, theme::MUTED);
        within(ui, controls, |ui| {
            self.problem = self.controls(ui).err().or(self.problem.take());
            self.problem
                .iter()
                .for_each(|it| _ = ui.label(RichText::new(it.to_string()).color(theme::DANGER)));
            self.controls_height = ui.min_rect().height();
        });
        is_leaving.then_some(Route::Menu)
    }

    fn report(&self) -> Report {
        vec![("screen", "training".into()), ("tick", self.client.tick().to_string())]
    }

    fn takes_keys(&self) -> bool {
        true
    }
}
