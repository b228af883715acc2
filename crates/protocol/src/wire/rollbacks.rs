//! The rollbacks that led a client to a state that it voted for, as a desync report carries them.
//!
//! A relay passes the encoding on unread. Commands are named and not copied, since the log has them.

use crate::codec::{Wire, WireError, wire_enum};
use crate::{PlayerId, Tick};

/// What a client ran on the way to one state, besides the ticks that stood.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct RollbackRecord {
    /// The tick after which it tells what was run.
    pub since: Tick,
    /// Whether the client began at `since` with a state that it had not made: the match's first, or
    /// another client's. If not, earlier rollbacks have been forgotten.
    pub is_whole: bool,
    /// Oldest first.
    pub rollbacks: Vec<Rollback>,
}

/// A client ran on from its previous rollback up to `from`, and then went back to `to`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Rollback {
    /// The last tick that it had run.
    pub from: Tick,
    /// The tick of the snapshot that it restored.
    pub to: Tick,
    /// Whether it went back to heal. It then goes on from a new copy of its state at `to`, in which
    /// every `Scratch` is empty, and never goes back further.
    pub is_heal: bool,
    /// What those ticks were given, which is often not what the log gives them.
    pub inputs: Vec<PredictedInput>,
}

/// Something that a run of a tick was given.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "each variant describes its fields")]
pub enum PredictedInput {
    /// The `number`th command of `player`, which the log may have on another tick.
    Command { tick: Tick, player: PlayerId, number: u32 },
    /// The first `count` of the presences and server commands that the log has on `tick`.
    Presences { tick: Tick, count: u32 },
}

wire_enum!(PredictedInput, "a predicted input" {
    0 => Command { tick, player, number }, 1 => Presences { tick, count },
});

impl PredictedInput {
    /// The tick that was given it.
    pub fn tick(self) -> Tick {
        let (Self::Command { tick, .. } | Self::Presences { tick, .. }) = self;
        tick
    }
}

impl RollbackRecord {
    /// The most rollbacks and inputs, together, that a client records.
    pub const MAX_ITEMS: usize = 8192;
    /// The largest encoding. No item takes more than 13 bytes, and neither does the rest.
    pub const MAX_BYTES: usize = 13 * (Self::MAX_ITEMS + 1);

    /// The encoding, which is never empty.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut out = Vec::new();
        self.since.put(&mut out);
        self.is_whole.put(&mut out);
        put_list(&self.rollbacks, &mut out);
        out
    }

    /// Reads an encoding. Whether the rollbacks fit a match is for whoever runs them to check.
    pub fn from_bytes(mut bytes: &[u8]) -> Result<Self, WireError> {
        if bytes.len() > Self::MAX_BYTES {
            return Err(WireError::Invalid("the size of a record of rollbacks"));
        }
        let input = &mut bytes;
        let (since, is_whole) = (Tick::take(input)?, bool::take(input)?);
        Ok(Self { since, is_whole, rollbacks: take_list(input)? })
    }
}

impl Wire<'_> for Rollback {
    fn put(&self, out: &mut Vec<u8>) {
        self.from.put(out);
        self.to.put(out);
        self.is_heal.put(out);
        put_list(&self.inputs, out);
    }

    fn take(input: &mut &[u8]) -> Result<Self, WireError> {
        let (from, to) = (Tick::take(input)?, Tick::take(input)?);
        Ok(Self { from, to, is_heal: bool::take(input)?, inputs: take_list(input)? })
    }
}

fn put_list<'a>(items: &[impl Wire<'a>], out: &mut Vec<u8>) {
    (items.len() as u64).put(out);
    items.iter().for_each(|item| item.put(out));
}

/// A false count costs nothing, since the list grows only by items that are really there.
fn take_list<'a, T: Wire<'a>>(input: &mut &'a [u8]) -> Result<Vec<T>, WireError> {
    (0..u64::take(input)?).map(|_| T::take(input)).collect()
}
