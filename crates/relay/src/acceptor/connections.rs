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
    inbound: RateLimit,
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
        let allowance = source.allowance(self.limits.per_address);
        let overload = if self.len() >= self.limits.connections || self.open.of(source) >= allowance
        {
            Overload::Connections
        } else if self.handshaking.total() >= self.limits.handshakes
            || self.handshaking.of(source) >= (allowance / 4).max(4)
            || !self.handshake_rate.allow(now)
        {
            Overload::Handshakes
        } else {
            return Ok(());
        };
        self.metrics.handshakes_shed.add(1);
        Err(overload)
    }

    /// A fresh limit on one direction of one connection.
    pub(super) fn packet_rate(&self) -> RateLimit {
        RateLimit::per_second(self.limits.packets_per_second)
    }

    /// Gives a transport its id. The connection that this returns belongs on the local shard.
    pub(super) fn insert(
        &mut self,
        now: Duration,
        source: Source,
        transport: Transport,
    ) -> Box<Connection> {
        self.serial += 1;
        let (id, inbound) =
            (connection_id(self.serial, self.records.vacant_key()), self.packet_rate());
        self.open.add(source);
        self.handshaking.add(source);
        self.records.insert(Record {
            id,
            shard: LOCAL_SHARD,
            source,
            is_handshaking: true,
            inbound,
        });
        Connection::new(now, id, source, transport, &self.limits)
    }

    /// The shard for a packet of the connection in `slot`, unless that is over its rate.
    pub(super) fn route_packet(&mut self, now: Duration, slot: usize) -> Option<usize> {
        let record = &mut self.records[slot];
        let is_allowed = record.inbound.allow(now);
        self.metrics.packets_dropped.add(u64::from(!is_allowed));
        is_allowed.then_some(record.shard)
    }

    pub(super) fn shard_of(&self, slot: usize) -> usize {
        self.records[slot].shard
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
