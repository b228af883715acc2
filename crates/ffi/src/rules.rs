//! How a room runs its match.

use std::time::Duration;

use tickloom::{Mode, Rules, Tick};

use crate::error::TickloomCode;
use crate::growable::give;
use crate::guard::guard;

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
}

impl From<TickloomRules> for Rules {
    fn from(given: TickloomRules) -> Self {
        let duration = |milliseconds: u32| Duration::from_millis(milliseconds.into());
        let mut rules = Self::default();
        if given.lockstep {
            rules.mode = Mode::Lockstep { turn: duration(given.turn_ms) };
        }
        rules.last_tick = (given.last_tick != 0).then_some(Tick::new(given.last_tick));
        rules.hash_interval = given.hash_interval;
        rules.grace = duration(given.grace_ms);
        rules.seat_hold = duration(given.seat_hold_ms);
        rules.allowance = duration(given.allowance_ms);
        rules.spectator_delay = duration(given.spectator_delay_ms);
        rules.promise_interval = duration(given.promise_interval_ms);
        rules.seal_interval = duration(given.seal_interval_ms);
        rules.repeats = given.repeats;
        rules.always_referee = given.always_referee;
        rules.forfeit = given.forfeit;
        rules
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
        struct_size: 0,
        last_tick: 0,
        hash_interval: default.hash_interval,
        grace_ms: milliseconds(default.grace),
        turn_ms: DEFAULT_TURN_MS,
        seat_hold_ms: milliseconds(default.seat_hold),
        allowance_ms: milliseconds(default.allowance),
        spectator_delay_ms: milliseconds(default.spectator_delay),
        promise_interval_ms: milliseconds(default.promise_interval),
        seal_interval_ms: milliseconds(default.seal_interval),
        repeats: default.repeats,
        lockstep: false,
        always_referee: default.always_referee,
        forfeit: default.forfeit,
    };
    // SAFETY: the pointer is the caller's, under the crate's contract.
    guard(|| unsafe { give(rules, default) })
}
