//! Many names in a command, in about a byte each.

use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::Name;

/// A set of names for a command, such as the units that a player has selected.
///
/// Things of one maker, or of one seat's commands, take about a byte each, and each further maker
/// two or three. So an order for 200 units fits in one datagram. A maker whose lineage is
/// [hashed](Name::child) takes nine bytes.
///
/// ```
/// use tickloom::{Name, NameSet};
///
/// let barracks = Name::root(0);
/// let selected: NameSet = [5, 2, 5].map(|count| barracks.child(count)).into_iter().collect();
/// assert!(selected.iter().eq([barracks.child(2), barracks.child(5)]));
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct NameSet(Vec<Name>);

impl NameSet {
    /// The number of names.
    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// Whether there are no names.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Whether `name` is in the set.
    pub fn contains(&self, name: Name) -> bool {
        self.0.binary_search(&name).is_ok()
    }

    /// The names in rising order.
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = Name> + ExactSizeIterator + Clone {
        self.0.iter().copied()
    }

    /// Numbers that are mostly small. An even one is twice the step to the next serial of the same
    /// family. An odd one holds the first serial of another family, and the step to that follows.
    fn to_steps(&self) -> Vec<u64> {
        let mut steps = Vec::with_capacity(self.len() + 1);
        let mut last = Name::new(0, 0);
        for name in self.iter() {
            match name.family() - last.family() {
                0 => steps.push(u64::from(name.serial - last.serial) << 1),
                step => steps.extend([u64::from(name.serial) << 1 | 1, step]),
            }
            last = name;
        }
        steps
    }

    fn from_steps(steps: Vec<u64>) -> Option<Self> {
        let mut names = Vec::with_capacity(steps.len());
        let (mut steps, mut last) = (steps.into_iter(), Name::new(0, 0));
        while let Some(step) = steps.next() {
            let number = u32::try_from(step >> 1).ok()?;
            last = match step & 1 {
                0 => Name::new(last.family(), last.serial.checked_add(number)?),
                _ => Name::new(last.family().checked_add(steps.next()?)?, number),
            };
            names.push(last);
        }
        names.is_sorted_by(|before, after| before < after).then_some(Self(names))
    }
}

impl FromIterator<Name> for NameSet {
    fn from_iter<I: IntoIterator<Item = Name>>(names: I) -> Self {
        let mut names: Vec<_> = names.into_iter().collect();
        names.sort_unstable();
        names.dedup();
        Self(names)
    }
}

impl Serialize for NameSet {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.to_steps().serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for NameSet {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::from_steps(Vec::deserialize(deserializer)?)
            .ok_or_else(|| D::Error::custom("a set of names is not in rising order"))
    }
}
