//! The replay file: a header block, then the log in blocks of whole entries.

use super::blocks::{BlockReader, BlockWriter, FileError, REPLAY};
use crate::codec::Wire;
use crate::log::{Entry, Reader, Summary};
use crate::{Header, MatchResult, PlayerId, Presence, Setup, Tick, display_name};

/// A recorded match: its terms and its log, checked from end to end.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Replay {
    header: Header,
    log: Vec<u8>,
    sealed: Tick,
    result: Option<MatchResult>,
}

impl Replay {
    /// Reads a replay file. One that was cut short opens up to its last whole block.
    pub fn from_bytes(file: &[u8]) -> Result<Self, FileError> {
        Self::reopen(file).map(|(replay, ..)| replay)
    }

    /// The replay as a file.
    pub fn to_bytes(&self) -> Vec<u8> {
        ReplayEncoder::whole_file(&self.header, &self.log)
    }

    /// The name of the game that it is of.
    pub fn game_name(&self) -> &str {
        &self.header.game.name
    }

    /// The version of that game.
    pub fn game_version(&self) -> u32 {
        self.header.game.version
    }

    /// The [hash of that game's data](crate::GameInfo::with_content), if it had one. A game that has
    /// kept its old tables can pick the right ones by it.
    pub fn game_content(&self) -> Option<u64> {
        self.header.game.content
    }

    /// What the match started from.
    pub fn setup(&self) -> &Setup {
        &self.header.setup
    }

    /// The first tick that it can show.
    pub fn first_tick(&self) -> Tick {
        self.header.first_tick()
    }

    /// The last tick that it can show.
    pub fn last_tick(&self) -> Tick {
        self.result.as_ref().map_or(self.sealed, |result| result.tick)
    }

    /// How the match ended. A replay without a result is incomplete.
    pub fn result(&self) -> Option<&MatchResult> {
        self.result.as_ref()
    }

    /// Every command with its tick, its player and its bytes, in the order of the log.
    pub fn commands(&self) -> impl Iterator<Item = (Tick, PlayerId, &[u8])> {
        self.entries().filter_map(|entry| match entry {
            Entry::Command { tick, player, bytes, .. } => Some((tick, player, bytes)),
            _ => None,
        })
    }

    /// Every [command of a backend](crate::Rules::server_commands), with its tick.
    pub fn server_commands(&self) -> impl Iterator<Item = (Tick, &[u8])> {
        self.entries().filter_map(|entry| match entry {
            Entry::ServerCommand { tick, bytes, .. } => Some((tick, bytes)),
            _ => None,
        })
    }

    /// The name of each player who had one, with its seat and the tick on which it took that, if
    /// names were [recorded](crate::Rules::record_names).
    pub fn names(&self) -> impl Iterator<Item = (Tick, PlayerId, String)> {
        self.entries().filter_map(|entry| match entry {
            Entry::Name { tick, player, name } => Some((tick, player, display_name(&name))),
            _ => None,
        })
    }

    /// What each player said to everyone, and when, if chat was [recorded](crate::Rules::record_chat).
    pub fn chat(&self) -> impl Iterator<Item = (Tick, PlayerId, &[u8])> {
        self.entries().filter_map(|entry| match entry {
            Entry::Chat { tick, player, bytes } => Some((tick, player, bytes)),
            _ => None,
        })
    }
}

/// A replay's log. `tickloom` re-exports [`Replay`] and not this, so the log's layout is no part of
/// its API.
pub trait ReplayLog: Sized {
    /// Reads a replay that is to be continued. Also returns the length to cut the file to, and the
    /// encoder for what follows.
    fn reopen(file: &[u8]) -> Result<(Self, usize, ReplayEncoder), FileError>;

    /// Checks a log that is in memory.
    fn from_log(header: Header, log: Vec<u8>) -> Result<Self, FileError>;

    /// The terms of the match.
    fn header(&self) -> &Header;

    /// The entries, as the relay wrote them.
    fn log(&self) -> &[u8];

    /// Every entry, in the order of the log.
    fn entries(&self) -> impl Iterator<Item = Entry<'_>>;
}

impl ReplayLog for Replay {
    fn reopen(file: &[u8]) -> Result<(Self, usize, ReplayEncoder), FileError> {
        let mut blocks = BlockReader::open(REPLAY, file)?;
        let header = Header::take(&mut blocks.require("header")?).map_err(FileError::content)?;
        let mut log = Vec::new();
        while let Some(block) = blocks.next()? {
            log.extend_from_slice(block);
        }
        let encoder = ReplayEncoder(BlockWriter { next_index: blocks.next_index });
        Ok((Self::from_log(header, log)?, blocks.offset, encoder))
    }

    fn from_log(header: Header, log: Vec<u8>) -> Result<Self, FileError> {
        let (mut reader, mut rest, mut result) = (Reader::new(&header), log.as_slice(), None);
        while let Some(entry) = reader.next(&mut rest).map_err(FileError::content)? {
            if let Entry::End { result: logged } = entry {
                result = Some(logged);
            }
        }
        Ok(Self { header, log, sealed: reader.sealed(), result })
    }

    fn header(&self) -> &Header {
        &self.header
    }

    fn log(&self) -> &[u8] {
        &self.log
    }

    fn entries(&self) -> impl Iterator<Item = Entry<'_>> {
        let (mut reader, mut rest) = (Reader::new(&self.header), self.log.as_slice());
        std::iter::from_fn(move || reader.next(&mut rest).ok().flatten())
    }
}

impl From<&Replay> for Summary {
    fn from(replay: &Replay) -> Self {
        let (setup, occupancy) = (replay.setup(), replay.header.occupancy_at_start());
        let as_saved = setup.players().filter_map(|player| {
            let presence = occupancy.presence_of(player)?;
            let presence = if presence.is_departure() { presence } else { Presence::Joined };
            Some(Entry::Presence { tick: replay.first_tick(), player, presence })
        });
        Self::new(setup.player_count(), replay.last_tick(), as_saved.chain(replay.entries()))
    }
}

/// Turns a log into a replay file as the match goes.
#[derive(Clone, Debug)]
pub struct ReplayEncoder(BlockWriter);

impl ReplayEncoder {
    /// The file for `log`, in blocks of about a second so that a copy cut short loses little.
    pub fn whole_file(header: &Header, log: &[u8]) -> Vec<u8> {
        let (mut reader, mut file) = (Reader::new(header), Vec::new());
        let mut encoder = Self::begin(header, &mut file);
        let (mut block, mut rest, mut block_tick) = (log, log, reader.sealed());
        while let Ok(Some(_)) = reader.next(&mut rest) {
            if reader.sealed().since(block_tick) >= header.rate().0 {
                encoder.append(&block[..block.len() - rest.len()], &mut file);
                (block, block_tick) = (rest, reader.sealed());
            }
        }
        encoder.append(block, &mut file);
        file
    }

    /// Appends the start of the file to `out`.
    pub fn begin(header: &Header, out: &mut Vec<u8>) -> Self {
        let (mut blocks, mut payload) = (BlockWriter::begin(REPLAY, out), Vec::new());
        header.put(&mut payload);
        blocks.put(&payload, out);
        Self(blocks)
    }

    /// Appends whole log entries to `out`, as one block.
    pub fn append(&mut self, entries: &[u8], out: &mut Vec<u8>) {
        if !entries.is_empty() {
            self.0.put(entries, out);
        }
    }
}
