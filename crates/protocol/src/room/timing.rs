//! Tells players what they need in order to keep level with each other: the others' telemetry,
//! promises and hiccups, and the delay that they share. It also introduces them for direct links.
//!
//! None of this is in the log, and none of it is stored.

use std::time::Duration;

use super::Room;
use super::roster::MemberId;
use crate::link::Urgency;
use crate::wire::{Notification, SharedDelay, Telemetry};
use crate::{PlayerId, PlayerSet, Tick, limits};

/// A shared delay rises at once, but falls only this long after its last change. So no player can
/// make another's flutter.
const DELAY_HOLD: Duration = Duration::from_secs(2);

/// What one connection has reported, and what it has been told.
#[derive(Debug, Default)]
pub(super) struct Timing {
    telemetry: Option<Telemetry>,
    /// The others have not had that yet.
    is_news: bool,
    /// It has had the others' telemetry from before it came.
    is_briefed: bool,
    hiccup: PlayerSet,
    delay: Option<SharedDelay>,
    promised: Option<Tick>,
}

impl Timing {
    pub(super) fn report(&mut self, telemetry: Telemetry) {
        (self.telemetry, self.is_news) = (Some(telemetry), true);
    }

    fn allows_direct(&self) -> bool {
        self.telemetry.is_some_and(|telemetry| telemetry.allows_direct)
    }
}

impl Room {
    fn is_small(&self) -> bool {
        self.roster.holders().nth(limits::PEERS).is_none()
    }

    /// Telemetry is worth no packet, and rides on the next.
    pub(super) fn pass_on_telemetry(&mut self) {
        if !self.peers.iter().any(|peer| peer.timing.is_news) || !self.is_small() {
            return;
        }
        for sender in 0..self.peers.len() {
            let (id, peer) = (self.peers[sender].id, &self.peers[sender]);
            let Some((member, telemetry)) = peer.member().zip(peer.timing.telemetry) else {
                continue;
            };
            if !peer.is_open() {
                continue;
            }
            let (is_news, seats) = (peer.timing.is_news, self.roster[member].seats);
            for peer in self.peers.iter_mut().filter(|peer| peer.id != id && !peer.is_behind()) {
                if peer.timing.telemetry.is_some() && (is_news || !peer.timing.is_briefed) {
                    peer.link.send(&Notification::Telemetry { seats, telemetry }, Urgency::Lazy);
                }
            }
        }
        for timing in self.peers.iter_mut().map(|peer| &mut peer.timing) {
            (timing.is_news, timing.is_briefed) = (false, timing.telemetry.is_some());
        }
    }

    /// A signal shows its sender's address, so both players must have allowed that.
    pub(super) fn pass_on_signal(&mut self, sender: MemberId, to: PlayerId, bytes: &[u8]) {
        let (now, cost) = (self.now, Duration::from_secs(1) / limits::REQUESTS_PER_SECOND);
        let is_small = self.is_small();
        let Some(peer) =
            self.peers.of_mut(sender).filter(|it| is_small && it.timing.allows_direct())
        else {
            return;
        };
        if !peer.messages.try_charge(now, cost, limits::REQUEST_BURST) {
            return self.stats.throttled += 1;
        }
        // The receiver takes signals only from a player whom it knows to allow them.
        self.pass_on_telemetry();
        let from = self.roster[sender].first_seat();
        let receiver = self.roster.holder_of(to).and_then(|member| self.peers.of_mut(member));
        if let Some(receiver) = receiver.filter(|it| it.timing.allows_direct()) {
            receiver.tell_unless_behind(&Notification::Signal { from, bytes });
        }
    }

    /// Tells those who report telemetry whose packets have stopped coming.
    #[inline]
    pub(super) fn watch_hiccups(&mut self) {
        if self.peers.iter().all(|peer| peer.timing.telemetry.is_none()) || !self.is_small() {
            return;
        }
        let has_hiccup = |id| self.peers.of(id).is_none_or(|peer| peer.link.has_hiccup(self.now));
        let all = self.roster.seats_where(|id, _| self.is_playing() && has_hiccup(id));
        for peer in self.peers.iter_mut().filter(|peer| !peer.is_behind()) {
            let Some(member) = peer.member().filter(|_| peer.timing.telemetry.is_some()) else {
                continue;
            };
            let players = all.difference(self.roster[member].seats);
            if peer.timing.hiccup != players {
                peer.timing.hiccup = players;
                peer.link.send(&Notification::Hiccup { players }, Urgency::Urgent);
            }
        }
    }

    /// Chooses the longest delay that a player asks for. It is dated ahead, so that all change to it
    /// on one tick.
    pub(super) fn share_delay(&mut self) {
        if !self.header.shares_delay() {
            return;
        }
        let (rate, (present, changed_at)) = (self.header.rate(), self.shared_delay);
        let asked = self.peers.open().filter_map(|peer| peer.timing.telemetry).map(|it| it.delay);
        let Some(asked) = asked.max() else { return };
        let wanted = asked.min(rate.ticks_in(self.clock.speed().match_time(limits::AUTO_DELAY)));
        let may_change = wanted > present.after || self.now >= changed_at + DELAY_HOLD;
        if wanted != present.after && self.is_in_lobby() {
            self.shared_delay.0 = SharedDelay { after: wanted, ..SharedDelay::default() };
        } else if wanted != present.after && may_change && self.clock_tick() >= present.from {
            let delay =
                SharedDelay { before: present.after, from: self.notice_tick(), after: wanted };
            self.shared_delay = (delay, self.now);
        }

        let delay = self.shared_delay.0;
        for peer in self.peers.iter_mut().filter(|it| it.member().is_some() && !it.is_behind()) {
            if peer.timing.delay.replace(delay) != Some(delay) {
                peer.link.send(&Notification::Delay { delay }, Urgency::Urgent);
            }
        }
    }

    /// Under a cap, tells each player how far the others have promised. The seal will not do for
    /// that, since it waits for the player's own promise too, a whole round trip.
    pub(super) fn pass_on_promises(&mut self) {
        const NO_LIMIT: (Tick, Option<MemberId>) = (Tick::new(u32::MAX), None);
        let (mut least, mut second) = (NO_LIMIT, NO_LIMIT);
        let waited_for = self.roster.holders().filter(|(_, it)| self.roster.is_waited_for(it));
        for (id, member) in waited_for.filter(|_| self.result().is_none()) {
            let promise = (member.promise.max(self.sealed()), Some(id));
            if promise.0 < least.0 {
                (least, second) = (promise, least);
            } else if promise.0 < second.0 {
                second = promise;
            }
        }

        for index in 0..self.peers.len() {
            let peer = &self.peers[index];
            let (tick, _) = if peer.member() == least.1 { second } else { least };
            if peer.member().is_none() || peer.timing.promised == Some(tick) {
                continue;
            }
            // It must follow the commands that it covers.
            self.feed_log(index);
            let (end, peer) = (self.sequencer.log().len(), &mut self.peers[index]);
            if peer.cursor == Some(end) && !peer.is_behind() {
                peer.timing.promised = Some(tick);
                peer.link.send(&Notification::Promised { tick }, Urgency::Lazy);
                peer.link.flush();
            }
        }
    }
}
