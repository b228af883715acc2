//! Copies are sent where packets are lost, and only there.

use super::*;

/// The packets that a client sends for each command, once it knows its path.
fn packets_for_a_command(loss_percent: u64) -> f32 {
    let mut pair = Pair::new(1, Route { loss_percent, ..Route::CLEAN });
    pair.greet();
    pair.play(0, 100, 200);
    let before = pair.sent[0];
    pair.play(0, 500, 200);
    (pair.sent[0] - before) as f32 / 500.0
}

#[test]
fn command_takes_one_packet_on_a_clean_path_and_its_repeats_on_a_lossy_one() {
    assert_eq!(packets_for_a_command(0), 1.0);
    let lossy = packets_for_a_command(10);
    assert!((2.9..3.3).contains(&lossy), "{lossy}");
}

#[test]
fn idle_client_sends_one_packet_a_second_however_much_it_receives() {
    let mut pair = Pair::new(0, Route::CLEAN);
    pair.greet();
    let (packets, bytes) = (pair.sent[0], pair.bytes[1]);
    pair.play(1, 200, 50);
    assert_eq!(pair.sent[0] - packets, 10);
    // A command's frame has 35 bytes, so this leaves no room for a copy of another.
    assert!((pair.bytes[1] - bytes) / 200 < HEADER_BYTES + 35 + 25);
}

#[test]
fn commands_get_through_heavy_loss_in_both_directions() {
    for (seed, from) in (0..10).zip([0, 1].into_iter().cycle()) {
        let mut pair = Pair::new(seed, Route { loss_percent: 30, ..Route::CLEAN });
        pair.greet();
        let delays = pair.play(from, 1_000, 100);
        let (median, worst) = (percentile(&delays, 50), percentile(&delays, 99));
        assert!(delays.len() > 990 && median <= 51 && worst < 250, "seed {seed}: {worst} ms");
    }
}

#[test]
fn lone_loss_on_a_clean_path_is_repaired_without_waiting_for_the_clients_heartbeat() {
    for strips_extensions in [false, true] {
        let route = Route { outage_ms: 5_101..5_102, strips_extensions, ..Route::CLEAN };
        let mut pair = Pair::new(0, route);
        pair.greet();
        pair.run(4_100);
        pair.command_from(1, 0, &[0; 100]);
        pair.run(100);
        assert_eq!(pair.commands_at(0), []);
        pair.run(260);
        assert_eq!(pair.commands_at(0).len(), 1);
    }
}
