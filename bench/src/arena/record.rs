//! What every frame of a match did and cost.

use std::time::Duration;

use crate::measure::Figure;

#[derive(Clone, Copy)]
pub struct Frame {
    pub machine: usize,
    /// The tick that it ended on.
    pub tick: u32,
    pub new_ticks: u32,
    pub steps: u32,
    /// How many ticks back the machine could still be corrected.
    pub lead: u32,
    /// CPU time.
    pub time: Duration,
    pub allocations: u64,
}

impl Frame {
    pub fn microseconds(&self) -> f64 {
        self.time.as_secs_f64() * 1e6
    }

    pub fn milliseconds(&self) -> f64 {
        self.time.as_secs_f64() * 1e3
    }
}

/// All machines' frames, in the order in which they ran.
#[derive(Clone)]
pub struct Record {
    pub frames: Vec<Frame>,
    pub(super) lap_ticks: u32,
    pub(super) laps: u32,
}

impl Record {
    /// The frames of each lap after the warm-up.
    fn laps(&self) -> impl Iterator<Item = impl Iterator<Item = &Frame> + Clone> {
        (1..=self.laps).map(move |lap| {
            self.frames.iter().filter(move |frame| frame.tick.div_ceil(self.lap_ticks) == lap + 1)
        })
    }

    /// How much of something a machine has per tick, in each lap.
    pub fn per_tick_by_lap(&self, amount: impl Fn(&Frame) -> f64) -> impl Iterator<Item = f64> {
        self.laps().map(move |frames| {
            let ticks: u32 = frames.clone().map(|frame| frame.new_ticks).sum();
            frames.map(&amount).sum::<f64>() / f64::from(ticks)
        })
    }

    pub fn per_tick(&self, amount: impl Fn(&Frame) -> f64) -> Figure {
        Figure::of(self.per_tick_by_lap(amount))
    }

    /// The most of something in one frame, with a lap as a sample.
    pub fn worst(&self, amount: impl Fn(&Frame) -> f64) -> Figure {
        Figure::of(self.laps().map(|frames| frames.map(&amount).fold(0.0, f64::max)))
    }

    pub fn steps_per_tick(&self) -> Figure {
        self.per_tick(|frame| frame.steps.into())
    }

    /// How many ticks a frame that rolls back runs again, on average.
    pub fn rollback_depth(&self) -> Figure {
        Figure::of(self.laps().map(|frames| {
            let depths = frames
                .map(|frame| frame.steps.saturating_sub(frame.new_ticks))
                .filter(|&it| it > 0);
            f64::from(depths.clone().sum::<u32>()) / depths.count() as f64
        }))
    }

    /// The microseconds per tick beyond those of `plain`, which ran the same steps.
    pub fn beyond(&self, plain: &Self) -> Figure {
        let steps = plain.per_tick(Frame::microseconds).median;
        let Figure { low, median, high } = self.per_tick(Frame::microseconds);
        Figure { low: low - steps, median: median - steps, high: high - steps }
    }

    pub fn of_machine(mut self, machine: usize) -> Self {
        self.frames.retain(|frame| frame.machine == machine);
        self
    }
}
