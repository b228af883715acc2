//! Chooses the tick that each frame shows, so that frames and ticks keep in step.
//!
//! The match's clock alone would do that badly. A frame that comes just as a tick falls due is a
//! millisecond early on one tick and late on the next, so it runs none and then two. Instead, a
//! *position* moves on by exactly one tick for each frame of a display that has about the tick rate.
//! Its *lag* behind the clock then drifts slowly, and is corrected by a single tick now and then.
//!
//! The same corrections keep two players level. The one who runs ahead has the deeper rollbacks, so
//! either that one repeats a tick or the other skips one.
//!
//! All times here are in ticks.

use std::time::Duration;

use crate::Tick;

/// How far a display's rate may be from a multiple of the tick rate.
const RATE_TOLERANCE: f64 = 0.03;
/// The weight of one frame in the usual length of a frame, and in the lag.
const FRAME_GAIN: f64 = 1.0 / 64.0;
const LAG_GAIN: f64 = 1.0 / 16.0;
/// A frame that is late by less than this share of its length is jitter, and has missed none.
const JITTER: f64 = 0.75;
/// The players' mean lag may drift this far. It is over half a tick, so a correction is not undone.
const DRIFT: f64 = 0.75;
/// No player lags or leads by more, whatever the others say.
const MAX_LAG: f64 = 2.5;
/// A correction changes the difference in lateness by two ticks, so up to one it gains nothing.
const UNEVEN: f64 = 1.25;
/// Near one tick, the measured difference is too rough to go by, and the lags decide.
const NEARLY_UNEVEN: f64 = 0.9;
const UNEVEN_LAG: f64 = 0.53;
/// Long enough for the other players to have heard of a correction, and for their answer to come.
const CORRECTION_GAP: Duration = Duration::from_millis(1_500);

#[derive(Debug)]
pub(super) struct Cadence {
    position: f64,
    lag: f64,
    /// The usual length of a frame.
    frame: f64,
    /// While it is locked to the display: how far a frame moves the position.
    stride: Option<f64>,
    next_correction: Duration,
}

/// How this player stands to the others, by what all of them have last reported.
#[derive(Clone, Copy, Debug)]
pub(super) struct Standing {
    pub(super) own_lag: f64,
    /// Over all players, this one included.
    pub(super) mean_lag: f64,
    pub(super) least_lag: f64,
    pub(super) most_lag: f64,
    /// Between two players: how much later the other's commands come here than this one's do there.
    pub(super) excess_lateness: Option<f64>,
}

impl Standing {
    pub(super) fn alone(lag: f64) -> Self {
        Self { own_lag: lag, mean_lag: lag, least_lag: lag, most_lag: lag, excess_lateness: None }
    }

    /// Whether to repeat a tick (1), to skip one (-1), or neither. Both of two players come to
    /// the same answer about who is to move: the one who comes nearer to the clock by it.
    fn correction(self) -> f64 {
        let excess = self.excess_lateness.unwrap_or(0.0);
        let lead = 2.0 * (self.mean_lag - self.own_lag) * excess.signum();
        let is_uneven = excess.abs() > if lead > UNEVEN_LAG { NEARLY_UNEVEN } else { UNEVEN };
        if self.mean_lag > DRIFT {
            -f64::from(self.own_lag >= self.most_lag)
        } else if self.mean_lag < -DRIFT {
            f64::from(self.own_lag <= self.least_lag)
        } else if is_uneven && (excess > 0.0) == (self.mean_lag <= 0.0) {
            excess.signum()
        } else {
            0.0
        }
    }
}

impl Default for Cadence {
    fn default() -> Self {
        Self { position: 0.0, lag: 0.0, frame: 1.0, stride: None, next_correction: Duration::ZERO }
    }
}

impl Cadence {
    pub(super) fn tick(&self) -> Tick {
        Tick::new(self.position as u32)
    }

    pub(super) fn lag(&self) -> f64 {
        self.lag
    }

    /// How far a frame that shows `tick` is on its way to the next. The last frame of a tick that is
    /// locked to the display shows it whole.
    pub(super) fn fraction(&self, tick: Tick) -> f32 {
        let past = self.position + self.stride.unwrap_or(0.0) / 2.0 - f64::from(tick.get());
        past.clamp(0.0, 1.0) as f32
    }

    /// Stays with a clock that does not run, since the match may be waiting for this very player.
    pub(super) fn rest(&mut self, clock: f64) {
        (self.position, self.lag, self.stride) = (clock, 0.0, None);
    }

    /// Moves on by a frame that has taken `elapsed`, at whose end the match's clock reads `clock`.
    pub(super) fn advance(&mut self, clock: f64, elapsed: f64, follows_display: bool) {
        let stride = follows_display.then(|| self.measure_display(elapsed)).flatten();
        match stride.filter(|&stride| self.stride == Some(stride)) {
            Some(stride) => {
                let late = (clock - self.lag - self.position) / stride - 1.0;
                let missed = if late.abs() < JITTER { 0.0 } else { late.round() };
                self.position += stride * (1.0 + missed).max(0.0);
                self.lag += (clock - self.position - self.lag) * LAG_GAIN;
            }
            None => {
                // Halfway between two strides, no rounding error can put it in the wrong tick.
                let free = clock - self.lag.round();
                self.position = stride.map_or(free, |it| ((free / it).floor() + 0.5) * it);
                (self.lag, self.stride) = (clock - self.position, stride);
            }
        }
    }

    /// The stride, if the display shows a whole number of frames for each tick.
    fn measure_display(&mut self, elapsed: f64) -> Option<f64> {
        if elapsed > 0.0 {
            let frames = (elapsed / self.frame).round().max(1.0);
            self.frame += (elapsed / frames - self.frame) * FRAME_GAIN;
        }
        let stride = self.frame.recip().round().max(1.0).recip();
        ((self.frame / stride - 1.0).abs() < RATE_TOLERANCE).then_some(stride)
    }

    /// Repeats or skips one tick, if that is due. Returns whether it has.
    pub(super) fn correct(&mut self, now: Duration, standing: Standing) -> bool {
        let change = match self.lag {
            lag if lag.abs() > MAX_LAG => -lag.signum(),
            _ if now < self.next_correction => 0.0,
            _ => standing.correction(),
        };
        let is_due = change != 0.0 && (self.lag + change).abs() <= self.lag.abs().max(MAX_LAG);
        if is_due {
            (self.position, self.lag) = (self.position - change, self.lag + change);
            self.next_correction = now + CORRECTION_GAP;
        }
        is_due
    }
}
