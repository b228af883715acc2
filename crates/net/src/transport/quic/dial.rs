//! The life of one connection, on the background thread: attempts, datagrams, and hanging up.

use std::io;
use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr, UdpSocket};
use std::sync::Arc;
use std::time::Duration;

use quinn::{ClientConfig, Connection, ConnectionError, Endpoint, EndpointConfig, TokioRuntime};
use tokio::sync::mpsc::Sender;
use tokio::task::JoinSet;
use tokio::time::{MissedTickBehavior, interval, sleep, timeout};

use super::config;
use crate::RelayUrl;
use crate::clock::Clock;
use crate::transport::{Event, Failure};

/// How often a fresh attempt starts. A handshake's own retries back off too far to notice soon that
/// a network is back.
const ATTEMPT_INTERVAL: Duration = Duration::from_millis(1_500);
/// How long an attempt lives beside newer ones, so that a slow link gets through as well.
const ATTEMPT_TIME: Duration = Duration::from_secs(6);
/// The most addresses of one host that are tried, all at once.
const MAX_ADDRESSES: usize = 4;
/// How long the last datagrams, and then the packet that closes, are given to leave.
const LINGER: Duration = Duration::from_millis(20);

#[derive(Clone)]
pub(super) struct Line {
    pub(super) endpoint: Endpoint,
    pub(super) connection: Connection,
}

pub(super) enum Signal {
    Connected(Line),
    Event(Event),
}

/// Connects and passes datagrams on, until the connection is lost or nobody listens any more.
pub(super) async fn serve(url: RelayUrl, clock: Clock, signals: Sender<Signal>) {
    let line = tokio::select! {
        line = keep_trying(&url, &signals) => line,
        () = signals.closed() => return,
    };
    let _ = signals.send(Signal::Connected(line.clone())).await;
    let receive = async {
        while let Ok(bytes) = line.connection.read_datagram().await {
            let _ =
                signals.try_send(Signal::Event(Event::Datagram { arrival: clock.now(), bytes }));
        }
    };
    tokio::select! {
        () = receive => {}
        () = signals.closed() => {
            // Closing discards what is still queued.
            sleep(LINGER).await;
            line.connection.close(0_u32.into(), &[]);
            sleep(LINGER).await;
        }
    }
}

async fn keep_trying(url: &RelayUrl, signals: &Sender<Signal>) -> Line {
    let config = config::client(url.certificate);
    let mut attempts = JoinSet::new();
    let mut next_attempt = interval(ATTEMPT_INTERVAL);
    next_attempt.set_missed_tick_behavior(MissedTickBehavior::Delay);
    loop {
        tokio::select! {
            _ = next_attempt.tick() => {
                attempts.spawn(timeout(ATTEMPT_TIME, attempt(url.clone(), config.clone())));
            }
            Some(Ok(Ok(outcome))) = attempts.join_next() => match outcome {
                Ok(line) => return line,
                Err(failure) => {
                    let _ = signals.try_send(Signal::Event(Event::AttemptFailed(failure)));
                }
            },
        }
    }
}

/// Looks the host up afresh, since the network may be another by now, and races its addresses.
async fn attempt(url: RelayUrl, config: ClientConfig) -> Result<Line, Failure> {
    let addresses = tokio::net::lookup_host((url.host.as_str(), url.port)).await;
    let addresses = addresses.map_err(|error| passing(format!("its name is unknown ({error})")))?;
    let mut handshakes: JoinSet<_> = (addresses.take(MAX_ADDRESSES))
        .map(|address| handshake(address, url.clone(), config.clone()))
        .collect();
    let mut last_failure = passing("its name has no address");
    while let Some(Ok(outcome)) = handshakes.join_next().await {
        match outcome {
            Ok(line) => return Ok(line),
            Err(failure) if failure.is_mismatch => return Err(failure),
            Err(failure) => last_failure = failure,
        }
    }
    Err(last_failure)
}

async fn handshake(
    address: SocketAddr,
    url: RelayUrl,
    config: ClientConfig,
) -> Result<Line, Failure> {
    let open =
        |socket| Endpoint::new(EndpointConfig::default(), None, socket, Arc::new(TokioRuntime));
    let endpoint = socket_toward(address).and_then(open);
    let endpoint =
        endpoint.map_err(|error| passing(format!("no socket can be opened ({error})")))?;
    let connecting = endpoint.connect_with(config, address, &url.host).map_err(passing)?;
    let connection = connecting.await.map_err(|error| explain(&error, &url))?;
    Ok(Line { endpoint, connection })
}

/// A socket on a new port that can reach `relay`. For a relay on this machine it stays on loopback,
/// which spares the player a firewall's question.
pub(super) fn socket_toward(relay: SocketAddr) -> io::Result<UdpSocket> {
    match (relay, relay.ip().is_loopback()) {
        (SocketAddr::V4(_), true) => UdpSocket::bind((Ipv4Addr::LOCALHOST, 0)),
        (SocketAddr::V4(_), false) => UdpSocket::bind((Ipv4Addr::UNSPECIFIED, 0)),
        (SocketAddr::V6(_), true) => UdpSocket::bind((Ipv6Addr::LOCALHOST, 0)),
        (SocketAddr::V6(_), false) => UdpSocket::bind((Ipv6Addr::UNSPECIFIED, 0)),
    }
}

fn explain(error: &ConnectionError, url: &RelayUrl) -> Failure {
    // QUIC reports each TLS alert under a code of its own.
    let is_tls_alert = |code: quinn::TransportErrorCode| u64::from(code) >> 8 == 1;
    let cause = match error {
        ConnectionError::TransportError(local) if is_tls_alert(local.code) => {
            if url.certificate.is_some() {
                "its certificate is not the one that the URL names; a relay that was restarted \
                 may have printed a new URL"
                    .into()
            } else {
                format!(
                    "its certificate is not trusted ({}); a relay that made its own needs the \
                     `cert` part of its URL",
                    local.reason
                )
            }
        }
        ConnectionError::ConnectionClosed(close) if is_tls_alert(close.error_code) => {
            "what answers there is not a Tickloom relay".into()
        }
        other => return passing(other),
    };
    Failure { cause, is_mismatch: true }
}

/// A failure that the next attempt may not meet.
fn passing(cause: impl ToString) -> Failure {
    Failure { cause: cause.to_string(), is_mismatch: false }
}
