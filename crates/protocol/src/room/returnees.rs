//! Tells a host which clients belong in a room, when a newer one may have the same name.

use super::roster::{Member, Standing};
use super::{Pass, Room, Stage};
use crate::wire::{Hello, Secret};
use crate::{PlayerSet, Presence};

/// Those who may come back to a room.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Returnees {
    /// How many rematches came before its match. A player of two rooms belongs in the later one.
    pub round: u32,
    /// Whether its match has a result.
    pub has_ended: bool,
    /// Whether it is sending its last clients away.
    pub is_closing: bool,
    /// The secret, seats and account of each player who still has something to learn or do there.
    unfinished: Vec<(Secret, PlayerSet, Option<String>)>,
    /// Those who come back only to read on in its log.
    readers: Vec<Secret>,
}

impl Returnees {
    /// Whether the room has left its name free for another.
    pub fn is_over(&self) -> bool {
        self.has_ended || self.is_closing
    }

    /// Whether the client that says `hello` and has this `pass` is one of them.
    pub fn include(&self, hello: &Hello, pass: Option<&Pass>) -> bool {
        let is_player = |(secret, seats, subject): &(Secret, PlayerSet, Option<String>)| {
            *secret == hello.secret
                || pass.is_some_and(|it| it.is_for(hello, *seats, subject.as_deref()))
        };
        self.unfinished.iter().any(is_player)
            || (hello.resume.is_some() && self.readers.contains(&hello.secret))
    }
}

impl Room {
    /// Whether its match has a result, or it has given up on one.
    pub fn is_over(&self) -> bool {
        matches!(self.stage, Stage::Ended { .. } | Stage::Closed { .. })
    }

    /// Those who may come back to it, as things stand.
    pub fn returnees(&self) -> Returnees {
        let (round, has_ended) = (self.round, self.result().is_some());
        let is_closing = matches!(self.stage, Stage::Closed { .. });
        let mut returnees = Returnees { round, has_ended, is_closing, ..Returnees::default() };
        if is_closing {
            return returnees;
        }
        returnees.readers.extend(&self.onlookers);
        for (_, member @ Member { secret, seats, profile, .. }) in self.roster.members() {
            match member.standing {
                Standing::Gone(Presence::Quit) => returnees.readers.push(*secret),
                Standing::Gone(_) => returnees.unfinished.push((*secret, PlayerSet::EMPTY, None)),
                _ if !member.done || (self.is_post_game() && !member.has_left) => {
                    returnees.unfinished.push((*secret, *seats, profile.subject.clone()));
                }
                _ => returnees.readers.push(*secret),
            }
        }
        returnees
    }
}
