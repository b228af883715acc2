//! The Noise handshake of a direct link, and its encrypted packets.
//!
//! Neither player has a lasting key, so the pattern is NN. What ties the keys to the two seats is that
//! both handshake messages travel through the room, over each player's encrypted connection.

use snow::{Builder, HandshakeState, StatelessTransportState};
use tickloom::limits;

const PATTERN: &str = "Noise_NN_25519_ChaChaPoly_SHA256";
const PROLOGUE: &[u8] = b"tickloom direct link 1";
/// A packet's first byte. That of a STUN message is under 4.
const MARK: u8 = 0x80;
const TAG_BYTES: usize = 16;

pub(super) struct Handshake(HandshakeState);

impl Handshake {
    pub(super) fn new(is_caller: bool) -> Option<Self> {
        let builder = Builder::new(PATTERN.parse().ok()?).prologue(PROLOGUE).ok()?;
        if is_caller { builder.build_initiator() } else { builder.build_responder() }.ok().map(Self)
    }

    pub(super) fn write(&mut self, payload: &[u8]) -> Option<Vec<u8>> {
        let mut message = vec![0; limits::SIGNAL_BYTES];
        let size = self.0.write_message(payload, &mut message).ok()?;
        message.truncate(size);
        Some(message)
    }

    /// A message that is refused, such as the answer to an older offer, changes nothing.
    pub(super) fn read(&mut self, message: &[u8]) -> Option<Vec<u8>> {
        let mut payload = vec![0; message.len()];
        let size = self.0.read_message(message, &mut payload).ok()?;
        payload.truncate(size);
        Some(payload)
    }

    pub(super) fn finish(self) -> Option<Cipher> {
        Some(Cipher { keys: self.0.into_stateless_transport_mode().ok()?, sent: 0, newest: 0 })
    }
}

/// A packet is the mark, its number from 1, which is the nonce, and the ciphertext.
pub(super) struct Cipher {
    keys: StatelessTransportState,
    sent: u32,
    newest: u32,
}

impl Cipher {
    /// It is `None` once the numbers are used up, and the link then falls silent and is made anew.
    pub(super) fn seal(&mut self, datagram: &[u8]) -> Option<Vec<u8>> {
        self.sent = self.sent.checked_add(1)?;
        let mut packet = [&[MARK][..], &self.sent.to_le_bytes()].concat();
        let head = packet.len();
        packet.resize(head + datagram.len() + TAG_BYTES, 0);
        self.keys.write_message(self.sent.into(), datagram, &mut packet[head..]).ok()?;
        Some(packet)
    }

    /// Takes only a packet that is newer than all before it. An older one has nothing more to say,
    /// and may be a replay.
    pub(super) fn open(&mut self, packet: &[u8]) -> Option<Vec<u8>> {
        let (number, ciphertext) = packet.strip_prefix(&[MARK])?.split_first_chunk()?;
        let number = Some(u32::from_le_bytes(*number)).filter(|&number| number > self.newest)?;
        let mut datagram = vec![0; ciphertext.len()];
        let size = self.keys.read_message(number.into(), ciphertext, &mut datagram).ok()?;
        datagram.truncate(size);
        self.newest = number;
        Some(datagram)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn answer_to(offer: &[u8]) -> (Vec<u8>, Cipher) {
        let mut called = Handshake::new(false).unwrap();
        assert_eq!(called.read(offer).unwrap(), b"offer");
        (called.write(b"answer").unwrap(), called.finish().unwrap())
    }

    fn pair() -> (Cipher, Cipher) {
        let (mut caller, mut earlier) =
            (Handshake::new(true).unwrap(), Handshake::new(true).unwrap());
        let (stale, _) = answer_to(&earlier.write(b"offer").unwrap());
        let (answer, called) = answer_to(&caller.write(b"offer").unwrap());
        assert_eq!(caller.read(&stale), None);
        assert_eq!(caller.read(&answer).unwrap(), b"answer");
        (caller.finish().unwrap(), called)
    }

    #[test]
    fn only_a_new_and_unchanged_packet_of_the_other_end_is_taken() {
        let ((mut caller, mut called), (mut stranger, _)) = (pair(), pair());
        let packet = caller.seal(b"a low kick").unwrap();
        assert!(!packet.windows(4).any(|it| it == b"kick"));
        for index in 0..packet.len() {
            let mut changed = packet.clone();
            changed[index] ^= 2;
            assert_eq!((called.open(&changed), called.open(&packet[..index])), (None, None));
        }
        assert_eq!(called.open(&stranger.seal(b"a low kick").unwrap()), None);
        assert_eq!(caller.open(&packet), None);
        assert_eq!(called.open(&packet).unwrap(), b"a low kick");
        assert_eq!(called.open(&packet), None);
    }
}
