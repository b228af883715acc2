//! What a match starts from, as a script sees it.

use godot::prelude::*;
use tickloom::{PlayerId, Seat, SeatKind, Setup, limits};

const SEAT_KINDS: [(&str, SeatKind); 4] = [
    ("required", SeatKind::Required),
    ("drop_in", SeatKind::DropIn),
    ("unowned", SeatKind::Unowned),
    ("closed", SeatKind::Closed),
];

pub fn seat(number: i64) -> Result<PlayerId, String> {
    let seat = u8::try_from(number).ok().filter(|&it| usize::from(it) < limits::SEATS);
    seat.map(PlayerId::new).ok_or_else(|| format!("there is no seat {number}"))
}

pub fn seat_kind(name: &StringName) -> Result<SeatKind, String> {
    let kind = SEAT_KINDS.iter().find(|(known, _)| name == known).map(|&(_, kind)| kind);
    kind.ok_or_else(|| format!("a seat is required, drop_in, unowned or closed, and not {name}"))
}

/// What a match starts from: a seed, its seats, and the game's own options. It never changes.
#[derive(GodotClass)]
#[class(no_init)]
pub struct TickloomSetup {
    pub setup: Setup,
}

impl TickloomSetup {
    pub fn of(setup: &Setup) -> Gd<Self> {
        Gd::from_object(Self { setup: setup.clone() })
    }

    fn seat(&self, number: i64) -> Option<&Seat> {
        let found = usize::try_from(number).ok().and_then(|index| self.setup.seats().get(index));
        if found.is_none() {
            godot_error!("the match has no seat {number}");
        }
        found
    }
}

#[godot_api]
impl TickloomSetup {
    /// A match that waits for `players` players, each on a team of their own.
    #[func]
    fn create(seed: i64, players: u8) -> Gd<Self> {
        Self::of(&Setup::new(seed as u64, players))
    }

    /// A copy with these options, of at most 16 KiB.
    #[func]
    fn with_options(&self, options: String) -> Gd<Self> {
        Self::of(&self.setup.clone().with_options(options))
    }

    /// A copy in which one seat has this team, this kind (see `kind_of`) and this loadout.
    #[func]
    fn with_seat(
        &self,
        player: i64,
        team: u8,
        kind: StringName,
        loadout: String,
    ) -> Option<Gd<Self>> {
        let kind = seat_kind(&kind).map_err(|error| godot_error!("{error}")).ok()?;
        let mut seats = self.seat(player).map(|_| self.setup.seats().to_vec())?;
        seats[player as usize] = Seat::new(team).with_kind(kind).with_loadout(loadout);
        Some(Self::of(
            &Setup::from_seats(self.setup.seed(), seats).with_options(self.setup.options()),
        ))
    }

    /// The seed for the game's `TickloomRng`.
    #[func]
    fn seed(&self) -> i64 {
        self.setup.seed() as i64
    }

    /// The number of seats, whether or not anyone is in them.
    #[func]
    fn player_count(&self) -> i64 {
        self.setup.player_count() as i64
    }

    /// The game's own options, such as a map's name. They come from another machine.
    #[func]
    fn options(&self) -> GString {
        text(self.setup.options())
    }

    /// A seat's team.
    #[func]
    fn team_of(&self, player: i64) -> u8 {
        self.seat(player).map_or(0, Seat::team)
    }

    /// Who may take a seat: `required`, `drop_in`, `unowned` (the game plays it) or `closed`.
    #[func]
    fn kind_of(&self, player: i64) -> StringName {
        let kind = self.seat(player).map(Seat::kind);
        SEAT_KINDS.iter().find(|(_, it)| Some(*it) == kind).map_or("", |(name, _)| name).into()
    }

    /// The game's own text for a seat, such as a faction. It comes from another machine.
    #[func]
    fn loadout_of(&self, player: i64) -> GString {
        text(self.seat(player).map_or(&[], Seat::loadout))
    }
}

/// Godot reports an error for a NUL in a string.
pub fn text(bytes: &[u8]) -> GString {
    GString::from(&String::from_utf8_lossy(bytes).replace('\0', "\u{fffd}"))
}
