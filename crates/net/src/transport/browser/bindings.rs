//! The browser's calls that `web-sys` offers only behind a rustc flag, or only through a `Window`.

use std::time::Duration;

use js_sys::{Function, Object, Promise, Reflect, Uint8Array};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;

#[wasm_bindgen]
extern "C" {
    #[derive(Clone)]
    pub(super) type WebTransport;
    #[wasm_bindgen(constructor, catch)]
    pub(super) fn new(url: &str, options: &Object) -> Result<WebTransport, JsValue>;
    #[wasm_bindgen(method, getter)]
    pub(super) fn ready(this: &WebTransport) -> Promise;
    #[wasm_bindgen(method, getter)]
    pub(super) fn closed(this: &WebTransport) -> Promise;
    #[wasm_bindgen(method, getter)]
    pub(super) fn datagrams(this: &WebTransport) -> Datagrams;
    #[wasm_bindgen(method, catch)]
    pub(super) fn close(this: &WebTransport) -> Result<(), JsValue>;

    #[wasm_bindgen(extends = Object)]
    pub(super) type Datagrams;
    #[wasm_bindgen(method, getter)]
    pub(super) fn readable(this: &Datagrams) -> Stream;
    /// The standard has replaced this by `createWritable`, which older browsers lack.
    #[wasm_bindgen(method, getter)]
    pub(super) fn writable(this: &Datagrams) -> Option<Stream>;
    #[wasm_bindgen(method, catch, js_name = createWritable)]
    pub(super) fn create_writable(this: &Datagrams) -> Result<Stream, JsValue>;

    pub(super) type Stream;
    #[wasm_bindgen(method, catch, js_name = getReader)]
    pub(super) fn reader(this: &Stream) -> Result<Reader, JsValue>;
    #[wasm_bindgen(method, catch, js_name = getWriter)]
    pub(super) fn writer(this: &Stream) -> Result<Writer, JsValue>;

    pub(super) type Reader;
    #[wasm_bindgen(method)]
    pub(super) fn read(this: &Reader) -> Promise;

    pub(super) type Chunk;
    /// It is `None` at the end of the stream.
    #[wasm_bindgen(method, getter)]
    pub(super) fn value(this: &Chunk) -> Option<Uint8Array>;

    pub(super) type Writer;
    #[wasm_bindgen(method)]
    pub(super) fn write(this: &Writer, chunk: &Uint8Array) -> Promise;
    /// Falls by one for each write that waits. It is `None` once the stream has failed.
    #[wasm_bindgen(method, getter, js_name = desiredSize)]
    pub(super) fn desired_size(this: &Writer) -> Option<f64>;

    #[wasm_bindgen(catch, js_namespace = crypto, js_name = getRandomValues)]
    pub(super) fn get_random_values(bytes: &mut [u8]) -> Result<(), JsValue>;

    #[wasm_bindgen(js_name = setTimeout)]
    fn set_timeout(callback: &Function, milliseconds: f64);
}

pub(crate) async fn sleep(time: Duration) {
    let timer = Promise::new(&mut |wake, _| set_timeout(&wake, time.as_secs_f64() * 1e3));
    // A timer is never rejected.
    let _ = JsFuture::from(timer).await;
}

/// Keeps a rejection out of the console, when the same news comes another way.
pub(super) fn ignore(promise: &Promise) {
    thread_local! {
        static NOTHING: Closure<dyn FnMut(JsValue)> = Closure::new(drop);
    }
    let _ = NOTHING.with(|nothing| promise.catch(nothing));
}

/// Sets a property. A browser that does not know it takes no notice.
pub(super) fn set(object: &Object, name: &str, value: impl Into<JsValue>) {
    let _ = Reflect::set(object, &name.into(), &value.into());
}

/// What was thrown, as a sentence.
pub(super) fn describe(thrown: &JsValue) -> String {
    let message = Reflect::get(thrown, &"message".into()).ok().and_then(|it| it.as_string());
    format!("the browser says {:?}", message.unwrap_or_default())
}
