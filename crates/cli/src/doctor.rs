//! `doctor`: whether this machine computes as every other does.

use std::env::consts::{ARCH, OS};
use std::fmt;

use serde::Serialize;
use tickloom::math::{self, FingerprintPart};
use tickloom_cli_common::output::{BAD, Console, GOOD, Table, hex};
use tickloom_cli_common::{Error, Finding};

pub(crate) fn run(console: Console) -> Result<Finding, Error> {
    let parts = math::fingerprint_parts();
    // One wrong setting spoils the later parts too, so only the first fault is worth advice.
    let advice = parts.iter().find(|part| !part.is_standard()).map(FingerprintPart::advice);
    let report = Report {
        ok: advice.is_none(),
        fingerprint: hex(math::fingerprint()),
        machine: format!("{ARCH} {OS}"),
        parts: parts.iter().map(Part::new).collect(),
        advice,
    };
    console.result(&report)?;
    Ok(Finding::fault_unless(report.ok))
}

#[derive(Serialize)]
struct Report {
    ok: bool,
    fingerprint: String,
    machine: String,
    parts: Vec<Part>,
    advice: Option<&'static str>,
}

#[derive(Serialize)]
struct Part {
    name: &'static str,
    ok: bool,
    hash: String,
}

impl Part {
    fn new(part: &FingerprintPart) -> Self {
        Self { name: part.name(), ok: part.is_standard(), hash: hex(part.value()) }
    }
}

impl fmt::Display for Report {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut table = Table::new(["part", "result", "hash"]);
        for Part { name, ok, hash } in &self.parts {
            table.row([*name, if *ok { "standard" } else { "DIFFERS" }, hash].map(String::from));
        }
        writeln!(formatter, "Fingerprint {} on {}\n\n{table}\n", self.fingerprint, self.machine)?;
        match self.advice {
            None => write!(formatter, "{GOOD}Standard.{GOOD:#} This machine can stay in sync."),
            Some(advice) => write!(formatter, "{BAD}This machine would desync:{BAD:#} {advice}."),
        }
    }
}
