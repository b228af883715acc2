//! A real match, written down as inputs for the targets: what mutations and the fuzzer start from.

use tickloom::check::{HistoryKind, HistoryWriter, Playback};
use tickloom::state::{self, HashAlgorithm};
use tickloom::{Game, Join, Tampering, Tick};
use tickloom_protocol::codec::{Framed, Wire};
use tickloom_protocol::{Header, ReplayLog};

use crate::choices::{Choices, FIRST_EXTREME, join};
use crate::game::{TestGame, orders};
use crate::harness::Harness;
use crate::{Target, client, room, terms};

/// Three players, of whom one has a glitch and heals, and a spectator who starts from a snapshot.
pub struct Recording {
    harness: Harness,
    /// The chunks that give a room what this one got.
    room: Vec<Vec<u8>>,
    /// The same for each client.
    clients: Vec<Vec<Vec<u8>>>,
}

impl Recording {
    /// Plays the match.
    pub fn play() -> Self {
        let harness = room::set_up(&mut Choices(&[]));
        let mut recording = Self { harness, room: vec![Vec::new()], clients: Vec::new() };
        for frame in 0..340 {
            recording.frame(match frame {
                0..3 => Some(Join::player()),
                260 => Some(Join::spectator()),
                _ => None,
            });
            let (index, order) = (frame % 3, frame % orders().len());
            if frame % 7 == 6 && frame < 280 {
                _ = recording.harness.clients[index].client.submit(orders()[order].clone());
                recording.clients[index].push(vec![client::SUBMIT, order as u8]);
            }
            if frame == 50 {
                recording.harness.clients[0].client.corrupt(Tampering::Once);
                recording.clients[0].push(vec![client::CORRUPT]);
            }
        }
        let stats = recording.harness.relay.room().stats();
        assert_eq!((stats.heals, stats.snapshots, stats.malformed), (1, 1, 0));
        assert!(recording.harness.clients.iter().all(|real| real.client.final_hash().is_some()));
        recording
    }

    fn frame(&mut self, newcomer: Option<Join>) {
        self.room.push(vec![room::WAIT]);
        let veterans = self.clients.len();
        if let Some(join) = newcomer {
            self.harness.add_client(join);
            self.room.push(vec![room::CONNECT]);
            self.clients.push(vec![vec![u8::from(veterans >= 3)]]);
        }
        self.harness.frame(terms::pause(&mut Choices(&[])));

        for (index, (real, chunks)) in
            self.harness.clients.iter().zip(&mut self.clients).enumerate()
        {
            let age = (self.harness.clients.len() - 1 - index) as u8;
            self.room.extend(real.sent.iter().map(|it| [&[room::DATAGRAM, age], &it[..]].concat()));
            chunks.extend(real.received.iter().map(|it| [&[client::DATAGRAM], &it[..]].concat()));
            chunks.extend((index < veterans).then(|| vec![client::WAIT]));
        }
    }

    /// Sound inputs for `target`.
    pub fn inputs(&self, target: &Target) -> Vec<Vec<u8>> {
        let replay = self.harness.replay();
        let entries = replay.entries().map(|entry| raw(|out| entry.put_frame(out)));
        let log: Vec<_> =
            [raw(|out| Header::put(replay.header(), out))].into_iter().chain(entries).collect();
        let behind =
            |first: &[u8], log: &[Vec<u8>]| join([&[raw(|out| out.extend(first))], log].concat());
        let mut playback = Playback::new(TestGame, &replay).expect("the replay is the game's own");
        let mut history = |kind| {
            let mut writer = HistoryWriter::new(Vec::new(), &TestGame.info(), kind)?;
            for tick in [0, 30, 31].map(Tick::new) {
                playback.seek(tick);
                writer.record(tick, playback.state())?;
            }
            writer.finish().map(|file| join(file.split_inclusive(|&byte| byte == b'\n')))
        };
        match target.name {
            "room" => vec![join(&self.room)],
            "client" => self.clients.iter().map(join).collect(),
            "replay" => vec![join(&log)],
            "report" => vec![behind(&self.report_fields(), &log[..20])],
            "rollbacks" => {
                let sides = self.harness.reports[0].sides.iter();
                sides.map(|side| behind(&side.rollbacks, &log)).collect()
            }
            "seating" => {
                [20, log.len()].map(|end| behind(&self.harness.seating, &log[..end])).into()
            }
            "command" => {
                orders().iter().flat_map(postcard::to_allocvec).map(|it| join([it])).collect()
            }
            "history" => [HistoryKind::States, HistoryKind::Hashes(HashAlgorithm::Sha256)]
                .map(|kind| history(kind).expect("writing to memory does not fail"))
                .into(),
            _ => {
                playback.seek(Tick::new(200));
                vec![join([state::encode(playback.tick(), playback.state())])]
            }
        }
    }

    /// The last block of the match's desync report.
    fn report_fields(&self) -> Vec<u8> {
        let file = self.harness.reports[0].to_bytes();
        let (mut rest, mut block) = (&file[12..], &file[..0]);
        while let Some((length, after)) = rest.split_first_chunk() {
            (block, rest) = after[4..].split_at(u32::from_le_bytes(*length) as usize);
            rest = &rest[8..];
        }
        block.to_vec()
    }
}

/// A chunk that stands for the very bytes that `write` appends.
fn raw(write: impl FnOnce(&mut Vec<u8>)) -> Vec<u8> {
    let mut chunk = vec![FIRST_EXTREME];
    write(&mut chunk);
    chunk
}
