//! `bot`: one headless player on any relay.

mod driver;
mod recorder;
mod seat_file;

use std::path::PathBuf;
use std::time::{Duration, Instant};

use clap::value_parser;
use tickloom::{Failure, Game, Join, PlayerId, RefusalReason, Rules, Setup, Status, limits};
use tickloom_cli_common::output::Console;
use tickloom_cli_common::traffic::TrafficArgs;
use tickloom_cli_common::{Error, Finding, numbers};
use tickloom_net::{RelayUrl, Session};
use tickloom_protocol::GameId;

use self::driver::Driver;
use self::recorder::Recorder;
use self::seat_file::SeatFile;
use crate::Tools;
use crate::play::{FaultArgs, LinkArgs, Part, Report, TermsArgs};

const USUAL_PLAYERS: u8 = 2;
/// How long a room that a bot creates waits for all to ask for the next match.
const REMATCH_TIME: Duration = Duration::from_secs(60);

/// The flags of `bot`. Those of the match count only if this bot creates the room.
#[derive(Clone, Debug, clap::Args)]
pub struct Bot {
    /// The URL that the relay printed, or a link from the playground
    pub(crate) url: String,

    /// The room to enter, or to create [default: a quick match]
    #[arg(long, value_name = "NAME")]
    room: Option<String>,

    /// A join token
    #[arg(long, env = "TICKLOOM_TOKEN", hide_env_values = true)]
    token: Option<String>,

    /// Ask for this seat, counted from 0 [default: the lowest that is free]
    #[arg(long, value_name = "N", value_parser = value_parser!(u8).range(..limits::SEATS as i64))]
    seat: Option<u8>,

    /// Block for this long before each match, as a game that loads does. The others wait
    #[arg(long, value_name = "S", value_parser = numbers::seconds, allow_negative_numbers = true)]
    load_seconds: Option<Duration>,

    /// Play this many matches in the room, by rematch, and report and record the last
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = value_parser!(u32).range(1..))]
    matches: u32,

    /// Allow direct links to the other players who allow them, who then learn this machine's addresses
    #[arg(long)]
    direct: bool,

    /// Keep the seat's secret here until the match is over, so that a restart resumes the seat
    #[arg(long, value_name = "FILE")]
    seat_file: Option<PathBuf>,

    /// Write the replay as the match goes
    #[arg(long, value_name = "FILE")]
    record: Option<PathBuf>,

    #[command(flatten)]
    terms: TermsArgs,

    #[command(flatten)]
    traffic: TrafficArgs,

    #[command(flatten)]
    link: LinkArgs,

    #[command(flatten)]
    faults: FaultArgs,

    /// Move to a new local port at this second of the match, as a phone that changes networks does
    #[arg(long, value_name = "SECOND", value_parser = numbers::seconds)]
    change_port: Option<Duration>,
}

impl Bot {
    pub(crate) fn run<G: Game>(
        &self,
        tools: &Tools<G>,
        console: Console,
    ) -> Result<Finding, Error> {
        let url: RelayUrl = self.url.parse().map_err(Error::new)?;
        let (seed, traffic) = (self.terms.seed, self.traffic.load(tools.rate)?);
        let part = Part { seed, traffic, link: self.link.traced()?, faults: self.faults.clone() };
        let seat_file = self.seat_file.as_deref().map(SeatFile::open).transpose()?;
        let (setup, rules) = self.terms(tools)?;
        let attempts = self.attempts(tools, &setup, &rules, seat_file.as_ref());
        let join = self.join(&url, seat_file.as_ref())?.or_create(setup).rules(rules);
        let recorder = Recorder::new(self.record.as_deref())?;
        let mut driver = Driver::new(self, url, console, seat_file, recorder);

        let mut session = self.enter(tools, &part, join, attempts, &mut driver)?;
        let mut exit = driver.play_match(&mut session, tools, &part)?;
        let mut rematch = Ok(());
        while session.round() + 1 < self.matches
            && *session.status() == Status::Ended
            && rematch.is_ok()
        {
            rematch = driver.ask_for_rematch(&mut session);
            if rematch.is_ok() {
                exit = driver.play_match(&mut session, tools, &part)?;
            }
        }

        let (status, Driver { seat_file, recorder, .. }) = (session.status().clone(), driver);
        session.close();
        if !may_still_hold_seat(&status) {
            seat_file.into_iter().for_each(SeatFile::remove);
        }
        if let Status::Failed(failure) = status {
            return Err(Error::new(failure));
        }
        let report = Report::of_bot(&recorder.replay()?, exit);
        console.result(&report)?;
        recorder.finish().and(rematch).map(|()| report.finding())
    }

    /// The match that this bot would create.
    fn terms<G: Game>(&self, tools: &Tools<G>) -> Result<(Setup, Rules), Error> {
        let (setup, mut rules) = self.terms.resolve(tools, USUAL_PLAYERS)?;
        if self.matches > 1 {
            rules.rematch_time = rules.rematch_time.max(REMATCH_TIME);
        }
        // In a quick match, other rules would put it into another queue.
        let is_patient_enough = |&time: &Duration| self.room.is_none() && time < limits::LOAD_TIME;
        if let Some(time) = self.load_seconds.filter(|time| !is_patient_enough(time)) {
            rules.load_time = rules.load_time.max(Some(time + limits::LOAD_TIME));
        }
        Ok((self.faults.open_seats(&*tools.game, setup)?, rules))
    }

    /// The seats to ask for, one after the other. If some player is to drop in late, a bot with no
    /// `--seat` finds out whether that is itself by trying the other seats first.
    fn attempts<G: Game>(
        &self,
        tools: &Tools<G>,
        setup: &Setup,
        rules: &Rules,
        seat_file: Option<&SeatFile>,
    ) -> Vec<Attempt> {
        let length =
            GameId::of(&tools.game.info()).tick_rate.time_of(rules.last_tick.unwrap_or_default());
        let arrival_of = |seat| self.faults.arrival_of(seat, length);
        let attempt =
            |seat| Attempt { seat: Some(seat), after: arrival_of(seat).unwrap_or_default() };
        let late = setup.players().filter(|&seat| arrival_of(seat).is_some());
        match self.seat.map(PlayerId::new) {
            seat if seat_file.is_some_and(|file| file.seat().is_some()) => {
                vec![Attempt { seat, ..Attempt::default() }]
            }
            Some(seat) => vec![attempt(seat)],
            None if late.clone().next().is_none() => vec![Attempt::default()],
            None => {
                let mut attempts: Vec<_> =
                    setup.required_players().chain(late).map(attempt).collect();
                attempts.sort_by_key(|attempt| attempt.after);
                attempts
            }
        }
    }

    fn join(&self, url: &RelayUrl, seat_file: Option<&SeatFile>) -> Result<Join, Error> {
        let mut join = Join::player().record();
        let stored = seat_file.and_then(SeatFile::seat);
        let rooms = [
            ("`--room`", self.room.as_deref()),
            ("the URL", url.room()),
            ("the seat file", stored.and_then(|seat| seat.room.as_deref())),
        ];
        let mut rooms = rooms.into_iter().filter_map(|(source, room)| Some((source, room?)));
        if let Some((source, room)) = rooms.next() {
            if let Some((other_source, other)) = rooms.find(|&(_, other)| other != room) {
                return Err(Error::new(format_args!(
                    "{source} names the room `{room}`, but {other_source} names `{other}`"
                )));
            }
            join = join.room(room);
        }
        if let Some(token) = &self.token {
            join = join.token(token.trim());
        }
        Ok(if self.load_seconds.is_some() { join.loading() } else { join })
    }

    /// Returns the session of the first attempt whose seat is not taken, or else of the last.
    fn enter<G: Game>(
        &self,
        tools: &Tools<G>,
        part: &Part,
        join: Join,
        attempts: Vec<Attempt>,
        driver: &mut Driver<'_>,
    ) -> Result<Session<G>, Error> {
        let (began, mut attempts) = (Instant::now(), attempts.into_iter());
        loop {
            let Attempt { seat, after } = attempts.next().unwrap_or_default();
            std::thread::sleep(after.saturating_sub(began.elapsed()));
            let (game, join) =
                (tools.game.clone(), seat.into_iter().fold(join.clone(), Join::seat));
            let session = match driver.seat_file.as_ref().and_then(SeatFile::seat) {
                Some(seat) => Session::rejoin(game, &self.url, join, seat.secret),
                None => Session::connect(game, &self.url, join),
            };
            let mut session = session.map_err(Error::new)?;
            session.allow_direct_links(self.direct).map_err(Error::new)?;
            if self.link.describe().is_some() {
                session.shape_packets(&part.link.profile, part.seed);
            }
            driver.wait_for_seat(&mut session)?;
            let is_taken = matches!(session.status(), Status::Failed(Failure::Refused(refusal))
                if refusal.reason() == RefusalReason::SeatTaken);
            if !is_taken || attempts.len() == 0 {
                return Ok(session);
            }
        }
    }
}

/// A seat to ask for, and how long after its own start a bot does so.
#[derive(Default)]
struct Attempt {
    seat: Option<PlayerId>,
    after: Duration,
}

fn may_still_hold_seat(status: &Status) -> bool {
    match status {
        Status::Failed(Failure::Refused(refusal)) => {
            !matches!(refusal.reason(), RefusalReason::SeatLost | RefusalReason::RoomClosed)
        }
        status => matches!(status, Status::Failed(_)),
    }
}
