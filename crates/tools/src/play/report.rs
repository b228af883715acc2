//! The report on a match: what its log says, beside what each client says of itself.

use std::fmt;

use serde::Serialize;
use tickloom::{Client, Ending, Game, PlayerId, Presence, Replay, Stats, Status};
use tickloom_cli_common::Finding;
use tickloom_cli_common::output::{BAD, FAINT, GOOD, STRONG, Table, counted, grouped, hex, plain};
use tickloom_protocol::log::{Basis, Summary};

use crate::wording::{Incident, Standing, describe_result, incidents};

const MAX_INCIDENTS_SHOWN: usize = 16;

/// A client's own account, when its part is over.
pub(crate) struct Exit {
    player: Option<PlayerId>,
    status: Status,
    /// Of the final state of its own simulation. The tick is part of what is hashed.
    hash: Option<u64>,
    stats: Stats,
    incidents: Vec<Incident>,
}

impl Exit {
    pub(crate) fn of<G: Game>(client: &Client<G>, incidents: &[Incident]) -> Self {
        Self {
            player: client.player(),
            status: client.status().clone(),
            hash: client.final_hash().map(|(_, hash)| hash),
            stats: client.stats(),
            incidents: incidents.to_vec(),
        }
    }
}

#[derive(Serialize)]
pub(crate) struct Report {
    in_sync: bool,
    ticks: u32,
    /// The final hash, unless those who finished hold different ones.
    hash: Option<String>,
    disputed: bool,
    votes_agreed: u64,
    votes_unchecked: u64,
    ending: Option<String>,
    /// The referee's own final hash.
    #[serde(skip_serializing_if = "Option::is_none")]
    referee_hash: Option<String>,
    players: Vec<Row>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(super) desync_reports: Vec<String>,
    #[serde(skip)]
    comparison: Comparison,
    #[serde(skip)]
    result: Option<String>,
    #[serde(skip)]
    incidents: Vec<Incident>,
}

/// What came of comparing the final states.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Comparison {
    /// This many simulations ended in the same state.
    Equal(usize),
    /// A lone bot's state is the one that the vote agreed on.
    Upheld,
    Different,
    /// There were not two to compare.
    Impossible,
    /// A lone bot was thrown out.
    Evicted,
}

#[derive(Serialize)]
struct Row {
    player: u8,
    status: Standing,
    hash: Option<String>,
    rank: Option<u8>,
    commands_sent: u64,
    commands_applied: u64,
    commands_moved: u64,
    /// Other players' commands that came on a direct link first.
    commands_guessed: u64,
    rollbacks: u64,
    max_rollback_depth: u32,
    ticks_resimulated: u64,
    ticks_stalled: u64,
    heals: u64,
    connections: u64,
    bytes_up: u64,
    bytes_down: u64,
    /// Why it did not finish, if the log does not say.
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<String>,
}

impl Row {
    fn new(player: PlayerId, exit: &Exit, summary: &Summary, replay: &Replay) -> Self {
        let (totals, stats) = (&summary.seats[player.index()], &exit.stats);
        let (status, error) = match (totals.departure.map(Standing::after), &exit.status) {
            (Some(status), _) => (status, None),
            (None, Status::Ended) => (Standing::Finished, None),
            (None, Status::Removed(Presence::Evicted(_))) => (Standing::Evicted, None),
            (None, Status::Removed(_)) => (Standing::Left, None),
            (None, Status::Failed(failure)) => (Standing::Left, Some(failure.to_string())),
            (None, stuck) => (Standing::Left, Some(format!("it was still {stuck}"))),
        };
        let outcome = replay.result().and_then(|result| result.outcome.as_ref());
        Self {
            player: player.get(),
            status,
            hash: exit.hash.filter(|_| status == Standing::Finished).map(hex),
            rank: outcome.map(|outcome| outcome.rank(player)),
            commands_sent: stats.commands_sent,
            commands_applied: totals.commands,
            commands_moved: stats.commands_moved,
            commands_guessed: stats.commands_guessed,
            rollbacks: stats.rollbacks,
            max_rollback_depth: stats.max_rollback_depth,
            ticks_resimulated: stats.ticks_resimulated,
            ticks_stalled: stats.ticks_stalled,
            heals: stats.heals,
            connections: stats.connections,
            bytes_up: stats.bytes_up,
            bytes_down: stats.bytes_down,
            error,
        }
    }
}

impl Report {
    /// The report on a whole match, from the relay's log.
    pub(super) fn of_match(replay: &Replay, players: Vec<Exit>, referee: Option<Exit>) -> Self {
        let mut report = Self::new(replay, &Summary::from(replay), &players);
        report.players.sort_by_key(|row| row.player);
        report.referee_hash = referee.and_then(|referee| referee.hash).map(hex);
        let hashes = report.players.iter().map(|row| &row.hash).chain([&report.referee_hash]);
        let hashes: Vec<_> = hashes.flatten().cloned().collect();
        let comparison = match hashes.len() {
            0 | 1 => Comparison::Impossible,
            count if hashes.iter().all(|hash| *hash == hashes[0]) => Comparison::Equal(count),
            _ => Comparison::Different,
        };
        report.hash = hashes.into_iter().next().filter(|_| comparison != Comparison::Different);
        report.with(comparison)
    }

    /// The report of one bot, from the part of the log that it has read. It knows of the others'
    /// states only by the votes.
    pub(crate) fn of_bot(replay: &Replay, exit: Exit) -> Self {
        let (summary, own_hash) = (Summary::from(replay), exit.hash);
        let read_back = exit.stats.commands_applied;
        let mut report = Self::new(replay, &summary, &[exit]);
        report.hash = own_hash.map(hex);
        for row in &mut report.players {
            // After a restart, the log also holds commands of the process before.
            row.commands_applied = row.commands_applied.min(read_back);
        }
        let is_evicted = report.players.iter().any(|row| row.status == Standing::Evicted);
        let comparison =
            match own_hash.zip(summary.last_agreed) {
                _ if is_evicted => Comparison::Evicted,
                _ if report.disputed => Comparison::Different,
                Some((_, agreed)) if agreed.basis == Basis::Alone => Comparison::Impossible,
                Some((own, agreed)) if agreed.tick == replay.last_tick() => {
                    if own == agreed.hash.0 { Comparison::Upheld } else { Comparison::Different }
                }
                // A forfeit falls between votes, and a client ends only once it holds the agreed state.
                Some((_, agreed)) if agreed.basis == Basis::Referee => Comparison::Upheld,
                _ => Comparison::Impossible,
            };
        report.with(comparison)
    }

    fn new(replay: &Replay, summary: &Summary, players: &[Exit]) -> Self {
        let own = players.iter().flat_map(|exit| &exit.incidents);
        let mut incidents: Vec<_> = incidents(replay).chain(own.cloned()).collect();
        incidents.sort_by_key(|incident| incident.tick);
        let row = |exit: &Exit| Some(Row::new(exit.player?, exit, summary, replay));
        let ending = replay.result().map(|result| result.ending);
        Self {
            in_sync: false,
            ticks: replay.last_tick().get(),
            hash: None,
            disputed: ending == Some(Ending::Disputed),
            votes_agreed: summary.votes_agreed,
            votes_unchecked: summary.votes_unchecked,
            ending: ending.map(|ending| ending.to_string()),
            referee_hash: None,
            players: players.iter().filter_map(row).collect(),
            desync_reports: Vec::new(),
            comparison: Comparison::Impossible,
            result: replay.result().map(|result| describe_result(result, replay.setup())),
            incidents,
        }
    }

    fn with(self, comparison: Comparison) -> Self {
        let in_sync = matches!(comparison, Comparison::Equal(_) | Comparison::Upheld);
        Self { in_sync, comparison, ..self }
    }

    pub(crate) fn finding(&self) -> Finding {
        let has_parted = matches!(self.comparison, Comparison::Different | Comparison::Evicted);
        let has_failed = self.players.iter().any(|row| row.error.is_some());
        Finding::fault_unless(!has_parted && !has_failed && !self.disputed)
    }

    /// The main figures, within 80 columns.
    fn table(&self) -> Table {
        let mut table =
            Table::new("player status commands moved rollbacks stalled heals kB hash".split(' '));
        for row in &self.players {
            let commands = format!("{}/{}", row.commands_applied, row.commands_sent);
            let kilobytes = (row.bytes_up + row.bytes_down).div_ceil(1_000);
            let counts =
                [row.commands_moved, row.rollbacks, row.ticks_stalled, row.heals, kilobytes];
            // Enough of it to tell two apart.
            let hash = row.hash.as_ref().map_or(String::new(), |hash| format!("{hash:.6}…"));
            let cells = [row.player.to_string(), row.status.name().into(), commands];
            table.row(cells.into_iter().chain(counts.map(grouped)).chain([hash]));
        }
        table
    }

    fn write_verdict(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (ticks, hash) = (counted(self.ticks, "tick"), self.hash.as_deref().unwrap_or_default());
        let votes = counted(self.votes_agreed, "vote");
        match self.comparison {
            Comparison::Equal(count) => write!(
                formatter,
                "{GOOD}In sync.{GOOD:#} {count} simulations reach {hash} after {ticks} and {votes}."
            ),
            Comparison::Upheld => write!(
                formatter,
                "{GOOD}In sync.{GOOD:#} It reaches the agreed {hash} after {ticks} and {votes}."
            ),
            Comparison::Different => {
                write!(formatter, "{BAD}Out of sync.{BAD:#} After {ticks} the states differ.")
            }
            Comparison::Evicted => {
                write!(formatter, "{BAD}Evicted.{BAD:#} The relay removed this player.")
            }
            Comparison::Impossible => write!(
                formatter,
                "{STRONG}Not compared.{STRONG:#} After {ticks} there were not two final states."
            ),
        }
    }
}

impl fmt::Display for Report {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        for Incident { tick, player, text } in self.incidents.iter().take(MAX_INCIDENTS_SHOWN) {
            let (tick, player) = (grouped(tick.get()), player.get());
            writeln!(formatter, "{FAINT}tick {tick}:{FAINT:#} player {player} {text}")?;
        }
        if let Some(more @ 1..) = self.incidents.len().checked_sub(MAX_INCIDENTS_SHOWN) {
            writeln!(formatter, "{FAINT}and {more} more{FAINT:#}")?;
        }
        let gap = if self.incidents.is_empty() { "" } else { "\n" };
        writeln!(formatter, "{gap}{}\n", self.table())?;
        for (row, error) in self.players.iter().filter_map(|row| Some((row, row.error.as_ref()?))) {
            writeln!(formatter, "{BAD}Player {} failed:{BAD:#} {}", row.player, plain(error))?;
        }
        for row in self.players.iter().filter(|row| row.commands_applied < row.commands_sent) {
            let lost = counted(row.commands_sent - row.commands_applied, "command");
            writeln!(formatter, "{lost} of player {} did not reach the match.", row.player)?;
        }
        for path in &self.desync_reports {
            writeln!(formatter, "A desync report is in {}", plain(path))?;
        }
        if let Some(result) = &self.result {
            writeln!(formatter, "{result}")?;
        }
        self.write_verdict(formatter)
    }
}
