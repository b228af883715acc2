//! How a room runs its match.

use std::time::Duration;

use super::{InvalidTerms, TickRate, within};
use crate::codec::{wire_enum, wire_struct};
use crate::{Features, Tick, limits};

/// Whether clients predict.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Mode {
    /// Clients run ahead of what is final, and correct themselves. Nobody waits for anybody.
    Rollback,
    /// Clients run final ticks only, and the match waits for a slow player.
    Lockstep {
        /// How long after it is given a command takes effect. Play is smooth while every round
        /// trip is well under it.
        turn: Duration,
    },
}

wire_enum!(Mode, "a mode" { 0 => Rollback, 1 => Lockstep { turn } });

/// Who may change a match's speed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum SpeedControl {
    /// Nobody.
    #[default]
    Nobody,
    /// The room's owner.
    Owner,
    /// Any player.
    Anyone,
}

wire_enum!(SpeedControl, "a control of speed" { 0 => Nobody, 1 => Owner, 2 => Anyone });

/// How a room runs its match. Start from a game's defaults and change what you need.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Rules {
    /// Rollback, the default, or lockstep.
    pub mode: Mode,
    /// How late a command may arrive and still run on the tick it asked for. It also bounds how
    /// far a cheat can back-date. 500 ms by default, and at most 300 ticks.
    #[doc(alias = "rollback window")]
    pub grace: Duration,
    /// Clients vote on the hash of every tick that is a multiple of this. 30 by default.
    #[doc(alias("desync detection", "checksum interval"))]
    pub hash_interval: u32,
    /// The tick on which the match ends, unless the game ends it before.
    pub last_tick: Option<Tick>,
    /// How long the seat of a player who is away is held. 2 minutes by default.
    #[doc(alias = "disconnect_timeout")]
    pub seat_hold: Duration,
    /// How long each seat may hold the others up, by pauses, lockstep waits and the holds of a
    /// [cap on prediction](Self::max_prediction) together. 1 minute by default.
    #[doc(alias = "pause budget")]
    pub allowance: Duration,
    /// How far behind the players the relay keeps spectators. None by default.
    pub spectator_delay: Duration,
    /// How often a player with nothing to say sends a packet. 1 s by default, which is the most.
    pub promise_interval: Duration,
    /// How often the relay announces a seal when it has nothing else to send. 200 ms by default.
    pub seal_interval: Duration,
    /// How many extra packets a command may cause on a link that loses packets. More hide more
    /// loss and cost the relay more. A clean link sends none. 2 by default, and at most 8.
    #[doc(alias = "redundancy")]
    pub repeats: u8,
    /// Whether a referee checks every vote, and not only those with no majority.
    pub always_referee: bool,
    /// Whether the last team with a seat wins by forfeit. On by default.
    pub forfeit: bool,
    /// For games among friends: a player whose state differs heals as often as it needs to, and is
    /// not evicted for it. So a cheat stays too. Off by default.
    pub never_evict: bool,
    /// Whether players can change the setup before the start, which waits until all are ready. Off
    /// by default.
    pub lobby: bool,
    /// How long the start waits for all players to load, at most 10 minutes. By default it waits
    /// only in a room with a lobby and for those who ask, for up to a minute.
    pub load_time: Option<Duration>,
    /// How long the room lives on after the match, for chat and a rematch, at most an hour. Zero by
    /// default, which allows no rematch.
    pub rematch_time: Duration,
    /// Who may change the speed. Nobody by default.
    pub speed_control: SpeedControl,
    /// Whether a lockstep match slows down for a weak machine, to as little as a quarter of real
    /// time, at no cost to its allowance. Off by default.
    pub adaptive_speed: bool,
    /// Whether a backend can put commands into the log. Off by default.
    pub server_commands: bool,
    /// Whether the log, and so every replay, holds the players' names. Off by default.
    pub record_names: bool,
    /// Whether it holds the chat that everyone hears during the match. Off by default.
    pub record_chat: bool,
    /// Under rollback, how many ticks a player may run past the last that it has the others' commands
    /// for, from 1 to 600. It bounds the depth of a rollback. If a player's link stalls for longer than
    /// that, everyone holds, on that player's allowance. None by default, so nobody waits.
    #[doc(alias("max_prediction_window", "prediction cap"))]
    pub max_prediction: Option<u32>,
    /// Under rollback, whether all players have the same input delay: the longest that any of them
    /// asks for, up to 130 ms. Two players' rollbacks are then kept equally deep too. Off by default.
    pub shared_delay: bool,
}

wire_struct!(Rules {
    mode,
    grace,
    hash_interval,
    last_tick,
    seat_hold,
    allowance,
    spectator_delay,
    promise_interval,
    seal_interval,
    repeats,
    always_referee,
    forfeit;
    never_evict,
    lobby,
    load_time,
    rematch_time,
    speed_control,
    adaptive_speed,
    server_commands,
    record_names,
    record_chat,
    max_prediction,
    shared_delay
});

impl Default for Rules {
    fn default() -> Self {
        Self {
            mode: Mode::Rollback,
            grace: Duration::from_millis(500),
            hash_interval: 30,
            last_tick: None,
            seat_hold: Duration::from_secs(120),
            allowance: Duration::from_secs(60),
            spectator_delay: Duration::ZERO,
            promise_interval: Duration::from_secs(1),
            seal_interval: Duration::from_millis(200),
            repeats: 2,
            always_referee: false,
            forfeit: true,
            never_evict: false,
            lobby: false,
            load_time: None,
            rematch_time: Duration::ZERO,
            speed_control: SpeedControl::Nobody,
            adaptive_speed: false,
            server_commands: false,
            record_names: false,
            record_chat: false,
            max_prediction: None,
            shared_delay: false,
        }
    }
}

impl Rules {
    /// What the relay and every client must be able to do, to play by these rules.
    pub(crate) fn needs(&self) -> Features {
        Features::those([
            (self.never_evict, Features::NEVER_EVICT),
            (self.lobby, Features::LOBBY),
            (self.load_time.is_some(), Features::LOADING),
            (!self.rematch_time.is_zero(), Features::REMATCH),
            (self.speed_control != SpeedControl::Nobody || self.adaptive_speed, Features::SPEED),
            (self.server_commands, Features::SERVER_COMMANDS),
            (self.record_names || self.record_chat, Features::RECORDED_TEXT),
            (self.max_prediction.is_some(), Features::MAX_PREDICTION),
            (self.shared_delay, Features::SHARED_DELAY),
        ])
    }

    pub(crate) fn validate(&self, rate: TickRate, first: Tick) -> Result<(), InvalidTerms> {
        let pace = Duration::from_millis(4)..=Duration::from_secs(1);
        let any_length = Duration::ZERO..=limits::MATCH_LENGTH;
        if let Mode::Lockstep { turn } = self.mode {
            within("the turn", turn, Duration::ZERO..=limits::AHEAD / 2)?;
        }
        if let Some(last) = self.last_tick {
            let latest = first + rate.ticks_in(limits::MATCH_LENGTH);
            within("the last tick", last.get(), first.get().max(1)..=latest.get())?;
        }
        within("the grace in ticks", rate.ticks_in(self.grace), 0..=limits::GRACE_TICKS)?;
        within("the hash interval", self.hash_interval, 1..=rate.0.saturating_mul(60))?;
        within("the seat hold", self.seat_hold, any_length.clone())?;
        within("the allowance", self.allowance, any_length.clone())?;
        within("the spectator delay", self.spectator_delay, any_length)?;
        let up_to = |minutes| Duration::ZERO..=Duration::from_mins(minutes);
        within("the load time", self.load_time.unwrap_or_default(), up_to(10))?;
        within("the rematch time", self.rematch_time, up_to(60))?;
        let cap = self.max_prediction.unwrap_or(1);
        within("the cap on prediction", cap, 1..=limits::PREDICTION_TICKS)?;
        within("the promise interval", self.promise_interval, pace.clone())?;
        within("the seal interval", self.seal_interval, pace)?;
        within("the number of repeats", self.repeats, 0..=8)
    }
}
