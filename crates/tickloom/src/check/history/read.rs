//! Reads hash histories and state logs, also after an editor, a shell or a crash has had them.

use std::fmt;

use super::{Entry, History, HistoryKind, VERSION};
use crate::Tick;
use crate::state::HashAlgorithm;

/// Why a file is not a readable history. Its message completes "the file …".
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum HistoryError {
    /// It does not begin as one does.
    #[error("is not a Tickloom hash history or state log")]
    Foreign,
    /// [`History::from_bytes`] was given another encoding.
    #[error("is not UTF-8; decode it first, and give the text to `History::parse`")]
    NotUtf8,
    /// A later release wrote it.
    #[error("has format version {0}, and this build reads version {VERSION}")]
    Version(u32),
    /// It ends before its first tick does.
    #[error("holds no whole tick")]
    NoTicks,
    /// A line makes no sense.
    #[error("cannot be read at line {line}: {problem}")]
    Line {
        /// The line's number, from 1.
        line: usize,
        /// What is wrong with it.
        problem: String,
    },
}

impl History {
    /// Reads the UTF-8 that a [`HistoryWriter`](super::HistoryWriter) wrote. A file that a shell or
    /// an editor has saved may be in another encoding: decode it and call [`parse`](Self::parse).
    pub fn from_bytes(file: &[u8]) -> Result<Self, HistoryError> {
        Self::parse(str::from_utf8(file).map_err(|_| HistoryError::NotUtf8)?)
    }

    /// Reads a text with any line endings. Blank lines and lines that begin with `#` are skipped.
    pub fn parse(text: &str) -> Result<Self, HistoryError> {
        let text = text.replace("\r\n", "\n");
        let mut lines =
            (text.trim_start_matches('\u{feff}').split_inclusive(['\n', '\r']).zip(1..))
                .map(|(text, number)| Line {
                    number,
                    is_ended: text.ends_with(['\n', '\r']),
                    text: text.trim(),
                })
                .filter(|line| !line.text.is_empty() && !line.text.starts_with('#'));

        let mut history = read_header(&mut lines)?;
        let mut open = None;
        for line in lines {
            match history.read_line(&line, &mut open) {
                Err(_) if !line.is_ended => history.is_cut = true,
                result => result?,
            }
        }
        history.is_cut |= open.is_some();
        if history.entries.is_empty() { Err(HistoryError::NoTicks) } else { Ok(history) }
    }

    /// `open` is the tick of a state log whose `hash` line is still to come.
    fn read_line(&mut self, line: &Line<'_>, open: &mut Option<Entry>) -> Result<(), HistoryError> {
        let (first, rest) = line.split();
        if self.kind != HistoryKind::States {
            let entry = Entry {
                tick: self.tick(line, first)?,
                hash: self.hash(line, rest)?,
                changes: Vec::new(),
            };
            self.entries.push(entry);
            return Ok(());
        }
        // An empty value has lost the space before it to trimming.
        let change =
            line.text.split_once(" = ").or_else(|| Some((line.text.strip_suffix(" =")?, "")));
        match (open.take(), change, first) {
            (None, None, "tick") => {
                *open = Some(Entry {
                    tick: self.tick(line, rest)?,
                    hash: String::new(),
                    changes: Vec::new(),
                });
            }
            (None, ..) => return Err(line.expected("`tick` and a number")),
            (Some(mut entry), Some((path, value)), _) => {
                entry.changes.push((printable(path), printable(value)));
                *open = Some(entry);
            }
            (Some(entry), None, "hash") => {
                self.entries.push(Entry { hash: self.hash(line, rest)?, ..entry })
            }
            (Some(_), None, _) => {
                return Err(line.expected("`path = value`, or `hash` and its digits"));
            }
        }
        Ok(())
    }

    fn tick(&self, line: &Line<'_>, text: &str) -> Result<Tick, HistoryError> {
        let tick = text.parse().map(Tick::new).map_err(|_| line.expected("a tick's number"))?;
        match self.entries.last().filter(|last| last.tick >= tick) {
            Some(last) => Err(line.error(format_args!("tick {tick} follows tick {}", last.tick))),
            None => Ok(tick),
        }
    }

    fn hash(&self, line: &Line<'_>, text: &str) -> Result<String, HistoryError> {
        let length = if self.kind.algorithm() == HashAlgorithm::Sha256 { 64 } else { 16 };
        let digits = text.strip_prefix("0x").unwrap_or(text);
        (digits.len() == length && digits.bytes().all(|byte| byte.is_ascii_hexdigit()))
            .then(|| digits.to_ascii_lowercase())
            .ok_or_else(|| line.expected(&format!("a hash of {length} hexadecimal digits")))
    }
}

fn read_header<'a>(lines: &mut impl Iterator<Item = Line<'a>>) -> Result<History, HistoryError> {
    let first = lines.next().ok_or(HistoryError::Foreign)?;
    let ["tickloom", name @ ("hashes" | "states"), version] =
        first.text.split_whitespace().collect::<Vec<_>>()[..]
    else {
        return Err(HistoryError::Foreign);
    };
    match version.parse().map_err(|_| first.expected("a version number"))? {
        VERSION => {}
        other => return Err(HistoryError::Version(other)),
    }
    let mut setting = |key: &str| {
        let line = lines.next().ok_or(HistoryError::NoTicks)?;
        let (found, value) = line.split();
        if found == key { Ok((line, value)) } else { Err(line.expected(&format!("`{key}`"))) }
    };
    let (_, game) = setting("game")?;
    let (line, algorithm) = setting("algorithm")?;
    let kind = match (name, algorithm.parse().map_err(|error| line.error(error))?) {
        ("hashes", algorithm) => HistoryKind::Hashes(algorithm),
        (_, HashAlgorithm::Xxh3) => HistoryKind::States,
        _ => return Err(line.expected("xxh3, the hash of state logs")),
    };
    Ok(History { kind, game: printable(game), entries: Vec::new(), is_cut: false })
}

struct Line<'a> {
    number: usize,
    text: &'a str,
    /// Only the last line can lack its end, and may then have been cut short.
    is_ended: bool,
}

impl<'a> Line<'a> {
    fn split(&self) -> (&'a str, &'a str) {
        let (first, rest) = self.text.split_once(char::is_whitespace).unwrap_or((self.text, ""));
        (first, rest.trim_start())
    }

    fn expected(&self, what: &str) -> HistoryError {
        let start = &self.text[..self.text.floor_char_boundary(80)];
        self.error(format_args!("expected {what}, found {start:?}"))
    }

    fn error(&self, problem: impl fmt::Display) -> HistoryError {
        HistoryError::Line { line: self.number, problem: problem.to_string() }
    }
}

/// The writer escapes control characters, but a file may come from anywhere.
fn printable(text: &str) -> String {
    tickloom_protocol::text::plain(text)
}
