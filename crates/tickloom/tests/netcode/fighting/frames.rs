//! One tick for each frame.

use tickloom::Offline;

use super::*;
use crate::table::link;

const NTSC: Duration = Duration::from_nanos(16_683_333);

/// The share of a minute's offline frames that run exactly one tick.
fn offline_share(join: Join, period: Duration, phase: Duration, rng: &mut Rng) -> f64 {
    let mut client = Offline::with_join(Sparring, join.or_create(Setup::new(1, 1))).unwrap();
    client.update(Duration::ZERO);
    client.update(Duration::ZERO);
    let mut screen = Screen::default();
    for frame in 1..=3_600 {
        client.update(phase + period * frame + ms(2).mul_f32(rng.f32()) - ms(1));
        screen.play(&mut client, rng);
    }
    f64::from(screen.single_frames) / f64::from(screen.frames)
}

#[test]
fn offline_frames_run_one_tick_at_any_phase() {
    let worst = |join: Join, period| {
        let phases = (0..20).map(|it| FRAME * it / 20);
        phases
            .map(|it| offline_share(join.clone(), period, it, &mut Rng::new(1)))
            .fold(1.0, f64::min)
    };
    assert!(worst(Join::player(), FRAME) < 0.6);
    for period in [FRAME, NTSC] {
        let share = worst(Join::player().one_tick_per_frame(), period);
        assert!(share >= 0.995, "{period:?}: {share}");
    }
}

#[test]
fn online_frames_run_one_tick_at_any_phase() {
    for seed in 0..60 {
        let periods = [[FRAME, FRAME], [FRAME, NTSC], [NTSC, NTSC]][seed as usize % 3];
        let links = [20 + seed, 80 - seed].map(|it| link(it).with_jitter(ms(4)).with_loss(0.01));
        let mut ring = Ring::new(seed, versus_rules(64), &fighter(), &links);
        (0..2).for_each(|it| ring.net.machine(it).set_display(periods[it], ms(1)));
        if seed % 2 == 0 {
            ring.net.link_directly(0, 1, &link(30).with_jitter(ms(4)).with_loss(0.01));
        }
        ring.warm_up(seconds(1));
        ring.play_until(seconds(61));
        for screen in &ring.screens {
            let share = f64::from(screen.single_frames) / f64::from(screen.frames);
            assert!(share >= 0.995, "seed {seed}: {share}");
        }
    }
}

#[test]
fn other_displays_keep_the_matchs_pace() {
    for (hertz, frames_for_a_tick) in
        [(30, None), (50, None), (120, Some(2)), (144, None), (240, Some(4))]
    {
        let mut ring = Ring::new(1, versus_rules(30), &fighter(), &[link(40), link(40)]);
        ring.net.machine(0).set_display(seconds(1) / hertz, Duration::from_micros(500));
        ring.play_until(seconds(5));
        let mut frames = std::collections::BTreeMap::<_, u32>::new();
        ring.watch_until(seconds(25), |_, index, client| {
            *frames.entry(client.tick()).or_default() += u32::from(index == 0);
        });
        let [first, second] = [0, 1].map(|index| ring.net.client(index).tick().get());
        assert!(first.abs_diff(second) <= 3 && first > 1_480, "{hertz} Hz: {first}, {second}");
        let uneven = frames.values().filter(|&&count| Some(count) != frames_for_a_tick).count();
        assert!(frames_for_a_tick.is_none() || uneven <= 8, "{hertz} Hz: {uneven}");
        ring.finish();
    }
}
