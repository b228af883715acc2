//! `replay`: what is in a replay file, and whether this build still plays it the same way.

use std::fmt;
use std::path::{Path, PathBuf};

use serde::Serialize;
use tickloom::check::Playback;
use tickloom::state::Value;
use tickloom::{Game, Mode, Replay, State, Tick};
use tickloom_cli_common::output::{
    BAD, Console, GOOD, STRONG, Table, counted, grouped, hex, plain,
};
use tickloom_cli_common::{Error, Finding, files};
use tickloom_protocol::log::Summary;
use tickloom_protocol::{GameId, ReplayLog};

use crate::Tools;
use crate::wording::{Standing, describe_result};

const INCOMPLETE: &str = "The replay is incomplete: it stops before the match's result.";

/// What to do with a replay.
#[derive(Clone, Debug, clap::Subcommand)]
pub enum Action {
    /// Shows a replay's header and statistics
    Info {
        /// The replay
        file: PathBuf,
    },
    /// Plays a replay again and compares it with its stored hashes and result
    Verify {
        /// The replay
        file: PathBuf,
    },
    /// Prints the state at a tick as JSON
    Dump {
        /// The replay
        file: PathBuf,
        /// The tick [default: the last]
        #[arg(long, value_name = "N")]
        tick: Option<u32>,
    },
}

impl Action {
    pub(crate) fn file(&self) -> &Path {
        let (Self::Info { file } | Self::Verify { file } | Self::Dump { file, .. }) = self;
        file
    }

    pub(crate) fn run<G: Game>(
        &self,
        tools: &Tools<G>,
        console: Console,
    ) -> Result<Finding, Error> {
        let replay = files::read_replay(self.file())?;
        let open = || open(tools, &replay, self.file());
        match *self {
            Self::Info { .. } => console.result(&Info::new(&replay)).map(|()| Finding::AllWell),
            Self::Verify { .. } => verify(open()?, &replay, console),
            Self::Dump { tick, .. } => dump(open()?, &replay, self.file(), tick, console),
        }
    }
}

/// A player for `replay`, or an error that names its file and what differs.
pub(crate) fn open<G: Game>(
    tools: &Tools<G>,
    replay: &Replay,
    path: &Path,
) -> Result<Playback<G>, Error> {
    let (recorded, info) = (&replay.header().game, tools.game.info());
    let problem = if recorded.name != info.name() {
        format!("is for another game, {recorded}; this build plays {}", GameId::of(&info))
    } else if recorded.version != info.version() {
        format!("is for {recorded}; this build plays v{}", info.version())
    } else {
        match Playback::new(tools.game.clone(), replay) {
            // The subcommands go through a match once.
            Ok(playback) => return Ok(playback.with_memory_budget(0)),
            Err(error) => format!("cannot be played: {error}"),
        }
    };
    Err(Error::in_file("replay", path, problem))
}

#[derive(Serialize)]
struct Info {
    game: String,
    version: u32,
    content: Option<String>,
    tick_rate: u32,
    mode: &'static str,
    seed: u64,
    first_tick: u32,
    ticks: u32,
    seconds: f64,
    complete: bool,
    ending: Option<String>,
    /// The last hash that a vote agreed on.
    hash: Option<String>,
    commands: u64,
    votes_agreed: u64,
    votes_unchecked: u64,
    log_bytes: usize,
    players: Vec<SeatInfo>,
    #[serde(skip)]
    result: Option<String>,
}

#[derive(Serialize)]
struct SeatInfo {
    player: u8,
    team: u8,
    status: &'static str,
    rank: Option<u8>,
    commands: u64,
    command_bytes: u64,
    times_away: u64,
    votes_lost: u64,
}

impl Info {
    fn new(replay: &Replay) -> Self {
        let (header, summary) = (replay.header(), Summary::from(replay));
        let outcome = replay.result().and_then(|result| result.outcome.as_ref());
        let seats = header.setup.players().zip(header.setup.seats()).zip(&summary.seats);
        let players = seats.map(|((player, seat), totals)| SeatInfo {
            player: player.get(),
            team: seat.team(),
            status: match totals.departure {
                Some(departure) => Standing::after(departure).name(),
                None if !totals.has_joined => "empty",
                None if replay.result().is_some() => "finished",
                None => "playing",
            },
            rank: outcome.map(|outcome| outcome.rank(player)),
            commands: totals.commands,
            command_bytes: totals.command_bytes,
            times_away: totals.times_away,
            votes_lost: totals.votes_lost,
        });
        let length = replay.last_tick().since(replay.first_tick());
        Self {
            game: header.game.name.clone(),
            version: header.game.version,
            content: header.game.content.map(hex),
            tick_rate: header.rate().0,
            mode: if header.rules.mode == Mode::Rollback { "rollback" } else { "lockstep" },
            seed: header.setup.seed(),
            first_tick: replay.first_tick().get(),
            ticks: replay.last_tick().get(),
            seconds: f64::from(length) / f64::from(header.rate().0),
            complete: replay.result().is_some(),
            ending: replay.result().map(|result| result.ending.to_string()),
            hash: summary.last_agreed.map(|agreement| hex(agreement.hash.0)),
            commands: summary.seats.iter().map(|seat| seat.commands).sum(),
            votes_agreed: summary.votes_agreed,
            votes_unchecked: summary.votes_unchecked,
            log_bytes: replay.log().len(),
            players: players.collect(),
            result: replay.result().map(|result| describe_result(result, &header.setup)),
        }
    }
}

impl fmt::Display for Info {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { version, mode, seed, seconds, tick_rate, .. } = self;
        write!(formatter, "{STRONG}{} v{version}{STRONG:#}", plain(&self.game))?;
        if let Some(content) = &self.content {
            write!(formatter, ", content {content}")?;
        }
        writeln!(formatter, ", {mode}, seed {seed}")?;
        let length = counted(self.ticks - self.first_tick, "tick");
        let log = counted(self.log_bytes as u64, "byte");
        writeln!(formatter, "{seconds:.1} s: {length} at {tick_rate} a second, in {log} of log")?;
        let (agreed, unchecked) = (counted(self.votes_agreed, "vote"), self.votes_unchecked);
        writeln!(formatter, "{agreed} agreed, {unchecked} unchecked\n")?;

        let mut table =
            Table::new(["player", "team", "status", "commands", "bytes", "away", "votes lost"]);
        for seat in &self.players {
            let names = [seat.player.to_string(), seat.team.to_string(), seat.status.into()];
            let counts = [seat.commands, seat.command_bytes, seat.times_away, seat.votes_lost];
            table.row(names.into_iter().chain(counts.map(grouped)));
        }
        write!(formatter, "{table}\n\n{}", self.result.as_deref().unwrap_or(INCOMPLETE))
    }
}

#[derive(Serialize)]
struct Verification {
    ok: bool,
    /// The tick that was reached, and the hash of its state.
    ticks: u32,
    hash: String,
    complete: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    hashes_checked: Option<usize>,
    /// The first tick that differs.
    #[serde(skip_serializing_if = "Option::is_none")]
    tick: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    mismatch: Option<String>,
}

fn verify<G: Game>(
    mut playback: Playback<G>,
    replay: &Replay,
    console: Console,
) -> Result<Finding, Error> {
    let (mut progress, last) = (console.progress(), replay.last_tick().get());
    let verdict = playback.verify_with_progress(move |tick| {
        progress.show(tick.get(), last, || format!("tick {}", grouped(tick.get())));
    });
    console.result(&Verification {
        ok: verdict.is_ok(),
        ticks: playback.tick().get(),
        hash: hex(playback.hash()),
        complete: replay.result().is_some(),
        hashes_checked: verdict.as_ref().ok().copied(),
        tick: verdict.as_ref().err().map(|mismatch| mismatch.tick().get()),
        mismatch: verdict.as_ref().err().map(ToString::to_string),
    })?;
    Ok(Finding::fault_unless(verdict.is_ok()))
}

impl fmt::Display for Verification {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let reached = format!("{} lead to {}", counted(self.ticks, "tick"), self.hash);
        match (&self.mismatch, self.hashes_checked.unwrap_or(0)) {
            (Some(mismatch), _) => write!(formatter, "{BAD}Mismatch{BAD:#} at {mismatch}.")?,
            (None, 0) => write!(formatter, "{reached}, but the replay holds no hash to compare.")?,
            (None, hashes) => write!(
                formatter,
                "{GOOD}Verified.{GOOD:#} {reached}, and match the {} whose hashes it holds.",
                counted(hashes as u64, "state")
            )?,
        }
        if self.complete { Ok(()) } else { write!(formatter, "\n{INCOMPLETE}") }
    }
}

#[derive(Serialize)]
struct Dump {
    tick: u32,
    hash: String,
    state: Value,
}

impl fmt::Display for Dump {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&serde_json::to_string_pretty(self).map_err(|_| fmt::Error)?)
    }
}

fn dump<G: Game>(
    mut playback: Playback<G>,
    replay: &Replay,
    path: &Path,
    tick: Option<u32>,
    console: Console,
) -> Result<Finding, Error> {
    let first = replay.first_tick();
    let out_of_range = |target: Tick, last: Tick| {
        Error::in_file("replay", path, format!("has ticks {first} to {last}, and no tick {target}"))
    };
    let target = tick.map_or(replay.last_tick(), Tick::new);
    if !(first..=replay.last_tick()).contains(&target) {
        return Err(out_of_range(target, replay.last_tick()));
    }
    let mut progress = console.progress();
    while playback.tick() < target && playback.step() {
        let reached = playback.tick().get();
        progress.show(reached, target.get(), || format!("tick {}", grouped(reached)));
    }
    drop(progress);
    if tick.is_some() && playback.tick() < target {
        return Err(out_of_range(target, playback.tick()));
    }
    if replay.result().is_none() {
        console.note(INCOMPLETE);
    }
    let (tick, hash) = (playback.tick().get(), hex(playback.hash()));
    console.result(&Dump { tick, hash, state: playback.state().describe() })?;
    Ok(Finding::AllWell)
}
