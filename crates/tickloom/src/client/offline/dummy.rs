//! Records one seat's commands, and gives them again on the same ticks.

use tickloom_protocol::Room;
use tickloom_protocol::log::{Entry, Reader};

use crate::client::outbox::Outbox;
use crate::{PlayerId, Tick};

/// The commands that one seat gave in a stretch of [training](crate::Training), for a dummy to repeat.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Recording {
    ticks: u32,
    /// Each with its tick, counted from 1.
    commands: Vec<(u32, Vec<u8>)>,
}

impl Recording {
    /// What the room has logged for `seat` on the ticks after `start`, through `end` at least.
    pub(super) fn of(room: &Room, seat: PlayerId, start: Tick, end: Tick) -> Self {
        let (mut reader, mut log) = (Reader::new(room.header()), room.log());
        let entries = std::iter::from_fn(|| reader.next(&mut log).ok().flatten());
        let commands = entries.filter_map(|entry| match entry {
            Entry::Command { tick, player, bytes, .. } if player == seat && tick > start => {
                Some((tick.since(start), bytes.to_vec()))
            }
            _ => None,
        });
        let commands: Vec<_> = commands.collect();
        let last = commands.last().map_or(1, |&(tick, _)| tick);
        Self { ticks: end.since(start).max(last), commands }
    }

    /// How many ticks it lasts.
    pub fn ticks(&self) -> u32 {
        self.ticks
    }

    /// Whether it has no command.
    pub fn is_empty(&self) -> bool {
        self.commands.is_empty()
    }
}

/// A recording that is being played, again and again.
pub(super) struct Dummy {
    seat: PlayerId,
    recording: Recording,
    /// The first round follows this tick.
    start: Tick,
    /// The commands through this tick have been given.
    given: Tick,
}

impl Dummy {
    pub(super) fn new(seat: PlayerId, recording: Recording, start: Tick) -> Self {
        Self { seat, recording, start, given: start }
    }

    /// Goes on after `tick`, from its beginning or from where it was then.
    pub(super) fn go_back(&mut self, tick: Tick, restarts: bool) {
        self.start = if restarts { tick } else { self.start };
        self.given = tick.max(self.start);
    }

    /// Schedules its commands through `tick`.
    pub(super) fn give_through(&mut self, tick: Tick, outbox: &mut Outbox) {
        let Recording { ticks, commands } = &self.recording;
        while self.given < tick && !commands.is_empty() {
            let place = self.given.since(self.start) % ticks + 1;
            self.given = self.given + 1;
            let due = commands[commands.partition_point(|it| it.0 < place)..].iter();
            let due = due.take_while(|it| it.0 == place);
            outbox.scheduled.extend(due.map(|(_, bytes)| (self.given, self.seat, bytes.clone())));
        }
    }
}
