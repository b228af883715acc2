//! The first screen: choose a game, join a relay, or open a replay.

use std::time::Duration;

use duel::Duel;
use eframe::egui::{Align, Layout, Panel, Sense, Sides, TextEdit, Ui, UiBuilder, vec2};
use eframe::egui::{Align2, CentralPanel, CursorIcon, Frame, Key, Rect, RichText, ScrollArea};
use outposts::Outposts;
use tickloom::PlayerId;
use tickloom::check::Run;
use tickloom::kit::Moment;

use crate::games::{Bot, GameKind, Pane, Playable, Terms};
use crate::invitation::Invitation;
use crate::platform::{self, Files, Report};
use crate::screen::{Route, Screen};
use crate::{paint, theme};

const MAX_WIDTH: f32 = 1000.0;
/// In less width than this, the cards stand one above the other.
const TWO_COLUMNS_FROM: f32 = 760.0;
/// A preview that has fallen behind by more than this lets the rest go.
const MAX_BACKLOG: Duration = Duration::from_millis(200);

pub struct Menu {
    outposts: Preview<Outposts>,
    duel: Preview<Duel>,
    terms: Terms,
    url: String,
    /// Why the last choice led nowhere.
    problem: Option<String>,
}

impl Menu {
    pub fn new(problem: Option<String>) -> Self {
        let (outposts, duel, terms) = (Preview::new(), Preview::new(), Terms::default());
        Self { outposts, duel, terms, url: String::new(), problem }
    }

    fn contents(&mut self, ui: &mut Ui, files: &mut Files) -> Option<Result<Route, String>> {
        masthead(ui);
        let game =
            two_cards(
                ui,
                |ui, is_first| if is_first { self.outposts_card(ui) } else { self.duel_card(ui) },
            );
        let other =
            two_cards(
                ui,
                |ui, is_first| if is_first { self.relay_card(ui) } else { replay_card(ui, files) },
            );
        ui.add_space(16.0);
        game.map(Ok).or(other)
    }

    fn outposts_card(&mut self, ui: &mut Ui) -> Option<Route> {
        let is_chosen =
            self.outposts.show(ui, "Take the island. Every unit walks and fights on its own.");
        let Terms { players, units, .. } = &mut self.terms;
        let direction = if ui.available_width() < 400.0 {
            Layout::top_down(Align::Min)
        } else {
            Layout::left_to_right(Align::Min)
        };
        ui.with_layout(direction, |ui| {
            ui.horizontal(|ui| {
                ui.weak("Players");
                theme::choice(ui, players, &[(2, "2"), (3, "3"), (4, "4"), (8, "8")]);
            });
            ui.horizontal(|ui| {
                ui.weak("Units");
                theme::choice(ui, units, &[(1_000, "1k"), (5_000, "5k"), (50_000, "50k")]);
            });
        });
        is_chosen.then_some(Route::Local(Terms { game: GameKind::Outposts, ..self.terms }))
    }

    fn duel_card(&mut self, ui: &mut Ui) -> Option<Route> {
        let is_chosen =
            self.duel.show(ui, "One on one at 60 ticks a second, where every frame counts.");
        let trains = ui.horizontal(|ui| ui.button("Training").clicked()).inner;
        let duel = is_chosen.then_some(Route::Local(Terms { game: GameKind::Duel, ..self.terms }));
        duel.or(trains.then_some(Route::Training))
    }

    fn relay_card(&mut self, ui: &mut Ui) -> Option<Result<Route, String>> {
        theme::caption(ui, "Play a friend");
        let field =
            TextEdit::singleline(&mut self.url).hint_text("A friend's link, or a relay's URL");
        let field = ui.add(field.desired_width(f32::INFINITY).margin(6));
        let is_entered = field.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter));
        let row = ui.horizontal(|ui| {
            let games = [(GameKind::Outposts, Outposts::TITLE), (GameKind::Duel, Duel::TITLE)];
            theme::choice(ui, &mut self.terms.game, &games);
            let right = Layout::right_to_left(Align::Center);
            ui.with_layout(right, |ui| theme::main_button(ui, "Join").clicked()).inner
        });
        (is_entered || row.inner)
            .then(|| Invitation::parse(&self.url, self.terms, platform::luck()).map(Route::Online))
    }
}

impl Screen for Menu {
    fn advance(&mut self, elapsed: Duration) {
        self.outposts.advance(elapsed);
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
    ui.add_space(if ui.available_width() < TWO_COLUMNS_FROM { 10.0 } else { 28.0 });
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

/// Shows the first card and the second, side by side if there is room.
fn two_cards<T>(ui: &mut Ui, mut contents: impl FnMut(&mut Ui, bool) -> Option<T>) -> Option<T> {
    let mut card = |ui: &mut Ui, is_first| {
        let card = theme::card().show(ui, |ui| {
            ui.set_width(ui.available_width());
            ui.vertical(|ui| contents(ui, is_first)).inner
        });
        card.inner
    };
    let [first, second] = if ui.available_width() >= TWO_COLUMNS_FROM {
        ui.columns_const(|[left, right]| [card(left, true), card(right, false)])
    } else {
        [card(ui, true), card(ui, false)]
    };
    first.or(second)
}

/// A match between bots that never ends, with no network.
struct Preview<G: Playable> {
    run: Run<G>,
    bots: Vec<Bot>,
    pane: Pane<G>,
    period: Duration,
    /// The time since the last tick.
    backlog: Duration,
}

impl<G: Playable> Preview<G> {
    fn new() -> Self {
        let (seed, terms) =
            (platform::luck(), Terms { players: 3, units: 2_000, ..Terms::default() });
        let setup = G::setup(&terms, seed, true);
        Self {
            bots: (0..setup.player_count()).map(|seat| Bot::new(seed, seat)).collect(),
            run: Run::new(G::default(), setup).expect("each game accepts its own setup"),
            pane: Pane::default(),
            period: Duration::from_secs(1) / G::default().info().tick_rate(),
            backlog: Duration::ZERO,
        }
    }

    fn advance(&mut self, elapsed: Duration) {
        self.pane.advance(elapsed);
        self.backlog = (self.backlog + elapsed).min(MAX_BACKLOG);
        while let Some(rest) = self.backlog.checked_sub(self.period) {
            for (player, bot) in (0..).map(PlayerId::new).zip(&mut self.bots) {
                if let Some(command) = bot.think::<G>(self.run.state(), self.run.tick(), player) {
                    self.run.command(player, command);
                }
            }
            self.pane.effects.hear_certain(self.run.step());
            self.backlog = rest;
        }
    }

    /// Returns whether the game was chosen.
    fn show(&mut self, ui: &mut Ui, blurb: &str) -> bool {
        let size = vec2(1.0, 0.62) * ui.available_width();
        let (rect, picture) = ui.allocate_exact_size(size, Sense::click());
        let moment = Moment::new(self.run.tick(), self.backlog.div_duration_f32(self.period));
        self.pane.draw(ui, rect, self.run.state(), moment, None);
        let (_, button) = Sides::new().height(30.0).show(
            ui,
            |ui| ui.heading(G::TITLE),
            |ui| theme::main_button(ui, "Play the computer"),
        );
        ui.label(blurb);
        picture.on_hover_cursor(CursorIcon::PointingHand).clicked() || button.clicked()
    }
}
