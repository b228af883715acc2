//! A traffic file, read as people and spreadsheets save it.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use csv::{ReaderBuilder, StringRecord, Trim};
use tickloom::limits;

use super::Cue;

const DELIMITERS: [u8; 4] = *b",;\t|";
/// Each column's name, and the other words that a heading may use for it.
const COLUMNS: [&[&str]; 3] = [&["ms", "milliseconds"], &["player", "seat"], &["bytes", "size"]];
/// How far down the heading may be, below titles and comments.
const MAX_PREAMBLE_LINES: usize = 100;
const MIN_PERIOD: Duration = Duration::from_secs(1);
const EXCERPT_CHARACTERS: usize = 40;

#[derive(Debug, PartialEq, Eq)]
pub(super) struct Recording {
    /// The cues of each player who has any, in the order of their numbers.
    players: Vec<Vec<Cue>>,
    /// When it starts over.
    period: Duration,
}

impl Recording {
    /// The error completes "the file …".
    pub(super) fn parse(text: &str) -> Result<Self, String> {
        let mut lines = (1..).zip(text.lines().map(str::trim_end));
        let layout = Layout::find(&mut lines.by_ref().take(MAX_PREAMBLE_LINES))?;
        let mut players = BTreeMap::<u32, Vec<Cue>>::new();
        let mut splitter = Splitter::new(layout.delimiter);
        for (number, line) in lines.filter(|(_, line)| !is_comment(line)) {
            let row = layout.read(splitter.split(line));
            let row = row.map_err(|problem| format!("has a fault on line {number}: {problem}"))?;
            if let Some((player, cue)) = row {
                players.entry(player).or_default().push(cue);
            }
        }

        let mut players: Vec<_> = players.into_values().collect();
        players.iter_mut().for_each(|cues| cues.sort_by_key(|cue| cue.at));
        let last = players.iter().flatten().map(|cue| cue.at).max();
        let last = last.ok_or("holds no commands below its heading")?;
        let mean_gap = last / players.iter().flatten().count() as u32;
        Ok(Self { players, period: MIN_PERIOD.max(last + mean_gap) })
    }

    /// The cues of the `index`th player of a match, for ever. Players beyond the recording's reuse
    /// theirs from other starting points, so that no two act in unison.
    pub(super) fn cues(self: Arc<Self>, index: usize) -> impl Iterator<Item = Cue> + Send {
        const GOLDEN_RATIO: f64 = 1.618_033_988_749_895;
        let (reuse, player) = (index / self.players.len(), index % self.players.len());
        let skipped = self.period.mul_f64((reuse as f64 * GOLDEN_RATIO).fract());
        let count = self.players[player].len();
        (0..).filter_map(move |number| {
            let Cue { at, bytes } = self.players[player][number % count];
            let at = (at + self.period * (number / count) as u32).checked_sub(skipped)?;
            Some(Cue { at, bytes })
        })
    }
}

fn is_comment(line: &str) -> bool {
    let line = line.trim_start();
    line.starts_with('#')
        && !line.split_once(DELIMITERS.map(char::from)).is_some_and(is_formula_error)
}

/// Whether a row's first cell, which begins with `#`, is what a spreadsheet writes for a value that it
/// cannot show: `#DIV/0!`, `#####`, or `#N/A` in any language. To skip the row would lose a command.
fn is_formula_error((cell, rest): (&str, &str)) -> bool {
    let cell = cell.trim_end();
    let is_one_upper_case_word = !cell.contains(|it: char| it.is_lowercase() || it == ' ');
    let is_overflow = cell.len() > 2 && cell.bytes().all(|byte| byte == b'#');
    let goes_on_as_a_row =
        rest.trim_start().starts_with(|it: char| it.is_ascii_digit() || it == '#');
    let is_error_name = cell.ends_with(['!', '?']) || cell.starts_with("#N/") || cell == "#NV";
    let may_be_one = is_overflow || cell[1..].starts_with(char::is_alphabetic);
    is_one_upper_case_word && (is_error_name || (may_be_one && goes_on_as_a_row))
}

/// Splits one line at a time, so that a stray quote cannot swallow the lines after it.
struct Splitter {
    reader: csv::Reader<std::io::Cursor<Vec<u8>>>,
    cells: StringRecord,
}

impl Splitter {
    fn new(delimiter: u8) -> Self {
        let mut builder = ReaderBuilder::new();
        builder.delimiter(delimiter).has_headers(false).flexible(true).trim(Trim::All);
        Self { reader: builder.from_reader(Default::default()), cells: StringRecord::new() }
    }

    fn split(&mut self, line: &str) -> Vec<&str> {
        line.as_bytes().clone_into(self.reader.get_mut().get_mut());
        let rewound = self.reader.seek_raw(std::io::SeekFrom::Start(0), csv::Position::new());
        if !rewound.and_then(|()| self.reader.read_record(&mut self.cells)).unwrap_or(false) {
            self.cells.clear();
        }
        // A quote after a space is not one to the reader.
        self.cells.iter().map(|cell| cell.trim_matches(['"', '\''])).collect()
    }
}

/// Where the three columns are.
struct Layout {
    delimiter: u8,
    columns: [usize; 3],
    width: usize,
}

impl Layout {
    /// Reads up to and including the heading.
    fn find<'a>(lines: &mut impl Iterator<Item = (usize, &'a str)>) -> Result<Self, String> {
        let mut splitters = DELIMITERS.map(Splitter::new);
        let mut problem = None;
        for (number, line) in lines.filter(|(_, line)| !line.is_empty()) {
            for (delimiter, splitter) in DELIMITERS.into_iter().zip(&mut splitters) {
                let cells = splitter.split(line);
                match COLUMNS.map(|names| column_named(&cells, names)) {
                    [Ok(ms), Ok(player), Ok(bytes)]
                        if ms != player && player != bytes && ms != bytes =>
                    {
                        let columns = [ms, player, bytes];
                        return Ok(Self { delimiter, columns, width: cells.len() });
                    }
                    found if cells.len() > 1 && found.iter().any(Result::is_ok) => {
                        let lack = found.into_iter().find_map(Result::err);
                        problem =
                            lack.map(|lack| format!("has {lack} on line {number}")).or(problem);
                    }
                    _ => {}
                }
            }
            problem.get_or_insert_with(|| format!("has no heading on line {number}"));
        }
        Err(match problem {
            Some(problem) => format!("{problem}; it should name the columns ms, player and bytes"),
            None => "is empty".into(),
        })
    }

    /// A row's player and cue. Empty rows, and the headings of joined files, have none.
    fn read(&self, cells: Vec<&str>) -> Result<Option<(u32, Cue)>, String> {
        let cell = |column: usize| cells.get(self.columns[column]).copied().unwrap_or_default();
        let is_heading = (0..3).all(|column| is_named(cell(column), COLUMNS[column]));
        if is_heading || cells.iter().all(|cell| cell.is_empty()) {
            return Ok(None);
        }
        if cells.iter().skip(self.width).any(|extra| !extra.is_empty()) {
            return Err(format!("it has {} cells, and the heading {}", cells.len(), self.width));
        }
        let value = |column: usize, most: f64, is_whole: bool| {
            number(cell(column), most, is_whole).map_err(|problem| {
                let excerpt: String = cell(column).chars().take(EXCERPT_CHARACTERS).collect();
                format!("`{}` is {excerpt:?}, which {problem}", COLUMNS[column][0])
            })
        };
        let ms = value(0, limits::MATCH_LENGTH.as_millis() as f64, false)?;
        let player = value(1, u32::MAX.into(), true)? as u32;
        let bytes = value(2, limits::COMMAND_BYTES as f64, true)? as usize;
        Ok(Some((player, Cue { at: Duration::from_micros((ms * 1e3).round() as u64), bytes })))
    }
}

fn is_named(cell: &str, names: &[&str]) -> bool {
    let mut words = cell.split(|character: char| !character.is_alphanumeric());
    words.any(|word| names.iter().any(|name| word.eq_ignore_ascii_case(name)))
}

/// The one cell that is exactly the column's name, or else the one that has it among its words.
fn column_named(cells: &[&str], names: &[&str]) -> Result<usize, String> {
    let find = |fits: &dyn Fn(&str) -> bool| -> Vec<usize> {
        (0..cells.len()).filter(|&column| fits(cells[column])).collect()
    };
    let exact = find(&|cell| cell.eq_ignore_ascii_case(names[0]));
    match if exact.is_empty() { find(&|cell| is_named(cell, names)) } else { exact }[..] {
        [column] => Ok(column),
        [] => Err(format!("no column `{}`", names[0])),
        _ => Err(format!("more than one column `{}`", names[0])),
    }
}

/// Reads a number with a decimal point or comma. The error completes "which …".
fn number(text: &str, most: f64, is_whole: bool) -> Result<f64, String> {
    let is_digits = |part: &str| part.bytes().all(|byte| byte.is_ascii_digit());
    let text = text.replace(['\u{a0}', '\u{202f}'], "");
    let groups: Vec<_> = text.split([',', '.']).collect();
    if let [first, second, ..] = groups[..]
        && (1..=3).contains(&first.len())
        && !first.starts_with('0')
        && second.len() == 3
        && groups.iter().all(|group| is_digits(group))
    {
        return Err("could have decimals or thousands; save it with no separator".into());
    }
    match text.replace(',', ".").parse::<f64>() {
        Ok(value) if is_whole && value.fract() != 0.0 => Err("is not a whole number".into()),
        Ok(value) if (0.0..=most).contains(&value) => Ok(value),
        Ok(_) => Err(format!("is not from 0 to {most}")),
        Err(_) => Err("is not a number".into()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::files::decode_text;

    const PLAIN: &str = "ms,player,bytes\n100,0,21\n1500,1,50\n2000,0,8\n";

    fn parse(bytes: impl AsRef<[u8]>) -> Result<Recording, String> {
        Recording::parse(&decode_text(bytes.as_ref()))
    }

    #[test]
    fn a_file_reads_the_same_however_it_was_saved() {
        let cue = |ms, bytes| Cue { at: Duration::from_millis(ms), bytes };
        assert_eq!(
            parse(PLAIN).unwrap().players,
            [vec![cue(100, 21), cue(2000, 8)], vec![cue(1500, 50)]]
        );
        for saved in [
            "\u{feff}ms,player,bytes\r\n100,0,21\r\n1500,1,50\r\n2000,0,8",
            "ms,player,bytes\n100,0,21\n#900,0,5\n# Why?, a note\n#NOTE!\n1500,1,50\n2000,0,8",
            "sep=;\nms;player;bytes\n\n100,0;0;21\n;;\n1500;1;50\n  \n2000;0;8\n",
            "Bytes\tTime (ms)\tPlayer\r8\t2000\t1\r21\t100\t1\r50\t1.5E+03\t2\r",
            "My match, by player\n# notes\n,ms,player,bytes,\n0,100.0,0,21,\n1,1500,1,50\n2,2000,0,8",
            "\"ms\", \"player\", \"bytes\"\n\"100\", \"0\", 21\nms,player,bytes\n1500,1,50\n2000,0,8",
        ] {
            assert_eq!(parse(saved), parse(PLAIN), "{saved:?}");
        }
        let utf16 = format!("\u{feff}{PLAIN}");
        let utf16: Vec<u8> = utf16.encode_utf16().flat_map(u16::to_le_bytes).collect();
        assert_eq!(parse(utf16), parse(PLAIN));
    }

    #[test]
    fn a_bad_file_gets_its_line_and_cause_named() {
        for (text, expected) in [
            ("\n \n", "is empty"),
            ("ms,player,bytes\n", "holds no commands"),
            ("100,0,21\n", "has no heading on line 1"),
            ("\nms,who,bytes\n1,0,2\n", "has no column `player` on line 2"),
            ("ms,ms,player,bytes\n", "more than one column `ms` on line 1"),
            ("ms,player,bytes\r\n\r\nsoon,0,1", "line 3: `ms` is \"soon\", which is not a number"),
            ("ms,player,bytes\n#N/A,0,1\n", "line 2: `ms` is \"#N/A\", which is not a number"),
            ("ms;player;bytes\n#DIV/0!;0;1\n", "line 2: `ms` is \"#DIV/0!\""),
            ("ms,player,bytes\n#DIV/0! ,0,1\n", "line 2: `ms` is \"#DIV/0!\""),
            ("ms;player;bytes\n#Н/Д;0;1\n", "line 2: `ms` is \"#Н/Д\""),
            ("ms,player,bytes\n#####,0,1\n", "line 2: `ms` is \"#####\""),
            ("ms,player,bytes\n1,0\n", "line 2: `bytes` is \"\", which is not a number"),
            ("ms,player,bytes\n-1,0,1\n", "line 2: `ms` is \"-1\", which is not from 0 to"),
            ("ms,player,bytes\nNaN,0,1\n", "line 2: `ms` is \"NaN\""),
            ("ms,player,bytes\n1,0.5,1\n", "line 2: `player` is \"0.5\", which is not a whole"),
            ("ms,player,bytes\n1,0,70000\n", "which is not from 0 to 65536"),
            ("ms;player;bytes\n1.500;0;1\n", "line 2: `ms` is \"1.500\", which could have"),
            ("ms,player,bytes\n1,500,0,1\n", "line 2: it has 4 cells, and the heading 3"),
        ] {
            let message = parse(text).unwrap_err();
            assert!(message.contains(expected), "{text:?}: {message}");
        }
    }

    #[test]
    fn a_recording_is_reused_for_more_time_and_more_players() {
        let recording = Arc::new(parse("ms,player,bytes\n1000,0,1\n2000,0,2\n").unwrap());
        let times = |index| -> Vec<_> {
            Arc::clone(&recording).cues(index).take(4).map(|cue| cue.at.as_millis()).collect()
        };
        assert_eq!(times(0), [1000, 2000, 4000, 5000]);
        assert_eq!(times(1), [145, 2145, 3145, 5145]);
    }
}
