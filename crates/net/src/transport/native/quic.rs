//! QUIC datagrams.

use std::io;
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use quinn::{
    ClientConfig, Connection, ConnectionError, Endpoint, EndpointConfig, TokioRuntime,
    TransportErrorCode,
};
use rustls::AlertDescription;
use tickloom_io::udp::bind_toward;
use tokio::time::sleep;

use super::dial::{Line, Protocol};
use super::shaped_socket::PacketLink;
use super::tls;
use crate::RelayUrl;
use crate::transport::Failure;
use crate::transport::inbox::Inbox;

/// How long the last datagrams, and then the packet that closes, are given to leave.
const LINGER: Duration = Duration::from_millis(20);

#[derive(Clone)]
pub(super) struct Quic {
    endpoint: Endpoint,
    connection: Connection,
    link: PacketLink,
}

impl Protocol for Quic {
    type Config = (ClientConfig, PacketLink);
    type Line = Self;

    const USES_UDP: bool = true;

    fn configure(url: &RelayUrl, link: PacketLink) -> Self::Config {
        (tickloom_io::quic::client(url.certificate), link)
    }

    async fn handshake(
        address: SocketAddr,
        url: RelayUrl,
        (config, link): Self::Config,
    ) -> Result<Self, Failure> {
        let open = |socket| {
            let (socket, runtime) = (link.attach(socket)?, Arc::new(TokioRuntime));
            Endpoint::new_with_abstract_socket(EndpointConfig::default(), None, socket, runtime)
        };
        let endpoint = bind_toward(address).and_then(open);
        let endpoint = endpoint
            .map_err(|error| Failure::passing(format!("no socket can be opened ({error})")))?;
        let connecting =
            endpoint.connect_with(config, address, &url.host).map_err(Failure::passing)?;
        let connection = connecting.await.map_err(|error| explain(&error, &url))?;
        Ok(Self { endpoint, connection, link })
    }

    fn line(&self) -> Self {
        self.clone()
    }

    async fn carry(&mut self, inbox: &Inbox) {
        while let Ok(datagram) = self.connection.read_datagram().await {
            if let Some(answer) = inbox.deliver(datagram) {
                self.send(&answer);
            }
        }
    }

    async fn hang_up(self) {
        // Closing discards what is still queued.
        sleep(LINGER).await;
        self.connection.close(0_u32.into(), &[]);
        sleep(LINGER).await;
    }
}

impl Line for Quic {
    fn send(&self, datagram: &[u8]) {
        // It fails only on a lost connection, which its task reports.
        let _ = self.connection.send_datagram(Bytes::copy_from_slice(datagram));
    }

    fn rebind(&self) -> io::Result<()> {
        let socket = bind_toward(self.connection.remote_address())?;
        self.endpoint.rebind_abstract(self.link.attach(socket)?)
    }
}

fn explain(error: &ConnectionError, url: &RelayUrl) -> Failure {
    // QUIC reports each TLS alert under a code of its own.
    let is_tls_alert = |code: TransportErrorCode| u64::from(code) >> 8 == 1;
    let no_protocol = TransportErrorCode::crypto(AlertDescription::NoApplicationProtocol.into());
    // A web server in front of the relay may speak HTTP/3 on this port, and still pass WebSockets
    // on. So its refusal is not final.
    let stranger = || Failure::passing("what answers there is not a Tickloom relay");
    match error {
        ConnectionError::TransportError(local) if local.code == no_protocol => stranger(),
        ConnectionError::TransportError(local) if is_tls_alert(local.code) => {
            tls::distrust(url, &local.reason)
        }
        ConnectionError::ConnectionClosed(close) if is_tls_alert(close.error_code) => stranger(),
        other => Failure::passing(other),
    }
}
