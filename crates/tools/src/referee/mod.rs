//! `referee`: keeps a judge standing by at a relay, and starts another whenever one takes a case.
//!
//! Each judge is a process of its own, started from this very program. Only a process can be ended
//! when the game hangs in it, or can overflow its stack and take nobody along.

mod judge;

use std::io::{BufRead, BufReader, Read};
use std::process::{Child, Stdio};
use std::sync::mpsc::{self, SyncSender};
use std::time::Duration;

use clap::value_parser;
use tickloom::Game;
use tickloom_cli_common::output::{Console, plain};
use tickloom_cli_common::{Error, Finding, numbers};
use tickloom_net::RelayUrl;

use self::judge::{Blame, News};
use crate::Tools;

/// Set in the environment of a process that is to be a judge.
const JUDGE_VARIABLE: &str = "TICKLOOM_JUDGE";
/// The pause after a judge has ended without a case, so that a lasting fault causes no storm.
const RETRY_GAP: Duration = Duration::from_secs(1);
const MAX_WAITING_NEWS: usize = 64;
const MAX_LINE_BYTES: u64 = 64 * 1024;

/// The flags of `referee`.
#[derive(Clone, Debug, clap::Args)]
pub struct Referee {
    /// The relay's URL. If it names a room, only that room's match is judged
    url: String,

    /// The referee's credential
    #[arg(long, env = "TICKLOOM_TOKEN", hide_env_values = true)]
    token: Option<String>,

    /// The most matches to judge at once
    #[arg(long, value_name = "N", default_value_t = 16, value_parser = value_parser!(u16).range(1..))]
    max_cases: u16,

    /// Give a case up when the game spends this long in one step
    #[arg(long, value_name = "S", default_value = "10", value_parser = parse_patience)]
    patience: Duration,
}

fn parse_patience(text: &str) -> Result<Duration, String> {
    numbers::within(text, 1.0, 3_600.0).map(Duration::from_secs_f64)
}

/// A judge's number, and its news, or none once its process has ended.
type Bulletin = (u64, Option<News>);

impl Referee {
    pub(crate) fn run<G: Game>(
        &self,
        tools: &Tools<G>,
        console: Console,
    ) -> Result<Finding, Error> {
        let url: RelayUrl = self.url.parse().map_err(Error::new)?;
        if std::env::var_os(JUDGE_VARIABLE).is_some() {
            return judge::run(self, tools).map(|()| Finding::AllWell);
        }
        let (sender, bulletins) = mpsc::sync_channel(MAX_WAITING_NEWS);
        let mut service =
            Service { url, console, judges: Vec::new(), started: 0, is_established: false };
        loop {
            let has_room = service.judges.len() < usize::from(self.max_cases);
            let is_wanted = service.url.room().is_none() || service.started == 0;
            if has_room && is_wanted && service.judges.iter().all(|judge| judge.is_busy) {
                service.start_judge(sender.clone())?;
            }
            let bulletin = bulletins.recv().expect("this loop holds a sender");
            if let Some(finding) = service.read(bulletin)? {
                return Ok(finding);
            }
        }
    }
}

struct Service {
    url: RelayUrl,
    console: Console,
    judges: Vec<Judge>,
    started: u64,
    /// Whether the relay has ever answered. From then on it is waited for when it is gone.
    is_established: bool,
}

struct Judge {
    number: u64,
    /// It ends by itself when its standard input closes, so it cannot outlive the service.
    process: Child,
    is_busy: bool,
    room: Option<String>,
    has_ruled: bool,
    has_explained: bool,
}

impl Service {
    fn start_judge(&mut self, bulletins: SyncSender<Bulletin>) -> Result<(), Error> {
        let failed = |error| Error::new(format_args!("a judge cannot be started: {error}"));
        let mut process = std::process::Command::new(std::env::current_exe().map_err(failed)?)
            .args(std::env::args_os().skip(1))
            .env(JUDGE_VARIABLE, "1")
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .map_err(failed)?;
        let (number, mut line) = (self.started, Vec::new());
        let mut output = BufReader::new(process.stdout.take().expect("its output is piped"));
        std::thread::spawn(move || {
            while let Ok(1..) = output.by_ref().take(MAX_LINE_BYTES).read_until(b'\n', &mut line) {
                if let Some(news) = News::from_line(&line) {
                    let _ = bulletins.send((number, Some(news)));
                }
                line.clear();
            }
            let _ = bulletins.send((number, None));
        });
        self.started += 1;
        let (is_busy, has_ruled, has_explained) = (false, false, false);
        self.judges.push(Judge { number, process, is_busy, room: None, has_ruled, has_explained });
        Ok(())
    }

    /// Returns a finding when the service has no more to do.
    fn read(&mut self, (number, news): Bulletin) -> Result<Option<Finding>, Error> {
        let index = self.judges.iter().position(|judge| judge.number == number);
        let index = index.expect("a judge's end is its last bulletin");
        let judge = &mut self.judges[index];
        let text = match news {
            None => return self.bury(index),
            Some(News::Answered) => return self.establish().map(|()| None),
            Some(News::Busy) => {
                judge.is_busy = true;
                return Ok(None);
            }
            Some(News::Case { room }) => {
                (judge.is_busy, judge.room) = (true, Some(room));
                "judging".into()
            }
            Some(News::Ruled { summary }) => {
                judge.has_ruled = true;
                summary
            }
            Some(News::Failed { cause, blame: Blame::Credential }) => {
                return Err(Error::new(cause));
            }
            Some(News::Failed { cause, blame: Blame::Network }) if !self.is_established => {
                return Err(Error::new(cause));
            }
            Some(News::Failed { cause, .. }) => {
                judge.has_explained = true;
                format!("no verdict: {cause}")
            }
        };
        self.log(&self.judges[index], &text).map(|()| None)
    }

    fn establish(&mut self) -> Result<(), Error> {
        if std::mem::replace(&mut self.is_established, true) {
            return Ok(());
        }
        let relay = self.url.to_string();
        if self.console.is_json() {
            return self.console.json(&serde_json::json!({ "ok": true, "relay": relay }));
        }
        self.console.line(format_args!("Standing by at {relay}"))
    }

    fn bury(&mut self, index: usize) -> Result<Option<Finding>, Error> {
        let mut judge = self.judges.remove(index);
        let status = judge.process.wait().map_err(Error::new)?;
        if !judge.has_ruled && !judge.has_explained {
            let cause = format!("the judge's process ended with {status}");
            // It has refused the flags, as the next would.
            if status.code() == Some(2) && !self.is_established {
                return Err(Error::new(cause));
            }
            self.log(&judge, &format!("no verdict: {cause}"))?;
        }
        if self.url.room().is_some() {
            return Ok(Some(Finding::fault_unless(judge.has_ruled)));
        }
        if !judge.is_busy {
            std::thread::sleep(RETRY_GAP);
        }
        Ok(None)
    }

    fn log(&self, judge: &Judge, text: &str) -> Result<(), Error> {
        let room = judge.room.as_ref().map_or(String::new(), |room| format!("room `{room}`: "));
        let line = plain(&format!("{room}{text}"));
        if self.console.is_json() {
            self.console.note(&line);
        }
        self.console.line(line)
    }
}
