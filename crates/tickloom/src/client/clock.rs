//! Follows the relay's clock: estimates it from packets, and slews toward the estimate.

use std::time::Duration;

use tickloom_protocol::Speed;
use tickloom_protocol::wire::{ClockReading, Phase};

/// The least delayed packet tells the most. Its word fades by this share of the time that passes,
/// so that a drifting clock or a slower route is followed too.
const FADE: u32 = 20;
/// Slewing runs at most this share faster or slower than real time.
const MAX_SLEW: f32 = 0.1;
/// The share of an error that is slewed away in a second.
const SLEW_GAIN: f32 = 2.0;
/// How fast a lasting error is put down to this machine's clock. With [`SLEW_GAIN`] it makes a
/// critically damped loop, so a drifting machine ends up level with the others and not behind them.
const DRIFT_GAIN: f32 = SLEW_GAIN * SLEW_GAIN / 4.0;
const MAX_DRIFT: f32 = 0.05;
/// Past this error the clock jumps ahead, or stands still, instead of slewing.
const MAX_ERROR: Duration = Duration::from_millis(250);
/// The same under a cap on prediction, where a player who is behind holds the others up.
const MAX_STRICT_ERROR: Duration = Duration::from_millis(40);

#[derive(Debug, Default)]
pub(super) struct MatchClock {
    /// What the relay's clock is believed to have read when a packet left, and that one's arrival.
    anchor: Option<(ClockReading, Duration)>,
    /// The anchor is from an earlier connection, and maybe an earlier relay.
    is_stale: bool,
    /// The shortest recent round trip, and when it was last looked at.
    round_trip: Option<(Duration, Duration)>,
    /// The match's time as the game sees it. It never goes back.
    time: Duration,
    has_run: bool,
    /// The share by which the relay's clock runs faster than this machine's.
    drift: f32,
    pub(super) is_strict: bool,
}

impl MatchClock {
    pub(super) fn time(&self) -> Duration {
        self.time
    }

    pub(super) fn phase(&self) -> Option<Phase> {
        self.anchor.map(|(reading, _)| reading.phase)
    }

    pub(super) fn speed(&self) -> Speed {
        self.anchor.map_or(Speed::NORMAL, |(reading, _)| reading.speed)
    }

    /// Goes back to the start, for another match.
    pub(super) fn reset(&mut self) {
        (self.time, self.has_run) = (Duration::ZERO, false);
        self.anchor.take_if(|_| self.is_stale);
    }

    pub(super) fn round_trip(&self) -> Duration {
        self.round_trip.map_or(Duration::ZERO, |(shortest, _)| shortest)
    }

    /// What the relay's clock will read after this much silence, if it runs.
    pub(super) fn time_after(&self, silence: Duration) -> Duration {
        let ahead = self.speed().match_time(silence + self.round_trip() / 2);
        self.anchor.map_or(Duration::ZERO, |(reading, _)| reading.time.saturating_add(ahead))
    }

    pub(super) fn handle_new_connection(&mut self) {
        (self.is_stale, self.round_trip) = (true, None);
    }

    #[inline]
    pub(super) fn handle_round_trip(&mut self, now: Duration, sample: Duration) {
        // Half of it is added to the anchor, so on a slower route the two fades cancel out.
        let faded =
            self.round_trip.map(|(shortest, at)| shortest + now.saturating_sub(at) * 2 / FADE);
        self.round_trip = Some((faded.map_or(sample, |faded| faded.min(sample)), now));
    }

    #[inline]
    pub(super) fn handle_reading(&mut self, now: Duration, mut reading: ClockReading) {
        if let Some((anchor, at)) = self.anchor.filter(|_| !self.is_stale)
            && (anchor.stops, anchor.phase, reading.phase)
                == (reading.stops, Phase::Running, Phase::Running)
            // A relay of the first release says that a delayed spectator's clock runs while it is at 0.
            && !reading.time.is_zero()
        {
            let elapsed = reading.speed.match_time(now.saturating_sub(at));
            reading.time = reading.time.max(anchor.time + elapsed - elapsed / FADE);
        }
        (self.anchor, self.is_stale) = (Some((reading, now)), false);
    }

    /// Moves on by the `elapsed` that led to `now`, aiming at `lag` behind the relay, and
    /// stopping at `limit`. The first two are real time, and the last is the match's.
    #[inline]
    pub(super) fn advance(
        &mut self,
        now: Duration,
        elapsed: Duration,
        lag: Duration,
        limit: Duration,
    ) {
        let Some((reading, at)) = self.anchor else { return };
        let is_running = reading.phase == Phase::Running;
        let since_reading = now.saturating_sub(at) + self.round_trip() / 2;
        let max_error = if self.is_strict { MAX_STRICT_ERROR } else { MAX_ERROR };
        let [since_reading, elapsed, lag, max_error] =
            [since_reading, elapsed, lag, max_error].map(|real| reading.speed.match_time(real));
        let relay = if is_running { reading.time + since_reading } else { reading.time };
        let goal = relay.saturating_sub(lag);

        let unslewed = self.time + elapsed;
        let error = goal.abs_diff(unslewed);
        let time = if goal > unslewed && (error > max_error || !self.has_run) {
            goal
        } else if !is_running || error > max_error || !self.has_run {
            unslewed.min(goal)
        } else {
            let behind = if goal > unslewed { error.as_secs_f32() } else { -error.as_secs_f32() };
            let seconds = elapsed.min(MAX_ERROR).as_secs_f32();
            let share = self.drift + behind * SLEW_GAIN;
            if share.abs() < MAX_SLEW {
                self.drift =
                    (self.drift + behind * DRIFT_GAIN * seconds).clamp(-MAX_DRIFT, MAX_DRIFT);
            }
            let slew = Duration::from_nanos((seconds * share.abs().min(MAX_SLEW) * 1e9) as u64);
            if share > 0.0 { unslewed + slew } else { unslewed - slew }
        };
        self.time = self.time.max(time.min(limit));
        self.has_run |= is_running;
    }
}
