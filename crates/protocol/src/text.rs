//! Makes a stranger's text safe to show.

/// Whether a character acts on what is around it: it steers a terminal, breaks a line, or turns the
/// direction of the text.
pub fn is_steering(character: char) -> bool {
    let is_mark = matches!(character, '\u{61c}' | '\u{200e}' | '\u{200f}');
    let is_break_or_override =
        matches!(character, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    character.is_control() || is_mark || is_break_or_override
}

/// `text` with its steering characters spelled out, as Rust would write them.
pub fn plain(text: &str) -> String {
    let spell = |character: char| match is_steering(character) {
        true => character.escape_default().collect(),
        false => String::from(character),
    };
    text.chars().map(spell).collect()
}

/// The same JSON, with escapes for the steering characters that JSON allows in a string.
pub fn plain_json(json: &str) -> String {
    let spell = |character: char| match character >= ' ' && is_steering(character) {
        true => format!("\\u{:04x}", u32::from(character)),
        false => String::from(character),
    };
    json.chars().map(spell).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_steers_is_spelled_out_and_other_scripts_are_left_alone() {
        let text = "é\u{1b}[2J\u{9b}\u{202e}\u{2067}\u{200f}\u{2028}שלום";
        assert_eq!(plain(text), r"é\u{1b}[2J\u{9b}\u{202e}\u{2067}\u{200f}\u{2028}שלום");
        assert_eq!(plain_json("[\n\"é\u{9b}\u{202e}\"]"), "[\n\"é\\u009b\\u202e\"]");
    }
}
