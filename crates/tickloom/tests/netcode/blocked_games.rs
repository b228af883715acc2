//! A game whose thread is busy for a while, and whose transport answers the relay for it.

use tickloom::{Join, Mode, Presence, Setup, Status};

use crate::table::{Table, link, lossy, ms, rules, seconds};

#[test]
fn game_that_blocks_for_40_seconds_in_play_is_never_away() {
    for mode in [Mode::Rollback, Mode::Lockstep { turn: ms(200) }] {
        let mut rules = rules(100);
        rules.mode = mode;
        let mut table = Table::new(1, rules, &[link(60), lossy(100, 0.1)]);
        for start in [5, 50] {
            table.run_until(seconds(start));
            table.net.machine(1).block(seconds(40));
        }
        table.finish_in_sync();
        assert_eq!(table.presences_of(1), [Presence::Joined], "{mode:?}");
        assert_eq!(table.client(1).stats().connections, 1, "{mode:?}");
    }
}

#[test]
fn game_that_blocks_in_a_lobby_keeps_its_seat_for_five_minutes() {
    let mut table = Table::empty(1, Setup::new(1, 3), rules(10));
    (0..2).for_each(|_| _ = table.net.seat(Join::player(), &link(60)).unwrap());
    table.run_until(seconds(1));
    table.net.machine(1).block(seconds(1_000));
    let seated = [295, 320].map(|time| {
        table.run_until(seconds(time));
        table.net.room().players().count()
    });
    assert_eq!(seated, [2, 1]);
}

#[test]
fn game_that_blocks_for_longer_is_away_and_not_evicted() {
    let mut table = Table::new(1, rules(130), &[link(60), link(60)]);
    table.run_until(seconds(5));
    table.net.machine(1).block(seconds(100));
    table.finish_in_sync();
    assert_eq!(table.presences_of(1), [Presence::Joined, Presence::Away, Presence::Back]);
}

#[test]
fn hung_game_is_out_after_45_seconds_and_the_seat_hold() {
    let mut table = Table::new(1, rules(600), &[link(60), link(60)]);
    table.run_until(seconds(5));
    table.net.machine(1).block(seconds(1_000));
    table.run_until(seconds(5 + 45 + 3 + 120 + 2));
    assert_eq!(table.presences_of(1), [Presence::Joined, Presence::Away, Presence::TimedOut]);
    assert_eq!(table.client(0).status(), &Status::Ended);
}
