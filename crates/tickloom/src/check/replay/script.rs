//! A log's inputs, put in the order of their ticks so that a replay can start anywhere.

use std::ops::Range;

use serde::de::DeserializeOwned;
use tickloom_protocol::log::Entry;

use crate::game::{Inputs, command};
use crate::{PlayerId, Presence, Replay, Tick};

pub(super) struct Script {
    /// By tick, and within a tick in the order of the log.
    lines: Vec<Line>,
    command_bytes: Vec<u8>,
}

struct Line {
    tick: Tick,
    player: PlayerId,
    input: Input,
}

enum Input {
    Command { number: u32, bytes: Range<usize> },
    Presence(Presence),
}

impl Script {
    pub(super) fn new(replay: &Replay) -> Self {
        let (mut lines, mut command_bytes) = (Vec::new(), Vec::new());
        for entry in replay.entries() {
            match entry {
                Entry::Command { tick, player, number, bytes } => {
                    let start = command_bytes.len();
                    command_bytes.extend_from_slice(bytes);
                    let input = Input::Command { number, bytes: start..command_bytes.len() };
                    lines.push(Line { tick, player, input });
                }
                Entry::Presence { tick, player, presence } => {
                    lines.push(Line { tick, player, input: Input::Presence(presence) });
                }
                _ => {}
            }
        }
        lines.sort_by_key(|line| line.tick);
        Self { lines, command_bytes }
    }

    /// Replaces the content of `inputs` with those of `tick`.
    pub(super) fn read<C: DeserializeOwned>(&self, tick: Tick, inputs: &mut Inputs<C>) {
        inputs.clear();
        let first = self.lines.partition_point(|line| line.tick < tick);
        for line in self.lines[first..].iter().take_while(|line| line.tick == tick) {
            match &line.input {
                Input::Presence(presence) => inputs.add_presence(line.player, *presence),
                Input::Command { number, bytes } => {
                    if let Some(command) = command::decode(&self.command_bytes[bytes.clone()]) {
                        inputs.add_command(line.player, *number, command);
                    }
                }
            }
        }
    }
}
