//! The parts of a datagram.

use crate::codec::{Framed, frames, wire_enum};
use crate::limits;
use crate::wire::{ClockReading, Farewell};

/// About the stream bytes in a full packet.
pub(super) const PAYLOAD: usize = limits::DATAGRAM_BYTES - 64;
/// The most that a `Data` part takes beside its bytes.
const DATA_OVERHEAD: usize = 16;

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
        /// Packets are numbered from 1, and 0 is a keep-alive. `sent_ms` is on the sender's clock.
        2 => Head { number: u64, sent_ms: u64, wants_ack: bool },
        /// The time of the newest head, which the receiver held for `held_ms`. It is sent once.
        3 => Echo { sent_ms: u64, held_ms: u32 },
        /// Every byte before `end` has arrived.
        4 => Ack { stream: Stream, end: u64 },
        /// These bytes have arrived too, beyond a gap.
        5 => Held { stream: Stream, start: u64, length: u32 },
        /// Bytes of a stream. With none, it shows how far the stream has been sent.
        6 => Data { stream: Stream, offset: u64, bytes: &'a [u8] },
        /// The match's clock as this packet left.
        7 => Clock { reading: ClockReading },
        /// The sender is closing the connection.
        8 => Farewell { farewell: Farewell },
        /// How many in a thousand packets are lost on their way to the sender. It goes with an
        /// `Echo`, unless there are too few to act on.
        9 => Loss { per_mille: u32 },
        /// The sender takes bulk bytes before `end`. Whoever sends this also reports a gap in the
        /// live stream without being asked.
        11 => Credit { end: u64 },
    }
}

/// How many bytes of a stream one more part can add to `packet`.
pub(super) fn space_in(packet: &[u8]) -> u64 {
    limits::DATAGRAM_BYTES.saturating_sub(packet.len() + DATA_OVERHEAD) as u64
}

/// Appends bytes of a stream, which must fit the [space](space_in).
pub(super) fn put_data(stream: Stream, offset: u64, bytes: &[u8], packet: &mut Vec<u8>) {
    Part::Data { stream, offset, bytes }.put_frame(packet);
}
