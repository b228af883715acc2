//! What all of a relay's threads can reach.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::mpsc::SyncSender;
use std::time::Instant;

use crate::Config;
use crate::finished::SettledMatch;
use crate::identity::Identity;
use crate::keyring::Keyring;
use crate::mailbox::{Mailbox, ToAcceptor};
use crate::metrics::Metrics;
use crate::store::{Folder, Job};
use crate::transport::Endpoints;

pub(crate) struct Shared {
    /// The settings that it was started with. Keys can change, so they are read from `keyring`.
    pub(crate) config: Config,
    pub(crate) keyring: Keyring,
    /// The zero of the rooms' clock.
    pub(crate) epoch: Instant,
    pub(crate) identity: Arc<Identity>,
    pub(crate) endpoints: Endpoints,
    pub(crate) folder: Option<Arc<Folder>>,
    pub(crate) metrics: Arc<Metrics>,
    pub(crate) acceptor: Mailbox<ToAcceptor>,
    pub(crate) finished: SyncSender<SettledMatch>,
    pub(crate) jobs: SyncSender<Option<Job>>,
    pub(crate) is_draining: AtomicBool,
    /// The event loops have ended, so the services can.
    pub(crate) has_stopped: AtomicBool,
    /// A thread has panicked.
    pub(crate) is_broken: AtomicBool,
}

impl Shared {
    pub(crate) fn archive(&self, job: Job) {
        if self.jobs.try_send(Some(job)).is_err() {
            self.metrics.storage_failures.add(1);
            tracing::error!("the disk is too far behind, and a match's files are not stored");
        }
    }

    #[cfg(feature = "operations")]
    pub(crate) fn is_draining(&self) -> bool {
        self.is_draining.load(Relaxed)
    }

    pub(crate) fn has_stopped(&self) -> bool {
        self.has_stopped.load(Relaxed)
    }

    pub(crate) fn is_healthy(&self) -> bool {
        !self.is_broken.load(Relaxed)
    }
}
