//! Every player's input on every tick.

use std::time::Duration;

use tickloom::Rng;

use crate::traffic::Traffic;
use crate::worlds::{Controller, Input, Orders, World};

/// A lap to warm up, and then `laps` more that are a sample each. All have the same traffic.
pub struct Script<I> {
    pub tick_rate: u32,
    pub players: usize,
    pub lap_ticks: u32,
    pub laps: u32,
    /// By tick from the first, then by player.
    inputs: Vec<Vec<I>>,
}

impl Script<Orders> {
    /// At 30 ticks a second. The commands are random bytes, which no compression can shrink.
    pub fn strategy(traffic: &Traffic, lap: Duration, laps: u32) -> Self {
        Self::new(traffic, (30, lap, laps), |size, _, rng| {
            let bytes = [(); Orders::CAPACITY].map(|()| rng.next_u32() as u8);
            Orders::new(&bytes[..size.min(bytes.len())]).expect("it was cut to fit")
        })
    }

    /// Drops the commands for which `keeps`, given their tick and player, says no.
    pub fn retain(&mut self, keeps: impl Fn(u32, usize) -> bool) {
        for (tick, inputs) in (1..).zip(&mut self.inputs) {
            let dropped = inputs.iter_mut().enumerate().filter(|(player, _)| !keeps(tick, *player));
            dropped.for_each(|(_, input)| *input = Orders::default());
        }
    }
}

impl Script<Controller> {
    /// At 60 ticks a second. A command moves one stick or button.
    pub fn fighter(traffic: &Traffic, lap: Duration, laps: u32) -> Self {
        Self::new(traffic, (60, lap, laps), |_, Controller(mut held), rng| {
            held[rng.below(8) as usize] ^= rng.range(1..=u8::MAX);
            Controller(held)
        })
    }
}

impl<I> Script<I> {
    pub fn ticks(&self) -> u32 {
        self.inputs.len() as u32
    }

    pub fn length(&self) -> Duration {
        Duration::from_secs(self.ticks().into()) / self.tick_rate
    }
}

impl<I: Input> Script<I> {
    /// `act` gives the input for a tick's commands from their total size and the input before.
    fn new(
        traffic: &Traffic,
        (tick_rate, lap, laps): (u32, Duration, u32),
        act: impl Fn(usize, I, &mut Rng) -> I,
    ) -> Self {
        let players = traffic.players;
        let ticks_in = |time: Duration| (time * tick_rate).as_secs() as usize;
        let mut sizes = vec![vec![0; players]; ticks_in(lap)];
        for command in traffic.typical(lap) {
            sizes[ticks_in(command.at)][command.player] += command.size.max(1);
        }

        let (rng, mut current) = (&mut Rng::new(1), vec![I::default(); players]);
        let inputs = (0..=laps).flat_map(|_| &sizes).map(|sizes| {
            for (input, &size) in current.iter_mut().zip(sizes) {
                *input = if size > 0 { act(size, *input, rng) } else { input.idle() };
            }
            current.clone()
        });
        Self { tick_rate, players, lap_ticks: sizes.len() as u32, laps, inputs: inputs.collect() }
    }

    /// Past the end of the script the players are idle.
    pub fn input(&self, tick: u32, player: usize) -> I {
        match tick.min(self.ticks()).checked_sub(1) {
            None => I::default(),
            Some(index) if tick > self.ticks() => self.inputs[index as usize][player].idle(),
            Some(index) => self.inputs[index as usize][player],
        }
    }

    /// The input, unless it is the one that is predicted anyway.
    pub fn command(&self, tick: u32, player: usize) -> Option<I> {
        Some(self.input(tick, player)).filter(|&it| it != self.input(tick - 1, player).idle())
    }

    /// The checksum after `ticks` steps from `start`, with no engine at all.
    pub fn truth<W: World<Input = I>>(&self, start: &W, ticks: u32) -> u64 {
        let mut world = start.duplicate();
        for tick in 1..=ticks {
            (0..self.players).for_each(|player| world.obey(player, &self.input(tick, player)));
            world.advance();
        }
        world.checksum()
    }
}
