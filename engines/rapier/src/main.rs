//! Prints what rollback costs in a pile of crates, beside a step. Run it with `--release`.

use std::hint::black_box;
use std::time::Instant;

use tickloom::check::Run;
use tickloom::state::{self, Snapshot};
use tickloom::{PlayerId, Rng, Setup, StartError, State, Tick};
use tickloom_rapier_example::{MAX_CRATES, Order, Pit};

/// The median time of `work`, in microseconds.
fn median(mut work: impl FnMut()) -> u128 {
    let mut times = [(); 31].map(|()| {
        let began = Instant::now();
        work();
        began.elapsed()
    });
    times.sort();
    times[times.len() / 2].as_micros()
}

fn main() -> Result<(), StartError> {
    println!("crates      kB   step µs   save µs   restore µs   copy µs");
    for crates in [50, MAX_CRATES] {
        let (mut run, mut rng) = (Run::new(Pit, Setup::new(1, 1))?, Rng::new(1));
        for _ in 0..crates {
            run.command(PlayerId::new(0), Order::Drop(rng.next_u32() as i8));
            (0..4).for_each(|_| _ = run.step());
        }
        let step = median(|| _ = run.step());
        let mut snapshot = Snapshot::new();
        let save = median(|| snapshot.save(run.state_mut()));
        let restore = median(|| snapshot.restore(run.state_mut()));
        let copy = median(|| _ = black_box(run.state().copy()));
        let kilobytes = state::hash_and_size(Tick::ZERO, run.state()).1 / 1000;
        println!("{crates:6}{kilobytes:8}{step:10}{save:10}{restore:13}{copy:10}");
    }
    Ok(())
}
