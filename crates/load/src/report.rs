//! What a load saw, as `tickloom load --json` prints it.

/// What a load saw.
#[derive(Clone, Debug, serde::Serialize)]
#[non_exhaustive]
pub struct Report {
    /// Whether every player stayed connected and read every command of its room, once and in order.
    pub ok: bool,
    /// The players that took part.
    pub players: usize,
    /// How long they gave commands.
    pub seconds: f64,
    /// The commands that they gave.
    pub commands: u64,
    /// How often a command reached another player.
    pub deliveries: u64,
    /// How often one should have reached a player, and did not.
    pub lost: u64,
    /// Commands that came twice, out of order or changed, and matches that ended before their time.
    pub faults: u64,
    /// Connections that had to be made again.
    pub reconnects: u64,
    /// From one player's command to another's reading it, less the added round trip.
    pub delay_ms: Percentiles,
    /// The share of one core that the load generator itself took. Near 1, the delays are its own.
    pub generator_cores: Option<f64>,
    /// What the relay took, if that could be seen.
    pub relay: Option<Cost>,
}

/// Points of a distribution.
#[derive(Clone, Copy, Debug, serde::Serialize)]
#[non_exhaustive]
pub struct Percentiles {
    /// The median.
    pub p50: f64,
    /// The 99th percentile.
    pub p99: f64,
    /// The 99.9th.
    pub p999: f64,
    /// The largest.
    pub max: f64,
}

/// What a relay took while the players gave commands.
#[derive(Clone, Copy, Debug, serde::Serialize)]
#[non_exhaustive]
pub struct Cost {
    /// Its CPU time in each second.
    pub cores: f64,
    /// Its microseconds of CPU time in each second, for each player.
    pub cpu_micros_per_player: f64,
    /// All its resident memory at the end, divided among the players.
    pub bytes_per_player: u64,
}
