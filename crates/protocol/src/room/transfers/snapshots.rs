//! Fetches an agreed state from one client, the donor, for another that joins late or must heal.
//!
//! Each upload is checked against the agreed hash, so a donor that lies only costs the time to ask
//! the next.

use std::sync::Arc;
use std::time::Duration;

use crate::codec::Framed;
use crate::log::StateHash;
use crate::room::roster::MemberId;
use crate::room::sequencer::Sequencer;
use crate::room::voting::Agreements;
use crate::wire::Download;
use crate::{ConnectionId, Throttle, Tick};

/// How long a donor may send nothing.
const DONOR_STALL: Duration = Duration::from_secs(4);
/// How long a donor may take in all.
const DONOR_PATIENCE: Duration = Duration::from_secs(40);
/// No further donor is asked for a request that is this old.
const REQUEST_PATIENCE: Duration = Duration::from_secs(60);

/// An agreed state, ready to send.
#[derive(Debug)]
pub(in crate::room) struct Snapshot {
    pub(in crate::room) tick: Tick,
    /// Where its reader starts in the log.
    pub(in crate::room) offset: usize,
    pub(in crate::room) frame: Arc<[u8]>,
}

impl Snapshot {
    /// Makes one of an encoded state, if that is a state that a vote agreed on.
    pub(in crate::room) fn verify(
        state: &[u8],
        agreed: &Agreements,
        sequencer: &Sequencer,
    ) -> Option<Self> {
        // The canonical encoding starts with its tick.
        let tick = Tick::new(u32::from_le_bytes(*state.first_chunk()?));
        let hash = agreed.on_tick(tick)?.hash;
        (StateHash::of(state) == hash).then(|| {
            let (offset, mut frame) = (sequencer.log().resume_offset(tick), Vec::new());
            let defeated = sequencer.eliminations().defeated_by(tick);
            Download::Snapshot { tick, hash, offset: offset as u64, state, defeated }
                .put_frame(&mut frame);
            Self { tick, offset, frame: frame.into() }
        })
    }
}

/// What the transfers need to know about an open connection.
#[derive(Clone, Copy, Debug)]
pub(in crate::room) struct PeerStatus {
    pub(in crate::room) id: ConnectionId,
    /// The last tick that it may know anything about.
    pub(in crate::room) visible: Tick,
    /// Something large is still waiting to be sent to it.
    pub(in crate::room) is_busy: bool,
    /// The bulk bytes that have come from it.
    pub(in crate::room) uploaded: u64,
    pub(in crate::room) offer: Option<Offer>,
}

/// Says that a connection could upload a state now.
#[derive(Clone, Copy, Debug)]
pub(in crate::room) struct Offer {
    /// `None` is the referee.
    pub(in crate::room) member: Option<MemberId>,
    /// The newest agreed state that it is likely to hold.
    pub(in crate::room) tick: Tick,
    pub(in crate::room) round_trip: Duration,
}

/// One thing for the room to do.
#[derive(Debug)]
pub(in crate::room) enum Transfer {
    /// Ask this connection for its newest agreed state.
    Fetch(ConnectionId),
    Send(ConnectionId, Arc<Snapshot>),
    /// Tell this connection that nobody has a good state.
    Deny(ConnectionId),
}

#[derive(Debug)]
struct Request {
    from: ConnectionId,
    at_least: Tick,
    since: Duration,
    /// The state that it will get, once that is old enough for it to see.
    reserved: Option<Arc<Snapshot>>,
}

#[derive(Debug)]
struct Upload {
    donor: ConnectionId,
    began: Duration,
    progress: u64,
    progressed_at: Duration,
}

#[derive(Debug, Default)]
pub(in crate::room) struct Snapshots {
    /// At most one for each connection.
    requests: Vec<Request>,
    newest: Option<Arc<Snapshot>>,
    upload: Option<Upload>,
    /// The donors that have failed the present requests. They are kept by member, so that
    /// reconnecting does not earn another turn.
    tried: Vec<Option<MemberId>>,
    fetches: Throttle,
}

impl Snapshots {
    /// Uploads cost their donors, so a room starts one per this long, after a burst. One connection
    /// may ask no more often.
    pub(in crate::room) const GAP: Duration = Duration::from_secs(5);
    pub(in crate::room) const BURST: u32 = 6;

    /// Notes that a connection wants a state of `at_least` or later, unless it waits for one already.
    pub(in crate::room) fn request(&mut self, now: Duration, from: ConnectionId, at_least: Tick) {
        if !self.is_awaited_by(from) {
            self.requests.push(Request { from, at_least, since: now, reserved: None });
        }
    }

    pub(in crate::room) fn is_awaited_by(&self, id: ConnectionId) -> bool {
        self.requests.iter().any(|request| request.from == id)
    }

    pub(in crate::room) fn is_idle(&self) -> bool {
        self.requests.is_empty()
    }

    /// Takes a donor's answer, which is `None` if it had no good state.
    pub(in crate::room) fn receive(&mut self, from: ConnectionId, snapshot: Option<Snapshot>) {
        self.upload.take_if(|upload| upload.donor == from);
        let newest = self.newest.as_ref().map(|newest| newest.tick);
        if let Some(snapshot) = snapshot.filter(|snapshot| Some(snapshot.tick) > newest) {
            self.newest = Some(Arc::new(snapshot));
        }
    }

    /// What should happen now, with these connections open.
    pub(in crate::room) fn poll(&mut self, now: Duration, peers: &[PeerStatus]) -> Vec<Transfer> {
        let mut transfers = Vec::new();
        let status = |id| peers.iter().find(|peer| peer.id == id);
        self.requests.retain_mut(|request| {
            let Some(peer) = status(request.from) else { return false };
            if request.reserved.is_none() {
                request.reserved = self.newest.clone().filter(|it| it.tick >= request.at_least);
            }
            let ready = request.reserved.take_if(|it| it.tick <= peer.visible && !peer.is_busy);
            ready.map(|snapshot| transfers.push(Transfer::Send(peer.id, snapshot))).is_none()
        });

        let unmet = self.requests.iter().filter(|request| request.reserved.is_none());
        let at_least = unmet.clone().map(|request| request.at_least).min();
        let Some((at_least, since)) = at_least.zip(unmet.map(|request| request.since).min()) else {
            self.tried.clear();
            return transfers;
        };
        if self.is_upload_alive(now, peers) {
            return transfers;
        }
        match self.find_donor(at_least, peers).filter(|_| now < since + REQUEST_PATIENCE) {
            Some((donor, offer)) if self.fetches.try_charge(now, Self::GAP, Self::BURST) => {
                let (donor, progress) = (donor.id, donor.uploaded);
                self.tried.push(offer.member);
                self.upload = Some(Upload { donor, began: now, progress, progressed_at: now });
                transfers.push(Transfer::Fetch(donor));
            }
            Some(_) => {}
            None => {
                self.tried.clear();
                let is_denied = |request: &mut Request| {
                    request.reserved.is_none() && status(request.from).is_some_and(|it| !it.is_busy)
                };
                let denied = self.requests.extract_if(.., is_denied);
                transfers.extend(denied.map(|request| Transfer::Deny(request.from)));
            }
        }
        transfers
    }

    fn is_upload_alive(&mut self, now: Duration, peers: &[PeerStatus]) -> bool {
        self.upload.take_if(|upload| {
            let Some(donor) = peers.iter().find(|peer| peer.id == upload.donor) else {
                return true;
            };
            if donor.uploaded > upload.progress {
                (upload.progress, upload.progressed_at) = (donor.uploaded, now);
            }
            now >= upload.progressed_at + DONOR_STALL || now >= upload.began + DONOR_PATIENCE
        });
        self.upload.is_some()
    }

    /// The untried client with the shortest round trip, among those likely to have a good state.
    fn find_donor<'a>(
        &self,
        at_least: Tick,
        peers: &'a [PeerStatus],
    ) -> Option<(&'a PeerStatus, Offer)> {
        let offers = peers.iter().filter_map(|peer| Some((peer, peer.offer?)));
        let usable = offers.filter(|(peer, offer)| {
            let is_free = !self.is_awaited_by(peer.id) && !self.tried.contains(&offer.member);
            is_free && offer.tick >= at_least
        });
        usable.min_by_key(|(_, offer)| offer.round_trip)
    }
}
