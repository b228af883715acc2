//! A bot's frame loop: before its match, in it, and on the way to the next.

use std::time::{Duration, Instant};

use tickloom::{Game, Notice, Status};
use tickloom_cli_common::Error;
use tickloom_cli_common::output::{Console, counted, grouped, plain};
use tickloom_net::{RelayUrl, Session};
use tickloom_protocol::GameId;

use super::Bot;
use super::recorder::Recorder;
use super::seat_file::SeatFile;
use crate::Tools;
use crate::play::{Actor, Exit, FRAME, Part};

/// How long past the hold on its seat a bot that is cut off keeps trying.
const EXTRA_PATIENCE: Duration = Duration::from_secs(30);

pub(super) struct Driver<'a> {
    pub(super) seat_file: Option<SeatFile>,
    pub(super) recorder: Recorder,
    flags: &'a Bot,
    url: RelayUrl,
    console: Console,
    frame_began: Instant,
    heard_at: Instant,
}

impl<'a> Driver<'a> {
    pub(super) fn new(
        flags: &'a Bot,
        url: RelayUrl,
        console: Console,
        seat_file: Option<SeatFile>,
        recorder: Recorder,
    ) -> Self {
        let now = Instant::now();
        Self { seat_file, recorder, flags, url, console, frame_began: now, heard_at: now }
    }

    pub(super) fn wait_for_seat<G: Game>(&mut self, session: &mut Session<G>) -> Result<(), Error> {
        let mut progress = self.console.progress();
        self.heard_at = Instant::now();
        while session.player().is_none() && !session.status().is_over() {
            self.frame(session)?;
            progress.show(0, 0, || describe(session));
        }
        drop(progress);
        let Some((player, room)) = session.player().zip(session.room()) else { return Ok(()) };
        let (player, room, url) = (player.get(), plain(room), &self.url);
        self.console.line(format_args!("Player {player} in room `{room}` on {url}\n"))
    }

    pub(super) fn play_match<G: Game>(
        &mut self,
        session: &mut Session<G>,
        tools: &Tools<G>,
        part: &Part,
    ) -> Result<Exit, Error> {
        let seed = part.seed.wrapping_add(session.round().into());
        let mut actor = Actor::new(tools, Part { seed, ..part.clone() });
        let rate = GameId::of(&tools.game.info()).tick_rate;
        let mut change_port = self.flags.change_port.map(|time| rate.tick_at(time));
        let (began, mut progress) = (Instant::now(), self.console.progress());
        while !session.status().is_over() {
            if session.is_loading() {
                progress.show(0, 0, || "loading".to_owned());
                std::thread::sleep(self.flags.load_seconds.unwrap_or_default());
                _ = session.set_loaded(100);
                self.heard_at = Instant::now();
            }
            self.frame(session)?;
            actor.act(began.elapsed(), session);
            if let Some(link) = actor.take_new_link() {
                session.shape_packets(&link, seed);
            }
            if change_port.take_if(|tick| *tick < session.tick()).is_some() {
                let failed =
                    |error| Error::new(format_args!("the port cannot be changed: {error}"));
                session.rebind().map_err(failed)?;
            }
            let last_tick = session.rules().and_then(|rules| rules.last_tick).unwrap_or_default();
            progress.show(session.tick().get(), last_tick.get(), || describe(session));
        }
        Ok(Exit::of(session, actor.incidents()))
    }

    /// Returns once the next match's room has taken the bot in.
    pub(super) fn ask_for_rematch<G: Game>(
        &mut self,
        session: &mut Session<G>,
    ) -> Result<(), Error> {
        let (round, mut progress) = (session.round(), self.console.progress());
        while session.round() == round {
            let (played, wanted) = (round + 1, self.flags.matches);
            session.rematch().map_err(|why| {
                Error::new(format_args!(
                    "there is no rematch after match {played} of {wanted}: {why}"
                ))
            })?;
            self.frame(session)?;
            progress.show(0, 0, || "waiting for a rematch".to_owned());
        }
        Ok(())
    }

    /// Waits until the next frame is due, and updates the session.
    fn frame<G: Game>(&mut self, session: &mut Session<G>) -> Result<(), Error> {
        std::thread::sleep(FRAME.saturating_sub(self.frame_began.elapsed()));
        self.frame_began = Instant::now();
        // The secret is on disk before the relay first hears it.
        self.seat_file
            .iter_mut()
            .try_for_each(|file| file.save(session.secret(), session.room()))?;
        let packets_before = session.stats().packets_down;
        session.update();
        if session.notices().iter().any(|it| matches!(it, Notice::Rematch | Notice::Requeued)) {
            self.recorder.begin_again();
        }
        self.recorder.append(session.recorded(), self.console);

        if session.stats().packets_down != packets_before {
            self.heard_at = self.frame_began;
        }
        let hold = session.rules().map_or(Duration::ZERO, |rules| rules.seat_hold);
        if self.heard_at.elapsed() > hold + EXTRA_PATIENCE {
            let (url, silence) = (&self.url, self.heard_at.elapsed().as_secs());
            session.handle_transport_failure(format!("{url} has been silent for {silence} s"));
        }
        Ok(())
    }
}

fn describe<G: Game>(session: &Session<G>) -> String {
    let (tick, stats) = (grouped(session.tick().get()), session.stats());
    match session.status() {
        Status::Joining => "joining".into(),
        Status::Lobby { missing } => {
            format!("waiting for {}", counted(missing.len() as u64, "more player"))
        }
        Status::Loading => "waiting for others to load".into(),
        _ if !session.is_connected() => format!("tick {tick}, reconnecting"),
        _ => format!("tick {tick}, {} ms round trip", stats.round_trip.as_millis()),
    }
}
