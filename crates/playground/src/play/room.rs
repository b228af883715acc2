//! What the screen needs of a room, whether that is in this process or on a relay.

use std::time::Duration;

use tickloom::check::LinkProfile;
use tickloom::{Client, Mode, Replay};

use crate::games::Playable;
use crate::screen::Route;

/// Whose client an update was.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Side {
    Mine,
    Opponent,
}

/// Where a match is held.
pub trait Room {
    type Game: Playable;

    /// Whether the room and all other players are in this process.
    const IS_LOCAL: bool;

    /// Lets time pass, and calls `updated` after each update of a client that is on the screen.
    fn advance(&mut self, elapsed: Duration, updated: impl FnMut(Side, &Client<Self::Game>));

    fn client(&self) -> &Client<Self::Game>;

    fn client_mut(&mut self) -> &mut Client<Self::Game>;

    fn is_lockstep(&self) -> bool {
        self.client().rules().is_some_and(|rules| rules.mode != Mode::Rollback)
    }

    /// The real time that this player's updates have taken so far.
    fn work(&self) -> Duration;

    /// Gives this player a second thread. Returns whether there is one to be had.
    fn use_second_thread(&mut self) -> bool;

    /// Sets this player's link, and the others' if they are in reach.
    fn set_links(&mut self, mine: &LinkProfile, others: &LinkProfile);

    /// Allows direct links, or ends them. One that is in reach gets this profile.
    fn set_direct(&mut self, _link: Option<&LinkProfile>) {}

    /// A few words on where the room is.
    fn whereabouts(&self) -> String;

    fn replay(&self) -> Option<Replay>;

    /// The way to a new match like this one, or back to this one after a failure.
    fn again(&self, is_lockstep: bool) -> Route;

    /// An opponent's client, if it runs in this process.
    fn opponent(&self) -> Option<&Client<Self::Game>> {
        None
    }

    /// The link that brings a friend here, and whether the friend needs a token as well.
    fn friends_link(&self) -> Option<(String, bool)> {
        None
    }

    /// The key under which the browser keeps seats in this room.
    fn key(&self) -> Option<String> {
        None
    }

    /// Gives up the seat, and returns whether that is done. Until it is, keep advancing and asking.
    fn leave(&mut self) -> bool {
        true
    }
}
