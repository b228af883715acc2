//! Writes hash histories and state logs.

use std::collections::BTreeMap;
use std::io::{self, Write};

use super::{HistoryKind, VERSION};
use crate::state::{ABSENT, Value, for_each_leaf};
use crate::{GameInfo, State, Tick};

/// Writes a hash history or a state log, one tick at a time. Give it a buffered writer.
///
/// Record states that are final: those of a replay or of sealed ticks, not predicted ones.
///
/// ```
/// use tickloom::check::{HistoryKind, HistoryWriter};
/// use tickloom::{GameInfo, Tick};
///
/// let mut log = HistoryWriter::new(Vec::new(), &GameInfo::new("dice", 1), HistoryKind::States)?;
/// log.record(Tick::new(0), &[0_u8, 0])?;
/// log.record(Tick::new(1), &[0_u8, 5])?;
/// assert!(String::from_utf8(log.finish()?)?.contains("tick 1\n[1] = 5\n"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct HistoryWriter<W> {
    out: W,
    kind: HistoryKind,
    last_tick: Option<Tick>,
    /// For each path in the last state: its value's text, and the last tick on which it was there.
    values: BTreeMap<String, (String, Tick)>,
}

impl<W: Write> HistoryWriter<W> {
    /// Writes the header.
    pub fn new(mut out: W, game: &GameInfo, kind: HistoryKind) -> io::Result<Self> {
        let name = if kind == HistoryKind::States { "states" } else { "hashes" };
        writeln!(out, "tickloom {name} {VERSION}")?;
        writeln!(out, "game {} v{}", Value::display(game.name()), game.version())?;
        writeln!(out, "algorithm {}", kind.algorithm())?;
        Ok(Self { out, kind, last_tick: None, values: BTreeMap::new() })
    }

    /// Writes one tick, which must be later than the last. Ticks may be skipped.
    pub fn record<S: State>(&mut self, tick: Tick, state: &S) -> io::Result<()> {
        if let Some(last) = self.last_tick.filter(|&last| last >= tick) {
            let message = format!("tick {tick} cannot follow tick {last} in a history");
            return Err(io::Error::new(io::ErrorKind::InvalidInput, message));
        }
        self.last_tick = Some(tick);
        let hash = self.kind.algorithm().hex(tick, state);
        match self.kind {
            HistoryKind::Hashes(_) => writeln!(self.out, "{tick} {hash}"),
            HistoryKind::States => {
                let changes = self.changes(tick, &state.describe());
                writeln!(self.out, "tick {tick}\n{changes}hash {hash}")
            }
        }
    }

    /// Flushes, and gives the writer back.
    pub fn finish(mut self) -> io::Result<W> {
        self.out.flush().map(|()| self.out)
    }

    fn changes(&mut self, tick: Tick, state: &Value) -> String {
        let mut lines = String::new();
        // The first ` = ` of a line ends its path, so a key in the path must not hold one.
        let mut line = |path: &str, value: &str| {
            let path = if path.is_empty() { "." } else { &path.replace('=', r"\u{3d}") };
            lines.extend([path, " = ", value, "\n"]);
        };
        for_each_leaf(state, &mut |path, leaf| {
            let value = format!("{leaf:#}");
            match self.values.get_mut(path) {
                Some((known, seen)) if *known == value => *seen = tick,
                _ => {
                    line(path, &value);
                    self.values.insert(path.to_owned(), (value, tick));
                }
            }
        });
        let gone = self.values.extract_if(.., |_, (_, seen)| *seen != tick);
        gone.for_each(|(path, _)| line(&path, ABSENT));
        lines
    }
}
