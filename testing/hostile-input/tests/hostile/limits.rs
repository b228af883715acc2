//! Holds the table of `docs/limits.md` against the code.

use std::fs;
use std::path::Path;
use std::time::Duration;

use tickloom_protocol::Quotas;
use tickloom_protocol::limits::*;

const PAGE: &str = include_str!("../../../../docs/limits.md");

/// A row reads: what | 64 KiB | past it | [`NAME`][label].
struct Row {
    name: &'static str,
    label: &'static str,
    number: u128,
    unit: &'static str,
}

fn rows() -> impl Iterator<Item = Row> {
    let is_row = |line: &&str| line.starts_with("| ") && !line.starts_with("| Limit");
    PAGE.lines().filter(is_row).map(|line| {
        let cells: Vec<_> = line.split('|').map(str::trim).collect();
        let (number, unit) = cells[2].split_once(' ').unwrap_or((cells[2], ""));
        let (name, label) = cells[4].trim_start_matches("[`").split_once("`]").expect(line);
        Row { name, label, number: number.replace(',', "").parse().expect(line), unit }
    })
}

impl Row {
    /// In bytes, in milliseconds, or as a count.
    fn value(&self) -> u128 {
        let scale = match self.unit {
            "KiB" => 1 << 10,
            "MiB" => 1 << 20,
            "s" => 1_000,
            "min" => 60_000,
            "h" => 3_600_000,
            _ => 1,
        };
        self.number * scale
    }
}

/// The text of the file that the page links to as `label`.
fn linked_source(label: &str) -> String {
    let link = PAGE.lines().find_map(|line| line.strip_prefix(label)?.strip_prefix(": "));
    let docs = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../docs");
    fs::read_to_string(docs.join(link.expect(label))).expect(label)
}

/// The protocol's public limits by name, as the compiler has them, in the units of [`Row::value`].
fn public_limits() -> Vec<(&'static str, u128)> {
    macro_rules! named {
        ($convert:expr; $($name:ident)*) => { vec![$((stringify!($name), $convert($name))),*] };
    }
    let Quotas { log_bytes, hello_bytes, snapshot_bytes, report_bytes, lobby_time, .. } =
        Quotas::default();
    let sizes = named!(|size: usize| size as u128;
        SEATS SPECTATORS DATAGRAM_BYTES COMMAND_BYTES CHAT_BYTES NAME_BYTES TOKEN_BYTES
        OPTIONS_BYTES LOADOUT_BYTES OUTCOME_BYTES STATE_BYTES NESTING EMPTY_ITEMS QUEUED_COMMANDS
        QUEUED_COMMAND_BYTES STRIKES PLAYER_NAME_BYTES SUBJECT_BYTES SERVER_COMMANDS SERVER_COMMAND_BYTES
        PEERS SIGNAL_BYTES DIRECT_COMMAND_BYTES log_bytes hello_bytes snapshot_bytes report_bytes);
    let counts = named!(u128::from;
        TICK_RATE COMMANDS_PER_SECOND COMMAND_BYTES_PER_SECOND REQUESTS_PER_SECOND REQUEST_BURST
        GRACE_TICKS PREDICTION_TICKS LOBBY_CHANGES_PER_SECOND MIN_SPEED MAX_SPEED);
    let times = named!(|time: Duration| time.as_millis();
        MATCH_LENGTH AHEAD AWAY_AFTER CONNECTION_IDLE VOTE_WINDOW WITHHOLDING STRIKE_WINDOW REFEREE_OUTAGE
        LOAD_TIME OFFER_TIME AUTO_DELAY lobby_time);
    [sizes, counts, times].concat()
}

/// The first number on the line that gives `name` its value: 16 for `NAME: usize = 16 * 1024`.
fn first_number(name: &str, source: &str) -> Option<u128> {
    let label = format!(" {name}: ");
    source.lines().find_map(|line| {
        let mut words = line.split_once(&label)?.1.split([' ', '(', ')', ',', ';']);
        words.find_map(|word| word.replace('_', "").parse().ok())
    })
}

#[test]
fn every_number_is_the_one_in_the_source() {
    let public = public_limits();
    for row in rows() {
        let name = row.name;
        match public.iter().find(|(public, _)| *public == name) {
            Some(&(_, value)) => assert_eq!(row.value(), value, "{name}"),
            // The others are out of this test's reach, so they are written in the page's units.
            None => {
                let written = first_number(name, &linked_source(row.label));
                assert_eq!(Some(row.number), written, "{name} in {}", row.label);
            }
        }
    }
}

#[test]
fn every_limit_of_the_protocol_has_a_row() {
    let mut count = 0;
    for label in ["[limits]", "[quotas]"] {
        let source = linked_source(label);
        let public = source.lines().filter_map(|line| line.trim_start().strip_prefix("pub "));
        for (name, _) in public.filter_map(|it| it.trim_start_matches("const ").split_once(": ")) {
            assert!(rows().any(|row| (row.name, row.label) == (name, label)), "{name} has no row");
            count += 1;
        }
    }
    assert!(count > 30);
}
