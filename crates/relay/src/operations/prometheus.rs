//! The metrics, in Prometheus's text format.

use std::fmt::Display;

use tickloom_io::Usage;

use crate::lock;
use crate::metrics::{DELAY_BUCKETS_MICROS, MatchCounts, MatchKind, Metrics};
use crate::shared::Shared;

pub(super) fn page(shared: &Shared) -> String {
    let (mut page, metrics) = (Page::default(), &*shared.metrics);
    page.counts(metrics);
    page.matches(metrics);
    page.delays(metrics);
    page.single("tickloom_draining", "Whether it opens no rooms.", u8::from(shared.is_draining()));
    if shared.config.operations.redis.is_some() {
        page.single("tickloom_redis_up", "Whether Redis answers.", metrics.redis_up.get());
    }
    if let Some(usage) = Usage::of_process(std::process::id()) {
        page.single("process_cpu_seconds_total", "CPU time used.", usage.cpu.as_secs_f64());
        page.single("process_resident_memory_bytes", "Memory in use.", usage.resident_bytes);
    }
    page.0
}

#[derive(Default)]
struct Page(String);

impl Page {
    fn counts(&mut self, metrics: &Metrics) {
        for (name, help, count) in [
            ("connections", "Open connections.", &metrics.connections),
            ("rooms", "Open rooms.", &metrics.rooms),
            ("queued_players", "Clients that wait for a quick match.", &metrics.queued_players),
            ("standby_referees", "Referees that wait for a case.", &metrics.standby_referees),
            ("packets_received_total", "UDP packets received.", &metrics.packets_received),
            ("packets_sent_total", "UDP packets sent.", &metrics.packets_sent),
            ("packets_dropped_total", "UDP packets over a limit.", &metrics.packets_dropped),
            ("handshakes_shed_total", "Handshakes over a limit.", &metrics.handshakes_shed),
            ("rooms_restored_total", "Rooms taken up at the start.", &metrics.rooms_restored),
            ("storage_failures_total", "Writes that failed or hung.", &metrics.storage_failures),
            ("webhook_failures_total", "Failed tries at the webhook.", &metrics.webhook_failures),
            ("commands_total", "Commands logged.", &metrics.commands),
            ("commands_moved_total", "Commands that missed their tick.", &metrics.commands_moved),
            ("malformed_total", "Messages dropped as malformed.", &metrics.malformed),
            ("votes_agreed_total", "Votes that were decided.", &metrics.votes_agreed),
            ("votes_unchecked_total", "Votes with too few ballots.", &metrics.votes_unchecked),
            ("heals_total", "Players back in sync after a lost vote.", &metrics.heals),
            ("evictions_total", "Players removed from a match.", &metrics.evictions),
        ] {
            self.single(&format!("tickloom_{name}"), help, count.get());
        }
        let name = "tickloom_refusals_total";
        self.family(name, "counter", "Clients turned away before they reached a room.");
        for (reason, count) in &*lock(&metrics.refusals) {
            self.sample(name, &[("reason", reason)], count);
        }
    }

    fn matches(&mut self, metrics: &Metrics) {
        let matches = lock(&metrics.matches).clone();
        let mut family = |name, help, count: fn(&MatchCounts) -> u64| {
            self.family(name, "counter", help);
            for (MatchKind { game, version, platform }, counts) in &matches {
                let labels = [("game", &**game), ("version", version), ("platform", platform)];
                self.sample(name, &labels, count(counts));
            }
        };
        let help = "Finished matches, once for each platform that played.";
        family("tickloom_matches_total", help, |counts| counts.finished);
        let help = "Those of them in which a vote was lost or disputed.";
        family("tickloom_matches_desynced_total", help, |counts| counts.desynced);
    }

    fn delays(&mut self, metrics: &Metrics) {
        let (name, seconds) = ("tickloom_forwarding_delay_seconds", |micros| micros as f64 / 1e6);
        self.family(name, "histogram", "From reading a command to having sent it on.");
        let ends = DELAY_BUCKETS_MICROS.iter().map(|&end| seconds(end).to_string());
        let mut total = 0;
        for (end, count) in ends.chain(["+Inf".into()]).zip(&metrics.delays) {
            total += count.get();
            self.sample(&format!("{name}_bucket"), &[("le", &end)], total);
        }
        self.sample(&format!("{name}_sum"), &[], seconds(metrics.delay_sum_micros.get()));
        self.sample(&format!("{name}_count"), &[], total);
    }

    fn single(&mut self, name: &str, help: &str, value: impl Display) {
        self.family(name, if name.ends_with("_total") { "counter" } else { "gauge" }, help);
        self.sample(name, &[], value);
    }

    fn family(&mut self, name: &str, kind: &str, help: &str) {
        self.0 += &format!("# HELP {name} {help}\n# TYPE {name} {kind}\n");
    }

    fn sample(&mut self, name: &str, labels: &[(&str, &str)], value: impl Display) {
        let escape =
            |text: &str| text.replace('\\', r"\\").replace('"', "\\\"").replace('\n', r"\n");
        let labels = labels.iter().map(|(label, text)| format!("{label}=\"{}\"", escape(text)));
        self.0 += &match labels.collect::<Vec<_>>().join(",").as_str() {
            "" => format!("{name} {value}\n"),
            labels => format!("{name}{{{labels}}} {value}\n"),
        };
    }
}

#[cfg(test)]
mod tests {
    use tickloom_protocol::GameInfo;

    use super::*;

    #[test]
    fn clients_can_neither_forge_lines_nor_make_many() {
        let (metrics, game) = (Metrics::default(), GameInfo::new("a\"} 1\nforged\\", 1));
        for platform in 0..10_000 {
            metrics.count_match(game.id(), &[platform.to_string()], true);
        }
        let mut page = Page::default();
        page.matches(&metrics);
        assert!(page.0.contains(r#"{game="a\"} 1\nforged\\",version="1",platform="0"} 1"#));
        assert!(page.0.contains(r#"platform="other"} 9744"#));
        assert_eq!(page.0.lines().count(), 2 * (2 + 257));
    }
}
