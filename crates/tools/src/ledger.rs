//! What a match's log says about it and about each seat.

use serde::Serialize;
use tickloom::{Ending, MatchResult, Outcome, PlayerId, Presence, Replay, Setup, Tick};
use tickloom_protocol::log::{Basis, Entry, Verdict};

/// How a player's match ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Standing {
    Finished,
    Left,
    Evicted,
}

impl Standing {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Finished => "finished",
            Self::Left => "left",
            Self::Evicted => "evicted",
        }
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Ledger {
    pub(crate) seats: Vec<Account>,
    /// Those that compared at least two simulations.
    pub(crate) votes_agreed: u64,
    pub(crate) votes_unchecked: u64,
    pub(crate) last_agreed: Option<Agreement>,
    /// What went wrong for whom, in the order of the log.
    pub(crate) incidents: Vec<Incident>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Agreement {
    pub(crate) tick: Tick,
    pub(crate) hash: u64,
    pub(crate) basis: Basis,
}

#[derive(Clone, Debug)]
pub(crate) struct Incident {
    pub(crate) tick: Tick,
    pub(crate) player: PlayerId,
    /// Completes "player N …".
    pub(crate) text: String,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Account {
    pub(crate) has_joined: bool,
    /// How the seat's last holder lost it.
    pub(crate) departure: Option<Presence>,
    /// Those on ticks that the match reached.
    pub(crate) commands: u64,
    pub(crate) command_bytes: u64,
    pub(crate) times_away: u64,
    pub(crate) votes_lost: u64,
}

impl Account {
    pub(crate) fn departure_status(&self) -> Option<Standing> {
        self.departure.map(|presence| match presence {
            Presence::Evicted(_) => Standing::Evicted,
            _ => Standing::Left,
        })
    }

    fn note(&mut self, presence: Presence) {
        match presence {
            Presence::Joined => (self.has_joined, self.departure) = (true, None),
            Presence::Away => self.times_away += 1,
            _ if presence.is_departure() => self.departure = Some(presence),
            _ => {}
        }
    }
}

impl Ledger {
    pub(crate) fn of(replay: &Replay) -> Self {
        let seats = vec![Account::default(); replay.setup().player_count()];
        let mut ledger = Self { seats, ..Self::default() };
        for entry in replay.entries() {
            match entry {
                Entry::Command { tick, player, bytes, .. } if tick <= replay.last_tick() => {
                    let account = &mut ledger.seats[player.index()];
                    account.commands += 1;
                    account.command_bytes += bytes.len() as u64;
                }
                Entry::Presence { tick, player, presence } => {
                    ledger.seats[player.index()].note(presence);
                    let incident = |text| Incident { tick, player, text };
                    ledger.incidents.extend(describe_presence(presence).map(incident));
                }
                Entry::Dissent { tick, player } => {
                    ledger.seats[player.index()].votes_lost += 1;
                    ledger.incidents.push(Incident { tick, player, text: "lost the vote".into() });
                }
                Entry::Verdict { tick, verdict: Verdict::Agreed { hash, basis } } => {
                    ledger.votes_agreed += u64::from(basis != Basis::Alone);
                    ledger.last_agreed = Some(Agreement { tick, hash: hash.0, basis });
                }
                Entry::Verdict { verdict: Verdict::Unchecked, .. } => ledger.votes_unchecked += 1,
                _ => {}
            }
        }
        ledger
    }
}

fn describe_presence(presence: Presence) -> Option<String> {
    Some(match presence {
        Presence::Away => "went silent".into(),
        Presence::Back => "came back".into(),
        Presence::Quit => "quit".into(),
        Presence::TimedOut => "stayed away for too long".into(),
        Presence::Evicted(offence) => format!("was evicted: {offence}"),
        _ => return None,
    })
}

/// A sentence on how a match ended, and who won.
pub(crate) fn describe_result(result: &MatchResult, setup: &Setup) -> String {
    let Some(outcome) = &result.outcome else {
        return match result.ending {
            Ending::Disputed => "The match is disputed: no majority or referee settled a desync.",
            Ending::Abandoned => "The match was abandoned.",
            _ => "Time ran out with no winner.",
        }
        .into();
    };
    let manner = match result.ending {
        Ending::Forfeit => " by forfeit",
        Ending::TimeLimit => " at the time limit",
        _ => "",
    };
    describe_outcome(outcome, setup, manner)
}

fn describe_outcome(outcome: &Outcome, setup: &Setup, manner: &str) -> String {
    let best = setup.players().map(|player| outcome.rank(player)).min();
    let winners = setup.players().filter(|&player| Some(outcome.rank(player)) == best);
    let winners: Vec<_> = winners.map(|player| player.get().to_string()).collect();
    let is_one_team = setup.seats().windows(2).all(|pair| pair[0].team() == pair[1].team());
    match &winners[..] {
        _ if best > Some(1) => format!("Nobody wins{manner}."),
        [winner] => format!("Player {winner} wins{manner}."),
        [others @ .., last] if winners.len() < setup.player_count() => {
            format!("Players {} and {last} win{manner}.", others.join(", "))
        }
        _ if is_one_team => format!("The team wins{manner}."),
        _ => format!("The match is a draw{manner}."),
    }
}

#[cfg(test)]
mod tests {
    use tickloom::Seat;

    use super::*;

    #[test]
    fn shared_win_is_a_draw_only_between_teams() {
        let (rivals, allies) = (Setup::new(1, 2), Setup::from_seats(1, [0, 0].map(Seat::new)));
        let everyone = Outcome::winners(allies.players());
        assert_eq!(describe_outcome(&everyone, &rivals, ""), "The match is a draw.");
        assert_eq!(describe_outcome(&everyone, &allies, ""), "The team wins.");
        assert_eq!(describe_outcome(&Outcome::winners([]), &allies, ""), "Nobody wins.");
    }
}
