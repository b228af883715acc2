//! Who came and went, and how the match ended.

use std::ffi::c_void;

use tickloom::{Ending, MatchResult, Outcome, PlayerId, Presence};

use crate::setup::bits;

/// A change in who holds a seat: one of `TICKLOOM_PRESENCE_*`.
pub type TickloomPresence = u32;

/// A player took the seat. Those who were there from the start join on the first tick.
pub const TICKLOOM_PRESENCE_JOINED: TickloomPresence = 1;
/// Nothing was heard for 3 seconds. The seat is held.
pub const TICKLOOM_PRESENCE_AWAY: TickloomPresence = 2;
/// The player is heard again.
pub const TICKLOOM_PRESENCE_BACK: TickloomPresence = 3;
/// The player gave the seat up.
pub const TICKLOOM_PRESENCE_QUIT: TickloomPresence = 4;
/// The player stayed away for longer than the seat is held.
pub const TICKLOOM_PRESENCE_TIMED_OUT: TickloomPresence = 5;
/// The relay removed the player.
pub const TICKLOOM_PRESENCE_EVICTED: TickloomPresence = 6;

pub(crate) fn presence_number(presence: Presence) -> TickloomPresence {
    match presence {
        Presence::Joined => TICKLOOM_PRESENCE_JOINED,
        Presence::Away => TICKLOOM_PRESENCE_AWAY,
        Presence::Back => TICKLOOM_PRESENCE_BACK,
        Presence::Quit => TICKLOOM_PRESENCE_QUIT,
        Presence::TimedOut => TICKLOOM_PRESENCE_TIMED_OUT,
        Presence::Evicted(_) => TICKLOOM_PRESENCE_EVICTED,
        _ => 0,
    }
}

/// Why a match ended: one of `TICKLOOM_ENDING_*`.
pub type TickloomEnding = u32;

/// The game said so.
pub const TICKLOOM_ENDING_FINISHED: TickloomEnding = 1;
/// It reached its last tick.
pub const TICKLOOM_ENDING_TIME_LIMIT: TickloomEnding = 2;
/// Only one team still had a seat.
pub const TICKLOOM_ENDING_FORFEIT: TickloomEnding = 3;
/// Nobody still had a seat, or the relay stopped the match.
pub const TICKLOOM_ENDING_ABANDONED: TickloomEnding = 4;
/// The players' states parted, and there was no majority and no referee to say who was right.
pub const TICKLOOM_ENDING_DISPUTED: TickloomEnding = 5;

/// The relay's last word on a match.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct TickloomResult {
    /// `sizeof(TickloomResult)`.
    pub struct_size: u32,
    /// The tick of the final state.
    pub tick: u32,
    /// Why the match ended.
    pub ending: TickloomEnding,
    /// Whether there are ranks. An abandoned or disputed match has none.
    pub has_outcome: bool,
    /// The rank of each of `TICKLOOM_MAX_SEATS` seats. 1 is the best.
    pub ranks: [u8; 64],
    /// The seats whose players were evicted, and so rank last. Bit N is seat N.
    pub evicted: u64,
    /// The bytes that the game gave to `tickloom_step_finish`.
    pub data: *const c_void,
    /// How many there are.
    pub data_size: usize,
    /// The seats that the game declared defeated.
    pub defeated: u64,
}

impl From<&MatchResult> for TickloomResult {
    fn from(result: &MatchResult) -> Self {
        let outcome = result.outcome.as_ref();
        let rank = |seat| outcome.map_or(0, |outcome| outcome.rank(PlayerId::new(seat as u8)));
        let data = outcome.map_or(&[][..], Outcome::data);
        Self {
            struct_size: 0,
            tick: result.tick.get(),
            ending: match result.ending {
                Ending::Finished => TICKLOOM_ENDING_FINISHED,
                Ending::TimeLimit => TICKLOOM_ENDING_TIME_LIMIT,
                Ending::Forfeit => TICKLOOM_ENDING_FORFEIT,
                Ending::Abandoned => TICKLOOM_ENDING_ABANDONED,
                Ending::Disputed => TICKLOOM_ENDING_DISPUTED,
                _ => 0,
            },
            has_outcome: outcome.is_some(),
            ranks: std::array::from_fn(rank),
            evicted: bits(result.evicted),
            data: data.as_ptr().cast(),
            data_size: data.len(),
            defeated: bits(result.defeated),
        }
    }
}
