//! Shows how far long work has come.

use std::fmt::Display;
use std::io::{self, IsTerminal, Write};
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

const BAR_INTERVAL: Duration = Duration::from_millis(100);
const LOG_INTERVAL: Duration = Duration::from_secs(5);

/// On a terminal, a bar that is wiped when this is dropped. In a log, a line now and then.
#[derive(Debug)]
pub struct Progress {
    target: Target,
    shown_at: Instant,
}

#[derive(Debug)]
enum Target {
    Terminal(ProgressBar),
    Log,
    Nowhere,
}

impl Progress {
    pub(super) fn new(is_for_a_program: bool) -> Self {
        let target = if io::stderr().is_terminal() {
            Target::Terminal(bar())
        } else if is_for_a_program {
            Target::Nowhere
        } else {
            Target::Log
        };
        Self { target, shown_at: Instant::now() }
    }

    /// Shows that `done` of `total` is done, if it is time to. Only then is `detail` called.
    pub fn show<D: Display>(&mut self, done: u32, total: u32, detail: impl FnOnce() -> D) {
        let percent = u64::from(done.min(total)) * 100 / u64::from(total.max(1));
        match &self.target {
            Target::Terminal(bar) if self.shown_at.elapsed() >= BAR_INTERVAL => {
                bar.set_position(percent);
                bar.set_message(detail().to_string());
            }
            Target::Log if self.shown_at.elapsed() >= LOG_INTERVAL => {
                _ = writeln!(io::stderr(), "{percent:3}%  {}", detail());
            }
            _ => return,
        }
        self.shown_at = Instant::now();
    }
}

fn bar() -> ProgressBar {
    let style = ProgressStyle::with_template("{bar:24} {wide_msg}").expect("the template is valid");
    ProgressBar::new(100)
        .with_style(style.progress_chars("━·"))
        .with_finish(ProgressFinish::AndClear)
}
