//! Why a relay cannot start.

use std::io;
use std::net::SocketAddr;
use std::path::{Path, PathBuf};

/// Why a relay cannot start.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The configuration contradicts itself, or is unsafe.
    #[error("{0}")]
    Config(String),
    /// A port is taken or forbidden.
    #[error("cannot listen on {address}: {cause}")]
    Listen {
        /// The address that was asked for.
        address: SocketAddr,
        /// What the system said.
        cause: io::Error,
    },
    /// A file or folder cannot be used.
    #[error("cannot use `{}`: {cause}", path.display())]
    File {
        /// Which.
        path: PathBuf,
        /// What is wrong with it.
        cause: String,
    },
    /// The system has no thread or descriptor to spare.
    #[error("cannot start the relay: {0}")]
    System(#[from] io::Error),
}

impl Error {
    pub(crate) fn file(path: &Path, cause: impl ToString) -> Self {
        Self::File { path: path.into(), cause: cause.to_string() }
    }
}
