//! Remembers a backend's commands by their keys, so that each is logged once.

use crate::codec::wire_struct;
use crate::log::StateHash;
use crate::{Tick, limits};

/// A rematch remembers this many commands of the matches before it, for a retry that comes late.
const INHERITED: usize = 256;

/// Where a backend's command is in the log.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Receipt {
    /// The tick that it runs on.
    pub tick: Tick,
    /// How many rematches came before its match.
    pub round: u32,
    /// Whether it has been logged just now, and not by an earlier request with the same key.
    pub is_new: bool,
}

/// Why a room does not take a backend's command.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ServerCommandError {
    /// The relay has no room of that name, or is down.
    #[error("this relay has no such room")]
    NoSuchRoom,
    /// The match lacks the rule [`server_commands`](crate::Rules::server_commands).
    #[error("the match takes no commands from a server; give it the rule `server_commands`")]
    NotAllowed,
    /// The match is still to start.
    #[error("the match has not started; try again once it has")]
    NotStarted,
    /// The match has no tick left for it.
    #[error("the match is over")]
    Over,
    /// Another command was given with the same key.
    #[error("that key was used for another command")]
    KeyReused,
    /// It is over the limit for one command, or for all of a match's.
    #[error("a command has at most 64 KiB, and a match takes 4,096 from servers, of 1 MiB in all")]
    TooMuch,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Logged {
    key: [u8; 16],
    content: StateHash,
    round: u32,
    tick: Tick,
}

wire_struct!(Logged { key, content, round, tick });

#[derive(Debug, Default)]
pub(super) struct ServerCommands {
    /// Those of earlier matches, oldest first.
    pub(super) inherited: Vec<Logged>,
    logged: Vec<Logged>,
    bytes: usize,
}

impl ServerCommands {
    /// The receipt of the command that was given with `key` before, if there was one.
    pub(super) fn find(
        &self,
        key: [u8; 16],
        bytes: &[u8],
    ) -> Result<Option<Receipt>, ServerCommandError> {
        match self.inherited.iter().chain(&self.logged).find(|it| it.key == key) {
            Some(it) if it.content != StateHash::of(bytes) => Err(ServerCommandError::KeyReused),
            Some(&Logged { tick, round, .. }) => Ok(Some(Receipt { tick, round, is_new: false })),
            None => Ok(None),
        }
    }

    pub(super) fn has_space_for(&self, bytes: &[u8]) -> bool {
        bytes.len() <= limits::COMMAND_BYTES
            && self.bytes + bytes.len() <= limits::SERVER_COMMAND_BYTES
            && self.logged.len() < limits::SERVER_COMMANDS
    }

    pub(super) fn note(&mut self, key: [u8; 16], bytes: &[u8], round: u32, tick: Tick) {
        self.logged.push(Logged { key, content: StateHash::of(bytes), round, tick });
        self.bytes += bytes.len();
    }

    /// What a rematch begins with.
    pub(super) fn for_next_round(&self) -> Self {
        let all = self.inherited.iter().chain(&self.logged).copied();
        let older = (self.inherited.len() + self.logged.len()).saturating_sub(INHERITED);
        Self { inherited: all.skip(older).collect(), ..Self::default() }
    }
}
