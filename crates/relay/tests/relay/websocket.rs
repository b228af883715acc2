//! Clients that come over TCP.

use std::io::{ErrorKind, Read, Write};
use std::net::TcpStream;
use std::num::NonZeroUsize;
use std::sync::Arc;
use std::time::Duration;

use rustls::pki_types::ServerName;
use tickloom_load::{Client, ClientSet};
use tickloom_relay::{CertificateFiles, Relay};
use tungstenite::{Message, WebSocket};

use crate::support::*;

/// Plays a WebSocket client against a QUIC one, until each has read the other's command.
fn play<S: Read + Write>(
    relay: &Relay,
    clients: &mut ClientSet,
    url: &str,
    wrap: impl FnOnce(TcpStream) -> S,
) -> WebSocket<S> {
    let tcp = TcpStream::connect(relay.local_addr()).unwrap();
    let control = tcp.try_clone().unwrap();
    let (mut socket, _) = tungstenite::client("ws://localhost/any", wrap(tcp)).ok().unwrap();
    control.set_nonblocking(true).unwrap();
    clients.add(url, Client::new(Some("mixed"), &endless(2))).unwrap();
    let (mut client, mut datagram) = (Client::new(Some("mixed"), &endless(2)), Vec::new());
    client.greet(clients.now());

    while client.read != [1, 1] || clients[0].read != [1, 1] {
        let now = clients.now();
        assert!(now < PATIENCE);
        for player in [&mut client, &mut clients[0]] {
            if player.is_playing() && player.given == 0 {
                player.command(now, vec![7; 5_000]);
            }
        }
        while client.poll_transmit(now, &mut datagram) {
            socket.send(Message::binary(datagram.clone())).unwrap();
        }
        match socket.read() {
            Ok(message) => client.handle_datagram(now, &message.into_data(), &mut |_| {}),
            Err(tungstenite::Error::Io(error)) if error.kind() == ErrorKind::WouldBlock => {}
            Err(error) => panic!("{error}"),
        }
        clients.turn(|_, _| {});
    }
    assert_eq!(client.faults, 0);
    socket
}

#[test]
fn plain_websocket_plays_on_another_thread_and_holds_nobody_up_when_it_stops_reading() {
    let (relay, mut clients) = start(|config| config.threads = NonZeroUsize::new(2).unwrap());
    let _stalled = play(&relay, &mut clients, &relay.url(), |tcp| tcp);
    for _ in 0..4 {
        let now = clients.now();
        clients[0].command(now, vec![1; 16_000]);
    }
    until(&mut clients, |clients| clients[0].read.iter().sum::<u32>() == 6);
}

#[test]
fn websocket_over_tls_has_the_same_certificate() {
    let folder = tempfile::tempdir().unwrap();
    let [chain, key] = ["chain.pem", "key.pem"].map(|name| folder.path().join(name));
    let pair = rcgen::generate_simple_self_signed(["localhost".to_owned()]).unwrap();
    std::fs::write(&chain, pair.cert.pem()).unwrap();
    std::fs::write(&key, pair.signing_key.serialize_pem()).unwrap();
    let (relay, mut clients) = start(|it| it.certificate = Some(CertificateFiles::new(chain, key)));

    let mut roots = rustls::RootCertStore::empty();
    roots.add(pair.cert.der().clone()).unwrap();
    #[allow(deprecated, reason = "the relay has no post-quantum exchange either")]
    let tls = rustls::ClientConfig::builder().with_root_certificates(roots).with_no_client_auth();
    let name = ServerName::try_from("localhost").unwrap();
    let connection = rustls::ClientConnection::new(Arc::new(tls), name).unwrap();
    let hash = ring::digest::digest(&ring::digest::SHA256, pair.cert.der());
    let url = format!("{}&cert={}", relay.url(), data_encoding::HEXLOWER.encode(hash.as_ref()));
    play(&relay, &mut clients, &url, |tcp| rustls::StreamOwned::new(connection, tcp));
}

#[test]
fn message_larger_than_a_datagram_ends_the_connection() {
    let (relay, _) = start(|_| {});
    let tcp = TcpStream::connect(relay.local_addr()).unwrap();
    tcp.set_read_timeout(Some(Duration::from_secs(10))).unwrap();
    let (mut socket, _) = tungstenite::client("ws://localhost/", tcp).unwrap();
    socket.send(Message::binary(vec![0; 1_101])).unwrap();
    let error = socket.read().unwrap_err();
    assert!(!matches!(error, tungstenite::Error::Io(it) if it.kind() == ErrorKind::WouldBlock));
}
