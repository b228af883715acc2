//! What a match starts from, on its way in and out.

use std::ffi::c_void;
use std::ptr::null;

use tickloom::{PlayerId, PlayerSet, Seat, SeatKind, Setup, limits};

use crate::boundary::{bytes, slice};
use crate::error::{Error, Result};

/// The most seats in a match.
pub const TICKLOOM_MAX_SEATS: usize = 64;
const _: () = assert!(TICKLOOM_MAX_SEATS == limits::SEATS);

/// Stands where a seat's number is absent.
pub const TICKLOOM_NO_PLAYER: u8 = 255;

pub(crate) fn player_number(player: Option<PlayerId>) -> u8 {
    player.map_or(TICKLOOM_NO_PLAYER, PlayerId::get)
}

pub(crate) fn bits(players: PlayerSet) -> u64 {
    players.iter().fold(0, |bits, player| bits | 1 << player.get())
}

/// Who may take a seat, and when: one of `TICKLOOM_SEAT_*`.
pub type TickloomSeatKind = u32;

/// The match starts once all such seats are taken.
pub const TICKLOOM_SEAT_REQUIRED: TickloomSeatKind = 0;
/// A player may drop in at any time.
pub const TICKLOOM_SEAT_DROP_IN: TickloomSeatKind = 1;
/// Nobody can take it: the game plays it inside `step`.
pub const TICKLOOM_SEAT_UNOWNED: TickloomSeatKind = 2;
/// Nobody plays it: the game gives it nothing.
pub const TICKLOOM_SEAT_CLOSED: TickloomSeatKind = 3;

pub(crate) fn seat_kind(kind: TickloomSeatKind) -> Result<SeatKind> {
    match kind {
        TICKLOOM_SEAT_REQUIRED => Ok(SeatKind::Required),
        TICKLOOM_SEAT_DROP_IN => Ok(SeatKind::DropIn),
        TICKLOOM_SEAT_UNOWNED => Ok(SeatKind::Unowned),
        TICKLOOM_SEAT_CLOSED => Ok(SeatKind::Closed),
        kind => Err(Error::argument(format_args!("no seat is of kind {kind}"))),
    }
}

/// One place in a match. This struct will never grow.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct TickloomSeat {
    /// Who may take it.
    pub kind: TickloomSeatKind,
    /// Its team.
    pub team: u8,
    /// The game's own data for this seat, such as a faction.
    pub loadout: *const c_void,
    /// At most 1 KiB.
    pub loadout_size: usize,
}

/// What a match starts from. It is the same on every machine, and changes only in a lobby.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct TickloomSetup {
    /// `sizeof(TickloomSetup)`.
    pub struct_size: u32,
    /// The number of seats, whether or not anyone is in them.
    pub player_count: u32,
    /// The seed for the game's random numbers.
    pub seed: u64,
    /// One for each seat. Give null for required seats, each on a team of its own.
    pub seats: *const TickloomSeat,
    /// The game's own options, such as a map and a mode.
    pub options: *const c_void,
    /// At most 16 KiB.
    pub options_size: usize,
}

/// Room for the seats that a [`TickloomSetup`] points to.
pub(crate) struct Seats([TickloomSeat; TICKLOOM_MAX_SEATS]);

impl Default for Seats {
    fn default() -> Self {
        let seat = TickloomSeat { kind: 0, team: 0, loadout: null(), loadout_size: 0 };
        Self([seat; TICKLOOM_MAX_SEATS])
    }
}

impl Seats {
    /// A view that points into both `self` and `setup`.
    pub(crate) fn view(&mut self, setup: &Setup) -> TickloomSetup {
        for (view, seat) in self.0.iter_mut().zip(setup.seats()) {
            let kind = match seat.kind() {
                SeatKind::Required => TICKLOOM_SEAT_REQUIRED,
                SeatKind::DropIn => TICKLOOM_SEAT_DROP_IN,
                SeatKind::Closed => TICKLOOM_SEAT_CLOSED,
                _ => TICKLOOM_SEAT_UNOWNED,
            };
            let (loadout, loadout_size) = (seat.loadout().as_ptr().cast(), seat.loadout().len());
            *view = TickloomSeat { kind, team: seat.team(), loadout, loadout_size };
        }
        TickloomSetup {
            struct_size: size_of::<TickloomSetup>() as u32,
            player_count: setup.player_count().min(TICKLOOM_MAX_SEATS) as u32,
            seed: setup.seed(),
            seats: self.0.as_ptr(),
            options: setup.options().as_ptr().cast(),
            options_size: setup.options().len(),
        }
    }
}

impl TickloomSetup {
    pub(crate) fn lend(setup: &Setup, borrower: impl FnOnce(&Self)) {
        let mut seats = Seats::default();
        borrower(&seats.view(setup));
    }

    /// # Safety
    ///
    /// Its pointers are the caller's, under the crate's contract.
    pub(crate) unsafe fn read(self) -> Result<Setup> {
        let count = self.player_count as usize;
        if !(1..=TICKLOOM_MAX_SEATS).contains(&count) {
            return Err(Error::argument(format_args!(
                "`player_count` is {count}; a match has 1 to {TICKLOOM_MAX_SEATS} seats"
            )));
        }
        let read_seat = |seat: &TickloomSeat| {
            let kind = seat_kind(seat.kind)?;
            // SAFETY: the same contract.
            let loadout = unsafe { bytes(seat.loadout, seat.loadout_size, "loadout") }?;
            Ok(Seat::new(seat.team).with_kind(kind).with_loadout(loadout))
        };
        let setup = if self.seats.is_null() {
            Setup::new(self.seed, count as u8)
        } else {
            // SAFETY: the same contract.
            let seats = unsafe { slice(self.seats, count, "seats") }?;
            Setup::from_seats(self.seed, seats.iter().map(read_seat).collect::<Result<Vec<_>>>()?)
        };
        // SAFETY: the same contract.
        Ok(setup.with_options(unsafe { bytes(self.options, self.options_size, "options") }?))
    }
}
