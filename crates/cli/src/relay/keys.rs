//! Reads secrets. They come from files or the environment, never from flags, which `ps` shows.

use std::path::Path;

use tickloom_cli_common::{Error, files};
use tickloom_relay::{Key, PublicKeys};

pub(super) const KEY_VARIABLE: &str = "TICKLOOM_KEY";

/// The key is the file's text, without the white space around it.
pub(super) fn read(path: &Path) -> Result<Key, Error> {
    let unusable = |why| Error::in_file("key file", path, format_args!("cannot be used: {why}"));
    if !path.exists() && looks_like_a_key(path) {
        let advice = "so it is not shown. Put the key in a file, and name that file";
        let error = format!("a key file does not exist, and its name looks like a key, {advice}");
        return Err(Error::new(error));
    }
    let text = files::read_text("key file", path)?;
    // Its text is no secret, so anyone could sign with it.
    if PublicKeys::parse(&text).is_ok() {
        return Err(unusable("it is a public key, which goes in `--public-key-file`".into()));
    }
    if text.trim().contains(|it: char| it.is_control() || it == char::REPLACEMENT_CHARACTER) {
        return Err(unusable(
            "it is not one line of text; `openssl rand -hex 32` makes one".into(),
        ));
    }
    Key::new(text.trim()).map_err(|cause| unusable(cause.to_string()))
}

/// Whether it ends in 32 characters of hex or base64, as a key that was pasted in a path's place does.
fn looks_like_a_key(path: &Path) -> bool {
    path.as_os_str().as_encoded_bytes().last_chunk::<32>().is_some_and(|end| {
        end.iter().all(|byte| byte.is_ascii_alphanumeric() || b"+/=".contains(byte))
            && end.iter().any(|byte| byte.is_ascii_digit() || byte.is_ascii_uppercase())
    })
}

pub(super) fn read_public(path: &Path) -> Result<PublicKeys, Error> {
    const KIND: &str = "public key file";
    PublicKeys::parse(&files::read_text(KIND, path)?)
        .map_err(|why| Error::in_file(KIND, path, format_args!("cannot be used: {why}")))
}

/// The token keys in these files or, if there are none, in the environment.
pub(super) fn token_keys(paths: &[impl AsRef<Path>]) -> Result<Vec<Key>, Error> {
    match std::env::var_os(KEY_VARIABLE).filter(|_| paths.is_empty()) {
        Some(text) if PublicKeys::parse(&text.to_string_lossy()).is_ok() => Err(Error::new(
            format_args!("{KEY_VARIABLE} holds a public key, which goes in `--public-key-file`"),
        )),
        Some(text) => Key::new(text.as_encoded_bytes().trim_ascii())
            .map(|key| vec![key])
            .map_err(|cause| Error::new(format_args!("{KEY_VARIABLE}: {cause}"))),
        None => paths.iter().map(|path| read(path.as_ref())).collect(),
    }
}
