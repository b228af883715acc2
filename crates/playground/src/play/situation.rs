//! Puts into words where a client stands, whenever that is not simply playing.

use tickloom::{
    Client, Ending, Failure, Game, MatchResult, PlayerId, RefusalReason, Setup, Status,
};

use super::journal::deed;
use crate::theme;

/// Whether leaving now would give up a running match.
pub fn is_under_way<G: Game>(client: &Client<G>) -> bool {
    let is_before =
        matches!(client.status(), Status::Joining | Status::Lobby { .. } | Status::Loading);
    !is_before && !client.status().is_over()
}

/// A heading and a line, if there is nothing to play yet or any more.
pub fn standstill<G: Game>(client: &Client<G>) -> Option<[String; 2]> {
    let words = |heading: &str, line: &str| [heading.into(), line.into()];
    Some(match client.status() {
        Status::Joining if client.stats().connections == 0 => words(
            "Connecting…",
            "No answer from the relay yet. If it has moved, you need a new link.",
        ),
        Status::Joining => words("Joining…", "Looking for the room."),
        Status::Lobby { .. } | Status::Loading if !client.is_connected() => {
            words("Reconnecting…", "The relay does not answer. This keeps trying.")
        }
        Status::Lobby { missing } => match missing.len() {
            0 => words("Everyone is here", "The match starts when all are ready."),
            1 => words("Waiting for a player", "Send this link to a friend."),
            count => words(&format!("Waiting for {count} players"), "Send them this link."),
        },
        Status::Loading => words("Loading…", "The match starts when all have loaded it."),
        Status::Ended if client.was_stopped_by_relay() => {
            words("The relay stopped", "It was shut down, so this match has no winner.")
        }
        Status::Ended => {
            let (result, (tick, hash)) = client.result().zip(client.final_hash())?;
            let heading = describe_result(result, client.setup()?, client.player());
            [heading, format!("Your state at tick {tick} has the hash {hash:016x}.")]
        }
        Status::Removed(presence) => {
            words("Out of the match", &format!("You {}.", deed(*presence)))
        }
        Status::Failed(Failure::Refused(refusal)) => match refusal.reason() {
            RefusalReason::RoomClosed => {
                words("This match is over", "Start a new one from the menu.")
            }
            RefusalReason::NoSuchRoom => words(
                "This match is over",
                "The relay does not know it any more. Start a new one from the menu.",
            ),
            RefusalReason::RoomFull => words("This match is full", "Every seat is taken."),
            RefusalReason::Replaced => {
                words("You are playing elsewhere", "Another tab has your seat now.")
            }
            _ => ["The relay said no".into(), sentence(refusal)],
        },
        Status::Failed(failure @ Failure::Transport(_)) => {
            ["No connection".into(), sentence(failure)]
        }
        Status::Failed(failure) => ["No match".into(), sentence(failure)],
        _ => return None,
    })
}

pub fn sentence(clause: &impl ToString) -> String {
    let mut text = clause.to_string();
    text.get_mut(..1).into_iter().for_each(str::make_ascii_uppercase);
    text + "."
}

/// What holds a running match up. This player's own link comes first, since it may be the cause of all else.
pub fn trouble<G: Game>(client: &Client<G>, is_cut: bool) -> Option<String> {
    if !is_under_way(client) {
        return None;
    }
    if is_cut || !client.is_connected() {
        let link = if is_cut { "Your link is cut" } else { "Reconnecting" };
        return Some(match client.status() {
            Status::Playing => format!("{link}: predicting {} ticks", client.stats().lead),
            _ => format!("{link}…"),
        });
    }
    if let Some(left) = client.absences().map(|(_, left)| left).max() {
        let away = theme::names(client.absences().map(|(player, _)| player));
        let left = theme::clock(left.as_secs() as u32);
        return Some(match client.status() {
            Status::Waiting { .. } => format!("Waiting for {away} to come back, for up to {left}"),
            _ => format!("Away: {away}, with {left} left to come back"),
        });
    }
    match client.status() {
        Status::Waiting { players } if players.is_empty() => Some("Waiting for the relay".into()),
        Status::Waiting { players } if client.player().is_some_and(|me| players.contains(me)) => {
            Some("Waiting for your own link".into())
        }
        Status::Waiting { players } => {
            Some(format!("Waiting for {}", theme::names(players.iter())))
        }
        Status::CatchingUp { behind: behind @ 1.. } => {
            Some(format!("Catching up: {behind} ticks behind"))
        }
        Status::Paused { .. } => Some("Paused".into()),
        _ => None,
    }
}

/// The start of the title bar's note, in a match with a time limit.
pub fn time_left<G: Game + Default>(client: &Client<G>) -> Option<String> {
    let ticks = client.rules()?.last_tick.filter(|_| is_under_way(client))?.since(client.tick());
    Some(format!(
        "Match ends in {}, ",
        theme::clock(ticks.div_ceil(G::default().info().tick_rate()))
    ))
}

/// Who won, in a few words.
pub fn describe_result(result: &MatchResult, setup: &Setup, me: Option<PlayerId>) -> String {
    let Some(outcome) = &result.outcome else { return format!("No winner: {}", result.ending) };
    let winners: Vec<_> = setup.players().filter(|&player| outcome.rank(player) == 1).collect();
    let how = match result.ending {
        Ending::Forfeit => " by forfeit",
        Ending::TimeLimit => " on points",
        _ => "",
    };
    match winners[..] {
        _ if winners.is_empty() || winners.len() == setup.player_count() => "A draw".into(),
        _ if me.is_some_and(|me| winners.contains(&me)) => format!("You win{how}"),
        [winner] => format!("{} wins{how}", theme::livery(winner).name),
        _ => format!("{} win{how}", theme::names(winners.into_iter())),
    }
}
