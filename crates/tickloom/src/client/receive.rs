//! Acts on what the relay has said since the last update.

use std::time::Duration;

use tickloom_protocol::Header;
use tickloom_protocol::codec::Framed;
use tickloom_protocol::link::{Pace, Stream};
use tickloom_protocol::log::{Entry, StateHash};
use tickloom_protocol::wire::{Download, Farewell, Notification, OwnSeat, Welcome};

use super::play::Play;
use super::presences::Presences;
use super::uploads::Ask;
use super::{Client, Failure, Notice, Status};
use crate::game::Simulation;
use crate::{Game, PlayerSet, Refusal, RefusalReason, Tick, limits};

/// How long a relay may be down, beyond the time for which it would have held the client's seat.
const RELAY_OUTAGE: Duration = Duration::from_secs(5 * 60);

impl<G: Game> Client<G> {
    #[inline]
    pub(super) fn receive(&mut self, now: Duration) -> Result<(), Failure> {
        let mut buffer = std::mem::take(&mut self.buffer);
        let result = self.read_bulk(now, &mut buffer).and_then(|()| self.read_live(&mut buffer));
        if buffer.capacity() <= 2 * limits::COMMAND_BYTES {
            self.buffer = buffer;
        }
        if let Some(play) = &mut self.play {
            play.end_reading(&mut self.outbox);
        }
        self.judge_guesses();
        result?;
        self.connection.farewell.take().map_or(Ok(()), |farewell| self.handle_farewell(*farewell))
    }

    #[inline]
    fn read_bulk(&mut self, now: Duration, buffer: &mut Vec<u8>) -> Result<(), Failure> {
        while let Some(link) = self.connection.link_mut()
            && let Some(frame) = link.read(Stream::Bulk, buffer).map_err(Failure::protocol)?
        {
            match Download::from_frame(frame).map_err(Failure::protocol)? {
                Some(Download::Welcome { welcome }) => self.handle_welcome(*welcome)?,
                Some(Download::Snapshot { tick, hash, offset, state, defeated }) => {
                    let pieces = std::mem::take(&mut self.download);
                    let state = if state.is_empty() { pieces.bytes() } else { state };
                    let snapshot = self.decode_snapshot(tick, hash, state)?;
                    self.handle_snapshot(now, Some((snapshot, offset, defeated)));
                }
                Some(Download::NoSnapshot) => {
                    self.download = Default::default();
                    self.handle_snapshot(now, None);
                }
                Some(Download::Piece { piece }) => {
                    self.download.unpack(piece, limits::STATE_BYTES).map_err(Failure::protocol)?;
                }
                None => {}
            }
        }
        Ok(())
    }

    #[inline]
    fn read_live(&mut self, buffer: &mut Vec<u8>) -> Result<(), Failure> {
        while self.play.as_ref().map_or(self.room.open_terms.is_some(), Play::wants_more_log)
            && let Some(link) = self.connection.room_link()
            && let Some(frame) = link.read(Stream::Live, buffer).map_err(Failure::protocol)?
        {
            if frame.kind < Entry::KINDS {
                let Some(play) = &mut self.play else {
                    if self.status.is_over() {
                        continue; // It has quit in the lobby, a moment too late.
                    }
                    return Err(Failure::protocol("the log comes before the final terms"));
                };
                play.read_entry(frame, &mut self.outbox, &mut self.notices)?;
                continue;
            }
            match Notification::from_frame(frame).map_err(Failure::protocol)? {
                Some(Notification::Chat { from, team_only, bytes }) => {
                    self.notices.push(Notice::Chat { from, team_only, message: bytes.to_vec() });
                }
                Some(Notification::WantState { wanted, max_bytes, cast, pieces }) => {
                    self.uploads.handle_ask(Ask { wanted, max_bytes, cast, pieces })?;
                }
                Some(Notification::StopUpload) => self.uploads.handle_stop(),
                Some(Notification::Rerun { vote }) => {
                    self.play.iter_mut().for_each(|play| play.agreement.handle_rerun(vote));
                }
                Some(Notification::Occupancy { occupancy }) => {
                    self.play.iter_mut().for_each(|it| it.presences = Presences::new(occupancy));
                }
                Some(Notification::Room { info }) => self.handle_room_info(*info)?,
                Some(Notification::ChangeRefused { error }) => {
                    self.room.expected = None;
                    self.notices.push(Notice::LobbyRefused(error));
                }
                Some(Notification::SpectatorChat { name, bytes }) => {
                    self.notices.push(Notice::SpectatorChat { name, message: bytes.to_vec() });
                }
                Some(Notification::Telemetry { seats, telemetry }) => {
                    self.handle_telemetry(seats, telemetry);
                }
                Some(Notification::Signal { from, bytes }) => self.handle_signal(from, bytes),
                Some(Notification::Hiccup { players }) => self.peers.hiccup = players,
                Some(Notification::Delay { delay }) => self.pacing.delay.shared = delay,
                Some(Notification::Promised { tick }) => {
                    self.play.iter_mut().for_each(|play| play.others_promised = tick);
                }
                Some(Notification::AllowanceSpent) => self.has_spent_allowance = true,
                None => {}
            }
        }
        Ok(())
    }

    /// Answers requests for states. It runs after the verdicts before them have been acted on.
    #[inline]
    pub(super) fn upload_states(&mut self, elapsed: Duration) {
        let play = self.play.as_mut().filter(|_| !self.uploads.is_idle());
        let Some((play, link)) = play.zip(self.connection.room_link()) else { return };
        if play.timeline.is_home() {
            self.uploads.answer(|ask| {
                let found = play.agreement.find(ask.wanted);
                play.packing.poll(ask.wanted, found, self.worker.as_ref()).map(|packer| {
                    let record = ask.cast.and_then(|hash| play.timeline.rollbacks_leading_to(hash));
                    (packer, record.map_or_else(Vec::new, |it| it.to_bytes()))
                })
            });
        }
        if !self.uploads.has_asks() {
            play.packing.clear();
        }
        self.uploads.send(self.now, elapsed, link);
    }

    fn handle_welcome(&mut self, welcome: Welcome) -> Result<(), Failure> {
        let Welcome { room, header, seats, snapshot_follows, features, round } = welcome;
        if std::mem::replace(&mut self.connection.is_welcomed, true) {
            return Err(Failure::protocol("it says welcome twice"));
        }
        if round > self.round() {
            self.begin_round(round);
        }
        self.room.handle_welcome(features);
        self.peers.handle_new_connection();
        self.connection.hello.room = Some(room);
        self.players = seats.iter().map(|seat| seat.player).collect();
        self.goodbye_sent = false;
        let playing = self.play.as_ref().map(|play| play.header().needs());
        features.check_relay(playing.unwrap_or_else(|| self.connection.hello.needs()))?;

        let has_started = self.has_started();
        let pace = match (header, &mut self.play) {
            (None, Some(play)) => {
                if !self.outbox.resume(&seats) {
                    let detail = "another client has played this seat in the meantime";
                    return Err(Refusal::new(RefusalReason::Replaced, detail).into());
                }
                play.agreement.resume();
                Pace::client(play.header())
            }
            (Some(header), _) if !has_started => {
                let pace = Pace::client(&header);
                let save = self.connection.hello.proposal.as_ref().filter(|it| it.saved.is_some());
                if round == 0 && save.is_some_and(|it| it.first_tick() != header.first_tick()) {
                    self.notices.push(Notice::SaveUnused);
                }
                self.take_seats(&header, &seats)?;
                self.room.enter(self.setup() == Some(&header.setup));
                (self.play, self.unstarted) = (None, None);
                if header.rules.lobby && !snapshot_follows {
                    self.room.open_terms = Some(header); // The room says next whether they are final.
                } else {
                    self.begin_match(header, snapshot_follows)?;
                }
                pace
            }
            _ => return Err(Failure::protocol("its welcome does not answer the greeting")),
        };
        if let Some(link) = self.connection.link_mut() {
            link.set_pace(pace);
        }
        Ok(())
    }

    pub(super) fn take_seats(&mut self, header: &Header, seats: &[OwnSeat]) -> Result<(), Failure> {
        if seats.iter().any(|seat| seat.player.index() >= header.setup.player_count()) {
            return Err(Failure::protocol("it gives this client a seat that does not exist"));
        }
        self.players = seats.iter().map(|seat| seat.player).collect();
        self.outbox.take_seats(seats);
        Ok(())
    }

    /// Makes the first state of a match whose terms are final.
    pub(super) fn begin_match(
        &mut self,
        header: Header,
        snapshot_follows: bool,
    ) -> Result<(), Failure> {
        self.unstarted = Some(Simulation::start(self.game.clone(), header)?);
        if !snapshot_follows {
            self.handle_snapshot(Duration::ZERO, None);
        }
        Ok(())
    }

    /// Whether any of the log has been read. Before that, a new connection starts afresh.
    pub(super) fn has_started(&self) -> bool {
        self.play.as_ref().is_some_and(|play| play.offset > 0)
    }

    fn decode_snapshot(
        &self,
        tick: Tick,
        hash: StateHash,
        bytes: &[u8],
    ) -> Result<(Tick, G::State), Failure> {
        let playing = self.play.as_ref().map(|play| play.timeline.simulation());
        let simulation = playing.or(self.unstarted.as_ref().map(|(simulation, _)| simulation));
        let simulation = simulation.ok_or_else(|| Failure::protocol("a snapshot came first"))?;
        let header = simulation.header();
        let is_in_match = (header.first_tick()..=header.last_tick()).contains(&tick);
        match simulation.decode(bytes) {
            Ok(decoded) if decoded.0 == tick && is_in_match && StateHash::of(bytes) == hash => {
                Ok(decoded)
            }
            Ok(_) => Err(Failure::protocol("a snapshot is not the agreed state")),
            Err(error) => Err(crate::StartError::SavedState(error.to_string()).into()),
        }
    }

    fn handle_snapshot(
        &mut self,
        now: Duration,
        snapshot: Option<((Tick, G::State), u64, PlayerSet)>,
    ) {
        if let Some((simulation, first_state)) = self.unstarted.take() {
            let header = simulation.header();
            let first = ((header.first_tick(), first_state), 0, header.defeated_at_start());
            let (start, offset, defeated) = snapshot.unwrap_or(first);
            let role = self.connection.hello.role;
            let mut play = Play::new(simulation, start, offset, defeated, role, &self.options);
            play.timeline.set_viewer(self.viewer.clone());
            play.timeline.set_worker(self.worker.clone());
            self.play = Some(play);
        } else if let Some(play) = &mut self.play {
            play.agreement.handle_borrowed(now, snapshot.map(|(state, ..)| state));
        }
    }

    /// Gives up once the relay has been out of reach for longer than it can be expected back.
    #[inline]
    pub(super) fn watch_relay(&mut self, elapsed: Duration) {
        let rules = self.rules().unwrap_or(&self.connection.hello.rules.0);
        let usual = || rules.seat_hold.saturating_add(rules.allowance).saturating_add(RELAY_OUTAGE);
        let patience = self.options.give_up_after.unwrap_or_else(usual);
        if self.connection.count_silence(elapsed) < patience {
            return;
        }
        if !self.finish_alone() {
            let seconds = patience.as_secs();
            self.fail(Failure::Transport(format!("the relay has not answered for {seconds} s")));
        }
    }

    /// Closes the connection if the client has the whole log, or no more part in the match. Returns
    /// whether it has.
    fn finish_alone(&mut self) -> bool {
        let has_result = self.play.as_ref().is_some_and(|play| play.result.is_some());
        let needs_no_relay = has_result || self.status.is_over();
        if needs_no_relay {
            self.connection.close();
            self.play.iter_mut().for_each(|play| play.agreement.is_on_its_own = true);
        }
        needs_no_relay
    }

    fn handle_farewell(&mut self, farewell: Farewell) -> Result<(), Failure> {
        match farewell {
            Farewell::Redirect { url, room, token } => self.connection.redirect(url, room, token),
            _ if self.finish_alone() => {}
            Farewell::Removed { presence } => {
                self.status = Status::Removed(presence);
                self.connection.close();
            }
            Farewell::Refused { refusal } if self.requeue_after(refusal.reason()) => {}
            Farewell::Refused { refusal } => return Err(refusal.into()),
            Farewell::Done => {
                let detail = "the room needs this client no more";
                return Err(Refusal::new(RefusalReason::RoomClosed, detail).into());
            }
        }
        Ok(())
    }
}
