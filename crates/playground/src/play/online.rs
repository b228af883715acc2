//! A room on a real relay.

use std::time::Duration;

use tickloom::check::LinkProfile;
use tickloom::{Client, Tick};
use tickloom_net::{RelayUrl, Session};
use web_time::Instant;

use super::link::Link;
use super::{Room, Side};
use crate::games::Playable;
use crate::invitation::Invitation;
use crate::platform;

/// How long a player who leaves waits for the relay to hear of it.
const GOODBYE_TIME: Duration = Duration::from_millis(1500);

/// A device that draws slowly has few updates, and each must make up for more time.
const TIME_BUDGET: Duration = Duration::from_millis(40);

pub struct Online<G: Playable> {
    session: Session<G>,
    invitation: Invitation,
    relay: RelayUrl,
    left_at: Option<Instant>,
}

impl<G: Playable> Online<G> {
    /// Takes a seat in the room, or the one that this page held before it was reloaded.
    pub fn join(invitation: Invitation) -> Result<Self, String> {
        let (game, url) = (G::default(), invitation.url());
        let relay = url.parse::<RelayUrl>().map_err(|error| error.to_string())?;
        let setup = G::setup(&invitation.terms, platform::luck(), invitation.seconds.is_some());
        let mut rules = G::rules();
        rules.last_tick = invitation.seconds.map(|it| Tick::new(it * game.info().tick_rate()));
        let join = G::join().or_create(setup).rules(rules).time_budget(TIME_BUDGET);
        let session = match platform::recall_seat(&invitation) {
            Some(secret) => Session::rejoin(game, &url, join, secret),
            None => Session::connect(game, &url, join),
        };
        let session = session.map_err(|error| error.to_string())?;
        platform::remember_seat(&invitation, session.secret());
        Ok(Self { session, invitation, relay, left_at: None })
    }
}

impl<G: Playable> Room for Online<G> {
    type Game = G;

    const FIRST_LINK: Link = Link::PERFECT;
    const HAS_DIRECT_LINKS: bool = cfg!(not(target_arch = "wasm32"));

    fn advance(&mut self, _: Duration, mut updated: impl FnMut(Side, &Client<G>)) {
        self.session.update();
        updated(Side::Mine, &self.session);
    }

    fn client(&self) -> &Client<G> {
        &self.session
    }

    fn client_mut(&mut self) -> &mut Client<G> {
        &mut self.session
    }

    fn set_links(&mut self, mine: &LinkProfile, _: &LinkProfile) {
        self.session.shape(mine, platform::luck());
    }

    /// Without a thread for them there are none, which the screen shows.
    #[cfg(not(target_arch = "wasm32"))]
    fn set_direct(&mut self, link: Option<&LinkProfile>) {
        _ = self.session.allow_direct_links(link.is_some());
    }

    fn whereabouts(&self) -> String {
        let transport = self.session.transport().map(|kind| format!(", over {kind}"));
        format!("on {}{}", self.relay, transport.unwrap_or_default())
    }

    fn friends_link(&self) -> Option<String> {
        Some(platform::link_to(&self.invitation.public_url()))
    }

    fn leave(&mut self) -> bool {
        let left_at = self.left_at.get_or_insert_with(|| {
            platform::forget_seat(&self.invitation);
            self.session.quit();
            Instant::now()
        });
        self.session.is_settled() || left_at.elapsed() > GOODBYE_TIME
    }
}
