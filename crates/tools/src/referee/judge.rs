//! The process that stands by for one case, judges it, and ends.

use std::io::{self, Write};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};
use std::{process, thread};

use serde::{Deserialize, Serialize};
use tickloom::{Failure, Game, Join, RefusalReason, Status};
use tickloom_cli_common::Error;
use tickloom_cli_common::output::hex;
use tickloom_net::Session;

use super::Referee;
use crate::Tools;
use crate::wording::describe_result;

/// Tells a line of news from whatever the game prints.
const MARK: &str = "tickloom-judge ";
const FRAME: Duration = Duration::from_millis(10);
/// An update that takes this long has been handed a case, and may never return to say so.
const BUSY_AFTER: Duration = Duration::from_millis(500);
/// A relay that is silent for this long has closed the case.
const MAX_SILENCE: Duration = Duration::from_secs(60);

/// What a judge tells the service, a line at a time on its standard output.
#[derive(Debug, Serialize, Deserialize)]
pub(super) enum News {
    /// The relay has answered.
    Answered,
    /// It can take no case, and another judge should stand by.
    Busy,
    Case {
        room: String,
    },
    /// It has followed the match to its end.
    Ruled {
        summary: String,
    },
    Failed {
        cause: String,
        blame: Blame,
    },
}

/// What a failure says about the next judge's chances.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum Blame {
    /// Nothing: it was this match's.
    Case,
    /// The relay cannot be reached at present.
    Network,
    /// The relay will refuse every judge.
    Credential,
}

impl News {
    pub(super) fn from_line(line: &[u8]) -> Option<Self> {
        serde_json::from_slice(line.strip_prefix(MARK.as_bytes())?).ok()
    }

    fn tell(&self) {
        let json = serde_json::to_string(self).expect("news is plain data");
        // If the service has gone, so will this process.
        let _ = writeln!(io::stdout(), "\n{MARK}{json}");
    }
}

pub(super) fn run<G: Game>(flags: &Referee, tools: &Tools<G>) -> Result<(), Error> {
    let mut join = Join::referee();
    if let Some(token) = &flags.token {
        join = join.token(token.trim());
    }
    let session = Session::<G>::connect(tools.game.clone(), &flags.url, join);
    let mut session = session.map_err(Error::new)?;

    let ((pulse, pulses), patience) = (mpsc::sync_channel(1), flags.patience);
    thread::spawn(move || end_on_hang(&pulses, patience));
    thread::spawn(end_with_service);

    let (mut packets, mut heard_at, mut has_case) = (0, Instant::now(), false);
    let mut has_panicked = false;
    while !has_panicked && !session.status().is_over() {
        let frame = Instant::now();
        let _ = pulse.try_send(());
        // The update that brings a case can also be the one that fails, and the room must be named.
        has_panicked = catch_unwind(AssertUnwindSafe(|| session.update())).is_err();
        let before = std::mem::replace(&mut packets, session.stats().packets_down);
        if packets > before {
            heard_at = frame;
        }
        if before == 0 && packets > 0 && !session.status().is_over() {
            News::Answered.tell();
        }
        if !has_case && let Some(room) = session.room() {
            has_case = true;
            News::Case { room: room.into() }.tell();
        }
        if has_case && heard_at.elapsed() > MAX_SILENCE {
            session.handle_transport_failure("the relay has gone silent");
        }
        thread::sleep(FRAME.saturating_sub(frame.elapsed()));
    }
    drop(pulse);
    if has_panicked {
        News::Failed { cause: "the game panicked".into(), blame: Blame::Case }.tell();
    } else {
        conclusion(&session).tell();
        session.close();
    }
    Ok(())
}

fn conclusion<G: Game>(session: &Session<G>) -> News {
    if let Some(((tick, hash), (result, setup))) =
        session.final_hash().zip(session.result().zip(session.setup()))
    {
        let result = describe_result(result, setup);
        return News::Ruled { summary: format!("tick {tick} is {}. {result}", hex(hash)) };
    }
    match session.status() {
        Status::Failed(failure) => {
            News::Failed { cause: failure.to_string(), blame: blame(failure) }
        }
        other => News::Failed { cause: format!("it ended as {other:?}"), blame: Blame::Case },
    }
}

fn blame(failure: &Failure) -> Blame {
    use RefusalReason::{Malformed, Protocol, TokenExpired, TokenForged, TokenMissing, TokenRole};
    match failure {
        Failure::Refused(refusal) => match refusal.reason() {
            Protocol | Malformed | TokenMissing | TokenForged | TokenExpired | TokenRole => {
                Blame::Credential
            }
            _ => Blame::Case,
        },
        Failure::Transport(_) => Blame::Network,
        _ => Blame::Case,
    }
}

/// Ends the process if the frame loop stops coming round.
fn end_on_hang(pulses: &Receiver<()>, patience: Duration) {
    let is_late = |time| match pulses.recv_timeout(time) {
        Ok(()) => Some(false),
        Err(RecvTimeoutError::Timeout) => Some(true),
        Err(RecvTimeoutError::Disconnected) => None,
    };
    while let Some(is_busy) = is_late(BUSY_AFTER) {
        if is_busy {
            News::Busy.tell();
            if is_late(patience.saturating_sub(BUSY_AFTER)) == Some(true) {
                let cause = format!("the game hung for {} s", patience.as_secs_f32());
                News::Failed { cause, blame: Blame::Case }.tell();
                process::exit(1);
            }
        }
    }
}

/// Ends the process when the service's end of its standard input closes, however that came about.
fn end_with_service() {
    let _ = io::copy(&mut io::stdin(), &mut io::sink());
    process::exit(1);
}
