//! The link that brings a player into a room.

use std::fmt::Display;
use std::ops::RangeInclusive;
use std::str::FromStr;

use form_urlencoded::Serializer;
use tickloom::limits;
use tickloom_net::RelayUrl;

use crate::games::{GameKind, Terms};

const SECONDS: RangeInclusive<u32> = 1..=limits::MATCH_LENGTH.as_secs() as u32;

/// A relay's URL, with the room and the terms of the match among its parameters. In the link to a
/// page it follows the `#`, which browsers do not send to the page's server.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Invitation {
    /// The URL up to its query.
    base: String,
    /// The parameters that are not the playground's, such as `cert`.
    others: Vec<(String, String)>,
    room: Option<String>,
    token: Option<String>,
    /// They count if the room is still to be made.
    pub terms: Terms,
    /// A time limit. With one, a win only starts a new round.
    pub seconds: Option<u32>,
    /// Somebody has been in the room. So if it is gone, its match is over, and no new one is made.
    pub is_to_existing: bool,
}

impl Invitation {
    /// Reads a relay's URL or a link to a page. What it does not say comes from `terms`, and if it
    /// names no room and has no token that would, a room is named after `luck`.
    pub fn parse(text: &str, terms: Terms, luck: u64) -> Result<Self, String> {
        let url = text.split_once("#https://").map(|(_, rest)| format!("https://{rest}"));
        let url = url.as_deref().unwrap_or(text).split('#').next().unwrap_or_default().trim();
        url.parse::<RelayUrl>().map_err(|error| error.to_string())?;
        let (base, query) = url.split_once('?').unwrap_or((url, ""));
        let mut it = Self {
            base: base.into(),
            others: Vec::new(),
            room: None,
            token: None,
            terms,
            seconds: None,
            is_to_existing: false,
        };
        for (name, value) in form_urlencoded::parse(query.as_bytes()).into_owned() {
            match name.as_str() {
                "room" => it.room = Some(value),
                "token" => it.token = Some(value),
                "game" => it.terms.game = value.parse()?,
                "players" => it.terms.players = number(&name, &value, Terms::PLAYERS)?,
                "units" => it.terms.units = number(&name, &value, Terms::UNITS)?,
                "seconds" => it.seconds = Some(number(&name, &value, SECONDS)?),
                "existing" => it.is_to_existing = value == "1",
                _ => it.others.push((name, value)),
            }
        }
        if it.room.is_none() && it.token.is_none() {
            it.room = Some(format!("{luck:016x}"));
        }
        Ok(it)
    }

    /// Notes that the player is in `room`, which a token may have chosen.
    pub fn enter(&mut self, room: &str) {
        (self.room, self.is_to_existing) = (Some(room.into()), true);
    }

    pub fn has_token(&self) -> bool {
        self.token.is_some()
    }

    /// What tells its room from all others.
    pub fn room_key(&self) -> String {
        format!("{} {}", self.base, self.room.as_deref().unwrap_or_default())
    }

    /// The URL for this player, with its token.
    pub fn url(&self) -> String {
        self.write(self.token.as_deref())
    }

    /// The URL for a friend. A token is personal, so it is left out.
    pub fn public_url(&self) -> String {
        self.write(None)
    }

    fn write(&self, token: Option<&str>) -> String {
        let mut query = Serializer::new(String::new());
        query.extend_pairs(&self.others);
        query.extend_pairs(self.room.iter().map(|room| ("room", room)));
        query.append_pair("game", self.terms.game.name());
        if self.terms.game != GameKind::Duel {
            query.append_pair("players", &self.terms.players.to_string());
            query.append_pair("units", &self.terms.units.to_string());
        }
        query.extend_pairs(self.seconds.map(|seconds| ("seconds", seconds.to_string())));
        query.extend_pairs(self.is_to_existing.then_some(("existing", "1")));
        query.extend_pairs(token.map(|token| ("token", token)));
        format!("{}?{}", self.base, query.finish())
    }
}

fn number<T: FromStr + PartialOrd + Display>(
    name: &str,
    text: &str,
    range: RangeInclusive<T>,
) -> Result<T, String> {
    text.parse().ok().filter(|number| range.contains(number)).ok_or_else(|| {
        format!(
            "the link's `{name}` must be from {} to {}, not {text:?}",
            range.start(),
            range.end()
        )
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(text: &str) -> Result<Invitation, String> {
        Invitation::parse(text, Terms::default(), 0xabc)
    }

    #[test]
    fn a_friends_link_leads_to_the_same_room_and_holds_no_token() {
        let mine = parse(
            " https://[::1]:4433/?plain=1&token=SECRET&room=a%26b+%23c&players=3&seconds=90\n",
        )
        .unwrap();
        assert_eq!(parse(&mine.url()).as_ref(), Ok(&mine));
        let link = format!("http://localhost:8080/#{}", mine.public_url());
        assert!(!link.contains("SECRET"));
        assert_eq!(parse(&link), Ok(Invitation { token: None, ..mine.clone() }));
        assert_eq!((mine.room.as_deref(), mine.terms.players), (Some("a&b #c"), 3));
    }

    #[test]
    fn a_bare_url_gets_a_room_unless_a_token_names_one() {
        assert_eq!(parse("https://localhost/").unwrap().room.as_deref(), Some("0000000000000abc"));
        assert_eq!(parse("https://localhost/?token=t").unwrap().room, None);
    }

    #[test]
    fn a_friends_link_names_the_room_that_a_token_led_to_and_makes_no_other() {
        let mut mine = parse("https://localhost/?token=t").unwrap();
        mine.enter("friday");
        let friends = parse(&mine.public_url()).unwrap();
        assert_eq!((friends.room.as_deref(), friends.is_to_existing), (Some("friday"), true));
        assert_eq!(friends.room_key(), mine.room_key());
    }

    #[test]
    fn a_bad_link_says_what_is_wrong() {
        for (link, cause) in [
            ("http://localhost:8080/#", "https://"),
            ("https://localhost/?game=chess", "\"chess\""),
            ("https://localhost/?players=9", "from 2 to 8"),
            ("https://localhost/?units=-1", "`units`"),
        ] {
            let problem = parse(link).unwrap_err();
            assert!(problem.contains(cause), "{link}: {problem}");
        }
    }
}
