//! Reading and writing the files that a user names, with errors that name them too.

use std::fs::File;
use std::io::{ErrorKind, Read, Write};
use std::path::{Path, PathBuf};

use tickloom::Replay;
use tickloom_fs::{Draft, Readers};

use crate::Error;

/// The largest file that is read. It is well above a relay's default quotas for a log.
const MAX_FILE_BYTES: u64 = 1024 * 1024 * 1024;

/// The content of a file. `kind` is what it should be, such as "replay".
pub fn read(kind: &str, path: &Path) -> Result<Vec<u8>, Error> {
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| file.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes))
        .map_err(|error| Error::in_file(kind, path, format_args!("cannot be read: {error}")))?;
    if bytes.len() as u64 > MAX_FILE_BYTES {
        return Err(Error::in_file(kind, path, "is larger than 1 GiB"));
    }
    Ok(bytes)
}

/// The content of a text file, as [`decode_text`] gives it.
pub fn read_text(kind: &str, path: &Path) -> Result<String, Error> {
    let text = decode_text(&read(kind, path)?);
    if text.contains('\0') {
        let problem = "holds zero bytes, so it is binary or UTF-16 with no byte order mark; \
                       save it as UTF-8 text";
        return Err(Error::in_file(kind, path, problem));
    }
    Ok(text)
}

/// Decodes UTF-8, or UTF-16 that has a byte order mark, and ends every line with `\n`.
///
/// Other bytes become U+FFFD, so a title or a comment in a legacy code page does no harm.
pub fn decode_text(bytes: &[u8]) -> String {
    let (text, ..) = encoding_rs::UTF_8.decode(bytes);
    // Files that were joined have a byte order mark in the middle.
    text.replace('\u{feff}', "").replace("\r\n", "\n").replace('\r', "\n")
}

/// Opens a replay file, which may be incomplete.
pub fn read_replay(path: &Path) -> Result<Replay, Error> {
    Replay::from_bytes(&read("replay", path)?)
        .map_err(|error| Error::in_file("replay", path, error))
}

/// A file that is written when the work is done. Making it first finds a bad path before the work,
/// and a file that is there already stays until the new one is whole.
pub struct PendingFile {
    kind: &'static str,
    path: PathBuf,
    draft: Draft,
}

impl PendingFile {
    /// Prepares to write `path`, with the permissions that files usually get.
    pub fn create(kind: &'static str, path: &Path) -> Result<Self, Error> {
        Self::with_readers(kind, path, Readers::Usual)
    }

    /// Prepares to write `path` so that only its owner can read it.
    pub fn create_private(kind: &'static str, path: &Path) -> Result<Self, Error> {
        Self::with_readers(kind, path, Readers::Owner)
    }

    fn with_readers(kind: &'static str, path: &Path, readers: Readers) -> Result<Self, Error> {
        // Replacing a link would leave its target stale, and replacing a device would break it.
        let path =
            if path.is_symlink() { &path.canonicalize().unwrap_or(path.into()) } else { path };
        if path.exists() && !path.is_file() {
            return Err(Error::in_file(kind, path, "cannot be written: it is not a plain file"));
        }
        // The error's own text would name the draft.
        let draft = Draft::create(path, readers).map_err(|error| match error.kind() {
            ErrorKind::NotFound => unwritable(kind, path, "its folder does not exist"),
            cause => unwritable(kind, path, cause),
        })?;
        Ok(Self { kind, path: path.into(), draft })
    }

    /// Writes the file.
    pub fn finish(self, content: &[u8]) -> Result<(), Error> {
        let Self { kind, path, mut draft } = self;
        draft.write_all(content).map_err(|error| unwritable(kind, &path, error.kind()))?;
        draft.commit().map_err(|error| unwritable(kind, &path, error))
    }
}

/// For content that is too large to hold in memory. It comes before what `finish` is given.
impl Write for PendingFile {
    fn write(&mut self, bytes: &[u8]) -> std::io::Result<usize> {
        self.draft.write(bytes)
    }

    fn flush(&mut self) -> std::io::Result<()> {
        self.draft.flush()
    }
}

/// The error for a file that could not be written.
pub fn unwritable(kind: &str, path: &Path, cause: impl std::fmt::Display) -> Error {
    Error::in_file(kind, path, format_args!("cannot be written: {cause}"))
}

/// Keeps an output from replacing an input, or another output.
pub fn refuse_same_file<'a>(paths: impl Iterator<Item = &'a Path>) -> Result<(), Error> {
    let mut seen = Vec::new();
    for path in paths {
        let full =
            path.canonicalize().or_else(|_| std::path::absolute(path)).unwrap_or(path.into());
        if seen.contains(&full) {
            return Err(Error::in_file("file", path, "is named twice, and would be overwritten"));
        }
        seen.push(full);
    }
    Ok(())
}
