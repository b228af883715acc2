//! The three routes that operators' tools ask for. One request a connection, a few at a time.

use std::convert::Infallible;
use std::io;
use std::sync::Arc;
use std::time::Duration;

use hyper::header::{CONTENT_TYPE, HeaderValue};
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper::{Method, Response, StatusCode};
use hyper_util::rt::{TokioIo, TokioTimer};
use prometheus_client::encoding::prometheus_text;
use tokio::net::{TcpListener, TcpStream};
use tokio::runtime::{self, Runtime};
use tokio::task::JoinSet;
use tokio::time::{sleep, timeout};

use super::prometheus;
use crate::shared::Shared;

/// Further connections wait in the system's queue.
const MAX_CONNECTIONS: usize = 16;
/// The most bytes of a request's head. No route reads a body.
const REQUEST_BYTES: usize = 8 * 1024;
/// How long a client may take to send its request.
const REQUEST_TIME: Duration = Duration::from_secs(2);
/// How long it may take to do that and to read the response.
const CONNECTION_TIME: Duration = Duration::from_secs(4);
/// How often the server looks whether the relay has stopped, or tries again after an error.
const CHECK_GAP: Duration = Duration::from_millis(50);

pub(crate) struct Server {
    listener: TcpListener,
    runtime: Runtime,
    shared: Arc<Shared>,
}

impl Server {
    pub(crate) fn new(listener: std::net::TcpListener, shared: Arc<Shared>) -> io::Result<Self> {
        let runtime = runtime::Builder::new_current_thread().enable_all().build()?;
        listener.set_nonblocking(true)?;
        let _context = runtime.enter();
        Ok(Self { listener: TcpListener::from_std(listener)?, runtime, shared })
    }

    /// Serves on this thread until the relay has stopped.
    pub(crate) fn run(self) {
        self.runtime.spawn(accept(self.listener, self.shared.clone()));
        self.runtime.block_on(async {
            while !self.shared.has_stopped() {
                sleep(CHECK_GAP).await;
            }
        });
    }
}

async fn accept(listener: TcpListener, shared: Arc<Shared>) {
    let mut connections = JoinSet::new();
    loop {
        if connections.len() == MAX_CONNECTIONS {
            connections.join_next().await;
        }
        match listener.accept().await {
            Ok((tcp, _)) => _ = connections.spawn(serve(tcp, shared.clone())),
            // The process may have run out of descriptors.
            Err(_) => sleep(CHECK_GAP).await,
        }
    }
}

async fn serve(tcp: TcpStream, shared: Arc<Shared>) {
    let service = service_fn(|request| {
        let (status, body) = route(request.method(), request.uri().path(), &shared);
        let mut response = Response::new(body);
        *response.status_mut() = status;
        let content_type = HeaderValue::from_static(prometheus_text::CONTENT_TYPE);
        response.headers_mut().insert(CONTENT_TYPE, content_type);
        std::future::ready(Ok::<_, Infallible>(response))
    });
    let connection = http1::Builder::new()
        .keep_alive(false)
        .half_close(true)
        .max_buf_size(REQUEST_BYTES)
        .timer(TokioTimer::new())
        .header_read_timeout(REQUEST_TIME)
        .serve_connection(TokioIo::new(tcp), service);
    // A client that is too slow, or breaks off, only loses its own answer.
    _ = timeout(CONNECTION_TIME, connection).await;
}

fn route(method: &Method, path: &str, shared: &Shared) -> (StatusCode, String) {
    const UNAVAILABLE: StatusCode = StatusCode::SERVICE_UNAVAILABLE;
    if !matches!(*method, Method::GET | Method::HEAD) {
        return (StatusCode::METHOD_NOT_ALLOWED, "use GET\n".into());
    }
    let is_full = shared.metrics.connections.get() >= shared.config.limits.connections as u64;
    match path {
        "/metrics" => (StatusCode::OK, prometheus::page(shared)),
        "/healthz" | "/readyz" if !shared.is_healthy() => (UNAVAILABLE, "broken\n".into()),
        "/readyz" if shared.is_draining() => (UNAVAILABLE, "draining\n".into()),
        "/readyz" if is_full => (UNAVAILABLE, "full\n".into()),
        "/healthz" | "/readyz" => (StatusCode::OK, "ok\n".into()),
        _ => (StatusCode::NOT_FOUND, "try /metrics, /healthz or /readyz\n".into()),
    }
}
