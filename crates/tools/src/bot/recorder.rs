//! The log as a bot reads it: in memory for its report, and in a file if one was asked for.

use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use tickloom::Replay;
use tickloom_cli_common::Error;
use tickloom_cli_common::files::unwritable;
use tickloom_cli_common::output::Console;

pub(super) struct Recorder {
    /// A room's quota bounds it.
    bytes: Vec<u8>,
    file: Option<(PathBuf, File)>,
    failure: Option<Error>,
}

impl Recorder {
    /// A file that is there already stays as it is until the match begins.
    pub(super) fn new(path: Option<&Path>) -> Result<Self, Error> {
        let open = |path: &Path| match File::options().append(true).create(true).open(path) {
            Ok(file) => Ok((path.to_owned(), file)),
            Err(error) => Err(unwritable("replay", path, error)),
        };
        Ok(Self { bytes: Vec::new(), file: path.map(open).transpose()?, failure: None })
    }

    /// The next match takes the place of this one.
    pub(super) fn begin_again(&mut self) {
        self.bytes.clear();
    }

    /// A full disk ends the recording, and not the match.
    pub(super) fn append(&mut self, part: &[u8], console: Console) {
        let is_first = self.bytes.is_empty();
        self.bytes.extend_from_slice(part);
        let write = |file: &mut File| -> io::Result<()> {
            if is_first && file.metadata()?.is_file() {
                file.set_len(0)?;
            }
            file.write_all(part)
        };
        if let Some((path, file)) = self.file.as_mut().filter(|_| !part.is_empty())
            && let Err(error) = write(file)
        {
            let failure = unwritable("replay", path, error);
            console.note(format_args!("{failure}; the match goes on"));
            (self.file, self.failure) = (None, Some(failure));
        }
    }

    pub(super) fn replay(&self) -> Result<Replay, Error> {
        let unreadable = |error| Error::new(format_args!("the log that this bot read {error}"));
        Replay::from_bytes(&self.bytes).map_err(unreadable)
    }

    /// Whether the file is whole.
    pub(super) fn finish(self) -> Result<(), Error> {
        self.failure.map_or(Ok(()), Err)
    }
}
