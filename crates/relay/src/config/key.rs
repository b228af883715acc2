//! A secret that the relay shares with a backend or a referee.

use std::fmt;

use crate::Error;

/// A shared secret of at least 32 bytes. Formatting never shows it.
#[derive(Clone)]
pub struct Key(pub(crate) Vec<u8>);

impl Key {
    /// The fewest bytes in a key.
    pub const MIN_BYTES: usize = 32;

    /// A key of exactly these bytes.
    pub fn new(bytes: impl Into<Vec<u8>>) -> Result<Self, Error> {
        let bytes = bytes.into();
        if bytes.len() < Self::MIN_BYTES {
            return Err(Error::Config(format!(
                "a key needs at least {} bytes, and this one has {}; `openssl rand -hex 32` makes one",
                Self::MIN_BYTES,
                bytes.len()
            )));
        }
        Ok(Self(bytes))
    }

    /// A new random key, which is text.
    pub fn generate() -> Self {
        Self(crate::hex(&crate::random::<32>()).into_bytes())
    }
}

impl fmt::Debug for Key {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("Key(..)")
    }
}
