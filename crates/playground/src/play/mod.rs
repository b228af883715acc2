//! The screen on which a match is played, whether its room is in this process or on a relay.

mod cards;
mod graphs;
mod journal;
mod layout;
mod link;
mod lobby;
mod local;
mod online;
mod opponents;
mod panel;
mod room;
mod situation;

use std::time::Duration;

use eframe::egui::{Align2, Margin, Rect, ScrollArea, Sense, Ui, vec2};
pub use layout::{bar, title_bar, within};
pub use local::Local;
pub use online::Online;
pub use situation::describe_result;
use tickloom::{Game, Notice, Status};

use self::cards::{Cards, Dialog};
use self::journal::Journal;
use self::layout::Layout;
use self::panel::Panel;
use self::room::{Room, Side};
use crate::games::{Controls, Pane, Playable};
use crate::platform::{Files, Report};
use crate::screen::{Route, Screen};
use crate::{paint, theme};

/// It leaves room for the scroll bar.
const PANEL_MARGIN: Margin = Margin::symmetric(14, 0);

pub struct Play<R: Room> {
    room: R,
    controls: <R::Game as Playable>::Controls,
    /// The commands that are still to be given.
    unsent: Vec<<R::Game as Game>::Command>,
    mine: Pane<R::Game>,
    opponents: Pane<R::Game>,
    panel: Panel,
    journal: Journal,
    cards: Cards,
    /// Where the game was last drawn, and how high its toolbar was.
    view: Rect,
    toolbar_height: f32,
    /// Where the player is going, once the seat is given up.
    leaving_for: Option<Route>,
}

impl<R: Room> Play<R> {
    pub fn new(mut room: R) -> Self {
        let (controls, unsent, mine, opponents, journal) = Default::default();
        Self {
            panel: Panel::new(&mut room),
            room,
            controls,
            unsent,
            mine,
            opponents,
            journal,
            cards: Cards::new::<R>(),
            view: Rect::ZERO,
            toolbar_height: 0.0,
            leaving_for: None,
        }
    }

    fn show_game(&mut self, ui: &mut Ui, layout: &Layout) {
        self.view = layout.view;
        let area = ui.allocate_rect(layout.view, Sense::CLICK | Sense::DRAG);
        let client = self.room.client();
        self.mine.draw_client(ui, layout.view, client);
        within(ui, layout.toolbar, |ui| {
            if let Some((state, me)) = client.state().zip(client.player()) {
                self.unsent.extend(self.controls.steer(ui, &area, &mut self.mine.view, state, me));
                let row = ui.horizontal_wrapped(|ui| self.controls.toolbar(ui, state, me));
                self.unsent.extend(row.inner);
                self.toolbar_height = row.response.rect.height();
            }
        });
        self.submit();
        R::Game::focus(self.room.client_mut(), self.panel.previews.then_some(&self.mine.view));

        let trouble = self.trouble().map(|text| (text, theme::WARNING));
        if let Some((text, color)) = trouble.or(self.journal.alarm()) {
            paint::banner(ui.painter(), layout.view, text, color);
        }
    }

    fn submit(&mut self) {
        let client = self.room.client_mut();
        // What is pressed while the picture stands would all land on one tick.
        if R::Game::HAS_PAD && matches!(client.status(), Status::Waiting { .. }) {
            self.unsent.drain(..self.unsent.len().saturating_sub(1));
            return;
        }
        for command in self.unsent.drain(..) {
            if let Err(error) = client.submit(command)
                && !client.status().is_over()
            {
                self.journal.warn(client.tick(), format!("The command was not taken: {error}."));
            }
        }
    }

    fn trouble(&self) -> Option<String> {
        situation::trouble(self.room.client(), self.panel.link.is_cut)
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

    fn show_panel(&mut self, ui: &mut Ui, layout: &Layout) {
        if let Some([opponent, journal]) = layout.aside {
            within(ui, opponent, |ui| self.show_opponent(ui, opponent.width()));
            within(ui, journal, |ui| {
                ScrollArea::vertical().id_salt("journal").show(ui, |ui| self.journal.show(ui))
            });
        }
        ui.painter().rect_filled(layout.panel, 0, theme::PANEL);
        let scroll = ScrollArea::vertical().id_salt("panel").auto_shrink(false);
        within(ui, layout.panel.shrink2(vec2(0.0, 10.0)), |ui| {
            scroll.content_margin(PANEL_MARGIN).show(ui, |ui| {
                if let Some(dialog) = self.panel.show(ui, &mut self.room, &mut self.journal) {
                    self.cards.open(dialog);
                }
                if layout.aside.is_none() {
                    let fitting = (layout.panel.height() - 50.0) * R::Game::ASPECT;
                    self.show_opponent(ui, ui.available_width().min(fitting.max(120.0)));
                    self.journal.show(ui);
                }
            });
        });
    }
}

impl<R: Room> Screen for Play<R> {
    fn advance(&mut self, elapsed: Duration) {
        // The computer waits for a player who reads.
        if R::IS_LOCAL && self.cards.is_asking() && self.room.client().state().is_some() {
            return;
        }
        self.mine.advance(elapsed);
        self.opponents.advance(elapsed);
        self.journal.advance(elapsed);
        self.room.advance(elapsed, |side, client| match side {
            Side::Mine => {
                if client.notices().contains(&Notice::Rematch) {
                    (self.controls, self.mine, self.journal) = Default::default();
                }
                self.mine.hear(client);
                self.panel.graphs.watch(client.stats());
                self.journal.hear(client);
                self.cards.hear(client);
            }
            Side::Opponent => self.opponents.hear(client),
        });
        self.panel.advance(elapsed, self.room.work());
    }

    fn show(&mut self, ui: &mut Ui, _: &mut Files) -> Option<Route> {
        let client = self.room.client();
        let note = situation::time_left(client).unwrap_or_default() + &self.room.whereabouts();
        let [wants_menu, wants_help] = title_bar(ui, R::Game::TITLE, &note, Some("Help"));
        if wants_menu && situation::is_under_way(client) {
            self.cards.open(Dialog::Leave);
        } else if wants_menu {
            self.leaving_for = Some(Route::Menu);
        } else if wants_help {
            self.cards.open(Dialog::Help);
        }

        let area = ui.available_rect_before_wrap();
        let layout = Layout::new(area, R::Game::ASPECT, self.toolbar_height, R::IS_LOCAL);
        self.show_game(ui, &layout);
        self.show_panel(ui, &layout);
        let chosen = self.cards.show(ui, [layout.view, area], &mut self.room);
        self.leaving_for = self.leaving_for.take().or(chosen);
        self.leaving_for.take_if(|_| self.room.leave())
    }

    fn report(&self) -> Report {
        let (client, view) = (self.room.client(), paint::fit(self.view, R::Game::ASPECT));
        let (stats, hash) = (client.stats(), client.final_hash());
        vec![
            ("screen", "match".into()),
            ("status", format!("{:?}", client.status())),
            ("card", self.cards.words(&self.room).map(|it| it.join("\n")).unwrap_or_default()),
            ("banner", self.trouble().unwrap_or_default()),
            ("whereabouts", self.room.whereabouts()),
            ("link", self.room.friends_link().map(|(link, _)| link).unwrap_or_default()),
            ("view", format!("{} {} {} {}", view.left(), view.top(), view.width(), view.height())),
            ("player", client.player().map(|it| it.to_string()).unwrap_or_default()),
            ("round", client.round().to_string()),
            ("tick", client.tick().to_string()),
            ("applied", stats.commands_applied.to_string()),
            ("heals", stats.heals.to_string()),
            ("hash", hash.map(|(_, hash)| format!("{hash:016x}")).unwrap_or_default()),
        ]
    }

    fn takes_keys(&self) -> bool {
        self.cards.words(&self.room).is_none()
    }

    fn close(&mut self) {
        while !self.room.leave() {
            std::thread::sleep(Duration::from_millis(4));
            self.room.advance(Duration::from_millis(4), |_, _| {});
        }
    }
}
