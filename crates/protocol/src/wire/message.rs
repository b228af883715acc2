//! What clients and relays say to each other, beside the log.

use std::time::Duration;

use super::{Readiness, RoomInfo, SharedDelay, Telemetry};
use crate::codec::{PerSeat, frames, wire_enum, wire_struct};
use crate::log::StateHash;
use crate::pieces::{Mark, Piece};
use crate::{Features, Header, LobbyChange, LobbyError, Occupancy, Outcome, PlayerId, PlayerSet};
use crate::{Presence, Refusal, Speed, Tick};

frames! {
    /// From a client, on the live stream.
    #[derive(Clone, Debug, PartialEq, Eq)]
    pub enum Request<'a> is "a request" {
        /// The `number`th command of `player` asks for `tick`.
        32 => Command { tick: Tick, player: PlayerId, number: u32, bytes: &'a [u8] },
        /// No further command asks for `tick` or any before it.
        34 => Promise { tick: Tick },
        /// A ballot, with the seats that the game has declared defeated up to its tick.
        36 => Vote { ballot: Ballot; defeated: PlayerSet },
        /// A message for everyone, or for the sender's team.
        37 => Chat { team_only: bool, bytes: &'a [u8] },
        /// Stop the clock.
        39 => Pause,
        /// Start the clock again.
        41 => Resume,
        /// Give the seats up.
        42 => Quit,
        /// This client has the final state, and needs nothing more.
        43 => Done,
        /// Send an agreed state, of tick `at_least` or later.
        44 => Snapshot { at_least: Tick },
        /// The answer to [`Notification::Rerun`]: the ballots that follow are from the second run.
        45 => Rerunning { vote: Tick },
        /// Change the lobby.
        61 => ChangeLobby { change: LobbyChange },
        /// This is how ready the player is.
        63 => Readiness { readiness: Readiness },
        /// Change the speed of the clock.
        65 => Speed { speed: Speed },
        /// A spectator's message for the other spectators.
        67 => SpectatorChat { bytes: &'a [u8] },
        /// This is how the player's link and timing stand.
        69 => Telemetry { telemetry: Telemetry },
        /// A message for the transport of the player in seat `to`, about a direct link.
        71 => Signal { to: PlayerId, bytes: &'a [u8] },
    }
}

frames! {
    /// From the relay, on the live stream, between log entries.
    #[derive(Clone, Debug, PartialEq, Eq)]
    pub enum Notification<'a> is "a notification" {
        /// A message from a player.
        33 => Chat { from: PlayerId, team_only: bool, bytes: &'a [u8] },
        /// Upload a state, unless it is larger than `max_bytes`. For evidence, `cast` is the hash in
        /// the client's ballot, since a client that has healed has run that tick more than once.
        /// With `pieces` it is to come in pieces: after that mark if the client still has that state.
        34 => WantState { wanted: Wanted, max_bytes: u64; cast: Option<StateHash>, pieces: Option<Mark> },
        /// The agreed state is wanted no more. An upload that is not complete ends with no state.
        41 => StopUpload,
        /// This vote is split. Run the log again from the last agreed state, and vote again.
        35 => Rerun { vote: Tick },
        /// This client has spent its allowance, and cannot pause any more.
        37 => AllowanceSpent,
        /// This is how the room stands. One with the final setup comes before any of the log.
        55 => Room { info: Box<RoomInfo> },
        /// The lobby has not taken a change, since another came first.
        57 => ChangeRefused { error: LobbyError },
        /// This is who was there on the tick of the snapshot that the client begins with.
        59 => Occupancy { occupancy: Occupancy },
        /// A message from another spectator.
        61 => SpectatorChat { name: String, bytes: &'a [u8] },
        /// This is how the link and timing of the player in these seats stand.
        63 => Telemetry { seats: PlayerSet, telemetry: Telemetry },
        /// A message from another player's transport, about a direct link.
        65 => Signal { from: PlayerId, bytes: &'a [u8] },
        /// The players whose packets have just stopped coming.
        67 => Hiccup { players: PlayerSet },
        /// Everyone has this input delay.
        69 => Delay { delay: SharedDelay },
        /// Under a cap on prediction: no other player that the match waits for has a command to
        /// come for `tick` or any before it.
        71 => Promised { tick: Tick },
    }
}

frames! {
    /// From a client, on the bulk stream.
    #[derive(Clone, Debug, PartialEq, Eq)]
    pub enum Upload<'a> is "an upload" {
        /// An encoded `Hello`, behind the version that says how to read it.
        32 => Hello { protocol: u32, hello: &'a [u8] },
        /// The answer to [`Notification::WantState`]: the encoded state, if the client has it.
        /// Evidence comes with an encoded [`RollbackRecord`](super::RollbackRecord).
        34 => State { wanted: Wanted, state: Option<&'a [u8]>; rollbacks: &'a [u8] },
        /// Part of such an answer. The rollbacks come with the last.
        48 => Piece { wanted: Wanted, rollbacks: &'a [u8], piece: Piece<'a> },
    }
}

frames! {
    /// From the relay, on the bulk stream.
    #[derive(Clone, Debug, PartialEq, Eq)]
    pub enum Download<'a> is "a download" {
        /// The client is in.
        32 => Welcome { welcome: Box<Welcome> },
        /// The agreed state at `tick`. A client that is still to begin reads the log from `offset`,
        /// and so misses the entries that say who was `defeated` by then. An empty `state` stands
        /// for the pieces that came before.
        34 => Snapshot { tick: Tick, hash: StateHash, offset: u64, state: &'a [u8]; defeated: PlayerSet },
        /// Nobody had a good state. A client that is still to begin reads the log from its start.
        36 => NoSnapshot,
        /// Part of a state that a snapshot may then name. The relay has not checked it yet.
        48 => Piece { piece: Piece<'a> },
    }
}

/// The answer to a `Hello`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Welcome {
    /// The room's name, for coming back.
    pub room: String,
    /// The terms of the match, unless the client is resuming and has them.
    pub header: Option<Header>,
    /// The client's seats.
    pub seats: Vec<OwnSeat>,
    /// Whether the log waits for a [`Download::Snapshot`] or [`Download::NoSnapshot`].
    pub snapshot_follows: bool,
    /// What the relay can do.
    pub features: Features,
    /// How many rematches have led to this match.
    pub round: u32,
}

wire_struct!(Welcome { room, header, seats, snapshot_follows; features, round });

/// A seat that a client owns.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct OwnSeat {
    /// The seat.
    pub player: PlayerId,
    /// How many of its commands are in the log, which is the number of the next one.
    pub logged: u32,
}

wire_struct!(OwnSeat { player, logged });
impl PerSeat for OwnSeat {}

/// What a client holds to be true of a sealed tick.
///
/// A client whose game finished between two votes casts its final state in the next vote, so that
/// the result needs no ballot box of its own.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Ballot {
    /// The state's tick.
    pub tick: Tick,
    /// The state's hash.
    pub hash: StateHash,
    /// The outcome, if the game finished on this tick.
    pub outcome: Option<Outcome>,
}

wire_struct!(Ballot { tick, hash, outcome });

/// Which state the relay asks for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Wanted {
    /// The newest agreed one, for another client.
    Agreed,
    /// The one that the client cast in a vote, for a desync report.
    Evidence {
        /// The tick of the vote.
        vote: Tick,
    },
}

wire_enum!(Wanted, "a request for a state" { 0 => Agreed, 1 => Evidence { vote } });

/// The match's clock, as every packet from a room shows it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ClockReading {
    /// The time since tick 0.
    pub time: Duration,
    /// How often the clock has stopped or changed its speed. Readings from before that say nothing
    /// about later ones.
    pub stops: u32,
    /// Whether it runs.
    pub phase: Phase,
    /// How fast it runs.
    pub speed: Speed,
}

wire_struct!(ClockReading { time, stops, phase; speed });

/// Whether a match's clock runs, and if not, why.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Phase {
    /// The match has not started.
    Lobby {
        /// The seats that it waits for.
        missing: PlayerSet,
    },
    /// The clock runs.
    Running,
    /// The match is paused.
    Paused {
        /// Who asked, or nobody if the relay was restarted.
        by: Option<PlayerId>,
    },
    /// A match in lockstep, or with a cap on prediction, waits for promises.
    Waiting {
        /// Whose.
        players: PlayerSet,
    },
}

wire_enum!(Phase, "a phase" {
    0 => Lobby { missing }, 1 => Running, 2 => Paused { by }, 3 => Waiting { players },
});

/// The last thing that a relay says on a connection.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Farewell {
    /// The match is over, and the relay needs nothing more.
    Done,
    /// The client cannot join, or has been replaced.
    Refused {
        /// Why.
        refusal: Refusal,
    },
    /// The client has lost its seats.
    Removed {
        /// How.
        presence: Presence,
    },
    /// The client should say hello again, elsewhere. Each part that is given replaces the old one.
    Redirect {
        /// The relay's URL, of at most 512 bytes.
        url: Option<String>,
        /// The room's name.
        room: Option<String>,
        /// A token of at most 384 bytes, so that all this fits one datagram.
        token: Option<String>,
    },
}

wire_enum!(Farewell, "a farewell" {
    0 => Done, 1 => Refused { refusal }, 2 => Removed { presence }, 3 => Redirect { url, room, token },
});

impl From<Refusal> for Farewell {
    fn from(refusal: Refusal) -> Self {
        Self::Refused { refusal }
    }
}
