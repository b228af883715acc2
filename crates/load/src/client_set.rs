//! Clients on real connections, which follow redirects and come back after a loss.

use std::collections::HashMap;
use std::io;
use std::time::Duration;

use tickloom_io::Table;
use tickloom_protocol::wire::Farewell;

use crate::client::Client;
use crate::endpoint::{ConnectionEvent, Endpoint, Handle};
use crate::error::LoadError;
use crate::target::Target;

/// After this much silence a client tries a new connection.
const SILENCE: Duration = Duration::from_secs(5);
const REDIAL_GAP: Duration = Duration::from_millis(250);
/// How often a client looks whether its handshake is done.
const HANDSHAKE_CHECK: Duration = Duration::from_millis(5);

/// Any number of clients, numbered from 0 as they are added.
pub struct ClientSet {
    endpoint: Endpoint,
    entries: Table<Entry>,
    owners: HashMap<Handle, usize>,
    /// The URLs that have been named, each with its index in `targets`.
    urls: HashMap<String, usize>,
    targets: Vec<Target>,
    /// How many connections were begun.
    pub dials: u64,
}

struct Entry {
    client: Client,
    target: usize,
    handle: Option<Handle>,
    /// When it may next connect.
    dial_at: Duration,
}

impl ClientSet {
    /// An empty set for relays like the one at `url`, on a path of `round_trip`.
    pub fn new(url: &str, round_trip: Duration) -> Result<Self, LoadError> {
        let endpoint = Endpoint::new(&Target::new(url)?, round_trip);
        Ok(Self {
            endpoint: endpoint
                .map_err(|cause| LoadError(format!("cannot open a socket: {cause}")))?,
            entries: Table::default(),
            owners: HashMap::new(),
            urls: HashMap::new(),
            targets: Vec::new(),
            dials: 0,
        })
    }

    /// The time on the clients' clock.
    pub fn now(&self) -> Duration {
        self.endpoint.now()
    }

    /// Sends a client to the relay at `url`, and returns its number.
    pub fn add(&mut self, url: &str, client: Client) -> Result<usize, LoadError> {
        let (index, target) = (self.entries.len(), self.target(url)?);
        let entry = Entry { client, target, handle: None, dial_at: Duration::ZERO };
        self.entries.insert(index, Box::new(entry));
        Ok(index)
    }

    fn target(&mut self, url: &str) -> Result<usize, LoadError> {
        if !self.urls.contains_key(url) {
            self.targets.push(Target::new(url)?);
            self.urls.insert(url.into(), self.targets.len() - 1);
        }
        Ok(self.urls[url])
    }

    /// Every client, in order.
    pub fn iter(&self) -> impl Iterator<Item = &Client> + Clone {
        (0..self.entries.len()).map(|index| &self[index])
    }

    /// Drops a client's connection. It makes a new one, unless the relay has said farewell.
    pub fn disconnect(&mut self, index: usize) {
        if let Some(handle) = self.entries.touch(index).and_then(|entry| entry.handle.take()) {
            self.owners.remove(&handle);
            self.endpoint.close(handle);
        }
    }

    /// Moves a client's connection to another port, where alone it then hears.
    pub fn migrate(&mut self, index: usize) -> io::Result<()> {
        let handle = self.entries.get(index).and_then(|entry| entry.handle);
        handle.map_or(Ok(()), |handle| self.endpoint.migrate(handle))
    }

    /// Sends what is due, waits a millisecond, and reads. `on_command` sees each command that
    /// reaches another client, with the time.
    pub fn turn(&mut self, mut on_command: impl FnMut(Duration, &[u8])) {
        let (now, mut datagram) = (self.now(), Vec::new());
        while let Some(index) = self.entries.timers.pop(now) {
            self.entries.touch(index);
        }
        while let Some(index) = self.entries.pop_touched() {
            if let Some(due) = self.run(now, index, &mut datagram) {
                self.entries.timers.arm(index, now, due);
            }
        }
        self.endpoint.flush();
        self.endpoint.receive(|now, handle, event| {
            let owner = self.owners.get(&handle).and_then(|&index| self.entries.touch(index));
            let Some(entry) = owner else { return };
            if let ConnectionEvent::Datagram(datagram) = event {
                entry.client.handle_datagram(now, datagram, &mut |bytes| on_command(now, bytes));
            } else {
                entry.handle = None;
                self.owners.remove(&handle);
            }
        });
    }

    /// Returns when the client is next due, unless it has finished.
    fn run(&mut self, now: Duration, index: usize, datagram: &mut Vec<u8>) -> Option<Duration> {
        let entry = self.entries.get_mut(index)?;
        let is_silent = now >= entry.client.heard_at() + SILENCE;
        if entry.handle.is_some() && (is_silent || entry.client.farewell.is_some()) {
            self.disconnect(index);
            return None;
        }
        let Some(handle) = entry.handle else { return self.dial(now, index) };
        if !self.endpoint.is_open(handle) {
            return Some(now + HANDSHAKE_CHECK);
        }
        while entry.client.poll_transmit(now, datagram) {
            self.endpoint.send(handle, datagram);
        }
        Some(entry.client.due_at())
    }

    fn dial(&mut self, now: Duration, index: usize) -> Option<Duration> {
        let entry = self.entries.get(index)?;
        let (mut target, mut room) = (entry.target, entry.client.hello.room.clone());
        match entry.client.farewell.clone() {
            Some(Farewell::Redirect { url, room: named, .. }) => {
                target = url.map_or(Ok(target), |url| self.target(&url)).ok()?;
                room = named.or(room);
            }
            Some(_) => return None,
            None if now < entry.dial_at => return Some(entry.dial_at),
            None => {}
        }
        let entry = self.entries.get_mut(index)?;
        let handle = self.endpoint.connect(&self.targets[target]).ok()?;
        (entry.target, entry.handle, entry.dial_at) = (target, Some(handle), now + REDIAL_GAP);
        entry.client.hello.room = room;
        entry.client.greet(now);
        self.owners.insert(handle, index);
        self.dials += 1;
        Some(now + HANDSHAKE_CHECK)
    }
}

impl std::ops::Index<usize> for ClientSet {
    type Output = Client;

    fn index(&self, index: usize) -> &Client {
        &self.entries.get(index).expect("the set has that client").client
    }
}

impl std::ops::IndexMut<usize> for ClientSet {
    fn index_mut(&mut self, index: usize) -> &mut Client {
        &mut self.entries.touch(index).expect("the set has that client").client
    }
}

/// Tells the relays, so that they need not wait for the silence.
impl Drop for ClientSet {
    fn drop(&mut self) {
        self.owners.keys().for_each(|&handle| self.endpoint.close(handle));
        self.endpoint.flush();
    }
}
