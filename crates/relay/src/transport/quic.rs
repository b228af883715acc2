//! One QUIC connection, from a native client or a browser.

use std::time::Instant;

use bytes::Bytes;
use quinn_proto::crypto::rustls::HandshakeData;
use quinn_proto::{Connection, ConnectionEvent, Event, VarInt};
use tickloom_io::udp::Sender;
use tickloom_protocol::RateLimit;

use super::endpoint::Registration;
use super::webtransport::Session;
use super::{Status, tuning};
use crate::clock::Now;

pub(crate) struct Quic {
    connection: Connection,
    registration: Registration,
    /// Only a browser has one.
    session: Option<Box<Session>>,
    outbound: RateLimit,
    wants_close: bool,
}

impl Quic {
    pub(crate) fn new(registration: Registration, connection: Connection, rate: RateLimit) -> Self {
        Self { connection, registration, session: None, outbound: rate, wants_close: false }
    }

    /// Has its packets sent straight to `shard`, which must have the connection by now.
    pub(crate) fn route_to(&self, shard: usize) {
        self.registration.route_to(shard);
    }

    pub(crate) fn handle_event(&mut self, event: ConnectionEvent) {
        self.connection.handle_event(event);
    }

    fn is_closed(&self) -> bool {
        self.connection.is_closed()
    }

    pub(crate) fn handle_timeout(&mut self, now: Instant) {
        self.connection.handle_timeout(now);
    }

    pub(crate) fn receive(&mut self, now: Instant) -> Option<Bytes> {
        while let Some(event) = self.connection.poll() {
            let outcome = match (event, &mut self.session) {
                (Event::Connected, None) => self.begin(),
                (Event::Stream(_), Some(session)) => session.read_streams(&mut self.connection),
                _ => Ok(()),
            };
            if let Err(code) = outcome {
                self.connection.close(now, code, Bytes::new());
            }
        }
        loop {
            let datagram = self.connection.datagrams().recv()?;
            let Some(session) = &self.session else { return Some(datagram) };
            if let Some(payload) = session.unwrap(datagram) {
                return Some(payload);
            }
        }
    }

    fn begin(&mut self) -> Result<(), VarInt> {
        let data = self.connection.crypto_session().handshake_data();
        let protocol = data.and_then(|data| data.downcast::<HandshakeData>().ok()?.protocol);
        if protocol.as_deref() == Some(tuning::HTTP3) {
            self.session = Some(Box::new(Session::begin(&mut self.connection)?));
        }
        Ok(())
    }

    pub(crate) fn send(&mut self, datagram: Bytes) {
        let datagram = match &self.session {
            None => Some(datagram),
            Some(session) => session.wrap(&datagram),
        };
        // It fails for a peer that takes no datagrams, which then hears nothing and times out.
        _ = datagram.map(|datagram| self.connection.datagrams().send(datagram, true));
    }

    pub(crate) fn close(&mut self) {
        self.wants_close = true;
    }

    pub(crate) fn flush(&mut self, now: Now, sender: &mut Sender) -> Status {
        self.talk_to_endpoint();
        self.transmit(now, sender);
        if self.wants_close && !self.is_closed() {
            let code = self.session.as_ref().map_or(VarInt::from_u32(0), |_| Session::NO_ERROR);
            self.connection.close(now.instant, code, Bytes::new());
            self.transmit(now, sender);
        }
        // Sending can end a connection too, and then the endpoint must forget it.
        self.talk_to_endpoint();
        let timeout = self.connection.poll_timeout().map(|deadline| now.time_of(deadline));
        let due = self.outbound.blocked_until(now.time).or(timeout);
        match (self.connection.is_drained(), self.is_closed()) {
            (true, _) => Status::Gone,
            (false, true) => Status::Closing(due),
            (false, false) => Status::Open(due),
        }
    }

    fn talk_to_endpoint(&mut self) {
        while let Some(event) = self.connection.poll_endpoint_events() {
            self.registration.handle_event(event).into_iter().for_each(|it| self.handle_event(it));
        }
    }

    fn transmit(&mut self, now: Now, sender: &mut Sender) {
        while self.outbound.blocked_until(now.time).is_none()
            && sender.send_with(|packet| self.connection.poll_transmit(now.instant, 1, packet))
        {
            self.outbound.charge(now.time);
        }
    }
}
