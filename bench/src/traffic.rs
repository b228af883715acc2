//! When the players give commands, and how big those are.

use std::path::Path;
use std::time::Duration;

use tickloom::{PlayerId, Rng};

use crate::Result;

/// How much traffic is looked at. A shorter recording repeats.
const LENGTH: Duration = Duration::from_secs(20 * 60);

#[derive(Clone, Copy)]
pub struct Command {
    pub at: Duration,
    pub player: usize,
    pub size: usize,
}

/// Commands in the order of their times.
pub struct Traffic {
    pub players: usize,
    pub commands: Vec<Command>,
}

impl Traffic {
    /// Four players who give 4.4 commands a second, of 28 bytes on average, unless there is a file.
    pub fn strategy(file: Option<&Path>) -> Result<Self> {
        file.map_or_else(|| Ok(Self::generate(4, 4.4, 12..=44)), |file| Self::read(file, 4))
    }

    /// Two players whose controllers change 25 times a second, unless there is a file.
    pub fn fighter(file: Option<&Path>) -> Result<Self> {
        file.map_or_else(|| Ok(Self::generate(2, 25.0, 8..=8)), |file| Self::read(file, 2))
    }

    fn generate(players: usize, per_second: f32, sizes: std::ops::RangeInclusive<u32>) -> Self {
        let (rng, mut commands) = (&mut Rng::new(1), Vec::new());
        for at in (0..LENGTH.as_millis() as u64).step_by(17).map(Duration::from_millis) {
            for player in 0..players {
                if rng.chance(per_second * 0.017) {
                    commands.push(Command { at, player, size: rng.range(sizes.clone()) as usize });
                }
            }
        }
        Self { players, commands }
    }

    fn read(file: &Path, players: usize) -> Result<Self> {
        let (recording, mut commands) =
            (tickloom_cli_common::traffic::Traffic::from_file(file)?, Vec::new());
        for player in 0..players {
            let cues = recording.cues(PlayerId::new(player as u8), Rng::new(1));
            let cues = cues.take_while(|cue| cue.at < LENGTH);
            commands.extend(cues.map(|cue| Command { at: cue.at, player, size: cue.bytes }));
        }
        commands.sort_by_key(|command| command.at);
        Ok(Self { players, commands })
    }

    /// The stretch of this `length` whose number of commands is nearest to the average, with times
    /// from its own start. A heavy match can play only seconds, which should be typical ones.
    pub fn typical(&self, length: Duration) -> Vec<Command> {
        let end = self.commands.last().map_or(Duration::ZERO, |last| last.at);
        let average = self.commands.len() as f64 * length.div_duration_f64(end.max(length));
        let before = |time| self.commands.partition_point(|command| command.at < time);
        let stretch = |start| &self.commands[before(start)..before(start + length)];
        let starts = (0..=end.saturating_sub(length).as_secs()).map(Duration::from_secs);
        let start = starts.min_by_key(|&start| stretch(start).len().abs_diff(average.round() as _));
        let start = start.unwrap_or_default();
        stretch(start)
            .iter()
            .map(|&command| Command { at: command.at - start, ..command })
            .collect()
    }
}
