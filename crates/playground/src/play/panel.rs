//! The panel in which a player spoils the link, and watches the netcode cope.

use std::time::Duration;

use eframe::egui::{Button, Checkbox, Ui};
use tickloom::Tampering;

use super::cards::Dialog;
use super::graphs::Graphs;
use super::journal::Journal;
use super::link::Link;
use super::opponents::{self, row};
use super::room::Room;
use crate::games::Playable;
use crate::theme;

/// The work of the frame's thread is averaged over this long.
const WORK_SAMPLE: Duration = Duration::from_secs(1);

pub struct Panel {
    pub link: Link,
    pub graphs: Graphs,
    pub previews: bool,
    /// Once it has been asked for, whether there is one.
    second_thread: Option<bool>,
    /// The room's work when the present sample began, and how long ago that was.
    sample: (Duration, Duration),
    work_share: f32,
}

impl Panel {
    pub fn new<R: Room>(room: &mut R) -> Self {
        let link = if R::IS_LOCAL { Link::USUAL } else { Link::PERFECT };
        link.apply(room);
        let (graphs, sample) = Default::default();
        Self { link, graphs, previews: false, second_thread: None, sample, work_share: 0.0 }
    }

    /// `work` is the time that this player's updates have taken so far.
    pub fn advance(&mut self, elapsed: Duration, work: Duration) {
        self.graphs.advance(elapsed);
        self.sample.1 += elapsed;
        if self.sample.1 >= WORK_SAMPLE {
            let (before, time) = std::mem::replace(&mut self.sample, (work, Duration::ZERO));
            self.work_share = (work - before).div_duration_f32(time);
        }
    }

    /// Returns the question to ask, if a button needs one.
    pub fn show<R: Room>(
        &mut self,
        ui: &mut Ui,
        room: &mut R,
        journal: &mut Journal,
    ) -> Option<Dialog> {
        let (before, mut is_lockstep) = (self.link, room.is_lockstep());
        theme::caption(
            ui,
            if R::IS_LOCAL { "Each player's link" } else { "Added to your real link" },
        );
        self.link.steppers(ui);
        ui.add_enabled_ui(!room.client().status().is_over(), |ui| {
            ui.horizontal(|ui| {
                let verb = if self.link.is_cut { "Mend my link" } else { "Cut my link" };
                self.link.is_cut ^= ui.add(Button::new(verb).selected(self.link.is_cut)).clicked();
                corrupt_button(ui, room, journal);
            });
            if R::IS_LOCAL {
                let modes = [(false, "Rollback"), (true, "Lockstep")];
                ui.horizontal(|ui| theme::choice(ui, &mut is_lockstep, &modes));
            }
            if R::IS_LOCAL || cfg!(not(target_arch = "wasm32")) {
                ui.checkbox(&mut self.link.is_direct, "Allow a direct link").on_hover_text(
                    "Commands also go straight to the players who allow it too. They learn your address.",
                );
            }
            if R::Game::IS_HEAVY {
                self.show_savings(ui, room);
            }
        });
        if self.link != before {
            self.link.apply(room);
        }
        opponents::show(ui, room.client());
        ui.add_space(4.0);
        self.graphs.show(ui);
        (is_lockstep != room.is_lockstep()).then_some(Dialog::SwitchMode)
    }

    fn show_savings(&mut self, ui: &mut Ui, room: &mut impl Room) {
        theme::caption(ui, "What rollback costs");
        ui.checkbox(&mut self.previews, "Preview only what is in view")
            .on_hover_text("Corrections then run only the units on the screen. Try it with many units and a long round trip.");
        let mut is_on = self.second_thread == Some(true);
        let switch = ui.add_enabled(
            self.second_thread.is_none(),
            Checkbox::new(&mut is_on, "Use a second thread"),
        );
        if switch.on_hover_text("It does the rollbacks, for the rest of this match.").changed() {
            self.second_thread = Some(room.use_second_thread());
        }
        if self.second_thread == Some(false) {
            ui.weak("There is no second thread in a page, or on one core.");
        }
        let cost = format!("{:.0} ms a second", self.work_share * 1000.0);
        row(ui, "Your frames spend".into(), cost.into());
    }
}

fn corrupt_button<R: Room>(ui: &mut Ui, room: &mut R, journal: &mut Journal) {
    let client = room.client_mut();
    let button = ui.button("Corrupt my game").on_hover_text(
        "Changes your state behind the game's back. You lose the next vote, and heal. Three lost \
         votes in five minutes evict you.",
    );
    if let Some(me) = client.player().filter(|_| button.clicked()) {
        client.corrupt_with(Tampering::Once, move |state| R::Game::corrupt(state, me));
        journal.warn(client.tick(), "Your state will be corrupted on the next vote's tick.".into());
    }
}
