//! Reads secrets. They come from files or the environment, never from flags, which `ps` shows.

use std::path::Path;

use tickloom_cli_common::{Error, files};
use tickloom_relay::Key;

pub(super) const KEY_VARIABLE: &str = "TICKLOOM_KEY";

/// The key is the file's text, without the white space around it.
pub(super) fn read(path: &Path) -> Result<Key, Error> {
    let unusable = |why| Error::in_file("key file", path, format_args!("cannot be used: {why}"));
    let text = files::read_text("key file", path)?;
    if text.trim().contains(|it: char| it.is_control() || it == char::REPLACEMENT_CHARACTER) {
        return Err(unusable(
            "it is not one line of text; `openssl rand -hex 32` makes one".into(),
        ));
    }
    Key::new(text.trim()).map_err(|cause| unusable(cause.to_string()))
}

/// The token keys in these files or, if there are none, in the environment.
pub(super) fn token_keys(paths: &[impl AsRef<Path>]) -> Result<Vec<Key>, Error> {
    match std::env::var_os(KEY_VARIABLE).filter(|_| paths.is_empty()) {
        Some(text) => Key::new(text.as_encoded_bytes().trim_ascii())
            .map(|key| vec![key])
            .map_err(|cause| Error::new(format_args!("{KEY_VARIABLE}: {cause}"))),
        None => paths.iter().map(|path| read(path.as_ref())).collect(),
    }
}
