//! One WebSocket, for clients that UDP cannot reach: a binary message is a datagram.

use std::io::{self, ErrorKind, Read, Write};
use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use mio::net::TcpStream;
use mio::{Interest, Registry, Token};
use rustls::{ServerConnection, StreamOwned};
use tickloom_protocol::RateLimit;
use tickloom_protocol::limits::DATAGRAM_BYTES;
use tungstenite::handshake::MidHandshake;
use tungstenite::handshake::server::{NoCallback, ServerHandshake};
use tungstenite::protocol::WebSocketConfig;
use tungstenite::{HandshakeError, Message};

use super::Status;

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
}

enum Stage {
    Sniffing { tls: Arc<rustls::ServerConfig>, allows_plain: bool },
    Upgrading(MidHandshake<ServerHandshake<Stream, NoCallback>>),
    Open(tungstenite::WebSocket<Stream>),
    Closed,
}

type Upgrade =
    Result<tungstenite::WebSocket<Stream>, HandshakeError<ServerHandshake<Stream, NoCallback>>>;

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
        }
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
        let Stage::Open(socket) = &mut self.stage else { return None };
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
                match peeked {
                    Err(error) if error.kind() == ErrorKind::WouldBlock => {
                        Stage::Sniffing { tls, allows_plain }
                    }
                    Ok(1) if first == [TLS_RECORD] => secure(tls, plain),
                    Ok(1) if allows_plain => upgrade(Box::new(plain)),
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

fn secure(tls: Arc<rustls::ServerConfig>, plain: Plain) -> Stage {
    let Ok(mut connection) = ServerConnection::new(tls) else { return Stage::Closed };
    connection.set_buffer_limit(Some(QUEUED_BYTES));
    upgrade(Box::new(StreamOwned::new(connection, plain)))
}

fn upgrade(stream: Stream) -> Stage {
    let config = WebSocketConfig::default()
        .read_buffer_size(READ_BYTES)
        .write_buffer_size(QUEUED_BYTES / 2)
        .max_write_buffer_size(QUEUED_BYTES)
        .max_message_size(Some(DATAGRAM_BYTES))
        .max_frame_size(Some(DATAGRAM_BYTES));
    after(tungstenite::accept_with_config(stream, Some(config)))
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
mod tests {
    use std::net::{Ipv4Addr, TcpListener};
    use std::time::Instant;

    use mio::{Events, Poll};

    use super::*;
    use crate::Config;
    use crate::identity::Identity;

    const PATIENCE: Duration = Duration::from_secs(60);

    /// Whether a relay with these settings goes on with a request that comes without TLS.
    fn takes_plain_request(config: &Config) -> bool {
        let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
        let address = listener.local_addr().unwrap();
        let mut client = std::net::TcpStream::connect(address).unwrap();
        client.write_all(b"GET / HTTP/1.1\r\n").unwrap();
        let (tcp, _) = listener.accept().unwrap();
        tcp.peek(&mut [0]).unwrap();
        tcp.set_nonblocking(true).unwrap();

        let tls = Arc::new(Arc::new(Identity::new(config, address, None).unwrap()).tls(&[]));
        let (now, rate) = (Duration::ZERO, RateLimit::per_second(100));
        let tcp = TcpStream::from_std(tcp);
        let mut socket = WebSocket::new(now, tcp, tls, config.allows_plain_websocket(), rate);
        socket.receive(now);
        !matches!(socket.flush(now, Poll::new().unwrap().registry()), Status::Gone)
    }

    #[test]
    fn plain_websocket_is_refused_by_a_relay_that_others_can_reach() {
        // The settings are only asked what they allow. The sockets are on loopback.
        let listen = "0.0.0.0:0".parse().unwrap();
        let public =
            Config { listen, public_address: Some("localhost".into()), ..Config::default() };
        assert!(!takes_plain_request(&public));
        assert!(takes_plain_request(&Config { plain_websocket: true, ..public }));
    }

    /// A plain WebSocket, driven as a shard drives it.
    struct Server {
        socket: WebSocket,
        poll: Poll,
    }

    impl Server {
        fn accept(listener: &TcpListener) -> Self {
            let tcp = listener.accept().unwrap().0;
            tcp.set_nonblocking(true).unwrap();
            let identity = Identity::new(&Config::default(), tcp.local_addr().unwrap(), None);
            let tls = Arc::new(identity.unwrap()).tls(&[]);
            let (tcp, rate) = (TcpStream::from_std(tcp), RateLimit::per_second(100_000));
            let mut socket = WebSocket::new(Duration::ZERO, tcp, Arc::new(tls), true, rate);
            let poll = Poll::new().unwrap();
            socket.register(poll.registry(), Token(0));
            Self { socket, poll }
        }

        fn flush(&mut self) {
            let status = self.socket.flush(Duration::ZERO, self.poll.registry());
            assert!(matches!(status, Status::Open(_)));
        }

        /// Serves the socket if it has an event, and returns whether that said it is writable.
        fn turn(&mut self) -> bool {
            let mut events = Events::with_capacity(4);
            _ = self.poll.poll(&mut events, Some(Duration::from_millis(10)));
            if !events.is_empty() {
                while self.socket.receive(Duration::ZERO).is_some() {}
                self.flush();
            }
            events.iter().any(|event| event.is_writable())
        }

        fn is_full(&self) -> bool {
            crate::lock(&self.socket.socket).is_full
        }
    }

    #[test]
    fn writability_wakes_the_relay_only_while_it_has_something_to_write() {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).unwrap();
        let tcp = std::net::TcpStream::connect(listener.local_addr().unwrap()).unwrap();
        let client = std::thread::spawn(|| tungstenite::client("ws://localhost/", tcp).unwrap().0);
        let (mut server, began) = (Server::accept(&listener), Instant::now());
        while !client.is_finished() {
            assert!(!server.turn() && began.elapsed() < PATIENCE);
        }

        let mut client = client.join().unwrap();
        while !server.is_full() {
            server.socket.send(vec![0; DATAGRAM_BYTES].into());
            server.flush();
        }
        server.socket.send(Bytes::from_static(b"last"));
        let client = std::thread::spawn(move || {
            while client.read().unwrap().into_data() != "last" {}
            client.send(Message::binary("thanks")).unwrap();
            client
        });
        while !client.is_finished() {
            server.turn();
            assert!(began.elapsed() < PATIENCE, "what waited was never written");
        }
        assert!(!server.turn());
    }
}
