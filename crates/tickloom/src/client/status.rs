//! What a client tells its game, beside the state and the events.

use std::fmt;
use std::time::Duration;

use crate::rerun::SyncFault;
use crate::state::Difference;
use crate::{LobbyError, PlayerId, PlayerSet, Presence, Refusal, StartError, Tick, limits};

/// Where a client stands. Waiting is a status, not an error: commands can be given in all but the
/// last three.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Status {
    /// It has not entered a room yet, or still waits for the state to start from.
    Joining,
    /// The room waits for its players, or for them to be [ready](crate::Client::set_ready).
    Lobby {
        /// The seats that are still empty.
        missing: PlayerSet,
    },
    /// Everyone is there, and the start waits for someone who is [loading](crate::Join::loading).
    Loading,
    /// The match runs. It may do so on prediction alone: see [`is_connected`](crate::Client::is_connected).
    Playing,
    /// The state to draw was well behind the match, and moves faster than real time. The events of
    /// this update are old.
    CatchingUp {
        /// By how many ticks it still is.
        behind: u32,
    },
    /// The next tick cannot be run yet. Or the last one has been run, and the result waits for players
    /// who are [away](crate::Client::absences).
    Waiting {
        /// The players that the match waits for: in lockstep, under a
        /// [cap on prediction](crate::Rules::max_prediction), or at its end. This client can be among
        /// them. If there are none, it is the link to the relay.
        players: PlayerSet,
    },
    /// The match is paused.
    Paused {
        /// Who asked, or nobody if the relay was restarted.
        by: Option<PlayerId>,
    },
    /// The match is over and the state is final. This is never a prediction.
    Ended,
    /// This client has lost its seats, by quitting, timing out or eviction.
    Removed(Presence),
    /// This client cannot go on.
    Failed(Failure),
}

impl Status {
    /// Whether this status will never change again, unless the client asks for a
    /// [rematch](crate::Client::rematch).
    pub fn is_over(&self) -> bool {
        matches!(self, Self::Ended | Self::Removed(_) | Self::Failed(_))
    }
}

/// A few words of English, for a log or a first status line.
impl fmt::Display for Status {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = |players: &PlayerSet| {
            let seats: Vec<_> = players.iter().map(|player| player.get().to_string()).collect();
            format!("{} {}", if seats.len() == 1 { "player" } else { "players" }, seats.join(", "))
        };
        match self {
            Self::Joining => out.write_str("joining"),
            Self::Lobby { missing } if missing.is_empty() => out.write_str("in the lobby"),
            Self::Lobby { missing } => write!(out, "waiting for {} to join", name(missing)),
            Self::Loading => out.write_str("loading"),
            Self::Playing => out.write_str("playing"),
            Self::CatchingUp { .. } => out.write_str("catching up"),
            Self::Waiting { players } if players.is_empty() => {
                out.write_str("waiting for the relay")
            }
            Self::Waiting { players } => write!(out, "waiting for {}", name(players)),
            Self::Paused { by: Some(player) } => write!(out, "paused by player {}", player.get()),
            Self::Paused { by: None } => out.write_str("paused by the relay"),
            Self::Ended => out.write_str("ended"),
            Self::Removed(Presence::Evicted(offence)) => write!(out, "evicted: {offence}"),
            Self::Removed(Presence::TimedOut) => out.write_str("away for too long"),
            Self::Removed(_) => out.write_str("left the match"),
            Self::Failed(failure) => write!(out, "failed: {failure}"),
        }
    }
}

/// Why a client cannot go on.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Failure {
    /// The relay said no.
    #[error("the relay refused: {0}")]
    Refused(#[from] Refusal),
    /// The game cannot play the room's match.
    #[error(transparent)]
    Start(#[from] StartError),
    /// The relay said something that cannot be understood.
    #[error("the relay's messages cannot be read: {0}")]
    Protocol(String),
    /// The relay cannot be reached, and the client or its transport has given up.
    #[error("{0}")]
    Transport(String),
}

impl Failure {
    pub(super) fn protocol(cause: impl ToString) -> Self {
        Self::Protocol(cause.to_string())
    }
}

/// Something that happened outside the simulation.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[doc(alias = "GgrsEvent")]
pub enum Notice {
    /// A player comes or goes, on the same tick for everyone.
    #[non_exhaustive]
    Presence {
        /// Who.
        player: PlayerId,
        /// How.
        presence: Presence,
        /// When. It may be a little ahead.
        tick: Tick,
    },
    /// Another player sent a message. Treat its bytes as untrusted.
    #[non_exhaustive]
    Chat {
        /// Who.
        from: PlayerId,
        /// Whether only its team got it.
        team_only: bool,
        /// What.
        message: Vec<u8>,
    },
    /// Another spectator sent a message. Treat it and the name as untrusted.
    #[non_exhaustive]
    SpectatorChat {
        /// Its name, which may be empty.
        name: String,
        /// What.
        message: Vec<u8>,
    },
    /// The lobby has not taken one of this client's changes, since another player's came first.
    LobbyRefused(LobbyError),
    /// A quick match has fallen through before its start, and the client is in the queue again.
    Requeued,
    /// The room was there already, and does not go on from this client's
    /// [saved state](crate::Join::saved_state).
    SaveUnused,
    /// A rematch has begun. The client has forgotten the last match, and starts a new recording.
    Rematch,
    /// A player has changed the speed.
    #[non_exhaustive]
    Speed {
        /// Who.
        player: PlayerId,
        /// To what.
        percent: u32,
    },
    /// A player's state differed from the agreed one. Everyone is told.
    #[non_exhaustive]
    LostVote {
        /// Who.
        player: PlayerId,
        /// On which tick.
        tick: Tick,
    },
    /// The vote has agreed that the game [declared a player defeated](crate::Step::defeat).
    #[non_exhaustive]
    Defeated {
        /// Who.
        player: PlayerId,
        /// The tick of that vote, which is the first at or after the defeat.
        tick: Tick,
    },
    /// This client's state differs from the agreed one, and it has begun to heal.
    #[non_exhaustive]
    #[doc(alias = "DesyncDetected")]
    Desynced {
        /// On which tick.
        tick: Tick,
    },
    /// This client has the agreed state again.
    #[non_exhaustive]
    Healed {
        /// The tick on which it had differed.
        tick: Tick,
        /// What was wrong, with this client's values on the left. It is empty if the client could
        /// only take a later state from another player.
        differences: Vec<Difference>,
    },
    /// The [sync test](crate::Join::sync_test) has found that the game is not deterministic.
    SyncFault(Box<SyncFault>),
    /// This player's link to the relay is slower than the room's [grace](crate::Rules::grace) allows,
    /// so its commands will be moved to later ticks, or under a cap hold the match up. It comes as soon
    /// as the client is in the room, and again whenever the link has become that slow.
    #[non_exhaustive]
    SlowLink {
        /// The round trip to the relay.
        round_trip: Duration,
        /// The input delay that would make up for it, in ticks.
        needed_delay: u32,
    },
    /// For some seconds, every update has used its whole budget without catching up.
    #[non_exhaustive]
    TooSlow {
        /// How many ticks the simulation is behind the match.
        behind: u32,
    },
}

/// Why a command or request was not taken. Only a change to a lobby can be refused later.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum SubmitError {
    /// It is over the limit for its kind.
    #[error("it has {size} bytes, and the limit is {limit}")]
    TooBig {
        /// Its encoded size.
        size: usize,
        /// [`limits::COMMAND_BYTES`], [`limits::CHAT_BYTES`] or [`limits::SIGNAL_BYTES`].
        limit: usize,
    },
    /// Too much has not reached the relay yet.
    #[error(
        "{} commands or {} bytes are waiting for the relay already",
        limits::QUEUED_COMMANDS,
        limits::QUEUED_COMMAND_BYTES
    )]
    QueueFull,
    /// The client does not own that seat, or any.
    #[error("this client does not own the seat")]
    NoSeat,
    /// The command's `Serialize` failed, or made bytes that every machine would skip: see
    /// [`limits::NESTING`] and [`limits::EMPTY_ITEMS`].
    #[error("the command cannot be encoded: {0}")]
    Encoding(String),
    /// The client's part in the match is over.
    #[error("the match is over for this client")]
    Over,
    /// Chat and pauses are not queued while there is no connection.
    #[error("there is no connection to the relay")]
    NotConnected,
    /// Chat and pauses are limited to [`limits::REQUESTS_PER_SECOND`].
    #[error("messages and pauses are coming too fast")]
    TooFast,
    /// There is no clock for a player to stop or start.
    #[error("the match is in its lobby, is paused by its relay, or has reached its last tick")]
    NotUnderWay,
    /// The client has held the others up for its whole [allowance](crate::Rules::allowance).
    #[error("this player has used up its time for pauses")]
    AllowanceSpent,
    /// The lobby's own rules forbid the change.
    #[error(transparent)]
    Lobby(#[from] LobbyError),
    /// [`Game::accept`](crate::Game::accept) refuses the setup that the lobby has, or would have.
    #[error("the game refuses the setup: {0}")]
    Setup(String),
    /// The room's rules, its state or its relay do not allow the request.
    #[error("{0}")]
    NotAllowed(&'static str),
}
