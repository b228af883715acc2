//! How often each end of a link speaks, as the rules of a match set it.

use std::time::Duration;

use crate::{Header, Mode};

/// When one end of a link sends.
#[derive(Clone, Copy, Debug)]
pub struct Pace {
    /// The longest that this end stays silent.
    pub(super) heartbeat: Duration,
    /// The longest that the other end stays silent, and so delays an acknowledgement.
    pub(super) peer_heartbeat: Duration,
    /// The most extra packets that an urgent message may cause, however bad the loss.
    pub(super) repeats: u8,
    pub(super) repeat_gap: Duration,
    /// A client asks for its commands to be acknowledged at once. A relay does not, since a
    /// client speaks up when it sees a gap, and the answers would cost it a packet each.
    pub(super) asks_for_acks: bool,
}

impl Pace {
    /// For either end, until the rules are known.
    pub const GREETING: Self = Self {
        heartbeat: Duration::from_secs(1),
        peer_heartbeat: Duration::from_secs(1),
        repeats: 0,
        repeat_gap: Duration::ZERO,
        asks_for_acks: true,
    };

    /// For a client of this match.
    pub fn client(header: &Header) -> Self {
        let (rules, period) = (&header.rules, header.rate().period());
        // What is not heard of in time counts against a cap as if it were delay.
        let beat =
            header.prediction_cap().map_or(Duration::MAX, |cap| (period * cap / 4).max(period));
        let heartbeat = match rules.mode {
            // A client sends on its first frame after this.
            Mode::Rollback => rules.promise_interval.min(beat - period / 2),
            // A promise is due well within every turn.
            Mode::Lockstep { turn } => rules.promise_interval.min(turn / 4).max(period / 2),
        };
        Self {
            heartbeat: heartbeat.min(Self::GREETING.heartbeat),
            peer_heartbeat: rules.seal_interval.min(beat),
            repeats: rules.repeats,
            repeat_gap: (period / 2).min(Duration::from_millis(25)),
            asks_for_acks: true,
        }
    }

    /// The silence after which the other end has a hiccup, on a path with this jitter. One lost
    /// packet is none, and a client sends only on its frames.
    pub(super) fn hiccup_after(&self, jitter: Duration) -> Duration {
        2 * (self.peer_heartbeat + jitter) + Duration::from_millis(35)
    }

    /// For the room of this match.
    pub(crate) fn room(header: &Header) -> Self {
        let client = Self::client(header);
        let (heartbeat, peer_heartbeat) = (client.peer_heartbeat, client.heartbeat);
        Self { heartbeat, peer_heartbeat, asks_for_acks: false, ..client }
    }
}
