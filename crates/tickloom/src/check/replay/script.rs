//! A log's inputs, put in the order of their ticks so that a replay can start anywhere.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use serde::de::DeserializeOwned;
use tickloom_protocol::ReplayLog;
use tickloom_protocol::log::Entry;
use tickloom_protocol::wire::PredictedInput;

use crate::game::{Inputs, command};
use crate::{PlayerId, Presence, Replay, Tick};

pub(super) struct Script {
    /// By tick, and within a tick in the order of the log.
    lines: Vec<Line>,
    command_bytes: Vec<u8>,
}

/// The line of each command in a script, by its seat and number.
pub(super) struct CommandIndex(BTreeMap<(PlayerId, u32), usize>);

struct Line {
    tick: Tick,
    input: Input,
}

enum Input {
    Command { player: PlayerId, number: u32, bytes: Range<usize> },
    Presence(PlayerId, Presence),
    ServerCommand(Range<usize>),
}

impl Script {
    pub(super) fn new(replay: &Replay) -> Self {
        let (mut lines, mut command_bytes) = (Vec::new(), Vec::new());
        let mut store = |bytes| {
            let start = command_bytes.len();
            command_bytes.extend_from_slice(bytes);
            start..command_bytes.len()
        };
        for entry in replay.entries() {
            let input = match entry {
                Entry::Command { player, number, bytes, .. } => {
                    Input::Command { player, number, bytes: store(bytes) }
                }
                Entry::Presence { player, presence, .. } => Input::Presence(player, presence),
                Entry::ServerCommand { bytes, .. } => Input::ServerCommand(store(bytes)),
                _ => continue,
            };
            lines.push(Line { tick: entry.tick(), input });
        }
        lines.sort_by_key(|line| line.tick);
        Self { lines, command_bytes }
    }

    /// Replaces the content of `inputs` with those of `tick`.
    pub(super) fn read<C: DeserializeOwned>(&self, tick: Tick, inputs: &mut Inputs<C>) {
        inputs.clear();
        self.lines_of(tick).for_each(|line| self.add(line, inputs));
    }

    /// Replaces the content of `inputs` with those of `predicted` that are for `tick`. Returns
    /// whether the log has all of their commands.
    pub(super) fn read_predicted<C: DeserializeOwned>(
        &self,
        tick: Tick,
        predicted: &[PredictedInput],
        index: &CommandIndex,
        inputs: &mut Inputs<C>,
    ) -> bool {
        // Sets, so that a false record cannot give a game any input twice.
        let (mut commands, mut presences) = (BTreeSet::new(), 0);
        for input in predicted.iter().filter(|input| input.tick() == tick) {
            match *input {
                PredictedInput::Command { player, number, .. } => {
                    commands.insert(index.0.get(&(player, number)));
                }
                PredictedInput::Presences { count, .. } => presences = count as usize,
            }
        }
        inputs.clear();
        let logged =
            self.lines_of(tick).filter(|line| !matches!(line.input, Input::Command { .. }));
        let named = commands.iter().flatten().map(|&&position| &self.lines[position]);
        logged.take(presences).chain(named).for_each(|line| self.add(line, inputs));
        !commands.contains(&None)
    }

    pub(super) fn index_commands(&self) -> CommandIndex {
        let entry = |(position, line): (usize, &Line)| match line.input {
            Input::Command { player, number, .. } => Some(((player, number), position)),
            Input::Presence(..) | Input::ServerCommand(_) => None,
        };
        CommandIndex(self.lines.iter().enumerate().filter_map(entry).collect())
    }

    fn lines_of(&self, tick: Tick) -> impl Iterator<Item = &Line> {
        let first = self.lines.partition_point(|line| line.tick < tick);
        self.lines[first..].iter().take_while(move |line| line.tick == tick)
    }

    fn add<C: DeserializeOwned>(&self, line: &Line, inputs: &mut Inputs<C>) {
        let decode = |bytes: &Range<usize>| command::decode(&self.command_bytes[bytes.clone()]);
        match line.input {
            Input::Presence(player, presence) => inputs.add_presence(player, presence),
            Input::Command { player, number, ref bytes } => {
                decode(bytes).into_iter().for_each(|it| inputs.add_command(player, number, it));
            }
            Input::ServerCommand(ref bytes) => {
                decode(bytes).into_iter().for_each(|it| inputs.add_server_command(it));
            }
        }
    }
}
