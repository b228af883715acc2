//! WebTransport datagrams, to the relay's QUIC port.

use std::cell::OnceCell;
use std::rc::Rc;

use js_sys::{Array, Object, Reflect, Uint8Array};
use wasm_bindgen::{JsCast, JsValue};
use wasm_bindgen_futures::{JsFuture, spawn_local};

use super::bindings::{Chunk, WebTransport, Writer, describe, ignore, set};
use super::{News, Socket};
use crate::RelayUrl;

/// The most datagrams that wait in the browser, each way. Its own default may be 1, which would lose
/// most of any burst.
const MAX_BUFFERED: u32 = 64;

struct Connection {
    session: WebTransport,
    /// It is set once the session is ready. One that is made earlier sends nothing in Firefox.
    writer: Rc<OnceCell<Writer>>,
}

pub(super) fn open(url: &RelayUrl, news: News) -> Result<Box<dyn Socket>, String> {
    if !Reflect::has(&js_sys::global(), &"WebTransport".into()).unwrap_or(false) {
        return Err("this browser lacks it, or offers it only to https pages".into());
    }
    let session = start(url).map_err(|error| describe(&error))?;
    let writer = Rc::new(OnceCell::new());
    let connection = Connection { session: session.clone(), writer: writer.clone() };
    spawn_local(async move {
        let error = run(&session, &writer, &news).await.err();
        news.note_end(error.map_or_else(|| "it hung up".into(), |error| describe(&error)));
    });
    Ok(Box::new(connection))
}

fn start(url: &RelayUrl) -> Result<WebTransport, JsValue> {
    let options = Object::new();
    set(&options, "requireUnreliable", true);
    set(&options, "congestionControl", "low-latency");
    if let Some(hash) = &url.certificate {
        let pin = Object::new();
        set(&pin, "algorithm", "sha-256");
        set(&pin, "value", Uint8Array::from(&hash[..]));
        set(&options, "serverCertificateHashes", Array::of1(&pin));
    }
    let session = WebTransport::new(&url.with_scheme("https"), &options)?;
    ignore(&session.closed());

    let datagrams = session.datagrams();
    for direction in ["incoming", "outgoing"] {
        // The standard has renamed these.
        set(&datagrams, &format!("{direction}HighWaterMark"), MAX_BUFFERED);
        set(&datagrams, &format!("{direction}MaxBufferedDatagrams"), MAX_BUFFERED);
    }
    Ok(session)
}

/// Runs until the session ends, which closing it brings about.
async fn run(
    session: &WebTransport,
    writer: &OnceCell<Writer>,
    news: &News,
) -> Result<(), JsValue> {
    JsFuture::from(session.ready()).await?;
    let datagrams = session.datagrams();
    let writable =
        datagrams.create_writable().or_else(|error| datagrams.writable().ok_or(error))?;
    let _ = writer.set(writable.writer()?);
    let reader = datagrams.readable().reader()?;
    news.note_open();
    while let Some(bytes) = JsFuture::from(reader.read()).await?.unchecked_into::<Chunk>().value() {
        if let Some(answer) = news.note_datagram(&bytes) {
            send(writer, &answer);
        }
    }
    Ok(())
}

fn send(writer: &OnceCell<Writer>, datagram: &[u8]) {
    let Some(writer) = writer.get() else { return };
    if writer.desired_size().is_some_and(|size| size > -f64::from(MAX_BUFFERED)) {
        // It fails only on a lost session, which `run` reports.
        ignore(&writer.write(&Uint8Array::from(datagram)));
    }
}

impl Socket for Connection {
    fn send(&self, datagram: &[u8]) {
        send(&self.writer, datagram);
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        let _ = self.session.close();
    }
}
