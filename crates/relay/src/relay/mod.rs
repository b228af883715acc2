//! A running relay, as its owner sees it.

mod launch;
#[cfg(feature = "operations")]
mod services;

use std::net::SocketAddr;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::mpsc::Receiver;
use std::sync::{Arc, Mutex};
use std::thread::JoinHandle;
use std::time::Duration;

use crate::mail::Notice;
use crate::shared::Shared;
use crate::{Config, Error, FinishedMatch, lock};

/// A relay on threads of its own. Dropping it stops it.
pub struct Relay {
    shared: Arc<Shared>,
    address: SocketAddr,
    #[cfg(feature = "operations")]
    metrics_address: Option<SocketAddr>,
    finished: Mutex<Receiver<FinishedMatch>>,
    /// The door and the other shards.
    carriers: Vec<JoinHandle<()>>,
    /// These outlive the carriers, whose last work they finish.
    services: Vec<JoinHandle<()>>,
}

impl Relay {
    /// Starts a relay. Clients can connect as soon as this returns.
    pub fn start(config: Config) -> Result<Self, Error> {
        launch::launch(config)
    }

    /// All that a client needs to connect. If the relay signs its own certificate, the URL changes
    /// when that is renewed, after 11 to 13 days.
    pub fn url(&self) -> String {
        self.shared.identity.url()
    }

    /// The URL for a referee. It holds the [referee secret](Config::referee_secret), if there is one.
    pub fn referee_url(&self) -> String {
        let url = self.url();
        let Some(secret) = &self.shared.config.referee_secret else { return url };
        let separator = if url.contains('?') { '&' } else { '?' };
        format!("{url}{separator}token={}", String::from_utf8_lossy(&secret.0))
    }

    /// The address that it listens on, for UDP and TCP.
    pub fn local_addr(&self) -> SocketAddr {
        self.address
    }

    /// The address that serves the [metrics](crate::Operations::metrics).
    #[cfg(feature = "operations")]
    pub fn metrics_addr(&self) -> Option<SocketAddr> {
        self.metrics_address
    }

    /// How many referees wait for a case.
    pub fn standby_referees(&self) -> usize {
        self.shared.metrics.standby_referees.get() as usize
    }

    /// Waits up to `timeout` for a match to end and for its last client to leave.
    pub fn next_finished(&self, timeout: Duration) -> Option<FinishedMatch> {
        lock(&self.finished).recv_timeout(timeout).ok()
    }

    /// Whether all its threads run. A relay that is not healthy should be dropped and started again.
    pub fn is_healthy(&self) -> bool {
        self.shared.is_healthy()
    }

    /// Opens no more rooms. Running matches go on, and lobbies have 5 s to fill.
    pub fn drain(&self) {
        self.shared.is_draining.store(true, Relaxed);
        self.shared.door.post([Notice::Drain]);
    }

    /// How many rooms still have a match to play or a client to tell of its end.
    pub fn active_rooms(&self) -> usize {
        self.shared.metrics.active_rooms.get() as usize
    }

    /// Stops the relay, as dropping it does, and returns the finished matches that were not taken.
    ///
    /// A running match is left in the [folder](Config::folder) for the next relay to resume. Without
    /// a folder it ends as abandoned.
    pub fn stop(mut self) -> Vec<FinishedMatch> {
        self.halt();
        lock(&self.finished).try_iter().collect()
    }

    fn halt(&mut self) {
        self.shared.door.post([Notice::Stop]);
        // A thread's panic has been printed already.
        self.carriers.drain(..).for_each(|thread| _ = thread.join());
        _ = self.shared.jobs.send(None);
        self.shared.has_stopped.store(true, Relaxed);
        self.services.iter().for_each(|service| service.thread().unpark());
        self.services.drain(..).for_each(|thread| _ = thread.join());
    }
}

impl Drop for Relay {
    fn drop(&mut self) {
        self.halt();
    }
}

impl std::fmt::Debug for Relay {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_struct("Relay").field("url", &self.url()).finish_non_exhaustive()
    }
}
