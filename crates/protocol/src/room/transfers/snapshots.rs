//! Fetches an agreed state from one client, the donor, for another that joins late or must heal.
//!
//! Pieces are passed on as they arrive, and count once the whole has matched the agreed hash. So a
//! donor that lies only costs time, and a second donor races one that takes long.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use super::PeerStatus;
use super::donation::Donation;
use super::request::Request;
use super::snapshot::{Label, Snapshot};
use super::transfer::Transfer;
use super::upload::{Answer, Ask, Sender, UPLOAD_TIME, Upload};
use crate::pieces::Mark;
use crate::room::roster::MemberId;
use crate::wire::Wanted;
use crate::{ConnectionId, Throttle, Tick};

/// How long a donor uploads alone. The wait for each further one is twice as long.
const DONOR_PATIENCE: Duration = Duration::from_secs(20);
/// The most donors that upload at once.
const MAX_DONORS: usize = 4;
/// No further donor is asked for a request on which none has sent anything for this long.
const REQUEST_PATIENCE: Duration = Duration::from_secs(60);

#[derive(Debug, Default)]
pub(in crate::room) struct Snapshots {
    /// At most one for each connection.
    requests: Vec<Request>,
    newest: Option<Arc<Snapshot>>,
    /// Oldest first. They go on without a request, since its client may be reconnecting.
    donations: Vec<Donation>,
    /// When a donor last sent anything.
    moved_at: Duration,
    /// The donors that have been asked for the present requests. They are kept by member, so that
    /// reconnecting does not earn another turn. `None` is the referee.
    tried: Vec<Option<MemberId>>,
    /// The state and the piece from which each member has last gone on, since the newest came.
    resumed: BTreeMap<MemberId, (Tick, u32)>,
    fetches: Throttle,
}

impl Snapshots {
    /// Uploads cost their donors, so a room starts one per this long, after a burst. One connection
    /// may ask no more often.
    pub(in crate::room) const GAP: Duration = Duration::from_secs(5);
    pub(in crate::room) const BURST: u32 = 6;

    /// Notes that a connection wants a state of `at_least` or later, unless it waits for one already.
    /// It has come as far as `sent` with one.
    pub(in crate::room) fn request(
        &mut self,
        now: Duration,
        from: ConnectionId,
        at_least: Tick,
        sent: Mark,
    ) {
        if !self.is_awaited_by(from) {
            let reserved = self.resumable(sent).filter(|it| it.label.tick >= at_least).cloned();
            self.requests.push(Request { from, at_least, since: now, sent, reserved });
        }
    }

    fn resumable(&self, mark: Mark) -> Option<&Arc<Snapshot>> {
        let reserved = self.requests.iter().filter_map(|request| request.reserved.as_ref());
        self.newest.iter().chain(reserved).find(|snapshot| snapshot.pieces.begin_with(mark))
    }

    /// The tick of the state that a download can go on with from `mark`.
    pub(in crate::room) fn resumable_tick(&self, mark: Mark) -> Option<Tick> {
        let arriving = || self.donations.iter().find(|it| it.pieces.begin_with(mark))?.label;
        self.resumable(mark).map(|it| it.label).or_else(arriving).map(|label| label.tick)
    }

    /// Notes that a member goes on from `mark`. Returns whether it has come further with the same
    /// state than when it last did.
    pub(in crate::room) fn note_resume(&mut self, member: MemberId, mark: Mark) -> bool {
        let Some(tick) = self.resumable_tick(mark) else { return false };
        let last = self.resumed.insert(member, (tick, mark.pieces));
        last.is_some_and(|(last_tick, pieces)| last_tick == tick && pieces < mark.pieces)
    }

    pub(in crate::room) fn is_awaited_by(&self, id: ConnectionId) -> bool {
        self.requests.iter().any(|request| request.from == id)
    }

    pub(in crate::room) fn is_idle(&self) -> bool {
        self.requests.is_empty() && self.donations.is_empty()
    }

    /// Takes what a donor has sent. `label` says which agreed state some bytes claim to begin.
    pub(in crate::room) fn receive(
        &mut self,
        from: ConnectionId,
        answer: Answer<'_>,
        label: impl FnOnce(&[u8]) -> Option<Label>,
    ) {
        let mut donations = self.donations.iter_mut();
        let donation = donations.find(|it| it.upload.connection() == from && !it.is_over);
        let asked = donation.as_ref().map(|it| (it.upload.member, it.at_least));
        let snapshot = match answer {
            Answer::Piece(piece) => donation.and_then(|it| it.receive(piece, label)),
            // It counts even if its donor has been given up.
            Answer::Whole(state) => {
                donation.into_iter().for_each(|donation| donation.is_over = true);
                state.and_then(|state| Snapshot::from_whole(label(state)?, state))
            }
        };
        let Some(snapshot) = snapshot.map(Arc::new) else { return };
        let tick = snapshot.label.tick;
        if let Some((donor, _)) = asked.filter(|(_, at_least)| *at_least <= tick) {
            self.tried.retain(|tried| *tried != donor);
        }
        self.donations.iter_mut().for_each(|other| other.is_over |= other.at_least <= tick);
        for request in self.requests.iter_mut().filter(|request| request.at_least <= tick) {
            request.reserved.get_or_insert_with(|| snapshot.clone());
        }
        if self.newest.as_ref().is_none_or(|newest| newest.label.tick < tick) {
            self.newest = Some(snapshot);
            self.resumed.clear();
        }
    }

    /// What should happen now, with these connections open, and states of up to `max_bytes`.
    pub(in crate::room) fn poll(
        &mut self,
        now: Duration,
        peers: &[PeerStatus],
        max_bytes: usize,
    ) -> Vec<Transfer> {
        let mut transfers = Vec::new();
        self.watch_donors(now, peers, &mut transfers);
        self.requests.retain_mut(|request| {
            let Some(peer) = peers.iter().find(|it| it.id == request.from) else { return false };
            if request.reserved.is_none() {
                request.reserved =
                    self.newest.clone().filter(|it| it.label.tick >= request.at_least);
            }
            !request.serve(peer, &self.donations, &mut transfers)
        });
        self.ask_next_donor(now, peers, max_bytes, &mut transfers);
        transfers
    }

    fn watch_donors(&mut self, now: Duration, peers: &[PeerStatus], out: &mut Vec<Transfer>) {
        self.donations.retain_mut(|donation| {
            let sender = donation.upload.watch(now, peers);
            let (connection, began) = (donation.upload.connection(), donation.upload.began);
            if donation.upload.moved_at > began {
                self.moved_at = self.moved_at.max(donation.upload.moved_at);
            }
            let goes_on = match sender {
                _ if donation.is_over => false,
                Sender::Connected(peer) => !donation.has_failed(now, peer.frame_share),
                // Nothing would be lost, or it has restarted and needs a state itself.
                _ if donation.pieces.is_empty() => false,
                _ if self.requests.iter().any(|request| request.from == connection) => false,
                _ => !donation.has_failed(now, 0.0),
            };
            match sender {
                _ if !goes_on => out.push(Transfer::Stop(connection)),
                Sender::Reconnected(ask) => out.push(Transfer::Ask(ask)),
                Sender::Connected(_) | Sender::Absent => {}
            }
            goes_on
        });
    }

    /// Asks a donor if one is needed, or denies the requests if none is left.
    fn ask_next_donor(
        &mut self,
        now: Duration,
        peers: &[PeerStatus],
        max_bytes: usize,
        out: &mut Vec<Transfer>,
    ) {
        let unmet = self.requests.iter().filter(|request| request.reserved.is_none());
        let at_least = unmet.clone().map(|request| request.at_least).min();
        let Some((at_least, since)) = at_least.zip(unmet.map(|request| request.since).min()) else {
            return self.tried.clear();
        };
        if !self.needs_donor(now, at_least) {
            return;
        }
        let deadline = (since.max(self.moved_at) + REQUEST_PATIENCE).min(since + UPLOAD_TIME);
        match self.find_donor(at_least, peers).filter(|_| now < deadline) {
            Some(donor) if self.fetches.try_charge(now, Self::GAP, Self::BURST) => {
                let (to, wanted, after) = (donor.id, Wanted::Agreed, Mark::default());
                let ask = Ask { to, wanted, max_bytes, cast: None, after };
                self.tried.push(donor.member);
                self.donations.push(Donation::new(Upload::new(now, ask, donor), at_least));
                out.push(Transfer::Ask(ask));
            }
            None if self.donations.is_empty() => {
                self.tried.clear();
                let is_free = |id| peers.iter().any(|peer| peer.id == id && !peer.is_busy);
                let denied =
                    self.requests.extract_if(.., |it| it.reserved.is_none() && is_free(it.from));
                out.extend(denied.map(|request| Transfer::Deny(request.from)));
            }
            Some(_) | None => {}
        }
    }

    fn needs_donor(&self, now: Duration, at_least: Tick) -> bool {
        let Some(latest) = self.donations.last() else { return true };
        let patience = DONOR_PATIENCE * (1 << (self.donations.len() - 1));
        let is_moving = self.donations.iter().any(|it| it.is_promising(now, at_least));
        self.donations.len() < MAX_DONORS && (!is_moving || now >= latest.upload.began + patience)
    }

    /// The untried client with the shortest round trip, among those likely to have a good state.
    fn find_donor<'a>(&self, at_least: Tick, peers: &'a [PeerStatus]) -> Option<&'a PeerStatus> {
        let offers = peers.iter().filter_map(|peer| Some((peer, peer.offer?)));
        let usable = offers.filter(|(peer, offer)| {
            let is_free = !self.is_awaited_by(peer.id) && !self.tried.contains(&peer.member);
            let is_asked = self.donations.iter().any(|it| it.upload.connection() == peer.id);
            is_free && !is_asked && offer.tick >= at_least
        });
        usable.min_by_key(|(_, offer)| offer.round_trip).map(|(peer, _)| peer)
    }
}
