//! How a room runs its match.

use std::time::Duration;

use tickloom::{Mode, Rules, SpeedControl, Tick};

use crate::error::{Error, Result, TickloomCode};
use crate::growable::{blank, give};
use crate::guard::guard;

/// Who may change a match's speed: one of `TICKLOOM_SPEED_BY_*`.
pub type TickloomSpeedControl = u32;

/// Nobody.
pub const TICKLOOM_SPEED_BY_NOBODY: TickloomSpeedControl = 0;
/// The room's owner.
pub const TICKLOOM_SPEED_BY_OWNER: TickloomSpeedControl = 1;
/// Any player.
pub const TICKLOOM_SPEED_BY_ANYONE: TickloomSpeedControl = 2;

/// How a room runs its match. Start from `tickloom_rules_default` and change what you need.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct TickloomRules {
    /// `sizeof(TickloomRules)`.
    pub struct_size: u32,
    /// The tick on which the match ends, unless the game ends it before, or 0 for no limit.
    pub last_tick: u32,
    /// Clients vote on the hash of every tick that is a multiple of this.
    pub hash_interval: u32,
    /// How late a command may arrive and still run on the tick it asked for.
    pub grace_ms: u32,
    /// In lockstep, how long after it is given a command takes effect.
    pub turn_ms: u32,
    /// How long the seat of a player who is away is held.
    pub seat_hold_ms: u32,
    /// How long each seat may hold the others up, by pauses and lockstep waits together.
    pub allowance_ms: u32,
    /// How far behind the players the relay keeps spectators.
    pub spectator_delay_ms: u32,
    /// How often a player with nothing to say sends a packet.
    pub promise_interval_ms: u32,
    /// How often the relay announces a seal when it has nothing else to send.
    pub seal_interval_ms: u32,
    /// How many extra packets a command may cause before its round trip times out.
    pub repeats: u8,
    /// Whether clients run final ticks only, instead of predicting.
    pub lockstep: bool,
    /// Whether a referee checks every vote, and not only those with no majority.
    pub always_referee: bool,
    /// Whether the last team with a seat wins by forfeit.
    pub forfeit: bool,
    /// How long the start waits for all players to load. With 0 it waits only in a room with a lobby
    /// and for those who ask, for up to a minute.
    pub load_time_ms: u32,
    /// How long the room lives on after the match, for chat and a rematch. 0 allows no rematch.
    pub rematch_time_ms: u32,
    /// How many ticks a player may run past the others' commands before everyone holds, or 0 for no
    /// such cap.
    pub max_prediction: u32,
    /// Who may change the speed.
    pub speed_control: TickloomSpeedControl,
    /// Whether players can change the setup before the start, which waits until all are ready.
    pub lobby: bool,
    /// Whether a player whose state keeps differing heals for ever, and is not evicted.
    pub never_evict: bool,
    /// Whether a lockstep match slows down for a weak machine.
    pub adaptive_speed: bool,
    /// Whether a backend can put commands into the log.
    pub server_commands: bool,
    /// Whether replays hold the players' names.
    pub record_names: bool,
    /// Whether replays hold the chat that everyone hears.
    pub record_chat: bool,
    /// Whether all players have the same input delay.
    pub shared_delay: bool,
}

impl TickloomRules {
    pub(crate) fn read(self) -> Result<Rules> {
        let duration = |milliseconds: u32| Duration::from_millis(milliseconds.into());
        let mut rules = Rules::default();
        if self.lockstep {
            rules.mode = Mode::Lockstep { turn: duration(self.turn_ms) };
        }
        rules.last_tick = (self.last_tick != 0).then_some(Tick::new(self.last_tick));
        rules.hash_interval = self.hash_interval;
        rules.grace = duration(self.grace_ms);
        rules.seat_hold = duration(self.seat_hold_ms);
        rules.allowance = duration(self.allowance_ms);
        rules.spectator_delay = duration(self.spectator_delay_ms);
        rules.promise_interval = duration(self.promise_interval_ms);
        rules.seal_interval = duration(self.seal_interval_ms);
        rules.repeats = self.repeats;
        rules.always_referee = self.always_referee;
        rules.forfeit = self.forfeit;
        rules.load_time = (self.load_time_ms != 0).then(|| duration(self.load_time_ms));
        rules.rematch_time = duration(self.rematch_time_ms);
        rules.max_prediction = (self.max_prediction != 0).then_some(self.max_prediction);
        rules.speed_control = match self.speed_control {
            TICKLOOM_SPEED_BY_NOBODY => SpeedControl::Nobody,
            TICKLOOM_SPEED_BY_OWNER => SpeedControl::Owner,
            TICKLOOM_SPEED_BY_ANYONE => SpeedControl::Anyone,
            other => {
                return Err(Error::argument(format_args!("there is no speed control {other}")));
            }
        };
        rules.lobby = self.lobby;
        rules.never_evict = self.never_evict;
        rules.adaptive_speed = self.adaptive_speed;
        rules.server_commands = self.server_commands;
        rules.record_names = self.record_names;
        rules.record_chat = self.record_chat;
        rules.shared_delay = self.shared_delay;
        Ok(rules)
    }
}

/// What a caller gets that turns lockstep on and sets nothing else.
const DEFAULT_TURN_MS: u32 = 200;

/// Fills in the default rules.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tickloom_rules_default(rules: *mut TickloomRules) -> TickloomCode {
    let milliseconds = |duration: Duration| duration.as_millis() as u32;
    let default = Rules::default();
    let default = TickloomRules {
        hash_interval: default.hash_interval,
        grace_ms: milliseconds(default.grace),
        turn_ms: DEFAULT_TURN_MS,
        seat_hold_ms: milliseconds(default.seat_hold),
        allowance_ms: milliseconds(default.allowance),
        spectator_delay_ms: milliseconds(default.spectator_delay),
        promise_interval_ms: milliseconds(default.promise_interval),
        seal_interval_ms: milliseconds(default.seal_interval),
        repeats: default.repeats,
        always_referee: default.always_referee,
        forfeit: default.forfeit,
        ..blank()
    };
    // SAFETY: the pointer is the caller's, under the crate's contract.
    guard(|| unsafe { give(rules, default) })
}
