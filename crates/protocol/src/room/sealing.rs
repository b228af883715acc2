//! Dates commands, and makes ticks final.

use std::time::Duration;

use super::Room;
use super::member::{Member, MemberId};
use super::requests::Malformed;
use crate::log::Entry;
use crate::{Mode, Offence, PlayerId, PlayerSet, Presence, Tick, limits};

impl Room {
    /// The last tick that is due on the match's clock.
    pub(super) fn clock_tick(&self) -> Tick {
        self.header.rate().tick_at(self.clock.time())
    }

    /// The latest tick that a command can ask for.
    fn horizon(&self) -> Tick {
        self.clock_tick() + self.header.rate().ticks_in(limits::AHEAD)
    }

    /// Brings a client's tick within the horizon. An honest client can be past it, if it played on
    /// while cut off from a match that was paused, but only as far as it can predict.
    fn within_horizon(&self, tick: Tick) -> Result<Tick, Malformed> {
        let horizon = self.horizon();
        let furthest =
            horizon + limits::PREDICTION_TICKS + self.header.rate().ticks_in(limits::AHEAD);
        if tick > furthest + 1 { Err(Malformed) } else { Ok(tick.min(horizon)) }
    }

    pub(super) fn take_command(
        &mut self,
        id: MemberId,
        asked: Tick,
        player: PlayerId,
        number: u32,
        bytes: &[u8],
    ) -> Result<(), Malformed> {
        let member = &self.members[&id];
        let is_next = member.seats.contains(player) && number == self.seats[player.index()].logged;
        if !self.is_playing() || self.sealed == self.header.last_tick() {
            return Ok(()); // It is from someone who quits the lobby, or no tick is left for it.
        }
        if !is_next || bytes.len() > limits::COMMAND_BYTES {
            return Err(Malformed);
        }

        let tick = (self.within_horizon(asked)?)
            .max(self.sealed + 1)
            .max(self.seats[player.index()].floor())
            .max(member.promise + 1)
            .min(self.header.last_tick());
        let size = self.append(&Entry::Command { tick, player, number, bytes });
        let seat = &mut self.seats[player.index()];
        (seat.logged, seat.last_command) = (number.saturating_add(1), tick);
        self.stats.commands += 1;
        self.stats.commands_moved += u64::from(tick != asked);

        let second = Duration::from_secs(1);
        let cost = (second / limits::COMMANDS_PER_SECOND)
            .max(second * bytes.len() as u32 / limits::COMMAND_BYTES_PER_SECOND);
        let (now, member) = (self.now, self.member_mut(id));
        member.commands.charge(now, cost / member.seats.len() as u32);
        self.charge_log(id, size);
        Ok(())
    }

    /// The bytes that each seat may add to the log.
    pub(super) fn log_share(&self) -> usize {
        self.quotas.log_bytes / self.seats.len()
    }

    /// Counts `bytes` against a member's share of the log, and evicts it past that.
    pub(super) fn charge_log(&mut self, id: MemberId, bytes: usize) {
        let share_per_seat = self.log_share();
        let member = self.member_mut(id);
        member.log_bytes += bytes;
        if member.log_bytes > share_per_seat * member.seats.len() {
            self.remove_member(id, Presence::Evicted(Offence::Flooding));
        }
    }

    /// A promise arrives on the same stream as the commands before it, so it never overtakes them.
    pub(super) fn take_promise(&mut self, id: MemberId, tick: Tick) -> Result<(), Malformed> {
        let (promise, due) = (self.within_horizon(tick + 1)? - 1, self.clock_tick());
        let member = self.member_mut(id);
        member.promise = member.promise.max(promise);
        member.keeps_pace |= promise > due;
        Ok(())
    }

    /// Seals all that can be sealed.
    pub(super) fn seal(&mut self) {
        if !self.is_playing() {
            return;
        }
        let promised = |counts: fn(&Member) -> bool| {
            self.members.values().filter(|member| counts(member)).map(|member| member.promise).min()
        };
        let tick = match self.header.rules.mode {
            Mode::Rollback => {
                let overdue =
                    self.clock_tick() - self.header.rate().ticks_in(self.header.rules.grace);
                promised(Member::is_present).map_or(overdue, |promised| promised.max(overdue))
            }
            Mode::Lockstep { .. } => {
                let ahead = || self.clock_tick() + self.turn_ticks();
                promised(is_waited_for).unwrap_or_else(ahead)
            }
        };
        let tick = tick.min(self.header.last_tick());
        if tick > self.sealed {
            self.sealed = tick;
            self.clock.set_waiting_for(PlayerSet::EMPTY);
            if self.is_lockstep() {
                self.log_seal(); // Nobody can move without it.
            }
        }
    }

    pub(super) fn is_lockstep(&self) -> bool {
        matches!(self.header.rules.mode, Mode::Lockstep { .. })
    }

    fn turn_ticks(&self) -> u32 {
        match self.header.rules.mode {
            Mode::Rollback => 0,
            Mode::Lockstep { turn } => self.header.rate().ticks_in(turn),
        }
    }
}

/// Whether a lockstep match waits for this member's promises.
pub(super) fn is_waited_for(member: &Member) -> bool {
    member.is_present() && member.keeps_pace && !member.allowance.is_zero()
}
