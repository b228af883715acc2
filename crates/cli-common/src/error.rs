//! How a subcommand ends.

use std::fmt;
use std::path::Path;

/// What a subcommand found, when it could do its work.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Finding {
    /// Exit code 0.
    AllWell,
    /// Exit code 1: a desync left unresolved, or a mismatch.
    Fault,
}

impl Finding {
    /// A fault unless `is_well`.
    pub fn fault_unless(is_well: bool) -> Self {
        if is_well { Self::AllWell } else { Self::Fault }
    }
}

/// Bad usage or bad input, which is exit code 2. It says what happened and what to do.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error(String);

impl Error {
    /// An error with this message.
    pub fn new(message: impl ToString) -> Self {
        Self(message.to_string())
    }

    /// "`kind` \`path\` `problem`", as in "replay \`final.tkr\` is empty".
    pub fn in_file(kind: &str, path: &Path, problem: impl fmt::Display) -> Self {
        Self(format!("{kind} `{}` {problem}", path.display()))
    }
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&crate::output::plain(&self.0))
    }
}

impl std::error::Error for Error {}
