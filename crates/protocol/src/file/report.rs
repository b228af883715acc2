//! The desync report: the log up to a lost or split vote, and each side's state.

use super::Replay;
use super::blocks::{BlockReader, BlockWriter, FileError, REPORT};
use crate::codec::{Framed, Wire, frames, wire_struct};
use crate::wire::{Ballot, Device};
use crate::{Header, PlayerSet, ReplayLog, Tick};

/// All that a relay knows about one desync.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct DesyncReport {
    /// The room's name.
    pub room: String,
    /// The tick of the vote.
    pub vote: Tick,
    /// The match so far.
    pub replay: Replay,
    /// One for each hash that was cast, and one for the referee. Those who won come first.
    #[doc(hidden)]
    pub sides: Vec<Side>,
}

/// One party to a desync.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Side {
    /// Its seats. A referee has none.
    pub players: PlayerSet,
    /// What it runs on.
    pub device: Device,
    /// What it voted.
    pub ballot: Ballot,
    /// Whether the verdict went its way.
    pub upheld: bool,
    /// Its encoded state, unless that came too late, was too large, or did not match its vote.
    pub state: Option<Vec<u8>>,
    /// The encoded [`RollbackRecord`](crate::wire::RollbackRecord) of that state, which nobody has
    /// checked. It is empty if the side sent none.
    pub rollbacks: Vec<u8>,
}

wire_struct!(Side { players, device, ballot, upheld, state; rollbacks });

frames! {
    enum Field is "a field of a desync report" {
        2 => Vote { room: String, vote: Tick },
        4 => Side { side: Side },
    }
}

impl DesyncReport {
    #[doc(hidden)]
    pub fn new(room: String, vote: Tick, replay: Replay, sides: Vec<Side>) -> Self {
        Self { room, vote, replay, sides }
    }

    /// The report as a file: blocks for the header, the log and the sides.
    pub fn to_bytes(&self) -> Vec<u8> {
        let (mut header, mut fields, mut file) = (Vec::new(), Vec::new(), Vec::new());
        self.replay.header().put(&mut header);
        Field::Vote { room: self.room.clone(), vote: self.vote }.put_frame(&mut fields);
        for side in self.sides.iter().cloned() {
            Field::Side { side }.put_frame(&mut fields);
        }
        let mut blocks = BlockWriter::begin(REPORT, &mut file);
        for payload in [&header[..], self.replay.log(), &fields[..]] {
            blocks.put(payload, &mut file);
        }
        file
    }

    /// Reads a report file.
    pub fn from_bytes(file: &[u8]) -> Result<Self, FileError> {
        let mut blocks = BlockReader::open(REPORT, file)?;
        let header = Header::take(&mut blocks.require("header")?).map_err(FileError::content)?;
        let replay = Replay::from_log(header, blocks.require("log")?.to_vec())?;
        let (mut fields, mut subject, mut sides) = (blocks.require("states")?, None, Vec::new());
        while let Some(field) = Field::take_frame(&mut fields).map_err(FileError::content)? {
            match field {
                Field::Vote { room, vote } => subject = Some((room, vote)),
                Field::Side { side } => sides.push(side),
            }
        }
        let (room, vote) = subject.ok_or(FileError::Content("it names no vote".into()))?;
        Ok(Self { room, vote, replay, sides })
    }
}
