//! Why a load could not be put on.

/// Why a load could not be put on.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{0}")]
pub struct LoadError(pub(crate) String);
