//! Two links joined by a wire that loses, doubles and reorders.

use std::time::Duration;

use super::*;
use crate::wire::{Request, Upload, Wanted};
use crate::{GameInfo, PlayerId, Setup, Tick};

const MILLISECOND: Duration = Duration::from_millis(1);

struct Pair {
    now: Duration,
    ends: [Link; 2],
    in_flight: Vec<(Duration, usize, Vec<u8>)>,
    sent: [u32; 2],
    loss_percent: u64,
    jitter_ms: u64,
    random: u64,
}

impl Pair {
    fn new(seed: u64, loss_percent: u64, jitter_ms: u64) -> Self {
        let header = Header::new(&GameInfo::new("test", 1), Setup::new(0, 2));
        let ends = [Pace::client(&header), Pace::room(&header)].map(|pace| {
            let mut link = Link::new(Duration::ZERO, 1 << 20);
            link.set_pace(pace);
            link
        });
        let (now, in_flight) = (Duration::ZERO, Vec::new());
        Self { now, ends, in_flight, sent: [0; 2], loss_percent, jitter_ms, random: seed }
    }

    fn below(&mut self, bound: u64) -> u64 {
        self.random = crate::log::StateHash::of(&self.random.to_le_bytes()).0;
        self.random % bound
    }

    fn run(&mut self, milliseconds: u32) {
        for _ in 0..milliseconds {
            self.now += MILLISECOND;
            for (_, to, datagram) in self.in_flight.extract_if(.., |(at, ..)| *at <= self.now) {
                self.ends[to].handle_datagram(self.now, &datagram).unwrap();
            }
            for from in 0..2 {
                let mut datagram = Vec::new();
                while self.ends[from].poll_transmit(self.now, None, &mut datagram) {
                    assert!(datagram.len() <= limits::DATAGRAM_BYTES);
                    self.sent[from] += 1;
                    for _ in 0..1 + u64::from(self.jitter_ms > 0 && self.below(10) == 0) {
                        let delay = Duration::from_millis(50 + self.below(self.jitter_ms + 1));
                        if self.below(100) >= self.loss_percent {
                            self.in_flight.push((self.now + delay, 1 - from, datagram.clone()));
                        }
                    }
                }
            }
        }
    }

    fn command(&mut self, number: u32, bytes: &[u8]) {
        let (tick, player) = (Tick::ZERO, PlayerId::new(0));
        self.ends[0].send(&Request::Command { tick, player, number, bytes }, Urgency::Urgent);
    }

    fn received_commands(&mut self) -> Vec<(u32, Vec<u8>)> {
        let (mut buffer, mut commands) = (Vec::new(), Vec::new());
        while let Some(frame) = self.ends[1].read(Stream::Live, &mut buffer).unwrap() {
            if let Some(Request::Command { number, bytes, .. }) =
                Request::from_frame(frame).unwrap()
            {
                commands.push((number, bytes.to_vec()));
            }
        }
        commands
    }

    fn upload(&mut self, state: &[u8]) {
        let mut frame = Vec::new();
        Upload::State { wanted: Wanted::Agreed, state: Some(state), rollbacks: &[] }
            .put_frame(&mut frame);
        self.ends[0].send_bulk(frame.into());
    }
}

#[test]
fn both_streams_arrive_whole_and_in_order_through_heavy_loss() {
    for seed in 0..20 {
        let mut pair = Pair::new(seed, 30, 80);
        let state: Vec<u8> = (0..100_000).map(|_| pair.below(256) as u8).collect();
        pair.upload(&state);
        let (mut sent, mut received) = (Vec::new(), Vec::new());
        for number in 0..1_500 {
            if number < 200 {
                let size = if number % 50 == 7 { 20_000 } else { pair.below(60) as usize };
                sent.push((number, state[number as usize..][..size].to_vec()));
                pair.command(number, &sent[number as usize].1);
            }
            pair.run(20);
            received.extend(pair.received_commands());
        }
        assert!(received == sent, "seed {seed}: {} of 200 commands", received.len());
        let mut buffer = Vec::new();
        let frame = pair.ends[1].read(Stream::Bulk, &mut buffer).unwrap().expect("the upload");
        assert!(frame.body.ends_with(&state), "seed {seed}");
    }
}

#[test]
fn command_causes_two_extra_packets_and_an_idle_client_one_a_second() {
    let mut pair = Pair::new(0, 0, 0);
    pair.run(10_500);
    assert_eq!(pair.sent[0], 10);
    pair.command(0, b"go");
    pair.run(500);
    assert_eq!(pair.sent[0], 13);
}

#[test]
fn big_transfer_does_not_delay_a_command() {
    let mut pair = Pair::new(0, 0, 0);
    pair.upload(&vec![0; 1_000_000]);
    pair.run(300);
    pair.command(0, b"go");
    pair.run(51);
    assert_eq!(pair.received_commands(), [(0, b"go".to_vec())]);
    assert_eq!(pair.ends[0].bulk_backlog(), 1);
}

#[test]
fn reader_that_stops_reading_holds_its_sender_back_and_loses_nothing() {
    let mut pair = Pair::new(0, 0, 0);
    (0..300).for_each(|number| pair.command(number, &[1; 1_000]));
    pair.run(5_000);
    assert!(pair.ends[0].live_backlog() > 200_000);
    let mut received = 0;
    for _ in 0..100 {
        received += pair.received_commands().len();
        pair.run(100);
    }
    assert_eq!(received, 300);
}

#[test]
fn round_trip_and_loss_are_measured() {
    let mut pair = Pair::new(3, 20, 0);
    pair.run(120_000);
    let path = pair.ends[0].path();
    assert!(path.round_trip().unwrap().abs_diff(100 * MILLISECOND) <= 2 * MILLISECOND);
    assert!((0.1..0.3).contains(&path.loss()), "{}", path.loss());
}
