//! Opens a file that may be a replay, a desync report or a history.

use std::path::Path;

use tickloom::check::{History, HistoryError};
use tickloom::{FileError, Replay};
use tickloom_cli_common::{Error, files};
use tickloom_protocol::{DesyncReport, Side};

/// Any file that `diff` or `history` reads.
pub(crate) enum Recording {
    Replay(Replay),
    Report(DesyncReport),
    History(History),
}

impl Recording {
    /// Tells the kind by the content, whatever the file is called.
    pub(crate) fn read(path: &Path) -> Result<Self, Error> {
        const FOREIGN: &str = "is not a Tickloom replay, desync report, hash history or state log";
        let bytes = files::read("file", path)?;
        match Replay::from_bytes(&bytes) {
            Ok(replay) => Ok(Self::Replay(replay)),
            Err(FileError::OtherKind { .. }) => DesyncReport::from_bytes(&bytes)
                .map(Self::Report)
                .map_err(|error| Error::in_file("desync report", path, error)),
            Err(FileError::Foreign { .. }) => match History::parse(&files::decode_text(&bytes)) {
                Ok(history) => Ok(Self::History(history)),
                Err(HistoryError::Foreign) => Err(Error::in_file("file", path, FOREIGN)),
                Err(error) => Err(Error::in_file("history", path, error)),
            },
            Err(error) => Err(Error::in_file("file", path, error)),
        }
    }

    pub(crate) fn replay(&self) -> Option<&Replay> {
        match self {
            Self::Replay(replay) | Self::Report(DesyncReport { replay, .. }) => Some(replay),
            Self::History(_) => None,
        }
    }
}

/// Reads a replay, which has no sides, or a desync report.
pub(crate) fn read_match(path: &Path) -> Result<(Replay, Vec<Side>), Error> {
    let bytes = files::read("replay", path)?;
    match Replay::from_bytes(&bytes) {
        Ok(replay) => Ok((replay, Vec::new())),
        Err(FileError::OtherKind { .. }) => DesyncReport::from_bytes(&bytes)
            .map(|report| (report.replay, report.sides))
            .map_err(|error| Error::in_file("desync report", path, error)),
        Err(error) => Err(Error::in_file("replay", path, error)),
    }
}
