//! A strategy player's commands on one tick.

use std::fmt;

use serde::de::{Error, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use twox_hash::XxHash3_64;

use super::Input;

/// Held in place, since `ggrs` wants inputs that are `Copy`. Only the bytes in use travel.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Orders {
    length: u8,
    bytes: [u8; Self::CAPACITY],
}

impl Orders {
    pub const CAPACITY: usize = u8::MAX as usize;

    /// `None` if there are too many bytes.
    pub fn new(bytes: &[u8]) -> Option<Self> {
        let mut orders = Self { length: bytes.len().try_into().ok()?, ..Self::default() };
        orders.bytes[..bytes.len()].copy_from_slice(bytes);
        Some(orders)
    }

    fn as_bytes(&self) -> &[u8] {
        &self.bytes[..self.length.into()]
    }

    /// Makes all that follows from `seed` depend on these orders, if there are any.
    pub(super) fn stir(&self, player: usize, seed: &mut u64) {
        if self.length > 0 {
            *seed = XxHash3_64::oneshot(self.as_bytes()) ^ seed.rotate_left(1 + player as u32);
        }
    }
}

impl Default for Orders {
    fn default() -> Self {
        Self { length: 0, bytes: [0; Self::CAPACITY] }
    }
}

impl Input for Orders {
    fn idle(self) -> Self {
        Self::default()
    }
}

impl Serialize for Orders {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        out.serialize_bytes(self.as_bytes())
    }
}

impl<'de> Deserialize<'de> for Orders {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        input.deserialize_bytes(OrdersVisitor)
    }
}

struct OrdersVisitor;

impl Visitor<'_> for OrdersVisitor {
    type Value = Orders;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "at most {} bytes", Orders::CAPACITY)
    }

    fn visit_bytes<E: Error>(self, bytes: &[u8]) -> Result<Orders, E> {
        Orders::new(bytes).ok_or_else(|| E::invalid_length(bytes.len(), &self))
    }
}
