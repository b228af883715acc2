//! Makes a stranger's text safe to print.

/// `text` with its control characters spelled out, so that it cannot steer a terminal.
pub fn plain(text: &str) -> String {
    let spell = |character: char| match character.is_control() {
        true => character.escape_default().collect(),
        false => String::from(character),
    };
    text.chars().map(spell).collect()
}
