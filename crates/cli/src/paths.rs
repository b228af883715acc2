//! `paths`: solves the problems of a Moving AI scenario, and compares their lengths.

use std::fmt;
use std::path::{Path, PathBuf};
use std::time::Instant;

use serde::Serialize;
use tickloom_cli_common::output::{BAD, Console, GOOD, Table, counted, grouped};
use tickloom_cli_common::{Error, Finding, files};
use tickloom_nav::moving_ai::{self, Problem, ReadError};
use tickloom_nav::{Pathfinder, Size};

/// How far a length may be from the scenario's, which has only six digits.
const TOLERANCE: f64 = 0.01;
/// The most wrong problems that a report lists.
const MAX_LISTED: usize = 10;

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// A map in Moving AI's format, such as Aftershock.map
    map: PathBuf,
    /// Its problems, such as Aftershock.map.scen
    scenarios: PathBuf,
}

pub(crate) fn run(arguments: &Arguments, console: Console) -> Result<Finding, Error> {
    let terrain = read("map", &arguments.map, moving_ai::read_map)?;
    let read_scenario = |text: &str| moving_ai::read_scenario(text, &terrain);
    let problems = read("scenario file", &arguments.scenarios, read_scenario)?;
    if problems.is_empty() {
        return Err(Error::in_file("scenario file", &arguments.scenarios, "holds no problem"));
    }

    let (mut pathfinder, began) = (Pathfinder::new(), Instant::now());
    let solve = |(number, &Problem { from, to, length })| Answer {
        problem: number,
        from: [from.x, from.y],
        to: [to.x, to.y],
        expected: length,
        found: pathfinder.find(&terrain, from, to, Size::One).map(|path| path.cost()),
    };
    let wrong: Vec<_> = (1..).zip(&problems).map(solve).filter(Answer::is_wrong).collect();
    let report = Report {
        ok: wrong.is_empty(),
        problems: problems.len() as u64,
        wrong: wrong.len() as u64,
        seconds: began.elapsed().as_secs_f64(),
        first_wrong: wrong.into_iter().take(MAX_LISTED).collect(),
    };
    console.result(&report)?;
    Ok(Finding::fault_unless(report.ok))
}

fn read<T>(
    kind: &str,
    path: &Path,
    parse: impl FnOnce(&str) -> Result<T, ReadError>,
) -> Result<T, Error> {
    parse(&files::read_text(kind, path)?)
        .map_err(|error| Error::in_file(kind, path, format_args!("has a fault in {error}")))
}

#[derive(Serialize)]
struct Report {
    ok: bool,
    problems: u64,
    wrong: u64,
    seconds: f64,
    first_wrong: Vec<Answer>,
}

#[derive(Serialize)]
struct Answer {
    /// Its place in the scenario, from 1.
    problem: u64,
    from: [u16; 2],
    to: [u16; 2],
    expected: f64,
    /// `None` if there is no path.
    found: Option<f64>,
}

impl Answer {
    fn is_wrong(&self) -> bool {
        self.found.is_none_or(|found| (found - self.expected).abs() > TOLERANCE)
    }
}

impl fmt::Display for Report {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let problems = counted(self.problems, "problem");
        writeln!(formatter, "Solved {problems} in {:.1} ms.", self.seconds * 1e3)?;
        if self.ok {
            return write!(formatter, "{GOOD}Every length is right{GOOD:#}, within {TOLERANCE}.");
        }
        let mut table = Table::new(["problem", "from", "to", "expected", "found"]);
        for Answer { problem, from, to, expected, found } in &self.first_wrong {
            let [from, to] = [from, to].map(|[x, y]| format!("{x}, {y}"));
            let found = found.map_or("no path".into(), |found| format!("{found:.3}"));
            table.row([problem.to_string(), from, to, format!("{expected:.3}"), found]);
        }
        write!(
            formatter,
            "\n{table}\n\n{BAD}{} of them off by more than {TOLERANCE}.{BAD:#} Check that the \
             scenario is for this map, and that its paths cut no corners.",
            grouped(self.wrong)
        )
    }
}
