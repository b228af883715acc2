//! Reads the pinned files.

use std::time::Duration;

use tickloom::check::Playback;
use tickloom::{Game, Replay, Tick};
use tickloom_protocol::codec::Frame;

pub fn fixture(path: &str) -> Vec<u8> {
    std::fs::read(format!("{}/fixtures/{path}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

pub fn replay(path: &str) -> Replay {
    Replay::from_bytes(&fixture(path)).unwrap()
}

pub fn hash_at<G: Game>(game: G, replay: &Replay, tick: Tick) -> u64 {
    let mut playback = Playback::<G>::new(game, replay).unwrap();
    playback.seek(tick);
    assert_eq!(playback.tick(), tick);
    playback.hash()
}

pub struct Datagram {
    pub at: Duration,
    pub connection: usize,
    pub bytes: Vec<u8>,
}

pub fn recorded(path: &str, direction: &str) -> Vec<Datagram> {
    let text = String::from_utf8(fixture(path)).unwrap();
    let rows = text.lines().map(|line| line.split(' ').collect::<Vec<_>>());
    let read = |row: Vec<&str>| {
        let byte = |at| u8::from_str_radix(&row[3][at..at + 2], 16).unwrap();
        let bytes: Vec<u8> = (0..row[3].len()).step_by(2).map(byte).collect();
        let at = Duration::from_millis(row[0].parse().unwrap());
        Datagram {
            at,
            connection: row[2].parse().unwrap(),
            bytes: if direction == "direct" { bytes } else { without_acknowledgements(&bytes) },
        }
    };
    rows.filter(|row| row[1] == direction).map(read).collect()
}

/// Those answer what the recorded peer sent, and a later one is free to send something else.
fn without_acknowledgements(mut parts: &[u8]) -> Vec<u8> {
    const ACK_AND_HELD: [u64; 2] = [4, 5];
    let mut kept = Vec::new();
    while let Some(part) = Frame::first(parts, usize::MAX).unwrap() {
        let bytes = parts.split_off(..part.size).unwrap();
        if !ACK_AND_HELD.contains(&part.kind) {
            kept.extend(bytes);
        }
    }
    kept
}

/// The times at which the recorded machines ran.
pub fn frames(count: u64) -> impl Iterator<Item = Duration> {
    (0..count).map(|frame| Duration::from_millis(frame * 25))
}
