//! The three routes that operators' tools ask for. One request a connection, a few at a time.

use std::io::{self, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::thread;
use std::time::{Duration, Instant};

use super::prometheus;
use crate::shared::Shared;

const MAX_REQUESTS: usize = 16;
const REQUEST_BYTES: usize = 8 * 1024;
const REQUEST_TIME: Duration = Duration::from_secs(2);
const ACCEPT_GAP: Duration = Duration::from_millis(50);

pub(crate) fn serve(listener: &TcpListener, shared: &Shared) {
    thread::scope(|scope| {
        let mut requests: Vec<thread::ScopedJoinHandle<'_, _>> = Vec::new();
        while !shared.has_stopped() {
            requests.retain(|request| !request.is_finished());
            match (requests.len() < MAX_REQUESTS).then(|| listener.accept()) {
                Some(Ok((stream, _))) => {
                    let answer = move || answer(stream, shared);
                    requests.extend(thread::Builder::new().spawn_scoped(scope, answer));
                }
                _ => thread::park_timeout(ACCEPT_GAP),
            }
        }
    });
}

fn answer(mut stream: TcpStream, shared: &Shared) -> io::Result<()> {
    stream.set_nonblocking(false)?;
    stream.set_write_timeout(Some(REQUEST_TIME))?;
    let (method, target) = read_request(&mut stream)?;
    let (status, body) = match (method.as_str(), target.split('?').next().unwrap_or_default()) {
        ("GET" | "HEAD", path) => route(path, shared),
        _ => ("405 Method Not Allowed", "use GET\n".into()),
    };
    let head = format!(
        "HTTP/1.1 {status}\r\ncontent-type: text/plain; version=0.0.4; charset=utf-8\r\n\
         content-length: {}\r\nconnection: close\r\n\r\n",
        body.len()
    );
    stream.write_all(if method == "HEAD" { head } else { head + &body }.as_bytes())
}

fn route(path: &str, shared: &Shared) -> (&'static str, String) {
    const UNAVAILABLE: &str = "503 Service Unavailable";
    let is_full = shared.metrics.connections.get() >= shared.config.limits.connections as u64;
    match path {
        "/metrics" => ("200 OK", prometheus::page(shared)),
        "/healthz" | "/readyz" if !shared.is_healthy() => (UNAVAILABLE, "broken\n".into()),
        "/readyz" if shared.is_draining() => (UNAVAILABLE, "draining\n".into()),
        "/readyz" if is_full => (UNAVAILABLE, "full\n".into()),
        "/healthz" | "/readyz" => ("200 OK", "ok\n".into()),
        _ => ("404 Not Found", "try /metrics, /healthz or /readyz\n".into()),
    }
}

fn read_request(stream: &mut TcpStream) -> io::Result<(String, String)> {
    let (mut bytes, mut length, start) = ([0; REQUEST_BYTES], 0, Instant::now());
    loop {
        // A timeout of zero is an error, which is what should happen then.
        stream.set_read_timeout(Some(REQUEST_TIME.saturating_sub(start.elapsed())))?;
        match stream.read(&mut bytes[length..])? {
            0 => return Err(io::ErrorKind::UnexpectedEof.into()),
            count => length += count,
        }
        let mut headers = [httparse::EMPTY_HEADER; 64];
        let mut request = httparse::Request::new(&mut headers);
        if request.parse(&bytes[..length]).map_err(io::Error::other)?.is_complete() {
            let text = |part: Option<&str>| part.unwrap_or_default().to_owned();
            return Ok((text(request.method), text(request.path)));
        }
    }
}
