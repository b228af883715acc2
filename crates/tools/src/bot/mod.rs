//! `bot`: one headless player on any relay.

mod recorder;
mod seat_file;

use std::path::PathBuf;
use std::time::{Duration, Instant};

use tickloom::{Failure, Game, Join, RefusalReason, Status};
use tickloom_cli_common::output::{Console, counted, grouped, plain};
use tickloom_cli_common::traffic::TrafficArgs;
use tickloom_cli_common::{Error, Finding, numbers};
use tickloom_net::{RelayUrl, Session};
use tickloom_protocol::GameId;

use self::recorder::Recorder;
use self::seat_file::SeatFile;
use crate::Tools;
use crate::play::{Actor, Exit, FRAME, FaultArgs, LinkArgs, Part, Report, TermsArgs};

const USUAL_PLAYERS: u8 = 2;
/// How long past the hold on its seat a bot that is cut off keeps trying.
const EXTRA_PATIENCE: Duration = Duration::from_secs(30);

/// The flags of `bot`. Those of the match count only if this bot creates the room.
#[derive(Clone, Debug, clap::Args)]
pub struct Bot {
    /// The URL that the relay printed
    url: String,

    /// The room to enter, or to create [default: a quick match]
    #[arg(long, value_name = "NAME")]
    room: Option<String>,

    /// A join token
    #[arg(long, env = "TICKLOOM_TOKEN", hide_env_values = true)]
    token: Option<String>,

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
        let mut seat_file = self.seat_file.as_deref().map(SeatFile::open).transpose()?;
        let mut session = self.connect(tools, &url, seat_file.as_ref())?;
        let mut recorder = Recorder::new(self.record.as_deref())?;
        if self.link.describe().is_some() {
            session.shape_packets(&part.link.profile, seed);
        }
        let mut actor = Actor::new(tools, part);

        let rate = GameId::of(&tools.game.info()).tick_rate;
        let mut change_port = self.change_port.map(|time| rate.tick_at(time));
        let (began, mut progress) = (Instant::now(), console.progress());
        let (mut heard_at, mut is_announced) = (began, false);
        while !session.status().is_over() {
            let frame = Instant::now();
            // The secret is on disk before the relay first hears it.
            seat_file
                .iter_mut()
                .try_for_each(|file| file.save(session.secret(), session.room()))?;
            let packets_before = session.stats().packets_down;
            session.update();
            recorder.append(session.recorded(), console);
            actor.act(began.elapsed(), &mut session);
            if let Some(link) = actor.take_new_link() {
                session.shape_packets(&link, seed);
            }
            if change_port.take_if(|tick| *tick < session.tick()).is_some() {
                let failed =
                    |error| Error::new(format_args!("the port cannot be changed: {error}"));
                session.rebind().map_err(failed)?;
            }

            if session.stats().packets_down > packets_before {
                heard_at = frame;
            }
            let hold = session.rules().map_or(Duration::ZERO, |rules| rules.seat_hold);
            if heard_at.elapsed() > hold + EXTRA_PATIENCE {
                let silence = heard_at.elapsed().as_secs();
                session.handle_transport_failure(format!("{url} has been silent for {silence} s"));
            }
            if !is_announced && let Some((player, room)) = session.player().zip(session.room()) {
                is_announced = true;
                let (player, room) = (player.get(), plain(room));
                console.line(format_args!("Player {player} in room `{room}` on {url}\n"))?;
            }
            let last_tick = session.rules().and_then(|rules| rules.last_tick).unwrap_or_default();
            progress.show(session.tick().get(), last_tick.get(), || describe(&session));
            std::thread::sleep(FRAME.saturating_sub(frame.elapsed()));
        }
        drop(progress);

        let (exit, status) = (Exit::of(&session, actor.heals()), session.status().clone());
        session.close();
        if !may_still_hold_seat(&status) {
            seat_file.into_iter().for_each(SeatFile::remove);
        }
        if let Status::Failed(failure) = status {
            return Err(Error::new(failure));
        }
        let report = Report::of_bot(&recorder.replay()?, exit);
        console.result(&report)?;
        recorder.finish().map(|()| report.finding())
    }

    fn connect<G: Game>(
        &self,
        tools: &Tools<G>,
        url: &RelayUrl,
        seat_file: Option<&SeatFile>,
    ) -> Result<Session<G>, Error> {
        let (setup, rules) = self.terms.resolve(tools, USUAL_PLAYERS)?;
        let mut join = Join::player().or_create(setup).rules(rules).record();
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
        let session = match stored {
            Some(seat) => Session::rejoin(tools.game.clone(), &self.url, join, seat.secret),
            None => Session::connect(tools.game.clone(), &self.url, join),
        };
        session.map_err(Error::new)
    }
}

fn may_still_hold_seat(status: &Status) -> bool {
    match status {
        Status::Failed(Failure::Refused(refusal)) => {
            !matches!(refusal.reason(), RefusalReason::SeatLost | RefusalReason::RoomClosed)
        }
        status => matches!(status, Status::Failed(_)),
    }
}

fn describe<G: Game>(session: &Session<G>) -> String {
    let (tick, stats) = (grouped(session.tick().get()), session.stats());
    match session.status() {
        Status::Joining => "joining".into(),
        Status::Lobby { missing } => {
            format!("waiting for {}", counted(missing.len() as u64, "more player"))
        }
        _ if !session.is_connected() => format!("tick {tick}, reconnecting"),
        _ => format!("tick {tick}, {} ms round trip", stats.round_trip.as_millis()),
    }
}
