//! `diff`'s findings as one page, with no script and nothing to fetch.

use std::collections::BTreeSet;
use std::fmt::Display;
use std::path::Path;

use tickloom::check::describe_command;
use tickloom::state::Difference;
use tickloom::{Game, Replay, Tick};
use tickloom_cli_common::output::{grouped, plain};
use tickloom_protocol::ReplayLog;
use tickloom_protocol::log::{Entry, Verdict};

use super::findings::{Findings, Party};

/// How many ticks of commands are shown on each side of the tick at which they part.
const TICKS_AROUND: u32 = 15;
const MAX_COMMANDS_BEFORE: usize = 40;
const MAX_COMMANDS_AFTER: usize = 10;
const MAX_COMMAND_TEXT: usize = 300;
/// The timeline has this many places across, so a long match does not make a large page.
const PLACES: u64 = 1_000;

/// Markup that is safe to put in the page. Other text gets there only through [`text`].
struct Html(String);

impl FromIterator<Html> for Html {
    fn from_iter<I: IntoIterator<Item = Html>>(parts: I) -> Self {
        Self(parts.into_iter().map(|part| part.0).collect())
    }
}

fn text(content: impl Display) -> Html {
    let escaped =
        plain(&content.to_string()).replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
    Html(escaped.replace('"', "&quot;").replace('\'', "&#39;"))
}

/// `opening` is a tag's name and attributes, which never hold a user's text.
fn element(opening: &str, content: impl IntoIterator<Item = Html>) -> Html {
    let name = opening.split(' ').next().unwrap_or(opening);
    Html(format!("<{opening}>{}</{name}>\n", Html::from_iter(content).0))
}

fn row(opening: &str, cell: &str, cells: impl IntoIterator<Item = impl Display>) -> Html {
    element(opening, cells.into_iter().map(|content| element(cell, [text(content)])))
}

fn section(title: impl Display, content: impl IntoIterator<Item = Html>) -> Html {
    element("section", [element("h2", [text(title)])].into_iter().chain(content))
}

fn table(headings: &[&str], rows: impl IntoIterator<Item = Html>) -> Html {
    element(
        "div class=scroll",
        [element("table", [row("tr", "th", headings)].into_iter().chain(rows))],
    )
}

pub(super) fn page<G: Game>(findings: &Findings, replays: &[(&Path, &Replay)]) -> String {
    let mut body = vec![element(
        if findings.ok { "h1 class=good" } else { "h1" },
        [text(findings.headline())],
    )];
    body.push(element(
        "p class=faint",
        [text(format_args!("Here is {}. There is {}.", findings.left, findings.right))],
    ));
    body.extend(findings.notes.iter().map(|note| element("p", [text(note)])));
    if let Some(tick) = findings.tick.filter(|_| !findings.fields().is_empty()) {
        body.push(fields(
            format_args!("Fields at tick {}", grouped(tick)),
            findings.fields(),
            [&findings.left, &findings.right],
        ));
    }
    if let Some(vote) = &findings.vote {
        let sides = vote.sides.iter().map(|side| row("tr", "td", side.cells()));
        let title = format_args!("The vote on tick {} in room {}", grouped(vote.tick), vote.room);
        body.push(section(title, [table(&Party::HEADINGS, sides)]));
    }
    if let Some(vote) = findings.later_vote()
        && let [left, right, ..] = &vote.sides[..]
    {
        body.push(fields(
            "Fields by the time of the vote",
            &vote.fields,
            [&left.name, &right.name],
        ));
    }
    for (path, replay) in replays {
        body.push(section(
            format_args!("Timeline of {}", path.display()),
            timeline(replay, findings),
        ));
        body.extend(findings.tick.map(|tick| commands::<G>(replay, Tick::new(tick))));
    }
    format!(
        "<!doctype html>\n<html lang=en>\n<meta charset=utf-8>\n\
         <meta name=viewport content=\"width=device-width, initial-scale=1\">\n\
         <meta http-equiv=Content-Security-Policy content=\"default-src 'none'; style-src 'unsafe-inline'\">\n\
         {}<style>\n{}</style>\n{}</html>\n",
        element("title", [text(findings.headline())]).0,
        include_str!("page.css"),
        element("main", body).0
    )
}

fn fields(title: impl Display, fields: &[Difference], [left, right]: [&String; 2]) -> Html {
    let rows = fields.iter().map(|field| match field.more() {
        Some(_) => element("tr", [element("td colspan=3 class=faint", [text(field)])]),
        None => row("tr class=field", "td", [field.path(), field.left(), field.right()]),
    });
    section(title, [table(&["field", left, right], rows)])
}

/// A lane of commands for each player and a lane of votes, with the parting drawn across them.
fn timeline(replay: &Replay, findings: &Findings) -> [Html; 2] {
    let (first, last) = (replay.first_tick(), replay.last_tick());
    let place = |tick: Tick| {
        u64::from(tick.min(last).since(first)) * PLACES / u64::from(last.since(first).max(1))
    };
    let percent = |place: u64| place as f64 * 100.0 / PLACES as f64;

    let votes = replay.setup().player_count();
    let mut lanes = vec![BTreeSet::new(); votes + 1];
    for entry in replay.entries() {
        let (lane, class) = match entry {
            Entry::Command { player, .. } => (player.index(), "command"),
            Entry::Presence { player, .. } => (player.index(), "presence"),
            Entry::Dissent { player, .. } => (player.index(), "lost"),
            Entry::Verdict { verdict: Verdict::Agreed { .. }, .. } => (votes, "agreed"),
            Entry::Verdict { verdict: Verdict::Disputed, .. } => (votes, "lost"),
            _ => continue,
        };
        lanes[lane].insert((place(entry.tick()), class));
    }
    let parting = || {
        let end = place(Tick::new(findings.tick?));
        let start = findings.last_equal.map_or(end, |tick| place(Tick::new(tick))).min(end);
        Some(element(
            &format!("b style=left:{}%;width:{}%", percent(start), percent(end - start)),
            [],
        ))
    };
    let lanes = lanes.iter().enumerate().flat_map(|(lane, marks)| {
        let marks = marks.iter().map(|&(place, class)| {
            element(&format!("i class={class} style=left:{}%", percent(place)), [])
        });
        let name = if lane == votes { "votes".into() } else { format!("player {lane}") };
        [
            element("span", [text(name)]),
            element("div class=lane", parting().into_iter().chain(marks)),
        ]
    });
    let ends = [first, last]
        .map(|tick| element("span", [text(format_args!("tick {}", grouped(tick.get())))]));
    let axis = [element("span", []), element("div class=axis", ends)];
    let keys = [
        ("command", "command"),
        ("presence", "coming or going"),
        ("agreed", "vote agreed"),
        ("lost", "vote lost"),
        ("parting", "where they part"),
    ];
    let legend = keys.map(|(class, meaning)| {
        element("span", [element(&format!("i class={class}"), []), text(meaning)])
    });
    [element("div class=timeline", lanes.chain(axis)), element("p class=legend", legend)]
}

fn commands<G: Game>(replay: &Replay, parting: Tick) -> Html {
    let near = parting - TICKS_AROUND..=parting + TICKS_AROUND;
    let mut inputs: Vec<_> = (replay.entries().filter(|entry| near.contains(&entry.tick())))
        .filter_map(|entry| match entry {
            Entry::Command { tick, player, bytes, .. } => {
                Some((tick, player, describe::<G>(bytes)))
            }
            Entry::Presence { tick, player, presence } => {
                Some((tick, player, format!("({presence:?})")))
            }
            _ => None,
        })
        .collect();
    inputs.sort_by_key(|&(tick, player, _)| (tick, player));
    let middle = inputs.partition_point(|&(tick, ..)| tick <= parting);
    let shown = &inputs
        [middle.saturating_sub(MAX_COMMANDS_BEFORE)..inputs.len().min(middle + MAX_COMMANDS_AFTER)];
    let rows = shown.iter().map(|(tick, player, command)| {
        let opening = if *tick == parting { "tr class=parting" } else { "tr" };
        row(opening, "td", [&grouped(tick.get()), &player.to_string(), command])
    });
    let content = match shown {
        [] => element("p class=faint", [text(format_args!("None within {TICKS_AROUND} ticks."))]),
        _ => table(&["tick", "player", "command"], rows),
    };
    section(format_args!("Commands around tick {}", grouped(parting.get())), [content])
}

fn describe<G: Game>(bytes: &[u8]) -> String {
    let command = describe_command::<G>(bytes).map(|command| command.to_string());
    let mut shown = command.unwrap_or_else(|| format!("(skipped: {bytes:02x?})"));
    if shown.len() > MAX_COMMAND_TEXT {
        shown.replace_range(shown.floor_char_boundary(MAX_COMMAND_TEXT).., "…");
    }
    shown
}
