//! One WebSocket, for clients that UDP cannot reach: a binary message is a datagram.

use std::io::{self, ErrorKind, Read, Write};
use std::net::IpAddr;
use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use mio::net::TcpStream;
use mio::{Interest, Registry, Token};
use rustls::{ServerConnection, StreamOwned};
use tickloom_protocol::RateLimit;
use tickloom_protocol::limits::DATAGRAM_BYTES;
use tungstenite::handshake::MidHandshake;
use tungstenite::handshake::server::{Callback, ErrorResponse, Request, Response, ServerHandshake};
use tungstenite::http::StatusCode;
use tungstenite::protocol::WebSocketConfig;
use tungstenite::{HandshakeError, Message};

use super::Status;
use crate::proxy::Proxies;

/// The first byte of a TLS handshake. An HTTP request starts with a letter.
const TLS_RECORD: u8 = 0x16;
/// The bytes that may wait for a slow reader, at each of the two layers.
const QUEUED_BYTES: usize = 32 * 1024;
/// The default would cost 128 KiB a connection.
const READ_BYTES: usize = 2 * 1024;

pub(crate) struct WebSocket {
    stage: Stage,
    /// A second handle on the socket would cost a descriptor, so the stages share this one.
    socket: Arc<Socket>,
    /// What the socket is registered under, and for.
    registration: Option<(Token, Interest)>,
    wants_close: bool,
    /// It is set if the peer is a trusted proxy, until the client's address has been taken.
    forwarding: Option<Forwarding>,
}

/// Reads the client's address from a proxy's request.
#[derive(Clone)]
struct Forwarding {
    proxies: Proxies,
    /// It is the proxy's own, unless that names another.
    client: Arc<std::sync::Mutex<IpAddr>>,
}

/// Looks at the request that opens a WebSocket.
struct Inspection(Option<Forwarding>);

impl Callback for Inspection {
    fn on_request(self, request: &Request, response: Response) -> Result<Response, ErrorResponse> {
        let Some(Forwarding { proxies, client }) = self.0 else { return Ok(response) };
        let Ok(named) = proxies.client_of(request.headers()) else {
            let mut refusal = ErrorResponse::new(Some("X-Forwarded-For holds no address".into()));
            *refusal.status_mut() = StatusCode::BAD_REQUEST;
            return Err(refusal);
        };
        named.into_iter().for_each(|address| *crate::lock(&client) = address);
        Ok(response)
    }
}

enum Stage {
    Sniffing { tls: Arc<rustls::ServerConfig>, allows_plain: bool },
    Upgrading(MidHandshake<ServerHandshake<Stream, Inspection>>),
    Open(tungstenite::WebSocket<Stream>),
    Closed,
}

type Upgrade =
    Result<tungstenite::WebSocket<Stream>, HandshakeError<ServerHandshake<Stream, Inspection>>>;

impl WebSocket {
    pub(crate) fn new(
        now: Duration,
        tcp: TcpStream,
        tls: Arc<rustls::ServerConfig>,
        allows_plain: bool,
        inbound: RateLimit,
    ) -> Self {
        let meter = Meter { tcp, inbound, now, resume_at: None, is_full: false };
        let socket = Arc::new(Socket::new(meter));
        Self {
            stage: Stage::Sniffing { tls, allows_plain },
            socket,
            registration: None,
            wants_close: false,
            forwarding: None,
        }
    }

    /// Takes the word of the peer, which is one of `proxies`, for who the client is.
    pub(crate) fn trust(&mut self, peer: IpAddr, proxies: Proxies) {
        self.forwarding = Some(Forwarding { proxies, client: Arc::new(peer.into()) });
    }

    /// The client behind a trusted proxy, once the socket is open. No datagram comes before this.
    pub(crate) fn take_forwarded_client(&mut self) -> Option<IpAddr> {
        let forwarding = self.forwarding.take_if(|_| matches!(self.stage, Stage::Open(_)))?;
        let meter = &mut *crate::lock(&self.socket);
        meter.resume_at = Some(meter.now);
        Some(*crate::lock(&forwarding.client))
    }

    pub(crate) fn register(&mut self, registry: &Registry, token: Token) {
        let meter = &mut *crate::lock(&self.socket);
        let interest = meter.interest();
        self.registration = Some((token, interest));
        if registry.register(&mut meter.tcp, token, interest).is_err() {
            self.stage = Stage::Closed;
        }
    }

    pub(crate) fn deregister(&mut self, registry: &Registry) {
        self.registration = None;
        // If that fails, so does the next registration.
        _ = registry.deregister(&mut crate::lock(&self.socket).tcp);
    }

    fn update_registration(&mut self, registry: &Registry) -> io::Result<()> {
        let meter = &mut *crate::lock(&self.socket);
        match &mut self.registration {
            Some((token, interest)) if *interest != meter.interest() => {
                *interest = meter.interest();
                registry.reregister(&mut meter.tcp, *token, *interest)
            }
            _ => Ok(()),
        }
    }

    pub(super) fn receive(&mut self, now: Duration) -> Option<Bytes> {
        crate::lock(&self.socket).begin_turn(now);
        if !matches!(self.stage, Stage::Open(_)) {
            self.shake_hands();
        }
        let (Stage::Open(socket), None) = (&mut self.stage, &self.forwarding) else { return None };
        loop {
            match socket.read() {
                Ok(Message::Binary(datagram)) => {
                    crate::lock(&self.socket).inbound.charge(now);
                    return Some(datagram);
                }
                Ok(_) => crate::lock(&self.socket).inbound.charge(now),
                Err(error) if would_block(&error) => return None,
                Err(_) => break,
            }
        }
        self.stage = Stage::Closed;
        None
    }

    fn shake_hands(&mut self) {
        self.stage = match std::mem::replace(&mut self.stage, Stage::Closed) {
            Stage::Sniffing { tls, allows_plain } => {
                let (mut first, plain) = ([0], Plain(self.socket.clone()));
                let peeked = crate::lock(&self.socket).tcp.peek(&mut first);
                let inspection = Inspection(self.forwarding.clone());
                match peeked {
                    Err(error) if error.kind() == ErrorKind::WouldBlock => {
                        Stage::Sniffing { tls, allows_plain }
                    }
                    Ok(1) if first == [TLS_RECORD] => secure(tls, plain, inspection),
                    // A proxy has spoken TLS with the client.
                    Ok(1) if allows_plain || self.forwarding.is_some() => {
                        upgrade(Box::new(plain), inspection)
                    }
                    _ => Stage::Closed,
                }
            }
            Stage::Upgrading(handshake) => after(handshake.handshake()),
            other => other,
        };
    }

    pub(super) fn send(&mut self, datagram: Bytes) {
        if let Stage::Open(socket) = &mut self.stage {
            // A full queue loses the datagram, and a broken socket shows at the next flush.
            _ = socket.write(Message::Binary(datagram));
        }
    }

    pub(super) fn close(&mut self) {
        self.wants_close = true;
    }

    pub(super) fn flush(&mut self, now: Duration, registry: &Registry) -> Status {
        let is_open = match &mut self.stage {
            Stage::Open(socket) if self.wants_close => {
                _ = socket.close(None);
                false
            }
            Stage::Open(socket) => socket.flush().map_or_else(|it| would_block(&it), |()| true),
            Stage::Sniffing { .. } | Stage::Upgrading(_) => !self.wants_close,
            Stage::Closed => false,
        };
        let is_open = is_open && self.update_registration(registry).is_ok();
        let resume_at = crate::lock(&self.socket).resume_at.map(|at| at.max(now));
        if is_open { Status::Open(resume_at) } else { Status::Gone }
    }
}

fn secure(tls: Arc<rustls::ServerConfig>, plain: Plain, inspection: Inspection) -> Stage {
    let Ok(mut connection) = ServerConnection::new(tls) else { return Stage::Closed };
    connection.set_buffer_limit(Some(QUEUED_BYTES));
    upgrade(Box::new(StreamOwned::new(connection, plain)), inspection)
}

fn upgrade(stream: Stream, inspection: Inspection) -> Stage {
    let config = WebSocketConfig::default()
        .read_buffer_size(READ_BYTES)
        .write_buffer_size(QUEUED_BYTES / 2)
        .max_write_buffer_size(QUEUED_BYTES)
        .max_message_size(Some(DATAGRAM_BYTES))
        .max_frame_size(Some(DATAGRAM_BYTES));
    after(tungstenite::accept_hdr_with_config(stream, inspection, Some(config)))
}

fn after(upgrade: Upgrade) -> Stage {
    match upgrade {
        Ok(socket) => Stage::Open(socket),
        Err(HandshakeError::Interrupted(handshake)) => Stage::Upgrading(handshake),
        Err(HandshakeError::Failure(_)) => Stage::Closed,
    }
}

fn would_block(error: &tungstenite::Error) -> bool {
    matches!(error, tungstenite::Error::Io(error) if error.kind() == ErrorKind::WouldBlock)
}

trait Duplex: Read + Write + Send {}
impl<T: Read + Write + Send> Duplex for T {}
type Stream = Box<dyn Duplex>;

type Socket = std::sync::Mutex<Meter>;

/// A socket that stops being readable while its client is over the rate, so TCP slows that down.
struct Meter {
    tcp: TcpStream,
    inbound: RateLimit,
    now: Duration,
    /// Set when a read was put off. No event will say that the bytes are still there.
    resume_at: Option<Duration>,
    /// The last write found no room, so bytes are waiting to be written.
    is_full: bool,
}

impl Meter {
    fn begin_turn(&mut self, now: Duration) {
        (self.now, self.resume_at) = (now, None);
    }

    /// Writability is asked for only while bytes wait for it. On Windows, `mio` renews every
    /// interest after each read that finds nothing, so an idle socket would wake its thread for ever.
    fn interest(&self) -> Interest {
        if self.is_full { Interest::READABLE | Interest::WRITABLE } else { Interest::READABLE }
    }
}

struct Plain(Arc<Socket>);

impl Read for Plain {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let meter = &mut *crate::lock(&self.0);
        meter.resume_at = meter.inbound.blocked_until(meter.now);
        if meter.resume_at.is_some() {
            return Err(ErrorKind::WouldBlock.into());
        }
        meter.tcp.read(buffer).inspect(|_| meter.inbound.charge(meter.now))
    }
}

impl Write for Plain {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let meter = &mut *crate::lock(&self.0);
        let written = meter.tcp.write(bytes);
        meter.is_full = matches!(&written, Err(error) if error.kind() == ErrorKind::WouldBlock);
        written
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

#[cfg(test)]
mod tests;
