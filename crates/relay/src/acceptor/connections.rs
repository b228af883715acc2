//! Which connections are open, from where and on which shard, and whether another may come in.

use std::sync::Arc;
use std::time::Duration;

use slab::Slab;
use tickloom_protocol::{ConnectionId, RateLimit};

use crate::Limits;
use crate::metrics::Metrics;
use crate::shard::Connection;
use crate::slots::{LOCAL_SHARD, connection_id, slot_of};
use crate::source::{Source, Tally};
use crate::transport::Transport;

/// The acceptor's record of every connection. The connections themselves are in the shards.
pub(super) struct Connections {
    limits: Limits,
    metrics: Arc<Metrics>,
    records: Slab<Record>,
    serial: u64,
    open: Tally,
    /// The connections that have not said hello.
    handshaking: Tally,
    handshake_rate: RateLimit,
}

struct Record {
    id: ConnectionId,
    shard: usize,
    source: Source,
    is_handshaking: bool,
}

/// Why a connection is not taken.
#[derive(Debug, PartialEq, Eq)]
pub(super) enum Overload {
    /// The relay or the address has all the connections that it may.
    Connections,
    /// Too many are shaking hands. A QUIC client that hears nothing tries again by itself.
    Handshakes,
}

impl Connections {
    pub(super) fn new(limits: Limits, metrics: Arc<Metrics>) -> Self {
        Self {
            handshake_rate: RateLimit::per_second(limits.handshakes_per_second),
            limits,
            metrics,
            records: Slab::new(),
            serial: 0,
            open: Tally::default(),
            handshaking: Tally::default(),
        }
    }

    pub(super) fn len(&self) -> usize {
        self.records.len()
    }

    /// Whether a client must first show that it receives at its address. That costs it a round
    /// trip, and keeps forged packets from using up the relay's handshakes or another's allowance.
    pub(super) fn needs_address_validation(&self, now: Duration, source: Source) -> bool {
        self.handshaking.total() >= self.limits.handshakes / 4
            || self.open.of(source) >= source.allowance(self.limits.per_address) / 8
            || self.handshake_rate.blocked_until(now).is_some()
    }

    /// Charges one handshake to the rate, if the limits allow another from `source`.
    pub(super) fn begin_handshake(
        &mut self,
        now: Duration,
        source: Source,
    ) -> Result<(), Overload> {
        let overload = if self.len() >= self.limits.connections || self.has_all_connections(source)
        {
            Overload::Connections
        } else if self.handshaking.total() >= self.limits.handshakes
            || self.has_all_handshakes(source)
            || !self.handshake_rate.allow(now)
        {
            Overload::Handshakes
        } else {
            return Ok(());
        };
        self.metrics.handshakes_shed.add(1);
        Err(overload)
    }

    fn has_all_connections(&self, source: Source) -> bool {
        self.open.of(source) >= source.allowance(self.limits.per_address)
    }

    fn has_all_handshakes(&self, source: Source) -> bool {
        self.handshaking.of(source) >= (source.allowance(self.limits.per_address) / 4).max(4)
    }

    /// Charges a connection that came through a proxy, and has not said hello, to its `client`.
    /// Returns whether the limits allow that one another.
    pub(super) fn attribute(&mut self, id: ConnectionId, client: Source) -> bool {
        if self.has_all_connections(client) || self.has_all_handshakes(client) {
            self.metrics.handshakes_shed.add(1);
            return false;
        }
        let proxy = std::mem::replace(&mut self.records[slot_of(id)].source, client);
        for tally in [&mut self.open, &mut self.handshaking] {
            tally.remove(proxy);
            tally.add(client);
        }
        true
    }

    /// A fresh limit on one direction of one connection.
    pub(super) fn packet_rate(&self) -> RateLimit {
        RateLimit::per_second(self.limits.packets_per_second)
    }

    /// The id that the next connection gets.
    pub(super) fn next_id(&self) -> ConnectionId {
        connection_id(self.serial + 1, self.records.vacant_key())
    }

    /// Gives a transport its id. The connection that this returns belongs on the local shard.
    pub(super) fn insert(
        &mut self,
        now: Duration,
        source: Source,
        transport: Transport,
    ) -> Box<Connection> {
        let id = self.next_id();
        self.serial += 1;
        self.open.add(source);
        self.handshaking.add(source);
        self.records.insert(Record { id, shard: LOCAL_SHARD, source, is_handshaking: true });
        Connection::new(now, id, source, transport, &self.limits)
    }

    /// The shard that has a connection, or that it is on its way to.
    pub(super) fn shard_of(&self, id: ConnectionId) -> Option<usize> {
        self.records.get(slot_of(id)).filter(|record| record.id == id).map(|record| record.shard)
    }

    pub(super) fn finish_handshake(&mut self, id: ConnectionId) {
        let record = &mut self.records[slot_of(id)];
        record.is_handshaking = false;
        self.handshaking.remove(record.source);
    }

    pub(super) fn move_to(&mut self, id: ConnectionId, shard: usize) {
        self.records[slot_of(id)].shard = shard;
    }

    pub(super) fn remove(&mut self, id: ConnectionId) {
        let record = self.records.remove(slot_of(id));
        debug_assert_eq!(record.id, id);
        self.open.remove(record.source);
        if record.is_handshaking {
            self.handshaking.remove(record.source);
        }
    }
}
