//! Pings one relay until enough answers have come. It has no clock of its own.

use std::collections::BTreeMap;
use std::io;
use std::time::Duration;

use tickloom_protocol::link::ping;

use crate::RelayUrl;
use crate::transport::{Event, Failure, Fallback, MAX_RECEIVED, Transport};

/// The median of so many is not moved by two that were held up.
const SAMPLES: usize = 5;
const PING_GAP: Duration = Duration::from_millis(50);
/// It is enough to find that UDP is blocked, and to measure over a WebSocket.
const PING_TIME: Duration = Duration::from_secs(5);
/// The most of that time that one frame uses up, since nothing is sent while a game loads.
const LONGEST_FRAME: Duration = Duration::from_millis(500);

pub(super) enum Probe {
    Running(Box<Pinging>),
    Done(Result<Duration, String>),
}

pub(super) struct Pinging {
    url: RelayUrl,
    transport: Fallback,
    /// When the next ping is due, while there is a connection.
    next_at: Option<Duration>,
    sent: u64,
    /// When each ping left, by its number. The gap and the time bound them.
    unanswered: BTreeMap<u64, Duration>,
    samples: Vec<Duration>,
    failure: Option<String>,
    updated_at: Duration,
    time_left: Duration,
}

impl Probe {
    pub(super) fn start(
        now: Duration,
        url: RelayUrl,
        transports: io::Result<[Box<dyn Transport>; 2]>,
    ) -> Self {
        let mut transport = match transports {
            Ok(transports) => Fallback::new(transports),
            Err(cause) => {
                return Self::Done(Err(format!("the network cannot be started: {cause}")));
            }
        };
        transport.force(url.transport);
        transport.set_time(now);
        transport.connect(&url);
        Self::Running(Box::new(Pinging {
            url,
            transport,
            next_at: None,
            sent: 0,
            unanswered: BTreeMap::new(),
            samples: Vec::new(),
            failure: None,
            updated_at: now,
            time_left: PING_TIME,
        }))
    }

    pub(super) fn update(&mut self, now: Duration) {
        let Self::Running(pinging) = self else { return };
        pinging.receive(now);
        if pinging.samples.len() < SAMPLES && !pinging.time_left.is_zero() {
            return pinging.send(now);
        }
        pinging.transport.disconnect();
        pinging.samples.sort();
        let median = pinging.samples.get(pinging.samples.len() / 2).copied();
        let failure = pinging.failure.take().unwrap_or_else(|| Failure::SILENCE.into());
        *self = Self::Done(median.ok_or(failure));
    }

    pub(super) fn is_done(&self) -> bool {
        matches!(self, Self::Done(_))
    }

    pub(super) fn round_trip(&self) -> Option<Duration> {
        if let Self::Done(Ok(time)) = self { Some(*time) } else { None }
    }

    pub(super) fn failure(&self) -> Option<&str> {
        if let Self::Done(Err(cause)) = self { Some(cause) } else { None }
    }
}

impl Pinging {
    fn receive(&mut self, now: Duration) {
        let frame = now.saturating_sub(std::mem::replace(&mut self.updated_at, now));
        self.time_left = self.time_left.saturating_sub(frame.min(LONGEST_FRAME));
        self.transport.set_time(now);
        for _ in 0..MAX_RECEIVED {
            match self.transport.poll() {
                Some(Event::Connected) => self.next_at = Some(now),
                Some(Event::Datagram { arrival, bytes }) => self.measure(arrival, &bytes),
                Some(Event::Disconnected) => {
                    self.next_at = None;
                    self.transport.connect(&self.url);
                }
                Some(Event::AttemptFailed(Failure { cause, is_mismatch })) => {
                    self.failure = Some(cause);
                    if is_mismatch {
                        self.time_left = Duration::ZERO;
                    }
                }
                None => break,
            }
        }
    }

    /// The time is that of the answer's arrival, so the frame rate does not count.
    fn measure(&mut self, arrival: Duration, datagram: &[u8]) {
        if let Some((number, held)) = ping::answer_in(datagram)
            && let Some(sent_at) = self.unanswered.remove(&number)
        {
            self.samples.push(arrival.saturating_sub(sent_at).saturating_sub(held));
        }
    }

    fn send(&mut self, now: Duration) {
        if self.next_at.is_some_and(|at| now >= at) {
            self.sent += 1;
            self.transport.send(&ping::request(self.sent));
            self.unanswered.insert(self.sent, now);
            self.next_at = Some(now + PING_GAP);
        }
    }
}
