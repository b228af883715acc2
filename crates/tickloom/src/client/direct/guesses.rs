//! Other players' commands that are predicted on their word, until the log confirms or refutes them.

use std::collections::VecDeque;

use crate::game::command;
use crate::timeline::Timeline;
use crate::{Game, PlayerId, PlayerSet, Tick, limits};

/// The most guesses for one seat. Its further commands wait for the log.
const MAX_GUESSES: usize = 64;

/// A command as the log has it: its tick, seat, number and bytes.
pub(in crate::client) type Numbered<'a> = (Tick, PlayerId, u32, &'a [u8]);

#[derive(Default)]
struct Seat {
    /// How many of its commands the log has shown. A client that joins late learns that from the first.
    logged: u32,
    /// The commands that follow those, in order.
    guesses: VecDeque<(Tick, Vec<u8>)>,
    /// It has said that no further command is for this tick or an earlier one.
    promised: Tick,
}

/// A sealed tick runs only what the log holds, so no guess outlasts the seal of its tick.
pub(in crate::client) struct Guesses {
    seats: Vec<Seat>,
    /// The seats that have a guess or a promise.
    guessed: PlayerSet,
    /// The seats that the log has refuted, until the client has taken note.
    pub(super) refuted: PlayerSet,
}

impl Guesses {
    pub(in crate::client) fn new(seats: usize) -> Self {
        let seats = std::iter::repeat_with(Seat::default).take(seats).collect();
        Self { seats, guessed: PlayerSet::EMPTY, refuted: PlayerSet::EMPTY }
    }

    /// How many of a seat's commands are known, from the log or by a guess.
    pub(super) fn count_of(&self, player: PlayerId) -> u32 {
        let count = |seat: &Seat| seat.logged.saturating_add(seat.guesses.len() as u32);
        self.seats.get(player.index()).map_or(0, count)
    }

    /// The last tick for which all of `players` have said that their commands are known.
    pub(in crate::client) fn promised(&self, players: PlayerSet) -> Tick {
        let promise =
            |player: PlayerId| self.seats.get(player.index()).map_or(Tick::ZERO, |it| it.promised);
        players.iter().map(promise).min().unwrap_or(Tick::ZERO)
    }

    /// A promise counts only if the commands before it are known.
    pub(super) fn handle_promise(&mut self, player: PlayerId, count: u32, tick: Tick) {
        let is_complete = self.count_of(player) >= count;
        if let Some(seat) = self.seats.get_mut(player.index()).filter(|_| is_complete) {
            seat.promised = seat.promised.max(tick);
            self.guessed.insert(player);
        }
    }

    /// Predicts a seat's next command, on a tick that is open. Returns `false` for any other.
    pub(in crate::client) fn add<G: Game>(
        &mut self,
        (tick, player, number, bytes): Numbered<'_>,
        timeline: &mut Timeline<G>,
    ) -> bool {
        let is_next = number == self.count_of(player) && number < u32::MAX;
        let Some(seat) = self.seats.get_mut(player.index()).filter(|_| is_next) else {
            return false;
        };
        let is_in_order = seat.guesses.back().is_none_or(|&(last, _)| last <= tick);
        let is_small = bytes.len() <= limits::DIRECT_COMMAND_BYTES;
        if !is_in_order || !is_small || seat.guesses.len() == MAX_GUESSES {
            return false;
        }
        if let Some(command) = command::decode(bytes) {
            timeline.change_inputs(tick).add_command(player, number, command);
        }
        seat.guesses.push_back((tick, bytes.to_vec()));
        self.guessed.insert(player);
        true
    }

    /// Notes another's command in the log. Returns whether it is predicted on that very tick already.
    #[inline]
    pub(in crate::client) fn read_back<G: Game>(
        &mut self,
        (tick, player, number, bytes): Numbered<'_>,
        timeline: &mut Timeline<G>,
    ) -> bool {
        let seat = &mut self.seats[player.index()];
        let is_same = |guess: &mut (Tick, Vec<u8>)| guess.0 == tick && guess.1 == bytes;
        let was_right = seat.logged == number && seat.guesses.pop_front_if(is_same).is_some();
        if !was_right && (!seat.guesses.is_empty() || tick <= seat.promised) {
            self.refute(player, timeline);
        }
        self.seats[player.index()].logged = number.saturating_add(1);
        was_right
    }

    /// Takes back the guesses that the seal has overtaken.
    #[inline]
    pub(in crate::client) fn follow_seal<G: Game>(&mut self, timeline: &mut Timeline<G>) {
        for player in self.guessed.iter() {
            let oldest = self.seats[player.index()].guesses.front();
            if oldest.is_some_and(|&(tick, _)| tick <= timeline.sealed()) {
                self.refute(player, timeline);
            }
        }
    }

    /// Whatever follows a false guess is in doubt too.
    fn refute<G: Game>(&mut self, player: PlayerId, timeline: &mut Timeline<G>) {
        let seat = &mut self.seats[player.index()];
        for ((tick, _), number) in seat.guesses.drain(..).zip(seat.logged..) {
            timeline.remove_command(tick, player, number);
        }
        seat.promised = Tick::ZERO;
        self.guessed.remove(player);
        self.refuted.insert(player);
    }
}
