//! Starts the threads of a server's operations.

use std::net::{SocketAddr, TcpListener};
use std::sync::{Arc, mpsc};

use super::threads::Threads;
use crate::Error;
use crate::cluster::Cluster;
use crate::operations::{Publisher, cluster, http, webhook};
use crate::shared::Shared;
use crate::store::Archive;

/// Serves `routes` on `address`, if there is one. Returns that, with the port that it has got.
pub(super) fn start_http(
    address: Option<SocketAddr>,
    routes: http::Routes,
    shared: &Arc<Shared>,
    threads: &mut Threads,
) -> Result<Option<SocketAddr>, Error> {
    let Some(address) = address else { return Ok(None) };
    let listener = TcpListener::bind(address).map_err(|cause| Error::Listen { address, cause })?;
    let address = listener.local_addr()?;
    let server = http::Server::new(listener, routes, shared.clone())?;
    threads.add_service("http", move |_| server.run())?;
    Ok(Some(address))
}

/// Has `archive` store each match's result, and post it to the webhook if there is one.
pub(super) fn start_results(
    shared: &Shared,
    threads: &mut Threads,
    archive: &mut Archive,
) -> Result<(), Error> {
    let webhook = shared.config.operations.webhook.as_ref();
    let (deliveries, worker) = webhook.map(|_| webhook::start(shared)).unzip();
    let publisher = Publisher { folder: shared.folder.clone(), webhook: deliveries };
    archive.publish = Some(Box::new(move |finished| publisher.publish(finished)));
    if let Some(worker) = worker {
        threads.add_service("webhook", move |shared| worker.run(shared))?;
    }
    Ok(())
}

pub(super) fn start_cluster(
    shared: &Shared,
    threads: &mut Threads,
) -> Result<Option<Cluster>, Error> {
    let Some(url) = &shared.config.operations.redis else { return Ok(None) };
    let (client, (sender, inbox)) = (cluster::client(url)?, mpsc::channel());
    threads.add_service("cluster", move |shared| cluster::run(shared, &client, &inbox))?;
    Ok(Some(Cluster(sender)))
}
