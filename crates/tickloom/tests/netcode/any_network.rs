//! Whatever the commands, the network and the snapshots, everyone ends on a straight run of the log.

use tickloom::check::LinkProfile;
use tickloom::{InputDelay, Join, Rng};

use crate::ledger::Order;
use crate::table::*;

fn any_link(rng: &mut Rng) -> LinkProfile {
    link(rng.range(0..400))
        .with_jitter(ms(rng.range(0..100)))
        .with_loss(rng.f32() * 0.25)
        .with_burst(1.0 + rng.f32() * 2.0)
        .with_duplication(rng.f32() * 0.1)
        .with_reordering(rng.f32() * 0.2)
}

fn any_join(rng: &mut Rng) -> Join {
    Join::player()
        .snapshot_interval(rng.range(1..=20))
        .snapshot_memory(if rng.chance(0.3) { rng.range(0..8_000_u32) as usize } else { 1 << 30 })
        .step_budget(if rng.chance(0.3) { rng.range(2..6) } else { u32::MAX })
        .input_delay(InputDelay::Ticks(rng.below(4)))
}

#[test]
fn every_client_ends_on_a_straight_run_of_the_sealed_log() {
    let (mut rollbacks, mut moved) = (0, 0);
    for seed in 0..200 {
        let mut rng = Rng::new(seed);
        let mut rules = rules(12);
        rules.hash_interval = *rng.choose(&[1, 7, 30, 60]).unwrap();
        rules.grace = ms(rng.range(0..600));
        let joins =
            (0..rng.range(2..=5)).map(|_| (any_join(&mut rng), any_link(&mut rng))).collect();
        let mut table = Table::with_joins(seed, rules, joins);
        table.chance = rng.f32() * 0.4;
        table.run_with(seconds(6), |_, client| match rng.below(200) {
            0 => client.submit(Order::March((0..rng.below(900)).collect())).unwrap(),
            1 => client.submit_bytes(None, &[0xff, 0xff, 0x7f]).unwrap(),
            _ => {}
        });
        table.finish_in_sync();
        rollbacks += table.net.client(0).stats().rollbacks;
        moved += table.net.room().stats().commands_moved;
    }
    assert!(rollbacks > 5_000 && moved > 1_000, "{rollbacks} rollbacks, {moved} moved commands");
}

#[test]
fn heavy_loss_and_rollback_raise_no_false_alarm_in_a_thousand_matches() {
    for seed in 0..1_000 {
        let players = 2 + seed as usize % 3;
        let mut table = Table::new(seed, rules(8), &vec![lossy(200, 0.2); players]);
        table.chance = 0.2;
        table.finish_in_sync();
        let stats = table.net.room().stats();
        assert_eq!((stats.votes_agreed, stats.votes_unchecked), (8, 0), "seed {seed}");
        assert!(
            table.net.machines().iter().all(|it| it.client().stats().rollbacks > 5),
            "seed {seed}"
        );
    }
}

#[test]
fn hash_on_every_tick_raises_no_false_alarm_while_everyone_mispredicts() {
    let mut rules = rules(20);
    rules.hash_interval = 1;
    let mut table = Table::new(1, rules, &vec![link(300); 4]);
    table.chance = 0.5;
    table.finish_in_sync();
    assert_eq!(table.net.room().stats().votes_agreed, 600);
    assert!(table.net.client(0).stats().steps_per_tick() > 5.0);
}

#[test]
fn the_same_seed_gives_the_same_match() {
    let play = |seed| {
        let mut table = Table::new(seed, rules(10), &vec![lossy(120, 0.1); 3]);
        table.finish();
        (table.net.replay(), table.net.client(2).stats())
    };
    assert!(play(5) == play(5));
    assert!(play(5) != play(6));
}
