//! `diff`'s findings as one page, with no script and nothing to fetch.

use std::collections::BTreeSet;
use std::fmt::Display;
use std::ops::RangeInclusive;
use std::path::Path;

use tickloom::check::describe_command;
use tickloom::state::Difference;
use tickloom::{Game, Replay, Tick};
use tickloom_cli_common::output::{grouped, plain};
use tickloom_protocol::ReplayLog;
use tickloom_protocol::log::{Entry, Verdict};

use super::findings::{Findings, Party, Vote};

/// How many ticks of commands are shown on each side of the span in which they part.
const TICKS_AROUND: u32 = 15;
const MAX_COMMANDS_WITHIN: usize = 1_000;
const MAX_COMMANDS_AROUND: usize = 10;
/// A longer table of fields is folded away, so that what follows it is in view.
const FIELDS_UNFOLDED: usize = 12;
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

/// Text in which what stands between two backticks is code.
fn prose(content: impl Display) -> Html {
    let content = content.to_string();
    let is_paired = content.matches('`').count().is_multiple_of(2);
    let part = |(position, part): (usize, &str)| match position % 2 {
        1 => Html(format!("<code>{}</code>", text(part).0)),
        _ => text(part),
    };
    if is_paired { content.split('`').enumerate().map(part).collect() } else { text(content) }
}

/// `opening` is a tag's name and attributes, which never hold a user's text.
fn element(opening: &str, content: impl IntoIterator<Item = Html>) -> Html {
    let name = opening.split(' ').next().unwrap_or(opening);
    Html(format!("<{opening}>{}</{name}>\n", Html::from_iter(content).0))
}

/// On a narrow screen each cell stands on a line of its own, after its heading.
fn row(opening: &str, headings: &[&str], cells: impl IntoIterator<Item = impl Display>) -> Html {
    let cell = |(heading, content)| {
        element("td", [element("small", [prose(heading)]), element("span", [text(content)])])
    };
    element(opening, headings.iter().zip(cells).map(cell))
}

fn section(title: impl Display, content: impl IntoIterator<Item = Html>) -> Html {
    element("section", [element("h2", [text(title)])].into_iter().chain(content))
}

fn table(headings: &[&str], rows: impl IntoIterator<Item = Html>) -> Html {
    let headings = headings.iter().map(|heading| element("th", [prose(heading)]));
    element("table", [element("tr class=headings", headings)].into_iter().chain(rows))
}

pub(super) fn page<G: Game>(findings: &Findings, replays: &[(&Path, &Replay)]) -> String {
    let heading = if findings.ok { "h1 class=good" } else { "h1" };
    let mut body = vec![element(heading, [prose(findings.verdict())])];
    body.extend(findings.vote.as_ref().map(vote));
    if let Some(tick) = findings.tick.filter(|_| !findings.fields().is_empty()) {
        let title = format_args!("Fields at tick {}", grouped(tick));
        body.push(fields(title, findings.fields(), [&findings.left, &findings.right]));
    }
    if let Some(Vote { sides, tick, .. }) = &findings.vote {
        for side in
            sides.iter().filter(|it| !it.fields.is_empty() && it.fields != findings.fields())
        {
            let title =
                format_args!("Fields of {} at the vote on tick {}", side.name, grouped(*tick));
            body.push(fields(title, &side.fields, [&sides[0].name, &side.name]));
        }
    }
    if !findings.notes.is_empty() {
        body.push(section("Notes", findings.notes.iter().map(|note| element("p", [prose(note)]))));
    }
    for (path, replay) in replays {
        body.push(section(
            format_args!("Timeline of {}", path.display()),
            timeline(replay, findings),
        ));
        if let Some(tick) = findings.tick {
            let first = findings.last_equal.map_or(tick, |equal| equal.saturating_add(1).min(tick));
            body.push(commands::<G>(replay, Tick::new(first)..=Tick::new(tick)));
        }
    }
    format!(
        "<!doctype html>\n<html lang=en>\n<meta charset=utf-8>\n\
         <meta name=viewport content=\"width=device-width, initial-scale=1\">\n\
         <meta http-equiv=Content-Security-Policy content=\"default-src 'none'; style-src 'unsafe-inline'\">\n\
         {}<style>\n{}</style>\n{}</html>\n",
        element("title", [text(findings.verdict().replace('`', ""))]).0,
        include_str!("page.css"),
        element("main", body).0
    )
}

fn vote(vote: &Vote) -> Html {
    let sides = vote.sides.iter().map(|side| {
        row(if side.upheld { "tr" } else { "tr class=parting" }, &Party::HEADINGS, side.cells())
    });
    let title = format_args!("The vote on tick {} in room {}", grouped(vote.tick), vote.room);
    let note = element("p class=faint", [text("One player stands for all who had the same hash.")]);
    section(title, [table(&Party::HEADINGS, sides), note])
}

fn fields(title: impl Display, fields: &[Difference], [left, right]: [&String; 2]) -> Html {
    let headings = ["field", left, right];
    let rows = fields.iter().map(|field| match field.more() {
        Some(_) => element("tr", [element("td colspan=3 class=faint", [text(field)])]),
        None => row("tr class=field", &headings, [field.path(), field.left(), field.right()]),
    });
    let (count, table) = (fields.len(), table(&headings, rows));
    if count <= FIELDS_UNFOLDED {
        return section(title, [table]);
    }
    let (path, values) = (fields[0].path(), [fields[0].left(), fields[0].right()]);
    let first = format!("{path} is {} for {left}, and {} for {right}", values[0], values[1]);
    let summary = element("summary", [text(format_args!("{count} rows. The first: {first}"))]);
    section(title, [element("details", [summary, table])])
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
        ("agreed", "vote decided"),
        ("lost", "vote lost"),
        ("parting", "where they part"),
    ];
    let legend = keys.map(|(class, meaning)| {
        element("span", [element(&format!("i class={class}"), []), text(meaning)])
    });
    [element("div class=timeline", lanes.chain(axis)), element("p class=legend", legend)]
}

/// The commands of the `suspect` ticks, on one of which the states parted, and a few around them.
fn commands<G: Game>(replay: &Replay, suspect: RangeInclusive<Tick>) -> Html {
    const HEADINGS: [&str; 3] = ["tick", "player", "command"];
    let (first, last) = (*suspect.start(), *suspect.end());
    let near = first - TICKS_AROUND..=last + TICKS_AROUND;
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
    let start = inputs.partition_point(|&(tick, ..)| tick < first);
    let end = inputs.partition_point(|&(tick, ..)| tick <= last);
    let omitted = (end - start).saturating_sub(MAX_COMMANDS_WITHIN);
    let stop =
        if omitted > 0 { end - omitted } else { inputs.len().min(end + MAX_COMMANDS_AROUND) };
    let shown = &inputs[start.saturating_sub(MAX_COMMANDS_AROUND)..stop];
    let rows = shown.iter().map(|(tick, player, command)| {
        let opening = if suspect.contains(tick) { "tr class=parting" } else { "tr" };
        row(opening, &HEADINGS, [&grouped(tick.get()), &player.to_string(), command])
    });
    let faint = |words: String| element("p class=faint", [text(words)]);
    let content = match shown {
        [] => faint(format!("None there, or within {TICKS_AROUND} ticks.")),
        _ => table(&HEADINGS, rows),
    };
    let rest = (omitted > 0).then(|| faint(format!("{omitted} more are not shown.")));
    let title = match first == last {
        true => format!("Commands on tick {}, and around it", grouped(last.get())),
        false => format!(
            "Commands on ticks {} to {}, and around them",
            grouped(first.get()),
            grouped(last.get())
        ),
    };
    section(title, [content].into_iter().chain(rest))
}

fn describe<G: Game>(bytes: &[u8]) -> String {
    let command = describe_command::<G>(bytes).map(|command| command.to_string());
    let mut shown = command.unwrap_or_else(|| format!("(skipped: {bytes:02x?})"));
    if shown.len() > MAX_COMMAND_TEXT {
        shown.replace_range(shown.floor_char_boundary(MAX_COMMAND_TEXT).., "…");
    }
    shown
}
