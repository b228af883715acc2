//! The training mode.

use tickloom::{Offline, SubmitError};

use super::*;
use crate::table::player;

struct Dojo {
    client: Offline<Sparring>,
    now: Duration,
}

impl Dojo {
    fn new(join: Join) -> Self {
        let client = Offline::with_join(Sparring, join.or_create(Setup::new(1, 2))).unwrap();
        let mut dojo = Self { client, now: seconds(1_000) };
        assert!(
            dojo.client.training().save().is_none() && dojo.client.training().rewind(1).is_err()
        );
        dojo.frames(30);
        dojo
    }

    fn frames(&mut self, count: u32) {
        for _ in 0..count {
            self.now += FRAME;
            self.client.update(self.now);
        }
    }

    /// Presses a button on every third frame, and returns each frame's tick and state.
    fn spar(&mut self, seat: usize, frames: u32) -> Vec<(Tick, Score)> {
        let frame = |number| {
            (number % 3 == 0).then(|| self.client.submit_as(player(seat), number + 1).unwrap());
            self.frames(1);
            self.shown()
        };
        (0..frames).map(frame).collect()
    }

    fn shown(&self) -> (Tick, Score) {
        (self.client.tick(), self.client.state().unwrap().clone())
    }
}

fn joins() -> [Join; 2] {
    let locked = Join::player().one_tick_per_frame();
    [locked.clone(), locked.input_delay(InputDelay::Ticks(3)).rules(versus_rules(600))]
}

#[test]
fn loading_gives_the_saved_frame_and_the_same_inputs_give_the_same_future() {
    for mut dojo in joins().map(Dojo::new) {
        dojo.spar(0, 20);
        dojo.frames(4);
        let (saved, shown) = (dojo.client.training().save().unwrap(), dojo.shown());
        let future = dojo.spar(0, 100);
        for _ in 0..3 {
            dojo.client.training().load(&saved).unwrap();
            assert_eq!((dojo.shown(), dojo.client.status()), (shown.clone(), &Status::Playing));
            assert_eq!(dojo.spar(0, 100), future);
        }
    }
}

#[test]
fn checkpoint_can_be_loaded_after_a_knockout() {
    let mut dojo = Dojo::new(Join::player());
    let (saved, shown) = (dojo.client.training().save().unwrap(), dojo.shown());
    dojo.client.submit(KNOCKOUT).unwrap();
    dojo.client.training().step();
    dojo.frames(30);
    assert!(*dojo.client.status() == Status::Ended && dojo.client.training().save().is_none());
    assert_eq!(dojo.client.training().rewind(0), Ok(shown.0));
    dojo.client.training().load(&saved).unwrap();
    dojo.client.training().set_speed(100);
    dojo.frames(60);
    assert!(*dojo.client.status() == Status::Playing && dojo.client.tick() >= shown.0 + 59);
}

#[test]
fn frozen_match_runs_one_tick_for_each_step_with_the_commands_given() {
    for join in [Join::player(), Join::player().one_tick_per_frame()] {
        let mut dojo = Dojo::new(join);
        let start = dojo.client.tick();
        dojo.client.training().set_speed(0);
        dojo.frames(600);
        for step in 1..=200 {
            assert_eq!(dojo.client.tick(), start + step - 1);
            dojo.client.submit(step).unwrap();
            dojo.frames(step % 3);
            dojo.client.training().step();
            dojo.frames(2);
            assert_eq!(dojo.shown().1.last[0], (step, start.get() + step));
        }
        dojo.client.training().set_speed(100);
        dojo.frames(60);
        assert!(dojo.client.tick().get().abs_diff(start.get() + 260) <= 1);
    }
}

#[test]
fn slow_motion_runs_its_share_of_the_ticks() {
    let mut dojo = Dojo::new(Join::player().one_tick_per_frame());
    for percent in [50, 10, 200] {
        let start = dojo.client.tick();
        dojo.client.training().set_speed(percent);
        dojo.frames(600);
        assert!(dojo.client.tick().since(start).abs_diff(6 * percent) <= 2, "{percent}");
    }
}

#[test]
fn rewinding_shows_the_same_frames_backwards_as_far_as_they_are_kept() {
    let mut dojo = Dojo::new(Join::player().one_tick_per_frame());
    dojo.client.training().set_rewind_limit(50);
    let mut past = dojo.spar(0, 100);
    dojo.client.training().set_speed(0);
    for _ in 0..30 {
        past.pop();
        dojo.client.training().rewind(1).unwrap();
        dojo.frames(1);
        assert_eq!(Some(&dojo.shown()), past.last());
    }
    assert_eq!(dojo.client.training().rewind(1_000), Ok(past[49].0));
    assert_eq!(dojo.shown(), past[49]);
}

#[test]
fn dummy_repeats_a_recording_tick_for_tick_at_any_frame_rate() {
    for mut dojo in joins().map(Dojo::new) {
        let saved = dojo.client.training().save().unwrap();
        dojo.client.training().start_recording(player(1)).unwrap();
        let by_hand = dojo.spar(1, 60);
        let recording = dojo.client.training().stop_recording().unwrap();
        assert_eq!(recording.ticks(), 60);
        assert_eq!(
            dojo.client.training().play(player(5), recording.clone()),
            Err(SubmitError::NoSeat)
        );

        dojo.client.training().play(player(1), recording).unwrap();
        dojo.client.training().load(&saved).unwrap();
        for frame in by_hand.iter().skip(3).step_by(4) {
            dojo.now += 3 * FRAME;
            dojo.frames(1);
            assert_eq!(dojo.shown(), *frame);
        }
        dojo.frames(120);
        let (button, tick) = by_hand[59].1.last[1];
        assert_eq!(dojo.shown().1.last[1], (button, tick + 120));
        dojo.client.training().stop_playing();
        dojo.frames(10);
        let last = dojo.shown().1.last[1];
        dojo.frames(100);
        assert_eq!(dojo.shown().1.last[1], last);
    }
}
