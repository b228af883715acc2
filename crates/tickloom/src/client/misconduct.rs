//! What virtual matches need of a client: to seat it, to watch it, and to make a cheat of it.

use tickloom_protocol::link::Urgency;
use tickloom_protocol::wire::{DirectPart, Request, Upload};

use super::{Client, Join, uploads};
use crate::timeline::Timeline;
use crate::{Game, PlayerSet, Tick};

impl Join {
    /// Has the client put its votes off as it would for a big state, however small that is.
    pub(crate) fn with_a_big_state(mut self) -> Self {
        self.options.big_state_bytes = 0;
        self
    }

    /// Keeps the client's votes for [`Client::take_diverted_votes`], and sends none.
    pub(crate) fn divert_votes(mut self) -> Self {
        self.options.diverts_votes = true;
        self
    }
}

impl<G: Game> Client<G> {
    pub(crate) fn take_diverted_votes(&mut self) -> Vec<Request<'static>> {
        let diverted = self.play.as_mut().and_then(|play| play.agreement.diverted.as_mut());
        diverted.map(std::mem::take).unwrap_or_default()
    }

    /// Sends anything at all, if there is a connection.
    pub(crate) fn send_raw(&mut self, request: &Request<'_>) {
        if let Some(link) = self.connection.room_link() {
            link.send(request, Urgency::Urgent);
        }
    }

    /// Whether the relay has asked for the agreed state since the last call. From the first call on,
    /// the client does not answer that.
    pub(crate) fn take_diverted_ask(&mut self) -> bool {
        self.uploads.diverted.replace(Vec::new()).is_some_and(|asks| !asks.is_empty())
    }

    /// Uploads anything at all, if there is a connection.
    pub(crate) fn upload_raw(&mut self, upload: &Upload<'_>) {
        if let Some(link) = self.connection.room_link() {
            link.send_bulk(uploads::frame(upload));
        }
    }

    /// Has the client change what it says on direct links.
    pub(crate) fn lie_directly(&mut self, lie: fn(&mut DirectPart<'_>)) {
        self.direct.lie = Some(lie);
    }

    pub(crate) fn agreed_tick(&self) -> Tick {
        self.play.as_ref().map_or(Tick::ZERO, |play| play.agreement.agreed().0)
    }

    /// Tells the client its seats ahead of the welcome, which is on its way.
    pub(crate) fn expect_seats(&mut self, seats: PlayerSet) {
        self.players = seats;
    }

    pub(crate) fn timeline(&self) -> Option<&Timeline<G>> {
        self.play.as_ref().map(|play| &play.timeline)
    }

    /// Whether the relay has acknowledged this client's final ballot.
    pub(crate) fn has_reported_end(&self) -> bool {
        let is_delivered = self.connection.link().is_some_and(|link| link.live_backlog() == 0);
        let has_cast = |play: &super::Play<G>| play.agreement.has_cast_final(play.last_tick());
        self.connection.is_welcomed && is_delivered && self.play.as_ref().is_some_and(has_cast)
    }
}
