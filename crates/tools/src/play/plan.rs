//! All that `demo` and `sim` share: the description of a match, and what is made of its outcome.

use std::path::PathBuf;
use std::time::Duration;

use tickloom::{Game, Join, Mode, PlayerId, Replay};
use tickloom_cli_common::files::{PendingFile, unwritable};
use tickloom_cli_common::output::{Console, FAINT, STRONG, counted, plain};
use tickloom_cli_common::traffic::TrafficArgs;
use tickloom_cli_common::{Error, Finding};
use tickloom_protocol::{DesyncReport, GameId};

use super::{Exit, FaultArgs, LinkArgs, Part, Report, TermsArgs};
use crate::Tools;

const USUAL_PLAYERS: u8 = 4;
/// How long a player may take to get its seat.
pub(super) const SEATING_TIME: Duration = Duration::from_secs(60);
/// How long after the last tick the last vote and the last heal may take.
const CLOSING_TIME: Duration = Duration::from_secs(90);

#[derive(Clone, Debug, clap::Args)]
#[command(about = None, long_about = None)]
pub(crate) struct MatchArgs {
    /// Write the replay
    #[arg(long, value_name = "FILE")]
    record: Option<PathBuf>,

    /// Keep the report of each desync in this folder, for `diff`
    #[arg(long, value_name = "DIR")]
    reports: Option<PathBuf>,

    #[command(flatten)]
    pub(super) terms: TermsArgs,

    /// Attach a referee, which settles a vote that has no majority
    #[arg(long)]
    referee: bool,

    #[command(flatten)]
    traffic: TrafficArgs,

    #[command(flatten)]
    link: LinkArgs,

    #[command(flatten)]
    faults: FaultArgs,
}

/// A match whose flags and files have been checked.
pub(super) struct Plan {
    pub(super) seed: u64,
    /// What each player joins with, in any room.
    pub(super) join: Join,
    /// Those who are there from the start, in the order of their seats.
    pub(super) parts: Vec<Part>,
    /// Those who drop in, the earliest first.
    pub(super) latecomers: Vec<Latecomer>,
    pub(super) has_referee: bool,
    pub(super) ticks: u32,
    /// How long after its start the match is over, even if it waits all that its rules allow.
    pub(super) patience: Duration,
    /// Whether nothing was asked for that could trouble the match.
    pub(super) is_calm: bool,
    headline: String,
    record: Option<PendingFile>,
    reports: Option<PathBuf>,
}

#[derive(Clone)]
pub(super) struct Latecomer {
    /// The time since the match began.
    pub(super) at: Duration,
    pub(super) join: Join,
    pub(super) part: Part,
}

/// What is left when a match is over.
pub(super) struct Aftermath {
    /// The relay's own log.
    pub(super) replay: Replay,
    pub(super) players: Vec<Exit>,
    pub(super) referee: Option<Exit>,
    pub(super) desyncs: Vec<DesyncReport>,
}

impl Plan {
    pub(super) fn new<G: Game>(args: &MatchArgs, tools: &Tools<G>) -> Result<Self, Error> {
        let (info, seed) = (tools.game.info(), args.terms.seed);
        let (setup, rules) = args.terms.resolve(tools, USUAL_PLAYERS)?;
        let last_tick = rules.last_tick.unwrap_or_default();
        let length = GameId::of(&info).tick_rate.time_of(last_tick);
        let players: Vec<_> = setup.required_players().collect();
        args.faults.check(&players, length)?;

        let traffic = args.traffic.load(tools.rate)?;
        let part =
            |link| Part { seed, traffic: traffic.clone(), link, faults: args.faults.clone() };
        let mut parts = vec![part(args.link.ordinary()); players.len().saturating_sub(1)];
        parts.push(part(args.link.traced()?));
        let setup = args.faults.open_seats(&*tools.game, setup)?;

        let network = args.link.describe();
        let headline = format!(
            "{STRONG}{}{STRONG:#}: {} for {} s, {}, {}",
            plain(info.name()),
            counted(parts.len() as u64, "bot"),
            length.as_millis() as f64 / 1e3,
            if rules.mode == Mode::Rollback { "rollback" } else { "lockstep" },
            network.as_deref().unwrap_or("a perfect network"),
        );
        if let Some(folder) = &args.reports {
            std::fs::create_dir_all(folder).map_err(|error| unwritable("folder", folder, error))?;
        }
        let waits = rules.allowance * parts.len() as u32 + args.faults.outage_seconds;
        let (parts, latecomers) = split_off_latecomers(players.into_iter().zip(parts), length);
        Ok(Self {
            seed,
            join: Join::player().or_create(setup).rules(rules),
            parts,
            latecomers,
            has_referee: args.referee || args.terms.always_referee,
            ticks: last_tick.get(),
            patience: length + waits + CLOSING_TIME,
            is_calm: network.is_none() && args.faults.is_empty(),
            headline,
            record: args.record.as_ref().map(|it| PendingFile::create("replay", it)).transpose()?,
            reports: args.reports.clone(),
        })
    }

    /// Says what is about to be played, and `how`.
    pub(super) fn announce(&self, console: Console, how: &str) -> Result<(), Error> {
        console.line(format_args!("{}\n{FAINT}{how}{FAINT:#}\n", self.headline))
    }

    /// Writes the files and prints the report.
    pub(super) fn conclude(self, aftermath: Aftermath, console: Console) -> Result<Finding, Error> {
        let Aftermath { replay, players, referee, desyncs } = aftermath;
        let mut report = Report::of_match(&replay, players, referee);
        // The match is reported even if its files cannot be written.
        let saved = self.save(&replay, &desyncs, &mut report.desync_reports);
        console.result(&report)?;
        saved.map(|()| report.finding())
    }

    fn save(
        self,
        replay: &Replay,
        desyncs: &[DesyncReport],
        paths: &mut Vec<String>,
    ) -> Result<(), Error> {
        if let Some(file) = self.record {
            file.finish(&replay.to_bytes())?;
        }
        let Some(folder) = self.reports else { return Ok(()) };
        for desync in desyncs {
            let name = |copy| match copy {
                1 => format!("desync-{}.tkd", desync.vote.get()),
                _ => format!("desync-{}-{copy}.tkd", desync.vote.get()),
            };
            let free = (1_u64..).map(|copy| folder.join(name(copy))).find(|path| !path.exists());
            let path = free.expect("a folder does not hold every name");
            PendingFile::create("desync report", &path)?.finish(&desync.to_bytes())?;
            paths.push(path.display().to_string());
        }
        Ok(())
    }
}

fn split_off_latecomers(
    all: impl Iterator<Item = (PlayerId, Part)>,
    length: Duration,
) -> (Vec<Part>, Vec<Latecomer>) {
    let (mut parts, mut latecomers) = (Vec::new(), Vec::new());
    for (seat, part) in all {
        match part.faults.arrival_of(seat, length) {
            Some(at) => latecomers.push(Latecomer { at, join: Join::player().seat(seat), part }),
            None => parts.push(part),
        }
    }
    latecomers.sort_by_key(|latecomer| latecomer.at);
    (parts, latecomers)
}

/// The error for a link so bad that its player never enters the room.
pub(super) fn unseated(index: usize) -> Error {
    Error::new(format_args!(
        "player {index} got no seat in {} s: its link lets too little through",
        SEATING_TIME.as_secs()
    ))
}
