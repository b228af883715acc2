//! Replaces a file atomically: a reader, or a restart after a crash, finds all of the old content
//! or all of the new.
//!
//! Nothing here waits for the disk, so a power cut can still lose the new content. This crate's
//! API is internal.

#![forbid(unsafe_code)]

use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use tempfile::{Builder, NamedTempFile};

/// Replaces a file that no other process writes.
///
/// The draft is always `NAME.part`, so one that a crash left behind is used up by the next write.
pub fn replace(path: &Path, content: &[u8]) -> io::Result<()> {
    let file = Builder::new()
        .prefix(path.file_name().unwrap_or_default())
        .rand_bytes(0)
        .suffix(".part")
        .make_in(folder_of(path), |draft| File::create(draft))?;
    let mut draft = Draft { file, target: path.into() };
    draft.write_all(content)?;
    draft.commit()
}

/// Who may read a file. It has an effect only on Unix.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Readers {
    /// Whoever the umask allows.
    Usual,
    /// Only its owner.
    Owner,
}

/// The next content of a file, written beside it. Dropping it leaves the file as it was.
#[derive(Debug)]
pub struct Draft {
    file: NamedTempFile,
    target: PathBuf,
}

impl Draft {
    /// Starts a draft under a random name, which cannot clash with a user's file or another draft.
    #[cfg_attr(not(unix), expect(unused_variables, unused_mut))]
    pub fn create(target: &Path, readers: Readers) -> io::Result<Self> {
        let mut builder = Builder::new();
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(match readers {
            Readers::Usual => 0o666,
            Readers::Owner => 0o600,
        }));
        Ok(Self { file: builder.tempfile_in(folder_of(target))?, target: target.into() })
    }

    /// Puts what has been written in the target's place.
    pub fn commit(self) -> io::Result<()> {
        self.file.persist(self.target)?;
        Ok(())
    }
}

impl Write for Draft {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.file.as_file_mut().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.as_file_mut().flush()
    }
}

/// A draft lies in its target's folder, because a rename is atomic only within one file system.
fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    fn count_files(folder: &Path) -> usize {
        fs::read_dir(folder).unwrap().count()
    }

    #[test]
    fn a_draft_that_a_crash_left_behind_is_used_up() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("a.seats");
        fs::write(folder.path().join("a.seats.part"), "longer than the new content").unwrap();
        replace(&path, b"new").unwrap();
        assert_eq!((fs::read(path).unwrap(), count_files(folder.path())), (b"new".into(), 1));
    }

    #[test]
    fn a_draft_that_is_dropped_leaves_only_the_old_file() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("match.tkr");
        fs::write(&path, "old").unwrap();
        Draft::create(&path, Readers::Usual).unwrap().write_all(b"new").unwrap();
        assert_eq!((fs::read(path).unwrap(), count_files(folder.path())), (b"old".into(), 1));
    }

    #[test]
    #[cfg(unix)]
    fn a_file_gets_the_usual_mode_unless_it_is_its_owners_alone() {
        use std::os::unix::fs::PermissionsExt;

        let folder = tempfile::tempdir().unwrap();
        let path = |name| folder.path().join(name);
        let mode = |name| fs::metadata(path(name)).unwrap().permissions().mode() & 0o777;
        fs::write(path("plain"), "").unwrap();
        replace(&path("replaced"), b"").unwrap();
        Draft::create(&path("usual"), Readers::Usual).unwrap().commit().unwrap();
        Draft::create(&path("secret"), Readers::Owner).unwrap().commit().unwrap();
        assert_eq!(
            ["replaced", "usual", "secret"].map(mode),
            [mode("plain"), mode("plain"), 0o600]
        );
    }
}
