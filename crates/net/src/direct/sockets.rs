//! The sockets of one direct link: one for each of this machine's addresses, with what the relay
//! sees of each.

use std::io;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};
use std::time::Duration;

use is::{Candidate, Protocol};
use tickloom_io::reflection::{self, Nonce};
use tokio::net::UdpSocket;
use tokio::sync::{mpsc, oneshot};
use tokio::task::JoinSet;
use tokio::time::timeout;

use crate::RelayUrl;
use crate::clock::Clock;
use crate::transport::{Background, fill_random, look_up};

/// The most sockets, half of them for each family.
pub(super) const MAX_SOCKETS: usize = 8;
/// The most packets that wait for the game's next frame. More are dropped.
const MAX_ARRIVALS: usize = 256;
const PACKET_BYTES: usize = 1_500;
/// How often the relay is asked for a socket's address, and how long each answer is waited for.
const QUESTIONS: usize = 4;
const ANSWER_TIME: Duration = Duration::from_millis(150);

pub(super) struct Packet {
    pub(super) arrival: Duration,
    pub(super) from: SocketAddr,
    pub(super) to: SocketAddr,
    pub(super) bytes: Vec<u8>,
}

struct Socket {
    /// The game's thread sends on it, and a clone is read in the background.
    sender: std::net::UdpSocket,
    address: SocketAddr,
    /// Its address as the relay sees it.
    reflected: Option<SocketAddr>,
}

pub(super) struct Sockets {
    sockets: Vec<Socket>,
    /// Dropping it closes the sockets.
    arrivals: mpsc::Receiver<Packet>,
}

impl Sockets {
    /// Opens them in the background. The channel closes if there are none to be had.
    pub(super) fn gather(
        background: &Background,
        clock: Clock,
        relay: &RelayUrl,
    ) -> oneshot::Receiver<Self> {
        let ((sender, receiver), host, port) = (oneshot::channel(), relay.host.clone(), relay.port);
        background.spawn(async move {
            if let Ok(relay) = look_up(host, port).await {
                _ = sender.send(Self::open(clock, &relay).await);
            }
        });
        receiver
    }

    async fn open(clock: Clock, relay: &[SocketAddr]) -> Self {
        let ((inbox, arrivals), mut opening) = (mpsc::channel(MAX_ARRIVALS), JoinSet::new());
        for ip in own_addresses(relay) {
            let relay = relay.iter().copied().find(|relay| relay.is_ipv4() == ip.is_ipv4());
            opening.spawn(Socket::open(ip, relay, clock, inbox.clone()));
        }
        Self { sockets: opening.join_all().await.into_iter().flatten().collect(), arrivals }
    }

    pub(super) fn candidates(&self) -> impl Iterator<Item = Candidate> {
        self.sockets.iter().flat_map(|&Socket { address, reflected, .. }| {
            let public = reflected.filter(|&it| it != address);
            let public = public.map(|it| Candidate::server_reflexive(it, address, Protocol::Udp));
            [Some(Candidate::host(address, Protocol::Udp)), public].into_iter().flatten().flatten()
        })
    }

    /// Another machine's word never sends a packet to a port that listens only on loopback.
    pub(super) fn may_reach(&self, address: SocketAddr) -> bool {
        let is_local = address.ip().to_canonical().is_loopback();
        self.sockets.iter().any(|socket| socket.address.ip().is_loopback() == is_local)
    }

    pub(super) fn send(&self, from: SocketAddr, to: SocketAddr, packet: &[u8]) {
        if let Some(socket) = self.sockets.iter().find(|socket| socket.address == from) {
            // Most pairs of addresses have no route, and the relay carries whatever is lost here.
            _ = socket.sender.send_to(packet, to);
        }
    }

    pub(super) fn arrivals(&mut self) -> impl Iterator<Item = Packet> {
        std::iter::from_fn(|| self.arrivals.try_recv().ok()).take(MAX_ARRIVALS)
    }
}

/// For a relay on this machine it stays on loopback, as the link to that relay does.
fn own_addresses(relay: &[SocketAddr]) -> Vec<IpAddr> {
    if relay.iter().all(|address| address.ip().is_loopback()) {
        return vec![Ipv4Addr::LOCALHOST.into(), Ipv6Addr::LOCALHOST.into()];
    }
    let interfaces = if_addrs::get_if_addrs().unwrap_or_default();
    let usable =
        interfaces.iter().filter(|it| it.is_oper_up() && !it.is_loopback() && !it.is_link_local());
    let family =
        |is_ipv4| usable.clone().map(|it| it.ip()).filter(move |ip| ip.is_ipv4() == is_ipv4);
    family(true).take(MAX_SOCKETS / 2).chain(family(false).take(MAX_SOCKETS / 2)).collect()
}

impl Socket {
    async fn open(
        ip: IpAddr,
        relay: Option<SocketAddr>,
        clock: Clock,
        inbox: mpsc::Sender<Packet>,
    ) -> io::Result<Self> {
        let sender = std::net::UdpSocket::bind((ip, 0))?;
        sender.set_nonblocking(true)?;
        let (address, reader) = (sender.local_addr()?, UdpSocket::from_std(sender.try_clone()?)?);
        let reflected = match relay {
            Some(relay) => reflect(&reader, relay).await,
            None => None,
        };
        tokio::spawn(read(reader, address, clock, inbox));
        Ok(Self { sender, address, reflected })
    }
}

async fn reflect(socket: &UdpSocket, relay: SocketAddr) -> Option<SocketAddr> {
    let (mut nonce, mut packet) = (Nonce::default(), [0; PACKET_BYTES]);
    fill_random(&mut nonce).ok()?;
    for _ in 0..QUESTIONS {
        socket.send_to(&reflection::question(&nonce), relay).await.ok()?;
        if let Ok(Ok(size)) = timeout(ANSWER_TIME, socket.recv(&mut packet)).await
            && let Some(address) = reflection::read_answer(&packet[..size], &nonce)
        {
            return Some(address);
        }
    }
    None
}

async fn read(socket: UdpSocket, to: SocketAddr, clock: Clock, inbox: mpsc::Sender<Packet>) {
    let mut buffer = [0; PACKET_BYTES];
    loop {
        tokio::select! {
            () = inbox.closed() => return,
            // An error is about one earlier packet, such as an ICMP reply to it.
            received = socket.recv_from(&mut buffer) => if let Ok((size, from)) = received {
                _ = inbox.try_send(Packet { arrival: clock.now(), from, to, bytes: buffer[..size].to_vec() });
            },
        }
    }
}
