//! One WebSocket on loopback, driven by hand.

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
    let public = Config { listen, public_address: Some("localhost".into()), ..Config::default() };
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
