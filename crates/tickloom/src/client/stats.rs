//! The figures that a client keeps about its link and its work.

use std::time::Duration;

use super::Client;
use crate::Game;

/// Figures for an overlay. Counts run from the client's creation, or from its latest rematch.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
#[doc(alias = "NetworkStats")]
pub struct Stats {
    /// The smoothed round trip to the relay.
    #[doc(alias("ping", "rtt", "latency"))]
    pub round_trip: Duration,
    /// The share of the relay's recent packets that were lost.
    pub loss: f32,
    /// Whether the relay's packets have stopped coming, if only for a moment. For the other players'
    /// links, see [`Client::peers`].
    pub has_hiccup: bool,
    /// How many ticks the drawn state is past the last seal.
    #[doc(alias = "prediction depth")]
    pub lead: u32,
    /// The input delay in force, in ticks.
    pub input_delay: u32,
    /// Ticks that were run for the first time.
    pub ticks: u64,
    /// Calls of the game's `step`.
    pub steps: u64,
    /// Corrections that restored a snapshot.
    pub rollbacks: u64,
    /// Ticks that were run again.
    pub ticks_resimulated: u64,
    /// How many ticks the latest rollback went back.
    pub rollback_depth: u32,
    /// How many ticks the deepest rollback went back.
    pub max_rollback_depth: u32,
    /// Commands and presences that came for a tick that was drawn already.
    pub late_inputs: u64,
    /// The time for which they have all waited to be drawn. See [`correction_delay`](Self::correction_delay).
    pub late_input_wait: Duration,
    /// The time that corrections have cost, which [`rollback_share`](crate::Join::rollback_share) bounds.
    pub correction_time: Duration,
    /// Calls of the game's [`preview`](crate::Preview::preview).
    pub previews: u64,
    /// How often the exact state was copied, to be shown.
    pub copies: u64,
    /// How many ticks the exact state is behind the drawn one.
    pub trail: u32,
    /// The time that the [second thread](Client::set_second_thread) has worked, since it was set.
    pub second_thread_time: Duration,
    /// The ticks between two snapshots, at present.
    pub snapshot_interval: u32,
    /// About how much memory the snapshots take.
    pub snapshot_bytes: usize,
    /// The time spent [waiting](crate::Status::Waiting), in ticks.
    pub ticks_stalled: u64,
    /// Commands that were submitted.
    pub commands_sent: u64,
    /// Those of them that were read back from the log.
    pub commands_applied: u64,
    /// Those of them that run on another tick than they first asked for.
    pub commands_moved: u64,
    /// Other players' commands that came on a [direct link](Client::set_direct) ahead of the log.
    pub commands_guessed: u64,
    /// How often the log did not bear out what a player had said there.
    pub false_guesses: u64,
    /// Desyncs that were mended.
    #[doc(alias = "resyncs")]
    pub heals: u64,
    /// Connections that were made.
    pub connections: u64,
    /// Datagram bytes sent, without the transport's headers.
    pub bytes_up: u64,
    /// Datagram bytes received, without the transport's headers.
    pub bytes_down: u64,
    /// Datagrams sent.
    pub packets_up: u64,
    /// Datagrams received.
    pub packets_down: u64,
    /// Datagrams that were dropped as malformed.
    pub malformed: u64,
}

impl Stats {
    /// What rollback costs: 1 means that no tick was ever run twice.
    pub fn steps_per_tick(&self) -> f32 {
        if self.ticks == 0 { 1.0 } else { self.steps as f32 / self.ticks as f32 }
    }

    /// How long a late input has waited to be drawn after its arrival, on average. It is zero where
    /// every correction is made at once.
    pub fn correction_delay(&self) -> Duration {
        self.late_input_wait.div_f64(self.late_inputs.max(1) as f64)
    }
}

impl<G: Game> Client<G> {
    /// Figures for an overlay.
    #[doc(alias = "network_stats")]
    pub fn stats(&self) -> Stats {
        let path = self.connection.path();
        let stats = Stats {
            round_trip: path.round_trip().unwrap_or(self.clock.round_trip()),
            loss: path.loss(),
            has_hiccup: !self.is_settled()
                && self.connection.link().is_none_or(|link| link.has_hiccup(self.now)),
            input_delay: self
                .header()
                .map_or(0, |header| self.pacing.delay.at(self.tick(), header)),
            commands_applied: self.outbox.applied,
            commands_moved: self.outbox.moved,
            second_thread_time: self
                .worker
                .as_ref()
                .map(|worker| worker.busy())
                .unwrap_or_default(),
            ..self.traffic
        };
        let Some(play) = &self.play else { return stats };
        let (tick, (counts, exact, corrections)) = (play.timeline.tick(), play.timeline.counts());
        Stats {
            lead: tick.since(play.timeline.sealed()),
            ticks: counts.ticks,
            steps: exact.steps + counts.shown_steps,
            rollbacks: exact.rollbacks,
            ticks_resimulated: exact.ticks_resimulated,
            rollback_depth: exact.last_depth,
            max_rollback_depth: exact.max_depth,
            late_inputs: corrections.late_inputs,
            late_input_wait: corrections.wait,
            correction_time: corrections.cost,
            previews: counts.previews,
            copies: counts.copies,
            trail: tick.since(exact.tick),
            snapshot_interval: exact.snapshot_interval,
            snapshot_bytes: exact.snapshot_bytes,
            ticks_stalled: play.header().rate().ticks_in(self.pacing.stalled).into(),
            heals: play.agreement.heals,
            ..stats
        }
    }
}
