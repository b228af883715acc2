//! `history`: writes what this build makes of a replay, tick by tick, for `diff` to compare.

use std::fmt;
use std::io::{self, BufWriter, Write};
use std::path::PathBuf;

use serde::Serialize;
use tickloom::check::{History, HistoryKind, HistoryWriter, Playback};
use tickloom::state::HashAlgorithm;
use tickloom::{Game, GameInfo, Tick};
use tickloom_cli_common::files::{PendingFile, refuse_same_file, unwritable};
use tickloom_cli_common::output::{Console, counted, grouped, plain};
use tickloom_cli_common::{Error, Finding};

use crate::stored::Recording;
use crate::{Tools, replay};

/// The flags of `history`.
#[derive(Clone, Debug, clap::Args)]
#[command(group = clap::ArgGroup::new("output").required(true).multiple(true))]
pub struct WriteHistory {
    /// A replay or a desync report
    pub(crate) file: PathBuf,
    /// Write a hash for each tick
    #[arg(long, value_name = "FILE", group = "output")]
    hashes: Option<PathBuf>,
    /// Write the fields that change on each tick, as text. This can be large
    #[arg(long, value_name = "FILE", group = "output")]
    states: Option<PathBuf>,
    /// The hash for --hashes: xxh3, fnv1a or sha256
    #[arg(long, value_name = "NAME", default_value_t, requires = "hashes")]
    algorithm: HashAlgorithm,
    /// The first tick to write [default: the replay's first]
    #[arg(long, value_name = "N")]
    from: Option<u32>,
    /// The last tick to write [default: the replay's last]
    #[arg(long, value_name = "N")]
    to: Option<u32>,
}

#[derive(Serialize)]
struct Written {
    ok: bool,
    from: u32,
    to: u32,
    files: Vec<String>,
}

impl WriteHistory {
    pub(crate) fn run<G: Game>(
        &self,
        tools: &Tools<G>,
        console: Console,
    ) -> Result<Finding, Error> {
        let recording = Recording::read(&self.file)?;
        let replay = recording.replay().ok_or_else(|| {
            Error::in_file(
                "file",
                &self.file,
                "is a history already; give a replay or a desync report",
            )
        })?;
        let mut playback = replay::open(tools, replay, &self.file)?;
        let from = self.from.map_or(Tick::ZERO, Tick::new).max(replay.first_tick());
        let to = self.to.map_or(replay.last_tick(), Tick::new).min(replay.last_tick());

        let outputs = [
            (&self.hashes, HistoryKind::Hashes(self.algorithm)),
            (&self.states, HistoryKind::States),
        ];
        let outputs: Vec<_> =
            outputs.into_iter().filter_map(|(path, kind)| Some((path.as_deref()?, kind))).collect();
        refuse_same_file(outputs.iter().map(|(path, _)| *path).chain([&*self.file]))?;
        let mut writers = Vec::new();
        for &(path, kind) in &outputs {
            let file = BufWriter::new(PendingFile::create(KIND, path)?);
            let writer = HistoryWriter::new(file, &tools.game.info(), kind);
            writers.push((path, writer.map_err(|error| unwritable(KIND, path, error))?));
        }

        let mut progress = console.progress();
        playback.seek(from);
        if from > to || playback.tick() < from {
            let (first, last) = (replay.first_tick(), replay.last_tick());
            let problem =
                format_args!("has ticks {first} to {last}, and none from `--from` to `--to`");
            return Err(Error::in_file("replay", &self.file, problem));
        }
        loop {
            let tick = playback.tick();
            for (path, writer) in &mut writers {
                writer
                    .record(tick, playback.state())
                    .map_err(|error| unwritable(KIND, path, error))?;
            }
            progress.show(tick.get(), to.get(), || format!("tick {}", grouped(tick.get())));
            if tick == to || !playback.step() {
                break;
            }
        }
        drop(progress);
        for (path, writer) in writers {
            let file = writer.finish().and_then(|file| file.into_inner().map_err(io::Error::from));
            file.map_err(|error| unwritable(KIND, path, error))?.finish(&[])?;
        }

        let files = outputs.iter().map(|(path, _)| path.display().to_string()).collect();
        console.result(&Written {
            ok: true,
            from: from.get(),
            to: playback.tick().get(),
            files,
        })?;
        Ok(Finding::AllWell)
    }
}

const KIND: &str = "history";

impl fmt::Display for Written {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (from, to, files) =
            (grouped(self.from), grouped(self.to), plain(&self.files.join(" and ")));
        write!(
            out,
            "Wrote {} ({from} to {to}) to {files}.",
            counted(self.to - self.from + 1, "tick")
        )
    }
}

/// The history that this process makes of a replay, on those of the rising `ticks` that it reaches.
/// It is `None` if that is none of them.
pub(crate) fn history_here<G: Game>(
    mut playback: Playback<G>,
    game: &GameInfo,
    kind: HistoryKind,
    ticks: impl Iterator<Item = Tick>,
) -> Option<History> {
    let write = |out: &mut dyn Write| -> io::Result<()> {
        let mut writer = HistoryWriter::new(out, game, kind)?;
        for tick in ticks {
            while playback.tick() < tick && playback.step() {}
            if playback.tick() == tick {
                writer.record(tick, playback.state())?;
            }
        }
        Ok(())
    };
    let mut text = Vec::new();
    write(&mut text).ok()?;
    History::from_bytes(&text).ok()
}
