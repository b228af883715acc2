//! The frames of a match again, with no engine.

use tickloom::State;

use super::{Frame, HASH_INTERVAL, Record};
use crate::system::cpu_time;
use crate::worlds::World;

/// What the same steps cost alone. The machines still take turns, so caches are shared as before.
pub fn steps_alone<W: World + State>(record: &Record, start: &W) -> Record {
    rerun(record, || start.copy(), |world, frame| (0..frame.steps).for_each(|_| world.advance()))
}

/// The least that any engine can do which copies whole states: the same rollbacks, with a copy into
/// a ring as deep as the match needed, and a hash on every 30th tick.
pub fn bare_ring<W: World + State>(record: &Record, start: &W) -> Record {
    let depth = record.frames.iter().map(|frame| frame.lead).fold(0, u32::max) + 1;
    let machine = || (start.copy(), (0..depth).map(|_| start.copy()).collect::<Vec<_>>());
    rerun(record, machine, |(world, ring), frame| {
        let restored = frame.tick - frame.steps;
        if frame.steps > frame.new_ticks {
            world.copy_from(&ring[(restored % depth) as usize]);
        }
        for tick in restored + 1..=frame.tick {
            world.advance();
            ring[(tick % depth) as usize].copy_from(world);
            if tick > frame.tick - frame.new_ticks && tick % HASH_INTERVAL == 0 {
                std::hint::black_box(world.checksum());
            }
        }
    })
}

fn rerun<M>(record: &Record, machine: impl Fn() -> M, run: impl Fn(&mut M, &Frame)) -> Record {
    let count = record.frames.iter().map(|frame| frame.machine + 1).fold(0, usize::max);
    let mut machines: Vec<M> = (0..count).map(|_| machine()).collect();
    let mut record = record.clone();
    for frame in &mut record.frames {
        let began = cpu_time();
        run(std::hint::black_box(&mut machines[frame.machine]), frame);
        frame.time = cpu_time() - began;
    }
    record
}
