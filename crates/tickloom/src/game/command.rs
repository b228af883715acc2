//! Commands as bytes.

use serde::Serialize;
use serde::de::DeserializeOwned;

/// Replaces the content of `bytes` with `command`, reusing its memory.
pub(crate) fn encode<C: Serialize>(command: &C, bytes: &mut Vec<u8>) -> postcard::Result<()> {
    bytes.clear();
    *bytes = postcard::to_extend(command, std::mem::take(bytes))?;
    Ok(())
}

/// The command at the front of `bytes`. Every machine skips the same undecodable commands.
pub(crate) fn decode<C: DeserializeOwned>(bytes: &[u8]) -> Option<C> {
    postcard::from_bytes(bytes).ok()
}
