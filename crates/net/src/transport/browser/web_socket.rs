//! A WebSocket to the relay's port: one binary message is one datagram.

use js_sys::{ArrayBuffer, Uint8Array};
use wasm_bindgen::JsCast;
use wasm_bindgen::closure::Closure;
use web_sys::{BinaryType, Event, MessageEvent, WebSocket};

use super::bindings::describe;
use super::{News, Socket};
use crate::RelayUrl;

/// The most bytes that wait in the browser to leave. More are dropped, and sent again.
const MAX_BUFFERED_BYTES: u32 = 64 * 1024;
const EVENTS: [&str; 3] = ["open", "message", "close"];

struct Connection {
    socket: WebSocket,
    listener: Closure<dyn FnMut(Event)>,
}

pub(super) fn open(url: &RelayUrl, news: News) -> Result<Box<dyn Socket>, String> {
    // An https page may not open a plain one, except to its own machine.
    let plain = url.allows_plain.then(|| WebSocket::new(&url.with_scheme("ws")).ok()).flatten();
    let cause = if plain.is_none() && url.certificate.is_some() {
        "a browser takes no self-signed certificate"
    } else {
        "the connection failed"
    };
    let socket = plain.map_or_else(|| WebSocket::new(&url.with_scheme("wss")), Ok);
    let socket = socket.map_err(|error| describe(&error))?;
    socket.set_binary_type(BinaryType::Arraybuffer);

    let sender = socket.clone();
    let listener =
        Closure::<dyn FnMut(Event)>::new(move |event: Event| match event.type_().as_str() {
            "open" => news.note_open(),
            "close" => news.note_end(cause.into()),
            _ => {
                if let Some(bytes) =
                    event.unchecked_ref::<MessageEvent>().data().dyn_ref::<ArrayBuffer>()
                    && let Some(answer) = news.note_datagram(&Uint8Array::new(bytes))
                {
                    send(&sender, &answer);
                }
            }
        });
    let connection = Connection { socket, listener };
    for name in EVENTS {
        let listener = connection.listener.as_ref().unchecked_ref();
        let added = connection.socket.add_event_listener_with_callback(name, listener);
        added.map_err(|error| describe(&error))?;
    }
    Ok(Box::new(connection))
}

fn send(socket: &WebSocket, datagram: &[u8]) {
    if socket.ready_state() == WebSocket::OPEN && socket.buffered_amount() < MAX_BUFFERED_BYTES {
        // It fails only on a lost connection, which the `close` event reports.
        let _ = socket.send_with_u8_array(datagram);
    }
}

impl Socket for Connection {
    fn send(&self, datagram: &[u8]) {
        send(&self.socket, datagram);
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        // The browser must not call a listener that is gone.
        for name in EVENTS {
            let listener = self.listener.as_ref().unchecked_ref();
            let _ = self.socket.remove_event_listener_with_callback(name, listener);
        }
        let _ = self.socket.close();
    }
}
