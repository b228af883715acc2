//! Hostile replays, reports, seatings, states, histories and commands.
//!
//! For whatever holds a log, the first chunk is the header and each later one an entry. Reports and
//! seatings have a chunk of their own in front. Checksums are made to fit.

use std::time::Duration;

use tickloom::check::{History, Playback, Run};
use tickloom::{Game, Join, PlayerId, Replay, Setup, State, Tick, state};
use tickloom_protocol::codec::{Frame, Framed, Wire};
use tickloom_protocol::log::Entry;
use tickloom_protocol::wire::{Device, Role};
use tickloom_protocol::{DesyncReport, Header, Room, SavedMatch};
use tickloom_protocol::{Quotas, ReplayLog};
use twox_hash::XxHash3_64;

use crate::choices::{Choices, FIRST_EXTREME, chunks};
use crate::game::{TestGame, orders};
use crate::harness::Harness;
use crate::terms::{self, Author};
use crate::{Reach, endpoint};

/// A sound replay can hold a day of empty ticks in ten bytes, so only its start is played.
pub(crate) const PLAYED_TICKS: u32 = 600;

/// The encoded header and log.
fn header_and_log<'a>(mut chunks: impl Iterator<Item = &'a [u8]>) -> [Vec<u8>; 2] {
    let (choices, mut bytes, mut log) =
        (&mut Choices(chunks.next().unwrap_or(&[])), Vec::new(), Vec::new());
    if choices.byte() >= FIRST_EXTREME {
        bytes.extend(choices.rest())
    } else {
        terms::header(choices).put(&mut bytes)
    }
    let header = Header::take(&mut &bytes[..]).unwrap_or_else(|_| plain_header());
    let mut author = Author::new(&header);
    chunks.for_each(|chunk| author.write(&mut Choices(chunk), &mut log));
    [bytes, log]
}

fn plain_header() -> Header {
    terms::header(&mut Choices(&[]))
}

/// A file of these blocks, behind `signature`. It is written from the format's description.
fn file_of(signature: &[u8; 8], blocks: &[&[u8]]) -> Vec<u8> {
    let mut file = [&signature[..], &1_u32.to_le_bytes()].concat();
    for (index, block) in (0..).zip(blocks) {
        let (length, sum) = ((block.len() as u32).to_le_bytes(), XxHash3_64::oneshot_with_seed);
        file.extend(length);
        file.extend((sum(index, &length) as u32).to_le_bytes());
        file.extend(*block);
        file.extend(sum(index, block).to_le_bytes());
    }
    file
}

pub(crate) fn replay_file<'a>(chunks: impl Iterator<Item = &'a [u8]>) -> Vec<u8> {
    let [header, log] = header_and_log(chunks);
    file_of(b"\x89TKLR\r\n\x1a", &[&header, &log])
}

/// Reads the file cut short and with a byte changed, at a place that its content chooses.
fn read_damaged<T>(file: &[u8], read: fn(&[u8]) -> T) {
    let (place, mut damaged) = (XxHash3_64::oneshot(file) as usize % file.len(), file.to_vec());
    damaged[place] ^= 0x80;
    drop((read(&file[..place]), read(&damaged)));
}

pub(crate) fn replay(input: &[u8]) -> Reach {
    let file = replay_file(chunks(input));
    read_damaged(&file, Replay::from_bytes);
    let is_deep = Replay::from_bytes(&file).is_ok_and(|replay| {
        assert_eq!(Replay::from_bytes(&replay.to_bytes()).as_ref(), Ok(&replay));
        play(&replay)
    });
    Reach { bytes: file.len(), is_deep }
}

/// Returns whether the game took the replay.
fn play(replay: &Replay) -> bool {
    let Ok(mut playback) = Playback::new(TestGame, replay) else { return false };
    playback.seek(replay.first_tick() + PLAYED_TICKS);
    let (tick, hash) = (playback.tick(), playback.hash());
    playback.seek(replay.first_tick() + tick.since(replay.first_tick()) / 2);
    playback.seek(tick);
    assert_eq!(playback.hash(), hash, "seeking changed the match");
    if replay.last_tick().since(replay.first_tick()) <= PLAYED_TICKS {
        _ = playback.verify();
    }
    true
}

pub(crate) fn report(input: &[u8]) -> Reach {
    let mut chunks = chunks(input);
    let (choices, mut fields) = (&mut Choices(chunks.next().unwrap_or(&[])), Vec::new());
    if choices.byte() >= FIRST_EXTREME {
        fields.extend(choices.rest());
    } else {
        Frame::put(2, &mut fields, |vote| {
            [0, choices.near(0, 60)].iter().for_each(|it| it.put(vote))
        });
        (0..choices.byte() % 3).for_each(|_| choices.frame(6, &mut fields));
    }
    let [header, log] = header_and_log(chunks);
    let file = file_of(b"\x89TKLD\r\n\x1a", &[&header, &log, &fields]);
    read_damaged(&file, DesyncReport::from_bytes);
    let is_deep = DesyncReport::from_bytes(&file).is_ok_and(|report| {
        assert_eq!(DesyncReport::from_bytes(&report.to_bytes()).as_ref(), Ok(&report));
        true
    });
    Reach { bytes: file.len(), is_deep }
}

pub(crate) fn seating(input: &[u8]) -> Reach {
    let mut chunks = chunks(input);
    let (choices, mut seating) = (&mut Choices(chunks.next().unwrap_or(&[])), vec![1]);
    if choices.byte() >= FIRST_EXTREME {
        seating = choices.rest().to_vec();
    }
    for _ in 0..choices.byte() % 4 {
        Frame::put(2, &mut seating, |member| {
            [choices.pick(&[200, 0, 1]); 16].put(member);
            choices.near(1, 2).put(member);
            Device::default().put(member);
            (choices.byte() % 4 == 3).then(|| terms::presence(choices)).put(member);
        });
    }
    let file = replay_file(chunks);
    let restore =
        |replay| Room::restore(Duration::ZERO, "hostile", &replay, &seating, Quotas::default());
    let is_deep = Replay::from_bytes(&file).and_then(restore).map(reopen).is_ok();
    Reach { bytes: file.len() + seating.len(), is_deep }
}

/// Lets the players of a restored room come back, and then stay away until it gives them up.
fn reopen(room: Room) {
    let mut harness = Harness::new(room);
    harness.add_client(Join::player());
    harness.add_attacker().endpoint.greet(&endpoint::hello(Role::Player { seats: 1 }, 0));
    for (order, seconds) in
        orders().into_iter().cycle().zip([0, 0, 0, 1, 0, 1, 11, 0, 1, 0, 200, 200])
    {
        _ = harness.clients[0].client.submit(order);
        harness.frame(Duration::from_secs(seconds));
    }
    harness.restart();
}

pub(crate) fn state(input: &[u8]) -> Reach {
    let bytes = chunks(input).collect::<Vec<_>>().concat();
    let [fresh, mut world] = [(); 2].map(|()| TestGame.start(&Setup::new(7, 3)));
    let Ok(tick) = state::decode(&bytes, &mut world) else { return Reach::default() };
    assert_eq!(state::hash(tick, &world), state::hash(tick, &world.copy()));
    drop((state::diff(&fresh, &world), world.describe()));

    let mut header = plain_header();
    let saved = SavedMatch { tick, state: bytes, ..SavedMatch::default() };
    (header.saved, header.rules.last_tick) = (Some(saved), None);
    let saved = Replay::from_log(header, Vec::new()).expect("an empty log is sound");
    if let Ok(mut run) = Run::at_start_of(TestGame, &saved) {
        for order in orders() {
            run.command(PlayerId::new(0), order);
            run.step();
        }
    }
    Reach { bytes: input.len(), is_deep: true }
}

pub(crate) fn history(input: &[u8]) -> Reach {
    let file = chunks(input).collect::<Vec<_>>().concat();
    let (whole, half) = (History::from_bytes(&file), History::from_bytes(&file[..file.len() / 2]));
    if let Ok(whole) = &whole {
        drop((whole.compare(whole), half.map(|half| (half.compare(whole), whole.compare(&half)))));
    }
    Reach { bytes: file.len(), is_deep: whole.is_ok() }
}

pub(crate) fn command(input: &[u8]) -> Reach {
    let (bytes, mut log) = (&chunks(input).collect::<Vec<_>>().concat(), Vec::new());
    let (tick, player) = (Tick::new(1), PlayerId::new(0));
    Entry::Command { tick, player, number: 0, bytes }.put_frame(&mut log);
    Entry::Seal { tick }.put_frame(&mut log);
    let is_deep = Replay::from_log(plain_header(), log).is_ok_and(|replay| {
        let mut playback = Playback::new(TestGame, &replay).expect("the header is the game's own");
        playback.step() && !playback.events().is_empty()
    });
    Reach { bytes: bytes.len(), is_deep }
}
