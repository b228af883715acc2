//! Watches a replay, at any speed and from any point.

use std::time::Duration;

use eframe::egui::{Button, CentralPanel, Key, Panel, Slider, Ui, vec2};
use tickloom::check::Playback;
use tickloom::kit::Moment;
use tickloom::{Replay, Tick};
use web_time::Instant;

use crate::games::{Pane, Playable};
use crate::platform::{self, Files, Report};
use crate::play::{bar, describe_result, title_bar};
use crate::screen::{Route, Screen};
use crate::theme;

const SPEEDS: [(f32, &str); 5] =
    [(0.25, "¼×"), (1.0, "1×"), (2.0, "2×"), (4.0, "4×"), (16.0, "16×")];
/// How long a frame may simulate. A seek that needs more goes on in the next.
const FRAME_BUDGET: Duration = Duration::from_millis(20);
const SKIP_SECONDS: u32 = 5;

pub struct Theatre<G: Playable> {
    replay: Replay,
    /// What came of saving it.
    saved: Option<String>,
    playback: Playback<G>,
    pane: Pane<G>,
    span: [Tick; 2],
    tick_rate: u32,
    ending: String,
    is_playing: bool,
    speed: f32,
    /// How far it is on the way to the next tick.
    fraction: f32,
    /// Where a seek is bound.
    target: Option<Tick>,
    /// The latest tick that has been run. Up to there, keyframes make a seek quick.
    furthest: Tick,
}

impl<G: Playable> Theatre<G> {
    pub fn new(replay: Replay) -> Result<Self, String> {
        let ending = replay.result().map(|it| describe_result(it, replay.setup(), None));
        Ok(Self {
            playback: Playback::new(G::default(), &replay).map_err(|error| error.to_string())?,
            pane: Pane::default(),
            span: [replay.first_tick(), replay.last_tick()],
            tick_rate: G::default().info().tick_rate(),
            ending: ending.unwrap_or_else(|| "The recording ends here".into()),
            is_playing: true,
            speed: 1.0,
            fraction: 0.0,
            target: None,
            furthest: replay.first_tick(),
            saved: None,
            replay,
        })
    }

    fn is_at_end(&self) -> bool {
        self.playback.tick() >= self.span[1] || self.playback.outcome().is_some()
    }

    fn seek(&mut self, target: Tick, deadline: Instant) {
        self.playback.seek(target.min(self.furthest));
        while self.playback.tick() < target && self.playback.step() && Instant::now() < deadline {}
        self.target = (self.playback.tick() < target && !self.is_at_end()).then_some(target);
        (self.pane, self.fraction) = (Pane::default(), 1.0);
    }

    fn play(&mut self, elapsed: Duration, deadline: Instant) {
        self.pane.advance(elapsed.mul_f32(self.speed));
        self.fraction += elapsed.as_secs_f32() * self.speed * self.tick_rate as f32;
        while self.fraction >= 1.0 && Instant::now() < deadline && self.playback.step() {
            self.pane.effects.hear_certain(self.playback.events());
            self.fraction -= 1.0;
        }
        self.fraction = self.fraction.min(1.0);
    }

    fn clock(&self, tick: Tick) -> String {
        theme::clock(tick.get() / self.tick_rate)
    }

    fn transport(&mut self, ui: &mut Ui) {
        let ([first, last], before) = (self.span, self.target.unwrap_or(self.playback.tick()));
        let mut tick = before.get();
        ui.spacing_mut().slider_width = ui.available_width();
        ui.add(Slider::new(&mut tick, first.get()..=last.get()).show_value(false).smart_aim(false));
        let pressed =
            |key| ui.input(|input| input.key_pressed(key)) && !ui.ctx().egui_wants_keyboard_input();
        let [back, on, toggle] = [Key::ArrowLeft, Key::ArrowRight, Key::Space].map(pressed);
        let skip = |is_pressed| u32::from(is_pressed) * SKIP_SECONDS * self.tick_rate;
        let mut wanted = (Tick::new(tick.saturating_sub(skip(back))) + skip(on)).clamp(first, last);

        ui.horizontal_wrapped(|ui| {
            let verb = if self.is_at_end() {
                "Again"
            } else if self.is_playing {
                "Pause"
            } else {
                "Play"
            };
            let button = ui.add(Button::new(verb).min_size(vec2(64.0, 0.0)));
            if button.clicked() || toggle {
                self.is_playing = !self.is_playing || self.is_at_end();
                wanted = if self.is_at_end() { first } else { wanted };
            }
            theme::choice(ui, &mut self.speed, &SPEEDS);
            ui.label(format!("{} / {}", self.clock(self.playback.tick()), self.clock(last)));
        });
        self.saved.iter().for_each(|saved| _ = ui.weak(saved));
        if wanted != before {
            self.target = Some(wanted);
        }
    }
}

impl<G: Playable> Screen for Theatre<G> {
    fn advance(&mut self, elapsed: Duration) {
        let deadline = Instant::now() + FRAME_BUDGET;
        match self.target {
            Some(target) => self.seek(target, deadline),
            None if self.is_playing => self.play(elapsed, deadline),
            None => {}
        }
        self.furthest = self.furthest.max(self.playback.tick());
    }

    fn show(&mut self, ui: &mut Ui, _: &mut Files) -> Option<Route> {
        let position = format!("replay, tick {}", self.playback.tick());
        let note = if self.is_at_end() { &self.ending } else { &position };
        let [is_leaving, saves] = title_bar(ui, G::TITLE, note, Some("Save"));
        if saves {
            let saved = platform::save_replay(self.replay.game_name(), &self.replay.to_bytes());
            self.saved = Some(saved.unwrap_or_else(|problem| problem));
        }
        Panel::bottom("transport").frame(bar()).show(ui, |ui| self.transport(ui));
        CentralPanel::no_frame().show(ui, |ui| {
            let moment = Moment::new(self.playback.tick(), self.fraction);
            self.pane.draw(ui, ui.max_rect(), self.playback.state(), moment, None);
        });
        is_leaving.then_some(Route::Menu)
    }

    fn report(&self) -> Report {
        let [first, last] = self.span.map(|tick| tick.to_string());
        let tick = self.playback.tick().to_string();
        vec![("screen", "replay".into()), ("tick", tick), ("first", first), ("last", last)]
    }

    fn takes_keys(&self) -> bool {
        true
    }
}
