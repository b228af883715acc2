//! Who gets into a room, and what a refusal says.

use std::sync::Arc;

use tickloom::check::VirtualMatch;
use tickloom::{EventStage, Offline, Replay, Setup, StartError, Status, Step, SubmitError};
use tickloom::{Failure, Game, GameInfo, Join, PlayerSet, Presence, RefusalReason, Seat, SeatKind};
use tickloom_protocol::ReplayLog;

use crate::ledger::Order;
use crate::table::*;

struct Build(GameInfo);

impl Game for Build {
    type State = u8;
    type Command = ();
    type Event = ();

    fn info(&self) -> GameInfo {
        self.0.clone()
    }

    fn accept(&self, setup: &Setup) -> Result<(), String> {
        if setup.seed() == 13 && self.0.rules().repeats == 0 {
            Err("unlucky".into())
        } else {
            Ok(())
        }
    }

    fn start(&self, _: &Setup) -> u8 {
        0
    }

    fn step(&self, _: &mut u8, _: &mut Step<'_, Self>) {}
}

fn chess() -> GameInfo {
    GameInfo::new("chess", 2).with_content(0xabc)
}

fn status_on_joining(build: GameInfo, join: Join) -> (Status, usize) {
    let creator = Join::player().or_create(Setup::new(13, 2));
    let mut net = VirtualMatch::new(Build(chess()), &creator, 0).unwrap();
    net.add_build(Arc::new(Build(build)), join, &lossy(80, 0.2)).unwrap();
    net.run_until(seconds(5), |_, _, _| {});
    (net.client(0).status().clone(), net.room().players().count())
}

#[test]
fn refusal_says_what_differs() {
    let cases = [
        (
            GameInfo::new("go", 2),
            Join::player(),
            RefusalReason::Game,
            "for chess v2; this build plays go v2",
        ),
        (
            GameInfo::new("chess", 1),
            Join::player(),
            RefusalReason::Version,
            "this build plays chess v1",
        ),
        (chess().with_tick_rate(60), Join::player(), RefusalReason::Version, "30 ticks a second"),
        (chess().with_content(1), Join::spectator(), RefusalReason::Content, "0000000000000abc"),
        (
            chess(),
            Join::player().arithmetic(1),
            RefusalReason::Fingerprint,
            "arithmetic fingerprint",
        ),
        (chess(), Join::players(3), RefusalReason::RoomFull, "has only 2 free"),
    ];
    for (build, join, reason, words) in cases {
        let (Status::Failed(Failure::Refused(refusal)), 0) = status_on_joining(build, join) else {
            panic!("{reason} was let in");
        };
        assert_eq!(refusal.reason(), reason);
        assert!(refusal.to_string().contains(words), "{refusal}");
    }
}

#[test]
fn game_that_refuses_the_setup_gives_its_seat_back() {
    let picky = chess().with_rules(|rules| rules.repeats = 0);
    let refused = Status::Failed(Failure::Start(StartError::Setup("unlucky".into())));
    assert_eq!(status_on_joining(picky, Join::player()), (refused, 0));
}

#[test]
fn lobby_names_the_seats_it_waits_for_and_keeps_early_commands() {
    let mut table = Table::empty(1, Setup::new(1, 2), rules(10));
    table.chance = 0.5;
    table.net.add(Join::player(), &link(50)).unwrap();
    table.run_until(seconds(30));
    assert_eq!(*table.client(0).status(), Status::Lobby { missing: player(1).into() });
    assert!(table.diaries[0].notes_given > 500);
    table.chance = 0.0;
    table.net.add(Join::player(), &link(50)).unwrap();
    table.finish_in_sync();
}

#[test]
fn seat_of_a_player_who_vanishes_from_the_lobby_goes_to_another() {
    let mut table = Table::empty(1, Setup::new(1, 2), rules(10));
    table.chance = 0.0;
    table.net.seat(Join::player(), &link(50)).unwrap();
    table.run_until(seconds(1));
    table.net.machine(0).freeze(seconds(9_999));
    table.net.add(Join::spectator(), &link(50)).unwrap();
    table.run_until(seconds(20));
    let both: PlayerSet = [player(0), player(1)].into_iter().collect();
    assert_eq!(*table.client(1).status(), Status::Lobby { missing: both });
}

#[test]
fn one_connection_can_own_two_seats_and_no_others() {
    let mut table = Table::empty(1, Setup::new(1, 3), rules(8));
    table.chance = 0.0;
    table.net.seat(Join::players(2), &link(60)).unwrap();
    table.net.seat(Join::player(), &link(60)).unwrap();
    table.run_until(seconds(1));
    table.client(0).submit_as(player(1), Order::Claim).unwrap();
    assert_eq!(table.client(0).submit_as(player(2), Order::Claim), Err(SubmitError::NoSeat));
    table.finish_in_sync();
    assert_eq!(table.client(1).state().unwrap().claimed_by, Some(player(1)));
}

#[test]
fn player_drops_into_an_open_seat_from_a_snapshot_and_another_follows() {
    let open = Seat::new(0).with_kind(SeatKind::DropIn);
    let unowned = Seat::new(1).with_kind(SeatKind::Unowned);
    let setup = Setup::from_seats(1, [Seat::new(0), unowned, open]);
    let mut table = Table::empty(1, setup, rules(120));
    table.net.seat(Join::player(), &lossy(80, 0.05)).unwrap();
    table.run_until(seconds(60));
    table.net.add(Join::player(), &lossy(80, 0.05)).unwrap();
    table.run_until(seconds(70));
    assert_eq!(table.client(1).player(), Some(player(2)));
    assert!(table.client(1).stats().ticks < 30 * 15, "it ran the match from its start");
    table.client(1).quit();
    table.run_until(seconds(80));
    table.net.add(Join::player(), &lossy(80, 0.05)).unwrap();
    table.finish();
    table.assert_in_sync([0, 2]);
    assert_eq!(table.presences_of(2), [Presence::Joined, Presence::Quit, Presence::Joined]);
    assert_eq!(table.presences_of(1), []);
}

#[test]
fn newcomer_hears_old_events_only_while_it_is_said_to_be_catching_up() {
    let setup = Setup::from_seats(1, [Seat::new(0), Seat::new(0).with_kind(SeatKind::DropIn)]);
    let mut table = Table::empty(1, setup, rules(30));
    table.net.seat(Join::player(), &link(40)).unwrap();
    table.run_until(seconds(9));
    table.net.add(Join::player(), &link(40)).unwrap();
    let mut old_events = 0;
    table.run_with(seconds(12), |index, client| {
        let events = client.events().iter().filter(|event| event.stage == EventStage::Predicted);
        for _ in events.filter(|event| index == 1 && event.tick < client.tick() - 30) {
            assert_eq!(client.status().to_string(), "catching up");
            old_events += 1;
        }
    });
    assert!(old_events > 0);
    assert_eq!(table.client(1).status(), &Status::Playing);
}

#[test]
fn saved_match_goes_on_from_its_tick() {
    let mut before = Table::new(1, rules(20), &[link(40), link(40)]);
    before.run_until(seconds(10));
    let saved = before.client(0).save().unwrap();

    let creator = Join::player().rules(rules(20)).saved_state(saved);
    let mut net = VirtualMatch::new(crate::ledger::Ledger::default(), &creator, 2).unwrap();
    (0..2).for_each(|_| _ = net.seat(Join::player(), &link(40)).unwrap());
    assert!(net.run_to_end(seconds(30), |_, _, _| {}));

    let replay = net.replay();
    assert!((200..300).contains(&replay.first_tick().get()));
    let run = straight_run(&replay);
    assert!(run.state().notes[0].0 > 0, "the notes from before the save are gone");
    assert_eq!(net.client(1).final_hash(), Some((run.tick(), run.hash())));
}

#[test]
fn save_that_is_damaged_or_of_another_version_is_refused_with_its_cause() {
    let mut table = Table::new(1, rules(5), &[link(40), link(40)]);
    table.finish();
    let (saved, replay) = (table.client(0).save().unwrap(), table.net.replay());
    let open = |file: &[u8]| {
        let join = Join::player().saved_state(file);
        Offline::with_join(crate::ledger::Ledger::default(), join).map(|_| ())
    };
    assert_eq!(open(&saved), Ok(()));

    let mut header = Replay::from_bytes(&saved).unwrap().header().clone();
    header.game.version += 1;
    let newer = Replay::from_log(header, Vec::new()).unwrap().to_bytes();
    let mut damaged = saved.clone();
    damaged[40] ^= 1;
    for (file, cause) in [
        (&newer[..], "this build plays"),
        (&damaged, "is damaged"),
        (&saved[..saved.len() - 1], "is incomplete"),
        (&replay.to_bytes(), "is a replay"),
    ] {
        let message = open(file).unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn coming_back_as_a_stranger_renews_no_allowance() {
    let setup = Setup::from_seats(1, [Seat::new(0), Seat::new(0).with_kind(SeatKind::DropIn)]);
    let mut rules = rules(60);
    rules.allowance = seconds(3);
    let mut table = Table::empty(1, setup, rules);
    table.net.seat(Join::player(), &link(20)).unwrap();
    for visit in 1..=3 {
        table.net.add(Join::player(), &link(20)).unwrap();
        table.run_until(seconds(10 * visit as u64 - 8));
        let answer = if visit == 1 { Ok(()) } else { Err(tickloom::SubmitError::AllowanceSpent) };
        assert_eq!(table.client(visit).pause(), answer);
        table.run_until(seconds(10 * visit as u64 - 2));
        table.client(visit).quit();
        table.run_until(seconds(10 * visit as u64));
    }
    assert!((800..815).contains(&table.client(0).tick().get()), "{}", table.client(0).tick());
}
