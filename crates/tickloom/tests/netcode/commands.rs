//! A command shows at once, and lands exactly once, on the earliest tick that it may.

use tickloom::check::Direction;
use tickloom::{InputDelay, Join, Notice, Seat, Setup, Status, SubmitError, Tick, limits};

use crate::ledger::Order;
use crate::table::*;

#[test]
fn own_command_shows_on_the_next_tick() {
    let mut table = Table::new(1, rules(10), &[link(400), link(400)]);
    table.chance = 0.0;
    table.run_until(seconds(2));
    let given_at = table.client(0).tick();
    table.client(0).submit(Order::Claim).unwrap();
    table.run_with(seconds(3), |index, client| {
        if index == 0 {
            assert_eq!(client.state().unwrap().claimed_by.is_some(), client.tick() > given_at);
        }
    });
    assert_eq!(table.commands_of(player(0)), [(given_at + 1, Order::Claim)]);
    assert_eq!(table.client(0).stats().rollbacks, 0);
}

#[test]
fn late_command_moves_to_the_first_open_tick() {
    let cut = link(20).with_outage(Direction::Up, seconds(2)..seconds(4));
    let mut table = Table::new(1, rules(10), &[cut, link(20)]);
    table.chance = 0.0;
    table.run_until(ms(2_100));
    table.client(0).submit(Order::Claim).unwrap();
    table.run_until(ms(2_200));
    // It stays in view while seals keep overtaking it, and costs a rollback only now and then.
    table.run_with(seconds(4), |index, client| {
        assert_eq!(client.state().unwrap().claimed_by.is_some(), index == 0);
    });
    assert!(table.client(0).stats().rollbacks <= 4);
    let open_before = table.net.room().sealed();
    table.finish_in_sync();
    let [(tick, Order::Claim)] = table.commands_of(player(0))[..] else { panic!() };
    assert!(open_before < tick && tick < open_before + 20, "{tick}, after a seal of {open_before}");
    assert_eq!(table.client(0).stats().commands_moved, 1);
}

#[test]
fn commands_given_while_cut_off_or_waiting_each_land_once_in_order() {
    let cut = with_outage(lossy(100, 0.1), seconds(3)..seconds(40));
    let mut table = Table::new(1, rules(60), &[cut, link(20)]);
    table.chance = 0.3;
    table.run_until(seconds(30));
    assert!(matches!(table.client(0).status(), Status::Waiting { .. }));
    assert_eq!(table.client(0).stats().lead, limits::PREDICTION_TICKS);
    table.finish_in_sync();
    assert_eq!(table.client(1).stats().ticks_stalled, 0);
}

#[test]
fn correction_that_arrives_at_the_prediction_limit_is_applied() {
    // A frozen client takes its first packets at the limit, before any seal lets it move on.
    let mut rules = rules(60);
    rules.grace = seconds(10);
    let cut = with_outage(link(20), seconds(2)..seconds(30));
    let mut table = Table::new(1, rules, &[cut, link(20)]);
    table.chance = 0.0;
    table.run_until(seconds(3));
    table.client(1).submit(Order::Claim).unwrap();
    table.run_until(seconds(29));
    assert!(matches!(table.client(0).status(), Status::Waiting { .. }));
    assert_eq!(table.client(0).state().unwrap().claimed_by, None);
    table.run_until(seconds(32));
    assert_eq!(table.client(0).state().unwrap().claimed_by, Some(player(1)));
    assert!(table.client(0).stats().max_rollback_depth > 500);
    table.finish_in_sync();
}

#[test]
fn order_for_two_thousand_units_given_in_an_outage_is_applied_once() {
    let cut = with_outage(lossy(100, 0.1), seconds(2)..seconds(4));
    let mut table = Table::new(1, rules(12), &[cut, lossy(100, 0.1)]);
    table.run_until(seconds(3));
    let march = Order::March((100_000..102_000).collect());
    table.client(0).submit(march.clone()).unwrap();
    // Both ends count a datagram over the limit as malformed, which this checks too.
    table.finish_in_sync();
    assert_eq!(table.client(1).stats().malformed, 0);
    assert_eq!(table.commands_of(player(0)).iter().filter(|(_, order)| *order == march).count(), 1);
}

#[test]
fn unequal_and_changing_input_delays_leave_no_gap_duplicate_or_freeze() {
    let join = |ticks| (Join::player().input_delay(InputDelay::Ticks(ticks)), lossy(100, 0.15));
    let mut table = Table::with_joins(1, rules(25), vec![join(0), join(4), join(2)]);
    table.chance = 0.5;
    for (second, ticks) in [(5, 6), (10, 0)] {
        table.run_until(seconds(second));
        table.client(2).set_input_delay(InputDelay::Ticks(ticks));
        table.run_until(seconds(second + 1));
        assert_eq!(table.client(2).stats().input_delay, ticks);
    }
    table.finish_in_sync();
    assert!((0..3).all(|index| table.net.client(index).stats().ticks_stalled == 0));
}

#[test]
fn match_stays_in_sync_past_65536_ticks_packets_and_commands() {
    let mut table = Table::new(1, rules(2_300), &[lossy(60, 0.02), lossy(60, 0.02)]);
    (table.chance, table.idle) = (0.6, vec![1]);
    table.finish_in_sync();
    let stats = table.client(0).stats();
    assert!(stats.ticks.min(stats.packets_up).min(stats.commands_applied) > 65_536, "{stats:?}");
}

#[test]
fn only_submit_refuses_a_command_and_a_backlog_is_slowed_not_dropped() {
    let mut table = Table::new(1, rules(40), &[link(40), link(40)]);
    table.chance = 0.0;
    table.run_until(seconds(1));
    let huge = table.client(0).submit_bytes(None, &vec![0; limits::COMMAND_BYTES + 1]);
    assert!(matches!(huge, Err(SubmitError::TooBig { .. })));
    let mut given = 0;
    while table.client(0).submit(Order::Note(given)) != Err(SubmitError::QueueFull) {
        given += 1;
    }
    table.diaries[0].notes_given = given;
    table.run_until(seconds(5));
    assert!(table.net.room().stats().commands <= 5 * u64::from(limits::COMMANDS_PER_SECOND) + 1);
    table.finish_in_sync();
    assert_eq!(given as usize, limits::QUEUED_COMMANDS);
}

#[test]
fn chat_reaches_all_or_a_team_at_a_bounded_rate_and_causes_no_rollback() {
    let setup = Setup::from_seats(1, [0, 0, 1].map(Seat::new));
    let mut table = Table::empty(1, setup, rules(10));
    table.chance = 0.0;
    (0..3).for_each(|_| _ = table.net.seat(Join::player(), &lossy(80, 0.1)).unwrap());
    table.run_until(seconds(2));
    let rollbacks = table.client(1).stats().rollbacks;
    table.client(0).chat(b"hello").unwrap();
    table.client(0).chat_to_team(b"attack").unwrap();
    let refused =
        (0..20).filter(|_| table.client(2).chat(b"spam") == Err(SubmitError::TooFast)).count();
    table.finish_in_sync();

    let heard_from_first = |index: usize| -> Vec<&[u8]> {
        let chats = table.diaries[index].notices.iter().filter_map(|notice| match notice {
            Notice::Chat { from, message, .. } if *from == player(0) => Some(&message[..]),
            _ => None,
        });
        chats.collect()
    };
    assert_eq!(heard_from_first(1), [&b"hello"[..], b"attack"]);
    assert_eq!(heard_from_first(2), [b"hello"]);
    assert_eq!(refused, 16);
    assert_eq!(table.client(1).stats().rollbacks, rollbacks);
}

#[test]
fn recording_is_the_relays_log_and_opens_wherever_it_is_cut() {
    let joins = vec![(Join::player().record(), lossy(80, 0.1)), (Join::player(), link(20))];
    let mut table = Table::with_joins(1, rules(8), joins);
    table.finish_in_sync();
    let file = &table.diaries[0].replay;
    assert!(tickloom::Replay::from_bytes(file).unwrap() == table.net.replay());

    let mut reached = Tick::ZERO;
    for length in 100..file.len() {
        let replay = tickloom::Replay::from_bytes(&file[..length]).unwrap();
        assert!(replay.result().is_none() && replay.last_tick() >= reached);
        reached = replay.last_tick();
    }
    assert!(reached > Tick::new(200));
    for index in 0..file.len() {
        let mut damaged = file.clone();
        damaged[index] ^= 0x10;
        assert!(
            tickloom::Replay::from_bytes(&damaged).is_err(),
            "damage at byte {index} went unseen"
        );
    }
}
