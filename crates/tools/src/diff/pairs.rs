//! Compares two files, each of which is a match's log or a history.

use std::collections::BTreeMap;

use tickloom::check::{History, Playback};
use tickloom::{Game, Replay, Tick, state};
use tickloom_cli_common::Error;
use tickloom_cli_common::output::{Console, grouped, hex};
use tickloom_protocol::ReplayLog;
use tickloom_protocol::log::{Entry, Verdict};

use super::findings::Findings;
use super::{Input, Recording};
use crate::history::history_here;
use crate::{Tools, replay};

pub(super) fn compare<G: Game>(
    tools: &Tools<G>,
    left: &Input<'_>,
    right: &Input<'_>,
    console: Console,
) -> Result<Findings, Error> {
    let name = |input: &Input<'_>| format!("`{}`", input.path.display());
    let mut findings =
        Findings { ok: true, left: name(left), right: name(right), ..Findings::default() };
    let both = format!("{} and {}", findings.left, findings.right);
    let incomparable =
        |why: &dyn std::fmt::Display| Error::new(format_args!("{both} cannot be compared: {why}"));
    let open = |input: &Input<'_>, replay| replay::open(tools, replay, input.path);
    let played = |input, replay, like: &History| {
        let history =
            history_here(open(input, replay)?, &tools.game.info(), like.kind(), like.ticks());
        history.ok_or_else(|| incomparable(&"they have no tick in common"))
    };

    let compared = match (left.content(), right.content()) {
        (Content::Log(a), Content::Log(b)) => {
            replays([a, b], [open(left, a)?, open(right, b)?], &mut findings, console);
            let shares_a_tick = !findings.ok || findings.last_equal.is_some();
            shares_a_tick.then_some(()).ok_or_else(|| "they have no tick in common".into())
        }
        (Content::Log(a), Content::History(b)) => histories(&played(left, a, b)?, b, &mut findings),
        (Content::History(a), Content::Log(b)) => {
            histories(a, &played(right, b, a)?, &mut findings)
        }
        (Content::History(a), Content::History(b)) => histories(a, b, &mut findings),
    };
    compared.map_err(|why| incomparable(&why))?;

    let ends = [left, right].map(Input::last_tick);
    if findings.ok && ends[0] != ends[1] {
        let [left_end, right_end] = ends.map(|tick| grouped(tick.get()));
        findings.notes.push(format!("{both} end at ticks {left_end} and {right_end}."));
    }
    for input in [left, right] {
        if matches!(input.content(), Content::History(history) if history.is_cut()) {
            findings.notes.push(format!("{} ends in the middle of a tick.", name(input)));
        }
    }
    Ok(findings)
}

enum Content<'a> {
    Log(&'a Replay),
    History(&'a History),
}

impl Input<'_> {
    fn content(&self) -> Content<'_> {
        match &self.recording {
            Recording::Replay(replay) => Content::Log(replay),
            Recording::Report(report) => Content::Log(&report.replay),
            Recording::History(history) => Content::History(history),
        }
    }

    fn last_tick(&self) -> Tick {
        match self.content() {
            Content::Log(replay) => replay.last_tick(),
            Content::History(history) => history.ticks().next_back().unwrap_or_default(),
        }
    }
}

fn histories(left: &History, right: &History, findings: &mut Findings) -> Result<(), String> {
    let name =
        |history: &History| history.game().rsplit_once(" v").map(|(name, _)| name.to_owned());
    if name(left) != name(right) {
        return Err(format!("one is of {} and the other of {}", left.game(), right.game()));
    }
    if left.game() != right.game() {
        findings.notes.push(format!(
            "One is of {} and the other of {}.",
            left.game(),
            right.game()
        ));
    }
    let comparison = left.compare(right).map_err(|error| error.to_string())?;
    findings.last_equal = comparison.last_equal.map(Tick::get);
    findings.equal_ticks = Some(comparison.equal_ticks as u64);
    if let Some(tick) = comparison.parts_at {
        if comparison.fields.is_empty() {
            findings.notes.push(format!(
                "To see the fields, run `history REPLAY --states FILE --from {tick} --to {tick}` \
                 with each build, and compare those two files."
            ));
        }
        findings.part_at(tick, comparison.fields);
    }
    Ok(())
}

/// Plays both side by side. Their stored hashes count too: other builds made those.
fn replays<G: Game>(
    logs: [&Replay; 2],
    playbacks: [Playback<G>; 2],
    findings: &mut Findings,
    console: Console,
) {
    let [mut left, mut right] = playbacks;
    let stored = logs.map(agreed_hashes);
    let start = left.tick().max(right.tick());
    let end = logs[0].last_tick().min(logs[1].last_tick());
    left.seek(start);
    right.seek(start);

    let mut progress = console.progress();
    let mut last_common_vote = None;
    while left.tick() == right.tick() {
        let tick = left.tick();
        if left.hash() != right.hash() {
            findings.part_at(tick, state::diff(left.state(), right.state()));
            return findings.notes.push(why_states_differ(logs, tick));
        }
        if let (Some(&here), Some(&there)) = (stored[0].get(&tick), stored[1].get(&tick)) {
            if here != there {
                findings.part_at(tick, Vec::new());
                findings.last_equal = last_common_vote;
                return findings.notes.push(format!(
                    "This build plays both to {}, but their players agreed on {} and {}. Run \
                     `history` with each of the builds that played, and compare those files.",
                    hex(left.hash()),
                    hex(here),
                    hex(there)
                ));
            }
            last_common_vote = Some(tick.get());
        }
        findings.last_equal = Some(tick.get());
        findings.equal_ticks = Some(u64::from(tick.since(start)) + 1);
        progress.show(tick.get(), end.get(), || format!("tick {}", grouped(tick.get())));
        if !(left.step() && right.step()) {
            return;
        }
    }
}

pub(super) fn agreed_hashes(replay: &Replay) -> BTreeMap<Tick, u64> {
    let agreed = replay.entries().filter_map(|entry| match entry {
        Entry::Verdict { tick, verdict: Verdict::Agreed { hash, .. } } => Some((tick, hash.0)),
        _ => None,
    });
    agreed.collect()
}

fn why_states_differ(logs: [&Replay; 2], parting: Tick) -> String {
    if logs[0].setup() != logs[1].setup() {
        return "Their setups differ: the seed, the seats or the options.".into();
    }
    let [left, right] = logs.map(|replay| {
        let inputs = replay.entries().filter_map(|entry| match entry {
            Entry::Command { tick, player, .. } | Entry::Presence { tick, player, .. } => {
                Some((tick, player, entry))
            }
            _ => None,
        });
        // The order of arrival does not matter, and differs from relay to relay.
        let mut inputs: Vec<_> = inputs.filter(|(tick, ..)| *tick <= parting).collect();
        inputs.sort_by_key(|&(tick, player, _)| (tick, player));
        inputs
    });
    let common = left.iter().zip(&right).take_while(|(left, right)| left == right).count();
    let first = [&left, &right].into_iter().filter_map(|inputs| inputs.get(common));
    match first.map(|&(tick, player, _)| (tick, player)).min() {
        Some((tick, player)) => format!("What player {player} did first differs on tick {}.", grouped(tick.get())),
        None if logs[0].header() != logs[1].header() => {
            "Their commands are the same, but not their rules or the state that they resume from.".into()
        }
        None => "Their setups and commands are the same, so the game is not deterministic: run `synctest`.".into(),
    }
}
