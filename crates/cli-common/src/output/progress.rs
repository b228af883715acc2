//! A line that shows how far long work has come.

use std::fmt::Display;
use std::io::{self, IsTerminal, Write};
use std::time::{Duration, Instant};

const BAR_CELLS: usize = 24;
const TERMINAL_INTERVAL: Duration = Duration::from_millis(100);
const LOG_INTERVAL: Duration = Duration::from_secs(5);
/// A line that wraps could not be redrawn in place.
const MAX_COLUMNS: usize = 79;

/// On a terminal, a bar that is redrawn and finally wiped. Elsewhere, a line now and then.
#[derive(Debug)]
pub struct Progress {
    is_terminal: bool,
    is_silent: bool,
    shown_at: Instant,
    /// The width of the line that is on the terminal.
    columns: usize,
}

impl Progress {
    pub(super) fn new(is_for_a_program: bool) -> Self {
        let is_terminal = io::stderr().is_terminal();
        let is_silent = is_for_a_program && !is_terminal;
        Self { is_terminal, is_silent, shown_at: Instant::now(), columns: 0 }
    }

    /// Shows that `done` of `total` is done, if it is time to. Only then is `detail` called.
    pub fn show<D: Display>(&mut self, done: u32, total: u32, detail: impl FnOnce() -> D) {
        let interval = if self.is_terminal { TERMINAL_INTERVAL } else { LOG_INTERVAL };
        if self.is_silent || self.shown_at.elapsed() < interval {
            return;
        }
        self.shown_at = Instant::now();
        let percent = (u64::from(done.min(total)) * 100 / u64::from(total.max(1))) as usize;
        if self.is_terminal {
            let filled = percent * BAR_CELLS / 100;
            let (full, empty) = ("━".repeat(filled), "·".repeat(BAR_CELLS - filled));
            self.redraw(&format!("{full}{empty} {}", detail()));
        } else {
            let _ = writeln!(io::stderr(), "{percent:3}%  {}", detail());
        }
    }

    fn redraw(&mut self, line: &str) {
        let columns = self.columns.max(line.chars().count()).min(MAX_COLUMNS);
        self.columns = columns;
        let _ = io::stderr().write_all(format!("\r{line:columns$.columns$}\r").as_bytes());
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        if self.columns > 0 {
            self.redraw("");
        }
    }
}
