//! Opens a relay's ports and folder, and starts its threads.

use std::io;
use std::net::{SocketAddr, TcpListener, UdpSocket};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, mpsc};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use mio::{Interest, Poll};
use tickloom_io::udp::Udp;

use super::Relay;
use crate::door::{self, Crew, Door, Ports};
use crate::identity::Identity;
use crate::mail::Mailbox;
use crate::shard::{Order, Shard};
use crate::shared::Shared;
use crate::store::{Archive, Folder};
use crate::transport::tuning;
use crate::{Config, Error, random, unix_time};

/// The system picks a port for UDP, and TCP may have it in use.
const PORT_TRIES: usize = 32;
/// Jobs for the archive, for each room that there can be.
const JOBS_PER_ROOM: usize = 4;
const CERTIFICATE_CHECK_GAP: Duration = Duration::from_secs(2);

pub(super) fn launch(config: Config) -> Result<Relay, Error> {
    config.validate()?;
    let folder = config.folder.as_deref().map(Folder::open).transpose()?.map(Arc::new);
    let (udp, tcp) = bind(config.listen, folder.as_deref())?;
    let address = udp.local_addr()?;
    let identity = Arc::new(Identity::new(&config, address, folder.clone())?);

    let poll = Poll::new()?;
    let udp = Udp::new(udp, poll.registry(), door::UDP)?;
    tcp.set_nonblocking(true)?;
    let mut listener = mio::net::TcpListener::from_std(tcp);
    poll.registry().register(&mut listener, door::TCP, Interest::READABLE)?;
    let endpoint = tuning::server(&identity, &reset_key(folder.as_deref())?);
    let survivors = folder.as_ref().map(|it| it.survivors(Duration::ZERO, config.limits.room));
    let survivors = survivors.transpose()?.unwrap_or_default();

    let (jobs, job_queue) = mpsc::sync_channel(JOBS_PER_ROOM * config.limits.rooms.min(16_384));
    let (finished, finished_queue) = mpsc::sync_channel(config.finished_kept);
    let shared = Arc::new(Shared {
        config,
        epoch: Instant::now(),
        identity,
        folder,
        metrics: Arc::default(),
        door: Mailbox::new(poll.registry())?,
        finished,
        jobs,
        is_draining: false.into(),
        has_stopped: false.into(),
        is_broken: false.into(),
    });
    // From here on, an error drops the relay, which ends the threads that have started.
    let mut relay = Relay {
        shared: shared.clone(),
        address,
        #[cfg(feature = "operations")]
        metrics_address: None,
        finished: Mutex::new(finished_queue),
        carriers: Vec::new(),
        services: Vec::new(),
    };

    let report_bytes = shared.config.limits.stored_report_bytes;
    let mut archive = Archive::new(shared.folder.clone(), shared.metrics.clone(), report_bytes);
    #[cfg(feature = "operations")]
    let cluster = relay.start_operations(&mut archive)?;
    #[cfg(not(feature = "operations"))]
    let cluster = None;
    relay.add_service("archive", move |_| {
        job_queue.iter().map_while(|job| job).for_each(|job| archive.perform(job));
    })?;
    relay.add_service("certificate", keep_certificate_fresh)?;

    let mut others = Vec::new();
    for _ in 1..shared.config.threads.get() {
        let poll = Poll::new()?;
        let mailbox = Arc::new(Mailbox::new(poll.registry())?);
        others.push((Shard::new(shared.clone(), poll, udp.clone())?, mailbox));
    }
    let mailboxes: Vec<_> = others.iter().map(|(_, mailbox)| mailbox.clone()).collect();
    let crew = Crew::new(Shard::new(shared.clone(), poll, udp.clone())?, mailboxes.clone());
    let door =
        Door::new(shared.clone(), Ports { udp, listener, endpoint }, crew, cluster, survivors);
    relay.carriers.push(spawn(&shared, "door", move |_| {
        let _stop_shards = StopShards(mailboxes);
        door.run();
    })?);
    for (shard, mailbox) in others {
        relay.carriers.push(spawn(&shared, "shard", move |_| shard.run(&mailbox))?);
    }
    Ok(relay)
}

/// Ends the shards even if the door panics before it has told them to.
struct StopShards(Vec<Arc<Mailbox<Order>>>);

impl Drop for StopShards {
    fn drop(&mut self) {
        if thread::panicking() {
            self.0.iter().for_each(|mailbox| _ = mailbox.post([Order::Stop]));
        }
    }
}

impl Relay {
    /// Runs `work` on a thread, which is unparked and joined once the relay has stopped.
    pub(super) fn add_service(
        &mut self,
        name: &str,
        work: impl FnOnce(&Shared) + Send + 'static,
    ) -> io::Result<()> {
        spawn(&self.shared, name, work).map(|thread| self.services.push(thread))
    }
}

fn spawn(
    shared: &Arc<Shared>,
    name: &str,
    work: impl FnOnce(&Shared) + Send + 'static,
) -> io::Result<JoinHandle<()>> {
    let shared = shared.clone();
    thread::Builder::new().name(format!("relay-{name}")).spawn(move || {
        if catch_unwind(AssertUnwindSafe(|| work(&shared))).is_err() {
            shared.is_broken.store(true, Relaxed);
        }
    })
}

fn bind(address: SocketAddr, folder: Option<&Folder>) -> Result<(UdpSocket, TcpListener), Error> {
    let bind_both = |port| {
        let udp = UdpSocket::bind((address.ip(), port))?;
        TcpListener::bind(udp.local_addr()?).map(|tcp| (udp, tcp))
    };
    let mut bound = Err(io::ErrorKind::AddrInUse.into());
    let former = || String::from_utf8(folder?.recall("port")?).ok()?.parse().ok();
    let ports = match address.port() {
        0 => former().into_iter().chain([0; PORT_TRIES]).collect(),
        port => vec![port],
    };
    for port in ports {
        bound = bound.or_else(|_| bind_both(port));
    }
    let (udp, tcp) = bound.map_err(|cause| Error::Listen { address, cause })?;
    if let Some(folder) = folder {
        folder.remember("port", udp.local_addr()?.port().to_string().as_bytes())?;
    }
    Ok((udp, tcp))
}

fn reset_key(folder: Option<&Folder>) -> Result<Vec<u8>, Error> {
    let fresh = random::<32>().to_vec();
    let Some(folder) = folder else { return Ok(fresh) };
    match folder.recall("reset-key").filter(|key| key.len() == fresh.len()) {
        Some(key) => Ok(key),
        None => folder.remember("reset-key", &fresh).map(|()| fresh),
    }
}

fn keep_certificate_fresh(shared: &Shared) {
    let mut last_error = None;
    while !shared.has_stopped() {
        thread::park_timeout(CERTIFICATE_CHECK_GAP);
        let outcome = shared.identity.refresh(unix_time(), shared.metrics.rooms.get() == 0);
        let error = outcome.as_ref().err().map(Error::to_string);
        match outcome {
            Ok(true) => tracing::warn!(url = shared.identity.url(), "the certificate has changed"),
            Err(cause) if error != last_error => {
                tracing::error!(%cause, "the old certificate stays in use");
            }
            Ok(false) | Err(_) => {}
        }
        last_error = error;
    }
}
