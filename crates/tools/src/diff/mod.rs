//! `diff`: the first tick and the fields at which two recordings, or the sides of a desync, part.

mod findings;
mod html;
mod pairs;
mod report;

use std::io::Read;
use std::path::{Path, PathBuf};

use tickloom::Game;
use tickloom_cli_common::files::{PendingFile, refuse_same_file};
use tickloom_cli_common::output::Console;
use tickloom_cli_common::{Error, Finding};

use crate::Tools;
use crate::stored::Recording;

/// The flags of `diff`.
#[derive(Clone, Debug, clap::Args)]
pub struct Diff {
    /// A replay, a hash history, a state log or a desync report: "here" in the result
    #[arg(value_name = "A")]
    left: PathBuf,
    /// Another: "there". A desync report needs none, since it holds both sides
    #[arg(value_name = "B")]
    right: Option<PathBuf>,
    /// Also write the result as one self-contained page
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
}

/// A recording and where it came from.
struct Input<'a> {
    path: &'a Path,
    recording: Recording,
}

impl Diff {
    fn paths(&self) -> impl Iterator<Item = &Path> {
        [&self.left].into_iter().chain(&self.right).map(PathBuf::as_path)
    }

    /// The first file that is not text. Histories are compared with no game.
    pub(crate) fn binary_file(&self) -> Option<&Path> {
        self.paths().filter(|path| path.is_file()).find(|path| {
            let mut first = [0];
            std::fs::File::open(path).and_then(|mut file| file.read_exact(&mut first)).is_ok()
                && first == [0x89]
        })
    }

    pub(crate) fn run<G: Game>(
        &self,
        tools: &Tools<G>,
        console: Console,
    ) -> Result<Finding, Error> {
        if let Some(page) = self.html.as_deref() {
            self.paths().try_for_each(|path| refuse_same_file([path, page].into_iter()))?;
        }
        let page =
            self.html.as_deref().map(|path| PendingFile::create("page", path)).transpose()?;
        let read = |path| Recording::read(path).map(|recording| Input { path, recording });
        let inputs = self.paths().map(read).collect::<Result<Vec<_>, _>>()?;

        let between = match &inputs[..] {
            [left, right] => Some(pairs::compare(tools, left, right, console)?),
            _ => None,
        };
        let desync = inputs.iter().find_map(|input| match &input.recording {
            Recording::Report(report) => Some((report, input.path)),
            _ => None,
        });
        // Files of one match agree on its commands. What is left to compare is a report's sides.
        let findings = match (between, desync) {
            (Some(findings), desync) if !findings.ok || desync.is_none() => findings,
            (_, Some((report, path))) => report::examine(tools, report, path, console)?,
            _ => {
                return Err(Error::in_file(
                    "file",
                    &self.left,
                    "is not a desync report, so give a second file to compare it with",
                ));
            }
        };

        if let Some(page) = page {
            let replays: Vec<_> = inputs
                .iter()
                .filter_map(|input| Some((input.path, input.recording.replay()?)))
                .collect();
            page.finish(html::page::<G>(&findings, &replays).as_bytes())?;
        }
        console.result(&findings)?;
        Ok(Finding::fault_unless(findings.ok))
    }
}
