//! Bounds on what strangers can make grow.

use std::time::Duration;

use tickloom_protocol::{Quotas, limits};

use crate::Error;
use crate::slots::MAX_CONNECTIONS;

/// Bounds on what strangers can make grow.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Limits {
    /// Connections in all. 16,384 by default.
    pub connections: usize,
    /// Connections from one address, and rooms created from it. An IPv6 address counts as its /64.
    /// By default it is 128, and loopback has no limit.
    pub per_address: Option<usize>,
    /// Connections that have not said hello yet. 1,024 by default.
    pub handshakes: usize,
    /// Handshakes begun in a second. 1,000 by default.
    pub handshakes_per_second: u32,
    /// How long a connection may take to say hello. 15 s by default.
    pub hello_time: Duration,
    /// Packets a second on one connection, each way. 4,000 by default.
    pub packets_per_second: u32,
    /// Rooms in all. 8,192 by default.
    pub rooms: usize,
    /// The bytes of all stored desync reports. The oldest make way. 1 GiB by default.
    pub stored_report_bytes: u64,
    /// How long a room holds its packets back for one write to its files. After that it plays on,
    /// and is never resumed. 1 s by default.
    pub write_time: Duration,
    /// The bounds within one room. The lobby's time also bounds the wait for a quick match.
    pub room: Quotas,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            connections: 16_384,
            per_address: None,
            handshakes: 1_024,
            handshakes_per_second: 1_000,
            hello_time: Duration::from_secs(15),
            packets_per_second: 4_000,
            rooms: 8_192,
            stored_report_bytes: 1 << 30,
            write_time: Duration::from_secs(1),
            room: Quotas::default(),
        }
    }
}

impl Limits {
    pub(super) fn validate(&self) -> Result<(), Error> {
        const MOST: usize = MAX_CONNECTIONS;
        const DAY: usize = 24 * 60 * 60;
        let seconds = |time: Duration| time.as_secs().try_into().unwrap_or(usize::MAX);
        [
            ("connections", self.connections, 1..=MOST),
            ("connections per address", self.per_address.unwrap_or(1), 1..=MOST),
            ("handshakes", self.handshakes, 1..=MOST),
            ("handshakes a second", self.handshakes_per_second as usize, 1..=MOST),
            ("packets a second", self.packets_per_second as usize, 100..=MOST),
            ("rooms", self.rooms, 1..=MOST),
            ("the seconds to say hello", seconds(self.hello_time), 1..=DAY),
            ("the seconds in a lobby", seconds(self.room.lobby_time), 1..=DAY),
            ("the seconds for a write", seconds(self.write_time), 1..=DAY),
            ("the bytes of a log", self.room.log_bytes, 1024..=1 << 30),
            ("the bytes of a hello", self.room.hello_bytes, 1024..=2 * limits::STATE_BYTES),
            ("the bytes of a snapshot", self.room.snapshot_bytes, 0..=limits::STATE_BYTES),
            ("the bytes of a report", self.room.report_bytes, 0..=1 << 30),
        ]
        .into_iter()
        .find(|(_, value, range)| !range.contains(value))
        .map_or(Ok(()), |(name, value, range)| {
            let (least, most) = range.into_inner();
            let why = format!("the limit on {name} is {value}; it must be from {least} to {most}");
            Err(Error::Config(why))
        })
    }
}
