//! Every bound that the protocol enforces, in one place.
//!
//! A later release may raise a size or a rate. The times and counts by which a relay judges players
//! are its own policy, which may change either way.

use std::time::Duration;

/// The most seats in a match.
pub const SEATS: usize = 64;
/// The most spectators in a room.
pub const SPECTATORS: usize = 256;
/// The highest tick rate, in ticks a second.
pub const TICK_RATE: u32 = 240;
/// The longest match.
pub const MATCH_LENGTH: Duration = Duration::from_secs(24 * 60 * 60);

/// The largest datagram, in bytes.
pub const DATAGRAM_BYTES: usize = 1_100;
/// The largest encoded command, in bytes.
pub const COMMAND_BYTES: usize = 64 * 1024;
/// The largest chat message, in bytes.
pub const CHAT_BYTES: usize = 512;
/// The longest name of a game, room, pool, party, build or platform, in bytes.
pub const NAME_BYTES: usize = 128;
/// The longest name that a player shows to others, in bytes.
pub const PLAYER_NAME_BYTES: usize = 64;
/// The longest id of an account, in bytes.
pub const SUBJECT_BYTES: usize = 256;
/// The longest join token, in bytes.
pub const TOKEN_BYTES: usize = 128 * 1024;
/// The most bytes of game options in a setup.
pub const OPTIONS_BYTES: usize = 16 * 1024;
/// The most bytes in one seat's loadout.
pub const LOADOUT_BYTES: usize = 1024;
/// The most bytes of the game's own in an outcome.
pub const OUTCOME_BYTES: usize = 256;
/// The largest encoded state that travels: a saved match, a snapshot or evidence.
pub const STATE_BYTES: usize = 32 * 1024 * 1024;
/// The deepest nesting in an encoded command or state.
pub const NESTING: usize = 128;
/// How many more items than bytes a command may hold. Only empty ones, like `()`, can come near it.
pub const EMPTY_ITEMS: usize = 1024;

/// The commands a second that the relay takes from one seat. More wait their turn.
pub const COMMANDS_PER_SECOND: u32 = 256;
/// The command bytes a second that the relay takes from one seat. More wait their turn. Every other
/// player has to download them, so this is what a poor link can carry.
pub const COMMAND_BYTES_PER_SECOND: u32 = 16 * 1024;
/// The chat messages, pauses and changes of speed a second that the relay takes from one
/// connection, after a burst of [`REQUEST_BURST`]. More are dropped.
pub const REQUESTS_PER_SECOND: u32 = 2;
/// See [`REQUESTS_PER_SECOND`].
pub const REQUEST_BURST: u32 = 8;
/// The changes a second that a player can make in a lobby, after a burst of [`SEATS`].
pub const LOBBY_CHANGES_PER_SECOND: u32 = 10;
/// The most commands that a backend can put into one match.
pub const SERVER_COMMANDS: usize = 4096;
/// The most bytes in all those commands.
pub const SERVER_COMMAND_BYTES: usize = 1024 * 1024;
/// The most commands that a client holds while they are not in the log.
pub const QUEUED_COMMANDS: usize = 4096;
/// The most command bytes that a client holds while they are not in the log.
pub const QUEUED_COMMAND_BYTES: usize = 512 * 1024;

/// The most machines in a room whose players see each other's statistics, and can link directly.
pub const PEERS: usize = 4;
/// The largest message that sets up a direct link, in bytes.
pub const SIGNAL_BYTES: usize = 4 * 1024;
/// The largest command that travels on a direct link too, in bytes.
pub const DIRECT_COMMAND_BYTES: usize = 200;
/// The longest input delay that is chosen automatically or shared, under rollback.
pub const AUTO_DELAY: Duration = Duration::from_millis(130);

/// The lowest speed of a match, in percent.
pub const MIN_SPEED: u32 = 25;
/// The highest speed of a match, in percent.
pub const MAX_SPEED: u32 = 400;
/// How long a room waits for its players to load, unless its rules say otherwise.
pub const LOAD_TIME: Duration = Duration::from_secs(60);
/// How long the players of a quick match with a lobby have to say that they are ready.
pub const OFFER_TIME: Duration = Duration::from_secs(30);

/// The longest grace, in ticks.
pub const GRACE_TICKS: u32 = 300;
/// How far ahead of the relay's clock a command or promise can be dated. It bounds input delays
/// and lockstep turns too.
pub const AHEAD: Duration = Duration::from_secs(3);
/// How many ticks a client plays on past the last seal.
pub const PREDICTION_TICKS: u32 = 600;
/// The silence after which a player is away.
pub const AWAY_AFTER: Duration = Duration::from_secs(3);
/// The silence after which a room closes a connection, and frees its seats if the match has not
/// started.
pub const CONNECTION_IDLE: Duration = Duration::from_secs(15);
/// How long after its seal a vote closes without a majority.
pub const VOTE_WINDOW: Duration = Duration::from_secs(10);
/// How long a player may be there without casting a new ballot.
pub const WITHHOLDING: Duration = Duration::from_secs(60);
/// How long a match that has had a referee waits for another, before it does without.
pub const REFEREE_OUTAGE: Duration = Duration::from_secs(10 * 60);
/// How many lost votes within [`STRIKE_WINDOW`] evict.
pub const STRIKES: usize = 3;
/// See [`STRIKES`].
pub const STRIKE_WINDOW: Duration = Duration::from_secs(5 * 60);
