//! A client's request to join.

use std::fmt;

use subtle::ConstantTimeEq;

use crate::codec::{Enclosed, wire_enum, wire_struct};
use crate::pieces::Mark;
use crate::terms::within;
use crate::{Features, GameId, Header, InvalidTerms, PlayerSet, Rules, limits};

/// The version of the wire protocol.
pub const PROTOCOL: u32 = 1;

/// The first thing that a client says on a connection.
#[derive(Clone, PartialEq, Eq)]
pub struct Hello {
    /// The game that this build plays.
    pub game: GameId,
    /// What it runs on.
    pub device: Device,
    /// What it wants to be.
    pub role: Role,
    /// The room's name. A player without one asks for a quick match, and a referee for any case.
    pub room: Option<String>,
    /// Quick matches are made only of players with the same pool.
    pub pool: String,
    /// A join token, or a referee's credential.
    pub token: Option<String>,
    /// What makes a seat this client's own.
    pub secret: Secret,
    /// How much of the log it has read, if it was in this match before.
    pub resume: Option<u64>,
    /// The rules for a room that it creates from a token's setup, unless the token has those too.
    pub rules: Enclosed<Rules>,
    /// The match to create if the room does not exist.
    pub proposal: Option<Box<Header>>,
    /// What the client can do.
    pub features: Features,
    /// How much of a snapshot it has from an earlier connection.
    pub download: Mark,
    /// How many rematches came before the match that it was last in.
    pub round: u32,
    /// What else it asks for.
    pub wishes: Enclosed<Wishes>,
}

wire_struct!(Hello {
    game, device, role, room, pool, token, secret, resume, rules, proposal;
    features, download, round, wishes
});

impl Hello {
    /// What the relay must be able to do, for the room that this client would create.
    pub fn needs(&self) -> Features {
        let terms = match (self.role, &self.proposal) {
            (_, Some(header)) => header.needs(),
            (Role::Player { .. }, None) => self.rules.0.needs(),
            (Role::Spectator | Role::Referee, None) => Features::empty(),
        };
        terms | self.wishes.0.needs()
    }

    /// Checks everything against the limits. A relay only ever sees one that has passed this.
    pub fn validate(&self) -> Result<(), InvalidTerms> {
        let name = |what, text: &str| within(what, text.len(), 0..=limits::NAME_BYTES);
        self.game.validate()?;
        name("the length of the platform's name", &self.device.platform)?;
        name("the length of the build's name", &self.device.build)?;
        name("the length of the pool's name", &self.pool)?;
        if let Some(room) = &self.room {
            within("the length of the room's name", room.len(), 1..=limits::NAME_BYTES)?;
        }
        if let Some(token) = &self.token {
            within("the length of the token", token.len(), 0..=limits::TOKEN_BYTES)?;
        }
        if let Role::Player { seats } = self.role {
            within("the number of seats asked for", usize::from(seats), 1..=limits::SEATS)?;
            self.wishes.0.validate_for(seats.into())?;
        }
        let name = self.wishes.0.name.len();
        within("the length of the player's name", name, 0..=limits::PLAYER_NAME_BYTES)?;
        self.proposal.as_deref().map_or(Ok(()), Header::validate)
    }
}

/// Leaves out the token and the secret, so that no log can show them.
impl fmt::Debug for Hello {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut hello = formatter.debug_struct("Hello");
        hello.field("game", &self.game).field("role", &self.role).field("room", &self.room);
        hello.finish_non_exhaustive()
    }
}

/// What a client asks for beyond a place in a room. Its token outranks all of it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Wishes {
    /// The name to show to others.
    pub name: String,
    /// The seats that it wants, if it minds.
    pub seats: PlayerSet,
    /// The loadout for its seats.
    pub loadout: Option<Vec<u8>>,
    /// Those with whom it wants a quick match.
    pub party: Option<Party>,
    /// The start is to wait until it has loaded.
    pub loads: bool,
    /// The room is not to be created.
    pub existing_only: bool,
}

wire_struct!(Wishes { name, seats, loadout, party, loads, existing_only });

impl Wishes {
    /// What the relay must be able to do, to grant them.
    pub fn needs(&self) -> Features {
        let is_particular = !self.name.is_empty() || !self.seats.is_empty() || self.existing_only;
        Features::those([
            (is_particular || self.loadout.is_some(), Features::LOBBY),
            (self.loads, Features::LOADING),
            (self.party.is_some(), Features::PARTIES),
        ])
    }

    fn validate_for(&self, seats: usize) -> Result<(), InvalidTerms> {
        within("the number of seats named", self.seats.len(), 0..=seats)?;
        let loadout = self.loadout.as_ref().map_or(0, Vec::len);
        within("the size of a loadout", loadout, 0..=limits::LOADOUT_BYTES)?;
        self.party.as_ref().map_or(Ok(()), |party| party.validate_for(seats))
    }
}

/// Players who queue together, and are put on one team.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Party {
    /// What its members know, and nobody else.
    pub code: String,
    /// Its seats in all.
    pub size: u8,
}

wire_struct!(Party { code, size });

impl Party {
    /// Checks it against the limits, for a member who takes this many seats.
    pub fn validate_for(&self, seats: usize) -> Result<(), InvalidTerms> {
        within("the length of the party's code", self.code.len(), 1..=limits::NAME_BYTES)?;
        within("the size of the party", usize::from(self.size), seats..=limits::SEATS)
    }
}

/// What a client is to a room.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// It owns seats, and has one vote.
    Player {
        /// How many seats it asks for.
        seats: u8,
    },
    /// It reads the log late.
    Spectator,
    /// It reads the log fast, and its hashes outrank the players'.
    Referee,
}

wire_enum!(Role, "a role" { 0 => Player { seats }, 1 => Spectator, 2 => Referee });

/// The machine and build that a client runs on, as it says itself.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Device {
    /// The processor and operating system, such as `aarch64-android`.
    pub platform: String,
    /// The game's own name for this build.
    pub build: String,
    /// A fingerprint of its arithmetic.
    pub fingerprint: u64,
}

wire_struct!(Device { platform, build, fingerprint });

/// The key to a seat: 16 random bytes that a client makes up before it joins. Whoever shows them
/// again gets the seat back.
///
/// The client chooses it, and not the relay, so that a lost reply cannot lose a seat.
#[derive(Clone, Copy)]
pub struct Secret([u8; 16]);

wire_struct!(Secret { 0 });

impl Secret {
    /// A secret made of `bytes`, which must come from a secure source of randomness.
    pub const fn from_bytes(bytes: [u8; 16]) -> Self {
        Self(bytes)
    }

    /// The bytes to store, in order to resume the seat after a restart.
    pub const fn to_bytes(self) -> [u8; 16] {
        self.0
    }
}

impl PartialEq for Secret {
    fn eq(&self, other: &Self) -> bool {
        self.0.ct_eq(&other.0).into()
    }
}

impl Eq for Secret {}

impl fmt::Debug for Secret {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("Secret(..)")
    }
}
