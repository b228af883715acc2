//! The parts of a datagram.

use crate::codec::{frames, wire_enum};
use crate::wire::{ClockReading, Farewell};

/// One of the two ordered byte streams in each direction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stream {
    /// Commands, the log and other small messages.
    Live,
    /// Greetings, snapshots and evidence, which must not delay a command.
    Bulk,
}

wire_enum!(Stream, "a stream" { 0 => Live, 1 => Bulk });

frames! {
    /// A datagram is a `Head` and then any of the others.
    #[derive(Debug)]
    pub(super) enum Part<'a> is "a part of a packet" {
        /// Packets are numbered from 1. `sent_ms`, on the sender's clock, is a probe.
        2 => Head { number: u64, sent_ms: u64, wants_ack: bool },
        /// The newest probe, which the receiver held for `held_ms`. It is sent once.
        3 => Echo { sent_ms: u64, held_ms: u32 },
        /// Every byte before `end` has arrived.
        4 => Ack { stream: Stream, end: u64 },
        /// These bytes have arrived too, beyond a gap.
        5 => Held { stream: Stream, start: u64, length: u32 },
        /// Bytes of a stream.
        6 => Data { stream: Stream, offset: u64, bytes: &'a [u8] },
        /// The match's clock as this packet left.
        7 => Clock { reading: ClockReading },
        /// The sender is closing the connection.
        8 => Farewell { farewell: Farewell },
    }
}
