//! Measures the loss that copies can hide, and says how many copies it calls for.

/// The estimate averages over this many packets.
const MEMORY: f32 = 128.0;
/// It starts as if this many had arrived, so the first loss on a new link counts for more.
const FIRST_MEMORY: f32 = 32.0;
/// A longer run of losses is an outage, which no number of copies would have crossed.
const LONGEST_BURST: u64 = 8;
/// Each of these rates of loss is worth one more copy. With them a command misses all its packets
/// less than once in a thousand times, until the loss passes 25%.
const STEPS: [f32; 4] = [0.01, 0.025, 0.08, 0.15];

/// The loss in both directions.
#[derive(Debug)]
pub(super) struct LossMeter {
    incoming: f32,
    memory: f32,
    /// As the other end has reported it. One that never does is taken to see what this end sees.
    outgoing: f32,
}

impl Default for LossMeter {
    fn default() -> Self {
        Self { incoming: 0.0, memory: FIRST_MEMORY, outgoing: 0.0 }
    }
}

impl LossMeter {
    /// A packet arrived, with `skipped` numbers missing before it.
    pub(super) fn count_packet(&mut self, skipped: u64) {
        let lost = if skipped > LONGEST_BURST { 0.0 } else { skipped as f32 };
        self.memory = (self.memory + lost + 1.0).min(MEMORY);
        self.incoming += (lost - self.incoming * (lost + 1.0)) / self.memory;
        // The floor keeps a clean link from decaying into slow subnormal numbers.
        if self.incoming < 1e-4 {
            self.incoming = 0.0;
        }
    }

    /// A packet that was counted as lost had only been overtaken.
    pub(super) fn count_straggler(&mut self) {
        self.incoming = (self.incoming - 1.0 / self.memory).max(0.0);
    }

    /// The incoming loss in thousandths, if it is enough for the other end to act on.
    pub(super) fn report(&self) -> Option<u32> {
        (self.incoming >= STEPS[0]).then_some((self.incoming * 1e3) as u32 + 1)
    }

    pub(super) fn handle_report(&mut self, per_mille: u32) {
        self.outgoing = per_mille as f32 / 1e3;
    }

    /// The worse direction decides. Loss seldom keeps to one, and two see it begin sooner.
    pub(super) fn redundancy(&self) -> Redundancy {
        let loss = self.incoming.max(self.outgoing);
        Redundancy::LEVELS[STEPS.iter().filter(|&&step| loss >= step).count()]
    }
}

/// What the live stream spends on getting a message through without waiting for a resend.
#[derive(Clone, Copy, Debug)]
pub(super) struct Redundancy {
    /// The extra packets for an urgent message.
    pub(super) repeats: u8,
    /// A packet also carries the unacknowledged bytes of up to this many before it.
    pub(super) carried_packets: usize,
    /// But no more bytes than this.
    pub(super) carried_bytes: u64,
}

impl Redundancy {
    pub(super) const MAX_CARRIED_PACKETS: usize = 8;

    /// Even a clean link carries a few bytes again, since they cost little beside a packet's headers.
    const LEVELS: [Self; STEPS.len() + 1] = [
        Self { repeats: 0, carried_packets: 1, carried_bytes: 32 },
        Self { repeats: 1, carried_packets: 3, carried_bytes: 256 },
        Self { repeats: 2, carried_packets: 5, carried_bytes: 512 },
        Self { repeats: 3, carried_packets: 6, carried_bytes: 512 },
        Self { repeats: u8::MAX, carried_packets: Self::MAX_CARRIED_PACKETS, carried_bytes: 768 },
    ];

    /// What is left of it on a path that has no room for copies.
    pub(super) fn rationed(self) -> Self {
        Self { repeats: 0, carried_packets: 1, carried_bytes: self.carried_bytes.min(128) }
    }
}
