//! What one would write first: `quinn` on tokio as it comes, passing every datagram on.

use std::cell::RefCell;
use std::collections::HashMap;
use std::net::{Ipv4Addr, UdpSocket};
use std::rc::Rc;
use std::sync::Arc;
use std::thread::JoinHandle;

use quinn::crypto::rustls::QuicServerConfig;
use quinn::rustls::pki_types::PrivatePkcs8KeyDer;
use quinn::{Connection, Endpoint, EndpointConfig, Incoming, ServerConfig, TokioRuntime, rustls};
use tokio::sync::oneshot;

use crate::Result;

type Rooms = Rc<RefCell<HashMap<[u8; 4], Vec<Connection>>>>;

/// A server on one thread. A datagram begins with its room's number, and goes to the others there.
pub struct Forwarder {
    pub url: String,
    running: Option<(oneshot::Sender<()>, JoinHandle<()>)>,
}

impl Forwarder {
    pub fn start() -> Result<Self> {
        let own = rcgen::generate_simple_self_signed(["localhost".to_owned()])?;
        let key = PrivatePkcs8KeyDer::from(own.signing_key.serialize_der());
        #[allow(deprecated, reason = "the relay has no post-quantum exchange either")]
        let mut tls = rustls::ServerConfig::builder()
            .with_no_client_auth()
            .with_single_cert(vec![own.cert.der().clone()], key.into())?;
        tls.alpn_protocols = vec![b"tickloom".into()];
        let config = ServerConfig::with_crypto(Arc::new(QuicServerConfig::try_from(tls)?));

        let socket = UdpSocket::bind((Ipv4Addr::LOCALHOST, 0))?;
        // As large as the relay's, so that a busy machine loses no packet on either side.
        socket2::SockRef::from(&socket).set_recv_buffer_size(8 << 20)?;
        let hash = ring::digest::digest(&ring::digest::SHA256, own.cert.der());
        let hash: String = hash.as_ref().iter().map(|byte| format!("{byte:02x}")).collect();
        let url = format!("https://{}/?cert={hash}", socket.local_addr()?);

        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        let endpoint = runtime.block_on(async {
            Endpoint::new(EndpointConfig::default(), Some(config), socket, Arc::new(TokioRuntime))
        })?;
        let (stop, stopped) = oneshot::channel();
        let thread = std::thread::spawn(move || {
            let tasks = tokio::task::LocalSet::new();
            tasks.spawn_local(accept(endpoint));
            _ = tasks.block_on(&runtime, stopped);
        });
        Ok(Self { url, running: Some((stop, thread)) })
    }
}

impl Drop for Forwarder {
    fn drop(&mut self) {
        if let Some((stop, thread)) = self.running.take() {
            drop(stop);
            _ = thread.join();
        }
    }
}

async fn accept(endpoint: Endpoint) {
    let rooms = Rooms::default();
    while let Some(incoming) = endpoint.accept().await {
        tokio::task::spawn_local(forward(incoming, rooms.clone()));
    }
}

async fn forward(incoming: Incoming, rooms: Rooms) -> Option<()> {
    let own = incoming.await.ok()?;
    let room = *own.read_datagram().await.ok()?.first_chunk()?;
    rooms.borrow_mut().entry(room).or_default().push(own.clone());
    loop {
        let datagram = own.read_datagram().await.ok()?;
        for other in rooms.borrow()[&room].iter().filter(|it| it.stable_id() != own.stable_id()) {
            _ = other.send_datagram(datagram.clone());
        }
    }
}
