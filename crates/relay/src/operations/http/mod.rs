//! A small HTTP server. It takes one request a connection, and a few connections at a time.

mod api;
mod monitoring;

use std::convert::Infallible;
use std::io;
use std::sync::Arc;
use std::time::Duration;

use hyper::body::Incoming;
use hyper::header::{CONTENT_TYPE, HeaderValue};
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper::{Request, Response, StatusCode};
use hyper_util::rt::{TokioIo, TokioTimer};
use tokio::net::{TcpListener, TcpStream};
use tokio::runtime::{self, Runtime};
use tokio::task::JoinSet;
use tokio::time::{sleep, timeout};

use crate::shared::Shared;

/// Further connections wait in the system's queue.
const MAX_CONNECTIONS: usize = 16;
/// The most bytes of a request's head.
const REQUEST_BYTES: usize = 8 * 1024;
/// How long a client may take to send its request.
const REQUEST_TIME: Duration = Duration::from_secs(2);
/// How long it may take to do that and to read the response.
const CONNECTION_TIME: Duration = Duration::from_secs(4);
/// How often the server looks whether the relay has stopped, or tries again after an error.
const CHECK_GAP: Duration = Duration::from_millis(50);

/// Each has a port of its own, so that a firewall can tell them apart.
#[derive(Clone, Copy)]
pub(crate) enum Routes {
    Monitoring,
    Api,
}

pub(crate) struct Server {
    routes: Routes,
    listener: TcpListener,
    runtime: Runtime,
    shared: Arc<Shared>,
}

impl Server {
    pub(crate) fn new(
        listener: std::net::TcpListener,
        routes: Routes,
        shared: Arc<Shared>,
    ) -> io::Result<Self> {
        let runtime = runtime::Builder::new_current_thread().enable_all().build()?;
        listener.set_nonblocking(true)?;
        let _context = runtime.enter();
        Ok(Self { routes, listener: TcpListener::from_std(listener)?, runtime, shared })
    }

    /// Serves on this thread until the relay has stopped.
    pub(crate) fn run(self) {
        self.runtime.spawn(accept(self.listener, self.routes, self.shared.clone()));
        self.runtime.block_on(async {
            while !self.shared.has_stopped() {
                sleep(CHECK_GAP).await;
            }
        });
    }
}

async fn accept(listener: TcpListener, routes: Routes, shared: Arc<Shared>) {
    let mut connections = JoinSet::new();
    loop {
        if connections.len() == MAX_CONNECTIONS {
            connections.join_next().await;
        }
        match listener.accept().await {
            Ok((tcp, _)) => _ = connections.spawn(serve(tcp, routes, shared.clone())),
            // The process may have run out of descriptors.
            Err(_) => sleep(CHECK_GAP).await,
        }
    }
}

async fn serve(tcp: TcpStream, routes: Routes, shared: Arc<Shared>) {
    let shared = &*shared;
    let service = service_fn(|request: Request<Incoming>| async move {
        Ok::<_, Infallible>(match routes {
            Routes::Monitoring => {
                monitoring::answer(request.method(), request.uri().path(), shared)
            }
            Routes::Api => api::answer(request, shared).await,
        })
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

fn response(status: StatusCode, content_type: &'static str, body: String) -> Response<String> {
    let mut response = Response::new(body);
    *response.status_mut() = status;
    response.headers_mut().insert(CONTENT_TYPE, HeaderValue::from_static(content_type));
    response
}
