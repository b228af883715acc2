//! When bots give their commands: at a rate, or when the players of a recording did.

mod recording;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use tickloom::{PlayerId, Rng, limits};

use self::recording::Recording;
use crate::{Error, files, numbers};

/// The flags that choose a [`Traffic`].
#[derive(Clone, Debug, clap::Args)]
#[command(about = None, long_about = None)]
pub struct TrafficArgs {
    /// Each bot gives this many commands a second
    #[arg(long, value_name = "N", value_parser = parse_rate, allow_negative_numbers = true)]
    rate: Option<f64>,

    /// Bots give commands when a recording's players did: a CSV file of ms, player and bytes
    #[arg(long, value_name = "FILE", conflicts_with = "rate")]
    traffic: Option<PathBuf>,
}

fn parse_rate(text: &str) -> Result<f64, String> {
    numbers::within(text, 0.0, limits::COMMANDS_PER_SECOND.into())
}

impl TrafficArgs {
    /// The traffic that was asked for, or else `default_rate` commands a second.
    pub fn load(&self, default_rate: f64) -> Result<Traffic, Error> {
        match &self.traffic {
            Some(path) => Traffic::from_file(path),
            None => Ok(Traffic(Source::Rate(self.rate.unwrap_or(default_rate)))),
        }
    }
}

/// The times and sizes of every player's commands, without end. Cloning it is cheap.
#[derive(Clone, Debug)]
pub struct Traffic(Source);

#[derive(Clone, Debug)]
enum Source {
    Rate(f64),
    Recording(Arc<Recording>),
}

/// The moment for one command.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cue {
    /// The time since the match began.
    pub at: Duration,
    /// The size to pad the command to. It is 0 for generated traffic.
    pub bytes: usize,
}

impl Traffic {
    /// The traffic that a CSV file of `ms`, `player` and `bytes` records.
    pub fn from_file(path: &Path) -> Result<Self, Error> {
        const KIND: &str = "traffic file";
        let recording = Recording::parse(&files::read_text(KIND, path)?)
            .map_err(|problem| Error::in_file(KIND, path, problem))?;
        Ok(Self(Source::Recording(Arc::new(recording))))
    }

    /// One player's cues, in order.
    pub fn cues(&self, player: PlayerId, mut rng: Rng) -> Box<dyn Iterator<Item = Cue> + Send> {
        match self.0.clone() {
            Source::Recording(recording) => Box::new(recording.cues(player.index())),
            // One command somewhere in each slot: the rate is exact, and players are out of step.
            Source::Rate(rate) => Box::new((0_u64..).map_while(move |slot| {
                let at = Duration::try_from_secs_f64((slot as f64 + rng.f64()) / rate).ok()?;
                Some(Cue { at, bytes: 0 })
            })),
        }
    }
}
