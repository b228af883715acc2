//! The UDP socket: one reader, which takes packets in batches, and any number of writers.

use std::io::{self, IoSliceMut};
use std::sync::Arc;

use quinn_proto::Transmit;
use quinn_udp::{BATCH_SIZE, RecvMeta, UdpSocketState};

/// Room for a few hundred milliseconds of a full relay's packets, if the system grants it.
const KERNEL_BUFFER_BYTES: usize = 8 << 20;
/// The system may join up to this many bytes of one sender's packets.
const SLOT_BYTES: usize = 64 * 1024;

pub(crate) struct Udp {
    socket: mio::net::UdpSocket,
    state: UdpSocketState,
}

impl Udp {
    pub(crate) fn new(
        socket: std::net::UdpSocket,
        registry: &mio::Registry,
        token: mio::Token,
    ) -> io::Result<Arc<Self>> {
        let state = UdpSocketState::new((&socket).into())?;
        // Smaller buffers only lose packets sooner.
        _ = state.set_recv_buffer_size((&socket).into(), KERNEL_BUFFER_BYTES);
        _ = state.set_send_buffer_size((&socket).into(), KERNEL_BUFFER_BYTES);
        let mut socket = mio::net::UdpSocket::from_std(socket);
        registry.register(&mut socket, token, mio::Interest::READABLE)?;
        Ok(Arc::new(Self { socket, state }))
    }
}

pub(crate) struct Receiver {
    slots: Vec<u8>,
    arrived: [RecvMeta; BATCH_SIZE],
}

impl Default for Receiver {
    fn default() -> Self {
        let arrived = [RecvMeta::default(); BATCH_SIZE];
        Self { slots: vec![0; BATCH_SIZE * SLOT_BYTES], arrived }
    }
}

impl Receiver {
    /// Hands one batch of packets to `take`. Returns whether there may be more.
    pub(crate) fn receive(&mut self, udp: &Udp, mut take: impl FnMut(&RecvMeta, &[u8])) -> bool {
        let mut slots = self.slots.chunks_mut(SLOT_BYTES);
        let mut slots: [_; BATCH_SIZE] =
            std::array::from_fn(|_| IoSliceMut::new(slots.next().unwrap_or_default()));
        let receive = || udp.state.recv((&udp.socket).into(), &mut slots, &mut self.arrived);
        let count = match udp.socket.try_io(receive) {
            Ok(count) => count,
            // Any other error is about one earlier packet, such as an ICMP reply to it.
            Err(error) => return error.kind() != io::ErrorKind::WouldBlock,
        };
        for (meta, slot) in self.arrived.iter().zip(&slots).take(count) {
            slot[..meta.len].chunks(meta.stride.max(1)).for_each(|packet| take(meta, packet));
        }
        true
    }
}

/// One thread's way out.
pub(crate) struct Sender {
    udp: Arc<Udp>,
    packet: Vec<u8>,
    pub(crate) sent: u64,
    pub(crate) dropped: u64,
}

impl Sender {
    pub(crate) fn new(udp: Arc<Udp>) -> Self {
        Self { udp, packet: Vec::new(), sent: 0, dropped: 0 }
    }

    /// Sends the packet that `write` puts in an empty buffer, and returns whether there was one.
    pub(crate) fn send_with(
        &mut self,
        write: impl FnOnce(&mut Vec<u8>) -> Option<Transmit>,
    ) -> bool {
        self.packet.clear();
        let Some(transmit) = write(&mut self.packet) else { return false };
        let transmit = quinn_udp::Transmit {
            destination: transmit.destination,
            // The window is fixed, so the relay must not claim that it heeds congestion marks.
            ecn: None,
            contents: &self.packet[..transmit.size],
            segment_size: None,
            src_ip: transmit.src_ip,
        };
        match self.udp.state.try_send((&self.udp.socket).into(), &transmit) {
            Ok(()) => self.sent += 1,
            Err(_) => self.dropped += 1,
        }
        true
    }
}
