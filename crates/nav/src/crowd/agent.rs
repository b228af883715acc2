//! One unit's body, its order, and how far it has got with it.

use tickloom::State;
use tickloom::math::Vec2;

use crate::{Size, Tile};

/// How many corners of its own path an agent keeps beyond the next. Then it searches again.
pub(super) const LATER_CORNERS: usize = 3;

/// What an agent is doing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, State)]
#[non_exhaustive]
pub enum AgentStatus {
    /// It has no order, and makes way for others.
    Idle,
    /// It has no order, and others must go round it.
    Holding,
    /// It is on its way, or waits for one to be found.
    Moving,
    /// It has carried out its order, and makes way for others.
    Arrived,
    /// It got as near as it could, which was not near enough. It makes way for others.
    Stuck,
}

/// A round body that a [`Crowd`](crate::Crowd) moves. Make it a field of your unit.
///
/// It is plain data and refers to no other agent, so it may be kept in any container, and dropped
/// at any time.
#[derive(Clone, Copy, Debug, PartialEq, State)]
pub struct Agent {
    pub(super) position: Vec2<f32>,
    pub(super) velocity: Vec2<f32>,
    radius: f32,
    speed: f32,
    pub(super) status: AgentStatus,
    pub(super) goal: Vec2<f32>,
    /// How near the goal it must get. `None` if it is enough to join those who have arrived.
    pub(super) within: Option<f32>,
    /// Its goal's tile, or the nearest that it can reach.
    pub(super) target: Tile,
    pub(super) way: Way,
    /// The tile that it walks toward.
    pub(super) aim: Option<Tile>,
    /// The tile on which it last checked its aim.
    pub(super) checked: Tile,
    /// The cost of the way that is left beyond its aim.
    pub(super) beyond: f32,
    /// The least that was left of its way so far.
    pub(super) record: f32,
    /// The ticks since it last beat that record, or for which it has waited for a way. With no
    /// order, how much it has been jolted of late.
    pub(super) stalled: u16,
    /// How far it has lost patience with those that cross its way, and squeezes past them.
    pub(super) impatience: u8,
}

/// How an agent gets to its target.
#[derive(Clone, Copy, Debug, PartialEq, State)]
pub(super) enum Way {
    Unknown,
    /// Along a path of its own. If that has few corners, the last is repeated. It was found
    /// to enter no tile that costs more than `max_cost`.
    Path {
        corners: [Tile; LATER_CORNERS],
        max_cost: u8,
    },
    /// Down the flow field of the route in this slot.
    Route(u8),
}

impl Agent {
    /// The smallest radius.
    pub const MIN_RADIUS: f32 = 0.1;
    /// The largest radius.
    pub const MAX_RADIUS: f32 = 2.0;
    /// The highest speed, in tiles a tick.
    pub const MAX_SPEED: f32 = 1.0;

    /// An idle agent. Its radius is in tiles, and its speed in tiles a tick. Values outside the
    /// limits count as the nearest limit.
    ///
    /// Agents may start on one spot, or inside a wall: the crowd moves them apart, and out.
    pub fn new(position: Vec2<f32>, radius: f32, speed: f32) -> Self {
        let position = on_any_map(position);
        Self {
            position,
            velocity: Vec2::ZERO,
            radius: bound(radius, Self::MIN_RADIUS, Self::MAX_RADIUS),
            speed: bound(speed, 0.0, Self::MAX_SPEED),
            status: AgentStatus::Idle,
            goal: position,
            within: None,
            target: Tile::default(),
            way: Way::Unknown,
            aim: None,
            checked: Tile::default(),
            beyond: 0.0,
            record: f32::MAX,
            stalled: 0,
            impatience: 0,
        }
    }

    /// Where its middle is.
    #[inline]
    pub fn position(&self) -> Vec2<f32> {
        self.position
    }

    /// The tile that its middle is on.
    #[inline]
    pub fn tile(&self) -> Tile {
        Tile::at(self.position)
    }

    /// How far it moved in the last step.
    #[inline]
    pub fn velocity(&self) -> Vec2<f32> {
        self.velocity
    }

    /// Its radius, in tiles.
    #[inline]
    pub fn radius(&self) -> f32 {
        bound(self.radius, Self::MIN_RADIUS, Self::MAX_RADIUS)
    }

    /// Its speed on open ground, in tiles a tick. A tile's cost divides it.
    #[inline]
    pub fn speed(&self) -> f32 {
        bound(self.speed, 0.0, Self::MAX_SPEED)
    }

    /// The square of tiles that it needs.
    #[inline]
    pub fn size(&self) -> Size {
        Size::of_radius(self.radius)
    }

    /// What it is doing.
    #[inline]
    pub fn status(&self) -> AgentStatus {
        self.status
    }

    /// Where it is going, while it is [`AgentStatus::Moving`].
    #[inline]
    pub fn goal(&self) -> Option<Vec2<f32>> {
        (self.status == AgentStatus::Moving).then_some(self.goal)
    }

    /// Sends it to `goal`, or to the nearest place that it can reach.
    ///
    /// Give a whole group the same goal. They then share one flow field, and come to rest in a
    /// disc around it.
    pub fn go_to(&mut self, goal: Vec2<f32>) {
        self.order(goal, None);
    }

    /// Sends it toward `goal` until its middle is within `distance` of it, as to attack or gather.
    /// If it cannot get so near, it ends as [`AgentStatus::Stuck`].
    ///
    /// To chase something, call this on every tick. That is cheap while the goal stays on one tile,
    /// or is near and in plain sight.
    pub fn approach(&mut self, goal: Vec2<f32>, distance: f32) {
        let distance = bound(distance, 0.0, f32::MAX);
        if self.position.distance(goal) <= distance {
            self.within = Some(distance);
            return self.rest(AgentStatus::Arrived);
        }
        self.order(goal, Some(distance));
    }

    /// Drops its order. It makes way for others.
    pub fn stop(&mut self) {
        self.rest(AgentStatus::Idle);
    }

    /// Drops its order and stands firm until the next, as a unit that fights or works does.
    pub fn hold(&mut self) {
        self.rest(AgentStatus::Holding);
    }

    /// Changes its speed.
    pub fn set_speed(&mut self, speed: f32) {
        self.speed = bound(speed, 0.0, Self::MAX_SPEED);
    }

    /// Puts it somewhere else at once. It keeps its order.
    pub fn teleport(&mut self, position: Vec2<f32>) {
        (self.position, self.velocity) = (on_any_map(position), Vec2::ZERO);
        self.forget_way();
    }

    fn order(&mut self, goal: Vec2<f32>, within: Option<f32>) {
        let (goal, old_tile) = (on_any_map(goal), self.corner_tile(self.goal));
        if self.status != AgentStatus::Moving
            || (self.corner_tile(goal) != old_tile && self.way != Way::Unknown)
        {
            self.forget_way();
        }
        if self.status != AgentStatus::Moving {
            self.impatience = 0;
        }
        (self.status, self.goal, self.within) = (AgentStatus::Moving, goal, within);
    }

    pub(super) fn rest(&mut self, status: AgentStatus) {
        if self.status != status {
            self.status = status;
            self.forget_way();
        }
    }

    pub(super) fn forget_way(&mut self) {
        (self.way, self.aim, self.record, self.stalled) = (Way::Unknown, None, f32::MAX, 0);
    }

    /// The goal that it gathers at with others, if that is its order or was its last.
    #[inline]
    pub(super) fn group(&self) -> Option<Tile> {
        let gathers = matches!(self.status, AgentStatus::Moving | AgentStatus::Arrived);
        (gathers && self.within.is_none()).then(|| Tile::at(self.goal))
    }

    /// The point that it walks toward: the goal itself, once it aims at the goal's tile.
    #[inline]
    pub(super) fn aim_point(&self) -> Option<Vec2<f32>> {
        let aim = self.aim?;
        Some(if aim == self.corner_tile(self.goal) { self.goal } else { self.standing_at(aim) })
    }

    /// A point as its size's layer has it, where a square of tiles goes by its corner.
    #[inline]
    pub(super) fn on_layer(&self, point: Vec2<f32>) -> Vec2<f32> {
        point - Vec2::splat(self.size().inset())
    }

    /// The corner of the square that it takes up at `point`.
    #[inline]
    pub(super) fn corner_tile(&self, point: Vec2<f32>) -> Tile {
        Tile::at(self.on_layer(point))
    }

    /// Where its middle is when it stands squarely at `corner`.
    #[inline]
    pub(super) fn standing_at(&self, corner: Tile) -> Vec2<f32> {
        corner.center() + Vec2::splat(self.size().inset())
    }
}

/// Like `clamp`, but a NaN gives `low`.
#[inline]
pub(super) fn bound(value: f32, low: f32, high: f32) -> f32 {
    let value = if value > low { value } else { low };
    if value < high { value } else { high }
}

fn on_any_map(point: Vec2<f32>) -> Vec2<f32> {
    point.map(|coordinate| bound(coordinate, 0.0, u16::MAX.into()))
}
