//! Chooses a client's input delay, and tells the game if its link is too slow for the room.

use std::time::Duration;

use tickloom_protocol::link::Path;
use tickloom_protocol::wire::SharedDelay;
use tickloom_protocol::{Header, Speed};

use super::{InputDelay, Notice};
use crate::{Mode, Tick, limits};

/// An automatic delay changes this often at most. It rises at once, and falls a tick at a time.
const AUTO_DELAY_GAP: Duration = Duration::from_millis(500);
/// Under a cap, the ticks that a promise may be late beyond its way: it waits for a packet, that
/// packet may be lost, and the next waits for a frame.
const PROMISE_SLACK: u32 = 5;

/// What a delay is chosen for.
#[derive(Clone, Copy)]
pub(super) struct Circumstances<'a> {
    pub(super) header: &'a Header,
    pub(super) speed: Speed,
    /// The way to the relay.
    pub(super) path: &'a Path,
    /// The shortest recent round trip on that way.
    pub(super) shortest: Duration,
    /// The round trip to the furthest other player, if it is known.
    pub(super) to_others: Option<Duration>,
}

#[derive(Debug, Default)]
pub(super) struct Delay {
    /// What this client has, or asks its room for, in ticks.
    pub(super) own: u32,
    next_change: Duration,
    pub(super) shared: SharedDelay,
    has_warned: bool,
}

impl Delay {
    /// The delay of a command that is given just before `tick` is run.
    #[inline]
    pub(super) fn at(&self, tick: Tick, header: &Header) -> u32 {
        let longest = header.rate().0 * 3 / 2;
        if header.shares_delay() { self.shared.at(tick).min(longest) } else { self.own }
    }

    pub(super) fn choose(&mut self, now: Duration, choice: InputDelay, case: Circumstances<'_>) {
        let rate = case.header.rate();
        let longest = rate.ticks_in(limits::AHEAD / 2);
        match choice {
            InputDelay::Ticks(ticks) => self.own = ticks.min(longest),
            InputDelay::Auto if now >= self.next_change => {
                let Some(wanted) = case.automatic_delay() else { return };
                // It must be most of a tick out, or it would flutter between two.
                let present = rate.time_of(Tick::new(self.own));
                if wanted.abs_diff(present) > rate.period() * 3 / 4 {
                    let is_rising = wanted > present;
                    self.own =
                        if is_rising { longest.min(rate.ticks_in(wanted)) } else { self.own - 1 };
                    self.next_change = now + AUTO_DELAY_GAP;
                }
            }
            InputDelay::Auto => {}
        }
    }

    /// Warns once of a link that is too slow, and again only after it has clearly been fast enough.
    pub(super) fn watch_link(&mut self, case: Circumstances<'_>) -> Option<Notice> {
        let (header, needed) = (case.header, case.needed_delay());
        let most = header.rate().ticks_in(case.speed.match_time(limits::AUTO_DELAY));
        let present = match header.shares_delay() {
            true => self.own.min(most).max(self.shared.after),
            false => self.own,
        };
        let is_news = needed > present && !self.has_warned;
        self.has_warned =
            needed > present || (self.has_warned && needed > present.saturating_sub(2));
        is_news.then_some(Notice::SlowLink { round_trip: case.shortest, needed_delay: needed })
    }
}

impl Circumstances<'_> {
    /// In the match's time.
    fn automatic_delay(&self) -> Option<Duration> {
        let (header, round_trip, deviation) =
            (self.header, self.path.round_trip()?, self.path.deviation());
        let (rate, in_play) = (header.rate(), |real| self.speed.match_time(real));
        let time_of = |ticks| rate.time_of(Tick::new(ticks));
        let wanted = match header.rules.mode {
            Mode::Lockstep { turn } => {
                return Some(in_play(round_trip + 2 * deviation + turn / 4 + rate.period()));
            }
            // Half of the way from one player to another is hidden by delay, and half by rollback.
            _ if header.shares_delay() => {
                let way = in_play(self.to_others.unwrap_or(2 * round_trip) / 2);
                let cap = header.prediction_cap().unwrap_or(limits::PREDICTION_TICKS);
                let over_cap = (way + time_of(PROMISE_SLACK)).saturating_sub(time_of(cap));
                (way / 2).max(over_cap).max(time_of(self.needed_delay()))
            }
            _ => in_play(round_trip / 2 + deviation),
        };
        Some(wanted.min(in_play(limits::AUTO_DELAY)))
    }

    /// The least delay with which commands reach the room in time. A frame gives them up to a tick
    /// after their own has begun. Under a cap the promises count, which wait for a packet too.
    fn needed_delay(&self) -> u32 {
        let (header, speed) = (self.header, self.speed);
        let way = header.rate().tick_at(speed.match_time(self.shortest / 2)).get();
        match header.tolerance_at(speed) {
            _ if header.rules.mode != Mode::Rollback => 0,
            Some(tolerance) => (way + 2 + tolerance / 4).saturating_sub(tolerance),
            None => (way + 1).saturating_sub(header.grace_at(speed)),
        }
    }
}
