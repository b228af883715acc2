//! What the straight run was given, and what it made of it.

use std::collections::{BTreeMap, VecDeque};

use tickloom_protocol::codec::Framed;
use tickloom_protocol::log::Entry;
use tickloom_protocol::{Header, ReplayLog};

use crate::game::{Inputs, StepResult, command};
use crate::{Game, PlayerId, Presence, Replay, Tick};

/// How much of the match's start is kept in full, so that a fresh run can be compared by field.
const MAX_KEPT_BYTES: usize = 256 << 20;

/// The inputs of one tick. Commands stay bytes, so that each run decodes its own.
#[derive(Default)]
pub(crate) struct Turn {
    pub presences: Vec<(PlayerId, Presence)>,
    pub server_commands: Vec<Vec<u8>>,
    /// Each with its seat and its number.
    pub commands: Vec<(PlayerId, u32, Vec<u8>)>,
}

impl Turn {
    pub fn of<G: Game>(inputs: &Inputs<G::Command>) -> Self {
        let encode = |(player, number, command)| {
            Some((player, number, postcard::to_allocvec(command).ok()?))
        };
        Self {
            presences: inputs.presences().to_vec(),
            server_commands: inputs
                .server_commands()
                .iter()
                .flat_map(postcard::to_allocvec)
                .collect(),
            commands: inputs.commands().filter_map(encode).collect(),
        }
    }

    pub fn inputs<G: Game>(&self) -> Inputs<G::Command> {
        let mut inputs = Inputs::new();
        self.presences.iter().for_each(|&(player, presence)| inputs.add_presence(player, presence));
        let from_server = self.server_commands.iter().filter_map(|bytes| command::decode(bytes));
        from_server.for_each(|command| inputs.add_server_command(command));
        for (player, number, bytes) in &self.commands {
            if let Some(command) = command::decode(bytes) {
                inputs.add_command(*player, *number, command);
            }
        }
        inputs
    }
}

pub(crate) fn turns_of(replay: &Replay) -> BTreeMap<Tick, Turn> {
    let mut turns = BTreeMap::<Tick, Turn>::new();
    for entry in replay.entries() {
        match entry {
            Entry::Command { tick, player, number, bytes } => {
                turns.entry(tick).or_default().commands.push((player, number, bytes.to_vec()));
            }
            Entry::ServerCommand { tick, bytes, .. } => {
                turns.entry(tick).or_default().server_commands.push(bytes.to_vec());
            }
            Entry::Presence { tick, player, presence } => {
                turns.entry(tick).or_default().presences.push((player, presence));
            }
            _ => {}
        }
    }
    turns
}

/// What a step produces besides the state.
pub(super) struct Output<E> {
    pub events: Vec<E>,
    pub result: StepResult,
}

/// One tick of the straight run.
pub(super) struct Moment<E> {
    pub turn: Turn,
    pub output: Output<E>,
    pub hash: u64,
    /// Kept for the first ticks and the latest ones. A copy would not do: it may be what is broken.
    pub encoding: Option<Vec<u8>>,
}

/// Every tick of the straight run so far, beginning with the one that it started on.
pub(super) struct Record<E> {
    first_tick: Tick,
    moments: VecDeque<Moment<E>>,
    /// How many of the latest encodings are kept in any case.
    window: usize,
    kept_bytes: usize,
}

impl<E> Record<E> {
    pub fn new(first_tick: Tick, start: Moment<E>, max_rollback: u32) -> Self {
        Self { first_tick, moments: [start].into(), window: max_rollback as usize, kept_bytes: 0 }
    }

    pub fn push(&mut self, moment: Moment<E>) {
        self.moments.push_back(moment);
        let Some(leaving) = self.moments.iter_mut().nth_back(self.window) else { return };
        self.kept_bytes =
            self.kept_bytes.saturating_add(leaving.encoding.as_ref().map_or(0, Vec::len));
        if self.kept_bytes > MAX_KEPT_BYTES {
            leaving.encoding = None;
        }
    }

    pub fn forget_before(&mut self, tick: Tick) {
        self.moments.drain(..tick.since(self.first_tick) as usize);
        self.first_tick = self.first_tick.max(tick);
        self.kept_bytes = 0;
    }

    pub fn first_tick(&self) -> Tick {
        self.first_tick
    }

    pub fn last_tick(&self) -> Tick {
        self.first_tick + (self.moments.len() - 1) as u32
    }

    pub fn at(&self, tick: Tick) -> &Moment<E> {
        &self.moments[tick.since(self.first_tick) as usize]
    }

    pub fn command_count(&self) -> usize {
        self.moments.iter().map(|moment| moment.turn.commands.len()).sum()
    }

    pub fn to_replay(&self, header: Header) -> Replay {
        let mut log = Vec::new();
        for (Moment { turn, .. }, offset) in self.moments.iter().zip(0..).skip(1) {
            let tick = self.first_tick + offset;
            let (departures, others): (Vec<_>, _) =
                turn.presences.iter().partition(|(_, presence)| presence.is_departure());
            let presence = |&(player, presence)| Entry::Presence { tick, player, presence };
            let commands = turn
                .commands
                .iter()
                .map(|&(player, number, ref bytes)| Entry::Command { tick, player, number, bytes });
            let from_server = turn.server_commands.iter();
            let commands = from_server
                .map(|bytes| Entry::ServerCommand { tick, key: [0; 16], bytes })
                .chain(commands);
            let entries =
                others.iter().map(presence).chain(commands).chain(departures.iter().map(presence));
            entries.chain([Entry::Seal { tick }]).for_each(|entry| entry.put_frame(&mut log));
        }
        Replay::from_log(header, log).expect("the log follows the rules of a room")
    }
}
