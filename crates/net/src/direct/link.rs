//! One try at a direct link: ICE (RFC 8445) finds a pair of addresses that works, and keeps it open.

use std::net::SocketAddr;
use std::time::{Duration, Instant};

use is::stun::{StunMessage, StunPacket};
use is::{Candidate, IceAgent, IceAgentEvent, IceCreds, Protocol};

use super::encryption::{Cipher, Handshake};
use super::sockets::{MAX_SOCKETS, Sockets};
use crate::transport::fill_random;

/// The most addresses of the other player that are tried, so that it cannot aim this machine at many.
const MAX_CANDIDATES: usize = 2 * MAX_SOCKETS;

pub(super) struct Link {
    sockets: Sockets,
    agent: IceAgent,
    /// A caller has the first until it is answered, and then the second.
    handshake: Option<Handshake>,
    cipher: Option<Cipher>,
    /// The local and the remote address that ICE has chosen.
    route: Option<(SocketAddr, SocketAddr)>,
    heard_at: Duration,
}

impl Link {
    /// A link and its offer, or its answer to the other player's `offer`.
    pub(super) fn open(
        now: Duration,
        sockets: Sockets,
        offer: Option<&[u8]>,
    ) -> Option<(Self, Vec<u8>)> {
        let mut agent = IceAgent::new(IceCreds { ufrag: random_text()?, pass: random_text()? });
        agent.set_controlling(offer.is_none());
        sockets.candidates().for_each(|candidate| _ = agent.add_local_candidate(candidate));
        let mut link =
            Self { sockets, agent, handshake: None, cipher: None, route: None, heard_at: now };

        let mut handshake = Handshake::new(offer.is_none())?;
        if let Some(offer) = offer {
            link.read_description(&handshake.read(offer)?)?;
        }
        let message = handshake.write(link.description().as_bytes())?;
        match offer {
            Some(_) => link.cipher = handshake.finish(),
            None => link.handshake = Some(handshake),
        }
        Some((link, message))
    }

    pub(super) fn handle_answer(&mut self, answer: &[u8]) {
        if let Some(description) = self.handshake.as_mut().and_then(|it| it.read(answer)) {
            self.cipher = self.handshake.take().and_then(Handshake::finish);
            self.read_description(&description);
        }
    }

    /// Its credentials and then its candidates, one to a line.
    fn description(&self) -> String {
        let IceCreds { ufrag, pass } = self.agent.local_credentials().clone();
        let candidates = self.agent.local_candidates().map(|candidate| candidate.to_sdp_string());
        [ufrag, pass].into_iter().chain(candidates).collect::<Vec<_>>().join("\n")
    }

    fn read_description(&mut self, description: &[u8]) -> Option<()> {
        let mut lines = str::from_utf8(description).ok()?.lines();
        let mut credential = || lines.next().filter(|it| is_credential(it)).map(str::to_owned);
        self.agent.set_remote_credentials(IceCreds { ufrag: credential()?, pass: credential()? });
        // Only the address is taken on the other player's word.
        let named = lines.take(MAX_CANDIDATES).filter_map(|it| Candidate::from_sdp_string(it).ok());
        let addresses = named.map(|it| it.addr()).filter(|&it| self.sockets.may_reach(it));
        for candidate in addresses.filter_map(|it| Candidate::host(it, Protocol::Udp).ok()) {
            self.agent.add_remote_candidate(candidate);
        }
        Some(())
    }

    /// When the other player was last heard, or else when the link was opened.
    pub(super) fn heard_at(&self) -> Duration {
        self.heard_at
    }

    /// Runs ICE, and hands over the datagrams that have arrived.
    pub(super) fn receive(&mut self, mut take: impl FnMut(Duration, &[u8])) {
        let now = Instant::now();
        for packet in self.sockets.arrivals() {
            if let Some(datagram) = self.cipher.as_mut().and_then(|it| it.open(&packet.bytes)) {
                self.heard_at = packet.arrival;
                take(packet.arrival, &datagram);
            } else if let Ok(message) = StunMessage::parse(&packet.bytes) {
                let (proto, source, destination) = (Protocol::Udp, packet.from, packet.to);
                self.agent.handle_packet(now, StunPacket { proto, source, destination, message });
            }
        }
        self.agent.handle_timeout(now);
        while let Some(check) = self.agent.poll_transmit() {
            self.sockets.send(check.source, check.destination, &check.contents);
        }
        while let Some(event) = self.agent.poll_event() {
            if let IceAgentEvent::NominatedSend { source, destination, .. } = event {
                self.route = Some((source, destination));
            }
        }
    }

    pub(super) fn send(&mut self, datagram: &[u8]) {
        if let Some(((from, to), cipher)) = self.route.zip(self.cipher.as_mut())
            && let Some(packet) = cipher.seal(datagram)
        {
            self.sockets.send(from, to, &packet);
        }
    }
}

/// The agent's own credentials do not come from a secure source.
fn random_text() -> Option<String> {
    let mut bytes = [0; 16];
    fill_random(&mut bytes).ok()?;
    Some(format!("{:032x}", u128::from_le_bytes(bytes)))
}

fn is_credential(text: &str) -> bool {
    text.len() == 32 && text.bytes().all(|byte| byte.is_ascii_hexdigit())
}
