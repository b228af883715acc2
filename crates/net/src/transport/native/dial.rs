//! The life of one connection, on the background thread: attempts, datagrams, and hanging up.

use std::io;
use std::net::SocketAddr;
use std::time::Duration;

use tokio::sync::mpsc::Sender;
use tokio::task::JoinSet;
use tokio::time::{MissedTickBehavior, interval, timeout};

use super::addresses;
use super::shaped_socket::PacketLink;
use crate::RelayUrl;
use crate::transport::Failure;
use crate::transport::inbox::Inbox;

/// How often a fresh attempt starts. A handshake's own retries back off too far to notice soon that
/// a network is back.
const ATTEMPT_INTERVAL: Duration = Duration::from_millis(1_500);
/// How long an attempt lives beside newer ones, so that a slow link gets through as well.
const ATTEMPT_TIME: Duration = Duration::from_secs(6);

/// A connection of some kind, as the background thread holds it.
pub(super) trait Protocol: Sized + Send + 'static {
    /// What all attempts share.
    type Config: Clone + Send + Sync;
    type Line: Line;

    /// Whether its packets go over the link that it is configured with.
    const USES_UDP: bool;

    fn configure(url: &RelayUrl, link: PacketLink) -> Self::Config;

    fn handshake(
        address: SocketAddr,
        url: RelayUrl,
        config: Self::Config,
    ) -> impl Future<Output = Result<Self, Failure>> + Send + 'static;

    fn line(&self) -> Self::Line;

    /// Moves datagrams until the connection is lost. It may be cancelled.
    fn carry(&mut self, inbox: &Inbox) -> impl Future<Output = ()> + Send;

    /// Ends the connection, after what was sent has left.
    fn hang_up(self) -> impl Future<Output = ()> + Send;
}

/// The game's handle on a connection.
pub(super) trait Line: Send + Sync + 'static {
    fn send(&self, datagram: &[u8]);

    fn rebind(&self) -> io::Result<()> {
        Ok(())
    }
}

pub(super) enum Signal<L> {
    Connected(L, Inbox),
    AttemptFailed(Failure),
}

/// Connects and passes datagrams on, until the connection is lost or nobody listens any more.
pub(super) async fn serve<P: Protocol>(
    url: RelayUrl,
    link: PacketLink,
    inbox: Inbox,
    signals: Sender<Signal<P::Line>>,
) {
    let mut connection = tokio::select! {
        connection = keep_trying::<P>(&url, link, &signals) => connection,
        () = signals.closed() => return,
    };
    let _ = signals.send(Signal::Connected(connection.line(), inbox.clone())).await;
    tokio::select! {
        () = connection.carry(&inbox) => {}
        () = signals.closed() => connection.hang_up().await,
    }
}

async fn keep_trying<P: Protocol>(
    url: &RelayUrl,
    link: PacketLink,
    signals: &Sender<Signal<P::Line>>,
) -> P {
    let config = P::configure(url, link);
    let mut attempts = JoinSet::new();
    let mut next_attempt = interval(ATTEMPT_INTERVAL);
    next_attempt.set_missed_tick_behavior(MissedTickBehavior::Delay);
    loop {
        tokio::select! {
            _ = next_attempt.tick() => {
                attempts.spawn(timeout(ATTEMPT_TIME, attempt::<P>(url.clone(), config.clone())));
            }
            Some(Ok(Ok(outcome))) = attempts.join_next() => match outcome {
                Ok(connection) => return connection,
                Err(failure) => {
                    let _ = signals.try_send(Signal::AttemptFailed(failure));
                }
            },
        }
    }
}

/// Looks the host up afresh, since the network may be another by now, and races its addresses.
async fn attempt<P: Protocol>(url: RelayUrl, config: P::Config) -> Result<P, Failure> {
    let found = addresses::look_up(url.host.clone(), url.port).await;
    let found =
        found.map_err(|error| Failure::passing(format!("its name is unknown ({error})")))?;
    addresses::race(found, |address| P::handshake(address, url.clone(), config.clone())).await
}
