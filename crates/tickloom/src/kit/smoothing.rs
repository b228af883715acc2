//! Turns positions that change by ticks, and jump on corrections, into smooth motion.

use std::array;
use std::collections::HashMap;
use std::hash::{BuildHasherDefault, Hash, Hasher};
use std::time::Duration;

use crate::{Client, Game, Tick, math};

const DEFAULT_HALF_LIFE: Duration = Duration::from_millis(60);
/// A squared offset below this is dropped, before it decays into slow denormal numbers.
const NEGLIGIBLE: f32 = 1e-12;
/// In a corrected frame, a move counts as motion if its square is at most this many times that of
/// the entity's pace. That leaves room to speed up: a body falls twice as far in its second tick.
const PLAUSIBLE_SQUARED: f32 = 5.0;
/// The share of the squared pace that is left after a frame of slower motion.
const PACE_KEPT: f32 = 0.8;

/// The point in a match that a frame shows.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Moment {
    tick: Tick,
    fraction: f32,
    corrections: u64,
}

impl Moment {
    /// What `client` has to draw, as of its last update.
    pub fn of<G: Game>(client: &Client<G>) -> Self {
        // Re-run ticks are counted until a rollback is complete, even if it takes several frames.
        let stats = client.stats();
        Self::new(client.tick(), client.fraction())
            .with_corrections(stats.ticks_resimulated + stats.heals)
    }

    /// The moment `fraction` of the way from the state before `tick` to the state at `tick`, for
    /// a source other than a client, such as a [`Playback`](crate::check::Playback).
    pub fn new(tick: Tick, fraction: f32) -> Self {
        let fraction = if fraction.is_nan() { 1.0 } else { fraction.clamp(0.0, 1.0) };
        Self { tick, fraction, corrections: 0 }
    }

    /// Adds a count that changes whenever the past has been rewritten.
    #[must_use]
    pub fn with_corrections(self, corrections: u64) -> Self {
        Self { corrections, ..self }
    }

    /// The tick of the state that is drawn.
    pub fn tick(self) -> Tick {
        self.tick
    }

    /// How far the frame is from the state before to that one, from 0 to 1.
    #[doc(alias = "alpha")]
    pub fn fraction(self) -> f32 {
        self.fraction
    }
}

/// Says where to draw each entity: between its last two ticks, and with a correction's jump faded
/// out. It belongs to the renderer, and never to the state.
///
/// `K` names an entity for its whole life, and `N` is the number of coordinates. The smoother needs
/// only the present state. It forgets an entity that a frame leaves out, and stops allocating once
/// the number of entities has stopped growing.
///
/// ```
/// use std::time::Duration;
/// use tickloom::Tick;
/// use tickloom::kit::{Moment, Smoother};
///
/// let (mut smoother, frame) = (Smoother::new(100.0), Duration::from_millis(16));
/// smoother.begin_frame(Moment::new(Tick::new(1), 0.75), frame);
/// assert_eq!(smoother.place("ball", [0.0, 0.0]), [0.0, 0.0]);
/// smoother.begin_frame(Moment::new(Tick::new(2), 0.25), frame);
/// assert_eq!(smoother.place("ball", [8.0, 4.0]), [2.0, 1.0]);
/// ```
#[derive(Clone, Debug)]
pub struct Smoother<K, const N: usize = 2> {
    tracks: HashMap<K, Track<N>, BuildHasherDefault<KeyHasher>>,
    half_life: Duration,
    moment: Moment,
    frame: Frame,
    /// How many of the tracks this frame has placed.
    placed: usize,
}

/// What all entities of one frame have in common.
#[derive(Clone, Copy, Debug, Default)]
struct Frame {
    /// Alternates, to tell the tracks that this frame has placed from those that it has not.
    parity: bool,
    /// The ticks since the frame before.
    ticks: f32,
    is_corrected: bool,
    /// The share of an offset that is left since the frame before.
    fade: f32,
    snap_squared: f32,
}

#[derive(Clone, Copy, Debug)]
struct Track<const N: usize> {
    /// Where the state has it.
    position: [f32; N],
    /// How far it moves in a tick.
    velocity: [f32; N],
    /// How far it last seemed to move in a tick, with any jump included.
    seen_velocity: [f32; N],
    /// The square of how fast it has lately moved. A rest does not lower it.
    pace_squared: f32,
    /// What is left of its jumps.
    offset: [f32; N],
    parity: bool,
}

impl<K: Eq + Hash, const N: usize> Smoother<K, N> {
    /// A smoother that shows at once any move of more than `snap_distance`, whether it is a
    /// correction or a teleport. Choose more than anything travels in a tick.
    pub fn new(snap_distance: f32) -> Self {
        // An infinite jump must snap, since it would never fade.
        let snap_squared = (snap_distance * snap_distance).clamp(0.0, f32::MAX);
        Self {
            tracks: HashMap::default(),
            half_life: DEFAULT_HALF_LIFE,
            moment: Moment::default(),
            frame: Frame { snap_squared, ..Frame::default() },
            placed: 0,
        }
    }

    /// Sets the time in which half of a jump fades: 60 ms by default.
    #[must_use]
    pub fn with_half_life(self, half_life: Duration) -> Self {
        Self { half_life, ..self }
    }

    /// Starts a frame that shows `moment`, `elapsed` after the frame before. If the tick has gone
    /// back, as after a seek, everything snaps.
    pub fn begin_frame(&mut self, moment: Moment, elapsed: Duration) {
        let before = std::mem::replace(&mut self.moment, moment);
        if moment.tick < before.tick {
            self.clear();
        } else if self.placed < self.tracks.len() {
            self.tracks.retain(|_, track| track.parity == self.frame.parity);
        }
        let half_lives = elapsed.as_secs_f32() / self.half_life.as_secs_f32();
        self.placed = 0;
        self.frame = Frame {
            parity: !self.frame.parity,
            ticks: moment.tick.since(before.tick) as f32,
            is_corrected: moment.corrections != before.corrections,
            fade: if self.half_life.is_zero() { 0.0 } else { math::pow(0.5, half_lives) },
            ..self.frame
        };
    }

    /// Where to draw the entity that the state has at `position`. Asking again in the same frame
    /// gives the same answer.
    ///
    /// A position is anything that converts to and from an array, as `math::Vec2<f32>` and the
    /// vectors of most engines do.
    #[inline]
    pub fn place<P: Into<[f32; N]> + From<[f32; N]>>(&mut self, entity: K, position: P) -> P {
        let (position, frame) = (position.into(), &self.frame);
        let track = self.tracks.entry(entity).or_insert(Track::at_rest(position, !frame.parity));
        if track.parity != frame.parity {
            track.follow(position, frame);
            self.placed += 1;
        }
        let behind = 1.0 - self.moment.fraction;
        P::from(array::from_fn(|axis| {
            track.position[axis] - track.velocity[axis] * behind + track.offset[axis]
        }))
    }

    /// Makes every entity snap to its next position, as after a cut to another scene.
    pub fn clear(&mut self) {
        self.tracks.clear();
        self.placed = 0;
    }
}

impl<const N: usize> Track<N> {
    fn at_rest(position: [f32; N], parity: bool) -> Self {
        let zero = [0.0; N];
        Self {
            position,
            velocity: zero,
            seen_velocity: zero,
            pace_squared: 0.0,
            offset: zero,
            parity,
        }
    }

    /// Updates the velocity from a move of `seen` a tick, and leaves out what seems to be a jump.
    ///
    /// A correction may not have touched this entity at all, so a turn, a bounce or a stop at its
    /// usual pace is taken as it is. In a longer move, a jump shows once and a new speed shows
    /// again, so the median tells them apart even if every frame is corrected.
    #[inline]
    fn measure(&mut self, seen: [f32; N], is_corrected: bool) {
        if is_corrected && length_squared(seen) > PLAUSIBLE_SQUARED * self.pace_squared {
            self.velocity = array::from_fn(|axis| {
                let likely = median(self.velocity[axis], self.seen_velocity[axis], seen[axis]);
                // It is never drawn beyond both where it was and where it is.
                median(0.0, likely, seen[axis])
            });
        } else {
            self.velocity = seen;
        }
        self.seen_velocity = seen;
        let speed_squared = length_squared(self.velocity);
        if speed_squared > 0.0 {
            self.pace_squared = speed_squared.max(self.pace_squared * PACE_KEPT);
        }
    }

    #[inline]
    fn follow(&mut self, position: [f32; N], frame: &Frame) {
        let mut jump: [f32; N] = array::from_fn(|axis| position[axis] - self.position[axis]);
        if frame.ticks > 0.0 {
            let seen = jump.map(|moved| moved / frame.ticks);
            self.measure(seen, frame.is_corrected);
            jump = array::from_fn(|axis| (seen[axis] - self.velocity[axis]) * frame.ticks);
        }
        self.offset = array::from_fn(|axis| self.offset[axis] * frame.fade - jump[axis]);
        (self.position, self.parity) = (position, frame.parity);

        let offset = length_squared(self.offset);
        // Put this way round, a NaN snaps too and so does not stick.
        let is_near = |squared: f32| squared <= frame.snap_squared;
        if !(is_near(offset) && is_near(length_squared(self.velocity))) {
            *self = Self::at_rest(position, frame.parity);
        } else if offset < NEGLIGIBLE {
            self.offset = [0.0; N];
        }
    }
}

#[inline]
fn length_squared<const N: usize>(vector: [f32; N]) -> f32 {
    vector.into_iter().map(|part| part * part).sum()
}

#[inline]
fn median(first: f32, second: f32, third: f32) -> f32 {
    first.min(second).max(first.max(second).min(third))
}

/// One multiplication a word. The standard hasher would take most of a frame's time, and needs
/// randomness; the keys come from the game's own state.
#[derive(Default)]
struct KeyHasher(u64);

impl Hasher for KeyHasher {
    #[inline]
    fn write(&mut self, bytes: &[u8]) {
        for chunk in bytes.chunks(8) {
            let mut word = [0; 8];
            word[..chunk.len()].copy_from_slice(chunk);
            self.write_u64(u64::from_le_bytes(word));
        }
    }

    #[inline]
    fn write_u64(&mut self, word: u64) {
        self.0 = (self.0.rotate_left(26) ^ word).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    }

    #[inline]
    fn finish(&self) -> u64 {
        // The table looks at the low bits, and a product mixes best into the high ones.
        self.0 ^ (self.0 >> 32)
    }
}
