//! Turns repeated measurements into a median with its spread.

use std::time::Duration;

use crate::system::cpu_time;

const ROUNDS: usize = 21;
const TURNS: usize = 9;
/// Long enough that reading the clock does not count.
const ROUND_TIME: Duration = Duration::from_millis(10);

/// The median of some samples, and the quartiles around it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Figure {
    pub low: f64,
    pub median: f64,
    pub high: f64,
}

impl Figure {
    /// Panics if there are no samples.
    pub fn of(samples: impl IntoIterator<Item = f64>) -> Self {
        let mut samples: Vec<f64> = samples.into_iter().collect();
        samples.sort_by(f64::total_cmp);
        let [low, median, high] = [0.25, 0.5, 0.75].map(|share| {
            let place = share * (samples.len() - 1) as f64;
            let (below, above) = (samples[place as usize], samples[place.ceil() as usize]);
            below + (above - below) * place.fract()
        });
        Self { low, median, high }
    }

    /// Half the distance between the quartiles, as a share of the median.
    pub fn spread(self) -> f64 {
        if self.high == self.low { 0.0 } else { (self.high - self.low) / 2.0 / self.median.abs() }
    }
}

/// The nanoseconds that each side takes for one of the `items` that a call works through. The sides
/// take turns, so that whatever else the machine does falls on all alike.
pub fn race<const N: usize>(items: usize, mut sides: [&mut dyn FnMut(); N]) -> [Figure; N] {
    let time = |work: &mut dyn FnMut(), calls: u32| {
        let began = cpu_time();
        (0..calls).for_each(|_| work());
        (cpu_time() - began).as_secs_f64() / f64::from(calls)
    };
    let calls = sides.each_mut().map(|work| {
        let once = time(work, 1).min(time(work, 1));
        (ROUND_TIME.as_secs_f64() / once).clamp(1.0, 1e6) as u32
    });
    let rounds: [[f64; N]; ROUNDS] =
        std::array::from_fn(|_| std::array::from_fn(|side| time(sides[side], calls[side])));
    std::array::from_fn(|side| Figure::of(rounds.map(|round| round[side] * 1e9 / items as f64)))
}

/// Measures all sides several times over, with the median of each round as a sample. For sides so
/// close that the machine's drift from one second to the next would otherwise pick the winner.
pub fn in_turns<const N: usize, E>(
    mut round: impl FnMut() -> Result<[Figure; N], E>,
) -> Result<[Figure; N], E> {
    let rounds = (0..TURNS).map(|_| round()).collect::<Result<Vec<_>, E>>()?;
    Ok(std::array::from_fn(|side| Figure::of(rounds.iter().map(|round| round[side].median))))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_outlier_moves_neither_the_median_nor_the_spread() {
        let figure = Figure::of([11.0, 900.0, 10.0, 8.0, 9.0]);
        assert_eq!(figure, Figure { low: 9.0, median: 10.0, high: 11.0 });
        assert_eq!(figure.spread(), 0.1);
    }
}
