//! Posts each result to the operator's backend, signed, until that takes it.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, SyncSender};
use std::time::{Duration, Instant};

use data_encoding::{BASE64, BASE64_NOPAD};
use ring::hmac;

use crate::metrics::Metrics;
use crate::shared::Shared;
use crate::store::Folder;
use crate::{Key, Webhook, identity, unix_time};

/// The most results that wait in memory, at each of two stages.
const MAX_WAITING: usize = 8_192;
const REQUEST_TIME: Duration = Duration::from_secs(10);
/// The gap doubles from 1 s to 512 s, so the tries span about two hours.
const TRIES: u32 = 24;
const MAX_DOUBLINGS: u32 = 9;
/// How long a relay that stops goes on with the results that are due.
const LAST_ROUND: Duration = Duration::from_secs(5);
/// The folder keeps a result in a private file, named by its id and this, until it is delivered.
const UNSENT: &str = ".unsent";

pub(crate) fn start(shared: &Shared) -> (Deliveries, Worker) {
    let (sender, arrivals) = mpsc::sync_channel(MAX_WAITING);
    let tls = ureq::tls::TlsConfig::builder()
        .unversioned_rustls_crypto_provider(Arc::new(identity::client_provider()));
    let agent = ureq::Agent::config_builder()
        .tls_config(tls.build())
        .timeout_global(Some(REQUEST_TIME))
        .http_status_as_error(false)
        .max_redirects(0)
        .proxy(None);
    let agent = agent.build().into();
    let worker = Worker { agent, arrivals, due: BTreeMap::new() };
    let (folder, metrics) = (shared.folder.clone(), shared.metrics.clone());
    let deliveries = Deliveries { sender, folder, metrics };
    deliveries.add_unsent();
    (deliveries, worker)
}

/// The way to the worker, which ends once this is dropped.
pub(crate) struct Deliveries {
    sender: SyncSender<(String, String)>,
    folder: Option<Arc<Folder>>,
    metrics: Arc<Metrics>,
}

impl Deliveries {
    pub(crate) fn add(&self, id: String, result: String) {
        let store =
            |folder: &Arc<Folder>| folder.write_private(&(id.clone() + UNSENT), result.as_ref());
        if let Some(Err(cause)) = self.folder.as_ref().map(store) {
            tracing::error!(%id, %cause, "a result will not be posted after a restart");
        }
        self.queue(id, result);
    }

    fn add_unsent(&self) {
        let Some(folder) = &self.folder else { return };
        for name in folder.private_names() {
            if let Some(id) = name.strip_suffix(UNSENT)
                && let Some(Ok(result)) = folder.read_private(&name).map(String::from_utf8)
            {
                self.queue(id.into(), result);
            }
        }
    }

    fn queue(&self, id: String, result: String) {
        if self.sender.try_send((id.clone(), result)).is_err() {
            self.metrics.webhook_failures.add(1);
            tracing::error!(%id, "too many results wait for the webhook");
        }
    }
}

pub(crate) struct Worker {
    agent: ureq::Agent,
    arrivals: Receiver<(String, String)>,
    /// Each result with the tries that it has had, by when it is next due and its id.
    due: BTreeMap<(Instant, String), (String, u32)>,
}

impl Worker {
    pub(crate) fn run(mut self, shared: &Shared) {
        let mut stop_at = None;
        loop {
            let now = Instant::now();
            if shared.has_stopped() && now >= *stop_at.get_or_insert(now + LAST_ROUND) {
                return;
            }
            let is_open = self.take_arrival(now);
            let first = self.due.first_entry().filter(|first| first.key().0 <= Instant::now());
            match first.map(|first| first.remove_entry()) {
                Some(((_, id), (result, tries))) => self.attempt(id, result, tries, shared),
                None if is_open => {}
                None => return,
            }
        }
    }

    /// Waits for a new result until an old one is due. Returns whether more can come.
    fn take_arrival(&mut self, now: Instant) -> bool {
        let next = self.due.keys().next().map(|(due, _)| due.saturating_duration_since(now));
        let wait = next.unwrap_or(Duration::MAX).min(Duration::from_secs(1));
        if self.due.len() >= MAX_WAITING {
            std::thread::sleep(wait);
            return true;
        }
        let arrival = self.arrivals.recv_timeout(wait);
        let is_open = arrival != Err(RecvTimeoutError::Disconnected);
        self.due.extend(arrival.map(|(id, result)| ((now, id), (result, 0))));
        is_open
    }

    fn attempt(&mut self, id: String, result: String, tries: u32, shared: &Shared) {
        let Some(webhook) = &shared.keyring.current().webhook else { return };
        let Err(cause) = self.post(webhook, &id, &result) else {
            return shared
                .folder
                .iter()
                .for_each(|folder| folder.remove_private(&(id.clone() + UNSENT)));
        };
        shared.metrics.webhook_failures.add(1);
        if tries + 1 == TRIES {
            return tracing::error!(%id, %cause, "gave up on the webhook until the next start");
        }
        tracing::warn!(%id, %cause, "the webhook failed, and will be tried again");
        let gap = Duration::from_secs(1 << tries.min(MAX_DOUBLINGS));
        self.due.insert((Instant::now() + gap, id), (result, tries + 1));
    }

    fn post(&self, webhook: &Webhook, id: &str, result: &str) -> Result<(), String> {
        let time = unix_time().as_secs();
        let response = (self.agent.post(&webhook.url))
            .content_type("application/json")
            .header("webhook-id", id)
            .header("webhook-timestamp", time)
            .header("webhook-signature", signatures(&webhook.key, &format!("{id}.{time}.{result}")))
            .send(result);
        match response.map(|response| response.status()) {
            Ok(status) if status.is_success() => Ok(()),
            Ok(status) => Err(format!("it answered {status}")),
            // This error quotes the URL.
            Err(ureq::Error::BadUri(_)) => Err("its URL cannot be used".into()),
            Err(error) => Err(error.to_string()),
        }
    }
}

/// One signature by the key's own bytes and, for a secret in the form of Standard Webhooks, another
/// by the bytes that it encodes.
fn signatures(key: &Key, content: &str) -> String {
    let encoded = str::from_utf8(&key.0).ok().and_then(|text| text.strip_prefix("whsec_"));
    let decoded =
        encoded.and_then(|it| BASE64_NOPAD.decode(it.trim_end_matches('=').as_bytes()).ok());
    let sign = |key: &Vec<u8>| {
        let tag = hmac::sign(&hmac::Key::new(hmac::HMAC_SHA256, key), content.as_bytes());
        format!("v1,{}", BASE64.encode(tag.as_ref()))
    };
    [&key.0].into_iter().chain(&decoded).map(sign).collect::<Vec<_>>().join(" ")
}
