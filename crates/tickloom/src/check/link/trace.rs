//! Recordings of a link's capacity, in Mahimahi's format.

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

/// The bytes that may cross at each moment of a trace.
const OPPORTUNITY_BYTES: usize = 1_500;
/// The most characters of a bad line that an error repeats.
const EXCERPT_CHARACTERS: usize = 40;

/// When one direction of a real link could carry data. Cloning it is cheap.
#[derive(Clone, PartialEq, Eq)]
pub struct Trace {
    /// Never empty, never decreasing, and the last is not zero.
    milliseconds: Arc<[u32]>,
}

/// Why a text is not a [`Trace`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum TraceError {
    /// A line holds something else than a time.
    #[error("line {line}: {text:?} is not a whole number of milliseconds")]
    NotATime {
        /// The line's number, from 1.
        line: usize,
        /// How it begins.
        text: String,
    },
    /// A line is earlier than the one before it.
    #[error("line {line}: {time} ms comes after {previous} ms, but times must not go back")]
    Backwards {
        /// The line's number, from 1.
        line: usize,
        /// Its time.
        time: u32,
        /// The time before it.
        previous: u32,
    },
    /// It has no length to repeat.
    #[error("it holds no time after 0 ms; each line should be a millisecond")]
    Empty,
}

impl Trace {
    /// Reads a Mahimahi trace: each line is a millisecond at which 1,500 bytes may cross, and the
    /// whole repeats after the last. Blank lines and `#` comments are skipped.
    pub fn parse(text: &str) -> Result<Self, TraceError> {
        let mut milliseconds = Vec::new();
        let lines = text.trim_start_matches('\u{feff}').lines().flat_map(|line| {
            // A lone carriage return ends a line too.
            line.split('\r')
        });
        for (line, text) in (1..).zip(lines.map(str::trim)) {
            if text.is_empty() || text.starts_with('#') {
                continue;
            }
            let time = text.parse().map_err(|_| TraceError::NotATime {
                line,
                text: text.chars().take(EXCERPT_CHARACTERS).collect(),
            })?;
            if let Some(&previous) = milliseconds.last().filter(|&&previous| previous > time) {
                return Err(TraceError::Backwards { line, time, previous });
            }
            milliseconds.push(time);
        }
        match milliseconds.last() {
            None | Some(0) => Err(TraceError::Empty),
            Some(_) => Ok(Self { milliseconds: milliseconds.into() }),
        }
    }

    /// The longest time in which nothing can cross.
    #[doc(hidden)]
    pub fn longest_stall(&self) -> Duration {
        let gaps = self.milliseconds.windows(2).map(|pair| pair[1] - pair[0]);
        Duration::from_millis(gaps.fold(self.milliseconds[0], u32::max).into())
    }

    fn period_ms(&self) -> u64 {
        self.milliseconds[self.milliseconds.len() - 1].into()
    }

    /// The time of an opportunity, counted through all repeats.
    fn time_of(&self, opportunity: u64) -> Duration {
        let count = self.milliseconds.len() as u64;
        let within = self.milliseconds[(opportunity % count) as usize];
        Duration::from_millis(opportunity / count * self.period_ms() + u64::from(within))
    }

    fn first_at_or_after(&self, time: Duration) -> u64 {
        let time_ms = time.as_nanos().div_ceil(1_000_000) as u64;
        // A time that is a whole number of periods belongs to the repeat that ends on it.
        let repeats = time_ms.saturating_sub(1) / self.period_ms();
        let within = time_ms - repeats * self.period_ms();
        let index = self.milliseconds.partition_point(|&earlier| u64::from(earlier) < within);
        repeats * self.milliseconds.len() as u64 + index as u64
    }
}

impl fmt::Debug for Trace {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut trace = formatter.debug_struct("Trace");
        trace.field("opportunities", &self.milliseconds.len());
        trace.field("period_ms", &self.period_ms()).finish()
    }
}

/// How much of a trace's capacity is spoken for.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Bottleneck {
    opportunity: u64,
    used_bytes: usize,
}

impl Bottleneck {
    /// Queues `bytes` behind what is waiting, and returns when the last of them has crossed.
    pub(super) fn cross(&mut self, trace: &Trace, now: Duration, bytes: usize) -> Duration {
        if trace.time_of(self.opportunity) < now {
            *self = Self { opportunity: trace.first_at_or_after(now), used_bytes: 0 };
        }
        self.used_bytes += bytes;
        while self.used_bytes > OPPORTUNITY_BYTES {
            self.used_bytes -= OPPORTUNITY_BYTES;
            self.opportunity += 1;
        }
        trace.time_of(self.opportunity)
    }
}
