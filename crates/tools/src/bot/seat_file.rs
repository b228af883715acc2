//! The file from which a bot that was killed resumes its seat.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use tickloom::Secret;
use tickloom_cli_common::Error;
use tickloom_cli_common::files::{self, PendingFile};

const KIND: &str = "seat file";
const VERSION: u32 = 1;

pub(super) struct SeatFile {
    path: PathBuf,
    /// What is on disk.
    seat: Option<Seat>,
}

pub(super) struct Seat {
    pub(super) secret: Secret,
    /// A quick match has none until the relay has found one.
    pub(super) room: Option<String>,
}

#[derive(Serialize, Deserialize)]
struct Stored {
    version: u32,
    room: Option<String>,
    /// 32 hex digits.
    secret: String,
}

impl SeatFile {
    /// A file that is missing or empty holds no seat. One that holds something else is left alone.
    pub(super) fn open(path: &Path) -> Result<Self, Error> {
        let text = if path.exists() { files::read_text(KIND, path)? } else { String::new() };
        let seat = (!text.trim().is_empty()).then(|| parse(&text)).transpose();
        let seat = seat.map_err(|problem| Error::in_file(KIND, path, problem))?;
        Ok(Self { path: path.into(), seat })
    }

    pub(super) fn seat(&self) -> Option<&Seat> {
        self.seat.as_ref()
    }

    /// Writes the file if it does not say this already.
    pub(super) fn save(&mut self, secret: Secret, room: Option<&str>) -> Result<(), Error> {
        if self.seat().is_some_and(|seat| seat.secret == secret && seat.room.as_deref() == room) {
            return Ok(());
        }
        let room = room.map(String::from);
        let digits = format!("{:032x}", u128::from_be_bytes(secret.to_bytes()));
        let stored = Stored { version: VERSION, room: room.clone(), secret: digits };
        let text = serde_json::to_string(&stored).map_err(Error::new)? + "\n";
        PendingFile::create_private(KIND, &self.path)?.finish(text.as_bytes())?;
        self.seat = Some(Seat { secret, room });
        Ok(())
    }

    /// Forgets a seat that is no more. A file that stays behind does no harm.
    pub(super) fn remove(self) {
        let _ = std::fs::remove_file(self.path);
    }
}

/// The error completes "the file …".
fn parse(text: &str) -> Result<Seat, String> {
    let stored: Stored = serde_json::from_str(text).map_err(|error| {
        format!("is not one that `bot` wrote: see line {}, column {}", error.line(), error.column())
    })?;
    if stored.version != VERSION {
        return Err(format!("has version {}, and this build reads {VERSION}", stored.version));
    }
    let secret =
        u128::from_str_radix(&stored.secret, 16).ok().filter(|_| stored.secret.len() == 32);
    let secret = secret.ok_or("has a secret that is not 32 hex digits")?;
    Ok(Seat { secret: Secret::from_bytes(secret.to_be_bytes()), room: stored.room })
}

#[cfg(test)]
mod tests {
    #[test]
    fn pinned_file_of_version_1_is_read() {
        let seat =
            super::parse(include_str!("../../../../testing/pinned-results/fixtures/v1/seat.json"))
                .unwrap();
        assert_eq!(seat.room.as_deref(), Some("friday"));
        assert_eq!(seat.secret.to_bytes(), std::array::from_fn(|index| index as u8));
    }
}
