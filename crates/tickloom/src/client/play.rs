//! A client inside a match: it reads the log into the timeline, and keeps that at the present.

use std::time::Duration;

use tickloom_protocol::codec::Frame;
use tickloom_protocol::link::Link;
use tickloom_protocol::log::{Entry, Reader, Verdict};
use tickloom_protocol::wire::Role;
use tickloom_protocol::{Header, ReplayEncoder, SavedMatch};

use super::agreement::Agreement;
use super::direct::{Guesses, Numbered};
use super::join::Options;
use super::lateness::Lateness;
use super::outbox::Outbox;
use super::packing::Packing;
use super::presences::Presences;
use super::{Failure, Notice};
use crate::Clock;
use crate::game::{Simulation, command};
use crate::rerun::LiveSyncTest;
use crate::timeline::{Budget, Defeats, Settings, Timeline};
use crate::{Game, MatchResult, Mode, PlayerSet, State, Tick, limits, state};

/// The log is read no further ahead of the simulation than this, which bounds a late joiner's memory.
const READ_AHEAD_TICKS: u32 = 2 * limits::PREDICTION_TICKS;

pub(super) struct Play<G: Game> {
    pub(super) timeline: Timeline<G>,
    pub(super) agreement: Agreement<G::State>,
    /// Whether it runs ticks that are not sealed.
    pub(super) predicts: bool,
    reader: Reader,
    /// How much of the log has been read.
    pub(super) offset: u64,
    pub(super) result: Option<MatchResult>,
    /// The defeats that votes have agreed on.
    pub(super) defeats: Defeats,
    pub(super) presences: Presences,
    pub(super) packing: Packing<G::State>,
    pub(super) guesses: Guesses,
    pub(super) lateness: Lateness,
    /// Under a cap, the tick through which the room has passed on all the other players' commands.
    pub(super) others_promised: Tick,
    recording: Option<Recording>,
    /// The sync test, with the tick that it has reached.
    sync_test: Option<(LiveSyncTest<G>, Tick)>,
}

struct Recording {
    encoder: ReplayEncoder,
    /// Entries that were read in this update.
    entries: Vec<u8>,
    /// The part of the file that this update has made.
    file: Vec<u8>,
}

impl<G: Game> Play<G> {
    /// Begins with `state` at `tick`, by when the `defeated` were out, reading the log from `offset`.
    pub(super) fn new(
        simulation: Simulation<G>,
        (tick, state): (Tick, G::State),
        offset: u64,
        defeated: PlayerSet,
        role: Role,
        options: &Options,
    ) -> Self {
        // To its reader and its recording, a match that is joined late is one that was saved.
        let mut header = simulation.header().clone();
        let presences = Presences::new(header.occupancy_at_start());
        if tick > header.first_tick() {
            let state = if options.record { state::encode(tick, &state) } else { Vec::new() };
            let log_start = Some(header.log_start());
            header.saved =
                Some(SavedMatch { tick, state, defeated, log_start, ..SavedMatch::default() });
        }
        let recording = options.record.then(|| {
            let mut file = Vec::new();
            Recording {
                encoder: ReplayEncoder::begin(&header, &mut file),
                entries: Vec::new(),
                file,
            }
        });

        let predicts = matches!(role, Role::Player { .. }) && header.rules.mode == Mode::Rollback;
        let settings = Settings {
            predicts,
            snapshot_interval: options.snapshot_interval,
            snapshot_memory: options.snapshot_memory,
            rollback_share: options.rollback_share,
            big_state_bytes: options.big_state_bytes,
            confirmed_events_only: options.confirmed_events_only,
        };
        let mut defeats = Defeats::default();
        defeats.note(tick, defeated);
        Self {
            defeats,
            presences,
            packing: Packing::default(),
            guesses: Guesses::new(header.setup.player_count()),
            lateness: Lateness::default(),
            others_promised: tick,
            sync_test: options
                .sync_test
                .then(|| (LiveSyncTest::new(&simulation, &state, tick), tick)),
            agreement: Agreement::new(role, options, tick, state.copy()),
            timeline: Timeline::new(simulation, tick, state, settings),
            predicts,
            reader: Reader::new(&header),
            offset,
            result: None,
            recording,
        }
    }

    #[inline]
    pub(super) fn header(&self) -> &Header {
        self.timeline.simulation().header()
    }

    /// The tick that it began with: the match's first, or a snapshot's.
    pub(super) fn first_tick(&self) -> Tick {
        self.reader.first_tick()
    }

    /// Forgets what the last update delivered.
    #[inline]
    pub(super) fn begin_update(&mut self, elapsed: Duration) {
        self.timeline.begin_update(elapsed);
        self.follow_seal();
        // The header waits for the first entry, since a client in a lobby may start afresh.
        if let Some(recording) = self.recording.as_mut().filter(|_| self.offset > 0) {
            recording.file.clear();
        }
    }

    /// The part of the replay file that this update has made.
    pub(super) fn recorded(&self) -> &[u8] {
        self.recording.as_ref().map_or(&[], |recording| &recording.file)
    }

    /// One seal can be hours past the last. The timeline keeps a slot for each tick up to its newest
    /// input, so it is told in strides, and the log waits until it has heard the whole.
    #[inline]
    fn follow_seal(&mut self) {
        let stride = self.timeline.exact_tick() + 2 * READ_AHEAD_TICKS;
        self.timeline.seal(self.reader.sealed().min(stride));
    }

    #[inline]
    pub(super) fn wants_more_log(&self) -> bool {
        self.reader.sealed().since(self.timeline.exact_tick()) < READ_AHEAD_TICKS
    }

    #[inline]
    pub(super) fn read_entry(
        &mut self,
        frame: Frame<'_>,
        outbox: &mut Outbox,
        notices: &mut Vec<Notice>,
    ) -> Result<(), Failure> {
        let entry = self.reader.read(frame).map_err(Failure::protocol)?;
        self.offset = self.offset.saturating_add(frame.size as u64);
        if let Some(recording) = &mut self.recording {
            Frame::put(frame.kind, &mut recording.entries, |body| body.extend(frame.body));
        }
        match entry {
            Some(Entry::Command { tick, player, number, bytes }) => {
                let logged = (tick, player, number, bytes);
                let is_own = outbox.has_seat(player);
                let was_predicted = match is_own {
                    true => outbox.read_back(logged, &mut self.timeline),
                    false => self.guesses.read_back(logged, &mut self.timeline),
                };
                if !was_predicted && let Some(command) = command::decode(bytes) {
                    if !is_own {
                        self.lateness.note(tick, self.timeline.tick());
                    }
                    self.timeline.change_inputs(tick).add_command(player, number, command);
                }
            }
            Some(Entry::Presence { tick, player, presence }) => {
                self.timeline.change_inputs(tick).add_presence(player, presence);
                self.presences.note(tick, player, presence, self.timeline.confirmed());
                notices.push(Notice::Presence { player, presence, tick });
            }
            Some(Entry::ServerCommand { tick, bytes, .. }) => {
                if let Some(command) = command::decode(bytes) {
                    self.timeline.change_inputs(tick).add_server_command(command);
                }
            }
            Some(Entry::Speed { player, speed, .. }) => {
                notices.push(Notice::Speed { player, percent: speed.percent() });
            }
            Some(Entry::Name { .. } | Entry::Chat { .. }) => {} // They are for replays.
            Some(Entry::Seal { .. }) => self.follow_seal(),
            Some(Entry::Verdict { tick, verdict: Verdict::Agreed { hash, .. } }) => {
                self.agreement.handle_verdict(tick, hash);
            }
            Some(Entry::Dissent { tick, player }) => {
                notices.push(Notice::LostVote { player, tick })
            }
            Some(Entry::Defeat { tick, players }) => {
                self.defeats.note(tick, players);
                notices.extend(players.iter().map(|player| Notice::Defeated { player, tick }));
            }
            Some(Entry::Halt { tick, .. }) => self.timeline.halt_at(tick),
            Some(Entry::End { result }) => {
                self.timeline.stop_at(result.tick);
                self.result = Some(result);
            }
            Some(Entry::LateDeparture { .. }) => {} // No step sees it, and the result follows.
            // The clock in every packet says more about pauses than the log does.
            Some(Entry::Verdict { .. } | Entry::Pause { .. } | Entry::Resume { .. }) | None => {}
        }
        Ok(())
    }

    /// Called once all of this update's entries are read.
    #[inline]
    pub(super) fn end_reading(&mut self, outbox: &mut Outbox) {
        if self.predicts {
            outbox.outrun_seal(&mut self.timeline);
            self.guesses.follow_seal(&mut self.timeline);
        }
        if let Some(Recording { encoder, entries, file }) = &mut self.recording {
            encoder.append(entries, file);
            entries.clear();
        }
    }

    /// Predicts a command that has come on a direct link, unless it is known, or no honest player
    /// could have sent it now. Returns whether it has.
    pub(super) fn guess(&mut self, command: Numbered<'_>) -> bool {
        let (header, drawn, tick) = (self.header(), self.timeline.tick(), command.0);
        let too_deep = header.prediction_cap().map_or(Tick::ZERO, |cap| drawn - cap);
        let earliest = self.reader.sealed().max(too_deep) + 1;
        let latest = (drawn + header.rate().ticks_in(limits::AHEAD)).min(self.last_tick());
        let is_taken = self.predicts
            && (earliest..=latest).contains(&tick)
            && self.guesses.add(command, &mut self.timeline);
        if is_taken {
            self.lateness.note(tick, drawn);
        }
        is_taken
    }

    /// Under a cap, the furthest tick that may be shown with what is known of the `others`.
    #[inline]
    pub(super) fn cap(&self, others: PlayerSet) -> Option<Tick> {
        let cap = self.header().prediction_cap().filter(|_| self.predicts)?;
        let known = self.others_promised.max(self.guesses.promised(others));
        Some(known.max(self.timeline.sealed()) + cap)
    }

    /// The furthest tick that may be run.
    #[inline]
    pub(super) fn limit(&self) -> Tick {
        let reach = if self.predicts { limits::PREDICTION_TICKS } else { 0 };
        (self.timeline.sealed() + reach).min(self.last_tick())
    }

    #[inline]
    pub(super) fn last_tick(&self) -> Tick {
        self.timeline.last_tick()
    }

    /// Runs toward `target` within the budget, and votes on what becomes final on the way.
    #[inline]
    pub(super) fn advance(
        &mut self,
        (now, target): (Duration, Tick),
        budget: &mut Budget<'_, impl Clock>,
        mut link: Option<&mut Link>,
        notices: &mut Vec<Notice>,
    ) {
        while self.timeline.is_home() {
            self.agreement.follow(&mut self.timeline, link.as_deref_mut(), notices);
            if self.timeline.has_worked_on_votes() {
                budget.count_other_work();
            }
            self.timeline.confirm(|tick, inputs| {
                // Healing from another client's state skips ticks, and leaves the test behind.
                self.sync_test.take_if(|(_, reached)| *reached + 1 != tick);
                if let Some((test, reached)) = &mut self.sync_test {
                    *reached = tick;
                    notices.extend(test.step(inputs).map(Box::new).map(Notice::SyncFault));
                }
            });
            if !self.timeline.work(target, budget) {
                break;
            }
        }
        self.timeline.show(target, budget);
        if let Some(link) = link {
            self.agreement.ask(now, link);
        }
    }

    /// The tick of the final state, once the match is over and that state is the one to draw.
    #[inline]
    pub(super) fn final_tick(&self) -> Option<Tick> {
        self.result.as_ref()?;
        self.timeline.final_tick().filter(|_| self.agreement.is_settled())
    }
}
