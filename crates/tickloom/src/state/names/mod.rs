//! Names that come from a thing's cause, and so mean the same thing after any correction.

mod index;
mod map;
mod set;

use std::fmt;

use serde::{Deserialize, Serialize};
use twox_hash::XxHash3_64;

pub use self::map::NameMap;
pub use self::set::NameSet;
use super::State;
use crate::{PlayerId, Tick};

/// The families from which all others descend.
const ROOTS: u64 = 0b10;
const SEATS: u64 = 0b11;
/// Set in a family whose lineage was too long to spell out.
const HASHED: u64 = 1 << 63;
/// A number in a lineage is this many bits that count its hexadecimal digits, and then the digits.
const LENGTH_BITS: u32 = 3;

/// Names a thing by its cause. A name that a player has seen means that thing or nothing, on every
/// machine and after any correction, so it is safe in commands and as a key for drawing.
///
/// | The thing was made by | Its name is |
/// |---|---|
/// | `start` | [`Name::root`], with a number of your choice |
/// | A command | The command's, from [`Step::named_commands`](crate::Step::named_commands) |
/// | Another thing, or a command that makes several | [`maker.child(count)`](Self::child) |
///
/// Keep the count in the maker, and add one for each child. A counter that several makers share
/// brings back the fault that names are there to cure: a late command shifts everyone's numbers.
/// What a factory makes to order takes the order's name, since an earlier order may yet fail.
///
/// ```
/// use tickloom::Name;
///
/// let barracks = Name::root(3);
/// assert_eq!(barracks.child(7).to_string(), "root.3.7");
/// ```
///
/// The order of names is the same on every machine, so it may break ties.
// A name is a path of numbers. The last is the serial, and those before it are packed into the
// family, which is in two halves so that a name takes 12 bytes with no padding.
#[derive(State, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[state(display)]
#[serde(from = "(u64, u32)", into = "(u64, u32)")]
pub struct Name {
    family: [u32; 2],
    serial: u32,
}

impl Name {
    const fn new(family: u64, serial: u32) -> Self {
        Self { family: [(family >> 32) as u32, family as u32], serial }
    }

    const fn family(self) -> u64 {
        (self.family[0] as u64) << 32 | self.family[1] as u64
    }

    /// The name of something that is there from the start. No command or child has it.
    pub const fn root(number: u32) -> Self {
        Self::new(ROOTS, number)
    }

    /// Each log counts a seat's commands from 0, also one that goes on from a save. The tick on
    /// which the log began keeps its names apart from those in the save.
    pub(crate) fn of_command(log_start: Tick, player: PlayerId, number: u32) -> Self {
        Self::new(SEATS, player.get().into()).child(log_start.get()).child(number)
    }

    /// The name of the thing that this one made after it had made `count` others.
    ///
    /// A name spells out its lineage for some three generations after a command, and more while the
    /// counts are small. Beyond that it holds a 63-bit hash of its maker's name. Among a million
    /// such makers, the chance that any two share a hash is one in 18 million.
    #[must_use]
    pub fn child(self, count: u32) -> Self {
        let (family, serial) = (self.family(), u64::from(self.serial));
        let digits = (serial | 1).ilog2() / 4 + 1;
        let family = if family.leading_zeros() > LENGTH_BITS + 4 * digits {
            (family << LENGTH_BITS | u64::from(digits - 1)) << (4 * digits) | serial
        } else {
            HASHED | self.digest(0)
        };
        Self::new(family, count)
    }

    fn digest(self, seed: u64) -> u64 {
        let bits = u128::from(self.family()) << 32 | u128::from(self.serial);
        XxHash3_64::oneshot_with_seed(seed, &bits.to_le_bytes()[..12])
    }

    /// The first family and the numbers after it, if the name spells them out.
    fn lineage(self) -> Option<(u64, Vec<u64>)> {
        let family = Some(self.family()).filter(|family| family & HASHED == 0)?;
        let mut unread = family.checked_ilog2()?.checked_sub(1)?;
        let first = family >> unread;
        let mut numbers = Vec::new();
        while unread > 0 {
            unread = unread.checked_sub(LENGTH_BITS)?;
            let bits = 4 * ((family >> unread) as u32 % (1 << LENGTH_BITS) + 1);
            unread = unread.checked_sub(bits)?;
            numbers.push((family >> unread) % (1 << bits));
        }
        numbers.push(self.serial.into());
        Some((first, numbers))
    }
}

/// Any pair of numbers is a name that is safe to look up.
impl From<(u64, u32)> for Name {
    fn from((family, serial): (u64, u32)) -> Self {
        Self::new(family, serial)
    }
}

/// The name as two numbers, for an engine that cannot hold a Rust type.
impl From<Name> for (u64, u32) {
    fn from(name: Name) -> Self {
        (name.family(), name.serial)
    }
}

/// The lineage. `seat2.17.3` is child 3 of seat 2's command 17. It is `seat2@900.17.3` in a match
/// that went on from a save of tick 900.
impl fmt::Display for Name {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let lineage = self.lineage();
        let (origin, rest) = match lineage.as_ref().map(|(first, numbers)| (*first, &numbers[..])) {
            Some((ROOTS, rest)) => ("root".to_owned(), rest),
            Some((SEATS, [seat, 0, rest @ ..])) => (format!("seat{seat}"), rest),
            Some((SEATS, [seat, start, rest @ ..])) => (format!("seat{seat}@{start}"), rest),
            _ => return write!(out, "{:016x}.{}", self.family(), self.serial),
        };
        out.write_str(&origin)?;
        rest.iter().try_for_each(|number| write!(out, ".{number}"))
    }
}

impl fmt::Debug for Name {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, out)
    }
}
