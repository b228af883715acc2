//! Spectators read the log late, and the relay sees to it.

use tickloom::{Join, Status, Tick};
use tickloom_protocol::ReplayLog;

use crate::table::*;

#[test]
fn relay_itself_withholds_newer_ticks_from_a_delayed_spectator() {
    for joins_at in [0, 60] {
        let mut rules = rules(100);
        rules.spectator_delay = seconds(20);
        let mut table = Table::new(1, rules, &[link(40), link(40)]);
        table.chance = 0.3;
        table.run_until(seconds(joins_at));
        table.net.add(Join::spectator().record(), &link(0)).unwrap();
        for second in joins_at + 1..100 {
            table.run_until(seconds(second));
            // The recording is all that the relay has sent, whatever the client chooses to show.
            let Ok(known) = tickloom::Replay::from_bytes(&table.diaries[2].replay) else {
                continue;
            };
            let newest =
                known.entries().map(|entry| entry.tick()).fold(known.first_tick(), Tick::max);
            assert!(
                newest <= Tick::new(30 * second as u32) - 600,
                "tick {newest} after {second} s"
            );
        }
        assert!(table.client(2).tick() > Tick::new(30 * 77));
        table.finish_in_sync();
        assert_eq!(table.net.room().stats().snapshots, u64::from(joins_at > 0));
    }
}

#[test]
fn late_spectator_starts_from_a_snapshot_and_watches_smoothly() {
    let mut table = Table::new(1, rules(150), &[lossy(80, 0.02), lossy(80, 0.02)]);
    table.run_until(seconds(120));
    table.net.add(Join::spectator().record(), &lossy(100, 0.02)).unwrap();
    table.finish_in_sync();
    let stats = table.client(2).stats();
    assert!(stats.steps < 30 * 34 && stats.rollbacks == 0 && stats.ticks_stalled < 5, "{stats:?}");

    let recording = tickloom::Replay::from_bytes(&table.diaries[2].replay).unwrap();
    assert_eq!(Some(straight_run(&recording).hash()), table.client(0).final_hash().map(|it| it.1));
}

#[test]
fn late_spectator_runs_the_whole_log_if_no_player_can_give_a_state() {
    let cut = || with_outage(link(40), seconds(100)..seconds(120));
    let mut table = Table::new(1, rules(140), &[cut(), cut()]);
    table.run_until(seconds(101));
    table.net.add(Join::spectator(), &link(40)).unwrap();
    table.run_until(seconds(115));
    assert_eq!(*table.client(2).status(), Status::Playing);
    table.finish_in_sync();
    assert_eq!(table.client(2).stats().steps, 30 * 140);
}

#[test]
fn delayed_spectator_who_is_there_from_the_start_watches_smoothly() {
    let mut rules = rules(120);
    rules.spectator_delay = seconds(30);
    let mut table = Table::new(1, rules, &[link(60), link(60)]);
    table.net.add(Join::spectator(), &link(60)).unwrap();
    table.run_until(seconds(35));
    table.run_with(seconds(120), |index, client| {
        assert!(index != 2 || *client.status() == Status::Playing, "{:?}", client.status());
    });
    assert!((Tick::new(30 * 88)..Tick::new(30 * 90)).contains(&table.client(2).tick()));
}
