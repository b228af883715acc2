//! The UDP socket: one reader, which takes packets in batches, and any number of writers.

mod sender;

use std::io::{self, IoSliceMut};
use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr, UdpSocket};
use std::sync::Arc;

pub use quinn_udp::RecvMeta;
use quinn_udp::{BATCH_SIZE, UdpSocketState};
pub use sender::{Counts, Sender};

/// Room for a few hundred milliseconds of a full relay's packets, if the system grants it.
const KERNEL_BUFFER_BYTES: usize = 8 << 20;
/// The system may join up to this many bytes of one sender's packets.
const SLOT_BYTES: usize = 64 * 1024;

/// A socket on a new port that can reach `relay`. For a relay on this machine it stays on loopback,
/// which spares the player a firewall's question.
pub fn bind_toward(relay: SocketAddr) -> io::Result<UdpSocket> {
    match (relay, relay.ip().is_loopback()) {
        (SocketAddr::V4(_), true) => UdpSocket::bind((Ipv4Addr::LOCALHOST, 0)),
        (SocketAddr::V4(_), false) => UdpSocket::bind((Ipv4Addr::UNSPECIFIED, 0)),
        (SocketAddr::V6(_), true) => UdpSocket::bind((Ipv6Addr::LOCALHOST, 0)),
        (SocketAddr::V6(_), false) => UdpSocket::bind((Ipv6Addr::UNSPECIFIED, 0)),
    }
}

/// A socket that never blocks.
pub struct Udp {
    socket: mio::net::UdpSocket,
    state: UdpSocketState,
    /// It is bound to all of the machine's addresses, so a packet may have to name its source.
    is_wildcard: bool,
}

impl Udp {
    /// Enlarges the buffers of `socket`.
    pub fn new(socket: UdpSocket) -> io::Result<Self> {
        let state = UdpSocketState::new((&socket).into())?;
        // Smaller buffers only lose packets sooner.
        _ = state.set_recv_buffer_size((&socket).into(), KERNEL_BUFFER_BYTES);
        _ = state.set_send_buffer_size((&socket).into(), KERNEL_BUFFER_BYTES);
        let is_wildcard = socket.local_addr()?.ip().to_canonical().is_unspecified();
        Ok(Self { socket: mio::net::UdpSocket::from_std(socket), state, is_wildcard })
    }

    /// Has `registry` report under `token` when packets arrive.
    pub fn register(
        mut self,
        registry: &mio::Registry,
        token: mio::Token,
    ) -> io::Result<Arc<Self>> {
        registry.register(&mut self.socket, token, mio::Interest::READABLE)?;
        Ok(Arc::new(self))
    }
}

/// The buffers for one batch of packets, which take up to 2 MiB.
pub struct Receiver {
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
    pub fn receive(&mut self, udp: &Udp, mut take: impl FnMut(&RecvMeta, &[u8])) -> bool {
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
        count == BATCH_SIZE
    }
}
