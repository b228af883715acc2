//! All that follows from the setup and never changes, so that no snapshot has to hold it.

use std::f32::consts::{PI, TAU};

use tickloom::math::{self, Vec2};
use tickloom::{Rng, Setup};

use crate::owner::Army;
use crate::{BUILDING_RADIUS, Options};

/// The ground that all units together camp on. The more there are the smaller each is, so that the
/// map, the pace and the number of neighbours that a unit has are the same in every match.
const CAMP_GROUND: f32 = 150_000.0;
/// How far a unit strikes, in the spaces between two units in camp.
const REACH_IN_SPACES: f32 = 2.0;

pub(crate) struct Terms {
    pub options: Options,
    pub seed: u64,
    /// The team of each seat.
    pub teams: Vec<u8>,
    /// How far a unit strikes.
    pub reach: f32,
    /// Where the unit in each slot stands in any camp.
    pub posts: Vec<Post>,
    enemies: [u32; Army::COUNT],
}

/// A place in a ring of any size. Everyone has their own, so a crowd spreads with no collisions.
#[derive(Clone, Copy)]
pub(crate) struct Post {
    pub direction: Vec2<f32>,
    /// 0 at the building's wall and 1 at the camp's edge.
    pub depth: f32,
    /// The unit's speed, as a share of the usual.
    pub pace: f32,
}

impl Terms {
    pub fn new(setup: &Setup) -> Self {
        let options = Options::decode(setup.options()).unwrap_or_default();
        let teams: Vec<u8> = setup.seats().iter().map(|seat| seat.team()).collect();
        let enemies = std::array::from_fn(|army| {
            let hostile = |&other: &usize| other != army && teams.get(other) != teams.get(army);
            (0..Army::COUNT).filter(hostile).map(|other| 1 << other).sum()
        });
        let mut rng = Rng::new(setup.seed());
        Self {
            options,
            seed: setup.seed(),
            teams,
            reach: REACH_IN_SPACES * math::sqrt(CAMP_GROUND / options.units as f32),
            posts: (0..options.units).map(|_| Post::draw(&mut rng)).collect(),
            enemies,
        }
    }

    /// The [layers](Army::layer) of all whom `army` fights.
    pub fn enemies(&self, army: Army) -> u32 {
        self.enemies[army.index()]
    }

    pub fn are_enemies(&self, one: Army, other: Army) -> bool {
        self.enemies(one) & other.layer() != 0
    }

    /// The radius of a camp of `units`, with the building in its middle.
    pub fn camp_radius(&self, units: u32) -> f32 {
        let ground = CAMP_GROUND * units as f32 / self.options.units as f32;
        math::sqrt(BUILDING_RADIUS * BUILDING_RADIUS + ground / PI)
    }

    /// So many thousandths of all units, and at least one.
    pub fn per_mille(&self, share: u32) -> u32 {
        (self.options.units * share).div_ceil(1000)
    }
}

impl Post {
    fn draw(rng: &mut Rng) -> Self {
        let direction = Vec2::from_radians(rng.range(0.0..TAU));
        // A ring has more room further out, so more posts belong there.
        let share = rng.f32();
        let depth = 0.25 * share + 0.75 * math::sqrt(share);
        Self { direction, depth, pace: rng.range(0.8..1.2) }
    }

    /// The post in a camp round `center` that is `radius` wide and has turned to `heading`.
    #[inline]
    pub fn place(&self, center: Vec2<f32>, radius: f32, heading: Vec2<f32>) -> Vec2<f32> {
        let distance = BUILDING_RADIUS + self.depth * (radius - BUILDING_RADIUS);
        center + self.direction.rotate(heading) * distance
    }
}
