//! A WebSocket over TLS, for networks that block UDP: one binary message is one datagram.

use std::io::{self, ErrorKind, Read, Write};
use std::net::SocketAddr;
use std::sync::Arc;

use bytes::Bytes;
use rustls::pki_types::ServerName;
use rustls::{ClientConfig, ClientConnection, StreamOwned};
use tickloom::limits;
use tokio::io::Interest;
use tokio::net::TcpStream;
use tokio::sync::mpsc;
use tungstenite::protocol::WebSocketConfig;
use tungstenite::{Error, HandshakeError, Message};

use super::dial::{Line, Protocol};
use super::shaped_socket::PacketLink;
use super::tls;
use crate::RelayUrl;
use crate::transport::Failure;
use crate::transport::inbox::Inbox;

/// The most datagrams that wait for the background thread. More are dropped, and sent again.
const MAX_UNSENT: usize = 64;
/// The most bytes that wait for a congested socket, at each of the two layers.
const BUFFER_BYTES: usize = 32 * 1024;

pub(super) struct WebSocket {
    socket: tungstenite::WebSocket<StreamOwned<ClientConnection, Tcp>>,
    tcp: Arc<TcpStream>,
    sender: mpsc::Sender<Bytes>,
    outgoing: mpsc::Receiver<Bytes>,
}

impl Protocol for WebSocket {
    type Config = Arc<ClientConfig>;
    type Line = mpsc::Sender<Bytes>;

    const USES_UDP: bool = false;

    fn configure(url: &RelayUrl, _: PacketLink) -> Self::Config {
        Arc::new(tickloom_io::tls::client(url.certificate, b"http/1.1"))
    }

    async fn handshake(
        address: SocketAddr,
        url: RelayUrl,
        config: Self::Config,
    ) -> Result<Self, Failure> {
        let name = ServerName::try_from(url.host.clone()).map_err(Failure::passing)?;
        let mut tls = ClientConnection::new(config, name).map_err(Failure::passing)?;
        tls.set_buffer_limit(Some(BUFFER_BYTES));
        let tcp = Arc::new(TcpStream::connect(address).await.map_err(broken)?);
        tcp.set_nodelay(true).map_err(broken)?;

        let limits = WebSocketConfig::default()
            .read_buffer_size(4 * limits::DATAGRAM_BYTES)
            .write_buffer_size(BUFFER_BYTES / 2)
            .max_write_buffer_size(BUFFER_BYTES)
            .max_message_size(Some(limits::DATAGRAM_BYTES))
            .max_frame_size(Some(limits::DATAGRAM_BYTES));
        let stream = StreamOwned::new(tls, Tcp(tcp.clone()));
        let mut progress =
            tungstenite::client::client_with_config(url.with_scheme("wss"), stream, Some(limits));
        loop {
            progress = match progress {
                Ok((socket, _response)) => {
                    let (sender, outgoing) = mpsc::channel(MAX_UNSENT);
                    return Ok(Self { socket, tcp, sender, outgoing });
                }
                // What a handshake writes fits any socket's buffer, so it only ever waits to read.
                Err(HandshakeError::Interrupted(handshake)) => {
                    tcp.readable().await.map_err(broken)?;
                    handshake.handshake()
                }
                Err(HandshakeError::Failure(error)) => return Err(explain(&error, &url)),
            };
        }
    }

    fn line(&self) -> Self::Line {
        self.sender.clone()
    }

    async fn carry(&mut self, inbox: &Inbox) {
        loop {
            // TLS cannot read past a write that is stuck.
            let awaited = match self.socket.flush() {
                Ok(()) if self.receive(inbox).await.is_ok() => Interest::READABLE,
                Err(error) if would_block(&error) => Interest::WRITABLE,
                _ => return,
            };
            tokio::select! {
                Some(datagram) = self.outgoing.recv() => self.queue(datagram),
                ready = self.tcp.ready(awaited) => if ready.is_err() { return },
            }
        }
    }

    async fn hang_up(mut self) {
        while let Ok(datagram) = self.outgoing.try_recv() {
            self.queue(datagram);
        }
        // The system goes on sending what this hands it.
        let _ = self.socket.close(None);
    }
}

impl WebSocket {
    async fn receive(&mut self, inbox: &Inbox) -> Result<(), Error> {
        loop {
            match self.socket.read() {
                Ok(Message::Binary(datagram)) => {
                    if let Some(answer) = inbox.deliver(datagram) {
                        Line::send(&self.sender, &answer);
                    }
                }
                Ok(_) => {}
                Err(error) if would_block(&error) => return Ok(()),
                Err(error) => return Err(error),
            }
            // A relay that never pauses must not keep the task from hanging up.
            tokio::task::consume_budget().await;
        }
    }

    fn queue(&mut self, datagram: Bytes) {
        // A full buffer loses the datagram, and a broken socket shows at the next flush.
        let _ = self.socket.write(Message::Binary(datagram));
    }
}

impl Line for mpsc::Sender<Bytes> {
    fn send(&self, datagram: &[u8]) {
        let _ = self.try_send(Bytes::copy_from_slice(datagram));
    }
}

fn would_block(error: &Error) -> bool {
    matches!(error, Error::Io(error) if error.kind() == ErrorKind::WouldBlock)
}

fn broken(error: impl ToString) -> Failure {
    Failure::passing(format!("it fails with {:?}", error.to_string()))
}

fn explain(error: &Error, url: &RelayUrl) -> Failure {
    let inner = if let Error::Io(error) = error { error.get_ref() } else { None };
    match inner.and_then(|inner| inner.downcast_ref()) {
        Some(reason @ rustls::Error::InvalidCertificate(_)) => tls::distrust(url, reason),
        _ => broken(error),
    }
}

/// A socket that says `WouldBlock` instead of waiting, as `rustls` and `tungstenite` expect.
struct Tcp(Arc<TcpStream>);

impl Read for Tcp {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.try_read(buffer)
    }
}

impl Write for Tcp {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.try_write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
