//! Picks the tickets that fill a match exactly, and keeps each party on one team.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use tickloom_protocol::wire::Party;
use tickloom_protocol::{PlayerSet, Setup};

use super::Ticket;

/// The seats that a match waits for, by team. The largest team comes first.
pub(super) struct Teams(Vec<PlayerSet>);

/// Tickets that stay together, by their places in the queue: a whole party, or one player.
type Group = Vec<usize>;

impl Teams {
    pub(super) fn of(setup: &Setup) -> Self {
        let mut teams = BTreeMap::<u8, PlayerSet>::new();
        for seat in setup.required_players() {
            teams.entry(setup.seats()[seat.index()].team()).or_default().insert(seat);
        }
        let mut teams: Vec<_> = teams.into_values().collect();
        teams.sort_by_key(|team| Reverse(team.len()));
        Self(teams)
    }

    fn size(&self) -> usize {
        self.0.iter().map(|team| team.len()).sum()
    }

    /// Refuses a ticket that could never be matched.
    pub(super) fn check(&self, seats: usize, party: Option<&Party>) -> Result<(), String> {
        let (size, largest) = (self.size(), self.0.first().map_or(0, |team| team.len()));
        match party {
            _ if seats > size => Err(format!("{seats} seats were asked for in a match of {size}")),
            Some(party) if usize::from(party.size) > largest => Err(format!(
                "a party of {} fits no team: the largest has {largest} of the seats",
                party.size
            )),
            Some(party) => party.validate_for(seats).map_err(|cause| cause.to_string()),
            None => Ok(()),
        }
    }

    /// Takes the tickets for one match out of a queue, if there are enough, favouring the oldest.
    /// Where a party is among them, their passes name their seats.
    pub(super) fn take_lineup(&self, queue: &mut Vec<Ticket>) -> Option<Vec<Ticket>> {
        let solos = || (0..queue.len()).filter(|&it| queue[it].party.is_none()).map(|it| vec![it]);
        let parties = whole_parties(queue);
        // A party is the harder to place, so it is tried first.
        let by_team = (!parties.is_empty())
            .then(|| self.fill_teams(queue, parties.into_iter().chain(solos()).collect()));
        let mut chosen = by_team.flatten().or_else(|| {
            let places = take_exactly(queue, &mut solos().collect(), self.size())?;
            Some(places.into_iter().map(|place| (place, None)).collect())
        })?;

        chosen.sort_by_key(|&(place, _)| Reverse(place));
        let take = |(place, seats)| {
            let mut ticket = queue.remove(place);
            ticket.pass.seats = seats;
            ticket
        };
        let mut lineup: Vec<_> = chosen.into_iter().map(take).collect();
        lineup.reverse();
        // The room gives each what it would like if that is still free.
        lineup.sort_by_key(|ticket| ticket.wished.is_empty());
        Some(lineup)
    }

    fn fill_teams(
        &self,
        queue: &[Ticket],
        mut groups: Vec<Group>,
    ) -> Option<Vec<(usize, Option<PlayerSet>)>> {
        let mut chosen = Vec::new();
        for &team in &self.0 {
            let (mut places, mut free) = (take_exactly(queue, &mut groups, team.len())?, team);
            places.sort_by_key(|&place| queue[place].wished.intersection(team).is_empty());
            for place in places {
                let Ticket { seats, wished, .. } = queue[place];
                let choices =
                    free.intersection(wished).iter().chain(free.difference(wished).iter());
                let own = choices.take(seats).collect();
                free = free.difference(own);
                chosen.push((place, Some(own)));
            }
        }
        Some(chosen)
    }
}

/// The parties whose members have all come, oldest first.
fn whole_parties(queue: &[Ticket]) -> Vec<Group> {
    let mut members = BTreeMap::<_, Vec<Group>>::new();
    for (place, ticket) in queue.iter().enumerate() {
        if let Some(Party { code, size }) = &ticket.party {
            members.entry((code, usize::from(*size))).or_default().push(vec![place]);
        }
    }
    let whole =
        members.into_iter().filter_map(|((_, size), mut it)| take_exactly(queue, &mut it, size));
    let mut parties: Vec<_> = whole.collect();
    parties.sort();
    parties
}

/// Takes out groups that have `seats` seats together, if any do, favouring the earliest.
fn take_exactly(queue: &[Ticket], groups: &mut Vec<Group>, seats: usize) -> Option<Group> {
    let size_of = |group: &Group| group.iter().map(|&place| queue[place].seats).sum::<usize>();
    // For each number of seats, the group with which some choice first reaches it.
    let mut reached_by: Vec<Option<usize>> = vec![None; seats + 1];
    for (index, size) in groups.iter().map(size_of).enumerate() {
        for sum in (size..=seats).rev() {
            if sum == size || reached_by[sum - size].is_some() {
                reached_by[sum].get_or_insert(index);
            }
        }
        if reached_by[seats].is_some() {
            break;
        }
    }
    let (mut places, mut missing) = (Vec::new(), seats);
    while missing > 0 {
        let group = groups.remove(reached_by[missing]?);
        missing -= size_of(&group);
        places.splice(..0, group);
    }
    Some(places)
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use tickloom_protocol::wire::Secret;
    use tickloom_protocol::{ConnectionId, Pass, Seat};

    use super::*;

    fn ticket(id: u64, seats: usize, party: Option<Party>) -> Ticket {
        let (id, secret, pass) = (ConnectionId(id), Secret::from_bytes([0; 16]), Pass::default());
        Ticket { id, secret, seats, wished: PlayerSet::EMPTY, party, pass, since: Duration::ZERO }
    }

    fn group_of(size: u8, seats: &[usize]) -> Option<Vec<u64>> {
        let mut queue = (0..).zip(seats).map(|(id, &seats)| ticket(id, seats, None)).collect();
        let lineup = Teams::of(&Setup::new(0, size)).take_lineup(&mut queue)?;
        Some(lineup.iter().map(|ticket| ticket.id.0).collect())
    }

    /// Each player is its party's letter and size, or a dot. Returns the letter in each seat.
    fn seating_of(teams: &[u8], players: &str) -> Option<String> {
        let players: Vec<_> = players.split(' ').collect();
        let party =
            |text: &str| Some(Party { code: text[..1].into(), size: text[1..].parse().ok()? });
        let mut queue = (0..).zip(&players).map(|(id, text)| ticket(id, 1, party(text))).collect();
        let setup = Setup::from_seats(0, teams.iter().map(|&team| Seat::new(team)));
        let mut lineup = Teams::of(&setup).take_lineup(&mut queue)?;
        lineup.sort_by_key(|ticket| ticket.pass.seats.and_then(PlayerSet::first));
        Some(lineup.iter().map(|ticket| &players[ticket.id.0 as usize][..1]).collect())
    }

    #[test]
    fn machines_fill_a_match_exactly_and_the_oldest_go_first() {
        assert_eq!(group_of(2, &[1, 1, 1]), Some(vec![0, 1]));
        assert_eq!(group_of(4, &[1, 2, 2]), Some(vec![1, 2]));
        assert_eq!(group_of(4, &[3, 2, 1, 2]), Some(vec![0, 2]));
        assert_eq!(group_of(4, &[3, 2]), None);
    }

    #[test]
    fn party_lands_on_one_team_once_it_is_whole() {
        assert_eq!(seating_of(&[0, 1, 0, 1], "a2 b2 b2 a2").unwrap(), "abab");
        assert_eq!(seating_of(&[0, 0, 1, 1], ". a2 . a2").unwrap(), "aa..");
        assert_eq!(seating_of(&[0, 0, 0, 1, 1, 1], "a2 . b2 . a2 b2").unwrap(), "aa.bb.");
        assert_eq!(seating_of(&[0, 1, 1], ". a2 a2").unwrap(), ".aa");
        assert_eq!(seating_of(&[0, 0, 1, 1], "a2 . . ."), None);
        assert_eq!(seating_of(&[0, 0, 1, 1], "a2 . . . .").unwrap(), "....");
        assert_eq!(seating_of(&[0, 0, 0, 1, 1, 1], "a2 a2 b2 b2 c2 c2"), None);
    }
}
