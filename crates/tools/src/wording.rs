//! Puts a match's log into words: how each player's match ended, what went wrong, and who won.

use serde::Serialize;
use tickloom::{Ending, MatchResult, Outcome, PlayerId, Presence, Replay, Setup, Tick};
use tickloom_protocol::ReplayLog;
use tickloom_protocol::log::Entry;

/// How a player's match ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Standing {
    Finished,
    Left,
    Evicted,
}

impl Standing {
    /// That of a player who lost the seat by `departure`.
    pub(crate) fn after(departure: Presence) -> Self {
        if matches!(departure, Presence::Evicted(_)) { Self::Evicted } else { Self::Left }
    }

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Finished => "finished",
            Self::Left => "left",
            Self::Evicted => "evicted",
        }
    }
}

/// Something that went wrong for a player, or came right again.
#[derive(Clone, Debug)]
pub(crate) struct Incident {
    pub(crate) tick: Tick,
    pub(crate) player: PlayerId,
    /// Completes "player N …".
    pub(crate) text: String,
}

/// The incidents of a match, in the order of its log.
pub(crate) fn incidents(replay: &Replay) -> impl Iterator<Item = Incident> {
    replay.entries().filter_map(|entry| match entry {
        Entry::Presence { tick, player, presence }
        | Entry::LateDeparture { tick, player, presence } => {
            Some(Incident { tick, player, text: describe_presence(presence)? })
        }
        Entry::Dissent { tick, player } => {
            Some(Incident { tick, player, text: "lost the vote".into() })
        }
        _ => None,
    })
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
