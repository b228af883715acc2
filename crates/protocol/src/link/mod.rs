//! Two ordered byte streams each way, over datagrams that may be lost, doubled or reordered.
//!
//! Packets, not bytes, are a relay's cost. So every live packet carries all that is unacknowledged
//! (while that fits), which makes any later packet the repair of an earlier one, and whatever can
//! wait rides on the next packet that cannot.

mod buffer;
mod incoming;
mod outgoing;
mod packet;
mod path;
mod receive;
#[cfg(test)]
mod tests;
mod transmit;

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use incoming::Incoming;
use outgoing::Outgoing;
pub use packet::Stream;
pub use path::Path;
pub use receive::Received;

use crate::codec::{Frame, Framed, WireError};
use crate::wire::Farewell;
use crate::{Header, Mode, limits};

/// The most unacknowledged bytes in flight on the live stream.
pub const LIVE_WINDOW: usize = 16 * 1024;
/// The most unacknowledged bytes in flight on the bulk stream.
pub const BULK_WINDOW: usize = 24 * 1024;
/// What a frame may hold beside the command or state that it carries.
pub const FRAME_ALLOWANCE: usize = 128 * 1024;

/// When one end of a link sends.
#[derive(Clone, Copy, Debug)]
pub struct Pace {
    /// The longest that this end stays silent.
    heartbeat: Duration,
    /// The longest that the other end stays silent, and so delays an acknowledgement.
    peer_heartbeat: Duration,
    repeats: u8,
    repeat_gap: Duration,
    /// A client asks for its commands to be acknowledged at once. A relay does not, since its next
    /// heartbeat repairs a loss for less than the answers would cost.
    asks_for_acks: bool,
}

impl Pace {
    /// For either end, until the rules are known.
    pub const GREETING: Self = Self {
        heartbeat: Duration::from_secs(1),
        peer_heartbeat: Duration::from_secs(1),
        repeats: 0,
        repeat_gap: Duration::ZERO,
        asks_for_acks: true,
    };

    /// For a client of this match.
    pub fn client(header: &Header) -> Self {
        let (rules, period) = (&header.rules, header.rate().period());
        let heartbeat = match rules.mode {
            Mode::Rollback => rules.promise_interval,
            // A promise is due well within every turn.
            Mode::Lockstep { turn } => rules.promise_interval.min(turn / 4).max(period / 2),
        };
        Self {
            heartbeat: heartbeat.min(Self::GREETING.heartbeat),
            peer_heartbeat: rules.seal_interval,
            repeats: rules.repeats,
            repeat_gap: (period / 2).min(Duration::from_millis(25)),
            asks_for_acks: true,
        }
    }

    /// For the room of this match.
    pub(crate) fn room(header: &Header) -> Self {
        let client = Self::client(header);
        let (heartbeat, peer_heartbeat) = (client.peer_heartbeat, client.heartbeat);
        Self { heartbeat, peer_heartbeat, asks_for_acks: false, ..client }
    }
}

/// Whether a message is worth a packet of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Urgency {
    /// It rides on the next packet.
    Lazy,
    /// It leaves at once, and is repeated.
    Urgent,
}

/// One end of a connection.
#[derive(Debug)]
pub struct Link {
    pace: Pace,
    path: Path,

    live_out: Outgoing,
    bulk_out: Outgoing,
    /// Frames for the bulk stream. They are shared, since many may wait for one snapshot.
    bulk_queue: VecDeque<Arc<[u8]>>,
    /// How much of the first of them has moved to `bulk_out`.
    bulk_moved: usize,
    live_in: Incoming,
    bulk_in: Incoming,

    /// Probes count from here, which keeps them short.
    opened_at: Duration,
    packets_sent: u64,
    newest_received: u64,
    /// A bit for each of the packets before the newest, set if it arrived.
    recently_received: u64,
    /// The probe to echo, and when it arrived.
    probe: Option<(u64, Duration)>,
    heard_at: Duration,
    live_sent_at: Duration,
    /// Live bytes before this offset are urgent.
    urgent_end: u64,
    repeats_left: u8,
    /// A packet is due, even if there is no data for it.
    owes_packet: bool,
    /// While the other end is silent, resends are spaced out.
    resend_not_before: Duration,
    closing: Option<Closing>,
}

#[derive(Debug)]
struct Closing {
    farewell: Option<Box<Farewell>>,
    packets_left: u8,
}

impl Link {
    /// One end of a new connection, which takes bulk frames of up to `max_bulk_frame` bytes.
    pub fn new(now: Duration, max_bulk_frame: usize) -> Self {
        Self {
            pace: Pace::GREETING,
            path: Path::default(),
            live_out: Outgoing::new(LIVE_WINDOW),
            bulk_out: Outgoing::new(BULK_WINDOW),
            bulk_queue: VecDeque::new(),
            bulk_moved: 0,
            live_in: Incoming::new(LIVE_WINDOW, limits::COMMAND_BYTES + 64),
            bulk_in: Incoming::new(BULK_WINDOW, max_bulk_frame),
            opened_at: now,
            packets_sent: 0,
            newest_received: 0,
            recently_received: u64::MAX,
            probe: None,
            heard_at: now,
            live_sent_at: now,
            urgent_end: 0,
            repeats_left: 0,
            owes_packet: false,
            resend_not_before: now,
            closing: None,
        }
    }

    /// Changes when this end sends.
    pub fn set_pace(&mut self, pace: Pace) {
        self.pace = pace;
    }

    /// Takes bulk frames of up to `bytes` from now on, unless it takes larger ones already.
    pub(crate) fn raise_max_bulk_frame(&mut self, bytes: usize) {
        self.bulk_in.max_frame = self.bulk_in.max_frame.max(bytes);
    }

    /// Takes only small bulk frames from now on.
    pub(crate) fn reset_max_bulk_frame(&mut self) {
        self.bulk_in.max_frame = limits::DATAGRAM_BYTES;
    }

    /// Queues a message on the live stream. The caller bounds [`live_backlog`](Self::live_backlog).
    #[inline]
    pub fn send<'a>(&mut self, message: &impl Framed<'a>, urgency: Urgency) {
        message.put_frame(&mut self.live_out.buffer.bytes);
        self.queued(urgency);
    }

    /// Queues bytes that are whole frames already.
    pub(crate) fn send_frames(&mut self, frames: &[u8], urgency: Urgency) {
        self.live_out.buffer.bytes.extend_from_slice(frames);
        self.queued(urgency);
    }

    fn queued(&mut self, urgency: Urgency) {
        if urgency == Urgency::Urgent {
            self.urgent_end = self.live_out.buffer.end();
        }
    }

    /// Queues a frame on the bulk stream. The caller bounds [`bulk_backlog`](Self::bulk_backlog).
    pub fn send_bulk(&mut self, frame: Arc<[u8]>) {
        self.bulk_queue.push_back(frame);
        self.refill_bulk();
    }

    fn refill_bulk(&mut self) {
        while let Some(frame) = self.bulk_queue.front()
            && let space @ 1.. = BULK_WINDOW.saturating_sub(self.bulk_out.buffer.len())
        {
            let end = frame.len().min(self.bulk_moved + space);
            self.bulk_out.buffer.bytes.extend_from_slice(&frame[self.bulk_moved..end]);
            self.bulk_moved = end;
            if end == frame.len() {
                self.bulk_queue.pop_front();
                self.bulk_moved = 0;
            }
        }
    }

    /// Makes a packet due at once, with or without data.
    pub fn flush(&mut self) {
        self.owes_packet = true;
    }

    /// Moves the next whole frame of `stream` into `into`. After an error the stream is useless.
    #[inline]
    pub fn read<'a>(
        &mut self,
        stream: Stream,
        into: &'a mut Vec<u8>,
    ) -> Result<Option<Frame<'a>>, WireError> {
        self.incoming(stream).read(into)
    }

    fn incoming(&mut self, stream: Stream) -> &mut Incoming {
        match stream {
            Stream::Live => &mut self.live_in,
            Stream::Bulk => &mut self.bulk_in,
        }
    }

    fn outgoing(&mut self, stream: Stream) -> &mut Outgoing {
        match stream {
            Stream::Live => &mut self.live_out,
            Stream::Bulk => &mut self.bulk_out,
        }
    }

    /// The live bytes that are not acknowledged.
    pub fn live_backlog(&self) -> usize {
        self.live_out.buffer.len()
    }

    /// The bulk frames that have not wholly entered the window.
    pub fn bulk_backlog(&self) -> usize {
        self.bulk_queue.len()
    }

    /// The bulk bytes that have arrived so far.
    pub(crate) fn bulk_progress(&self) -> u64 {
        self.bulk_in.arrived()
    }

    /// The bulk bytes that the other end has acknowledged so far.
    pub(crate) fn bulk_delivered(&self) -> u64 {
        self.bulk_out.buffer.start()
    }

    /// When the last good packet arrived.
    pub fn heard_at(&self) -> Duration {
        self.heard_at
    }

    /// The round trip and the loss.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Stops both streams. A farewell is sent a few times; a client that misses them all connects
    /// again and is told again.
    pub(crate) fn close(&mut self, farewell: Option<Farewell>) {
        if self.closing.is_none() {
            let packets_left = if farewell.is_some() { transmit::FAREWELL_PACKETS } else { 0 };
            self.closing = Some(Closing { farewell: farewell.map(Box::new), packets_left });
            self.owes_packet = true;
        }
    }

    /// Whether [`close`](Self::close) was called.
    pub(crate) fn is_closing(&self) -> bool {
        self.closing.is_some()
    }

    /// Whether the link has said its last word.
    pub(crate) fn is_closed(&self) -> bool {
        self.closing.as_ref().is_some_and(|closing| closing.packets_left == 0)
    }
}
