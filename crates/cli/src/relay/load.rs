//! `load`: puts many players on a relay for a while, and reports what they saw.

use std::fs;
use std::path::PathBuf;
use std::time::Duration;

use tickloom::{GameInfo, PlayerId, Rng};
use tickloom_cli_common::output::{BAD, Console, GOOD, Table, grouped};
use tickloom_cli_common::traffic::TrafficArgs;
use tickloom_cli_common::{Error, Finding, numbers};
use tickloom_load::{Plan, Report, Target, Traffic, Usage};

use super::keys;

const DEFAULT_RATE: f64 = 2.0;
/// Rooms start at random places in this much traffic.
const TRACK_LENGTH: Duration = Duration::from_secs(20 * 60);
const MAX_TRACK_COMMANDS: usize = 1 << 20;

#[derive(clap::Args)]
pub(crate) struct Load {
    /// The URL that the relay printed. Load only a relay that is yours
    url: String,

    /// How many players connect, rounded up to whole rooms
    #[arg(long, visible_alias = "players", value_name = "N", default_value_t = 100)]
    connections: usize,

    /// The players in each room
    #[arg(long, value_name = "N", default_value_t = 4)]
    room_size: u8,

    /// How long they give commands, once all are in
    #[arg(long, value_name = "S", default_value = "10", value_parser = numbers::seconds)]
    seconds: Duration,

    #[command(flatten)]
    traffic: TrafficArgs,

    /// Add this round trip to every player's path
    #[arg(long, value_name = "MS", default_value = "0", value_parser = numbers::milliseconds)]
    rtt: Duration,

    /// Read the relay's CPU and memory from its metrics [default: from its process, on loopback]
    #[arg(long, value_name = "ADDR")]
    metrics: Option<String>,

    /// The relay's key, to mint tokens with [default: the one in TICKLOOM_KEY, if any]
    #[arg(long, env = "TICKLOOM_KEY_FILE", value_name = "FILE")]
    key_file: Option<PathBuf>,
}

impl Load {
    pub(super) fn run(self, game: &GameInfo, console: Console) -> Result<Finding, Error> {
        let mut plan = Plan::new(game.clone());
        (plan.players, plan.room_size) = (self.connections, self.room_size);
        (plan.duration, plan.round_trip) = (self.seconds, self.rtt);
        plan.traffic = self.tracks()?;
        plan.token_key = keys::token_keys(self.key_file.as_slice())?.pop();

        let address = Target::new(&self.url).map_err(Error::new)?.address();
        let process = address.ip().is_loopback().then(|| owner_of_port(address.port())).flatten();
        let usage = || match &self.metrics {
            Some(address) => tickloom_load::scrape_usage(address),
            None => Usage::of_process(process?),
        };
        if let Some(address) = self.metrics.as_ref().filter(|_| usage().is_none()) {
            return Err(Error::new(format_args!("{address} serves no CPU time at /metrics")));
        }

        let mut progress = console.progress();
        let show = |step: &str, done, total| {
            progress.show(done, total, || format!("{done} of {total} {step}"))
        };
        let report = tickloom_load::run(&self.url, &plan, usage, show).map_err(Error::new)?;
        drop(progress);
        console.line(describe(&report))?;
        console.is_json().then(|| console.json(&report)).transpose()?;
        Ok(Finding::fault_unless(report.ok))
    }

    fn tracks(&self) -> Result<Traffic, Error> {
        let traffic = self.traffic.load(DEFAULT_RATE)?;
        let track = |seat| {
            let cues = traffic.cues(PlayerId::new(seat), Rng::new(seat.into()));
            let cues = cues.take(MAX_TRACK_COMMANDS).take_while(|cue| cue.at < TRACK_LENGTH);
            cues.map(|cue| (cue.at, cue.bytes)).collect()
        };
        Ok(Traffic::Recorded((0..self.room_size).map(track).collect()))
    }
}

/// The process on this machine that has a UDP port, found as `ss -p` finds it.
fn owner_of_port(port: u16) -> Option<u32> {
    let tables = ["udp", "udp6"].map(|name| fs::read_to_string(format!("/proc/net/{name}")));
    let socket = tables.iter().flatten().flat_map(|table| table.lines()).find_map(|line| {
        let fields: Vec<_> = line.split_whitespace().collect();
        let (local, inode) = (fields.get(1)?, fields.get(9)?);
        local.ends_with(&format!(":{port:04X}")).then(|| PathBuf::from(format!("socket:[{inode}]")))
    })?;
    let mut ids =
        fs::read_dir("/proc").ok()?.filter_map(|it| it.ok()?.file_name().to_str()?.parse().ok());
    ids.find(|id| {
        let mut files = fs::read_dir(format!("/proc/{id}/fd")).into_iter().flatten().flatten();
        files.any(|file| fs::read_link(file.path()).is_ok_and(|target| target == socket))
    })
}

fn describe(report: &Report) -> String {
    let (delay, mut table) = (report.delay_ms, Table::new(["", "measured"]));
    let mut row = |name: &str, value: String| table.row([name.into(), value]);
    row("players", format!("{} for {:.1} s", grouped(report.players as u64), report.seconds));
    row(
        "commands",
        format!("{} given, {} delivered", grouped(report.commands), grouped(report.deliveries)),
    );
    row(
        "delay",
        format!(
            "median {} ms, 99% {} ms, 99.9% {} ms, most {} ms",
            delay.p50, delay.p99, delay.p999, delay.max
        ),
    );
    match report.relay {
        Some(cost) => {
            let per_core = grouped((report.players as f64 / cost.cores.max(1e-3)) as u64);
            let (cores, micros) = (cost.cores, cost.cpu_micros_per_player);
            row(
                "relay CPU",
                format!("{cores:.2} cores, {micros:.0} µs/s a player, {per_core} players a core"),
            );
            row("relay memory", format!("{:.1} KB a player", cost.bytes_per_player as f64 / 1e3));
        }
        None => row("relay CPU", "unknown: give `--metrics ADDR`".into()),
    }
    if let Some(cores) = report.generator_cores {
        row("this process", format!("{cores:.2} cores"));
    }
    let Report { lost, faults, reconnects, .. } = report;
    match report.ok {
        true => format!("{table}\n\n{GOOD}No command was lost.{GOOD:#}"),
        false => {
            format!("{table}\n\n{BAD}{lost} lost, {faults} faults, {reconnects} reconnects.{BAD:#}")
        }
    }
}
