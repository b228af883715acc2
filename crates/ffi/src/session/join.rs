//! Which match to join, as what, and with which settings.

use std::ffi::{c_char, c_void};
use std::time::Duration;

use tickloom::{InputDelay, Join, Secret};

use crate::boundary::{bytes, optional_text};
use crate::error::{Error, Result};
use crate::growable::take_optional;
use crate::rules::TickloomRules;
use crate::setup::TickloomSetup;

/// What a session does in its match: one of `TICKLOOM_ROLE_*`.
pub type TickloomRole = u32;

/// Takes seats. Without a room, this asks for a quick match.
pub const TICKLOOM_ROLE_PLAYER: TickloomRole = 0;
/// Watches sealed ticks, a little behind the players.
pub const TICKLOOM_ROLE_SPECTATOR: TickloomRole = 1;
/// Decides disputes. Without a room, it stands by until the relay has one.
pub const TICKLOOM_ROLE_REFEREE: TickloomRole = 2;

/// An input delay that follows the link.
pub const TICKLOOM_INPUT_DELAY_AUTO: u32 = 0xFFFF_FFFF;
/// The size of the key to a session's seats.
pub const TICKLOOM_SECRET_BYTES: usize = 16;

/// Which match to join, as what, and with which settings. Zero gives the default for each field.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct TickloomJoin {
    /// `sizeof(TickloomJoin)`.
    pub struct_size: u32,
    /// What to join as.
    pub role: TickloomRole,
    /// The room's name.
    pub room: *const c_char,
    /// In a quick match, meets only those who name the same pool.
    pub pool: *const c_char,
    /// A join token, or a referee's credential.
    pub token: *const c_char,
    /// Names this build in desync reports.
    pub build: *const c_char,
    /// Creates the room from this if it does not exist.
    pub setup: *const TickloomSetup,
    /// Gives a room that is created other rules than the game's.
    pub rules: *const TickloomRules,
    /// Has a room that is created go on from the file that `tickloom_session_save` gave.
    pub saved_state: *const c_void,
    /// Its size.
    pub saved_state_size: usize,
    /// `TICKLOOM_SECRET_BYTES` bytes: those of an earlier session to take its seats back, or random
    /// ones. `tickloom_session_connect` draws them itself if this is null.
    pub secret: *const u8,
    /// Mixed into the fingerprint, which must be equal for all in a room. Give it
    /// `tickloom_compiler_arithmetic()`, and a hash of any other arithmetic that the game relies on.
    pub arithmetic: u64,
    /// How many ticks a player's own commands wait, or `TICKLOOM_INPUT_DELAY_AUTO`.
    pub input_delay: u32,
    /// An update starts no further step once it has worked this long. The default is 12 ms.
    pub time_budget_us: u32,
    /// The most steps in one update. It is the only bound on `tickloom_session_update_at`.
    pub step_budget: u32,
    /// Snapshots only every so many ticks, up to 20.
    pub snapshot_interval: u32,
    /// Thins old snapshots out past this many bytes. The default is 128 MiB.
    pub snapshot_memory: usize,
    /// How many seats a player takes. The default is 1.
    pub seats: u8,
    /// Delivers events only once they are confirmed.
    pub confirmed_events_only: bool,
    /// Produces a replay file as the match goes: see `tickloom_session_recorded`.
    pub record: bool,
    /// Runs the sync test on every sealed tick, and reports its first fault as a notice.
    pub sync_test: bool,
}

pub(super) fn input_delay(ticks: u32) -> InputDelay {
    if ticks == TICKLOOM_INPUT_DELAY_AUTO { InputDelay::Auto } else { InputDelay::Ticks(ticks) }
}

/// Changes a setting if there is a value for it.
fn set<T>(join: Join, value: Option<T>, change: impl FnOnce(Join, T) -> Join) -> Join {
    match value {
        Some(value) => change(join, value),
        None => join,
    }
}

fn unless_zero<T: Default + PartialEq>(value: T) -> Option<T> {
    (value != T::default()).then_some(value)
}

impl TickloomJoin {
    /// # Safety
    ///
    /// Its pointers are the caller's, under the crate's contract.
    pub(super) unsafe fn read(self) -> Result<(Join, Option<Secret>)> {
        let mut join = match self.role {
            TICKLOOM_ROLE_PLAYER => Join::players(self.seats.max(1)),
            TICKLOOM_ROLE_SPECTATOR => Join::spectator(),
            TICKLOOM_ROLE_REFEREE => Join::referee(),
            role => return Err(Error::argument(format_args!("there is no role {role}"))),
        };
        // SAFETY: the same contract.
        let secret = unsafe {
            join = set(join, optional_text(self.room, "room")?, Join::room);
            join = set(join, optional_text(self.pool, "pool")?, Join::pool);
            join = set(join, optional_text(self.token, "token")?, Join::token);
            join = set(join, optional_text(self.build, "build")?, Join::build);
            join = set(join, take_optional(self.rules)?.map(Into::into), Join::rules);
            let setup = take_optional(self.setup)?.map(|setup| setup.read()).transpose()?;
            join = set(join, setup, Join::or_create);
            let saved = bytes(self.saved_state, self.saved_state_size, "saved_state")?;
            join = set(join, unless_zero(saved), Join::saved_state);
            self.secret.cast::<[u8; TICKLOOM_SECRET_BYTES]>().as_ref().copied()
        };
        let time_budget = Duration::from_micros(self.time_budget_us.into());
        join = set(join, unless_zero(time_budget), Join::time_budget);
        join = set(join, unless_zero(self.step_budget), Join::step_budget);
        join = set(join, unless_zero(self.snapshot_interval), Join::snapshot_interval);
        join = set(join, unless_zero(self.snapshot_memory), Join::snapshot_memory);
        join = set(join, unless_zero(self.confirmed_events_only), |join, _| {
            join.confirmed_events_only()
        });
        join = set(join, unless_zero(self.record), |join, _| join.record());
        join = set(join, unless_zero(self.sync_test), |join, _| join.sync_test());
        join = join.arithmetic(self.arithmetic).input_delay(input_delay(self.input_delay));
        Ok((join, secret.map(Secret::from_bytes)))
    }
}
