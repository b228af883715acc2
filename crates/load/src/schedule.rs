//! When each player of a load gives its commands.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::time::Duration;

use tickloom_protocol::log::StateHash;

/// The size of a command that is given at a rate: about that of a strategy game's order.
const TYPICAL_BYTES: usize = 28;

/// When players give commands.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Traffic {
    /// This many a second: one at a random moment in each equal slot of time.
    Rate(f64),
    /// As a recording's players did: for each, its commands' times, in order, and their sizes.
    /// Every room starts at a random place in the recording, and goes round. A size of 0 stands
    /// for a typical one.
    Recorded(Vec<Vec<(Duration, usize)>>),
}

/// The commands of all players, in the order of time. The same arguments give the same ones.
pub struct Schedule<'a> {
    traffic: &'a Traffic,
    room_size: usize,
    /// The length of the recording.
    period: Duration,
    /// For each player: when its next command is due, who it is, and which command that is.
    next: BinaryHeap<Reverse<(Duration, usize, usize)>>,
}

impl<'a> Schedule<'a> {
    /// A schedule that begins at time zero.
    pub fn new(traffic: &'a Traffic, players: usize, room_size: usize) -> Self {
        let period = match traffic {
            Traffic::Rate(_) => None,
            Traffic::Recorded(tracks) => tracks.iter().flatten().map(|&(time, _)| time).max(),
        };
        let period = period.unwrap_or_default() + Duration::from_millis(1);
        let mut schedule = Self { traffic, room_size, period, next: BinaryHeap::new() };
        for player in 0..players {
            let start = schedule.start_of(player);
            let skipped = schedule.track_of(player).partition_point(|&(time, _)| time < start);
            schedule.plan(player, skipped);
        }
        schedule
    }

    /// A player whose command is due, and that command's size.
    pub fn pop(&mut self, now: Duration) -> Option<(usize, usize)> {
        let &Reverse((_, player, index)) = self.next.peek().filter(|next| next.0.0 <= now)?;
        self.next.pop();
        self.plan(player, index + 1);
        let track = self.track_of(player);
        let size = index.checked_rem(track.len()).map(|at| track[at].1);
        Some((player, size.filter(|&size| size > 0).unwrap_or(TYPICAL_BYTES)))
    }

    fn plan(&mut self, player: usize, index: usize) {
        let track = self.track_of(player);
        let due = match self.traffic {
            Traffic::Rate(rate) => {
                Duration::try_from_secs_f64((index as f64 + uniform(player, index)) / rate).ok()
            }
            Traffic::Recorded(_) => index.checked_div(track.len()).map(|round| {
                self.period * round as u32 + track[index % track.len()].0 - self.start_of(player)
            }),
        };
        self.next.extend(due.map(|due| Reverse((due, player, index))));
    }

    fn track_of(&self, player: usize) -> &'a [(Duration, usize)] {
        let Traffic::Recorded(tracks) = self.traffic else { return &[] };
        (player % self.room_size).checked_rem(tracks.len()).map_or(&[], |seat| &tracks[seat])
    }

    fn start_of(&self, player: usize) -> Duration {
        self.period.mul_f64(uniform(player / self.room_size, usize::MAX))
    }
}

/// A number from 0 up to 1 that depends only on the arguments.
fn uniform(first: usize, second: usize) -> f64 {
    let hash = StateHash::of([first.to_le_bytes(), second.to_le_bytes()].as_flattened());
    (hash.0 >> 11) as f64 / (1_u64 << 53) as f64
}

#[cfg(test)]
mod tests {
    use super::*;

    fn commands_in(traffic: &Traffic, seconds: u64) -> Vec<(usize, usize)> {
        let mut schedule = Schedule::new(traffic, 100, 2);
        std::iter::from_fn(|| schedule.pop(Duration::from_secs(seconds))).collect()
    }

    #[test]
    fn players_keep_their_rate() {
        assert_eq!(commands_in(&Traffic::Rate(2.0), 100).len(), 20_000);
        assert_eq!(commands_in(&Traffic::Rate(0.0), 100), []);
    }

    #[test]
    fn recording_goes_round_and_each_seat_keeps_its_track() {
        let at = Duration::from_millis;
        let traffic = Traffic::Recorded(vec![vec![(at(0), 10), (at(999), 10)], vec![(at(5), 20)]]);
        let commands = commands_in(&traffic, 10);
        assert_eq!(commands.len(), 50 * 10 * 3);
        assert!(commands.iter().all(|&(player, bytes)| bytes == [10, 20][player % 2]));
    }
}
