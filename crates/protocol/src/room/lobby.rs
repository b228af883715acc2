//! What a room knows before its match starts, beside the terms and the members.

use std::collections::VecDeque;
use std::time::Duration;

use super::roster::MemberId;
use crate::wire::Secret;
use crate::{PlayerSet, Setup};

/// The most removed players that are kept out. The oldest is forgotten.
const MAX_BANS: usize = 64;

#[derive(Debug)]
pub(super) struct Lobby {
    /// The setup that the room was created with.
    original: Setup,
    revision: u32,
    /// The member who made the latest change, and the revision since which nobody else has made one.
    author: Option<(MemberId, u32)>,
    /// Since when the terms are final, and the players load.
    pub(super) locked_at: Option<Duration>,
    pub(super) is_quick_match: bool,
    /// The secrets and accounts of those whom the owner has removed.
    bans: VecDeque<(Secret, Option<String>)>,
}

impl Lobby {
    pub(super) fn new(original: Setup) -> Self {
        let bans = VecDeque::new();
        Self { original, revision: 0, author: None, locked_at: None, is_quick_match: false, bans }
    }

    /// The lobby of a rematch.
    pub(super) fn for_next_round(&self) -> Self {
        let (is_quick_match, bans) = (self.is_quick_match, self.bans.clone());
        Self { is_quick_match, bans, ..Self::new(self.original.clone()) }
    }

    /// How often the terms have changed.
    pub(super) fn revision(&self) -> u32 {
        self.revision
    }

    pub(super) fn restore_revision(&mut self, revision: u32) {
        self.revision = revision;
    }

    /// Notes a change of terms, which `author` has asked for.
    pub(super) fn revise(&mut self, author: Option<MemberId>) {
        let earlier = self.author.filter(|&(earlier, _)| Some(earlier) == author);
        self.author = earlier.or(author.map(|author| (author, self.revision)));
        self.revision = self.revision.saturating_add(1);
    }

    /// Whether a member who has seen `revision` knows the present terms. It knows its own changes
    /// without being told, so it can choose a faction and say ready in one go.
    pub(super) fn is_known_to(&self, member: MemberId, revision: u32) -> bool {
        let since = self.author.filter(|&(author, _)| author == member).map(|(_, since)| since);
        (since.unwrap_or(self.revision)..=self.revision).contains(&revision)
    }

    /// `setup` without the loadouts that a player has left in `seats`.
    pub(super) fn vacate(&self, setup: Setup, seats: PlayerSet) -> Setup {
        seats.iter().fold(setup, |setup, player| {
            let loadout = self.original.seats()[player.index()].loadout();
            setup.with_seat(player, |seat| seat.with_loadout(loadout))
        })
    }

    pub(super) fn ban(&mut self, secret: Secret, subject: Option<String>) {
        if self.bans.len() == MAX_BANS {
            self.bans.pop_front();
        }
        self.bans.push_back((secret, subject));
    }

    pub(super) fn bans(&self) -> impl Iterator<Item = &(Secret, Option<String>)> {
        self.bans.iter()
    }

    pub(super) fn is_banned(&self, secret: Secret, subject: &Option<String>) -> bool {
        self.bans().any(|ban| ban.0 == secret || (subject.is_some() && ban.1 == *subject))
    }
}
