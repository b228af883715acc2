//! Reads the room's log as a match goes, and holds it to the rules for verdicts.
//!
//! It knows what the room cannot: who is honest, and which faults were planted.

use std::time::Duration;

use tickloom_protocol::log::{Basis, Entry, Reader, Verdict};
use tickloom_protocol::wire::Phase;
use tickloom_protocol::{Quotas, Room};

use super::faults::Fault;
use super::plan::Plan;
use crate::{PlayerId, PlayerSet, Presence, Tampering, Tick, limits};

/// How much longer than its faults a player can be unheard, on a link that loses much.
const RECONNECTION: Duration = Duration::from_secs(10);
/// How long a lockstep match may wait for players whose network has healed.
const STANDSTILL: Duration = Duration::from_secs(6);
/// Each seat's share of the log. It is small, so that a flood fills it.
const LOG_SHARE: usize = 512 * 1024;

pub(super) fn quotas(plan: &Plan) -> Quotas {
    let mut quotas = Quotas::default();
    quotas.log_bytes = LOG_SHARE * plan.setup.player_count();
    quotas
}

/// Fails with what `breach` says, unless the rule `holds`.
pub(super) fn require(holds: bool, breach: impl FnOnce() -> String) -> Result<(), String> {
    if holds { Ok(()) } else { Err(breach()) }
}

/// Who has a seat, as the log tells it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Holder {
    /// The player with this index in the plan.
    Player(usize),
    /// Someone who dropped in later. It is honest, and no fault is aimed at it.
    Newcomer,
}

#[derive(Clone, Debug, Default)]
struct SeatAccount {
    /// The player whom the next `Joined` is about, if that is not a newcomer.
    expected: Option<usize>,
    holder: Option<Holder>,
    logged_bytes: usize,
    /// For how long its holder has been there without voting.
    withheld_for: Duration,
}

pub(super) struct Audit<'a> {
    plan: &'a Plan,
    reader: Reader,
    offset: usize,
    seats: Vec<SeatAccount>,
    /// The seats of those who switched off after reporting the end.
    pub(super) reporters: PlayerSet,
    last_unchecked: Tick,
    /// The tick of the latest agreement, if a referee should have checked it and did not.
    unrefereed: Option<Tick>,
    /// The steps that had been run when a lockstep match was last seen to move, and when that was.
    moved: (u64, Duration),
    /// The tick on which the match was halted for a forfeit.
    pub(super) halt: Option<Tick>,
    /// The ticks of the departures in the log.
    pub(super) departures: Vec<Tick>,
    /// At some time, half of the voters or more could cast false ballots. Without a referee they can
    /// spoil the match.
    pub(super) was_tied: bool,
    /// At some time they could win a vote. Then no verdict need be right.
    pub(super) was_outvoted: bool,
}

impl<'a> Audit<'a> {
    pub(super) fn new(plan: &'a Plan, room: &Room) -> Self {
        Self {
            plan,
            reader: Reader::new(room.header()),
            offset: 0,
            seats: vec![SeatAccount::default(); plan.setup.player_count()],
            reporters: PlayerSet::EMPTY,
            last_unchecked: Tick::ZERO,
            unrefereed: None,
            moved: (0, Duration::ZERO),
            halt: None,
            departures: Vec::new(),
            was_tied: false,
            was_outvoted: false,
        }
    }

    pub(super) fn expect(&mut self, seat: PlayerId, player: usize) {
        self.seats[seat.index()].expected = Some(player);
    }

    pub(super) fn holder(&self, seat: PlayerId) -> Option<Holder> {
        self.seats[seat.index()].holder
    }

    /// Reads what the room has logged since the last call.
    pub(super) fn read(&mut self, room: &Room) -> Result<(), String> {
        let mut rest = &room.log()[self.offset..];
        while let Some(entry) = self.reader.next(&mut rest).map_err(|error| error.to_string())? {
            let size = room.log().len() - rest.len() - self.offset;
            self.offset += size;
            self.check_entry(&entry, size)?;
        }
        Ok(())
    }

    fn check_entry(&mut self, entry: &Entry<'_>, size: usize) -> Result<(), String> {
        match *entry {
            Entry::Command { player, .. }
            | Entry::Chat { player, .. }
            | Entry::Speed { player, .. }
            | Entry::Pause { by: Some(player), .. } => self.charge(player, size),
            Entry::Presence { tick, player, presence } => {
                self.charge(player, size)?;
                self.check_presence(tick, player, presence)
            }
            Entry::LateDeparture { tick, player, presence } => {
                self.check_presence(tick + 1, player, presence)
            }
            Entry::Dissent { tick, player } => {
                self.charge(player, size)?;
                let may_lose = self.player_in(player).is_some_and(|it| {
                    self.plan.trick_of(it).is_some() || self.plan.glitch_of(it).is_some()
                });
                require(may_lose || self.was_outvoted, || {
                    format!("seat {player} was right, and lost the vote on tick {tick}")
                })
            }
            Entry::Verdict { tick, verdict: Verdict::Unchecked } => {
                require(std::mem::replace(&mut self.last_unchecked, tick) < tick, || {
                    format!("the vote on tick {tick} is logged again, at nobody's cost")
                })
            }
            Entry::Verdict { tick, verdict: Verdict::Agreed { basis, .. } } => {
                self.was_outvoted |= self.can_be_outvoted();
                // Only the last verdict may do without a referee that is to check them all.
                let is_unchecked = self.plan.rules.always_referee && basis != Basis::Referee;
                let before = std::mem::replace(&mut self.unrefereed, is_unchecked.then_some(tick));
                before.map_or(Ok(()), |tick| Err(format!("no referee has checked tick {tick}")))
            }
            Entry::Halt { tick, .. } => {
                self.halt = Some(tick);
                Ok(())
            }
            _ => Ok(()),
        }
    }

    fn charge(&mut self, seat: PlayerId, size: usize) -> Result<(), String> {
        let logged = &mut self.seats[seat.index()].logged_bytes;
        *logged += size;
        require(*logged <= LOG_SHARE + 2 * limits::COMMAND_BYTES, || {
            format!("seat {seat} has put {logged} bytes in the log, past its share")
        })
    }

    fn check_presence(
        &mut self,
        tick: Tick,
        seat: PlayerId,
        presence: Presence,
    ) -> Result<(), String> {
        if presence == Presence::Joined {
            let account = &mut self.seats[seat.index()];
            account.holder = Some(account.expected.take().map_or(Holder::Newcomer, Holder::Player));
            self.count_voters();
        } else if presence.is_departure() {
            self.departures.push(tick);
            if let Some(holder) = self.seats[seat.index()].holder.take() {
                self.check_departure(seat, holder, presence)?;
                self.count_voters();
            }
        }
        Ok(())
    }

    /// Checks that the room had the right to take a seat away.
    pub(super) fn check_departure(
        &self,
        seat: PlayerId,
        holder: Holder,
        presence: Presence,
    ) -> Result<(), String> {
        let player = if let Holder::Player(player) = holder { Some(player) } else { None };
        if self.was_outvoted || player.is_some_and(|it| self.plan.trick_of(it).is_some()) {
            return Ok(());
        }
        // One whose state is wrong times out if nobody has a good one, or if it leaves on a false end.
        let cannot_heal =
            |player| self.plan.glitch_of(player).is_some() && self.stays_wrong(player);
        match presence {
            Presence::Evicted(offence) => {
                Err(format!("seat {seat} is honest, and was evicted: {offence}"))
            }
            Presence::TimedOut if self.reporters.contains(seat) => self.check_reporter_stays(seat),
            Presence::TimedOut
                if !player.is_some_and(|it| self.can_time_out(it) || cannot_heal(it)) =>
            {
                Err(format!("seat {seat} timed out, and was not away for that long"))
            }
            _ => Ok(()),
        }
    }

    fn check_reporter_stays(&self, seat: PlayerId) -> Result<(), String> {
        require(self.was_outvoted, || {
            format!("seat {seat} had reported the end, and lost its seat for leaving")
        })
    }

    /// Whether a player's faults can keep it away for as long as its seat is held.
    pub(super) fn can_time_out(&self, player: usize) -> bool {
        let absence = |fault: &Fault| match fault {
            Fault::Crash => self.plan.rules.seat_hold,
            _ if fault.absence().is_zero() => Duration::ZERO,
            _ => fault.absence() + RECONNECTION,
        };
        self.plan.faults_of(player).map(absence).sum::<Duration>() >= self.plan.rules.seat_hold
    }

    fn player_in(&self, seat: PlayerId) -> Option<usize> {
        if let Some(Holder::Player(player)) = self.holder(seat) { Some(player) } else { None }
    }

    /// How many hold a seat, and for how many of them `is_wrong` is true.
    fn share(&self, is_wrong: impl Fn(usize) -> bool) -> (usize, usize) {
        let holders = self.plan.setup.players().filter(|&seat| self.holder(seat).is_some());
        let wrong = holders.clone().filter(|&seat| self.player_in(seat).is_some_and(&is_wrong));
        (holders.count(), wrong.count())
    }

    fn lies(&self, player: usize) -> bool {
        self.plan.trick_of(player).is_some_and(|trick| trick.lies())
    }

    /// A glitch goes away when its span is run again, if the client stays to do that and still has
    /// a state from before it.
    fn stays_wrong(&self, player: usize) -> bool {
        let is_unreliable =
            self.plan.players[player].leaves_at_end || self.plan.trick_of(player).is_some();
        let lasts = |glitch| glitch != Tampering::Once || self.plan.is_long || is_unreliable;
        self.lies(player) || self.plan.glitch_of(player).is_some_and(lasts)
    }

    fn count_voters(&mut self) {
        let (voters, wrong) = self.share(|player| self.stays_wrong(player));
        self.was_tied |= wrong > 0 && 2 * wrong >= voters;
    }

    fn can_be_outvoted(&self) -> bool {
        let Plan { rules, has_referee, .. } = self.plan;
        let is_wrong = |player| self.lies(player) || self.plan.glitch_of(player).is_some();
        let (voters, wrong) = self.share(is_wrong);
        let is_checked = rules.always_referee || self.halt.is_some();
        match (is_checked && self.plan.has_steady_referee(), rules.always_referee) {
            (true, _) => false,
            // While its referee is out, only an end that everyone reports can stand.
            (false, true) => wrong > 0 && wrong == voters,
            (false, false) => {
                2 * wrong > voters || (self.was_tied && rules.never_evict && !has_referee)
            }
        }
    }

    /// Counts `elapsed` against the player in `seat`, who is there and has not voted.
    pub(super) fn note_withholding(
        &mut self,
        room: &Room,
        seat: PlayerId,
        elapsed: Duration,
    ) -> Result<(), String> {
        // The room is slower to remove one who must heal, and for whom nobody has a state.
        let may_be_stranded = self.was_outvoted
            || self.player_in(seat).is_some_and(|it| self.plan.glitch_of(it).is_some());
        // A false ballot in a tie has the span run again, which excuses old ballots a few times.
        let splits = self.was_tied && self.player_in(seat).is_some_and(|it| self.lies(it));
        let reruns = limits::WITHHOLDING * if splits { 3 } else { 0 };
        let (rules, account) = (&self.plan.rules, &mut self.seats[seat.index()]);
        if account.holder.is_none() || room.phase() != Phase::Running || room.result().is_some() {
            return Ok(());
        }
        account.withheld_for += elapsed;
        let period = room.header().rate().time_of(Tick::new(rules.hash_interval));
        let restarts =
            self.plan.faults.iter().filter(|(.., it)| matches!(it, Fault::RelayRestart(_)));
        // A restart can forget a checkpoint's worth of time, and reopens the window for a vote.
        let restarts = restarts.count() + self.reporters.len();
        let forgotten = (2 * limits::VOTE_WINDOW) * restarts as u32;
        let holds = u32::from(rules.never_evict) + 2 * u32::from(may_be_stranded);
        let bound = limits::WITHHOLDING.max(10 * period + limits::VOTE_WINDOW)
            + (period + rules.grace + RECONNECTION + forgotten + reruns + holds * rules.seat_hold);
        require(account.withheld_for <= bound, || {
            format!("seat {seat} has withheld its votes for {bound:.0?}, and is still in")
        })
    }

    /// Starts the count afresh, for a player whose client has been given a reason not to vote.
    pub(super) fn excuse(&mut self, seat: PlayerId) {
        self.seats[seat.index()].withheld_for = Duration::ZERO;
    }

    /// Checks that a lockstep match does not wait for players who are there, on good links, and have
    /// nothing to do. `steps` counts those that all machines have run.
    pub(super) fn check_pace(
        &mut self,
        room: &Room,
        now: Duration,
        steps: u64,
    ) -> Result<(), String> {
        let is_waiting = matches!(room.phase(), Phase::Waiting { .. });
        if !is_waiting || steps != self.moved.0 || now < self.plan.heals_at {
            self.moved = (steps, now);
        }
        require(now - self.moved.1 <= STANDSTILL, || {
            format!("the match stands at tick {}: {:?}", room.sealed(), room.phase())
        })
    }
}
