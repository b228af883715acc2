//! Which game a match is of.

use std::fmt;

use super::{InvalidTerms, Rules, TickRate, within};
use crate::codec::wire_struct;
use crate::{Refusal, RefusalReason, limits};

/// A game's name, version and defaults. Joining, matchmaking, replays and referees compare it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct GameInfo {
    id: GameId,
    rules: Rules,
}

impl GameInfo {
    /// A game at 30 ticks a second. Raise `version` whenever a change to the game gives another
    /// state for the same commands.
    pub fn new(name: impl Into<String>, version: u32) -> Self {
        let id = GameId { name: name.into(), version, content: None, tick_rate: TickRate(30) };
        Self { id, rules: Rules::default() }
    }

    /// Sets a hash of the data that the simulation reads, such as maps and unit tables.
    #[must_use]
    pub fn with_content(mut self, hash: u64) -> Self {
        self.id.content = Some(hash);
        self
    }

    /// Sets the ticks in a second, from 1 to 240.
    #[must_use]
    #[doc(alias = "fps")]
    pub fn with_tick_rate(mut self, ticks_per_second: u32) -> Self {
        self.id.tick_rate = TickRate(ticks_per_second);
        self
    }

    /// Changes the rules that this game's rooms have unless their creator says otherwise.
    #[must_use]
    pub fn with_rules(mut self, change: impl FnOnce(&mut Rules)) -> Self {
        change(&mut self.rules);
        self
    }

    /// The game's name.
    pub fn name(&self) -> &str {
        &self.id.name
    }

    /// The game's version.
    pub fn version(&self) -> u32 {
        self.id.version
    }

    /// The hash of the game's data, if it has one.
    pub fn content(&self) -> Option<u64> {
        self.id.content
    }

    /// The ticks in a second.
    pub fn tick_rate(&self) -> u32 {
        self.id.tick_rate.0
    }

    /// The game's default rules.
    pub fn rules(&self) -> &Rules {
        &self.rules
    }
}

/// The part of a [`GameInfo`] that must be equal for two builds to share a match.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct GameId {
    /// The game's name.
    pub name: String,
    /// The game's version.
    pub version: u32,
    /// A hash of the game's data.
    pub content: Option<u64>,
    /// How fast it ticks.
    pub tick_rate: TickRate,
}

wire_struct!(GameId { name, version, content, tick_rate });

impl GameId {
    /// The part of `game` that is compared.
    pub fn of(game: &GameInfo) -> &Self {
        &game.id
    }

    /// Refuses a `build` of a game that cannot play a match of this game, and says what differs.
    pub fn check_build(&self, build: &Self) -> Result<(), Refusal> {
        let content = |game: &Self| game.content.map_or("none".into(), |it| format!("{it:016x}"));
        let plays = || format!("the match is for {self}; this build plays {build}");
        let (reason, detail) = if self.name != build.name {
            (RefusalReason::Game, plays())
        } else if self.version != build.version {
            (RefusalReason::Version, plays())
        } else if self.tick_rate != build.tick_rate {
            let (theirs, ours) = (self.tick_rate.0, build.tick_rate.0);
            let detail = format!("the match runs at {theirs} ticks a second; this build at {ours}");
            (RefusalReason::Version, detail)
        } else if self.content != build.content {
            let (theirs, ours) = (content(self), content(build));
            let detail = format!("the match's content hash is {theirs}; this build's is {ours}");
            (RefusalReason::Content, detail)
        } else {
            return Ok(());
        };
        Err(Refusal::new(reason, detail))
    }

    /// Checks the name and the tick rate against the limits.
    pub fn validate(&self) -> Result<(), InvalidTerms> {
        within("the length of the game's name", self.name.len(), 1..=limits::NAME_BYTES)?;
        within("the tick rate", self.tick_rate.0, 1..=limits::TICK_RATE)
    }
}

impl fmt::Display for GameId {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{} v{}", self.name.escape_debug(), self.version)
    }
}
