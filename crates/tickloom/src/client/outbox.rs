//! A client's own commands, from `submit` until they are read back from the log.

use std::collections::VecDeque;

use tickloom_protocol::link::{Link, Urgency};
use tickloom_protocol::wire::{OwnSeat, Request};

use super::SubmitError;
use super::direct::Numbered;
use crate::game::command;
use crate::timeline::Timeline;
use crate::{Game, PlayerId, Tick, limits};

/// Buffers larger than this are not kept for reuse.
const SPARE_BYTES: usize = 1024;

/// A command with a seat, a number and a tick.
struct Dated {
    player: PlayerId,
    number: u32,
    asked: Tick,
    /// Where it is predicted: the tick that it asked for, until a seal overtakes that. A
    /// client that predicts nothing has none, and neither have the last commands of one that quits.
    predicted: Option<Tick>,
    bytes: Vec<u8>,
    /// It is on this connection's stream, or in the log already.
    is_sent: bool,
}

#[derive(Default)]
pub(super) struct Outbox {
    /// Commands that wait for the next update, or for the match to start. A command without a seat
    /// is for the client's first.
    given: VecDeque<(Option<PlayerId>, Vec<u8>)>,
    /// A training dummy's commands, each for its own tick, in order.
    pub(super) scheduled: VecDeque<(Tick, PlayerId, Vec<u8>)>,
    dated: VecDeque<Dated>,
    has_unsent: bool,
    queued_bytes: usize,
    spare: Vec<Vec<u8>>,
    /// The client's seats, each with the number of its next command.
    seats: Vec<OwnSeat>,
    /// No further command may ask for this tick or an earlier one.
    promised: Tick,
    promise_sent: Option<Tick>,
    /// Commands never ask for an earlier tick than those before them.
    latest: Tick,
    pub(super) applied: u64,
    pub(super) moved: u64,
}

impl Outbox {
    /// An empty buffer for [`give`](Self::give).
    pub(super) fn buffer(&mut self) -> Vec<u8> {
        self.spare.pop().unwrap_or_default()
    }

    fn recycle(&mut self, mut bytes: Vec<u8>) {
        self.queued_bytes -= bytes.len();
        if bytes.capacity() <= SPARE_BYTES {
            bytes.clear();
            self.spare.push(bytes);
        }
    }

    pub(super) fn give(
        &mut self,
        player: Option<PlayerId>,
        bytes: Vec<u8>,
    ) -> Result<(), SubmitError> {
        let (size, limit) = (bytes.len(), limits::COMMAND_BYTES);
        if size > limit {
            return Err(SubmitError::TooBig { size, limit });
        }
        let is_full = self.given.len() + self.dated.len() >= limits::QUEUED_COMMANDS;
        if is_full || self.queued_bytes + size > limits::QUEUED_COMMAND_BYTES {
            return Err(SubmitError::QueueFull);
        }
        self.queued_bytes += size;
        self.given.push_back((player, bytes));
        Ok(())
    }

    /// Takes the seats from a first welcome.
    pub(super) fn take_seats(&mut self, seats: &[OwnSeat]) {
        // Only a client that quits dates its commands before it has read any of the log.
        if self.dated.is_empty() {
            self.seats = seats.to_vec();
        }
        self.resume(seats);
    }

    /// Queues again what an earlier connection did not deliver. Returns `false` if the log holds
    /// commands that this client never gave, since another has used its seat.
    pub(super) fn resume(&mut self, logged: &[OwnSeat]) -> bool {
        let count = |seats: &[OwnSeat], player| {
            seats.iter().find(|seat| seat.player == player).map(|seat| seat.logged)
        };
        for dated in &mut self.dated {
            dated.is_sent = Some(dated.number) < count(logged, dated.player);
        }
        (self.has_unsent, self.promise_sent) = (true, None);
        logged.iter().all(|seat| Some(seat.logged) <= count(&self.seats, seat.player))
    }

    /// Dates the given commands for the open `tick` or the first allowed after it, and predicts them
    /// on `timeline` if there is one.
    #[inline]
    pub(super) fn date<G: Game>(&mut self, tick: Tick, mut timeline: Option<&mut Timeline<G>>) {
        while let Some((tick, player, bytes)) = self.next_to_date(tick) {
            let seat = self.seats.iter_mut().find(|seat| player.is_none_or(|it| it == seat.player));
            // A seat can change only in the lobby, and only after a long silence.
            let Some(seat) = seat else {
                self.recycle(bytes);
                continue;
            };
            let (player, number) = (seat.player, seat.logged);
            seat.logged = number.saturating_add(1);
            let asked = tick.max(self.promised + 1).max(self.latest);
            self.latest = asked;
            if let Some(timeline) = &mut timeline
                && let Some(command) = command::decode(&bytes)
            {
                timeline.change_inputs(asked).add_command(player, number, command);
            }
            self.dated.push_back(Dated {
                player,
                number,
                asked,
                predicted: timeline.is_some().then_some(asked),
                bytes,
                is_sent: false,
            });
            self.has_unsent = true;
        }
    }

    #[inline]
    fn next_to_date(&mut self, open: Tick) -> Option<(Tick, Option<PlayerId>, Vec<u8>)> {
        let Some((tick, player, bytes)) = self.scheduled.pop_front_if(|it| it.0 <= open) else {
            return self.given.pop_front().map(|(player, bytes)| (open, player, bytes));
        };
        self.queued_bytes += bytes.len();
        Some((tick, Some(player), bytes))
    }

    #[inline]
    pub(super) fn has_seat(&self, player: PlayerId) -> bool {
        self.seats.iter().any(|seat| seat.player == player)
    }

    /// The commands that are on their way to the log, with the ticks that they ask for.
    pub(super) fn unlogged(&self) -> impl Iterator<Item = Numbered<'_>> {
        self.dated.iter().map(|it| (it.asked, it.player, it.number, it.bytes.as_slice()))
    }

    /// Each seat, with how many commands it has dated.
    pub(super) fn counts(&self) -> impl Iterator<Item = (PlayerId, u32)> {
        self.seats.iter().map(|seat| (seat.player, seat.logged))
    }

    /// How many commands it has dated in all.
    pub(super) fn dated_count(&self) -> u64 {
        self.applied + self.dated.len() as u64
    }

    /// Dates no further command for `tick` or any before it. Returns the last such tick.
    pub(super) fn commit(&mut self, tick: Tick) -> Tick {
        self.promised = self.promised.max(tick);
        self.promised
    }

    #[inline]
    pub(super) fn send(&mut self, link: &mut Link) {
        if !std::mem::take(&mut self.has_unsent) {
            return;
        }
        for dated in self.dated.iter_mut().filter(|dated| !dated.is_sent) {
            let Dated { player, number, asked, bytes, .. } = dated;
            link.send(
                &Request::Command { tick: *asked, player: *player, number: *number, bytes },
                Urgency::Urgent,
            );
            dated.is_sent = true;
        }
    }

    /// Puts a promise behind the commands, for a packet that is leaving anyway. One that has been
    /// sent is repeated only if it `is_awaited`.
    #[inline]
    pub(super) fn promise(&mut self, tick: Tick, is_awaited: bool, link: &mut Link) {
        let tick = tick.max(self.promised);
        let is_due = self.promise_sent < Some(tick) || (is_awaited && link.live_backlog() == 0);
        if !self.has_unsent && !self.seats.is_empty() && is_due {
            (self.promised, self.promise_sent) = (tick, Some(tick));
            link.send(&Request::Promise { tick }, Urgency::Lazy);
        }
    }

    /// Notes an own seat's command in the log. Returns whether it is predicted on that very tick already.
    #[inline]
    pub(super) fn read_back<G: Game>(
        &mut self,
        (tick, player, number, bytes): Numbered<'_>,
        timeline: &mut Timeline<G>,
    ) -> bool {
        let position = self.dated.iter().position(|dated| dated.player == player);
        let position = position.filter(|&position| self.dated[position].number == number);
        let Some(dated) = position.and_then(|position| self.dated.remove(position)) else {
            return false;
        };
        self.applied += 1;
        self.moved += u64::from(dated.asked != tick);
        let was_right = dated.predicted == Some(tick) && dated.bytes == bytes;
        if let Some(predicted) = dated.predicted.filter(|_| !was_right) {
            timeline.remove_command(predicted, player, number);
        }
        self.recycle(dated.bytes);
        was_right
    }

    /// A sealed tick runs only what the log holds. Predictions that the seal has overtaken move to
    /// the present, which keeps them in view and spares them from the next seals.
    #[inline]
    pub(super) fn outrun_seal<G: Game>(&mut self, timeline: &mut Timeline<G>) {
        let oldest = self.dated.front().and_then(|oldest| oldest.predicted);
        if oldest.is_none_or(|oldest| oldest > timeline.sealed()) {
            return;
        }
        let present = timeline.tick().max(timeline.sealed() + 1);
        for dated in &mut self.dated {
            let Some(overtaken) = dated.predicted.filter(|&tick| tick < present) else { break };
            let Dated { player, number, .. } = *dated;
            if let Some(command) = command::decode(&dated.bytes) {
                timeline.remove_command(overtaken, player, number);
                timeline.change_inputs(present).add_command(player, number, command);
            }
            dated.predicted = Some(present);
        }
        self.latest = self.latest.max(present);
    }
}
