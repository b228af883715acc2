//! What a relay counts.

use std::collections::BTreeMap;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;

use tickloom_io::udp;
use tickloom_protocol::text::plain;
use tickloom_protocol::{GameId, RefusalReason, RoomStats};

use crate::lock;

/// Clients name their own game and platform, so further kinds all count as [`MatchKind::other`].
const MAX_MATCH_KINDS: usize = 256;

/// The upper ends of the buckets for the forwarding delay.
pub(crate) const DELAY_BUCKETS_MICROS: [u64; 11] =
    [100, 250, 500, 1_000, 2_000, 4_000, 8_000, 16_000, 33_000, 100_000, 500_000];

#[derive(Debug, Default)]
pub(crate) struct Count(AtomicU64);

impl Count {
    pub(crate) fn add(&self, amount: u64) {
        if amount != 0 {
            self.0.fetch_add(amount, Relaxed);
        }
    }

    pub(crate) fn set(&self, value: usize) {
        self.0.store(value as u64, Relaxed);
    }

    pub(crate) fn get(&self) -> u64 {
        self.0.load(Relaxed)
    }
}

#[derive(Debug, Default)]
pub(crate) struct Metrics {
    pub(crate) connections: Count,
    pub(crate) rooms: Count,
    /// Rooms that a drain waits for.
    pub(crate) active_rooms: Count,
    pub(crate) queued_players: Count,
    pub(crate) standby_referees: Count,
    pub(crate) unwritten_files: Count,

    pub(crate) packets_received: Count,
    pub(crate) packets_sent: Count,
    pub(crate) packets_passed_on: Count,
    pub(crate) packets_dropped: Count,
    pub(crate) handshakes_shed: Count,
    pub(crate) rooms_restored: Count,
    pub(crate) storage_failures: Count,
    #[cfg(feature = "operations")]
    pub(crate) webhook_failures: Count,
    #[cfg(feature = "operations")]
    pub(crate) redis_up: Count,

    pub(crate) commands: Count,
    pub(crate) commands_moved: Count,
    pub(crate) malformed: Count,
    pub(crate) votes_agreed: Count,
    pub(crate) votes_unchecked: Count,
    pub(crate) heals: Count,
    pub(crate) evictions: Count,

    /// The last bucket is for delays beyond all the others.
    pub(crate) delays: [Count; DELAY_BUCKETS_MICROS.len() + 1],
    pub(crate) delay_sum_micros: Count,
    pub(crate) refusals: Mutex<BTreeMap<&'static str, u64>>,
    pub(crate) matches: Mutex<BTreeMap<MatchKind, MatchCounts>>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct MatchKind {
    pub(crate) game: String,
    pub(crate) version: String,
    pub(crate) platform: String,
}

impl MatchKind {
    fn other() -> Self {
        Self { game: "other".into(), version: "other".into(), platform: "other".into() }
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct MatchCounts {
    pub(crate) finished: u64,
    pub(crate) desynced: u64,
}

impl Metrics {
    pub(crate) fn count_progress(&self, before: &RoomStats, after: &RoomStats) {
        self.commands.add(after.commands - before.commands);
        self.commands_moved.add(after.commands_moved - before.commands_moved);
        self.malformed.add(after.malformed - before.malformed);
        self.votes_agreed.add(after.votes_agreed - before.votes_agreed);
        self.votes_unchecked.add(after.votes_unchecked - before.votes_unchecked);
        self.heals.add(after.heals - before.heals);
        self.evictions.add(after.evictions - before.evictions);
    }

    pub(crate) fn count_sending(&self, counts: udp::Counts) {
        self.packets_sent.add(counts.sent);
        self.packets_dropped.add(counts.dropped);
    }

    pub(crate) fn count_delay(&self, delay: Duration, commands: u64) {
        let micros = delay.as_micros() as u64;
        self.delays[DELAY_BUCKETS_MICROS.partition_point(|&end| end < micros)].add(commands);
        self.delay_sum_micros.add(micros * commands);
    }

    pub(crate) fn count_refusal(&self, reason: RefusalReason) {
        *lock(&self.refusals).entry(reason.name()).or_default() += 1;
    }

    /// A match counts once for each platform that played in it.
    pub(crate) fn count_match(&self, game: &GameId, platforms: &[String], desynced: bool) {
        let mut matches = lock(&self.matches);
        for platform in platforms.iter().map(|it| plain(it)) {
            let (game, version) = (plain(&game.name), game.version.to_string());
            let kind = MatchKind { game, version, platform };
            let fits = matches.len() < MAX_MATCH_KINDS || matches.contains_key(&kind);
            let counts = matches.entry(if fits { kind } else { MatchKind::other() }).or_default();
            counts.finished += 1;
            counts.desynced += u64::from(desynced);
        }
    }
}
