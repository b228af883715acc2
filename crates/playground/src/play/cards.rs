//! The card over the game: the lobby, the result, a failure, or a question for the player.

use eframe::egui::{Align2, Area, Id, Order, Rect, RichText, ScrollArea, Ui};
use tickloom::{Client, Failure, Game, Notice, RefusalReason, Status};

use super::lobby;
use super::room::Room;
use super::situation::{self, sentence};
use crate::games::Playable;
use crate::screen::Route;
use crate::{platform, theme};

const WIDTH: f32 = 380.0;
/// The card's own margins, and some space around it.
const MARGINS: f32 = 44.0;

/// A card that a running match shows until the player has answered it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Dialog {
    Help,
    Leave,
    SwitchMode,
    Defeat,
}

pub struct Cards {
    dialog: Option<Dialog>,
    /// What came of the last button.
    answer: Option<String>,
}

impl Cards {
    /// The first match of each game against the computer opens with its help.
    pub fn new<R: Room>() -> Self {
        let key = format!("help {}", R::Game::TITLE);
        let is_new = R::IS_LOCAL && platform::recall(&key).is_none();
        platform::remember(&key, "seen");
        Self { dialog: is_new.then_some(Dialog::Help), answer: None }
    }

    pub fn open(&mut self, dialog: Dialog) {
        self.dialog = Some(dialog);
    }

    /// Whether a card that the player has asked for hides the game.
    pub fn is_asking(&self) -> bool {
        self.dialog.is_some_and(|dialog| dialog != Dialog::Defeat)
    }

    /// Takes the notices of a client's last update.
    pub fn hear<G: Game>(&mut self, client: &Client<G>) {
        for notice in client.notices() {
            match notice {
                Notice::Defeated { player, .. } if client.players().contains(*player) => {
                    self.open(Dialog::Defeat);
                }
                Notice::LobbyRefused(error) => self.answer = Some(sentence(error)),
                Notice::Rematch => self.answer = None,
                _ => {}
            }
        }
        let is_moot = |it: &mut Dialog| matches!(it, Dialog::Leave | Dialog::Defeat);
        self.dialog.take_if(|dialog| is_moot(dialog) && client.status().is_over());
    }

    /// The heading and the line of the card that is up, if one is.
    pub fn words<R: Room>(&self, room: &R) -> Option<[String; 2]> {
        let words = match self.dialog {
            None => return situation::standstill(room.client()),
            Some(Dialog::Help) => ["How to play", R::Game::GOAL],
            Some(Dialog::Leave) => {
                ["Leave the match?", "You cannot come back, and it counts as a loss."]
            }
            Some(Dialog::Defeat) => ["You are out", "You have nothing left. The others play on."],
            Some(Dialog::SwitchMode) if room.is_lockstep() => [
                "Start again with rollback?",
                "A match keeps its mode. With rollback your commands act at once.",
            ],
            Some(Dialog::SwitchMode) => [
                "Start again in lockstep?",
                "A match keeps its mode. In lockstep nothing is predicted, so your commands wait.",
            ],
        };
        Some(words.map(String::from))
    }

    /// Shows the card on the `view`, or on more of the `screen` if it needs that. Returns where the player wants to go.
    pub fn show<R: Room>(
        &mut self,
        ui: &Ui,
        [view, screen]: [Rect; 2],
        room: &mut R,
    ) -> Option<Route> {
        let [heading, line] = self.words(room)?;
        ui.painter().rect_filled(view, 0, theme::BACKDROP.gamma_multiply(0.55));
        let contents = |ui: &mut Ui| {
            ui.set_width(WIDTH.min(screen.width() - MARGINS));
            ui.label(RichText::new(&heading).size(22.0).strong());
            ui.weak(line);
            let route = match self.dialog {
                Some(dialog) => self.ask(ui, dialog, room),
                None => self.offer(ui, room),
            };
            self.answer.iter().for_each(|answer| _ = ui.colored_label(theme::WARNING, answer));
            route
        };
        let height = screen.height() - MARGINS;
        let scroll = ScrollArea::vertical().max_height(height).min_scrolled_height(height);
        let area = Area::new(Id::unique(("card", &heading))).order(Order::Middle);
        let area = area
            .pivot(Align2::CENTER_CENTER)
            .fixed_pos(view.center())
            .constrain_to(screen.shrink(6.0));
        area.show(ui.ctx(), |ui| theme::card().show(ui, |ui| scroll.show(ui, contents).inner).inner)
            .inner
    }

    fn ask<R: Room>(&mut self, ui: &mut Ui, dialog: Dialog, room: &R) -> Option<Route> {
        if dialog == Dialog::Help {
            for (verb, how) in R::Game::HOW_TO_PLAY {
                ui.label(format!("{verb}: {how}"));
            }
        }
        let (stay, go) = match dialog {
            Dialog::Help => ("Got it", None),
            Dialog::Leave => ("Stay", Some(("Leave", Route::Menu))),
            Dialog::SwitchMode => ("Stay", Some(("Start again", room.again(!room.is_lockstep())))),
            Dialog::Defeat if R::IS_LOCAL => {
                ("Watch on", Some(("Play again", room.again(room.is_lockstep()))))
            }
            Dialog::Defeat => ("Watch on", Some(("Leave", Route::Menu))),
        };
        let row = ui.horizontal(|ui| {
            if theme::main_button(ui, stay).clicked() {
                self.dialog = None;
            }
            go.filter(|(verb, _)| theme::button(ui, verb)).map(|(_, route)| route)
        });
        row.inner
    }

    fn offer<R: Room>(&mut self, ui: &mut Ui, room: &mut R) -> Option<Route> {
        match room.client().status().clone() {
            Status::Lobby { .. } | Status::Loading
                if room.client().is_connected() && !R::IS_LOCAL =>
            {
                let link = room.friends_link();
                let problem = lobby::show(ui, room.client_mut(), link).err();
                self.answer = problem.map(|it| sentence(&it)).or(self.answer.take());
                None
            }
            Status::Ended | Status::Removed(_) => {
                if !R::IS_LOCAL {
                    ui.label(lobby::rematch_news(room.client()));
                }
                ui.horizontal_wrapped(|ui| self.offer_after_match(ui, room)).inner
            }
            Status::Failed(failure) => {
                ui.horizontal_wrapped(|ui| offer_after_failure(ui, room, &failure)).inner
            }
            _ => None,
        }
    }

    fn offer_after_match<R: Room>(&mut self, ui: &mut Ui, room: &mut R) -> Option<Route> {
        if R::IS_LOCAL && theme::main_button(ui, "Play again").clicked() {
            return Some(room.again(room.is_lockstep()));
        }
        if lobby::can_ask_for_rematch(room.client()) && theme::main_button(ui, "Rematch").clicked()
        {
            self.answer = room.client_mut().rematch().err().map(|it| sentence(&it));
        }
        let [watch, save] = ["Watch the replay", "Save the replay"].map(|it| theme::button(ui, it));
        match (watch || save).then(|| room.replay()) {
            Some(Some(replay)) if watch => return Some(Route::Replay(replay.into())),
            Some(Some(replay)) => {
                let saved = platform::save_replay(replay.game_name(), &replay.to_bytes());
                self.answer = Some(saved.unwrap_or_else(|problem| sentence(&problem)));
            }
            Some(None) => self.answer = Some("Nothing was played, so there is no replay.".into()),
            None => {}
        }
        None
    }
}

fn offer_after_failure(ui: &mut Ui, room: &impl Room, failure: &Failure) -> Option<Route> {
    let goes_back = match failure {
        Failure::Transport(_) => theme::main_button(ui, "Try again").clicked(),
        Failure::Refused(refusal) if refusal.reason() == RefusalReason::RoomFull => {
            let key = room.key().filter(|key| platform::has_other_seat(key));
            key.is_some_and(|key| {
                theme::main_button(ui, "Take my seat back").clicked() && platform::adopt_seat(&key)
            })
        }
        _ => false,
    };
    let leaves = theme::button(ui, "Back to the menu");
    goes_back.then(|| room.again(false)).or(leaves.then_some(Route::Menu))
}
