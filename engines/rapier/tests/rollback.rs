//! Rapier gives the same bits after a restore, and on a machine that joins late.

use std::time::Duration;

use tickloom::check::{LinkProfile, Run, SyncTest, VirtualMatch};
use tickloom::state::{self, Snapshot};
use tickloom::{Join, PlayerId, Rng, Seat, SeatKind, Setup, Tick};
use tickloom_rapier_example::{Order, Pit, World, bot};

fn touching_pairs(world: &World) -> usize {
    world.physics.contact_pairs().filter(|pair| pair.has_any_active_contact()).count()
}

#[test]
fn bodies_come_and_go_under_the_sync_test() {
    let passed = SyncTest::new(Pit).with_ticks(120).run(bot).unwrap();
    assert!(passed.commands > 20);
}

#[test]
fn a_restore_in_a_pile_up_goes_on_as_if_nothing_had_happened() {
    let [mut straight, mut restored] = [(); 2].map(|()| {
        let (mut run, mut rng) = (Run::new(Pit, Setup::new(1, 1)).unwrap(), Rng::new(1));
        for _ in 0..40 {
            run.command(PlayerId::new(0), Order::Drop(rng.next_u32() as i8));
            (0..3).for_each(|_| _ = run.step());
        }
        run
    });
    assert!(touching_pairs(straight.state()) > 40, "{}", touching_pairs(straight.state()));

    let mut snapshot = Snapshot::new();
    snapshot.save(restored.state_mut());
    let bottom = restored.state().crates.names()[0];
    restored.command(PlayerId::new(0), Order::Take(bottom));
    (0..10).for_each(|_| _ = restored.step());
    assert_ne!(state::diff(straight.state(), restored.state()), []);

    snapshot.restore(restored.state_mut());
    (0..60).for_each(|_| _ = (straight.step(), restored.step()));
    assert_eq!(state::diff(straight.state(), restored.state()), []);
}

#[test]
fn a_late_joiner_ends_on_the_same_state() {
    let seats = [Seat::new(0), Seat::new(1), Seat::new(2).with_kind(SeatKind::DropIn)];
    let mut rules = tickloom::Game::info(&Pit).rules().clone();
    rules.last_tick = Some(Tick::new(15 * 60));
    let join = Join::player().or_create(Setup::from_seats(1, seats)).rules(rules);
    let link = LinkProfile::default().with_round_trip(Duration::from_millis(80)).with_loss(0.05);
    let (mut room, mut rng) = (VirtualMatch::new(Pit, &join, 1).unwrap(), Rng::new(1));
    let mut frame = |_, _, client: &mut tickloom::Client<Pit>| {
        if let (Some(world), Some(player)) = (client.state(), client.player())
            && !client.status().is_over()
            && rng.chance(0.06)
        {
            client.submit(bot(world, player, &mut rng)).unwrap();
        }
    };
    (0..2).for_each(|_| _ = room.add(join.clone(), &link).unwrap());
    // A match under 10 s old would be run from its log instead.
    room.run_until(Duration::from_secs(12), &mut frame);
    assert!(touching_pairs(room.client(0).state().unwrap()) > 5);
    let late = room.add(join, &link).unwrap();
    assert!(room.run_to_end(Duration::from_secs(60), &mut frame));

    let (hash, stats) = (room.client(0).final_hash(), room.client(late).stats());
    assert!(hash.is_some() && stats.rollbacks > 0, "{stats:?}");
    assert!(stats.ticks < 5 * 60, "it began with another's state, and not at tick 0: {stats:?}");
    for client in [0, 1, late].map(|machine| room.client(machine)) {
        assert_eq!((client.final_hash(), client.stats().heals), (hash, 0));
    }
}
