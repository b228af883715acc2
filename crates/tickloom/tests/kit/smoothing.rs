//! The smoother, against motion whose true path is known.

use std::time::Duration;

use tickloom::check::{LinkProfile, VirtualMatch};
use tickloom::kit::{Moment, Smoother};
use tickloom::math::Vec2;
use tickloom::{Game, GameInfo, Join, Rng, Setup, State, Step, Tick};

const HALF_LIFE: Duration = Duration::from_millis(100);
const SNAP: f32 = 50.0;

/// One entity on a line.
struct Line(Smoother<(), 1>);

impl Line {
    fn new() -> Self {
        Self(Smoother::new(SNAP).with_half_life(HALF_LIFE))
    }

    /// Draws a frame one half-life after the last.
    fn draw(&mut self, (tick, fraction): (u32, f32), corrections: u64, position: f32) -> f32 {
        let moment = Moment::new(Tick::new(tick), fraction).with_corrections(corrections);
        self.0.begin_frame(moment, HALF_LIFE);
        self.0.place((), [position])[0]
    }

    /// It has moved by 2 a tick, and is at 20 on tick 10.
    fn moving() -> Self {
        let mut line = Self::new();
        for tick in 0..=10 {
            line.draw((tick, 1.0), 0, 2.0 * tick as f32);
        }
        line
    }
}

#[track_caller]
fn assert_near(found: f32, expected: f32) {
    assert!((found - expected).abs() < 1e-3, "{found} is not {expected}");
}

#[test]
fn without_corrections_it_is_between_the_last_two_ticks() {
    let path = |tick: u32| (tick * tick % 17) as f32;
    let mut line = Line::new();
    line.draw((0, 1.0), 0, path(0));
    for tick in 1..40 {
        for fraction in [0.0, 0.3, 0.9] {
            let expected = path(tick - 1) + (path(tick) - path(tick - 1)) * fraction;
            assert_near(line.draw((tick, fraction), 0, path(tick)), expected);
        }
    }
}

#[test]
fn frames_slower_than_ticks_stay_on_the_path() {
    let mut line = Line::moving();
    assert_near(line.draw((13, 0.5), 0, 26.0), 25.0);
    assert_near(line.draw((113, 0.25), 0, 226.0), 224.5);
}

#[test]
fn a_jump_between_ticks_starts_unseen_and_halves_with_each_half_life() {
    let mut line = Line::moving();
    for expected in [20.0, 28.0, 32.0, 34.0] {
        assert_near(line.draw((10, 1.0), 1, 36.0), expected);
    }
}

#[test]
fn a_jump_that_comes_with_a_tick_keeps_the_motion_going() {
    let mut line = Line::moving();
    assert_near(line.draw((11, 0.5), 1, 22.0 + 16.0), 21.0);
    assert_near(line.draw((12, 0.5), 1, 24.0 + 16.0), 23.0 + 8.0);
}

#[test]
fn the_fade_takes_as_long_at_any_frame_rate() {
    for frames in [1, 4, 25] {
        let (mut smoother, moment) = (Line::moving().0, Moment::new(Tick::new(10), 1.0));
        let mut drawn = [0.0];
        for _ in 0..=frames {
            smoother.begin_frame(moment.with_corrections(1), 2 * HALF_LIFE / frames);
            drawn = smoother.place((), [36.0]);
        }
        assert_near(drawn[0], 32.0);
    }
}

#[test]
fn a_stop_is_followed_even_if_every_frame_is_corrected() {
    let mut line = Line::moving();
    let drawn: Vec<_> = (11..40).map(|tick| line.draw((tick, 1.0), tick.into(), 20.0)).collect();
    assert!(drawn.iter().all(|&at| at <= 22.0), "it overshot by more than a tick: {drawn:?}");
    assert_near(drawn[drawn.len() - 1], 20.0);
}

#[test]
fn corrections_to_others_leave_an_entity_exactly_where_it_was_drawn() {
    let paths: [fn(f32) -> [f32; 2]; 4] = [
        |time| [(time % 40.0 - 20.0).abs() * 10.0, time],
        |time| [(time / 3.0).cos() * 50.0, (time / 3.0).sin() * 50.0],
        |time| [0.0, (time % 31.0) * (31.0 - time % 31.0) / 4.0],
        |time| [(time / 20.0).floor() * 30.0 + (time % 20.0).min(5.0) * 6.0, 0.0],
    ];
    for (index, path) in paths.into_iter().enumerate() {
        for frames_per_tick in [0.4, 1.0, 2.4] {
            let (mut rng, mut corrections) = (Rng::new(1), 0);
            let mut smoothers = [(); 2].map(|()| Smoother::new(SNAP));
            for time in (0..300).map(|frame| 0.3 + frame as f32 / frames_per_tick) {
                corrections += u64::from(time > 5.0 && rng.chance(0.5));
                let moment = Moment::new(Tick::new(time as u32), time.fract());
                let [quiet, busy] = [0, 1].map(|is_busy| {
                    let smoother = &mut smoothers[is_busy];
                    smoother.begin_frame(
                        moment.with_corrections(corrections * is_busy as u64),
                        HALF_LIFE,
                    );
                    smoother.place((), path(time.floor()))
                });
                assert_eq!(quiet, busy, "path {index} at {time}, {frames_per_tick} frames a tick");
            }
        }
    }
}

#[test]
fn a_jump_backward_never_carries_an_entity_further_forward() {
    assert_near(Line::moving().draw((11, 0.9), 1, 4.0), 20.0);
}

#[test]
fn an_infinite_position_does_not_stick_even_if_nothing_snaps() {
    let mut line = Line(Smoother::new(f32::INFINITY));
    let drawn = [1.0, f32::INFINITY, 3.0, 3.0].map(|position| line.draw((1, 1.0), 0, position));
    assert_eq!(drawn[3], 3.0);
}

#[test]
fn far_corrections_teleports_and_seeks_snap() {
    assert_near(Line::moving().draw((10, 0.5), 1, 20.0 + SNAP + 1.0), 71.0);
    assert_near(Line::moving().draw((11, 0.5), 0, 20.0 + SNAP + 1.0), 71.0);
    assert_near(Line::moving().draw((5, 0.5), 0, 10.0), 10.0);
}

#[test]
fn a_position_that_is_not_a_number_does_not_stick() {
    let mut line = Line::moving();
    line.draw((11, 0.5), 1, f32::NAN);
    assert_near(line.draw((12, 0.5), 2, 24.0), 24.0);
    assert_near(line.draw((13, f32::NAN), 2, 26.0), 26.0);
}

#[test]
fn entities_are_told_apart_by_name_and_forgotten_when_left_out() {
    let mut smoother = Smoother::new(SNAP);
    let mut frame = |tick, entities: &[(char, f32)]| -> Vec<f32> {
        smoother.begin_frame(Moment::new(Tick::new(tick), 0.5), HALF_LIFE);
        entities.iter().map(|&(name, x)| smoother.place(name, Vec2::new(x, 0.0)).x).collect()
    };
    frame(1, &[('a', 0.0), ('b', 10.0)]);
    assert_eq!(frame(2, &[('b', 12.0), ('c', 7.0), ('a', 4.0), ('b', 12.0)]), [11., 7., 2., 11.]);
    frame(3, &[('b', 14.0), ('b', 14.0), ('c', 7.0)]);
    assert_eq!(frame(4, &[('a', 8.0), ('b', 16.0)]), [8.0, 15.0]);
}

#[test]
fn fifty_thousand_entities_come_and_go_without_allocating() {
    let mut smoother = Smoother::new(SNAP);
    // On each tick one entity in fifty gives its slot to a new one.
    let mut play = |ticks: std::ops::Range<u32>| {
        for tick in ticks {
            smoother.begin_frame(Moment::new(Tick::new(tick), 0.5), HALF_LIFE);
            for slot in 0..50_000 {
                let drawn = smoother.place((slot, (slot + tick) / 50), [tick as f32, slot as f32]);
                let is_new = tick == 0 || (slot + tick) % 50 == 0;
                assert_eq!(drawn, [tick as f32 - if is_new { 0.0 } else { 0.5 }, slot as f32]);
            }
        }
    };
    play(0..60);
    assert_eq!(allocation_counter::measure(|| play(60..160)).count_total, 0);
}

/// A cart that goes whichever way it was last told.
struct Rail;

#[derive(State)]
struct Cart {
    position: f32,
    speed: f32,
}

impl Game for Rail {
    type State = Cart;
    type Command = i8;
    type Event = ();

    fn info(&self) -> GameInfo {
        GameInfo::new("rail", 1)
    }

    fn start(&self, _: &Setup) -> Cart {
        Cart { position: 0.0, speed: 0.0 }
    }

    fn step(&self, cart: &mut Cart, step: &mut Step<'_, Self>) {
        cart.speed = step.commands().last().map_or(cart.speed, |(_, &speed)| speed.into());
        cart.position += cart.speed;
    }
}

#[test]
fn a_real_clients_rollbacks_are_smoothed() {
    let link = LinkProfile::default().with_round_trip(Duration::from_millis(300));
    let mut net = VirtualMatch::new(Rail, &Join::player().or_create(Setup::new(1, 2)), 1).unwrap();
    let [driver, _] = [(); 2].map(|()| net.seat(Join::player(), &link).unwrap());
    let mut smoother = Smoother::new(SNAP).with_half_life(HALF_LIFE);
    let (mut raw, mut drawn, mut speed) = (Vec::new(), Vec::new(), 0);
    net.run_until(Duration::from_secs(10), |now, machine, client| {
        let wanted = if now.as_secs() % 2 == 0 { 1 } else { -1 };
        if machine == driver && std::mem::replace(&mut speed, wanted) != wanted {
            client.submit(wanted).unwrap();
        } else if let Some(cart) = client.state().filter(|_| machine != driver) {
            smoother.begin_frame(Moment::of(client), Duration::from_secs(1) / 60);
            raw.push(cart.position);
            drawn.push(smoother.place((), [cart.position])[0]);
        }
    });
    let longest_step =
        |path: &[f32]| path.windows(2).map(|pair| (pair[1] - pair[0]).abs()).fold(0.0, f32::max);
    let (raw_step, drawn_step) = (longest_step(&raw), longest_step(&drawn));
    assert!(raw_step > 15.0 && drawn_step < raw_step / 5.0, "{raw_step} became {drawn_step}");
    assert!((raw[raw.len() - 1] - drawn[drawn.len() - 1]).abs() < 1.5);
}
