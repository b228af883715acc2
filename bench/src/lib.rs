//! Measures Tickloom beside other engines: both sides in one run, in CPU time.
//!
//! To add a row, write a function in `suites/` that returns it, and list that in `suites::ALL`.

#![cfg(unix)]

mod arena;
mod chart;
mod measure;
mod report;
mod suites;
mod system;
mod traffic;
mod worlds;

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::Parser;

use crate::report::Row;
use crate::suites::names;
use crate::traffic::Traffic;

type Result<T, E = Box<dyn std::error::Error>> = std::result::Result<T, E>;

/// Measures Tickloom beside other engines.
#[derive(Parser)]
#[command(name = "scripts/bench", bin_name = "scripts/bench")]
struct Options {
    /// Run only these rows. A word that is no row's whole name stands for all that start with it
    rows: Vec<String>,
    /// Name the rows, and run none
    #[arg(long)]
    list: bool,
    /// Print a JSON list of {"name", "ours", "peer", "unit"} instead of the table
    #[arg(long)]
    json: bool,
    /// Also draw the rows as an SVG chart
    #[arg(long, value_name = "FILE")]
    chart: Option<PathBuf>,
    /// Play recorded traffic (`ms,player,bytes`, 4 players) instead of generated traffic
    #[arg(long, value_name = "FILE")]
    traffic: Option<PathBuf>,
    /// The same for the fighter, with 2 players
    #[arg(long, value_name = "FILE")]
    fighter_traffic: Option<PathBuf>,
    /// Find paths on this Moving AI map instead of a generated one
    #[arg(long, value_name = "FILE")]
    map: Option<PathBuf>,
}

impl Options {
    fn wants(&self, row: &str) -> bool {
        let is_name = |word: &str| names().any(|name| name == word);
        let picks = |word: &String| row == word || (row.starts_with(word) && !is_name(word));
        self.rows.is_empty() || self.rows.iter().any(picks)
    }
}

/// Runs the command line. A missed target is no failure; a side that ends in a wrong state is.
pub fn main() -> ExitCode {
    match run(&Options::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}

fn run(options: &Options) -> Result<()> {
    if let Some(start) = options.rows.iter().find(|it| !names().any(|name| name.starts_with(*it))) {
        return Err(format!("no row starts with {start:?}; --list names them all").into());
    }
    let mut out = std::io::stdout();
    if options.list {
        let mut wanted = names().filter(|name| options.wants(name));
        return Ok(wanted.try_for_each(|name| writeln!(out, "{name}"))?);
    }

    // A bad file should not come to light after minutes of other rows.
    Traffic::strategy(options.traffic.as_deref())?;
    Traffic::fighter(options.fighter_traffic.as_deref())?;
    suites::paths::load(options.map.as_deref())?;

    let mut rows: Vec<Row> = Vec::new();
    for suite in suites::ALL.iter().filter(|it| it.rows.iter().any(|name| options.wants(name))) {
        eprintln!("measuring {}", suite.rows.join(", "));
        let measured = (suite.run)(options).map_err(|why| format!("{}: {why}", suite.rows[0]))?;
        rows.extend(measured.into_iter().filter(|row| options.wants(&row.name)));
    }
    let text = if options.json { report::json(&rows) } else { report::table(&rows) };
    writeln!(out, "{text}")?;
    if let Some(file) = &options.chart {
        std::fs::write(file, chart::svg(&rows))
            .map_err(|error| format!("the chart {file:?} cannot be written: {error}"))?;
    }
    Ok(())
}
