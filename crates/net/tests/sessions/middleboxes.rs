//! Firewalls and proxies on loopback, to stand between a session and its relay.
//!
//! Their threads last for as long as the tests run.

use std::collections::HashMap;
use std::io::{self, BufRead, BufReader};
use std::net::{Ipv4Addr, Shutdown, SocketAddr, TcpListener, TcpStream, UdpSocket};
use std::sync::Arc;
use std::thread::{self, JoinHandle};

use quinn::crypto::rustls::QuicServerConfig;
use quinn::{Endpoint, EndpointConfig, ServerConfig, TokioRuntime};
use rustls::{ServerConnection, StreamOwned};

use crate::certificate::self_signed;

/// Only the packets of QUIC's handshake have this bit in their first byte.
const LONG_HEADER: u8 = 0x80;

/// One port number on loopback, held for both protocols. Nothing answers on it.
pub fn mute_port() -> (TcpListener, UdpSocket) {
    loop {
        let tcp = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).unwrap();
        if let Ok(udp) = UdpSocket::bind(tcp.local_addr().unwrap()) {
            return (tcp, udp);
        }
    }
}

/// Passes TCP connections on to `relay`.
pub fn forward_tcp(listener: TcpListener, relay: SocketAddr) {
    let pipe = |mut from: TcpStream, mut to: TcpStream| {
        thread::spawn(move || {
            let _ = io::copy(&mut from, &mut to);
            let _ = to.shutdown(Shutdown::Write);
        })
    };
    thread::spawn(move || {
        for client in listener.incoming().flatten() {
            let Ok(relay) = TcpStream::connect(relay) else { return };
            pipe(client.try_clone().unwrap(), relay.try_clone().unwrap());
            pipe(relay, client);
        }
    });
}

/// Lets QUIC's handshakes with `relay` through, and drops all that follows them.
pub fn forward_only_handshakes(front: UdpSocket, relay: SocketAddr) {
    let (front, mut backs) = (Arc::new(front), HashMap::new());
    for_each_handshake_packet(front.clone(), move |client, packet| {
        let back = backs.entry(client).or_insert_with(|| {
            let back = Arc::new(UdpSocket::bind((Ipv4Addr::LOCALHOST, 0)).unwrap());
            let front = front.clone();
            for_each_handshake_packet(back.clone(), move |_, reply| {
                let _ = front.send_to(reply, client);
            });
            back
        });
        let _ = back.send_to(packet, relay);
    });
}

fn for_each_handshake_packet(
    socket: Arc<UdpSocket>,
    mut take: impl FnMut(SocketAddr, &[u8]) + Send + 'static,
) {
    thread::spawn(move || {
        let mut packet = [0; 1_500];
        while let Ok((length, sender)) = socket.recv_from(&mut packet) {
            if packet[0] & LONG_HEADER != 0 {
                take(sender, &packet[..length]);
            }
        }
    });
}

/// Answers QUIC as a web server does, which refuses every application protocol but HTTP/3.
pub fn speak_only_http3(socket: UdpSocket) {
    let tls = QuicServerConfig::try_from(self_signed(b"h3").0).unwrap();
    let config = ServerConfig::with_crypto(Arc::new(tls));
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
    thread::spawn(move || {
        runtime.block_on(async {
            let endpoint = Endpoint::new(
                EndpointConfig::default(),
                Some(config),
                socket,
                Arc::new(TokioRuntime),
            );
            let endpoint = endpoint.unwrap();
            while let Some(incoming) = endpoint.accept().await {
                let _ = incoming.await;
            }
        });
    });
}

/// Takes one HTTPS request. Returns the hash of its certificate, and the thread that ends with the
/// request's first line.
pub fn read_request_line(listener: TcpListener) -> (String, JoinHandle<String>) {
    let (tls, hash) = self_signed(b"http/1.1");
    let thread = thread::spawn(move || {
        let connection = ServerConnection::new(Arc::new(tls)).unwrap();
        let stream = StreamOwned::new(connection, listener.accept().unwrap().0);
        BufReader::new(stream).lines().next().unwrap().unwrap()
    });
    (hash.iter().map(|byte| format!("{byte:02x}")).collect(), thread)
}
