//! Tells a client the address that its packets seem to come from, as a STUN server would.
//!
//! A player behind a NAT needs that for a direct link. The relay answers on its own UDP port, so no
//! other server is needed.

use std::net::SocketAddr;

/// What a question and its answer begin with. No QUIC packet does, but by a chance of one in 2^72.
const QUESTION: &[u8; 10] = b"\0tickloom?";
const ANSWER: &[u8; 10] = b"\0tickloom!";
/// A question is padded to more than any answer, so a forged sender gains nothing by asking.
const QUESTION_BYTES: usize = 96;

/// Random bytes by which a client knows the answer to its own question.
pub type Nonce = [u8; 12];

/// The packet that asks.
pub fn question(nonce: &Nonce) -> Vec<u8> {
    let mut packet = [QUESTION.as_slice(), nonce].concat();
    packet.resize(QUESTION_BYTES, 0);
    packet
}

/// The answer to a packet from `sender`, if that is a question.
#[inline]
pub fn answer(packet: &[u8], sender: SocketAddr) -> Option<Vec<u8>> {
    let padded = packet.strip_prefix(QUESTION).filter(|_| packet.len() == QUESTION_BYTES)?;
    let nonce: &Nonce = padded.first_chunk()?;
    let sender = SocketAddr::new(sender.ip().to_canonical(), sender.port());
    Some([ANSWER.as_slice(), nonce, sender.to_string().as_bytes()].concat())
}

/// The address in a packet, if that answers the question with this nonce.
pub fn read_answer(packet: &[u8], nonce: &Nonce) -> Option<SocketAddr> {
    str::from_utf8(packet.strip_prefix(ANSWER)?.strip_prefix(nonce)?).ok()?.parse().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn answer_names_the_sender_and_is_smaller_than_the_question() {
        let longest = "[ffff:ffff:ffff:ffff:ffff:ffff:ffff:ffff]:65535";
        for (sender, seen) in [("[::ffff:192.0.2.1]:7", "192.0.2.1:7"), (longest, longest)] {
            let question = question(&[7; 12]);
            let reply = answer(&question, sender.parse().unwrap()).unwrap();
            assert!(reply.len() < question.len());
            assert_eq!(read_answer(&reply, &[7; 12]), seen.parse().ok());
            assert_eq!(read_answer(&reply, &[8; 12]), None);
            assert_eq!(answer(&reply, sender.parse().unwrap()), None);
            assert_eq!(answer(&question[..30], sender.parse().unwrap()), None);
        }
    }
}
