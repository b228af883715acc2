//! Keeps a client in step with the match: which tick to show, and which to date commands for.

use std::time::Duration;

use tickloom_protocol::link::Path;
use tickloom_protocol::wire::{Phase, Role};
use tickloom_protocol::{Header, Speed};

use super::play::Play;
use super::{Client, InputDelay, Notice, Status};
use crate::timeline::{Budget, Clock};
use crate::{Game, Mode, PlayerSet, Tick, limits};

/// How far beyond the slowest seal a spectator stays, so that jitter does not make it wait.
const SPECTATOR_MARGIN: Duration = Duration::from_millis(150);
/// The longest automatic input delay under rollback. Past it, rollbacks are the lesser evil.
const MAX_AUTO_DELAY: Duration = Duration::from_millis(130);
/// An automatic delay changes this often at most. It rises at once, and falls a tick at a time.
const AUTO_DELAY_GAP: Duration = Duration::from_millis(500);
/// A client this far behind says that it is catching up.
const CATCH_UP_FROM: Duration = Duration::from_millis(250);
/// How far a lockstep player's clock runs past the last seal. The relay's may have stopped there, and
/// a clock that had run on would have to wait for it later.
const MAX_LEAD: Duration = Duration::from_secs(1);
/// An update may work for half of what is left of a frame after this reserve, within these bounds.
const FRAME_RESERVE: Duration = Duration::from_millis(10);
const MIN_TIME_BUDGET: Duration = Duration::from_millis(12);
const MAX_TIME_BUDGET: Duration = Duration::from_millis(500);
/// A client that makes up no ground for this long is too slow.
const TOO_SLOW_AFTER: Duration = Duration::from_secs(3);

#[derive(Debug, Default)]
pub(super) struct Pacing {
    updated_at: Option<Duration>,
    /// The time between the last two updates.
    last_frame: Duration,
    step_cost: Duration,
    /// The input delay in force, in ticks.
    pub(super) delay: u32,
    delay_changed_at: Duration,
    /// What the client can promise: its next command asks for a later tick.
    pub(super) promise: Tick,
    pub(super) stalled: Duration,
    /// Since when every update has ended behind, and by how much the first of them did.
    behind_since: Option<(Duration, u32)>,
}

impl Pacing {
    fn choose_delay(
        &mut self,
        now: Duration,
        choice: InputDelay,
        (header, speed): (&Header, Speed),
        path: Option<&Path>,
    ) {
        let rate = header.rate();
        let longest = rate.ticks_in(limits::AHEAD / 2);
        match choice {
            InputDelay::Ticks(ticks) => self.delay = ticks.min(longest),
            InputDelay::Auto if now >= self.delay_changed_at + AUTO_DELAY_GAP => {
                let Some((path, round_trip)) = path.and_then(|it| Some((it, it.round_trip()?)))
                else {
                    return;
                };
                let wanted = match header.rules.mode {
                    Mode::Lockstep { turn } => {
                        round_trip + 2 * path.deviation() + turn / 4 + rate.period()
                    }
                    _ => (round_trip / 2 + path.deviation()).min(MAX_AUTO_DELAY),
                };
                let wanted = speed.match_time(wanted);
                // It must be most of a tick out, or it would flutter between two.
                let present = rate.time_of(Tick::new(self.delay));
                if wanted.abs_diff(present) > rate.period() * 3 / 4 {
                    self.delay = if wanted > present {
                        longest.min(rate.ticks_in(wanted))
                    } else {
                        self.delay - 1
                    };
                    self.delay_changed_at = now;
                }
            }
            InputDelay::Auto => {}
        }
    }

    /// The time for an update's steps, unless the game has chosen one. Rare updates each have more
    /// ticks to run. One long frame is only a hitch, and must not make the next one long too.
    #[inline]
    fn usual_time_budget(&mut self, elapsed: Duration) -> Duration {
        let frame = std::mem::replace(&mut self.last_frame, elapsed).min(elapsed);
        (frame.saturating_sub(FRAME_RESERVE) / 2).clamp(MIN_TIME_BUDGET, MAX_TIME_BUDGET)
    }

    /// How many ticks after the present a command takes effect, beyond the next.
    #[inline]
    fn lead(&self, header: &Header, speed: Speed) -> u32 {
        match header.rules.mode {
            Mode::Lockstep { .. } => self.delay.max(header.turn_at(speed)).max(1),
            _ => self.delay,
        }
    }

    #[inline]
    fn watch_speed(&mut self, now: Duration, behind: u32) -> Option<Notice> {
        let Some((since, was_behind)) = self.behind_since.filter(|_| behind > 0) else {
            self.behind_since = (behind > 0).then_some((now, behind));
            return None;
        };
        if now < since + TOO_SLOW_AFTER {
            return None;
        }
        self.behind_since = Some((now, behind));
        (behind >= was_behind).then_some(Notice::TooSlow { behind })
    }
}

impl<G: Game> Client<G> {
    /// Dates the new commands, runs the simulation up to the present, and sets the status.
    #[inline]
    pub(super) fn keep_pace(&mut self, now: Duration, clock: impl Clock) {
        let pacing = &mut self.pacing;
        let elapsed = now.saturating_sub(pacing.updated_at.replace(now).unwrap_or(now));
        let Some(play) = self.play.as_mut().filter(|play| play.offset > 0) else {
            return self.watch_lobby();
        };
        let (header, role) = (play.header(), self.connection.hello.role);
        let (rate, phase, speed) = (header.rate(), self.clock.phase(), self.clock.speed());

        let lag = if role == Role::Spectator {
            spectator_lag(header, self.clock.round_trip())
        } else {
            Duration::ZERO
        };
        let is_lockstep_player = matches!(role, Role::Player { .. }) && !play.predicts;
        let limit =
            if is_lockstep_player { rate.time_of(play.limit()) + MAX_LEAD } else { Duration::MAX };
        self.clock.advance(now, elapsed, lag, limit);
        let path = self.connection.link().map(|link| link.path());
        pacing.choose_delay(now, self.options.input_delay, (header, speed), path);
        let lead = pacing.lead(header, speed);

        // Without a relay there is no clock to wait for at the end.
        let is_unpaced =
            role == Role::Referee || (play.result.is_some() && phase != Some(Phase::Running));
        let due = if is_unpaced { play.limit() } else { rate.tick_at(self.clock.time()) };
        let target = due.min(play.limit());
        // A lockstep match waits for a slow machine. Under rollback its commands count from now.
        let present = |play: &Play<G>| if play.predicts { target } else { Tick::ZERO };
        let next = (play.timeline.tick() + 1).max(present(play));
        let open = (next + lead).max(play.timeline.sealed() + 1);
        self.outbox.date(open, play.predicts.then_some(&mut play.timeline));

        let mut link = self.connection.room_link();
        if let Some(link) = &mut link {
            self.outbox.send(link);
        }
        let usual = pacing.usual_time_budget(elapsed);
        let limits = (self.options.time_budget.unwrap_or(usual), self.options.step_budget);
        let mut budget = Budget::new(clock, now, limits, &mut pacing.step_cost);
        let drawn = play.timeline.tick();
        play.advance((now, target), &mut budget, link, &mut self.notices);
        pacing.promise = play.timeline.tick().max(present(play)) + lead;

        let is_at_limit = play.timeline.tick() >= play.limit() && play.limit() < play.last_tick();
        let behind = due.min(play.last_tick()).since(play.timeline.tick());
        // A leap that one update has made whole counts too, so that games skip its sounds.
        let leap = play.timeline.tick().since(drawn);
        let usual_leap = rate.ticks_in(speed.max(Speed::NORMAL).match_time(CATCH_UP_FROM));
        self.status = match phase {
            _ if play.final_tick().is_some() => Status::Ended,
            Some(Phase::Paused { by }) if behind == 0 => Status::Paused { by },
            Some(Phase::Waiting { players }) if is_at_limit => Status::Waiting { players },
            _ if is_at_limit && behind > 0 => Status::Waiting { players: PlayerSet::EMPTY },
            _ if behind.max(leap) > usual_leap => Status::CatchingUp { behind },
            _ => Status::Playing,
        };
        if matches!(self.status, Status::Waiting { .. }) {
            pacing.stalled += elapsed;
        }
        let unsimulated = play.timeline.backlog(target, 2 * rate.0);
        self.notices.extend(pacing.watch_speed(now, unsimulated).filter(|_| !is_unpaced));
    }
}

/// How far behind its clock a spectator must stay for every tick to be sealed when it is due.
fn spectator_lag(header: &Header, round_trip: Duration) -> Duration {
    let rules = &header.rules;
    let sealing = match rules.mode {
        // A delayed spectator sees no entry behind a command that is dated past its clock.
        Mode::Lockstep { turn } => turn,
        _ => rules.grace,
    };
    sealing + 2 * rules.seal_interval + round_trip / 2 + SPECTATOR_MARGIN
}
