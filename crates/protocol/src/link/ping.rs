//! Measures the round trip to a relay, on a connection that never says hello.
//!
//! A ping is a packet that asks for an answer, and holds nothing. Every link echoes the time in a
//! packet's head, so the ping's number stands in that place and names its answer.

use std::time::Duration;

use super::packet::Part;
use crate::codec::Framed;

/// The datagram for a connection's `number`th ping, counted from 1.
pub fn request(number: u64) -> Vec<u8> {
    let mut datagram = Vec::new();
    Part::Head { number, sent_ms: number, wants_ack: true }.put_frame(&mut datagram);
    datagram
}

/// The number of the ping that a datagram answers, and for how long the relay held that.
pub fn answer_in(mut datagram: &[u8]) -> Option<(u64, Duration)> {
    std::iter::from_fn(|| Part::take_frame(&mut datagram).ok().flatten()).find_map(|part| {
        let Part::Echo { sent_ms, held_ms } = part else { return None };
        Some((sent_ms, Duration::from_millis(held_ms.into())))
    })
}
