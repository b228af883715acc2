//! What a subcommand shows: text for people, or one JSON object for programs.

mod progress;
mod table;

use std::fmt::Display;
use std::io::{self, Write};
use std::sync::atomic::{AtomicBool, Ordering};

use anstyle::{AnsiColor, Style};
pub use progress::Progress;
use serde::Serialize;
pub use table::Table;
pub use tickloom_protocol::text::plain;
use tickloom_protocol::text::plain_json;

use crate::Error;

/// The style of good news. Like all styles, it shows only on a terminal.
pub const GOOD: Style = AnsiColor::Green.on_default().bold();
/// The style of bad news.
pub const BAD: Style = AnsiColor::Red.on_default().bold();
/// The style of a heading.
pub const STRONG: Style = Style::new().bold();
/// The style of an aside.
pub const FAINT: Style = Style::new().dimmed();

static HAS_PRINTED_JSON: AtomicBool = AtomicBool::new(false);

/// Standard output for the result, and standard error for all else. Unlike `println!`, it does not
/// panic when the reader has gone.
#[derive(Clone, Copy, Debug, clap::Args)]
#[command(about = None, long_about = None)]
pub struct Console {
    /// Print one JSON object instead of text
    #[arg(long, global = true, display_order = 1_000)]
    json: bool,
}

impl Console {
    /// A console for programs if `json` is set, and for people otherwise.
    pub fn new(json: bool) -> Self {
        Self { json }
    }

    /// Whether the result is for a program.
    pub fn is_json(self) -> bool {
        self.json
    }

    /// Prints the result, in the form that was asked for.
    pub fn result(self, result: &(impl Serialize + Display)) -> Result<(), Error> {
        if self.json { self.json(result) } else { write_line(anstream::stdout(), result) }
    }

    /// Prints `value` as one line of JSON, whatever was asked for.
    pub fn json(self, value: &impl Serialize) -> Result<(), Error> {
        HAS_PRINTED_JSON.store(true, Ordering::Relaxed);
        write_line(io::stdout(), plain_json(&serde_json::to_string(value).map_err(Error::new)?))
    }

    /// Gives a program that waits for its one object this error, unless it has had the object.
    pub(crate) fn json_failure(self, error: &Error) {
        if self.json && !HAS_PRINTED_JSON.load(Ordering::Relaxed) {
            let _ = self.json(&serde_json::json!({ "ok": false, "error": error.to_string() }));
        }
    }

    /// Prints a line of the result, unless JSON was asked for.
    pub fn line(self, text: impl Display) -> Result<(), Error> {
        if self.json { Ok(()) } else { write_line(anstream::stdout(), text) }
    }

    /// Says something on standard error.
    pub fn note(self, text: impl Display) {
        // There is nowhere left to report a failure to.
        let _ = write_line(anstream::stderr(), text);
    }

    /// Starts to show the progress of long work.
    pub fn progress(self) -> Progress {
        Progress::new(self.json)
    }
}

fn write_line(mut stream: impl Write, text: impl Display) -> Result<(), Error> {
    match stream.write_all(format!("{text}\n").as_bytes()).and_then(|()| stream.flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(Error::new(format_args!("the output cannot be written: {error}")))
        }
        _ => Ok(()),
    }
}

/// A count with commas between its thousands.
pub fn grouped(count: impl Into<u64>) -> String {
    let mut digits = count.into().to_string();
    for place in (1..digits.len()).rev().skip(2).step_by(3) {
        digits.insert(place, ',');
    }
    digits
}

/// A count and its noun, which takes an "s" unless there is one.
pub fn counted(count: impl Into<u64>, noun: &str) -> String {
    let count = count.into();
    format!("{} {noun}{}", grouped(count), if count == 1 { "" } else { "s" })
}

/// A hash as it is shown everywhere: 16 hex digits.
pub fn hex(hash: u64) -> String {
    format!("{hash:016x}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn thousands_are_grouped() {
        let shown = [0_u32, 999, 1_000, 100_000, 1_234_567].map(grouped);
        assert_eq!(shown, ["0", "999", "1,000", "100,000", "1,234,567"]);
    }
}
