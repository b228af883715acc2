//! Two ordered byte streams each way, over datagrams that may be lost, doubled or reordered.
//!
//! The two want opposite things. The live stream is thin and cannot wait, so it spends copies on
//! hiding loss, and whatever can wait rides on the next packet that cannot. The bulk stream takes
//! what is left of the path, and gives way as soon as a queue begins to form.

mod buffer;
mod bulk;
mod congestion;
mod incoming;
mod keep_alive;
mod live;
mod outgoing;
mod pace;
mod packet;
mod path;
pub mod ping;
mod receive;
mod redundancy;
mod runs;
#[cfg(test)]
mod tests;
mod transmit;

use std::sync::Arc;
use std::time::Duration;

use bulk::BulkSender;
use incoming::Incoming;
pub use keep_alive::KeepAlive;
use live::LiveSender;
pub use live::Urgency;
pub use pace::Pace;
pub use packet::Stream;
pub use path::Path;
pub use receive::Received;
use redundancy::LossMeter;

use crate::codec::{Frame, Framed, WireError};
use crate::limits;
use crate::wire::Farewell;

/// The most unacknowledged bytes in flight on the live stream.
pub const LIVE_WINDOW: usize = 16 * 1024;
/// The unacknowledged bytes that every receiver takes on the bulk stream, without having said so.
pub const BULK_WINDOW: usize = 24 * 1024;
/// The most unacknowledged bytes that a receiver ever allows on the bulk stream.
pub const MAX_BULK_WINDOW: usize = 4 * 1024 * 1024;
/// What a frame may hold beside the command or state that it carries.
pub const FRAME_ALLOWANCE: usize = 128 * 1024;
// A record travels beside a state of the largest size that was asked for, to any relay.
const _: () = assert!(crate::wire::RollbackRecord::MAX_BYTES + 1024 <= FRAME_ALLOWANCE);

/// One end of a connection.
#[derive(Debug)]
pub struct Link {
    path: Path,
    loss: LossMeter,

    live_out: LiveSender,
    bulk_out: BulkSender,
    live_in: Incoming,
    bulk_in: Incoming,

    /// The times in packets count from here, which keeps them short.
    opened_at: Duration,
    packets_sent: u64,
    newest_received: u64,
    /// A bit for each of the packets before the newest, set if it arrived.
    recently_received: u64,
    /// The time to echo, and when it arrived.
    to_echo: Option<(u64, Duration)>,
    heard_at: Duration,
    /// A gap in the live stream causes no packet before this.
    next_gap_report: Duration,
    /// A packet is due, even if there is no data for it.
    owes_packet: bool,
    closing: Option<Closing>,
}

#[derive(Debug)]
struct Closing {
    farewell: Option<Box<Farewell>>,
    packets_left: u8,
    due_at: Duration,
}

impl Link {
    /// One end of a new connection, which takes bulk frames of up to `max_bulk_frame` bytes.
    pub fn new(now: Duration, max_bulk_frame: usize) -> Self {
        Self {
            path: Path::default(),
            loss: LossMeter::default(),
            live_out: LiveSender::new(now),
            bulk_out: BulkSender::default(),
            live_in: Incoming::new(LIVE_WINDOW..=LIVE_WINDOW, limits::COMMAND_BYTES + 64),
            bulk_in: Incoming::new(BULK_WINDOW..=MAX_BULK_WINDOW, max_bulk_frame),
            opened_at: now,
            packets_sent: 0,
            newest_received: 0,
            recently_received: u64::MAX,
            to_echo: None,
            heard_at: now,
            next_gap_report: now,
            owes_packet: false,
            closing: None,
        }
    }

    /// Changes when this end sends.
    pub fn set_pace(&mut self, pace: Pace) {
        self.live_out.pace = pace;
    }

    /// Takes bulk frames of up to `bytes` from now on, unless it takes larger ones already.
    pub(crate) fn raise_max_bulk_frame(&mut self, bytes: usize) {
        self.bulk_in.max_frame = self.bulk_in.max_frame.max(bytes);
    }

    /// Takes live frames that are large enough for a match's whole setup, as a client must.
    pub fn raise_max_live_frame(&mut self) {
        self.live_in.max_frame = FRAME_ALLOWANCE;
    }

    /// Takes only small bulk frames from now on.
    pub(crate) fn reset_max_bulk_frame(&mut self) {
        self.bulk_in.max_frame = limits::DATAGRAM_BYTES;
    }

    /// Queues a message on the live stream. The caller bounds [`live_backlog`](Self::live_backlog).
    #[inline]
    pub fn send<'a>(&mut self, message: &impl Framed<'a>, urgency: Urgency) {
        self.live_out.queue(urgency, |bytes| message.put_frame(bytes));
    }

    /// Queues bytes that are whole frames already.
    pub(crate) fn send_frames(&mut self, frames: &[u8], urgency: Urgency) {
        self.live_out.queue(urgency, |bytes| bytes.extend_from_slice(frames));
    }

    /// Queues a frame on the bulk stream. The caller bounds [`bulk_backlog`](Self::bulk_backlog).
    pub fn send_bulk(&mut self, frame: Arc<[u8]>) {
        self.bulk_out.queue(frame);
    }

    /// Makes a packet due, with or without data.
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

    /// The live bytes that are not acknowledged.
    pub fn live_backlog(&self) -> usize {
        self.live_out.backlog()
    }

    /// The bulk frames that have not wholly entered the window.
    pub fn bulk_backlog(&self) -> usize {
        self.bulk_out.backlog()
    }

    /// How many more bulk bytes are worth queueing now, to keep the path busy for a moment.
    pub fn bulk_room(&self) -> usize {
        self.bulk_out.room(&self.path)
    }

    /// Whether every bulk frame has been acknowledged.
    pub fn is_bulk_delivered(&self) -> bool {
        self.bulk_out.is_idle()
    }

    /// The share of the next bulk frame that has arrived.
    pub(crate) fn bulk_frame_share(&self) -> f32 {
        self.bulk_in.frame_share()
    }

    /// The bulk bytes that have arrived so far.
    pub(crate) fn bulk_progress(&self) -> u64 {
        self.bulk_in.arrived()
    }

    /// The bulk bytes that the other end has acknowledged so far.
    pub(crate) fn bulk_delivered(&self) -> u64 {
        self.bulk_out.outgoing.acknowledged()
    }

    /// When the last good packet arrived.
    pub fn heard_at(&self) -> Duration {
        self.heard_at
    }

    /// Whether the other end's packets have stopped coming, if only for a moment.
    #[inline]
    pub fn has_hiccup(&self, now: Duration) -> bool {
        now > self.heard_at + self.live_out.pace.hiccup_after(self.path.jitter())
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
            let farewell = farewell.map(Box::new);
            self.closing = Some(Closing { farewell, packets_left, due_at: Duration::ZERO });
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
