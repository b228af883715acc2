//! What was last chosen on the menu, which it remembers.

use std::str::FromStr;

use crate::games::{GameKind, Terms};
use crate::platform;

pub struct Choices {
    pub outposts: Terms,
    pub frontier: Terms,
    /// The game to play with a friend.
    pub online: GameKind,
    pub url: String,
}

fn recall<T: FromStr>(name: &str) -> Option<T> {
    platform::recall(name)?.parse().ok()
}

impl Choices {
    pub fn recall() -> Self {
        let terms = |game: GameKind| {
            let (usual, name) = (Terms::of(game), game.name());
            let players = recall(&format!("{name} players")).unwrap_or(usual.players);
            Terms { game, players, units: recall(&format!("{name} units")).unwrap_or(usual.units) }
        };
        Self {
            outposts: terms(GameKind::Outposts),
            frontier: terms(GameKind::Frontier),
            online: recall("online").unwrap_or(GameKind::Outposts),
            url: recall("url").unwrap_or_default(),
        }
    }

    pub fn remember(&self) {
        for Terms { game, players, units } in [self.outposts, self.frontier] {
            platform::remember(&format!("{} players", game.name()), &players.to_string());
            platform::remember(&format!("{} units", game.name()), &units.to_string());
        }
        platform::remember("online", self.online.name());
        // A token is not left lying in the browser.
        platform::remember("url", if self.url.contains("token=") { "" } else { &self.url });
    }

    pub fn terms_of(&self, game: GameKind) -> Terms {
        if game == GameKind::Frontier { self.frontier } else { Terms { game, ..self.outposts } }
    }
}
