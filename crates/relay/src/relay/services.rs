//! Starts the threads of a server's operations.

use std::net::TcpListener;
use std::sync::mpsc;

use super::Relay;
use crate::cluster::Cluster;
use crate::operations::{Publisher, cluster, http};
use crate::store::Archive;
use crate::{Error, Operations};

impl Relay {
    pub(super) fn start_operations(
        &mut self,
        archive: &mut Archive,
    ) -> Result<Option<Cluster>, Error> {
        let shared = self.shared.clone();
        let Operations { webhook, metrics, redis, .. } = &shared.config.operations;
        if let Some(address) = *metrics {
            let listener =
                TcpListener::bind(address).map_err(|cause| Error::Listen { address, cause })?;
            listener.set_nonblocking(true)?;
            self.metrics_address = Some(listener.local_addr()?);
            self.add_service("http", move |shared| http::serve(&listener, shared))?;
        }
        let (deliveries, courier) = webhook.as_ref().map(|it| it.start(&shared)).unzip();
        let publisher = Publisher { folder: shared.folder.clone(), webhook: deliveries };
        archive.publish = Some(Box::new(move |finished| publisher.publish(finished)));
        if let Some(courier) = courier {
            self.add_service("webhook", move |shared| courier.run(shared))?;
        }
        let Some(url) = redis else { return Ok(None) };
        let (client, (asker, questions)) = (cluster::client(url, &shared.config)?, mpsc::channel());
        self.add_service("cluster", move |shared| cluster::run(shared, &client, &questions))?;
        Ok(Some(Cluster(asker)))
    }
}
