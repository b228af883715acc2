//! Writes a room's log: dates commands and presences, seals ticks, and counts who the bytes are for.

use super::eliminations::Eliminations;
use crate::log::{Entry, Log};
use crate::{Header, Occupancy, PlayerId, PlayerSet, Presence, Tick};

#[derive(Debug)]
pub(super) struct Sequencer {
    log: Log,
    /// How much of the log has been handed out to be stored.
    recorded: usize,
    /// The last tick that is final. The log says so only once a packet is leaving anyway.
    sealed: Tick,
    logged_seal: Tick,
    /// The tick past which nothing is dated: the time limit, or the tick of a halt.
    last_tick: Tick,
    seats: Vec<SeatLog>,
    /// The bytes that each seat may add to the log.
    share: usize,
    eliminations: Eliminations,
    /// Who was there at the start, and every presence since. Each is charged to a share.
    occupancy: Occupancy,
    presences: Vec<(Tick, PlayerId, Presence)>,
    last_server_command: Tick,
}

/// What the log holds about one seat, whoever sat in it.
#[derive(Clone, Debug, Default)]
struct SeatLog {
    commands: u32,
    last_command: Tick,
    /// Its latest coming or going, even if that came after the last tick and is not in the log.
    last_presence: Option<(Tick, Presence)>,
    /// The size of the entries that it has caused.
    bytes: usize,
}

impl SeatLog {
    /// The earliest tick for anything that follows what is logged.
    fn floor(&self) -> Tick {
        self.last_presence.map_or(self.last_command, |(tick, _)| tick.max(self.last_command))
    }
}

impl Sequencer {
    pub(super) fn new(header: &Header, log_bytes: usize) -> Self {
        let (first, seats) = (header.first_tick(), header.setup.player_count());
        let occupancy = header.occupancy_at_start();
        let as_saved = |player| SeatLog {
            last_presence: occupancy.presence_of(player).map(|presence| (first, presence)),
            ..SeatLog::default()
        };
        Self {
            log: Log::default(),
            recorded: 0,
            sealed: first,
            logged_seal: first,
            last_tick: header.last_tick(),
            seats: header.setup.players().map(as_saved).collect(),
            share: log_bytes / seats,
            eliminations: Eliminations::new(header),
            occupancy,
            presences: Vec::new(),
            last_server_command: Tick::ZERO,
        }
    }

    pub(super) fn log(&self) -> &Log {
        &self.log
    }

    pub(super) fn sealed(&self) -> Tick {
        self.sealed
    }

    pub(super) fn last_tick(&self) -> Tick {
        self.last_tick
    }

    /// Whether any tick is left to date something for.
    pub(super) fn is_open(&self) -> bool {
        self.sealed < self.last_tick
    }

    pub(super) fn eliminations(&self) -> &Eliminations {
        &self.eliminations
    }

    /// Appends to the log, behind the seal that the entry was dated against.
    pub(super) fn append(&mut self, entry: &Entry<'_>) {
        self.log_seal();
        let size = self.log.append(entry);
        self.note(entry, size);
    }

    /// Takes up `bytes` of a stored log, which end in `entry`.
    pub(super) fn restore(&mut self, entry: &Entry<'_>, bytes: &[u8]) {
        self.log.append_stored(entry, bytes);
        self.recorded = self.log.len();
        self.note(entry, bytes.len());
    }

    /// Every entry that a player can cause is charged to its seat here. A backend's have a bound
    /// of their own. The rest come with the clock: at most one seal for a tick, and two verdicts for a vote.
    fn note(&mut self, entry: &Entry<'_>, size: usize) {
        self.eliminations.observe(entry);
        match *entry {
            Entry::Command { tick, player, number, .. } => {
                let seat = &mut self.seats[player.index()];
                (seat.commands, seat.last_command) = (number.saturating_add(1), tick);
                seat.bytes += size;
            }
            Entry::Presence { tick, player, presence } => {
                let seat = &mut self.seats[player.index()];
                seat.last_presence = Some((tick, presence));
                seat.bytes += size;
                self.presences.push((tick, player, presence));
            }
            Entry::LateDeparture { tick, player, presence } => {
                let seat = &mut self.seats[player.index()];
                seat.last_presence = Some((tick + 1, presence));
                seat.bytes += size;
            }
            Entry::Dissent { player, .. }
            | Entry::Name { player, .. }
            | Entry::Chat { player, .. }
            | Entry::Speed { player, .. } => self.seats[player.index()].bytes += size,
            Entry::ServerCommand { tick, .. } => self.last_server_command = tick,
            // It pays for the entry that ends the pause too.
            Entry::Pause { by: Some(player), .. } => self.seats[player.index()].bytes += 2 * size,
            Entry::Seal { tick } => (self.sealed, self.logged_seal) = (tick, tick),
            Entry::Halt { tick, .. } => self.last_tick = tick,
            Entry::Pause { by: None, .. } | Entry::Resume { .. } => {}
            Entry::Verdict { .. } | Entry::Defeat { .. } | Entry::End { .. } => {}
        }
    }

    /// The entries that have not been handed out to be stored yet.
    pub(super) fn take_unrecorded(&mut self) -> &[u8] {
        &self.log.bytes()[std::mem::replace(&mut self.recorded, self.log.len())..]
    }

    pub(super) fn has_unrecorded(&self) -> bool {
        self.recorded < self.log.len()
    }

    /// Makes the ticks through `tick` final. Returns whether any was not yet.
    pub(super) fn seal(&mut self, tick: Tick) -> bool {
        let tick = tick.min(self.last_tick);
        let is_news = tick > self.sealed;
        self.sealed = self.sealed.max(tick);
        is_news
    }

    /// Seals all that is dated, and every tick through `at_least`. Returns the last of them.
    pub(super) fn seal_everything(&mut self, at_least: Tick) -> Tick {
        let at_least = at_least.max(self.last_server_command);
        self.seal(self.seats.iter().map(SeatLog::floor).fold(at_least, Tick::max));
        self.sealed
    }

    pub(super) fn log_seal(&mut self) {
        if self.logged_seal < self.sealed {
            self.logged_seal = self.sealed;
            self.log.append(&Entry::Seal { tick: self.sealed });
        }
    }

    /// How many of a seat's commands are in the log, which is the number of its next one.
    pub(super) fn commands_of(&self, player: PlayerId) -> u32 {
        self.seats[player.index()].commands
    }

    /// Logs a seat's next command, on the first tick from `earliest` that it can have. Returns that.
    pub(super) fn log_command(&mut self, player: PlayerId, earliest: Tick, bytes: &[u8]) -> Tick {
        let seat = &self.seats[player.index()];
        let tick = earliest.max(self.sealed + 1).max(seat.floor()).min(self.last_tick);
        self.append(&Entry::Command { tick, player, number: seat.commands, bytes });
        tick
    }

    /// Logs a backend's command, on the first tick from `earliest` that it can have. Returns that.
    pub(super) fn log_server_command(
        &mut self,
        key: [u8; 16],
        earliest: Tick,
        bytes: &[u8],
    ) -> Tick {
        let tick = earliest.max(self.sealed + 1).max(self.last_server_command).min(self.last_tick);
        self.append(&Entry::ServerCommand { tick, key, bytes });
        tick
    }

    /// Logs a presence for each of `seats`, on the first tick from `earliest` that all can have.
    pub(super) fn log_presence(&mut self, seats: PlayerSet, presence: Presence, earliest: Tick) {
        // A tick's presences run before its commands, so one that follows a command takes the next.
        let logs = seats.iter().map(|seat| &self.seats[seat.index()]);
        let floors = logs.map(|seat| seat.floor().max(seat.last_command + 1));
        let tick = floors.fold(earliest.max(self.sealed + 1), Tick::max);
        for player in seats.iter() {
            if tick <= self.last_tick {
                self.append(&Entry::Presence { tick, player, presence });
            } else if presence.is_departure() {
                self.append(&Entry::LateDeparture { tick: self.last_tick, player, presence });
            } else {
                self.seats[player.index()].last_presence = Some((tick, presence));
            }
        }
    }

    pub(super) fn last_presence(&self, player: PlayerId) -> Option<(Tick, Presence)> {
        self.seats[player.index()].last_presence
    }

    /// The seats that have a player, as far as the game has been told.
    pub(super) fn taken_seats(&self) -> PlayerSet {
        let is_taken =
            |seat: &SeatLog| seat.last_presence.is_some_and(|(_, it)| !it.is_departure());
        let seats = (0..=u8::MAX).map(PlayerId::new).zip(&self.seats);
        seats.filter(|(_, seat)| is_taken(seat)).map(|(player, _)| player).collect()
    }

    /// Who was there in the state at `tick`.
    pub(super) fn occupancy_at(&self, tick: Tick) -> Occupancy {
        self.occupancy.followed_by(&self.presences, tick)
    }

    /// Whether the holder of `seats` has used up their shares of the log.
    pub(super) fn is_over_share(&self, seats: PlayerSet) -> bool {
        let used: usize = seats.iter().map(|seat| self.seats[seat.index()].bytes).sum();
        used > self.share * seats.len()
    }

    /// Whether a vacant seat can be taken: its last holder's departure is final, and half of its
    /// share is left, so that a newcomer is not evicted for what another has sent.
    pub(super) fn is_ready_for_newcomer(&self, player: PlayerId) -> bool {
        let seat = &self.seats[player.index()];
        seat.floor() <= self.sealed && seat.bytes <= self.share / 2
    }
}
