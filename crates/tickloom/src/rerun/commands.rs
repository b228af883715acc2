//! Shows a command, and checks that it means the same to everyone who decodes it.

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{Symptom, SyncFault};
use crate::game::command;
use crate::state::with_serde::write::to_value;
use crate::state::{Difference, Value, for_each_leaf};
use crate::{Game, PlayerId, Tick};

/// Each decoding of a hash container draws a new order. With two items, all of these agree by
/// chance once in 2,048 commands.
const DECODINGS: usize = 12;

/// A command from [`Replay::commands`](crate::Replay::commands) as people read it, or `None` if
/// every machine skips it as undecodable.
pub fn describe_command<G: Game>(bytes: &[u8]) -> Option<Value> {
    to_value(&command::decode::<G::Command>(bytes)?).ok()
}

pub(crate) fn unreadable(tick: Tick, player: PlayerId, error: String) -> SyncFault {
    SyncFault::new(tick, Symptom::UndecodableCommand(player, error), Vec::new())
}

pub(super) fn check_stable<C: Serialize + DeserializeOwned>(
    tick: Tick,
    player: PlayerId,
    bytes: &[u8],
) -> Result<(), SyncFault> {
    let mut decodings = (0..DECODINGS).filter_map(|_| {
        let decoded: C = command::decode(bytes)?;
        Some((postcard::to_allocvec(&decoded).ok()?, decoded))
    });
    let Some((first_bytes, first)) = decodings.next() else { return Ok(()) };
    let Some((_, other)) = decodings.find(|(bytes, _)| *bytes != first_bytes) else {
        return Ok(());
    };
    let fields = first_mismatch(&first, &other).into_iter().collect();
    Err(SyncFault::new(tick, Symptom::UnstableCommand(player), fields))
}

/// Unlike a diff, which matches a map's entries by key, this notices their order.
fn first_mismatch<C: Serialize>(left: &C, right: &C) -> Option<Difference> {
    let ((left_path, left), (right_path, right)) =
        leaves(left)?.into_iter().zip(leaves(right)?).find(|(left, right)| left != right)?;
    if left_path == right_path {
        return Some(Difference::new(&left_path, left, right));
    }
    let common = left_path.bytes().zip(right_path.bytes()).take_while(|(a, b)| a == b).count();
    let (map, _) = left_path[..left_path.floor_char_boundary(common)].rsplit_once('[')?;
    let next = |path: &str| format!("ordered with {} next", &path[map.len()..]);
    Some(Difference::new(map, next(&left_path), next(&right_path)))
}

fn leaves(command: &impl Serialize) -> Option<Vec<(String, String)>> {
    let named = Value::record("").field("command", to_value(command).ok()?);
    let mut leaves = Vec::new();
    for_each_leaf(&named, &mut |path, leaf| leaves.push((path.to_owned(), format!("{leaf:#}"))));
    Some(leaves)
}
