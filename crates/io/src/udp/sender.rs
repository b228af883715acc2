//! Gathers one thread's packets, and sends them in batches.

use std::io;
use std::sync::Arc;

use quinn_proto::Transmit;

use super::Udp;

/// A longer batch saves nothing more, and its first packet waits for its last.
const BATCH_PACKETS: usize = 32;

/// One thread's way out. Nothing is sure to have left before [`flush`](Self::flush).
pub struct Sender {
    udp: Arc<Udp>,
    batch: Vec<Transmit>,
    /// The bytes of each packet in the batch.
    buffers: [Vec<u8>; BATCH_PACKETS],
    counts: Counts,
}

/// What became of the packets that a [`Sender`] was given.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Counts {
    /// Those that the system took.
    pub sent: u64,
    /// Those that it refused, mostly for a full buffer.
    pub dropped: u64,
}

impl Sender {
    /// A sender with buffers of its own, so that threads need no lock to share `udp`.
    pub fn new(udp: Arc<Udp>) -> Self {
        Self { udp, batch: Vec::new(), buffers: Default::default(), counts: Counts::default() }
    }

    /// Takes the packet that `write` puts in an empty buffer, and returns whether there was one.
    pub fn send_with(&mut self, write: impl FnOnce(&mut Vec<u8>) -> Option<Transmit>) -> bool {
        let buffer = &mut self.buffers[self.batch.len()];
        buffer.clear();
        let Some(transmit) = write(buffer) else { return false };
        buffer.truncate(transmit.size);
        self.batch.push(transmit);
        if self.batch.len() == BATCH_PACKETS {
            self.send_batch();
        }
        true
    }

    /// Sends what is left, and returns the counts since this was last called.
    pub fn flush(&mut self) -> Counts {
        self.send_batch();
        std::mem::take(&mut self.counts)
    }

    fn send_batch(&mut self) {
        let mut next = 0;
        while next < self.batch.len() {
            let sent = self.udp.send(&self.batch[next..], &self.buffers[next..]).unwrap_or(0);
            self.counts.sent += sent as u64;
            self.counts.dropped += u64::from(sent == 0);
            next += sent.max(1);
        }
        self.batch.clear();
    }
}

impl Udp {
    /// Sends some packets from the front of `batch`, and returns how many. An error is the first one's.
    fn send(&self, batch: &[Transmit], buffers: &[Vec<u8>]) -> io::Result<usize> {
        #[cfg(target_os = "linux")]
        if !self.is_wildcard && batch.len() > 1 {
            return self.send_many(batch, buffers);
        }
        let transmit = quinn_udp::Transmit {
            destination: batch[0].destination,
            // The window is fixed, so the sender must not claim to heed congestion marks.
            ecn: None,
            contents: &buffers[0],
            segment_size: None,
            src_ip: batch[0].src_ip.filter(|_| self.is_wildcard),
        };
        self.state.try_send((&self.socket).into(), &transmit).map(|()| 1)
    }

    /// One system call for all. `rustix` has no way to name each packet's source address in it.
    #[cfg(target_os = "linux")]
    fn send_many(&self, batch: &[Transmit], buffers: &[Vec<u8>]) -> io::Result<usize> {
        use rustix::net::{MMsgHdr, SendAncillaryBuffer, SendFlags, SocketAddrAny, sendmmsg};

        let mut parts: Vec<(SocketAddrAny, _, SendAncillaryBuffer<'_, '_, '_>)> = batch
            .iter()
            .zip(buffers)
            .map(|(it, bytes)| {
                (it.destination.into(), [io::IoSlice::new(bytes)], Default::default())
            })
            .collect();
        let mut messages: Vec<_> = parts
            .iter_mut()
            .map(|(address, bytes, control)| MMsgHdr::new_with_addr(address, bytes, control))
            .collect();
        Ok(sendmmsg(&self.socket, &mut messages, SendFlags::empty())?)
    }
}

#[cfg(test)]
mod tests {
    use std::net::{SocketAddr, UdpSocket};
    use std::time::Duration;

    use super::*;

    #[test]
    fn packets_arrive_in_order_past_one_that_the_system_refuses() {
        let bind = || UdpSocket::bind("127.0.0.1:0").unwrap();
        for is_wildcard in [false, true] {
            let (peer, udp) = (bind(), Udp { is_wildcard, ..Udp::new(bind()).unwrap() });
            let (mut sender, last) = (Sender::new(Arc::new(udp)), 2 * BATCH_PACKETS as u8);
            let destination: SocketAddr = peer.local_addr().unwrap();
            for number in 0..=last {
                let size = if number == 5 { 70_000 } else { 1 };
                sender.send_with(|buffer| {
                    buffer.resize(size, number);
                    Some(Transmit {
                        destination,
                        ecn: None,
                        size,
                        segment_size: None,
                        src_ip: None,
                    })
                });
            }
            assert_eq!(sender.flush(), Counts { sent: last.into(), dropped: 1 });

            peer.set_read_timeout(Some(Duration::from_secs(40))).unwrap();
            for number in (0..=last).filter(|&number| number != 5) {
                let mut packet = [0; 2];
                assert_eq!((peer.recv(&mut packet).unwrap(), packet[0]), (1, number));
            }
        }
    }
}
