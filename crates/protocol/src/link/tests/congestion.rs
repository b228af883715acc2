//! A sender keeps to what its path carries, and uses it.

use super::*;

const BROADBAND: Route = Route { delay_ms: 100, kbits: 20_000, buffer_ms: 1_000, ..Route::CLEAN };

/// How a transfer went, for the commands that were given during it too.
#[derive(Debug)]
struct Transfer {
    /// The share of the path's capacity that arrived as the state's bytes, with their headers.
    efficiency: f32,
    /// The bytes sent for each that had to be.
    cost: f32,
    /// How much later than on an empty path the commands were: the median, and the worst.
    lateness_ms: (u32, u32),
}

fn transfer(seed: u64, route: Route, bytes: usize) -> Transfer {
    let mut pair = Pair::new(seed, route.clone());
    pair.greet();
    pair.upload(&vec![0; bytes]);
    let (began, mut delays) = (pair.now, Vec::new());
    while pair.ends[1].bulk_progress() < bytes as u64 {
        delays.extend(pair.play(0, 1, 100));
        assert!(pair.now.as_secs() < 600, "seed {seed}: the transfer is stuck");
    }
    delays.sort_unstable();
    let on_the_wire = bytes as f32 * 1.09;
    let lateness = |percent| percentile(&delays, percent) - route.delay_ms as u32;
    let transfer = Transfer {
        efficiency: on_the_wire / (route.kbits as f32 * 125.0) / (pair.now - began).as_secs_f32(),
        cost: pair.bytes[0] as f32 / on_the_wire,
        lateness_ms: (lateness(50), lateness(100)),
    };
    println!("seed {seed}: {transfer:?}");
    transfer
}

#[test]
fn big_state_takes_little_longer_than_the_path_needs_and_leaves_its_buffer_empty() {
    let Transfer { efficiency, cost, lateness_ms } = transfer(0, BROADBAND, 20_000_000);
    assert!(efficiency > 0.75 && cost < 1.02);
    assert!(lateness_ms.0 < 15 && lateness_ms.1 < 150);
}

#[test]
fn random_loss_is_not_taken_for_congestion() {
    for (seed, loss_percent, least) in [(0, 1, 0.65), (1, 5, 0.55), (2, 5, 0.55), (3, 30, 0.2)] {
        let route = Route { loss_percent, ..BROADBAND };
        assert!(transfer(seed, route, 20_000_000).efficiency > least);
    }
}

#[test]
fn buffer_too_shallow_to_show_a_queue_is_not_flooded() {
    let route = Route { kbits: 4_000, buffer_ms: 5, ..BROADBAND };
    let Transfer { efficiency, cost, .. } = transfer(0, route, 20_000_000);
    assert!(efficiency > 0.6 && cost < 1.25);
}

#[test]
fn state_yields_to_commands_on_a_narrow_path() {
    for kbits in [128, 256, 1_000] {
        let route = Route { kbits, buffer_ms: 5_000, ..Route::CLEAN };
        let Transfer { efficiency, lateness_ms, .. } = transfer(0, route, kbits as usize * 10_000);
        let packet_ms = 9_300 / kbits;
        assert!(efficiency > 0.6 && lateness_ms.0 < 30 + packet_ms);
        assert!(lateness_ms.1 < 100 + 4 * packet_ms);
    }
}

#[test]
fn resends_back_off_in_an_outage_and_commands_flow_as_soon_as_it_ends() {
    for (from, outage_ms) in [(0, 1_000), (0, 2_550), (1, 2_550), (0, 4_000), (1, 4_000)] {
        let mut pair = Pair::new(0, Route { outage_ms: 1_000..1_000 + outage_ms, ..Route::CLEAN });
        pair.greet();
        pair.upload(&vec![0; 100_000]);
        (0..100).for_each(|number| pair.command_from(from, number, &[0; 28]));
        pair.run(outage_ms - 500);
        let bytes = pair.bytes_during(from, 500);
        assert!(bytes < 4_000, "{bytes} bytes in the last 500 ms of {outage_ms}");
        pair.run(300);
        assert_eq!(pair.commands_at(1 - from).len(), 100, "end {from}, {outage_ms} ms");
    }
}

#[test]
fn commands_that_are_given_during_an_outage_do_not_put_its_probes_off() {
    for end_ms in (3_000..3_400).step_by(40) {
        let mut pair = Pair::new(0, Route { outage_ms: 2_000..end_ms, ..Route::CLEAN });
        pair.greet();
        pair.play(0, (end_ms - 1_000) / 40, 40);
        // A probe leaves within 100 ms and takes 50. An answer and a resend would take 150 more.
        let flowed = pair.play(0, 3, 40).len() + pair.play(0, 1, 30).len();
        assert!(flowed > 0, "the outage ends at {end_ms} ms");
    }
}

#[test]
fn commands_share_packets_on_a_path_too_narrow_for_one_each() {
    // A packet for each would be 90 kbit/s.
    let mut pair = Pair::new(0, Route { kbits: 64, buffer_ms: 5_000, ..Route::CLEAN });
    pair.greet();
    let delays = pair.play(0, 12_000, 10);
    assert!(percentile(&delays, 50) < 130 && percentile(&delays, 99) < 300);
}
