//! The layout of a relay's folder, and what a restart finds in it.
//!
//! ```text
//! ID.tkr, ID.json       finished matches
//! reports/ID-TICK.tkd   desync reports
//! live/ID.tkr           running matches
//! private/              the certificate, and ID.seats for each match that can be resumed
//! ```

use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::Duration;
use std::{fmt, io};

use tickloom_fs::{Draft, Readers, replace};
use tickloom_protocol::codec::{Wire, WireError};
use tickloom_protocol::{Quotas, ReplayLog};
use tickloom_protocol::{Replay, ReplayEncoder, Room};

use super::backlog::Backlog;
use crate::{Error, hex, lock, random, unix_time};

/// A seats file is this, the machine's boot id, the room's name and the room's seating.
const SEATS_VERSION: u32 = 1;

/// Names a match's files: when it began, and random digits. No client has a say in it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct MatchId(String);

impl MatchId {
    pub(crate) fn new() -> Self {
        Self(format!("{}-{}", unix_time().as_secs(), hex(&random::<6>())))
    }
}

impl fmt::Display for MatchId {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

#[derive(Debug)]
pub(crate) struct Folder {
    root: PathBuf,
    boot_id: String,
    backlog: Mutex<Backlog>,
    /// Keeps a second relay out.
    _lock: File,
}

/// A room that was taken up from its files.
pub(crate) struct RestoredMatch {
    pub(crate) id: MatchId,
    pub(crate) room: Room,
    pub(crate) encoder: ReplayEncoder,
}

impl Folder {
    pub(crate) fn open(root: &Path) -> Result<Self, Error> {
        let prepare = || {
            fs::create_dir_all(root.join("live"))?;
            fs::create_dir_all(root.join("reports"))?;
            let mut private = fs::DirBuilder::new();
            #[cfg(unix)]
            std::os::unix::fs::DirBuilderExt::mode(&mut private, 0o700);
            private.recursive(true).create(root.join("private"))?;
            File::create(root.join("private/lock"))
        };
        let lock = prepare().map_err(|cause| Error::file(root, cause))?;
        lock.try_lock().map_err(|cause| match cause {
            TryLockError::WouldBlock => Error::file(root, "another relay is running on it"),
            TryLockError::Error(cause) => Error::file(root, cause),
        })?;
        let boot_id = fs::read_to_string("/proc/sys/kernel/random/boot_id").unwrap_or_default();
        Ok(Self { root: root.into(), boot_id, backlog: Mutex::default(), _lock: lock })
    }

    /// Checks that a relay could use the folder. It changes nothing, and another may be running on it.
    pub(crate) fn check(root: &Path) -> Result<(), Error> {
        ["", "live", "reports", "private"].into_iter().try_for_each(|part| {
            let folder =
                std::path::absolute(root.join(part)).map_err(|it| Error::file(root, it))?;
            let nearest = folder.ancestors().find(|it| it.exists()).unwrap_or(&folder);
            match Draft::create(&nearest.join("check"), Readers::Owner) {
                Err(cause) if !is_disk_full(&cause) => Err(Error::file(nearest, cause.kind())),
                _ => Ok(()),
            }
        })
    }

    /// Replaces a file. If that fails, it is [tried again](Self::catch_up) later.
    pub(crate) fn write(&self, path: PathBuf, bytes: &[u8]) -> io::Result<()> {
        let mut backlog = lock(&self.backlog);
        backlog.remove(&path);
        replace(&path, bytes).inspect_err(|_| {
            if !backlog.add(path.clone(), bytes) {
                report_loss(&path, bytes);
            }
        })
    }

    /// Writes the files that wait, until one fails. Returns whether it has written any.
    pub(super) fn catch_up(&self) -> bool {
        let mut backlog = lock(&self.backlog);
        std::iter::from_fn(|| backlog.write_next()?.ok()).count() > 0
    }

    pub(super) fn unwritten(&self) -> usize {
        lock(&self.backlog).len()
    }

    /// Gives each file that still waits a last try.
    pub(super) fn close(&self) {
        let waiting = lock(&self.backlog).take_all().into_iter();
        let lost = waiting.filter(|(path, bytes)| replace(path, bytes).is_err());
        lost.for_each(|(path, bytes)| report_loss(&path, &bytes));
    }

    /// Whether a match's result or replay is still to be written.
    pub(super) fn awaits_files_of(&self, id: &MatchId) -> bool {
        ["json", "tkr"].iter().any(|kind| lock(&self.backlog).contains(&self.finished(id, kind)))
    }

    /// Keeps a private file for the next start. On a full disk it waits in memory, and the relay goes on.
    pub(crate) fn write_private(&self, name: &str, bytes: &[u8]) -> Result<(), Error> {
        let path = self.root.join("private").join(name);
        if self.read_private(name).is_some_and(|stored| stored == bytes) {
            lock(&self.backlog).remove(&path);
            return Ok(());
        }
        match self.write(path.clone(), bytes) {
            Err(cause) if is_disk_full(&cause) => {
                tracing::error!(path = %path.display(), %cause, "cannot store a file yet");
                Ok(())
            }
            written => written.map_err(|cause| Error::file(&path, cause)),
        }
    }

    /// What an earlier run has kept in a private file. One that `parse` refuses is set aside.
    pub(crate) fn recall<T>(&self, name: &str, parse: impl Fn(&[u8]) -> Option<T>) -> Option<T> {
        let path = self.root.join("private").join(name);
        let cause = match fs::read(&path).map(|bytes| parse(&bytes)) {
            Ok(Some(value)) => return Some(value),
            Ok(None) => "it is damaged".into(),
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => return None,
            Err(cause) => cause.to_string(),
        };
        let copy = path.with_added_extension("damaged");
        let kept_as = fs::rename(&path, &copy).ok().map(|()| copy.display().to_string());
        let path = path.display();
        tracing::error!(%path, %cause, kept_as, "cannot use a file, so the relay's URL may change");
        None
    }

    pub(crate) fn read_private(&self, name: &str) -> Option<Vec<u8>> {
        fs::read(self.root.join("private").join(name)).ok()
    }

    #[cfg(feature = "operations")]
    pub(crate) fn remove_private(&self, name: &str) {
        let path = self.root.join("private").join(name);
        lock(&self.backlog).remove(&path);
        // It is at worst read once more.
        _ = fs::remove_file(path);
    }

    /// The names of all private files.
    #[cfg(feature = "operations")]
    pub(crate) fn private_names(&self) -> impl Iterator<Item = String> {
        let entries = fs::read_dir(self.root.join("private")).into_iter().flatten();
        entries.filter_map(|entry| entry.ok()?.file_name().into_string().ok())
    }

    pub(crate) fn finished(&self, id: &MatchId, extension: &str) -> PathBuf {
        self.root.join(format!("{id}.{extension}"))
    }

    pub(super) fn reports(&self) -> PathBuf {
        self.root.join("reports")
    }

    pub(super) fn live(&self, id: &MatchId) -> PathBuf {
        self.root.join(format!("live/{id}.tkr"))
    }

    fn seats(&self, id: &MatchId) -> PathBuf {
        self.root.join(format!("private/{id}.seats"))
    }

    pub(super) fn store_seats(&self, id: &MatchId, room: &str, seating: &[u8]) -> io::Result<()> {
        let mut bytes = Vec::new();
        SEATS_VERSION.put(&mut bytes);
        [self.boot_id.as_bytes(), room.as_bytes(), seating]
            .iter()
            .for_each(|it| it.put(&mut bytes));
        replace(&self.seats(id), &bytes)
    }

    /// Makes sure that a match is never resumed. It takes no space, so it works on a full disk.
    pub(super) fn forbid_resuming(&self, id: &MatchId) {
        match fs::remove_file(self.seats(id)) {
            Err(error) if error.kind() != io::ErrorKind::NotFound => {
                tracing::error!(%id, %error, "cannot remove a match's seats");
            }
            _ => {}
        }
    }

    /// Clears away the live files of a match that goes no further. If its whole replay is not
    /// there, the part that was written takes that place.
    pub(super) fn retire(&self, id: &MatchId, has_started: bool) {
        self.forbid_resuming(id);
        let (live, finished) = (self.live(id), self.finished(id, "tkr"));
        // What stays behind is retired at the next start.
        _ = if has_started && !finished.exists() {
            fs::rename(live, finished)
        } else {
            fs::remove_file(live)
        };
    }

    /// Takes up every room that can go on, and retires the others.
    pub(crate) fn restore_matches(
        &self,
        now: Duration,
        quotas: Quotas,
    ) -> Result<Vec<RestoredMatch>, Error> {
        let live = self.root.join("live");
        let entries = fs::read_dir(&live).map_err(|cause| Error::file(&live, cause))?;
        let names = entries.filter_map(|entry| entry.ok()?.file_name().into_string().ok());
        let mut ids: Vec<_> =
            names.filter_map(|it| Some(it.strip_suffix(".tkr")?.into())).collect();
        ids.sort();
        let take_up = |id: MatchId| {
            let restored = self.restore(now, &id, quotas).inspect_err(|cause| {
                tracing::warn!(%id, %cause, "a match cannot be resumed");
                self.retire(&id, true);
            });
            restored.ok()
        };
        Ok(ids.into_iter().map(MatchId).filter_map(take_up).collect())
    }

    fn restore(
        &self,
        now: Duration,
        id: &MatchId,
        quotas: Quotas,
    ) -> Result<RestoredMatch, String> {
        let seats = fs::read(self.seats(id)).map_err(|it| format!("its seats are lost: {it}"))?;
        let (boot_id, name, seating) =
            parse_seats(&seats).map_err(|it| format!("its seats cannot be read: {it}"))?;
        if boot_id != self.boot_id {
            return Err("the machine was restarted, so the end of its log may be lost".into());
        }
        let file = fs::read(self.live(id)).map_err(|it| it.to_string())?;
        let (replay, length, encoder) =
            Replay::reopen(&file).map_err(|it| format!("its log {it}"))?;
        let room = Room::restore(now, name, &replay, seating, quotas)
            .map_err(|it| format!("its log {it}"))?;
        let file = File::options().write(true).open(self.live(id));
        file.and_then(|file| file.set_len(length as u64)).map_err(|it| it.to_string())?;
        Ok(RestoredMatch { id: id.clone(), room, encoder })
    }
}

/// A result is small and holds no secret, so the log keeps it.
fn report_loss(path: &Path, bytes: &[u8]) {
    let is_result = path.extension().is_some_and(|it| it == "json");
    let result = is_result.then(|| String::from_utf8_lossy(bytes));
    tracing::error!(path = %path.display(), result = result.as_deref(), "gave up on a file");
}

fn is_disk_full(error: &io::Error) -> bool {
    matches!(error.kind(), io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded)
}

fn parse_seats(mut bytes: &[u8]) -> Result<(String, String, &[u8]), WireError> {
    let bytes = &mut bytes;
    match u32::take(bytes)? {
        SEATS_VERSION => Ok((Wire::take(bytes)?, Wire::take(bytes)?, Wire::take(bytes)?)),
        version => Err(WireError::Unknown { family: "a seats file", kind: version.into() }),
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn seats_file_of_version_1_is_read() {
        let read = super::parse_seats(b"\x01\x04boot\x04room\x02\x01\x00").unwrap();
        assert_eq!(read, ("boot".into(), "room".into(), &[1, 0][..]));
    }
}
