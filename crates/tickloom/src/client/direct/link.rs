//! One direct link: when to speak on it, its round trip, and whether its other end is believed.

use std::time::Duration;

use tickloom_protocol::Throttle;
use tickloom_protocol::codec::Framed;
use tickloom_protocol::link::Path;
use tickloom_protocol::wire::DirectPart;

use crate::limits;

/// The link counts as down after this much silence.
const SILENCE: Duration = Duration::from_millis(500);
/// How often it speaks with nothing to say, and how often while it is down.
const HEARTBEAT: Duration = Duration::from_millis(100);
const PROBE_GAP: Duration = Duration::from_millis(250);
/// How long it keeps out of the way of a link to the relay that is given more than it carries.
const GIVING_WAY: Duration = Duration::from_secs(5);
/// A peer may be wrong this often in a row, and then once in each [`STRIKE_GAP`]. An honest one is
/// wrong when its command reaches the relay too late, and is moved.
const STRIKES: u32 = 3;
const STRIKE_GAP: Duration = Duration::from_secs(10);
/// Beyond that it is not heard for this long, and twice as long the next time.
const FIRST_BAN: Duration = Duration::from_secs(15);

#[derive(Debug)]
pub(in crate::client) struct DirectLink {
    pub(in crate::client) path: Path,
    /// For each of this client's seats, how many of its commands the other end has.
    pub(super) acknowledged: [u32; limits::SEATS],
    /// The times in datagrams count from here, which keeps them short.
    opened_at: Duration,
    heard_at: Option<Duration>,
    /// The time to echo, and when it arrived.
    to_echo: Option<(Duration, Duration)>,
    /// When the last datagram left, and how many commands the client had dated by then.
    sent: Option<(Duration, u64)>,
    strikes: Throttle,
    next_ban: Duration,
    /// Until then it neither listens nor speaks, so the other end falls silent too.
    closed_until: Duration,
}

impl DirectLink {
    pub(in crate::client) fn new(now: Duration) -> Self {
        Self {
            path: Path::default(),
            acknowledged: [0; limits::SEATS],
            opened_at: now,
            heard_at: None,
            to_echo: None,
            sent: None,
            strikes: Throttle::default(),
            next_ban: FIRST_BAN,
            closed_until: Duration::ZERO,
        }
    }

    /// Whether datagrams pass both ways.
    pub(in crate::client) fn is_up(&self, now: Duration) -> bool {
        self.heard_at.is_some_and(|at| now < at + SILENCE) && now >= self.closed_until
    }

    /// Notes a datagram's head. Returns whether the rest is to be read.
    pub(super) fn hear(&mut self, now: Duration, sent_at: Duration) -> bool {
        let is_open = now >= self.closed_until;
        self.to_echo = is_open.then_some((sent_at, now));
        is_open
    }

    pub(super) fn handle_echo(&mut self, now: Duration, sent_at: Duration, held: Duration) {
        let left = self.opened_at.saturating_add(sent_at).saturating_add(held);
        if let Some(round_trip) = now.checked_sub(left) {
            self.path.measure(now, round_trip);
            self.heard_at = Some(now);
        }
    }

    pub(super) fn give_way(&mut self, now: Duration) {
        self.closed_until = self.closed_until.max(now + GIVING_WAY);
    }

    /// Notes that the other end has said what the log does not bear out.
    pub(super) fn strike(&mut self, now: Duration) {
        if now >= self.closed_until && !self.strikes.try_charge(now, STRIKE_GAP, STRIKES) {
            self.closed_until = now + self.next_ban;
            self.next_ban = (2 * self.next_ban).min(limits::MATCH_LENGTH);
        }
    }

    /// Whether to send. In a match, the client has `dated` so many commands. With a tick's `period`,
    /// it has something to repeat on each tick.
    pub(super) fn is_due(
        &self,
        now: Duration,
        dated: Option<u64>,
        period: Option<Duration>,
    ) -> bool {
        let idle = if self.to_echo.is_some() || self.is_up(now) { HEARTBEAT } else { PROBE_GAP };
        let gap = period.map_or(idle, |period| idle.min(period * 3 / 4));
        let is_due = |(at, sent)| now >= at + gap || dated.is_some_and(|dated| dated != sent);
        now >= self.closed_until && self.sent.is_none_or(is_due)
    }

    pub(super) fn write_head(&mut self, now: Duration, round: u32, dated: u64, out: &mut Vec<u8>) {
        self.sent = Some((now, dated));
        DirectPart::Head { round, sent_at: now.saturating_sub(self.opened_at) }.put_frame(out);
        if let Some((sent_at, arrived_at)) = self.to_echo.take() {
            DirectPart::Echo { sent_at, held: now.saturating_sub(arrived_at) }.put_frame(out);
        }
    }
}
