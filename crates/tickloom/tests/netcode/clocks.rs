//! Clients follow the relay's clock, and a slow or distant one holds nobody up.

use tickloom::{InputDelay, Join, Tick};

use crate::table::*;

#[test]
fn slow_clock_keeps_a_bounded_lead_and_rollbacks_stay_even() {
    let mut table = Table::new(1, rules(600), &[lossy(100, 0.01), lossy(100, 0.01)]);
    table.net.machine(1).set_clock_rate(0.97);
    for second in 5..595 {
        table.run_until(seconds(second));
        let [steady, slow] = [0, 1].map(|index| table.net.client(index).tick().get());
        assert!(steady.abs_diff(slow) <= 2, "ticks {steady} and {slow} after {second} s");
    }
    table.finish_in_sync();
    let [steady, slow] =
        [0, 1].map(|index| table.net.client(index).stats().ticks_resimulated as f64);
    assert!((0.75..1.33).contains(&(steady / slow)), "{steady} and {slow} ticks were run again");
    assert!(table.diaries.iter().all(|diary| diary.max_lead < 45));
}

#[test]
fn player_who_lags_by_half_a_second_slows_nobody() {
    let mut table = Table::new(1, rules(30), &[link(30), link(30), link(1_000)]);
    table.run_until(seconds(20));
    assert!(table.client(0).tick() >= Tick::new(20 * 30 - 3));
    table.finish_in_sync();
    assert!((0..3).all(|index| table.net.client(index).stats().ticks_stalled == 0));
}

#[test]
fn drawn_time_moves_smoothly_through_jitter_at_any_frame_rate() {
    let mut table = Table::new(1, rules(20), &[lossy(160, 0.05), link(20)]);
    table.net.machine(0).set_frame_rate(144);
    table.run_until(seconds(2));
    let (mut last, mut frames) = (None, 0);
    table.run_with(seconds(15), |index, client| {
        let drawn = f64::from(client.tick().get()) + f64::from(client.fraction());
        if let Some(earlier) = (index == 0).then(|| last.replace(drawn)).flatten() {
            let speed = (drawn - earlier) * 144.0 / 30.0;
            assert!((0.88..1.12).contains(&speed), "speed {speed} at tick {drawn}");
            frames += 1;
        }
    });
    assert!(frames > 1_800);
}

#[test]
fn automatic_delay_follows_the_link_and_spares_the_others_rollbacks() {
    let resimulated = |delay| {
        let joins =
            vec![(Join::player().input_delay(delay), link(200)), (Join::player(), link(20))];
        let mut table = Table::with_joins(1, rules(30), joins);
        table.finish_in_sync();
        (table.client(0).stats().input_delay, table.client(1).stats().ticks_resimulated)
    };
    let ((ticks, with_delay), (_, without)) =
        (resimulated(InputDelay::Auto), resimulated(InputDelay::Ticks(0)));
    assert_eq!(ticks, 3);
    assert!(2 * with_delay < without, "{with_delay} against {without}");
}

#[test]
fn statistics_show_the_link() {
    let mut table = Table::new(1, rules(120), &[link(150).with_loss(0.1), link(20)]);
    table.chance = 0.2;
    table.run_until(seconds(100));
    let stats = table.client(0).stats();
    assert!(stats.round_trip.abs_diff(ms(150)) < ms(5), "{stats:?}");
    assert!((0.02..0.25).contains(&stats.loss) && (1..=20).contains(&stats.lead), "{stats:?}");
    assert!(stats.steps_per_tick() > 1.3 && stats.rollback_depth > 0, "{stats:?}");
    assert_eq!(stats.steps, stats.ticks + stats.ticks_resimulated);
}

#[test]
fn idle_player_sends_about_one_packet_a_second() {
    let mut table = Table::new(1, rules(70), &[link(80), link(80), link(80)]);
    table.idle.push(0);
    table.run_until(seconds(2));
    let before = table.client(0).stats().packets_up;
    table.run_until(seconds(62));
    let sent = table.client(0).stats().packets_up - before;
    assert!((58..=66).contains(&sent), "{sent} packets in a minute");
}
