//! Chooses the seats for a player who is new to a room.

use super::{Pass, Room};
use crate::wire::Hello;
use crate::{PlayerId, PlayerSet, Refusal, RefusalReason, SeatKind};

impl Room {
    /// `count` seats: those of its pass, or else those that it asks for, then those that it had in a
    /// saved match, then the lowest that are free.
    pub(super) fn choose_seats(
        &self,
        hello: &Hello,
        pass: &Pass,
        name: &str,
        count: usize,
    ) -> Result<PlayerSet, Refusal> {
        let (free, wished) = (self.free_seats(), hello.wishes.0.seats);
        // The players of a quick match cannot know what the others have asked for.
        let named =
            pass.seats.or(Some(wished).filter(|it| !it.is_empty() && !self.lobby.is_quick_match));
        if let Some(seats) = named.filter(|it| it.is_empty() || !it.difference(free).is_empty()) {
            return Err(Refusal::new(RefusalReason::SeatTaken, self.why_not_free(seats, free)));
        }
        if let Some(seats) = pass.seats {
            return Ok(seats);
        }

        let [by_name, by_save] = self.former_seats(hello, name);
        let (awaited, to_drop_into) =
            (self.header.awaited_seats(), self.header.setup.seats_of_kind(SeatKind::DropIn));
        let mut seats = PlayerSet::EMPTY;
        for choice in [wished, by_name, by_save, awaited, to_drop_into] {
            let more = choice.intersection(free).difference(seats).iter();
            seats = seats.union(more.take(count - seats.len()).collect());
        }
        if seats.len() < count {
            let detail = match seats.len() {
                0 => {
                    "every seat is taken; a player who had one gets it back with its secret".into()
                }
                free => format!("{count} seats were asked for, and the room has only {free} free"),
            };
            return Err(Refusal::new(RefusalReason::RoomFull, detail));
        }
        Ok(seats)
    }

    fn why_not_free(&self, seats: PlayerSet, free: PlayerSet) -> String {
        let count = self.header.setup.player_count();
        match seats.iter().find(|seat| seat.index() >= count) {
            Some(seat) => format!("there is no seat {seat}: they are numbered 0 to {}", count - 1),
            None => format!("seats {seats:?} are not all free; {free:?} are"),
        }
    }

    fn free_seats(&self) -> PlayerSet {
        let setup = &self.header.setup;
        let required =
            setup.seats_of_kind(SeatKind::Required).iter().filter(|_| self.is_in_lobby());
        let is_ready = |&seat: &PlayerId| self.sequencer.is_ready_for_newcomer(seat);
        let open = setup.seats_of_kind(SeatKind::DropIn).difference(self.voting.defeats().agreed);
        let seats: PlayerSet = required.chain(open.iter().filter(is_ready)).collect();
        seats.difference(self.roster.held_seats())
    }

    /// The seats that a saved match has for this name, and those of whoever made the save that the
    /// client brings. The name comes first, since friends may have passed one file round.
    fn former_seats(&self, hello: &Hello, name: &str) -> [PlayerSet; 2] {
        let Some(saved) = &self.header.saved else { return Default::default() };
        let named = self.header.setup.players().zip(&saved.names);
        let by_name = named.filter(|(_, it)| *it == name && !name.is_empty()).map(|(seat, _)| seat);
        let brought = hello.proposal.as_ref().and_then(|header| header.saved.as_ref());
        [by_name.collect(), brought.map_or(PlayerSet::EMPTY, |saved| saved.saver)]
    }
}
