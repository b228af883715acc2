//! Files of version 1 open whole, and give the hashes that they gave when they were written.

use std::time::Duration;

use duel::Duel;
use outposts::Outposts;
use tickloom::check::{History, HistoryWriter, Playback};
use tickloom::{Action, Client, Game, Join, Offline, PlayerId, Secret, Tick, state};
use tickloom_protocol::{DesyncReport, LocalRelay, Output, Quotas, ReplayLog, Room};

use crate::fixtures::{fixture, hash_at, replay};

#[test]
fn encoded_state_gives_its_hash_and_the_same_bytes_back() {
    let (file, replay) = (fixture("v1/outposts.state"), replay("v1/outposts.tkr"));
    let mut world = Outposts.start(replay.setup());
    let tick = state::decode(&file, &mut world).unwrap();
    assert_eq!((tick.get(), state::hash(tick, &world)), (900, 0x96af_d9f4_5c5a_dd90));
    assert_eq!(hash_at(Outposts, &replay, tick), 0x96af_d9f4_5c5a_dd90);
    assert_eq!(state::encode(tick, &world), file);
}

#[test]
fn desync_report_holds_the_state_behind_each_vote() {
    let report = DesyncReport::from_bytes(&fixture("v1/outposts.tkd")).unwrap();
    assert_eq!((report.room.as_str(), report.vote.get()), ("pinned", 30));
    let sides = report.sides.iter().map(|side| {
        let mut world = Outposts.start(report.replay.setup());
        let tick = state::decode(side.state.as_ref().unwrap(), &mut world).unwrap();
        assert_eq!(state::hash(tick, &world), side.ballot.hash.0);
        (side.upheld, side.ballot.hash.0)
    });
    let (right, wrong) = (0xf37d_1ded_343d_09bc, 0xe1c6_a385_8b3e_68ed);
    assert_eq!(sides.collect::<Vec<_>>(), [(true, right), (false, wrong)]);
    assert_eq!(hash_at(Outposts, &report.replay, report.vote), right);
}

#[test]
fn saved_match_goes_on_from_the_state_that_its_log_leads_to() {
    let join = Join::player().saved_state(fixture("v1/outposts-saved.tkr"));
    let mut client = Offline::<Outposts>::with_join(Outposts, join).unwrap();
    assert!((0..10).any(|_| {
        client.update(Duration::ZERO);
        client.state().is_some()
    }));
    assert!(client.tick() > Tick::ZERO);
    let hash = state::hash(client.tick(), client.state().unwrap());
    assert_eq!(hash, hash_at(Outposts, &replay("v1/room.tkr"), client.tick()));
}

#[test]
fn stored_room_is_taken_up_with_its_log_and_its_seats() {
    let (log, seating) = (replay("v1/room.tkr"), fixture("v1/room.seating"));
    let room = Room::restore(Duration::ZERO, "pinned", &log, &seating, Quotas::default()).unwrap();
    assert!(room.log().starts_with(log.log()));

    // The first client's secret was all ones.
    let (mut relay, secret) = (LocalRelay::new(room), Secret::from_bytes([1; 16]));
    let mut client =
        Client::<Outposts>::new(Outposts, Join::player().room("pinned"), secret).unwrap();
    let connection = relay.connect(Duration::ZERO);
    for now in (0..10).map(Duration::from_millis) {
        client.update(|| now);
        while let Some(action) = client.poll(now) {
            match action {
                Action::Send(datagram) => relay.handle_datagram(now, connection, datagram),
                _ => client.handle_connected(now),
            }
        }
        while let Some(output) = relay.poll(now) {
            if let Output::Transmit { datagram, .. } = output {
                client.handle_datagram(now, datagram);
            }
        }
    }
    assert_eq!(client.player(), Some(PlayerId::new(0)));
}

#[test]
fn histories_equal_those_that_this_build_writes() {
    for name in ["v1/duel-hashes.txt", "v1/duel-states.txt"] {
        let stored = History::from_bytes(&fixture(name)).unwrap();
        let mut writer = HistoryWriter::new(Vec::new(), &Duel.info(), stored.kind()).unwrap();
        let mut playback = Playback::new(Duel, &replay("v1/duel.tkr")).unwrap();
        for tick in (300..310).map(Tick::new) {
            playback.seek(tick);
            writer.record(tick, playback.state()).unwrap();
        }
        let fresh = History::from_bytes(&writer.finish().unwrap()).unwrap();
        let comparison = stored.compare(&fresh).unwrap();
        assert_eq!((comparison.equal_ticks, comparison.parts_at), (10, None), "{name}");
    }
}
