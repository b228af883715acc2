//! `synctest`: looks for nondeterminism with no network, in this process and against a second one.

use std::fmt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;

use clap::value_parser;
use serde::Serialize;
use tickloom::check::{Comparison, History, Rerun, Symptom, SyncFault, SyncPassed};
use tickloom::check::{SyncTest, SyncTestError};
use tickloom::state::Difference;
use tickloom::{Game, Replay, Tick, limits};
use tickloom_cli_common::files::{self, PendingFile};
use tickloom_cli_common::output::{BAD, Console, GOOD, counted, grouped, hex};
use tickloom_cli_common::{Error, Finding, numbers};
use tickloom_protocol::GameId;

use crate::history::history_here;
use crate::sides::{self, SideRun};
use crate::{Tools, replay, stored};

const DEFAULT_LENGTH: Duration = Duration::from_secs(30);

type Found = Result<SyncPassed, SyncFault>;

/// The flags of `synctest`.
#[derive(Clone, Debug, clap::Args)]
pub struct Synctest {
    /// The number of bots [default: 4, if the game allows]
    #[arg(long, value_name = "N", value_parser = value_parser!(u8).range(1..=limits::SEATS as i64))]
    players: Option<u8>,
    /// How much game time to play [default: 30]
    #[arg(long, value_name = "S", value_parser = numbers::seconds, allow_negative_numbers = true)]
    seconds: Option<Duration>,
    /// Decides the game's and the bots' chances
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
    /// The deepest rollback, in ticks
    #[arg(long, value_name = "N", default_value_t = 8, value_parser = value_parser!(u32).range(1..=600))]
    depth: u32,
    /// Test a replay, or a desync report with its rollbacks, instead of a match between bots
    #[arg(long, value_name = "FILE", conflicts_with_all = ["players", "seconds", "seed", "record"])]
    pub(crate) replay: Option<PathBuf>,
    /// Write the match as a replay, for `history` on another platform
    #[arg(long, value_name = "FILE")]
    record: Option<PathBuf>,
    /// Do not start a second process
    #[arg(long)]
    one_process: bool,
}

impl Synctest {
    pub(crate) fn run<G: Game>(
        &self,
        tools: &Tools<G>,
        console: Console,
    ) -> Result<Finding, Error> {
        let record =
            self.record.as_deref().map(|path| PendingFile::create("replay", path)).transpose()?;
        let (mut found, notes) = match &self.replay {
            Some(path) => self.test_file(tools, path, console)?,
            None => (self.test_bots(tools, console)?, Vec::new()),
        };
        if let Ok(passed) = &found {
            record.map(|file| file.finish(&passed.replay.to_bytes())).transpose()?;
            if !self.one_process
                && let Some(fault) =
                    against_a_second_process(tools, &passed.replay).map_err(|error| {
                        Error::new(format_args!("{error}; `--one-process` goes without"))
                    })?
            {
                found = Err(fault);
            }
        }
        let finding = Finding::fault_unless(found.is_ok());
        match found {
            Ok(passed) => console.result(&Noted { result: Passed::new(&passed, self), notes })?,
            Err(fault) => console.result(&Noted { result: Failed::new(fault), notes })?,
        }
        Ok(finding)
    }

    /// Also says what came of each side's own rollbacks, if the file is a desync report.
    fn test_file<G: Game>(
        &self,
        tools: &Tools<G>,
        path: &Path,
        console: Console,
    ) -> Result<(Found, Vec<String>), Error> {
        let (replay, sides) = stored::read_match(path)?;
        replay::open(tools, &replay, path)?;
        let runs = sides::run_each(tools, &replay, &sides);
        let test = sync_test(tools, replay.last_tick(), console).with_max_rollback(self.depth);
        let found = fault_or_error(test.run_replay(&replay))?.and_then(|passed| {
            sides::first_fault(&runs).map_or(Ok(passed), |(_, fault)| Err(fault))
        });
        Ok((found, runs.iter().map(SideRun::summary).collect()))
    }

    fn test_bots<G: Game>(&self, tools: &Tools<G>, console: Console) -> Result<Found, Error> {
        let usual = [4].into_iter().chain(2..=limits::SEATS as u8).chain([1]);
        let counts = self.players.map_or_else(|| usual.collect(), |players| vec![players]);
        let setup = tools.setup(self.seed, &counts, self.seconds.is_some())?;
        let ticks = GameId::of(&tools.game.info())
            .tick_rate
            .ticks_in(self.seconds.unwrap_or(DEFAULT_LENGTH));
        if ticks == 0 {
            return Err(Error::new("`--seconds` is shorter than one tick"));
        }
        let test = sync_test(tools, Tick::new(ticks), console).with_max_rollback(self.depth);
        let test = test.with_setup(setup).with_ticks(ticks);
        fault_or_error(test.with_command_rate(tools.rate as f32).run(&*tools.bot))
    }
}

/// A sync test that shows its progress toward `last_tick`.
pub(crate) fn sync_test<G: Game>(
    tools: &Tools<G>,
    last_tick: Tick,
    console: Console,
) -> SyncTest<'static, G> {
    let mut progress = console.progress();
    SyncTest::new(tools.game.clone()).with_progress(move |tick| {
        progress.show(tick.get(), last_tick.get(), || format!("tick {}", grouped(tick.get())));
    })
}

pub(crate) fn fault_or_error(result: Result<SyncPassed, SyncTestError>) -> Result<Found, Error> {
    match result {
        Ok(passed) => Ok(Ok(passed)),
        Err(SyncTestError::Fault(fault)) => Ok(Err(fault)),
        Err(error) => Err(Error::new(error)),
    }
}

/// Has another instance of this program play `replay`: first for hashes, then for the fields of the
/// first tick that differs.
pub(crate) fn against_a_second_process<G: Game>(
    tools: &Tools<G>,
    replay: &Replay,
) -> Result<Option<SyncFault>, Error> {
    let folder = tempfile::tempdir()
        .map_err(|error| Error::new(format_args!("no temporary folder: {error}")))?;
    let (input, output) = (folder.path().join("match.tkr"), folder.path().join("history.txt"));
    PendingFile::create("replay", &input)?.finish(&replay.to_bytes())?;

    let compare = |flag: &str, from: Tick| -> Result<Comparison, Error> {
        let to = if flag == "--states" { from } else { replay.last_tick() };
        let there = history_there(&input, flag, &output, from, to)?;
        let playback = replay::open(tools, replay, &input)?;
        let here = history_here(playback, &tools.game.info(), there.kind(), there.ticks());
        here.ok_or_else(|| Error::new("the two processes share no tick"))?
            .compare(&there)
            .map_err(Error::new)
    };
    let Some(tick) = compare("--hashes", replay.first_tick())?.parts_at else { return Ok(None) };
    let fields = compare("--states", tick)?.fields;
    Ok(Some(SyncFault::new(tick, Symptom::Differs(vec![Rerun::SecondProcess]), fields)))
}

fn history_there(
    input: &Path,
    flag: &str,
    output: &Path,
    from: Tick,
    to: Tick,
) -> Result<History, Error> {
    let failed =
        |cause: &dyn fmt::Display| Error::new(format_args!("the second process failed: {cause}"));
    let ended = std::env::current_exe().and_then(|program| {
        let mut command = Command::new(program);
        command.arg("history").arg(input).arg(flag).arg(output);
        command.args(["--json", "--from", &from.to_string(), "--to", &to.to_string()]);
        command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::inherit()).status()
    });
    match ended.map_err(|error| failed(&error))? {
        status if status.success() => {
            History::from_bytes(&files::read("history", output)?).map_err(|error| failed(&error))
        }
        status => Err(failed(&status)),
    }
}

/// A result, and then a line for each note.
#[derive(Serialize)]
struct Noted<T> {
    #[serde(flatten)]
    result: T,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    notes: Vec<String>,
}

impl<T: fmt::Display> fmt::Display for Noted<T> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.result.fmt(out)?;
        self.notes.iter().try_for_each(|note| write!(out, "\n{note}"))
    }
}

#[derive(Serialize)]
struct Passed {
    ok: bool,
    ticks: u32,
    hash: String,
    commands: u64,
    steps: u64,
    depth: u32,
    second_process: bool,
}

impl Passed {
    fn new(passed: &SyncPassed, flags: &Synctest) -> Self {
        Self {
            ok: true,
            ticks: passed.last_tick.get(),
            hash: hex(passed.hash),
            commands: passed.commands as u64,
            steps: passed.steps,
            depth: flags.depth,
            second_process: !flags.one_process,
        }
    }
}

impl fmt::Display for Passed {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (ticks, commands) = (counted(self.ticks, "tick"), counted(self.commands, "command"));
        writeln!(out, "{GOOD}In sync.{GOOD:#} {ticks} with {commands} lead to {}.", self.hash)?;
        let (depth, steps) = (counted(self.depth, "tick"), counted(self.steps, "step"));
        write!(
            out,
            "Rollbacks of up to {depth}, decoded states and a fresh run agreed, over {steps}."
        )?;
        if self.second_process { write!(out, " So did a second process.") } else { Ok(()) }
    }
}

#[derive(Serialize)]
struct Failed {
    ok: bool,
    tick: u32,
    fields: Vec<Difference>,
    symptom: String,
    cause: &'static str,
    #[serde(skip)]
    fault: SyncFault,
}

impl Failed {
    fn new(fault: SyncFault) -> Self {
        let (symptom, cause) = (fault.symptom.to_string(), fault.symptom.likely_cause());
        Self {
            ok: false,
            tick: fault.tick.get(),
            fields: fault.fields.clone(),
            symptom,
            cause,
            fault,
        }
    }
}

impl fmt::Display for Failed {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{BAD}Not deterministic.{BAD:#}\n{}", self.fault)
    }
}

#[cfg(doctest)]
#[doc = include_str!("../../../docs/desyncs.md")]
struct Manual;
