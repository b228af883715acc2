//! Compares the sides of a desync report, and looks for the first tick that went wrong.

use std::path::Path;

use tickloom::check::{Playback, Symptom, SyncFault};
use tickloom::state::Difference;
use tickloom::{Game, State, Tick, state};
use tickloom_cli_common::Error;
use tickloom_cli_common::output::{Console, grouped, hex};
use tickloom_protocol::log::Entry;
use tickloom_protocol::{DesyncReport, ReplayLog, Side};

use super::findings::{Findings, Party, Vote};
use super::pairs::agreed_hashes;
use crate::sides::{self, SideRun, name};
use crate::synctest::{against_a_second_process, fault_or_error, sync_test};
use crate::{Tools, replay};

pub(super) fn examine<G: Game>(
    tools: &Tools<G>,
    report: &DesyncReport,
    path: &Path,
    console: Console,
) -> Result<Findings, Error> {
    let mut own = replay::open(tools, &report.replay, path)?;
    own.seek(report.vote);
    let mut findings = compare_sides(tools, report, &own);
    let (alike, suspects): (Vec<_>, Vec<_>) =
        report.sides.iter().partition(|side| side.ballot.hash.0 == own.hash());
    let runs = sides::run_each(tools, &report.replay, suspects);
    findings.notes.extend(runs.iter().map(SideRun::summary));

    // The sync test comes first, since its several runs tell more about the cause.
    if let Some(fault) = repeating_fault(tools, report, console, &mut findings.notes)? {
        narrow(&mut findings, fault);
    } else if let Some((side, fault)) = sides::first_fault(&runs) {
        narrow(&mut findings, fault);
        findings.right = format!("a run with the rollbacks of {}", name(side));
    } else {
        findings.notes.extend(advice(&alike, &runs));
    }
    Ok(findings)
}

fn compare_sides<G: Game>(tools: &Tools<G>, report: &DesyncReport, own: &Playback<G>) -> Findings {
    let mut findings = Findings::default();
    let mut sides: Vec<&Side> = report.sides.iter().collect();
    // A referee and the players that it upheld are two sides with one state.
    if let Some(dissenter) = sides.iter().position(|side| side.ballot != sides[0].ballot) {
        sides.swap(1, dissenter);
    }
    let mut state_of = |side: &Side| {
        let mut state = tools.game.start(report.replay.setup());
        let problem = match side.state.as_ref().map(|bytes| state::decode(bytes, &mut state)) {
            Some(Ok(_)) => return Some(state),
            _ if side.ballot.hash.0 == own.hash() => return Some(own.state().copy()),
            Some(Err(error)) => error.to_string(),
            None => "the report does not hold it".into(),
        };
        findings.notes.push(format!("The state of {} is unknown: {problem}.", name(side)));
        None
    };
    let states: Vec<_> = sides.iter().map(|side| state_of(side)).collect();
    let against_first =
        |other: usize| Some(state::diff(states[0].as_ref()?, states.get(other)?.as_ref()?));
    let fields = if sides.len() > 1 { against_first(1).unwrap_or_default() } else { Vec::new() };

    if let [left, right, others @ ..] = &sides[..] {
        (findings.left, findings.right) = (name(left), name(right));
        let (a, b) = (&left.ballot, &right.ballot);
        if a.tick != b.tick || a.outcome != b.outcome {
            findings.notes.push(format!(
                "They differ on how the game ends: {:?} at tick {} here, and {:?} at tick {} there.",
                a.outcome, a.tick, b.outcome, b.tick
            ));
        }
        for (side, position) in others.iter().zip(2..) {
            if let Some(first) = against_first(position).unwrap_or_default().first() {
                let (path, here, there) = (first.path(), first.left(), first.right());
                findings.notes.push(format!(
                    "At the vote, {path} is {here} for {} and {there} for {}.",
                    name(left),
                    name(side)
                ));
            }
        }
    }
    // A majority may have agreed before, but only a vote that nobody lost shows all sides equal.
    let lost = |tick| report.replay.entries().any(|entry| is_dissent_on(&entry, tick));
    let agreed = agreed_hashes(&report.replay)
        .into_keys()
        .rev()
        .find(|&tick| tick < report.vote && !lost(tick));
    findings.last_equal = Some(agreed.unwrap_or(report.replay.first_tick()).get());
    findings.part_at(report.vote, fields.clone());
    let sides = sides.into_iter().zip(0..);
    let sides =
        sides.map(|(side, at)| party(side, against_first(at).unwrap_or_default())).collect();
    findings.vote =
        Some(Vote { room: report.room.clone(), tick: report.vote.get(), sides, fields });
    findings
}

fn is_dissent_on(entry: &Entry<'_>, vote: Tick) -> bool {
    matches!(entry, Entry::Dissent { tick, .. } if *tick == vote)
}

/// Runs the sync test on the match's own commands.
fn repeating_fault<G: Game>(
    tools: &Tools<G>,
    report: &DesyncReport,
    console: Console,
    notes: &mut Vec<String>,
) -> Result<Option<SyncFault>, Error> {
    let test = sync_test(tools, report.replay.last_tick(), console);
    let fault = match fault_or_error(test.run_replay(&report.replay))? {
        Err(fault) => Some(fault),
        Ok(_) => against_a_second_process(tools, &report.replay).unwrap_or_else(|error| {
            notes.push(format!("Only one process was tried, since {error}."));
            None
        }),
    };
    Ok(fault.filter(|fault| fault.tick <= report.vote))
}

fn narrow(findings: &mut Findings, fault: SyncFault) {
    let (symptom, cause) = (&fault.symptom, fault.symptom.likely_cause());
    if let Symptom::Differs(runs) = symptom {
        findings.notes.push(format!("The fault repeats in this build. Likely cause: {cause}."));
        findings.left = "a straight run of the log".into();
        findings.right = runs.first().map(ToString::to_string).unwrap_or_default();
        findings.last_equal = fault.tick.get().checked_sub(1);
        findings.part_at(fault.tick, fault.fields);
    } else {
        let place =
            fault.fields.first().map(|field| format!(" at {}", field.path())).unwrap_or_default();
        let tick = grouped(fault.tick.get());
        findings.notes.push(format!("On tick {tick}, {symptom}{place}. Likely cause: {cause}."));
    }
}

/// What is left to try when nothing in this build goes wrong. `alike` are the sides that it agrees
/// with, and `runs` are of the others.
fn advice(alike: &[&Side], runs: &[SideRun<'_>]) -> [String; 3] {
    let alike: Vec<_> = alike.iter().map(|side| name(side)).collect();
    let alike = if alike.is_empty() { "no side".into() } else { alike.join(" and ") };
    let remaining = if runs.iter().all(SideRun::rules_out_rollbacks) {
        "If that finds no more, the state was probably changed from outside."
    } else {
        "A rollback that was not run may be the cause as well. `synctest --replay REPORT --depth 32` \
         tries deeper ones, though with no mispredicted commands."
    };
    [
        format!("The fault does not repeat in this build, which agrees with {alike}."),
        "If another build or platform is suspect, run `history REPORT --hashes FILE` there, and \
         `diff REPORT FILE` here."
            .into(),
        remaining.into(),
    ]
}

fn party(side: &Side, fields: Vec<Difference>) -> Party {
    Party {
        name: name(side),
        hash: hex(side.ballot.hash.0),
        upheld: side.upheld,
        platform: side.device.platform.clone(),
        build: side.device.build.clone(),
        fingerprint: hex(side.device.fingerprint),
        fields,
    }
}
