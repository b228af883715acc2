//! A room on a real relay.

use std::time::Duration;

use tickloom::check::LinkProfile;
use tickloom::{Client, Failure, Notice, Replay, Status, Tick};
use tickloom_net::{RelayUrl, Session};
use web_time::Instant;

use super::room::{Room, Side};
use crate::games::Playable;
use crate::invitation::Invitation;
use crate::platform;
use crate::screen::Route;

const REMATCH_TIME: Duration = Duration::from_secs(5 * 60);

/// How long a player who leaves waits for the relay to hear of it.
const GOODBYE_TIME: Duration = Duration::from_millis(1500);

/// A device that draws slowly has few updates, and each must make up for more time.
const TIME_BUDGET: Duration = Duration::from_millis(40);

pub struct Online<G: Playable> {
    session: Session<G>,
    invitation: Invitation,
    relay: RelayUrl,
    /// The replay file so far.
    recording: Vec<u8>,
    work: Duration,
    is_remembered: bool,
    left_at: Option<Instant>,
}

impl<G: Playable> Online<G> {
    /// Takes a seat in the room, or the one that this browser has held there.
    pub fn join(invitation: Invitation) -> Result<Self, String> {
        let (game, url) = (G::default(), invitation.url());
        let relay = url.parse::<RelayUrl>().map_err(|error| error.to_string())?;
        let setup = G::setup(&invitation.terms, platform::luck(), invitation.seconds.is_some());
        let mut rules = G::rules();
        let limit = invitation.seconds.map(|it| Tick::new(it * game.info().tick_rate()));
        (rules.last_tick, rules.rematch_time) = (limit.or(rules.last_tick), REMATCH_TIME);
        let join = G::join().or_create(setup).rules(rules).lobby().loading().record();
        let join = if invitation.is_to_existing { join.existing_only() } else { join };
        let join = join.time_budget(TIME_BUDGET);

        let session = match platform::recall_seat(&invitation.room_key()) {
            Some(secret) => Session::rejoin(game, &url, join, secret).map(|mut session| {
                session.keep_trying();
                session
            }),
            None => Session::connect(game, &url, join),
        };
        let session = session.map_err(|error| error.to_string())?;
        platform::show_address(Some(&url));
        let (recording, work, is_remembered, left_at) = Default::default();
        Ok(Self { session, invitation, relay, recording, work, is_remembered, left_at })
    }

    /// Keeps the seat in the browser for as long as it can be resumed.
    fn follow_seat(&mut self) {
        let session = &self.session;
        if matches!(session.status(), Status::Removed(_) | Status::Failed(Failure::Refused(_))) {
            if self.left_at.is_none() {
                self.left_at = Some(Instant::now());
                platform::forget_seat(&self.invitation.room_key(), session.secret());
            }
        } else if let Some(room) = session.room().filter(|_| session.player().is_some())
            && !std::mem::replace(&mut self.is_remembered, true)
        {
            self.invitation.enter(room);
            platform::remember_seat(&self.invitation.room_key(), session.secret());
            platform::show_address(Some(&self.invitation.url()));
        }
    }
}

impl<G: Playable> Room for Online<G> {
    type Game = G;

    const IS_LOCAL: bool = false;

    fn advance(&mut self, _: Duration, mut updated: impl FnMut(Side, &Client<G>)) {
        let began = Instant::now();
        self.session.update();
        self.work += began.elapsed();
        // These games make their whole map in `start`, so they have loaded once there is a state.
        _ = self.session.set_loaded(100);
        if self.session.notices().contains(&Notice::Rematch) {
            self.recording.clear();
        }
        self.recording.extend(self.session.recorded());
        self.follow_seat();
        updated(Side::Mine, &self.session);
    }

    fn client(&self) -> &Client<G> {
        &self.session
    }

    fn client_mut(&mut self) -> &mut Client<G> {
        &mut self.session
    }

    fn work(&self) -> Duration {
        self.work
    }

    fn use_second_thread(&mut self) -> bool {
        self.session.use_second_thread()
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

    fn replay(&self) -> Option<Replay> {
        Replay::from_bytes(&self.recording).ok()
    }

    fn again(&self, _: bool) -> Route {
        Route::Online(self.invitation.clone())
    }

    fn friends_link(&self) -> Option<(String, bool)> {
        let link = self.is_remembered.then(|| platform::link_to(&self.invitation.public_url()))?;
        Some((link, self.invitation.has_token()))
    }

    fn key(&self) -> Option<String> {
        Some(self.invitation.room_key())
    }

    fn leave(&mut self) -> bool {
        platform::show_address(None);
        // A seat that could not be reached is kept, for whenever the link is opened again.
        if matches!(self.session.status(), Status::Failed(_)) {
            return true;
        }
        let left_at = self.left_at.get_or_insert_with(|| {
            platform::forget_seat(&self.invitation.room_key(), self.session.secret());
            self.session.quit();
            Instant::now()
        });
        self.session.is_settled() || left_at.elapsed() > GOODBYE_TIME
    }
}
