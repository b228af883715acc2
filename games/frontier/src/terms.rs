//! All that follows from the setup and never changes, so that no snapshot has to hold it.

use tickloom::{PlayerId, SeatKind, Setup};
use tickloom_nav::{Terrain, Tile};

use crate::{Faction, MAX_PLAYERS, Options, SetupError, map};

/// One order for troops brings a twenty-fifth of a player's first army. So the prices and the pace
/// of a match are the same with any number of units.
const SQUADS_PER_ARMY: u32 = 25;
/// A player may have this many squads more than it started with.
const SPARE_SQUADS: u32 = 5;
/// The side of a seat that does not play. It sees nothing.
pub(crate) const NO_SIDE: usize = MAX_PLAYERS;

pub(crate) struct Terms {
    pub seed: u64,
    pub is_endless: bool,
    /// The map before anything is built on it.
    pub terrain: Terrain,
    /// The teams that play, in rising order. A team's place in this list is its side.
    pub teams: Vec<u8>,
    /// How many units each player starts with.
    pub army: u32,
    /// How many troops one order brings.
    pub squad: u32,
    /// How many units each player may have.
    pub most_units: u32,
    /// By seat. A closed seat has none.
    camps: Vec<Option<Camp>>,
}

/// What one player is given.
#[derive(Clone, Copy)]
pub(crate) struct Camp {
    pub owner: PlayerId,
    pub side: usize,
    pub faction: Faction,
    pub home: Tile,
}

impl Terms {
    /// Checks all that the game relies on. Setups come from other machines, and the lobby asks about
    /// every change.
    pub fn new(setup: &Setup) -> Result<Self, SetupError> {
        if setup.player_count() > MAX_PLAYERS {
            return Err(SetupError::Seats(setup.player_count()));
        }
        let options = Options::decode(setup.options())?;
        let seats = setup.players().zip(setup.seats());
        let mut seats: Vec<_> = seats.filter(|(_, seat)| seat.kind() != SeatKind::Closed).collect();
        // Teammates start side by side.
        seats.sort_by_key(|(_, seat)| seat.team());
        let mut teams: Vec<_> = seats.iter().map(|(_, seat)| seat.team()).collect();
        teams.dedup();
        if teams.len() < 2 {
            return Err(SetupError::Teams);
        }

        let (terrain, homes) = map::lay_out(options.map.as_ref(), options.units, seats.len())?;
        let mut camps = vec![None; setup.player_count()];
        for (&(owner, seat), home) in seats.iter().zip(homes) {
            let side = teams.partition_point(|&team| team < seat.team());
            let faction = Faction::decode(seat.loadout())?;
            camps[owner.index()] = Some(Camp { owner, side, faction, home });
        }
        let army = options.units / seats.len() as u32;
        let squad = army.div_ceil(SQUADS_PER_ARMY);
        let most_units = army + SPARE_SQUADS * squad;
        let (seed, is_endless) = (setup.seed(), options.endless);
        Ok(Self { seed, is_endless, terrain, teams, army, squad, most_units, camps })
    }

    pub fn camps(&self) -> impl Iterator<Item = &Camp> {
        self.camps.iter().flatten()
    }

    #[inline]
    pub fn camp(&self, player: PlayerId) -> Option<&Camp> {
        self.camps.get(player.index())?.as_ref()
    }

    #[inline]
    pub fn side(&self, player: PlayerId) -> usize {
        self.camp(player).map_or(NO_SIDE, |camp| camp.side)
    }
}
