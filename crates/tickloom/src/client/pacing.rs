//! Keeps a client in step with the match: which tick to show, and which to date commands for.

use std::time::Duration;

use tickloom_protocol::wire::{Phase, Role};
use tickloom_protocol::{Header, Speed};

use super::cadence::{Cadence, Standing};
use super::delay::Delay;
use super::{Client, InputDelay, Notice, Status};
use crate::Clock;
use crate::timeline::Budget;
use crate::{Game, Mode, PlayerSet, Tick};

/// How far beyond the slowest seal a spectator stays, so that jitter does not make it wait.
const SPECTATOR_MARGIN: Duration = Duration::from_millis(150);
/// A client this far behind says that it is catching up.
const CATCH_UP_FROM: Duration = Duration::from_millis(250);
/// How far a lockstep player's clock runs past the last seal. The relay's may have stopped there, and
/// a clock that had run on would have to wait for it later.
const MAX_LEAD: Duration = Duration::from_secs(1);
/// Under a cap, a player's clock runs on in silence for as long as the cap, but at least this long.
const MIN_SILENCE: Duration = Duration::from_millis(100);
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
    pub(super) delay: Delay,
    /// Without one, the clock alone says which tick is due.
    pub(super) cadence: Option<Cadence>,
    /// The tick to show, whatever the clock says, while a training session is frozen.
    pub(super) pinned: Option<Tick>,
    /// What the client can promise: its next command asks for a later tick.
    pub(super) promise: Tick,
    pub(super) stalled: Duration,
    /// Since when every update has ended behind, and by how much the first of them did.
    behind_since: Option<(Duration, u32)>,
}

impl Pacing {
    /// The time for an update's steps, unless the game has chosen one. Rare updates each have more
    /// ticks to run. One long frame is only a hitch, and must not make the next one long too.
    #[inline]
    fn usual_time_budget(&mut self, elapsed: Duration) -> Duration {
        let frame = std::mem::replace(&mut self.last_frame, elapsed).min(elapsed);
        (frame.saturating_sub(FRAME_RESERVE) / 2).clamp(MIN_TIME_BUDGET, MAX_TIME_BUDGET)
    }

    /// How many ticks after the `next` a command takes effect.
    #[inline]
    fn lead(&self, next: Tick, header: &Header, speed: Speed) -> u32 {
        let delay = self.delay.at(next, header);
        match header.rules.mode {
            Mode::Lockstep { .. } => delay.max(header.turn_at(speed)).max(1),
            _ => delay,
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
        let elapsed = now.saturating_sub(self.pacing.updated_at.replace(now).unwrap_or(now));
        if self.options.input_delay != InputDelay::Ticks(self.pacing.delay.own) {
            self.choose_delay();
        }
        let Some((clock_tick, is_deaf)) = self.follow_clock(now, elapsed) else {
            return self.watch_lobby();
        };
        let (Some(play), pacing) = (&mut self.play, &mut self.pacing) else { return };
        let (header, role) = (play.header(), self.connection.hello.role);
        let (rate, phase, speed) = (header.rate(), self.clock.phase(), self.clock.speed());

        // Without a relay there is no clock to wait for at the end.
        let is_unpaced =
            role == Role::Referee || (play.result.is_some() && phase != Some(Phase::Running));
        let due = if is_unpaced { play.limit() } else { clock_tick };
        let present = due.min(play.limit());
        // A lockstep match waits for a slow machine. Under rollback its commands count from now,
        // even while a cap holds the picture, or the room would blame this player for the hold.
        let dated_from = if play.predicts { present } else { Tick::ZERO };
        let next = (play.timeline.tick() + 1).max(dated_from);
        let lead = pacing.lead(next, header, speed);
        let open = (next + lead).max(play.timeline.sealed() + 1);
        self.outbox.date(open, play.predicts.then_some(&mut play.timeline));

        let mut link = self.connection.room_link();
        if let Some(link) = &mut link {
            self.outbox.send(link);
        }
        let usual = pacing.usual_time_budget(elapsed);
        let limits = (self.options.time_budget.unwrap_or(usual), self.options.step_budget);
        let mut budget = Budget::new(clock, now, limits, &mut pacing.step_cost);
        let (drawn, cap) = (play.timeline.tick(), play.cap(self.peers.seats()));
        let target = cap.map_or(present, |cap| cap.min(present));
        play.advance((now, target), &mut budget, link, &mut self.notices);
        let tick = play.timeline.tick();
        pacing.promise = tick.max(dated_from) + lead;

        let reach = cap.map_or(play.limit(), |cap| cap.min(play.limit()));
        let is_at_limit = tick >= reach && reach < play.last_tick();
        let is_held = cap.is_some() && tick == drawn && tick >= target && tick < play.last_tick();
        let behind = due.min(play.last_tick()).since(tick);
        // A leap that one update has made whole counts too, so that games skip its sounds.
        let leap = tick.since(drawn);
        let usual_leap = rate.ticks_in(speed.max(Speed::NORMAL).match_time(CATCH_UP_FROM));
        self.status = match phase {
            _ if play.final_tick().is_some() => Status::Ended,
            Some(Phase::Paused { by }) if behind == 0 => Status::Paused { by },
            Some(Phase::Waiting { players }) if is_at_limit || is_held => {
                Status::Waiting { players }
            }
            _ if is_held && is_deaf => Status::Waiting { players: PlayerSet::EMPTY },
            _ if is_at_limit && behind > 0 => {
                let hears = self.connection.link().is_some_and(|link| !link.has_hiccup(now));
                let is_anothers_fault = hears && reach < play.limit();
                let players =
                    if is_anothers_fault { self.peers.suspects() } else { PlayerSet::EMPTY };
                Status::Waiting { players }
            }
            _ if behind.max(leap) > usual_leap => Status::CatchingUp { behind },
            _ => Status::Playing,
        };
        if matches!(self.status, Status::Waiting { .. }) {
            pacing.stalled += elapsed;
        }
        play.lateness.is_live = self.status == Status::Playing;
        // The game is over, and the result needs the votes of players who are away.
        let players = self.absences.seats();
        if play.lateness.is_live && !players.is_empty() && play.timeline.final_tick().is_some() {
            self.status = Status::Waiting { players };
        }
        let unsimulated = play.timeline.backlog(target, 2 * rate.0);
        self.notices.extend(pacing.watch_speed(now, unsimulated).filter(|_| !is_unpaced));
    }

    /// Once the match has begun, moves the clock on. Returns the tick that is due, and whether the
    /// clock stands because the relay is silent.
    #[inline]
    fn follow_clock(&mut self, now: Duration, elapsed: Duration) -> Option<(Tick, bool)> {
        let play = self.play.as_ref().filter(|play| play.offset > 0)?;
        let (header, role) = (play.header(), self.connection.hello.role);
        let (rate, is_player) = (header.rate(), matches!(role, Role::Player { .. }));
        let lag = match role {
            Role::Spectator => spectator_lag(header, self.clock.round_trip()),
            _ => Duration::ZERO,
        };
        // A player who cannot hear stops promising, so that the others hold too.
        let cap = header.prediction_cap().filter(|_| is_player && play.result.is_none());
        let limit = match cap {
            Some(cap) => self.clock.time_after(rate.time_of(Tick::new(cap)).max(MIN_SILENCE)),
            None if is_player && !play.predicts => rate.time_of(play.limit()) + MAX_LEAD,
            None => Duration::MAX,
        };
        self.clock.is_strict = cap.is_some();
        self.clock.advance(now, elapsed, lag, limit);
        let is_deaf = cap.is_some() && self.clock.time() >= limit;

        let levels = header.shares_delay() && is_player;
        let due = match self.options.follows_display || levels {
            true => self.follow_cadence(now, elapsed, levels, is_deaf),
            false => rate.tick_at(self.clock.time()),
        };
        Some((self.pacing.pinned.unwrap_or(due), is_deaf))
    }

    fn follow_cadence(
        &mut self,
        now: Duration,
        elapsed: Duration,
        levels: bool,
        is_deaf: bool,
    ) -> Tick {
        let Some(play) = &mut self.play else { return Tick::ZERO };
        let (rate, cadence) = (play.header().rate(), self.pacing.cadence.get_or_insert_default());
        let in_ticks = |time: Duration| time.as_secs_f64() * f64::from(rate.0);
        let clock = in_ticks(self.clock.time());
        if self.clock.phase() != Some(Phase::Running) || is_deaf {
            cadence.rest(clock);
            play.lateness.forget();
            return rate.tick_at(self.clock.time());
        }
        let elapsed = in_ticks(self.clock.speed().match_time(elapsed));
        cadence.advance(clock, elapsed, self.options.follows_display);
        let standing = self.peers.standing().filter(|_| levels);
        if cadence.correct(now, standing.unwrap_or(Standing::alone(cadence.lag()))) {
            play.lateness.forget();
            self.peers.report_soon();
        }
        cadence.tick()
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
