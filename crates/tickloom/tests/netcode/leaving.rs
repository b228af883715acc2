//! Everyone drops a player on the same tick, after its last command.

use tickloom::{Ending, Join, Notice, Outcome, Presence, Status};

use crate::table::*;

#[test]
fn everyone_sees_a_departure_on_one_tick_however_much_of_its_input_they_had() {
    for seed in 0..30 {
        let behind = with_outage(lossy(300, 0.2), ms(3_500)..seconds(6));
        let mut table = Table::new(seed, rules(14), &[link(10), behind, lossy(120, 0.2)]);
        table.net.add(Join::spectator(), &lossy(200, 0.1)).unwrap();
        table.chance = 0.4;
        table.run_until(seconds(4));
        table.client(2).quit();
        table.finish();
        table.assert_in_sync([0, 1, 3]);
        table.assert_notes_landed(2);

        let quit_tick = |index: usize| {
            table.diaries[index].notices.iter().find_map(|notice| match notice {
                Notice::Presence { presence: Presence::Quit, tick, .. } => Some(*tick),
                _ => None,
            })
        };
        assert!(quit_tick(0) > table.commands_of(player(2)).last().map(|(tick, _)| *tick));
        assert_eq!([quit_tick(1), quit_tick(3)], [quit_tick(0); 2], "seed {seed}");
    }
}

#[test]
fn leaving_at_tick_zero_or_on_the_current_tick_causes_no_rollback() {
    for leaves_at in [0, 3_000] {
        let mut table = Table::new(1, rules(8), &[link(80), link(80), link(0)]);
        table.chance = 0.0;
        while table.client(2).player().is_none() || table.net.now() < ms(leaves_at) {
            table.run_until(table.net.now() + ms(1));
        }
        assert_eq!(table.client(2).tick().get() == 0, leaves_at == 0);
        table.client(2).quit();
        table.finish();
        table.assert_in_sync([0, 1]);
        assert_eq!(table.presences_of(2), [Presence::Joined, Presence::Quit]);
        assert_eq!(table.client(0).stats().rollbacks, 0);
        assert_eq!(*table.client(2).status(), Status::Removed(Presence::Quit));
    }
}

#[test]
fn last_player_wins_by_forfeit() {
    let mut table = Table::new(1, rules(60), &[lossy(80, 0.1), lossy(80, 0.1)]);
    table.run_until(seconds(3));
    table.client(0).quit();
    table.finish();
    table.assert_in_sync([1]);
    let result = table.client(1).result().unwrap();
    assert_eq!(
        (result.ending, &result.outcome),
        (Ending::Forfeit, &Some(Outcome::winner(player(1))))
    );
}

#[test]
fn match_that_everyone_leaves_is_abandoned_and_its_room_closes() {
    let mut rules = rules(600);
    rules.forfeit = false;
    let mut table = Table::new(1, rules, &[link(40), link(40)]);
    table.run_until(seconds(3));
    table.client(0).quit();
    table.net.machine(1).freeze(seconds(9_999));
    table.run_until(seconds(130));
    assert_eq!(table.net.room().result().unwrap().ending, Ending::Abandoned);
    assert!(table.net.room().is_closed());
}
