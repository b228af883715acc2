//! `relay`: runs the server until a signal ends it.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use signal_hook::consts::{SIGINT, SIGTERM};
use tickloom_cli_common::output::Console;
use tickloom_cli_common::{Error, Finding};
use tickloom_relay::{Config, Relay};

use super::logging;
use super::settings::Settings;

const WATCH_GAP: Duration = Duration::from_millis(100);

#[derive(clap::Args)]
pub(crate) struct Serve {
    /// Read settings from this TOML file. Its keys are the names of the flags below
    #[arg(long, env = "TICKLOOM_CONFIG", value_name = "FILE")]
    config: Option<PathBuf>,

    /// Check the settings and their files, print them as the relay would use them, and end
    #[arg(long)]
    check: bool,

    #[command(flatten)]
    settings: Settings,
}

impl Serve {
    pub(super) fn run(self, console: Console) -> Result<Finding, Error> {
        let settings = self.read_settings()?;
        let (level, format) = (settings.log_level, settings.log_format);
        let (drain_time, config) = (settings.drain_time(), settings.clone().into_config()?);
        if self.check {
            Relay::check(&config).map_err(Error::new)?;
            doubt_about_url(&config).iter().for_each(|it| console.note(format_args!("note: {it}")));
            let shown = settings.without_secrets();
            for (name, value) in &shown {
                console.line(format_args!("{name} = {}", serde_json::json!(value)))?;
            }
            console.line(format_args!("\nWith the defaults, that is: {config:#?}"))?;
            if console.is_json() {
                console.json(&serde_json::json!({ "ok": true, "settings": shown }))?;
            }
            return Ok(Finding::AllWell);
        }

        let _log = logging::start(level.unwrap_or_default(), format.unwrap_or_default());
        let signal = Arc::new(AtomicUsize::new(0));
        for number in [SIGTERM, SIGINT] {
            signal_hook::flag::register_usize(number, signal.clone(), number as usize)
                .map_err(Error::new)?;
        }
        let hangup = Arc::new(AtomicBool::new(false));
        #[cfg(unix)]
        signal_hook::flag::register(signal_hook::consts::SIGHUP, hangup.clone())
            .map_err(Error::new)?;
        allow_more_files();
        let doubt = doubt_about_url(&config);
        let relay = Relay::start(config).map_err(Error::new)?;
        let url = relay.url();
        let [metrics, api] =
            [relay.metrics_addr(), relay.api_addr()].map(|it| Some(it?.to_string()));
        console.line(&url)?;
        if console.is_json() {
            console.json(&serde_json::json!({ "url": url, "metrics": metrics, "api": api }))?;
        }
        tracing::info!(address = %relay.local_addr(), metrics, api, "listening");
        doubt.iter().for_each(|doubt| tracing::warn!("{doubt}"));
        Ok(watch(&relay, &signal, drain_time, || {
            if hangup.swap(false, Ordering::Relaxed)
                && let Err(cause) = self.reload(&relay, &settings)
            {
                tracing::error!(%cause, "cannot reload, so nothing has changed");
            }
        }))
    }

    fn read_settings(&self) -> Result<Settings, Error> {
        let flags = self.settings.clone();
        match &self.config {
            Some(path) => flags.over_file(path),
            None => Ok(flags),
        }
    }

    /// Reads the settings and their files again, and gives the relay its keys from them.
    fn reload(&self, relay: &Relay, running: &Settings) -> Result<(), Error> {
        let settings = self.read_settings()?;
        let left = settings.needing_a_restart(running).join(", ");
        let config = settings.into_config()?;
        relay.reload(&config).map_err(Error::new)?;
        if !left.is_empty() {
            tracing::warn!(settings = left, "these have changed, and need a restart");
        }
        let operations = &config.operations;
        tracing::info!(
            token_keys = operations.token_keys.len(),
            public_key_files = operations.public_keys.len(),
            token_audience = operations.token_audience.as_deref().unwrap_or("(any)"),
            token_issuer = operations.token_issuer.as_deref().unwrap_or("(any)"),
            "reloaded the keys and the certificate"
        );
        Ok(())
    }
}

/// Why the URL that the relay prints may be of no use to its players.
fn doubt_about_url(config: &Config) -> Option<&'static str> {
    let is_behind_proxy = !config.trusted_proxies.is_empty();
    match config.public_url {
        Some(_) if is_behind_proxy => None,
        Some(_) => Some("all who come through a proxy count as one address: set `trusted-proxy`"),
        None if is_behind_proxy && config.certificate.is_none() => {
            Some("the URL pins this relay's certificate, and not the proxy's: set `public-url`")
        }
        None => (config.listen.ip().is_unspecified() && config.public_address.is_none())
            .then_some("the URL works only on this machine: set `public-address`"),
    }
}

/// SIGTERM drains the relay. A second one, or Ctrl-C, stops it at once.
fn watch(relay: &Relay, signal: &AtomicUsize, drain_time: Duration, upkeep: impl Fn()) -> Finding {
    let mut deadline = None;
    while relay.is_healthy() {
        std::thread::sleep(WATCH_GAP);
        upkeep();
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
