//! Two links joined by a path that delays, queues, loses, doubles and reorders.

mod congestion;
mod redundancy;
mod streams;

use std::collections::VecDeque;
use std::ops::Range;
use std::time::Duration;

use super::packet::Part;
use super::*;
use crate::wire::{Request, Upload, Wanted};
use crate::{GameInfo, Header, PlayerId, Setup, Tick};

const MILLISECOND: Duration = Duration::from_millis(1);
/// IP, UDP and QUIC.
const HEADER_BYTES: u64 = 58;

/// What each direction of the path is like.
#[derive(Clone, Debug)]
struct Route {
    delay_ms: u64,
    /// With any, packets also overtake each other, and a tenth of them arrive twice.
    jitter_ms: u64,
    loss_percent: u64,
    kbits: u32,
    buffer_ms: u32,
    outage_ms: Range<u32>,
    /// Each end sees only the parts that the first version of the protocol has.
    strips_extensions: bool,
}

impl Route {
    const CLEAN: Self = Self {
        delay_ms: 50,
        jitter_ms: 0,
        loss_percent: 0,
        kbits: u32::MAX,
        buffer_ms: u32::MAX,
        outage_ms: 0..0,
        strips_extensions: false,
    };
}

/// End 0 is a client, and end 1 its room.
struct Pair {
    now: Duration,
    ends: [Link; 2],
    route: Route,
    /// By time of arrival, with the end that each is for.
    in_flight: VecDeque<(Duration, usize, Vec<u8>)>,
    busy_until: [Duration; 2],
    sent: [u32; 2],
    /// With their headers.
    bytes: [u64; 2],
    random: u64,
}

impl Pair {
    fn new(seed: u64, route: Route) -> Self {
        let header = Header::new(&GameInfo::new("test", 1), Setup::new(0, 2));
        let ends = [Pace::client(&header), Pace::room(&header)].map(|pace| {
            let mut link = Link::new(Duration::ZERO, limits::STATE_BYTES);
            link.set_pace(pace);
            link
        });
        let (now, in_flight, busy_until, sent, bytes) = Default::default();
        Self { now, ends, route, in_flight, busy_until, sent, bytes, random: seed }
    }

    fn below(&mut self, bound: u64) -> u64 {
        self.random = crate::log::StateHash::of(&self.random.to_le_bytes()).0;
        self.random % bound
    }

    fn run(&mut self, milliseconds: u32) {
        let mut datagram = Vec::new();
        for _ in 0..milliseconds {
            self.now += MILLISECOND;
            while let Some((_, to, datagram)) = self.in_flight.pop_front_if(|it| it.0 <= self.now) {
                self.ends[to].handle_datagram(self.now, &datagram).unwrap();
            }
            for from in 0..2 {
                while self.ends[from].poll_transmit(self.now, None, &mut datagram) {
                    self.carry(from, &datagram);
                }
            }
        }
    }

    fn carry(&mut self, from: usize, datagram: &[u8]) {
        assert!(datagram.len() <= limits::DATAGRAM_BYTES);
        let (route, size) = (self.route.clone(), datagram.len() as u64 + HEADER_BYTES);
        self.sent[from] += 1;
        self.bytes[from] += size;
        if route.outage_ms.contains(&(self.now.as_millis() as u32))
            || self.queue(from) > route.buffer_ms * MILLISECOND
        {
            return;
        }
        let crossing = Duration::from_millis(8 * size) / route.kbits;
        self.busy_until[from] = self.busy_until[from].max(self.now) + crossing;

        let datagram =
            if route.strips_extensions { without_extensions(datagram) } else { datagram.to_vec() };
        for _ in 0..1 + u64::from(route.jitter_ms > 0 && self.below(10) == 0) {
            let delay = Duration::from_millis(route.delay_ms + self.below(route.jitter_ms + 1));
            let arrival = self.busy_until[from] + delay;
            if self.below(100) >= route.loss_percent {
                let place = self.in_flight.partition_point(|other| other.0 <= arrival);
                self.in_flight.insert(place, (arrival, 1 - from, datagram.clone()));
            }
        }
    }

    /// How long a packet from this end would wait now.
    fn queue(&self, from: usize) -> Duration {
        self.busy_until[from].saturating_sub(self.now)
    }

    /// Runs on, and returns the bytes that one end sent meanwhile.
    fn bytes_during(&mut self, from: usize, milliseconds: u32) -> u64 {
        let before = self.bytes[from];
        self.run(milliseconds);
        self.bytes[from] - before
    }

    fn command(&mut self, number: u32, bytes: &[u8]) {
        self.command_from(0, number, bytes);
    }

    fn command_from(&mut self, from: usize, number: u32, bytes: &[u8]) {
        let (tick, player) = (Tick::ZERO, PlayerId::new(0));
        self.ends[from].send(&Request::Command { tick, player, number, bytes }, Urgency::Urgent);
    }

    fn received_commands(&mut self) -> Vec<(u32, Vec<u8>)> {
        self.commands_at(1)
    }

    fn commands_at(&mut self, end: usize) -> Vec<(u32, Vec<u8>)> {
        let (mut buffer, mut commands) = (Vec::new(), Vec::new());
        while let Some(frame) = self.ends[end].read(Stream::Live, &mut buffer).unwrap() {
            if let Some(Request::Command { number, bytes, .. }) =
                Request::from_frame(frame).unwrap()
            {
                commands.push((number, bytes.to_vec()));
            }
        }
        commands
    }

    /// Sends a command every `gap_ms`, and returns the delays of those that arrived, in order.
    fn play(&mut self, from: usize, count: u32, gap_ms: u32) -> Vec<u32> {
        let mut delays = Vec::new();
        for step in 0..count * gap_ms {
            let now_ms = self.now.as_millis() as u32;
            if step % gap_ms == 0 {
                self.command_from(from, now_ms, &[0; 28]);
            }
            self.run(1);
            delays.extend(self.commands_at(1 - from).iter().map(|(sent_ms, _)| now_ms - sent_ms));
        }
        delays.sort_unstable();
        delays
    }

    /// Exchanges the first bulk frames, as a hello and a welcome do.
    fn greet(&mut self) {
        self.ends.iter_mut().for_each(|end| end.send_bulk([1, 0].into()));
        self.run(1_000);
    }

    fn upload(&mut self, state: &[u8]) {
        let mut frame = Vec::new();
        Upload::State { wanted: Wanted::Agreed, state: Some(state), rollbacks: &[] }
            .put_frame(&mut frame);
        self.ends[0].send_bulk(frame.into());
    }
}

fn without_extensions(mut parts: &[u8]) -> Vec<u8> {
    let mut kept = Vec::new();
    while let Some(part) = Frame::first(parts, usize::MAX).unwrap() {
        let bytes = parts.split_off(..part.size).unwrap();
        if part.kind <= 8 {
            kept.extend(bytes);
        }
    }
    kept
}

fn percentile(sorted: &[u32], percent: usize) -> u32 {
    sorted[(sorted.len() - 1) * percent / 100]
}
