//! Files with what 0.2 has added open whole.

use std::sync::Arc;
use std::time::Duration;

use duel::Duel;
use frontier::{Faction, Frontier};
use tickloom::check::{Playback, run_rollbacks};
use tickloom::{Ending, Game, PlayerId, PlayerSet, Save, SeatKind, Secret, SpeedControl, state};
use tickloom_protocol::{DesyncReport, Quotas, ReplayLog, Room};

use crate::fixtures::{fixture, hash_at, replay};
use crate::grown_datagrams::EVENING_END;

fn restored(name: &str) -> Room {
    let (log, seating) =
        (replay(&format!("0.2/{name}.tkr")), fixture(&format!("0.2/{name}.seating")));
    let room = Room::restore(Duration::ZERO, "pinned", &log, &seating, Quotas::default()).unwrap();
    assert!(room.log().starts_with(log.log()));
    room
}

#[test]
fn replay_holds_its_rules_names_chat_defeat_and_backends_command() {
    let evening = replay("0.2/evening.tkr");
    let rules = &evening.header().rules;
    assert!(rules.lobby && rules.never_evict && rules.record_names && rules.record_chat);
    assert_eq!((rules.speed_control, rules.rematch_time.as_secs()), (SpeedControl::Owner, 30));
    assert!(evening.names().map(|(_, _, name)| name).eq(["North", "South", "West"]));
    assert!(evening.chat().map(|(_, _, bytes)| bytes).eq([b"good luck"]));
    assert!(evening.server_commands().map(|(_, bytes)| bytes).eq([[3]]));
    let result = evening.result().unwrap();
    assert_eq!((result.ending, result.defeated), (Ending::Forfeit, PlayerId::new(2).into()));

    let mut playback = Playback::new(Frontier, &evening).unwrap();
    assert_eq!(playback.verify().unwrap(), 22);
    assert_eq!((playback.tick(), playback.hash()), EVENING_END);

    let fight = replay("0.2/fight.tkr");
    assert_eq!(
        (fight.header().rules.max_prediction, fight.header().rules.shared_delay),
        (Some(8), true)
    );
}

#[test]
fn save_holds_the_state_that_its_log_leads_to_and_is_written_back_the_same() {
    let file = fixture("0.2/evening-saved.tkr");
    let save = Save::from_bytes(&file).unwrap();
    let mut world = Frontier.start(save.setup());
    save.read_state(&mut world).unwrap();
    let expected = hash_at(Frontier, &replay("0.2/evening.tkr"), save.tick());
    assert_eq!(state::hash(save.tick(), &world), expected);
    assert_eq!(save.to_bytes(), file);
}

#[test]
fn desync_report_holds_rollbacks_that_can_be_run() {
    let report = DesyncReport::from_bytes(&fixture("0.2/fight.tkd")).unwrap();
    assert_eq!((report.vote.get(), report.sides.len()), (180, 2));
    for side in &report.sides {
        let run =
            run_rollbacks(&Arc::new(Duel), &report.replay, &side.rollbacks, report.vote).unwrap();
        assert!(run.rollbacks > 0 && run.fault.is_none());
        assert_eq!(run.hash, hash_at(Duel, &report.replay, report.vote));
    }
}

#[test]
fn stored_lobby_is_taken_up_with_the_terms_that_were_chosen() {
    let room = restored("lobby");
    let seats = room.header().setup.seats();
    assert_eq!((seats[0].team(), seats[3].kind()), (5, SeatKind::Closed));
    assert_eq!(seats[1].loadout(), Faction::Raiders.encode());
}

#[test]
fn stored_rooms_know_their_players() {
    for room in ["lobby", "room"].map(restored) {
        // Each client's secret is its seat's number and one, sixteen times.
        for seat in 0..3 {
            let seats = room.seats_of(&Secret::from_bytes([seat + 1; 16]));
            assert_eq!(seats, PlayerSet::from(PlayerId::new(seat)));
        }
    }
}
