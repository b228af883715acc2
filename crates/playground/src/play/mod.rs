//! The screen on which a match is played, whether its room is in this process or on a relay.

mod banner;
mod graphs;
mod journal;
mod layout;
mod link;
mod local;
mod online;
mod opponents;

use std::time::Duration;

pub use banner::describe_result;
use eframe::egui::{Align2, Button, Margin, Rect, RichText, ScrollArea, Sense, Ui, vec2};
pub use layout::{bar, title_bar, within};
pub use local::Local;
pub use online::Online;
use tickloom::check::LinkProfile;
use tickloom::{Client, Game, Mode, Replay, Status, Tampering};

use self::banner::Choice;
use self::graphs::Graphs;
use self::journal::Journal;
use self::layout::Layout;
use self::link::Link;
use crate::games::{Controls, Pane, Playable};
use crate::platform::{Files, Report};
use crate::screen::{Route, Screen};
use crate::{paint, theme};

/// It leaves room for the scroll bar.
const PANEL_MARGIN: Margin = Margin::symmetric(14, 0);

/// Whose client an update was.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Side {
    Mine,
    Opponent,
}

/// Where a match is held.
pub trait Room {
    type Game: Playable;

    /// The link with which a player starts here.
    const FIRST_LINK: Link;
    const HAS_DIRECT_LINKS: bool = true;

    /// Lets time pass, and calls `updated` after each update of a client that is on the screen.
    fn advance(&mut self, elapsed: Duration, updated: impl FnMut(Side, &Client<Self::Game>));

    fn client(&self) -> &Client<Self::Game>;

    fn client_mut(&mut self) -> &mut Client<Self::Game>;

    /// Sets this player's link, and the others' if they are in reach.
    fn set_links(&mut self, mine: &LinkProfile, others: &LinkProfile);

    /// Allows direct links, or ends them. One that is in reach gets this profile.
    fn set_direct(&mut self, _link: Option<&LinkProfile>) {}

    /// A few words on where the room is.
    fn whereabouts(&self) -> String;

    /// The way to another match like this one.
    fn rematch(&self) -> Option<Route> {
        None
    }

    /// An opponent's client, if it runs in this process.
    fn opponent(&self) -> Option<&Client<Self::Game>> {
        None
    }

    /// Goes on in lockstep or under rollback.
    fn switch_mode(&mut self, _is_lockstep: bool) -> Result<(), String> {
        Err("the room's creator chose its mode".into())
    }

    fn replay(&self) -> Option<Replay> {
        None
    }

    /// The link that brings a friend here.
    fn friends_link(&self) -> Option<String> {
        None
    }

    /// Gives up the seat, and returns whether that is done. Until it is, keep advancing and asking.
    fn leave(&mut self) -> bool {
        true
    }
}

pub struct Play<R: Room> {
    room: R,
    controls: <R::Game as Playable>::Controls,
    /// The commands that are still to be given.
    unsent: Vec<<R::Game as Game>::Command>,
    mine: Pane<R::Game>,
    opponents: Pane<R::Game>,
    link: Link,
    graphs: Graphs,
    journal: Journal,
    /// Where the game was last drawn.
    view: Rect,
    is_leaving: bool,
}

impl<R: Room> Play<R> {
    pub fn new(mut room: R) -> Self {
        R::FIRST_LINK.apply(&mut room);
        let (controls, unsent, mine, opponents, graphs, journal) = Default::default();
        let (link, view) = (R::FIRST_LINK, Rect::ZERO);
        Self {
            room,
            controls,
            unsent,
            mine,
            opponents,
            link,
            graphs,
            journal,
            view,
            is_leaving: false,
        }
    }

    fn show_game(&mut self, ui: &mut Ui, layout: &Layout) -> Option<Choice> {
        self.view = layout.view;
        let view = ui.allocate_rect(layout.view, Sense::CLICK | Sense::DRAG);
        let client = self.room.client();
        self.mine.draw_client(ui, layout.view, client);

        let commands = &mut self.unsent;
        within(ui, layout.controls, |ui| {
            if let Some((state, me)) = client.state().zip(client.player()) {
                commands.extend(self.controls.steer(ui, &view, state, me));
                commands.extend(ui.horizontal(|ui| self.controls.toolbar(ui, state, me)).inner);
            }
            ui.label(RichText::new(R::Game::HOW_TO_PLAY).size(13.0).color(theme::MUTED));
        });
        let client = self.room.client_mut();
        // What is pressed while the picture stands would all land on one tick.
        let is_held = R::Game::HAS_PAD && matches!(client.status(), Status::Waiting { .. });
        let last = self.unsent.pop_if(|_| is_held);
        for command in std::mem::replace(&mut self.unsent, Vec::from_iter(last))
            .into_iter()
            .filter(|_| !is_held)
        {
            if let Err(error) = client.submit(command)
                && !client.status().is_over()
            {
                self.journal.warn(client.tick(), format!("The command was not taken: {error}."));
            }
        }
        banner::show(ui, layout.view, &self.room, self.link.is_cut, self.journal.alarm())
    }

    fn show_opponent(&mut self, ui: &mut Ui, width: f32) {
        let Some(opponent) = self.room.opponent() else { return };
        let name = opponent.player().map_or("the opponent", |player| theme::livery(player).name);
        theme::caption(ui, &format!("What {name} sees right now"));
        let (rect, _) =
            ui.allocate_exact_size(vec2(width, width / R::Game::ASPECT), Sense::hover());
        self.opponents.draw_client(ui, rect, opponent);
        let (corner, tick) =
            (rect.right_bottom() - vec2(4.0, 4.0), format!("tick {}", opponent.tick()));
        paint::tag(ui.painter(), corner, Align2::RIGHT_BOTTOM, tick, 11.0, theme::MUTED);
    }

    fn show_network(&mut self, ui: &mut Ui) {
        let is_local = self.room.opponent().is_some();
        let is_running = !self.room.client().status().is_over();
        let before = self.link;
        theme::caption(ui, if is_local { "Each player's link" } else { "Added to your real link" });
        self.link.sliders(ui);
        ui.add_enabled_ui(is_running, |ui| {
            ui.horizontal(|ui| {
                let verb = if self.link.is_cut { "Mend my link" } else { "Cut my link" };
                self.link.is_cut ^= ui.add(Button::new(verb).selected(self.link.is_cut)).clicked();
                self.corrupt_button(ui);
            });
            ui.add_enabled_ui(is_local, |ui| ui.horizontal(|ui| self.mode_switch(ui)));
            if R::HAS_DIRECT_LINKS {
                ui.checkbox(&mut self.link.is_direct, "Allow a direct link").on_hover_text(
                    "Commands also go straight to the players who allow it too. They learn your address.",
                );
            }
        });
        if self.link != before {
            self.link.apply(&mut self.room);
        }
        opponents::show(ui, self.room.client());
        ui.add_space(4.0);
        self.graphs.show(ui);
    }

    fn corrupt_button(&mut self, ui: &mut Ui) {
        let client = self.room.client_mut();
        let button = ui.button("Corrupt my game").on_hover_text(
            "Changes your state behind the game's back. You lose the next vote, and heal. Three \
             lost votes in five minutes evict you. Two players need a referee to settle it.",
        );
        if let Some(me) = client.player().filter(|_| button.clicked()) {
            client.corrupt_with(Tampering::Once, move |state| R::Game::corrupt(state, me));
            self.journal.warn(
                client.tick(),
                "Your state will be corrupted on the next vote's tick.".into(),
            );
        }
    }

    fn mode_switch(&mut self, ui: &mut Ui) {
        let client = self.room.client();
        let (tick, mut is_lockstep) =
            (client.tick(), client.rules().is_some_and(|it| it.mode != Mode::Rollback));
        if !theme::choice(ui, &mut is_lockstep, &[(false, "Rollback"), (true, "Lockstep")]) {
            return;
        }
        match self.room.switch_mode(is_lockstep) {
            Ok(()) => {
                self.link.apply(&mut self.room);
                (self.controls, self.mine, self.opponents) = Default::default();
                let mode = if is_lockstep { "in lockstep" } else { "with rollback" };
                self.journal
                    .note(tick, format!("A new room goes on {mode}, from the last agreed state."));
            }
            Err(problem) => self.journal.warn(tick, format!("The mode stays: {problem}.")),
        }
    }
}

impl<R: Room> Screen for Play<R> {
    fn advance(&mut self, elapsed: Duration) {
        self.mine.advance(elapsed);
        self.opponents.advance(elapsed);
        self.journal.advance(elapsed);
        self.room.advance(elapsed, |side, client| match side {
            Side::Mine => {
                self.mine.hear(client);
                self.graphs.watch(client.stats());
                self.journal.hear(client);
            }
            Side::Opponent => self.opponents.hear(client),
        });
        self.graphs.advance(elapsed);
    }

    fn show(&mut self, ui: &mut Ui, _: &mut Files) -> Option<Route> {
        self.is_leaving |= title_bar(ui, R::Game::TITLE, &self.room.whereabouts());
        let layout =
            Layout::new::<R::Game>(ui.available_rect_before_wrap(), self.room.opponent().is_some());
        let choice = self.show_game(ui, &layout);
        if let Some([opponent, journal]) = layout.aside {
            within(ui, opponent, |ui| self.show_opponent(ui, opponent.width()));
            within(ui, journal, |ui| {
                ScrollArea::vertical().id_salt("journal").show(ui, |ui| self.journal.show(ui))
            });
        }
        ui.painter().rect_filled(layout.panel, 0, theme::PANEL);
        within(ui, layout.panel.shrink2(vec2(0.0, 10.0)), |ui| {
            ScrollArea::vertical()
                .id_salt("panel")
                .auto_shrink(false)
                .content_margin(PANEL_MARGIN)
                .show(ui, |ui| {
                    self.show_network(ui);
                    if layout.aside.is_none() {
                        let fitting = (layout.panel.height() - 50.0) * R::Game::ASPECT;
                        self.show_opponent(ui, ui.available_width().min(fitting.max(120.0)));
                        self.journal.show(ui);
                    }
                });
        });

        match choice {
            Some(Choice::Rematch) => return self.room.rematch(),
            Some(Choice::Replay) => return self.room.replay().map(|it| Route::Replay(it.into())),
            Some(Choice::Leave) => self.is_leaving = true,
            None => {}
        }
        (self.is_leaving && self.room.leave()).then_some(Route::Menu)
    }

    fn report(&self) -> Report {
        let (client, view) = (self.room.client(), paint::fit(self.view, R::Game::ASPECT));
        let stats = client.stats();
        vec![
            ("screen", "match".into()),
            ("status", format!("{:?}", client.status())),
            ("whereabouts", self.room.whereabouts()),
            ("link", self.room.friends_link().unwrap_or_default()),
            ("view", format!("{} {} {} {}", view.left(), view.top(), view.width(), view.height())),
            ("player", client.player().map(|it| it.to_string()).unwrap_or_default()),
            ("tick", client.tick().to_string()),
            ("applied", stats.commands_applied.to_string()),
            ("heals", stats.heals.to_string()),
            (
                "hash",
                client.final_hash().map(|(_, hash)| format!("{hash:016x}")).unwrap_or_default(),
            ),
        ]
    }

    fn close(&mut self) {
        while !self.room.leave() {
            std::thread::sleep(Duration::from_millis(4));
            self.room.advance(Duration::from_millis(4), |_, _| {});
        }
    }
}
