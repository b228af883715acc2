//! The first screen: choose a game, join a relay, or open a replay.

mod choices;
mod preview;

use std::time::Duration;

use duel::Duel;
use eframe::egui::{Align2, CentralPanel, Frame, Key, Rect, RichText, ScrollArea};
use eframe::egui::{Panel, Sense, TextEdit, Ui, UiBuilder, vec2};
use frontier::Frontier;
use outposts::Outposts;
use tickloom::PlayerId;

use self::choices::Choices;
use self::preview::Preview;
use crate::games::{GameKind, Playable, Terms};
use crate::invitation::Invitation;
use crate::platform::{self, Files, Report};
use crate::screen::{Route, Screen};
use crate::{paint, theme};

const MAX_WIDTH: f32 = 1180.0;
/// In less width than this, the cards stand one above the other.
const COLUMNS_FROM: f32 = 800.0;

pub struct Menu {
    outposts: Preview<Outposts>,
    frontier: Preview<Frontier>,
    duel: Preview<Duel>,
    choices: Choices,
    /// Why the last choice led nowhere.
    problem: Option<String>,
}

impl Menu {
    pub fn new(problem: Option<String>) -> Self {
        let (outposts, frontier, duel) = (Preview::new(2_000), Preview::new(300), Preview::new(0));
        Self { outposts, frontier, duel, choices: Choices::recall(), problem }
    }

    fn contents(&mut self, ui: &mut Ui, files: &mut Files) -> Option<Result<Route, String>> {
        masthead(ui);
        let Choices { outposts, frontier, .. } = &mut self.choices;
        let game = cards(ui, 3, |ui, card| match card {
            0 => {
                let units = [(1_000, "1k"), (5_000, "5k"), (50_000, "50k")];
                let is_chosen = self.outposts.show(ui);
                choose_terms(ui, outposts, &units);
                is_chosen.then_some(Route::local(*outposts))
            }
            1 => {
                let units = [(400, "400"), (2_000, "2k"), (10_000, "10k")];
                let is_chosen = self.frontier.show(ui);
                choose_terms(ui, frontier, &units);
                is_chosen.then_some(Route::local(*frontier))
            }
            _ => {
                let duel = self.duel.show(ui).then(|| Route::local(Terms::of(GameKind::Duel)));
                let trains = ui.horizontal(|ui| theme::button(ui, "Training")).inner;
                duel.or(trains.then_some(Route::Training))
            }
        });
        let other = cards(ui, 2, |ui, card| match card {
            0 => self.relay_card(ui),
            _ => replay_card(ui, files),
        });
        ui.add_space(16.0);
        game.map(Ok).or(other).inspect(|_| self.choices.remember())
    }

    fn relay_card(&mut self, ui: &mut Ui) -> Option<Result<Route, String>> {
        let choices = &mut self.choices;
        theme::caption(ui, "Play a friend");
        let field =
            TextEdit::singleline(&mut choices.url).hint_text("A friend's link, or a relay's URL");
        let field = ui.add(field.desired_width(f32::INFINITY).margin(6));
        let is_entered = field.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter));
        let row = ui.horizontal_wrapped(|ui| {
            let games = [
                (GameKind::Outposts, Outposts::TITLE),
                (GameKind::Frontier, Frontier::TITLE),
                (GameKind::Duel, Duel::TITLE),
            ];
            theme::choice(ui, &mut choices.online, &games);
            theme::main_button(ui, "Join").clicked()
        });
        let terms = choices.terms_of(choices.online);
        (is_entered || row.inner)
            .then(|| Invitation::parse(&choices.url, terms, platform::luck()).map(Route::Online))
    }
}

fn choose_terms(ui: &mut Ui, terms: &mut Terms, units: &[(u32, &str)]) {
    ui.horizontal(|ui| {
        theme::choice(ui, &mut terms.players, &[(2, "2"), (3, "3"), (4, "4"), (8, "8")]);
        ui.weak("players");
    });
    ui.horizontal(|ui| {
        theme::choice(ui, &mut terms.units, units);
        ui.weak("units");
    });
}

impl Screen for Menu {
    fn advance(&mut self, elapsed: Duration) {
        self.outposts.advance(elapsed);
        self.frontier.advance(elapsed);
        self.duel.advance(elapsed);
    }

    fn show(&mut self, ui: &mut Ui, files: &mut Files) -> Option<Route> {
        if let Some(problem) = &self.problem {
            let frame = Frame::new().fill(theme::PANEL).inner_margin(14);
            let text = RichText::new(format!("That did not work: {problem}")).color(theme::DANGER);
            Panel::bottom("problem")
                .frame(frame)
                .show(ui, |ui| ui.vertical_centered(|ui| ui.label(text)));
        }
        let panel = CentralPanel::no_frame().frame(Frame::new().fill(theme::BACKDROP));
        let column = |ui: &mut Ui| {
            let area = ui.available_rect_before_wrap();
            let column = area.shrink2(vec2(((area.width() - MAX_WIDTH) / 2.0).max(12.0), 0.0));
            ui.scope_builder(UiBuilder::new().max_rect(column), |ui| self.contents(ui, files)).inner
        };
        let chosen =
            panel.show(ui, |ui| ScrollArea::vertical().auto_shrink(false).show(ui, column).inner);
        let opened = files.poll(ui.ctx()).map(|(name, bytes)| Route::replay(&name, bytes));
        chosen.inner.or(opened)?.map_err(|problem| self.problem = Some(problem)).ok()
    }

    fn report(&self) -> Report {
        vec![("screen", "menu".into()), ("problem", self.problem.clone().unwrap_or_default())]
    }
}

fn masthead(ui: &mut Ui) {
    ui.add_space(if ui.available_width() < COLUMNS_FROM { 10.0 } else { 28.0 });
    let (row, _) = ui.allocate_exact_size(vec2(ui.available_width(), 48.0), Sense::hover());
    // The mark is a weave: two players' threads, over and under each other.
    let (corner, pitch) = (row.left_center() + vec2(7.0, -13.0), 13.0);
    for (column, line) in (0..9_u8).map(|cell| (cell % 3, cell / 3)) {
        let seat = (column + line) % 2;
        let size = if seat == 0 { vec2(15.0, 7.0) } else { vec2(7.0, 15.0) };
        let thread =
            Rect::from_center_size(corner + vec2(column.into(), line.into()) * pitch, size);
        ui.painter().rect_filled(thread, 3, theme::livery(PlayerId::new(seat)).color);
    }
    let at = row.left_center() + vec2(54.0, 0.0);
    paint::title(ui.painter(), at, Align2::LEFT_CENTER, "Tickloom", 38.0, theme::TEXT);
    ui.weak("Play over a link that you can delay, cut and corrupt, and watch the netcode cope.");
    ui.add_space(6.0);
}

fn replay_card(ui: &mut Ui, files: &mut Files) -> Option<Result<Route, String>> {
    theme::caption(ui, "Watch a replay");
    ui.horizontal(|ui| ui.weak("Drop a .tkr file here, or open one."));
    ui.horizontal(|ui| files.chooser(ui));
    None
}

/// Shows `count` cards, side by side if there is room.
fn cards<T>(
    ui: &mut Ui,
    count: usize,
    mut contents: impl FnMut(&mut Ui, usize) -> Option<T>,
) -> Option<T> {
    let mut chosen = None;
    let mut show = |ui: &mut Ui, card| {
        theme::card().show(ui, |ui| {
            ui.set_width(ui.available_width());
            chosen = ui.vertical(|ui| contents(ui, card)).inner.or(chosen.take());
        });
    };
    if ui.available_width() >= COLUMNS_FROM {
        ui.columns(count, |columns| {
            columns.iter_mut().zip(0..).for_each(|(ui, card)| show(ui, card))
        });
    } else {
        (0..count).for_each(|card| show(ui, card));
    }
    chosen
}
