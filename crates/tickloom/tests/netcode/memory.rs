//! A client's memory does not grow with the match.

use std::time::Duration;

use crate::table::*;

/// The bytes that the first machine's client holds beyond a new one's, after `age` seconds.
fn held_after(age: u32, players: usize) -> i64 {
    let mut table = Table::new(1, rules(3 * 60 * 60), &vec![lossy(100, 0.02); players]);
    table.chance = 0.3;
    (0..players).for_each(|index| table.net.machine(index).set_frame_rate(15));
    table.run_until(seconds(age.into()));
    assert!(table.client(0).tick().get() + 30 > 30 * age);
    -allocation_counter::measure(|| table.net.machine(0).restart(Duration::ZERO)).bytes_current
}

#[test]
fn memory_stays_flat_over_two_hours() {
    for players in [1, 2] {
        let (early, late) = (held_after(10 * 60, players), held_after(2 * 60 * 60, players));
        println!("{players} players: {early} bytes after 10 minutes, {late} after 2 hours");
        assert!(early > 10_000 && late < early + early / 4, "{early} bytes grew to {late}");
    }
}
