//! Runs and stops the match's clock, sets its speed, and seals its ticks.

use std::time::Duration;

use super::clock::Pause;
use super::governor::Governor;
use super::roster::{Member, MemberId};
use super::{LONGEST_GAP, Room, Stage};
use crate::log::Entry;
use crate::wire::Notification;
use crate::{Mode, PlayerSet, Speed, SpeedControl, Tick, limits};

/// A pause costs at least this much allowance, so that short ones are not free.
const MIN_PAUSE_COST: Duration = Duration::from_secs(1);
/// How long a restored room waits for all its players before it plays on without them.
const RESTORE_WAIT: Duration = Duration::from_secs(10);

impl Room {
    /// The last tick that is due on the match's clock.
    pub(super) fn clock_tick(&self) -> Tick {
        self.header.rate().tick_at(self.clock.time())
    }

    /// The tick for an entry about something that happens now.
    pub(super) fn next_tick(&self) -> Tick {
        (self.clock_tick() + 1).min(self.sequencer.last_tick())
    }

    /// The latest tick that a command can ask for.
    pub(super) fn horizon(&self) -> Tick {
        self.clock_tick() + self.header.rate().ticks_in(limits::AHEAD)
    }

    pub(super) fn is_lockstep(&self) -> bool {
        matches!(self.header.rules.mode, Mode::Lockstep { .. })
    }

    /// Seals all that can be sealed. A promise from beyond the horizon counts as the clock nears it.
    pub(super) fn seal(&mut self) {
        if !self.is_playing() {
            return;
        }
        let (roster, speed) = (&self.roster, self.clock.speed());
        let promised = |counts: &dyn Fn(&Member) -> bool| {
            let counted = roster.holders().filter(|(_, member)| counts(member));
            counted.map(|(_, member)| member.promise).min().map(|it| it.min(self.horizon() - 1))
        };
        let tick = match self.header.rules.mode {
            Mode::Rollback => {
                let overdue = self.clock_tick() - self.header.grace_at(speed);
                promised(&Member::is_present).map_or(overdue, |promised| promised.max(overdue))
            }
            Mode::Lockstep { .. } => promised(&|member| roster.is_waited_for(member))
                .unwrap_or_else(|| self.clock_tick() + self.header.turn_at(speed)),
        };
        if self.sequencer.seal(tick) {
            self.clock.set_waiting_for(PlayerSet::EMPTY);
            if self.is_lockstep() {
                self.sequencer.log_seal(); // Nobody can move without it.
            }
        }
    }

    pub(super) fn run_clock(&mut self, elapsed: Duration) {
        if matches!(self.stage, Stage::Lobby { .. } | Stage::Closed { .. }) {
            return;
        }
        if let Some(Pause { by, .. }) = self.clock.pause() {
            return self.draw_allowance(by.into_iter().collect(), elapsed);
        }
        let (promised, limit) = self.clock_limit().unzip();
        let waited = self.clock.run(elapsed, limit.map(|it| self.header.rate().time_of(it)));
        let mut unexcused = waited;
        if self.header.rules.adaptive_speed && self.is_lockstep() {
            unexcused = self.governor.adapt(elapsed, waited);
            self.clock.set_speed(self.governor.speed());
        }
        let Some(promised) = promised.filter(|_| !waited.is_zero()) else {
            return self.clock.set_waiting_for(PlayerSet::EMPTY);
        };
        let roster = &self.roster;
        let laggards =
            roster.seats_where(|_, it| it.promise <= promised && roster.is_waited_for(it));
        self.clock.set_waiting_for(laggards);
        self.draw_allowance(laggards, unexcused.min(LONGEST_GAP));
    }

    /// How many ticks the clock may run past a player's promise, if the match waits for those.
    pub(super) fn tolerance(&self) -> Option<u32> {
        if self.is_lockstep() { Some(1) } else { self.header.tolerance_at(self.clock.speed()) }
    }

    /// The least promise of those whom the match waits for, and the tick at which the clock must
    /// stop for that. There is none if the match needs no more promises.
    fn clock_limit(&self) -> Option<(Tick, Tick)> {
        let tolerance = self.tolerance().filter(|_| self.is_playing())?;
        let waited_for = self.roster.holders().filter(|(_, it)| self.roster.is_waited_for(it));
        let least = waited_for.map(|(_, member)| member.promise).min()?.max(self.sealed());
        (least < self.sequencer.last_tick()).then_some((least, least + tolerance))
    }

    fn draw_allowance(&mut self, seats: PlayerSet, time: Duration) {
        for member in self.roster.draw_allowance(seats, time) {
            self.peers.notify(member, &Notification::AllowanceSpent);
        }
    }

    /// Once the last tick is sealed, a pause could only hold the result back.
    pub(super) fn pause_for(&mut self, id: MemberId) {
        let member = &self.roster[id];
        let can_stop =
            self.is_playing() && self.sequencer.is_open() && self.clock.pause().is_none();
        if can_stop && !self.roster.allowance_of(member.seats).is_zero() {
            self.set_pause(Some(Pause { by: Some(member.first_seat()), since: self.now }));
            self.enforce_share(id);
        }
    }

    /// Returns whether the rules allow anyone to ask. Ownership may have passed on the way here.
    pub(super) fn change_speed(&mut self, id: MemberId, speed: Speed) -> bool {
        let may = match self.header.rules.speed_control {
            SpeedControl::Nobody => return false,
            SpeedControl::Owner => self.roster.owner() == Some(id),
            SpeedControl::Anyone => true,
        };
        if may && self.is_playing() && self.sequencer.is_open() && speed != self.governor.chosen() {
            self.set_speed(speed);
            let (tick, player) = (self.next_tick(), self.roster[id].first_seat());
            self.sequencer.append(&Entry::Speed { tick, player, speed });
            self.enforce_share(id);
        }
        true
    }

    pub(super) fn set_speed(&mut self, speed: Speed) {
        self.governor = Governor::new(speed);
        self.clock.set_speed(speed);
    }

    /// Any player may end a player's pause.
    pub(super) fn resume(&mut self) {
        if self.clock.pause().is_some_and(|pause| pause.by.is_some()) {
            self.set_pause(None);
        }
    }

    pub(super) fn set_pause(&mut self, pause: Option<Pause>) {
        if let Some(Pause { by: Some(by), since }) = self.clock.pause() {
            self.draw_allowance(by.into(), MIN_PAUSE_COST.saturating_sub(self.now - since));
            self.checkpoint.require();
        }
        self.clock.set_pause(pause);
        let tick = self.clock_tick().min(self.sequencer.last_tick());
        let entry = pause.map_or(Entry::Resume { tick }, |it| Entry::Pause { tick, by: it.by });
        self.sequencer.append(&entry);
    }

    /// Lets the clock run for good, since clients and delayed spectators must get to the last tick.
    pub(super) fn release_clock(&mut self) {
        if self.clock.pause().is_some() {
            self.set_pause(None);
        }
        self.clock.set_waiting_for(PlayerSet::EMPTY);
        self.set_speed(self.governor.chosen().max(Speed::NORMAL));
    }

    pub(super) fn watch_pause(&mut self) {
        let roster = &self.roster;
        let is_over = match self.clock.pause() {
            None => false,
            Some(Pause { by: Some(by), .. }) => {
                !roster.seats_where(|_, it| !roster.allowance_of(it.seats).is_zero()).contains(by)
            }
            Some(Pause { by: None, since }) => {
                let mut expected = roster.holders().filter(|(_, member)| member.is_present());
                self.now >= since + RESTORE_WAIT
                    || expected.all(|(id, _)| self.peers.of(id).is_some())
            }
        };
        if is_over {
            self.set_pause(None);
        }
    }
}
