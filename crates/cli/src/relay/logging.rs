//! Structured logs on standard error, written so that a slow reader holds no match up.

use std::io::{self, IsTerminal, Write};
use std::sync::mpsc::{self, Receiver, SyncSender};
use std::time::Duration;

use serde::{Deserialize, Serialize};
use tracing::level_filters::LevelFilter;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

/// Lines beyond these are lost.
const MAX_WAITING_LINES: usize = 16 * 1024;
const FLUSH_TIME: Duration = Duration::from_secs(1);

#[derive(Clone, Copy, Default, clap::ValueEnum, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum LogLevel {
    Error,
    Warn,
    #[default]
    Info,
    Debug,
}

#[derive(Clone, Copy, Default, clap::ValueEnum, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum LogFormat {
    #[default]
    Text,
    Json,
}

/// Dropping it writes the lines that are still waiting.
pub(super) struct Log {
    lines: Lines,
    written: Receiver<()>,
}

/// `None` ends the log.
#[derive(Clone)]
struct Lines(SyncSender<Option<Vec<u8>>>);

pub(super) fn start(level: LogLevel, format: LogFormat) -> Log {
    let ((sender, queue), (done, written)) =
        (mpsc::sync_channel(MAX_WAITING_LINES), mpsc::channel());
    std::thread::spawn(move || {
        for line in queue.iter().map_while(|line: Option<Vec<u8>>| line) {
            _ = io::stderr().write_all(&line);
        }
        _ = done.send(());
    });
    let level = match level {
        LogLevel::Error => LevelFilter::ERROR,
        LogLevel::Warn => LevelFilter::WARN,
        LogLevel::Info => LevelFilter::INFO,
        LogLevel::Debug => LevelFilter::DEBUG,
    };
    let (lines, writer) = (Lines(sender.clone()), move || Lines(sender.clone()));
    let layer = tracing_subscriber::fmt::layer().with_target(false).with_writer(writer);
    let layer = match format {
        LogFormat::Text => layer.with_ansi(io::stderr().is_terminal()).boxed(),
        LogFormat::Json => layer.json().flatten_event(true).boxed(),
    };
    // Libraries stay silent: strangers can make them speak, and they may quote a secret.
    let own = Targets::new().with_target("tickloom", level);
    tracing_subscriber::registry().with(layer).with(own).init();
    Log { lines, written }
}

impl Write for Lines {
    fn write(&mut self, line: &[u8]) -> io::Result<usize> {
        _ = self.0.try_send(Some(line.into()));
        Ok(line.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Drop for Log {
    fn drop(&mut self) {
        _ = self.lines.0.try_send(None);
        _ = self.written.recv_timeout(FLUSH_TIME);
    }
}
