//! WebTransport datagrams, to the relay's QUIC port.

use js_sys::{Array, Object, Reflect, Uint8Array};
use wasm_bindgen::{JsCast, JsValue};
use wasm_bindgen_futures::{JsFuture, spawn_local};

use super::bindings::{Chunk, WebTransport, Writer, describe, ignore, set};
use super::{Inbox, Socket};
use crate::RelayUrl;

/// The most datagrams that wait in the browser, each way. Its own default may be 1, which would lose
/// most of any burst.
const MAX_BUFFERED: u32 = 64;

struct Connection {
    session: WebTransport,
    writer: Writer,
}

pub(super) fn open(url: &RelayUrl, inbox: Inbox) -> Result<Box<dyn Socket>, String> {
    if !Reflect::has(&js_sys::global(), &"WebTransport".into()).unwrap_or(false) {
        return Err("this browser cannot connect, or not from a plain http page,".into());
    }
    let connection = start(url).map_err(|error| describe(&error))?;
    let session = connection.session.clone();
    spawn_local(async move {
        let error = receive(&session, &inbox).await.err();
        inbox.note_end(error.map_or_else(|| "it hung up".into(), |error| describe(&error)));
    });
    Ok(Box::new(connection))
}

fn start(url: &RelayUrl) -> Result<Connection, JsValue> {
    let options = Object::new();
    set(&options, "requireUnreliable", true);
    set(&options, "congestionControl", "low-latency");
    if let Some(hash) = &url.certificate {
        let pin = Object::new();
        set(&pin, "algorithm", "sha-256");
        set(&pin, "value", Uint8Array::from(&hash[..]));
        set(&options, "serverCertificateHashes", Array::of1(&pin));
    }
    let session = WebTransport::new(&format!("https://{url}/"), &options)?;
    ignore(&session.closed());

    let datagrams = session.datagrams();
    for direction in ["incoming", "outgoing"] {
        // The standard has renamed these.
        set(&datagrams, &format!("{direction}HighWaterMark"), MAX_BUFFERED);
        set(&datagrams, &format!("{direction}MaxBufferedDatagrams"), MAX_BUFFERED);
    }
    let writable =
        datagrams.create_writable().or_else(|error| datagrams.writable().ok_or(error))?;
    Ok(Connection { writer: writable.writer()?, session })
}

/// Runs until the session ends, which closing it brings about.
async fn receive(session: &WebTransport, inbox: &Inbox) -> Result<(), JsValue> {
    JsFuture::from(session.ready()).await?;
    let reader = session.datagrams().readable().reader()?;
    inbox.note_open();
    while let Some(bytes) = JsFuture::from(reader.read()).await?.unchecked_into::<Chunk>().value() {
        inbox.note_datagram(&bytes);
    }
    Ok(())
}

impl Socket for Connection {
    fn send(&self, datagram: &[u8]) {
        if self.writer.desired_size().is_some_and(|size| size > -f64::from(MAX_BUFFERED)) {
            // It fails only on a lost session, which `receive` reports.
            ignore(&self.writer.write(&Uint8Array::from(datagram)));
        }
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        let _ = self.session.close();
    }
}
