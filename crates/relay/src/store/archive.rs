//! Keeps what a match leaves behind: its replay, its result and its desync reports.

use std::collections::VecDeque;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};
use std::{fs, io};

use tickloom_fs::replace;
use tickloom_protocol::{DesyncReport, Header, ReplayEncoder};

use super::{Folder, MatchId};
use crate::metrics::Metrics;

/// How often the files that could not be written are tried again.
const RETRY_GAP: Duration = Duration::from_secs(2);

pub(crate) enum Job {
    /// The match has its result.
    Finish(Box<Finished>),
    Report(MatchId, Box<DesyncReport>),
    /// The match's live files have fallen behind.
    ForbidResuming(MatchId),
    /// The room has closed.
    Retire {
        id: MatchId,
        has_started: bool,
    },
}

pub(crate) struct Finished {
    pub(crate) id: MatchId,
    pub(crate) room: String,
    pub(crate) round: u32,
    /// The account of each seat, which is in no log.
    pub(crate) subjects: Vec<Option<String>>,
    pub(crate) header: Header,
    pub(crate) log: Arc<Vec<u8>>,
}

/// Makes a match's result known, once its replay is stored.
type Publish = Box<dyn Fn(Finished) -> io::Result<()> + Send>;

pub(crate) struct Archive {
    folder: Option<Arc<Folder>>,
    metrics: Arc<Metrics>,
    /// The stored reports and their sizes, oldest first.
    reports: VecDeque<(PathBuf, u64)>,
    max_report_bytes: u64,
    /// Closed rooms whose result or replay waits for the disk. Their live files stay, from which
    /// the next start can make both again.
    unretired: Vec<MatchId>,
    pub(crate) publish: Option<Publish>,
}

impl Archive {
    pub(crate) fn new(
        folder: Option<Arc<Folder>>,
        metrics: Arc<Metrics>,
        max_report_bytes: u64,
    ) -> Self {
        let entries = folder.iter().flat_map(|it| fs::read_dir(it.reports())).flatten().flatten();
        let mut reports: Vec<_> = entries
            .filter_map(|entry| Some((entry.path(), entry.metadata().ok()?.len())))
            .filter(|(path, _)| path.extension().is_some_and(|it| it == "tkd"))
            .collect();
        reports.sort();
        Self {
            folder,
            metrics,
            reports: reports.into(),
            max_report_bytes,
            unretired: Vec::new(),
            publish: None,
        }
    }

    /// Works until it is sent `None`.
    pub(crate) fn run(&mut self, jobs: &Receiver<Option<Job>>) {
        let mut retry_at = Instant::now();
        loop {
            match jobs.recv_timeout(retry_at.saturating_duration_since(Instant::now())) {
                Ok(Some(job)) => self.perform(job),
                Err(RecvTimeoutError::Timeout) => {}
                Ok(None) | Err(RecvTimeoutError::Disconnected) => break,
            }
            if Instant::now() >= retry_at {
                self.catch_up();
                retry_at = Instant::now() + RETRY_GAP;
            }
        }
        self.catch_up();
        self.folder.iter().for_each(|folder| folder.close());
    }

    fn catch_up(&mut self) {
        let Some(folder) = &self.folder else { return };
        if folder.catch_up() {
            let done = self.unretired.extract_if(.., |id| !folder.awaits_files_of(id));
            done.for_each(|id| folder.retire(&id, true));
        }
        self.metrics.unwritten_files.set(folder.unwritten());
    }

    fn perform(&mut self, job: Job) {
        match (job, self.folder.clone()) {
            (Job::Finish(finished), folder) => {
                if let Some(folder) = folder {
                    // Made from memory, it is whole even if the live file fell behind.
                    let replay = ReplayEncoder::whole_file(&finished.header, &finished.log);
                    let stored = folder.write(folder.finished(&finished.id, "tkr"), &replay);
                    self.check(&finished.id, "replay", stored);
                }
                if let Some(publish) = &self.publish {
                    self.check(&finished.id.clone(), "result", publish(*finished));
                }
            }
            (Job::Report(id, report), Some(folder)) => {
                let path = folder.reports().join(format!("{id}-{}.tkd", report.vote));
                let stored = self.store_report(path, &report.to_bytes());
                self.check(&id, "desync report", stored);
            }
            (Job::ForbidResuming(id), Some(folder)) => folder.forbid_resuming(&id),
            (Job::Retire { id, .. }, Some(folder)) if folder.awaits_files_of(&id) => {
                self.unretired.push(id);
            }
            (Job::Retire { id, has_started }, Some(folder)) => folder.retire(&id, has_started),
            (_, None) => {}
        }
    }

    fn check(&self, id: &MatchId, what: &str, stored: io::Result<()>) {
        if let Err(error) = stored {
            self.metrics.storage_failures.add(1);
            tracing::error!(%id, %error, "cannot store a {what}");
        }
    }

    fn store_report(&mut self, path: PathBuf, bytes: &[u8]) -> io::Result<()> {
        let space = self.max_report_bytes.checked_sub(bytes.len() as u64);
        let space = space.ok_or(io::Error::other("it is over the limit for all reports"))?;
        let mut used: u64 = self.reports.iter().map(|(_, size)| size).sum();
        while used > space
            && let Some((oldest, size)) = self.reports.pop_front()
        {
            // The operator may have taken it away.
            _ = fs::remove_file(oldest);
            used -= size;
        }
        replace(&path, bytes)?;
        tracing::info!(path = %path.display(), "stored a desync report");
        self.reports.push_back((path, bytes.len() as u64));
        Ok(())
    }
}
