//! Which match to join, as what, and with which settings.

use std::ffi::{c_char, c_void};
use std::time::Duration;

use tickloom::{InputDelay, Join, PlayerId, Secret};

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
    /// The seats to ask for, where bit N is seat N. By default it takes the lowest that are free.
    pub wanted_seats: u64,
    /// The name that the others see, of at most 64 bytes.
    pub name: *const c_char,
    /// In a quick match, keeps those who give this code on one team.
    pub party: *const c_char,
    /// A loadout to bring for this session's seats, or null for none. It needs a room with a lobby.
    pub loadout: *const c_void,
    /// Its size.
    pub loadout_size: usize,
    /// Fails once no relay has answered for this long. The default is about 8 minutes.
    pub give_up_after_ms: u32,
    /// How many seats the party has.
    pub party_size: u8,
    /// Stays in the lobby until `tickloom_session_set_ready`, and gives a new room a lobby.
    pub lobby: bool,
    /// Has the start wait until `tickloom_session_set_loaded` says 100.
    pub loading: bool,
    /// Never creates the room. If its match is over, the refusal is "room closed".
    pub existing_only: bool,
    /// Runs exactly one tick in each update, where updates come at about the tick rate.
    pub one_tick_per_frame: bool,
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
            join =
                set(join, take_optional(self.rules)?.map(|it| it.read()).transpose()?, Join::rules);
            join = set(join, optional_text(self.name, "name")?, Join::name);
            let party = optional_text(self.party, "party")?;
            join = set(join, party, |join, code| join.party(code, self.party_size));
            let loadout = bytes(self.loadout, self.loadout_size, "loadout")?;
            join = set(join, (!self.loadout.is_null()).then_some(loadout), Join::loadout);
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
        let patience = Duration::from_millis(self.give_up_after_ms.into());
        join = set(join, unless_zero(patience), Join::give_up_after);
        for (is_on, turn_on) in [
            (self.confirmed_events_only, Join::confirmed_events_only as fn(Join) -> Join),
            (self.record, Join::record),
            (self.sync_test, Join::sync_test),
            (self.lobby, Join::lobby),
            (self.loading, Join::loading),
            (self.existing_only, Join::existing_only),
            (self.one_tick_per_frame, Join::one_tick_per_frame),
        ] {
            join = if is_on { turn_on(join) } else { join };
        }
        let wanted = (0..u64::BITS as u8).filter(|seat| self.wanted_seats >> seat & 1 == 1);
        join = wanted.map(PlayerId::new).fold(join, Join::seat);
        join = join.arithmetic(self.arithmetic).input_delay(input_delay(self.input_delay));
        Ok((join, secret.map(Secret::from_bytes)))
    }
}
