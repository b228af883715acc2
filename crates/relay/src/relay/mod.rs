//! A running relay, as its owner sees it.

mod check;
mod launch;
#[cfg(feature = "operations")]
mod services;
mod sockets;
mod threads;

use std::net::SocketAddr;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use launch::Launched;

use crate::finished::SettledMatch;
use crate::mailbox::ToAcceptor;
use crate::{Config, Error, FinishedMatch, lock};

/// A relay on threads of its own. Dropping it stops it.
pub struct Relay(Launched);

impl Relay {
    /// Starts a relay. Clients can connect as soon as this returns.
    pub fn start(config: Config) -> Result<Self, Error> {
        launch::launch(config).map(Self)
    }

    /// Finds what would keep a relay from starting with these settings, and starts none. It passes
    /// a port or a folder that is in use, as by the relay that this one is to replace.
    pub fn check(config: &Config) -> Result<(), Error> {
        check::start(config)
    }

    /// Takes the keys and the certificate of `config`, with what tokens must claim and where the
    /// webhook is. Its other settings need a restart. Matches go on, and their players stay.
    ///
    /// After an error nothing has changed. It is one to gain or lose tokens, a referee secret, a
    /// webhook or a certificate's files altogether.
    pub fn reload(&self, config: &Config) -> Result<(), Error> {
        let shared = &self.0.shared;
        check::reload(&shared.config, config)?;
        config.certificate.iter().try_for_each(|files| shared.identity.replace_files(files))?;
        shared.keyring.replace(config);
        Ok(())
    }

    /// All that a client needs to connect. If the relay signs its own certificate, the URL changes
    /// when that is renewed, after 11 to 13 days.
    pub fn url(&self) -> String {
        self.0.shared.identity.url()
    }

    /// The URL for a referee. It holds the [referee secret](Config::referee_secret), if there is one.
    pub fn referee_url(&self) -> String {
        let url = self.url();
        let Some(secret) = &self.0.shared.keyring.current().referee_secret else { return url };
        let separator = if url.contains('?') { '&' } else { '?' };
        format!("{url}{separator}token={}", String::from_utf8_lossy(&secret.0))
    }

    /// The address that it listens on, for UDP and TCP.
    pub fn local_addr(&self) -> SocketAddr {
        self.0.address
    }

    /// The address that serves the [metrics](crate::Operations::metrics).
    #[cfg(feature = "operations")]
    pub fn metrics_addr(&self) -> Option<SocketAddr> {
        self.0.metrics_address
    }

    /// The address that takes a [backend's commands](crate::Operations::api).
    #[cfg(feature = "operations")]
    pub fn api_addr(&self) -> Option<SocketAddr> {
        self.0.api_address
    }

    /// How many referees wait for a dispute.
    pub fn standby_referees(&self) -> usize {
        self.0.shared.metrics.standby_referees.get() as usize
    }

    /// Waits up to `timeout` for a match to end and for its last client to leave.
    pub fn next_finished(&self, timeout: Duration) -> Option<FinishedMatch> {
        lock(&self.0.finished).recv_timeout(timeout).ok()?.read()
    }

    /// Whether all its threads run. A relay that is not healthy should be dropped and started again.
    pub fn is_healthy(&self) -> bool {
        self.0.shared.is_healthy()
    }

    /// Opens no more rooms. Running matches go on, and lobbies have 5 s to fill.
    pub fn drain(&self) {
        self.0.shared.is_draining.store(true, Relaxed);
        self.0.shared.acceptor.post([ToAcceptor::Drain]);
    }

    /// How many rooms still have a match to play or a client to tell of its end.
    pub fn active_rooms(&self) -> usize {
        self.0.shared.metrics.active_rooms.get() as usize
    }

    /// Stops the relay, as dropping it does, and returns the finished matches that were not taken.
    ///
    /// A running match is left in the [folder](Config::folder) for the next relay to resume. Without
    /// a folder it ends as abandoned.
    pub fn stop(self) -> Vec<FinishedMatch> {
        let Launched { threads, finished, .. } = self.0;
        drop(threads);
        lock(&finished).try_iter().filter_map(SettledMatch::read).collect()
    }
}

impl std::fmt::Debug for Relay {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_struct("Relay").field("url", &self.url()).finish_non_exhaustive()
    }
}
