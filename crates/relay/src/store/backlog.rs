//! The files that could not be written, kept in memory until the disk takes them.

use std::collections::VecDeque;
use std::io;
use std::path::{Path, PathBuf};

use tickloom_fs::replace;

const MAX_FILES: usize = 16_384;
const MAX_BYTES: usize = 128 * 1024 * 1024;
/// Larger files than this, which are replays, get only half of the space. So results always fit.
const SMALL_BYTES: usize = 64 * 1024;

#[derive(Debug, Default)]
pub(super) struct Backlog {
    files: VecDeque<(PathBuf, Vec<u8>)>,
    bytes: usize,
}

impl Backlog {
    pub(super) fn len(&self) -> usize {
        self.files.len()
    }

    pub(super) fn contains(&self, path: &Path) -> bool {
        self.files.iter().any(|(waiting, _)| waiting == path)
    }

    /// Returns whether there was space for it.
    pub(super) fn add(&mut self, path: PathBuf, content: &[u8]) -> bool {
        let space = if content.len() <= SMALL_BYTES { MAX_BYTES } else { MAX_BYTES / 2 };
        let fits = self.files.len() < MAX_FILES && self.bytes + content.len() <= space;
        if fits {
            self.bytes += content.len();
            self.files.push_back((path, content.into()));
        }
        fits
    }

    pub(super) fn remove(&mut self, path: &Path) {
        let place = self.files.iter().position(|(waiting, _)| waiting == path);
        let removed = place.and_then(|place| self.files.remove(place));
        self.bytes -= removed.map_or(0, |(_, content)| content.len());
    }

    /// Writes the oldest file. One that fails goes to the back, so that it holds no other up.
    pub(super) fn write_next(&mut self) -> Option<io::Result<()>> {
        let (path, content) = self.files.pop_front()?;
        let written = replace(&path, &content);
        if written.is_ok() {
            self.bytes -= content.len();
            tracing::info!(path = %path.display(), "stored a file that had to wait");
        } else {
            self.files.push_back((path, content));
        }
        Some(written)
    }

    pub(super) fn take_all(&mut self) -> VecDeque<(PathBuf, Vec<u8>)> {
        std::mem::take(self).files
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn replays_leave_space_for_results() {
        let (mut backlog, replay) = (Backlog::default(), vec![0; MAX_BYTES / 4]);
        let added = ["a", "b", "c"].map(|name| backlog.add(name.into(), &replay));
        assert_eq!(added, [true, true, false]);
        assert!(backlog.add("result".into(), b"{}"));
        ["a", "result"].iter().for_each(|name| backlog.remove(name.as_ref()));
        assert!(backlog.add("c".into(), &replay));
    }
}
