//! Says over the game where the client stands, whenever that is not simply playing.

use eframe::egui::{Align2, Area, Color32, Id, Label, Order, Rect, RichText, Ui, vec2};
use tickloom::{Client, Ending, Game, MatchResult, PlayerId, Setup, Status};

use super::Room;
use super::journal::deed;
use crate::{paint, theme};

const CARD_WIDTH: f32 = 340.0;

/// What the player picks on a card.
pub enum Choice {
    Rematch,
    Replay,
    Leave,
}

pub fn show(
    ui: &Ui,
    view: Rect,
    room: &impl Room,
    is_cut: bool,
    alarm: Option<(String, Color32)>,
) -> Option<Choice> {
    let client = room.client();
    if let Some((heading, detail)) = standstill(client) {
        ui.painter().rect_filled(view, 0, theme::BACKDROP.gamma_multiply(0.55));
        let area = Area::new(Id::unique("card"))
            .order(Order::Middle)
            .pivot(Align2::CENTER_CENTER)
            .fixed_pos(view.center());
        let contents = |ui: &mut Ui| {
            ui.set_width(CARD_WIDTH.min(view.width() - 50.0).max(100.0));
            ui.label(RichText::new(heading).size(26.0).strong());
            ui.weak(detail);
            buttons(ui, room)
        };
        return area.show(ui.ctx(), |ui| theme::card().show(ui, contents).inner).inner;
    }
    let news = trouble(client, is_cut).map(|text| (text, theme::WARNING));
    if let Some((text, color)) = news.or(alarm) {
        let size = if view.width() < 500.0 { 13.0 } else { 16.0 };
        paint::tag(
            ui.painter(),
            view.center_bottom() - vec2(0.0, 10.0),
            Align2::CENTER_BOTTOM,
            text,
            size,
            color,
        );
    }
    None
}

fn buttons(ui: &mut Ui, room: &impl Room) -> Option<Choice> {
    let is_lobby = matches!(room.client().status(), Status::Lobby { .. });
    let link = room.friends_link().filter(|_| is_lobby);
    if let Some(link) = &link {
        ui.add(
            Label::new(RichText::new(link).monospace().color(theme::ACCENT))
                .selectable(true)
                .wrap(),
        );
    }
    let row = ui.horizontal_wrapped(|ui| {
        if let Some(link) = link {
            copy_button(ui, link);
        }
        let can_go_again = room.client().status().is_over() && room.rematch().is_some();
        let rematch = can_go_again && theme::main_button(ui, "Play again").clicked();
        let replay = can_go_again && ui.button("Watch the replay").clicked();
        let leave = ui.button("Menu").clicked();
        [(rematch, Choice::Rematch), (replay, Choice::Replay), (leave, Choice::Leave)]
    });
    row.inner.into_iter().find_map(|(is_clicked, choice)| is_clicked.then_some(choice))
}

fn copy_button(ui: &mut Ui, link: String) {
    let id = Id::unique(&link);
    let is_copied = ui.data(|data| data.get_temp::<()>(id).is_some());
    if theme::main_button(ui, if is_copied { "Copied" } else { "Copy the link" }).clicked() {
        ui.data_mut(|data| data.insert_temp(id, ()));
        ui.ctx().copy_text(link);
    }
}

/// A heading and a line, if there is nothing to play yet or any more.
fn standstill<G: Game>(client: &Client<G>) -> Option<(String, String)> {
    Some(match client.status() {
        Status::Joining => ("Joining…".into(), "Looking for the room.".into()),
        Status::Lobby { missing } => {
            let heading = format!(
                "Waiting for {}",
                if missing.len() == 1 {
                    "a player".into()
                } else {
                    format!("{} players", missing.len())
                }
            );
            (heading, "Send this link to a friend.".into())
        }
        Status::Loading => ("Loading…".into(), "Another player is still loading.".into()),
        Status::Ended => {
            let (result, (tick, hash)) = client.result().zip(client.final_hash())?;
            let heading = describe_result(result, client.setup()?, client.player());
            (heading, format!("Your state at tick {tick} has the hash {hash:016x}."))
        }
        Status::Removed(presence) => {
            ("Out of the match".into(), format!("You {}.", deed(*presence)))
        }
        Status::Failed(failure) => ("No match".into(), failure.to_string()),
        _ => return None,
    })
}

/// What holds a running match up.
fn trouble<G: Game>(client: &Client<G>, is_cut: bool) -> Option<String> {
    let link = if is_cut { "Your link is cut" } else { "Reconnecting" };
    let is_down = is_cut || !client.is_connected();
    match client.status() {
        Status::Waiting { .. } if is_down => Some(format!("{link}: waiting")),
        Status::Waiting { players } if players.is_empty() => Some("Waiting for the relay".into()),
        Status::Waiting { players } => {
            Some(format!("Waiting for {}", theme::names(players.iter())))
        }
        Status::CatchingUp { behind } => Some(format!("Catching up: {behind} ticks behind")),
        Status::Paused { .. } => Some("Paused".into()),
        _ => is_down.then(|| format!("{link}: predicting {} ticks", client.stats().lead)),
    }
}

/// Who won, in a few words.
pub fn describe_result(result: &MatchResult, setup: &Setup, me: Option<PlayerId>) -> String {
    let Some(outcome) = &result.outcome else { return format!("No winner: {}", result.ending) };
    let winners: Vec<_> = setup.players().filter(|&player| outcome.rank(player) == 1).collect();
    let how = if result.ending == Ending::Forfeit { " by forfeit" } else { "" };
    match winners[..] {
        _ if winners.is_empty() || winners.len() == setup.player_count() => "A draw".into(),
        _ if me.is_some_and(|me| winners.contains(&me)) => format!("You win{how}"),
        [winner] => format!("{} wins{how}", theme::livery(winner).name),
        _ => format!("{} win{how}", theme::names(winners.into_iter())),
    }
}
