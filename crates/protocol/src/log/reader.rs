//! The one reader of a log, for players, spectators, referees and replays alike.

use super::Entry;
use crate::codec::{Frame, Framed, WireError};
use crate::{Header, PlayerId, Tick, limits};

/// No relay dates anything further past its last seal than grace plus [`limits::AHEAD`], which is
/// at most 1,020 ticks. Readers can size their buffers by this.
const MAX_OPEN_TICKS: u32 = 2_048;

/// Why a log cannot be followed.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum LogError {
    /// An entry does not decode.
    #[error(transparent)]
    Wire(#[from] WireError),
    /// An entry says what no relay would.
    #[error("the entry for tick {tick} {problem}")]
    Impossible {
        /// The tick that it is about.
        tick: Tick,
        /// What is wrong with it.
        problem: &'static str,
    },
}

/// Decodes entries in order, and lets through only those that a log can hold at that point.
#[derive(Clone, Debug)]
pub struct Reader {
    start: Tick,
    last_tick: Tick,
    seats: usize,
    sealed: Tick,
    ended: bool,
}

impl Reader {
    /// A reader for someone who holds the state at the header's first tick. It skips what the log
    /// says about that tick and earlier ones, so it can begin in the middle of a log.
    pub fn new(header: &Header) -> Self {
        let (start, seats) = (header.first_tick(), header.setup.player_count());
        Self { start, last_tick: header.last_tick(), seats, sealed: start, ended: false }
    }

    /// The tick of the state that it began with.
    pub fn first_tick(&self) -> Tick {
        self.start
    }

    /// The last tick that is final.
    #[inline]
    pub fn sealed(&self) -> Tick {
        self.sealed
    }

    /// Takes the next entry from whole frames. It is `None` once they are used up.
    pub fn next<'a>(&mut self, log: &mut &'a [u8]) -> Result<Option<Entry<'a>>, LogError> {
        while !log.is_empty() {
            let frame = Frame::first(log, usize::MAX)?.ok_or(WireError::Truncated)?;
            *log = &log[frame.size..];
            // On a client's stream, these kinds would pass for messages.
            if frame.kind >= Entry::KINDS {
                return Err(WireError::Invalid("the kind of a log entry").into());
            }
            if let Some(entry) = self.read(frame)? {
                return Ok(Some(entry));
            }
        }
        Ok(None)
    }

    /// Reads one frame. It is `None` if there is nothing in it to act on.
    #[inline]
    pub fn read<'a>(&mut self, frame: Frame<'a>) -> Result<Option<Entry<'a>>, LogError> {
        match Entry::from_frame(frame)? {
            Some(entry) if self.admit(&entry)? => Ok(Some(entry)),
            _ => Ok(None),
        }
    }

    fn admit(&mut self, entry: &Entry<'_>) -> Result<bool, LogError> {
        let tick = entry.tick();
        let require = |holds: bool, problem| {
            holds.then_some(()).ok_or(LogError::Impossible { tick, problem })
        };
        let seated = |player: &PlayerId| require(player.index() < self.seats, "names no seat");

        require(!self.ended, "follows the end of the match")?;
        require(tick <= self.last_tick, "is past the match's last tick")?;
        if tick <= self.start && !matches!(entry, Entry::End { .. } | Entry::Pause { .. }) {
            return Ok(matches!(entry, Entry::Resume { .. }));
        }
        let is_open = |sealed| {
            require(tick > sealed, "comes after its seal")?;
            require(tick <= sealed + MAX_OPEN_TICKS, "is too far past the last seal")
        };
        match entry {
            Entry::Command { player, .. } | Entry::Presence { player, .. } => {
                seated(player)?;
                is_open(self.sealed)?;
            }
            Entry::ServerCommand { .. } => is_open(self.sealed)?,
            Entry::Seal { .. } => {
                require(tick >= self.sealed, "takes a seal back")?;
                self.sealed = tick;
            }
            Entry::Verdict { .. } => require(tick <= self.sealed, "comes before its seal")?,
            Entry::Defeat { players, .. } => {
                players.iter().try_for_each(|player| seated(&player))?;
                require(tick <= self.sealed, "comes before its seal")?;
            }
            Entry::Halt { .. } => {
                require(tick == self.sealed, "halts the match on another tick than its seal")?;
                self.last_tick = tick;
            }
            Entry::Dissent { player, .. }
            | Entry::LateDeparture { player, .. }
            | Entry::Name { player, .. }
            | Entry::Chat { player, .. }
            | Entry::Speed { player, .. }
            | Entry::Pause { by: Some(player), .. } => seated(player)?,
            Entry::Pause { by: None, .. } | Entry::Resume { .. } => {}
            Entry::End { .. } => {
                require((self.start..=self.sealed).contains(&tick), "ends on an open tick")?;
                self.ended = true;
            }
        }
        let fits = match entry {
            Entry::Command { bytes, .. } | Entry::ServerCommand { bytes, .. } => {
                bytes.len() <= limits::COMMAND_BYTES
            }
            Entry::Name { name, .. } => name.len() <= limits::PLAYER_NAME_BYTES,
            Entry::Chat { bytes, .. } => bytes.len() <= limits::CHAT_BYTES,
            _ => true,
        };
        require(fits, "is too big").map(|()| true)
    }
}
