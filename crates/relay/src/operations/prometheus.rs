//! Names and describes the relay's metrics for Prometheus.
//!
//! The relay counts in atomics of its own, which an embedded relay needs too. Each scrape reads
//! them into a fresh registry.

use std::fmt;
use std::sync::Arc;

use prometheus_client::collector::Collector;
use prometheus_client::encoding::{DescriptorEncoder, EncodeMetric, NoLabelSet, prometheus_text};
use prometheus_client::metrics::MetricType;
use prometheus_client::metrics::counter::ConstCounter;
use prometheus_client::metrics::gauge::ConstGauge;
use prometheus_client::registry::Registry;
use tickloom_io::Usage;

use crate::lock;
use crate::metrics::{DELAY_BUCKETS_MICROS, MatchCounts, MatchKind, Metrics};
use crate::shared::Shared;

pub(super) fn page(shared: &Shared) -> String {
    let (mut registry, metrics) = (Registry::default(), &shared.metrics);
    if let Some(usage) = Usage::of_process(std::process::id()) {
        let (cpu, memory) = (usage.cpu.as_secs_f64(), usage.resident_bytes);
        registry.register("process_cpu_seconds", "CPU time used", ConstCounter::new(cpu));
        registry.register(
            "process_resident_memory_bytes",
            "Memory in use",
            ConstGauge::new(memory),
        );
    }
    let relay = registry.sub_registry_with_prefix("tickloom");
    register_gauges(relay, shared);
    register_counters(relay, metrics);
    relay.register_collector(Box::new(Refusals(metrics.clone())));
    relay.register_collector(Box::new(Matches(metrics.clone())));
    relay.register_collector(Box::new(Delays(metrics.clone())));
    encode(&registry)
}

fn encode(registry: &Registry) -> String {
    let mut page = String::new();
    prometheus_text::encode(&mut page, registry).expect("a string takes any text");
    page
}

fn register_gauges(registry: &mut Registry, shared: &Shared) {
    let metrics = &shared.metrics;
    let mut gauge = |name, help, value: u64| registry.register(name, help, ConstGauge::new(value));
    gauge("connections", "Open connections", metrics.connections.get());
    gauge("rooms", "Open rooms", metrics.rooms.get());
    gauge("queued_players", "Clients that wait for a quick match", metrics.queued_players.get());
    gauge("standby_referees", "Referees that wait for a dispute", metrics.standby_referees.get());
    gauge("unwritten_files", "Files that wait for the disk", metrics.unwritten_files.get());
    gauge("draining", "Whether it opens no rooms", shared.is_draining().into());
    if shared.config.operations.redis.is_some() {
        gauge("redis_up", "Whether Redis can be used", metrics.redis_up.get());
    }
}

/// The encoder adds `_total` to each name.
fn register_counters(registry: &mut Registry, metrics: &Metrics) {
    for (name, help, count) in [
        ("packets_received", "UDP packets received", &metrics.packets_received),
        ("packets_sent", "UDP packets sent", &metrics.packets_sent),
        ("packets_passed_on", "UDP packets read for another thread", &metrics.packets_passed_on),
        ("packets_dropped", "UDP packets over a limit", &metrics.packets_dropped),
        ("handshakes_shed", "Handshakes over a limit", &metrics.handshakes_shed),
        ("rooms_restored", "Rooms taken up at the start", &metrics.rooms_restored),
        ("storage_failures", "Writes that failed or hung", &metrics.storage_failures),
        ("webhook_failures", "Failed tries at the webhook", &metrics.webhook_failures),
        ("commands", "Commands logged", &metrics.commands),
        ("commands_moved", "Commands that missed their tick", &metrics.commands_moved),
        ("malformed", "Messages dropped as malformed", &metrics.malformed),
        ("votes_agreed", "Votes that were decided", &metrics.votes_agreed),
        ("votes_unchecked", "Votes with too few ballots", &metrics.votes_unchecked),
        ("heals", "Players back in sync after a lost vote", &metrics.heals),
        ("evictions", "Players removed from a match", &metrics.evictions),
    ] {
        registry.register(name, help, ConstCounter::new(count.get()));
    }
}

#[derive(Debug)]
struct Refusals(Arc<Metrics>);

impl Collector for Refusals {
    fn encode(&self, mut encoder: DescriptorEncoder<'_>) -> fmt::Result {
        let help = "Clients turned away before they reached a room.";
        let mut family = encoder.encode_descriptor("refusals", help, None, MetricType::Counter)?;
        for (&reason, &count) in &*lock(&self.0.refusals) {
            ConstCounter::new(count).encode(family.encode_family(&[("reason", reason)])?)?;
        }
        Ok(())
    }
}

#[derive(Debug)]
struct Matches(Arc<Metrics>);

impl Collector for Matches {
    fn encode(&self, mut encoder: DescriptorEncoder<'_>) -> fmt::Result {
        // One copy serves both families, so that their ratio is of one moment.
        let matches = lock(&self.0.matches).clone();
        let mut encode = |name, help, count: fn(&MatchCounts) -> u64| {
            let mut family = encoder.encode_descriptor(name, help, None, MetricType::Counter)?;
            matches.iter().try_for_each(|(MatchKind { game, version, platform }, counts)| {
                let labels = [("game", game), ("version", version), ("platform", platform)];
                ConstCounter::new(count(counts)).encode(family.encode_family(&labels)?)
            })
        };
        let help = "Finished matches, once for each platform that played.";
        encode("matches", help, |counts| counts.finished)?;
        let help = "Those of them in which a vote was lost or disputed.";
        encode("matches_desynced", help, |counts| counts.desynced)
    }
}

#[derive(Debug)]
struct Delays(Arc<Metrics>);

impl Collector for Delays {
    fn encode(&self, mut encoder: DescriptorEncoder<'_>) -> fmt::Result {
        let seconds = |micros| micros as f64 / 1e6;
        let ends = DELAY_BUCKETS_MICROS.into_iter().map(seconds).chain([f64::INFINITY]);
        let buckets: Vec<_> = ends.zip(self.0.delays.iter().map(|count| count.get())).collect();
        let count = buckets.iter().map(|(_, count)| count).sum();
        let sum = seconds(self.0.delay_sum_micros.get());
        let (name, help) =
            ("forwarding_delay_seconds", "From reading a command to having sent it on.");
        let mut histogram = encoder.encode_descriptor(name, help, None, MetricType::Histogram)?;
        histogram.encode_histogram::<NoLabelSet>(sum, count, &buckets, None)
    }
}

#[cfg(test)]
mod tests {
    use tickloom_protocol::{GameId, GameInfo};

    use super::*;

    #[test]
    fn clients_can_neither_forge_lines_nor_make_many() {
        let (metrics, game) =
            (Metrics::default(), GameInfo::new("a\"} 1\n\r\u{1b}\u{202e}forged\\", 1));
        for platform in 0..10_000 {
            metrics.count_match(GameId::of(&game), &[platform.to_string()], true);
        }
        let mut registry = Registry::default();
        registry.register_collector(Box::new(Matches(Arc::new(metrics))));
        let page = encode(&registry);
        assert!(page.contains(
            r#"{game="a\"} 1\\n\\r\\u{1b}\\u{202e}forged\\",version="1",platform="0"} 1"#
        ));
        assert!(page.contains(r#"platform="other"} 9744"#));
        assert!(page.chars().all(|it| it == '\n' || it == ' ' || it.is_ascii_graphic()));
        assert_eq!(page.lines().count(), 2 * (2 + 257));
    }
}
