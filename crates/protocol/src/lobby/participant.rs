//! A player as the others in its room see it.

use std::time::Duration;

use crate::codec::{PerSeat, wire_struct};
use crate::{PlayerSet, limits};

/// One machine that has seats in a room, or was the last to have them.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Participant {
    /// Its seats.
    pub seats: PlayerSet,
    /// Its name, which may be empty or the same as another's. It is one line of at most 64 bytes
    /// from a stranger: show it as text, never as markup.
    pub name: String,
    /// Its round trip to the relay. It is renewed every second before the match.
    #[doc(alias("ping", "rtt"))]
    pub round_trip: Option<Duration>,
    /// Whether the relay has heard it lately.
    pub is_connected: bool,
    /// Whether it has left for good.
    pub has_left: bool,
    /// Whether it owns the room.
    pub is_owner: bool,
    /// Whether it has agreed to the lobby's present terms.
    pub is_ready: bool,
    /// How much of the match it has loaded, in percent.
    pub loaded: u8,
    /// Whether it has asked for a rematch.
    pub wants_rematch: bool,
}

wire_struct!(Participant {
    seats,
    name,
    round_trip,
    is_connected,
    has_left,
    is_owner,
    is_ready,
    loaded,
    wants_rematch
});
impl PerSeat for Participant {}

/// `text` as a player's name: cut to the limit, and without the characters that break a line or
/// turn the text after it around.
pub fn display_name(text: &str) -> String {
    let steers = |it: char| {
        it.is_control() || matches!(it, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
    };
    let name = text.replace(steers, "");
    let name = name.trim_start();
    name[..name.floor_char_boundary(limits::PLAYER_NAME_BYTES)].trim_end().into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn name_is_one_bounded_line() {
        assert_eq!(display_name(" Zoë\r\n\u{1b}[2J\u{202e}<b> "), "Zoë[2J<b>");
        assert_eq!(display_name(&"語".repeat(30)), "語".repeat(21));
    }
}
