//! A view must not reach the exact state.

use std::sync::atomic::{AtomicU32, Ordering};

use tickloom::check::{Rerun, Symptom, SyncTest, SyncTestError};
use tickloom::{Game, GameInfo, Preview, Setup, Step};

/// Its previews and its steps share one routine, which a leaky build culls by the last camera.
struct Walkers {
    leaks: bool,
    camera: AtomicU32,
}

fn walk(places: &mut [u32], from: u32) {
    places.iter_mut().filter(|place| **place >= from).for_each(|place| *place += 1);
}

impl Game for Walkers {
    type State = Vec<u32>;
    type Command = ();
    type Event = ();

    fn info(&self) -> GameInfo {
        GameInfo::new("walkers", 1)
    }

    fn start(&self, _: &Setup) -> Vec<u32> {
        vec![0, 100, 200]
    }

    fn step(&self, places: &mut Vec<u32>, _: &mut Step<'_, Self>) {
        walk(places, if self.leaks { self.camera.load(Ordering::Relaxed) } else { 0 });
    }
}

impl Preview for Walkers {
    type View = u32;

    fn preview(&self, places: &mut Vec<u32>, _: &mut Step<'_, Self>, &camera: &u32) {
        self.camera.store(camera, Ordering::Relaxed);
        walk(places, camera);
    }
}

#[test]
fn game_whose_step_reads_the_view_is_caught() {
    let test = |leaks| SyncTest::new(Walkers { leaks, camera: AtomicU32::new(0) }).with_ticks(60);
    let run = |leaks| test(leaks).run_with_previews(|_, _, _| (), |_, rng| rng.below(300));
    assert!(run(false).is_ok() && test(true).run(|_, _, _| ()).is_ok());

    let Err(SyncTestError::Fault(fault)) = run(true) else { panic!("the leak was missed") };
    assert!(matches!(&fault.symptom, Symptom::Differs(runs) if runs[..] == [Rerun::Previewed]));
    assert!(fault.to_string().contains("`preview` changes something that `step` reads"), "{fault}");
}
