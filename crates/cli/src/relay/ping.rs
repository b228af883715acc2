//! `ping`: measures the round trip to relays, as a game would before it picks one.

use std::fmt;
use std::time::Duration;

use serde::Serialize;
use tickloom_cli_common::output::{Console, Table, plain};
use tickloom_cli_common::{Error, Finding};
use tickloom_net::{RelayPings, RelayUrl};

const FRAME: Duration = Duration::from_millis(10);

#[derive(clap::Args)]
pub(crate) struct Ping {
    /// The URLs that the relays have printed
    #[arg(value_name = "URL", required = true)]
    urls: Vec<String>,
}

#[derive(Serialize)]
struct Report {
    ok: bool,
    /// Its place among the URLs.
    nearest: Option<usize>,
    relays: Vec<Row>,
}

#[derive(Serialize)]
struct Row {
    relay: String,
    round_trip_ms: Option<f64>,
    failure: Option<String>,
}

impl Ping {
    pub(super) fn run(self, console: Console) -> Result<Finding, Error> {
        let urls = self.urls.iter().map(|url| url.parse().map_err(Error::new));
        let urls: Vec<RelayUrl> = urls.collect::<Result<_, _>>()?;
        let mut pings = RelayPings::start(&self.urls).map_err(Error::new)?;
        while !pings.is_done() {
            pings.update();
            std::thread::sleep(FRAME);
        }
        let rows = urls.iter().zip(pings.round_trips()).enumerate();
        let relays = rows.map(|(index, (url, round_trip))| Row {
            relay: url.to_string(),
            round_trip_ms: round_trip.map(|time| time.as_micros() as f64 / 1e3),
            failure: pings.failure(index).map(String::from),
        });
        let nearest = pings.nearest();
        console.result(&Report { ok: nearest.is_some(), nearest, relays: relays.collect() })?;
        Ok(Finding::fault_unless(nearest.is_some()))
    }
}

impl fmt::Display for Report {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut table = Table::new(["relay", "ms", ""]);
        for (index, Row { relay, round_trip_ms, failure }) in self.relays.iter().enumerate() {
            let note = failure.as_deref().or((self.nearest == Some(index)).then_some("nearest"));
            let time = round_trip_ms.map_or("-".into(), |ms| format!("{ms:.1}"));
            table.row([relay.clone(), time, plain(note.unwrap_or_default())]);
        }
        table.fmt(formatter)
    }
}
