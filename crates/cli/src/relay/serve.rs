//! `relay`: runs the server until a signal ends it.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use signal_hook::consts::{SIGINT, SIGTERM};
use tickloom_cli_common::output::Console;
use tickloom_cli_common::{Error, Finding};
use tickloom_relay::Relay;

use super::logging;
use super::settings::Settings;

const WATCH_GAP: Duration = Duration::from_millis(100);

#[derive(clap::Args)]
pub(crate) struct Serve {
    /// Read settings from this TOML file. Its keys are the names of the flags below
    #[arg(long, env = "TICKLOOM_CONFIG", value_name = "FILE")]
    config: Option<PathBuf>,

    /// Check the settings, print them as the relay would use them, and end
    #[arg(long)]
    check: bool,

    #[command(flatten)]
    settings: Settings,
}

impl Serve {
    pub(super) fn run(self, console: Console) -> Result<Finding, Error> {
        let settings = match &self.config {
            Some(path) => self.settings.over_file(path)?,
            None => self.settings,
        };
        let (level, format) = (settings.log_level, settings.log_format);
        let (drain_time, config) = (settings.drain_time(), settings.into_config()?);
        if self.check {
            config.validate().map_err(Error::new)?;
            console.line(format_args!("{config:#?}"))?;
            console
                .is_json()
                .then(|| console.json(&serde_json::json!({ "ok": true })))
                .transpose()?;
            return Ok(Finding::AllWell);
        }

        let _log = logging::start(level.unwrap_or_default(), format.unwrap_or_default());
        let signal = Arc::new(AtomicUsize::new(0));
        for number in [SIGTERM, SIGINT] {
            signal_hook::flag::register_usize(number, signal.clone(), number as usize)
                .map_err(Error::new)?;
        }
        allow_more_files();
        let needs_address = config.listen.ip().is_unspecified() && config.public_address.is_none();
        let relay = Relay::start(config).map_err(Error::new)?;
        let url = relay.url();
        let [metrics, api] =
            [relay.metrics_addr(), relay.api_addr()].map(|it| Some(it?.to_string()));
        console.line(&url)?;
        if console.is_json() {
            console.json(&serde_json::json!({ "url": url, "metrics": metrics, "api": api }))?;
        }
        tracing::info!(address = %relay.local_addr(), metrics, api, "listening");
        if needs_address {
            tracing::warn!("the URL works only on this machine: set `public-address`");
        }
        Ok(watch(&relay, &signal, drain_time))
    }
}

/// SIGTERM drains the relay. A second one, or Ctrl-C, stops it at once.
fn watch(relay: &Relay, signal: &AtomicUsize, drain_time: Duration) -> Finding {
    let mut deadline = None;
    while relay.is_healthy() {
        std::thread::sleep(WATCH_GAP);
        let rooms = relay.active_rooms();
        match (signal.swap(0, Ordering::Relaxed) as i32, deadline) {
            (SIGTERM, None) => {
                tracing::info!(rooms, "draining");
                relay.drain();
                deadline = Some(Instant::now() + drain_time);
            }
            (0, None) => {}
            (0, Some(deadline)) if rooms > 0 && Instant::now() < deadline => {}
            _ => {
                tracing::info!(rooms, "stopping");
                return Finding::AllWell;
            }
        }
    }
    tracing::error!("stopping, since a thread has panicked");
    Finding::Fault
}

/// Each WebSocket and each recorded room is an open file, and the usual soft limit is 1,024.
fn allow_more_files() {
    #[cfg(unix)]
    {
        use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
        let maximum = getrlimit(Resource::Nofile).maximum;
        if let Err(cause) = setrlimit(Resource::Nofile, Rlimit { current: maximum, maximum }) {
            tracing::warn!(%cause, "cannot raise the limit on open files");
        }
    }
}
