//! Who is in the room, before the match and after it.

use eframe::egui::{Id, Label, RichText, Sides, Ui};
use tickloom::{Client, Game, LobbyChange, Participant, PlayerId, Status, SubmitError};

use crate::games::Playable;
use crate::theme;

/// Shows the seats, and lets the player choose and say ready. `link` is the one for a friend, with
/// whether that needs a token as well.
pub fn show<G: Playable>(
    ui: &mut Ui,
    client: &mut Client<G>,
    link: Option<(String, bool)>,
) -> Result<(), SubmitError> {
    let has_free_seat = matches!(client.status(), Status::Lobby { missing } if !missing.is_empty());
    if let Some((link, needs_token)) = link.filter(|_| has_free_seat) {
        show_link(ui, link, needs_token);
    }
    ui.scope(|ui| {
        ui.spacing_mut().item_spacing.y = 3.0;
        client
            .setup()
            .into_iter()
            .flat_map(|it| it.players())
            .for_each(|it| show_seat(ui, client, it));
    });
    ui.weak(G::GOAL);
    client
        .setup_problem()
        .into_iter()
        .for_each(|problem| _ = ui.colored_label(theme::DANGER, problem));

    // A room that a bot has made has no lobby, and starts when it is full.
    let is_open = client.rules().is_some_and(|it| it.lobby) && client.state().is_none();
    let Some((seat, me)) = client.player().zip(own(client)).filter(|_| is_open) else {
        return Ok(());
    };
    let (is_ready, before) = (me.is_ready, loadout_of(client, seat));
    let row = ui.horizontal_wrapped(|ui| {
        let clicked = match is_ready {
            true => theme::button(ui, "Not ready"),
            false => theme::main_button(ui, "Ready").clicked(),
        };
        let (mut loadouts, mut chosen) = (G::loadouts(), before);
        let names: Vec<_> = loadouts.iter().map(|&(name, _)| name).enumerate().collect();
        if theme::choice(ui, &mut chosen, &names) {
            client
                .change_lobby(LobbyChange::Loadout { seat, loadout: loadouts.remove(chosen).1 })?;
        }
        if clicked { client.set_ready(!is_ready) } else { Ok(()) }
    });
    row.inner
}

fn show_link(ui: &mut Ui, link: String, needs_token: bool) {
    let id = Id::unique(&link);
    let is_copied = ui.data(|data| data.get_temp::<()>(id).is_some());
    ui.horizontal(|ui| {
        if theme::main_button(ui, if is_copied { "Copied" } else { "Copy the link" }).clicked() {
            ui.data_mut(|data| data.insert_temp(id, ()));
            ui.ctx().copy_text(link.clone());
        }
        ui.add(Label::new(RichText::new(link).monospace().color(theme::ACCENT)).truncate());
    });
    if needs_token {
        let advice = "This relay asks for a token. Your friend must add &token= and one of their own to the link.";
        ui.colored_label(theme::WARNING, advice);
    }
}

fn show_seat<G: Playable>(ui: &mut Ui, client: &Client<G>, seat: PlayerId) {
    let livery = theme::livery(seat);
    let holder = client.participants().iter().find(|it| it.seats.contains(seat));
    let you = if client.players().contains(seat) { " (you)" } else { "" };
    let faction = G::loadouts().get(loadout_of(client, seat)).map(|(name, _)| format!(", {name}"));
    let name =
        format!("{}{you}{}", livery.name, faction.filter(|_| holder.is_some()).unwrap_or_default());
    let (standing, color) = match holder {
        None => ("free".into(), theme::MUTED),
        Some(it) if !it.is_connected => ("away".into(), theme::WARNING),
        Some(it) if *client.status() == Status::Loading => {
            (format!("{}% loaded", it.loaded), theme::TEXT)
        }
        Some(it) if it.is_ready => ("ready".into(), theme::GOOD),
        Some(_) => ("not ready".into(), theme::TEXT),
    };
    let ping = holder.and_then(|it| it.round_trip).map(|ping| format!("{} ms", ping.as_millis()));
    Sides::new().height(18.0).show(
        ui,
        |ui| ui.colored_label(livery.color, name),
        |ui| [ui.colored_label(color, standing), ui.weak(ping.unwrap_or_default())],
    );
}

/// The place among the game's loadouts of the one that a seat has.
fn loadout_of<G: Playable>(client: &Client<G>, seat: PlayerId) -> usize {
    let loadout = client.setup().and_then(|it| it.seats().get(seat.index())).map(|it| it.loadout());
    G::loadouts().iter().position(|(_, bytes)| Some(&bytes[..]) == loadout).unwrap_or(0)
}

fn own<G: Game>(client: &Client<G>) -> Option<&Participant> {
    client.participants().iter().find(|it| it.seats == client.players())
}

pub fn can_ask_for_rematch<G: Game>(client: &Client<G>) -> bool {
    client.can_rematch() && own(client).is_some_and(|me| !me.wants_rematch)
}

pub fn rematch_news<G: Game>(client: &Client<G>) -> String {
    let others =
        client.participants().iter().filter(|it| it.seats != client.players() && !it.has_left);
    let (willing, awaited): (Vec<_>, Vec<_>) = others.partition(|it| it.wants_rematch);
    let silent: Vec<_> = awaited.iter().copied().filter(|it| !it.is_connected).collect();
    let names =
        |players: &[&Participant]| theme::names(players.iter().flat_map(|it| it.seats.iter()));
    match (client.can_rematch(), can_ask_for_rematch(client)) {
        (false, _) => "There can be no rematch.".into(),
        _ if willing.is_empty() && awaited.is_empty() => {
            "The others have left. A rematch opens the lobby again.".into()
        }
        _ if !silent.is_empty() => format!("Gone silent: {}.", names(&silent)),
        (_, false) => format!("Waiting for {} to agree to a rematch.", names(&awaited)),
        _ if willing.is_empty() => format!("Still here: {}.", names(&awaited)),
        _ => format!("Asking for a rematch: {}.", names(&willing)),
    }
}
