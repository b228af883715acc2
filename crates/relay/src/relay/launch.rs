//! Opens a relay's ports and folder, and starts its threads.

use std::io;
use std::net::{SocketAddr, TcpListener, UdpSocket};
use std::sync::mpsc::{self, Receiver};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::{Duration, Instant};

use mio::Poll;
use tickloom_io::udp::{Sender, Udp};

#[cfg(feature = "operations")]
use super::services;
use super::sockets;
use super::threads::Threads;
use crate::acceptor::{Acceptor, QuicListener, Shards, WebSocketListener};
use crate::finished::SettledMatch;
use crate::identity::Identity;
use crate::mailbox::Mailbox;
use crate::shard::{Reader, Shard, ToShard};
use crate::shared::Shared;
use crate::slots::{LOCAL_SHARD, UDP};
use crate::store::{Archive, Folder, JournalWriter};
use crate::transport::Endpoints;
use crate::{Config, Error, random, unix_time};

/// The system picks a port for UDP, and TCP may have it in use.
const PORT_TRIES: usize = 32;
/// Jobs for the archive, for each room that there can be.
const JOBS_PER_ROOM: usize = 4;
const CERTIFICATE_CHECK_GAP: Duration = Duration::from_secs(2);

/// A relay that has started.
pub(super) struct Launched {
    /// It comes first, so that the threads end while all the rest is still there.
    pub(super) threads: Threads,
    pub(super) shared: Arc<Shared>,
    pub(super) address: SocketAddr,
    #[cfg(feature = "operations")]
    pub(super) metrics_address: Option<SocketAddr>,
    #[cfg(feature = "operations")]
    pub(super) api_address: Option<SocketAddr>,
    pub(super) finished: Mutex<Receiver<SettledMatch>>,
}

pub(super) fn launch(config: Config) -> Result<Launched, Error> {
    config.validate()?;
    let folder = config.folder.as_deref().map(Folder::open).transpose()?.map(Arc::new);
    let (udp, tcp) = bind(config.listen, folder.as_deref())?;
    let address = udp.local_addr()?;
    let identity = Arc::new(Identity::new(&config, address, folder.clone())?);

    let sockets = sockets::spread(udp, config.threads.get().min(Endpoints::MAX))?;
    let endpoints = Endpoints::new(sockets.len(), &identity, &reset_key(folder.as_deref())?);
    let poll = Poll::new()?;
    let restored = folder.as_ref().map(|it| it.restore_matches(Duration::ZERO, config.limits.room));
    let restored = restored.transpose()?.unwrap_or_default();

    let (jobs, job_queue) = mpsc::sync_channel(JOBS_PER_ROOM * config.limits.rooms.min(16_384));
    let (finished, finished_queue) = mpsc::sync_channel(config.finished_kept);
    let shared = Arc::new(Shared {
        keyring: crate::keyring::Keyring::new(&config),
        config,
        epoch: Instant::now(),
        identity,
        endpoints,
        folder,
        metrics: Arc::default(),
        acceptor: Mailbox::new(poll.registry())?,
        finished,
        jobs,
        is_draining: false.into(),
        has_stopped: false.into(),
        is_broken: false.into(),
    });
    let websockets = WebSocketListener::new(tcp, poll.registry(), &shared)?;
    // From here on, an error drops `threads`, which ends those that have started.
    let mut threads = Threads::new(shared.clone());

    let report_bytes = shared.config.limits.stored_report_bytes;
    let mut archive = Archive::new(shared.folder.clone(), shared.metrics.clone(), report_bytes);
    #[cfg(feature = "operations")]
    let (metrics_address, api_address, cluster) = {
        use crate::operations::http::Routes;
        let crate::Operations { metrics, api, .. } = shared.config.operations;
        let metrics = services::start_http(metrics, Routes::Monitoring, &shared, &mut threads)?;
        let api = services::start_http(api, Routes::Api, &shared, &mut threads)?;
        services::start_results(&shared, &mut threads, &mut archive)?;
        (metrics, api, services::start_cluster(&shared, &mut threads)?)
    };
    #[cfg(not(feature = "operations"))]
    let cluster = None;
    threads.add_service("archive", move |_| archive.run(&job_queue))?;
    threads.add_service("certificate", keep_certificate_fresh)?;

    let mut polls = vec![poll];
    let mut mailboxes = Vec::new();
    for number in 1..shared.config.threads.get() {
        polls.push(Poll::new()?);
        mailboxes.push(Arc::new(Mailbox::new(polls[number].registry())?));
    }
    let register = |(socket, poll): (_, &Poll)| Udp::new(socket)?.register(poll.registry(), UDP);
    let sockets: Vec<_> =
        sockets.into_iter().zip(&polls).map(register).collect::<Result<_, _>>()?;
    let make = |(number, poll)| make_shard(&shared, number, poll, &sockets, &mailboxes);
    let mut remotes: Vec<_> = polls.into_iter().enumerate().map(make).collect::<Result<_, _>>()?;
    let shards = Shards::new(remotes.remove(LOCAL_SHARD), mailboxes.clone());
    let remotes = remotes.into_iter().zip(mailboxes.clone());

    let quic = QuicListener::new(sockets[LOCAL_SHARD].clone(), shared.clone());
    let mut acceptor = Acceptor::new(shared.clone(), quic, websockets, shards, cluster);
    restored.into_iter().for_each(|restored| acceptor.restore(restored));
    threads.add_event_loop("acceptor", move || {
        let _stop_shards = StopShards(mailboxes);
        acceptor.run();
    })?;
    for (shard, mailbox) in remotes {
        threads.add_event_loop("shard", move || shard.run(&mailbox))?;
    }
    Ok(Launched {
        threads,
        shared,
        address,
        #[cfg(feature = "operations")]
        metrics_address,
        #[cfg(feature = "operations")]
        api_address,
        finished: Mutex::new(finished_queue),
    })
}

/// A shard with no socket of its own sends on another's. `mailboxes` are those from shard 1 on.
fn make_shard(
    shared: &Arc<Shared>,
    number: usize,
    poll: Poll,
    sockets: &[Arc<Udp>],
    mailboxes: &[Arc<Mailbox<ToShard>>],
) -> io::Result<Shard> {
    let reader = sockets.get(number).map(|udp| Reader::new(number, udp.clone(), mailboxes));
    let sender = Sender::new(sockets[number % sockets.len()].clone());
    let waker = number.checked_sub(1).map_or(shared.acceptor.waker(), |it| mailboxes[it].waker());
    let write_time = shared.config.limits.write_time;
    let writer = shared.folder.as_ref().map(|_| JournalWriter::start(write_time, waker));
    Ok(Shard::new(shared.clone(), number, poll, (reader, sender), writer.transpose()?))
}

/// Ends the shards even if the acceptor panics before it has told them to.
struct StopShards(Vec<Arc<Mailbox<ToShard>>>);

impl Drop for StopShards {
    fn drop(&mut self) {
        if thread::panicking() {
            self.0.iter().for_each(|mailbox| _ = mailbox.post([ToShard::Stop]));
        }
    }
}

fn bind(address: SocketAddr, folder: Option<&Folder>) -> Result<(UdpSocket, TcpListener), Error> {
    let bind_both = |port| {
        let udp = UdpSocket::bind((address.ip(), port))?;
        TcpListener::bind(udp.local_addr()?).map(|tcp| (udp, tcp))
    };
    let mut bound = Err(io::ErrorKind::AddrInUse.into());
    let former = || folder?.recall("port", |it| str::from_utf8(it).ok()?.trim().parse().ok());
    let ports = match address.port() {
        0 => former().into_iter().chain([0; PORT_TRIES]).collect(),
        port => vec![port],
    };
    for port in ports {
        bound = bound.or_else(|_| bind_both(port));
    }
    let (udp, tcp) = bound.map_err(|cause| Error::Listen { address, cause })?;
    if let Some(folder) = folder {
        folder.write_private("port", udp.local_addr()?.port().to_string().as_bytes())?;
    }
    Ok((udp, tcp))
}

fn reset_key(folder: Option<&Folder>) -> Result<Vec<u8>, Error> {
    let fresh = random::<32>().to_vec();
    let Some(folder) = folder else { return Ok(fresh) };
    match folder.recall("reset-key", |key| (key.len() == fresh.len()).then(|| key.to_vec())) {
        Some(key) => Ok(key),
        None => folder.write_private("reset-key", &fresh).map(|()| fresh),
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
