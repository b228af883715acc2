//! Feeds the log to those who read it, each as far as it may see.

use super::Room;
use super::peer::Peer;
use crate::codec::Frame;
use crate::link::{LIVE_WINDOW, Urgency};
use crate::log::Entry;
use crate::wire::ClockReading;
use crate::{Refusal, RefusalReason, Tick};

impl Room {
    /// The index of a peer that has a packet due, with the log fed to it.
    pub(super) fn next_sender(&mut self) -> Option<usize> {
        let sender = (0..self.peers.len()).find(|&index| {
            self.feed_log(index);
            self.peers[index].link.due_at() <= self.now
        })?;
        // A seal is not worth a packet, but this one is leaving anyway.
        self.log_seal();
        self.feed_log(sender);
        Some(sender)
    }

    pub(super) fn feed_log(&mut self, index: usize) {
        let peer = &self.peers[index];
        let Some(mut cursor) = peer.cursor.filter(|&at| at < self.log.len() && peer.is_open())
        else {
            return;
        };
        let visible = match self.visible_tick(peer) {
            tick if tick >= self.header.last_tick() => self.log.len(),
            tick => self.log.offset_after(tick),
        };
        let (is_lockstep, peer) = (self.is_lockstep(), &mut self.peers[index]);

        while cursor < visible && peer.link.live_backlog() < LIVE_WINDOW {
            let unread = &self.log.bytes()[cursor..visible];
            let Ok(Some(Frame { kind, size, .. })) = Frame::first(unread, usize::MAX) else {
                let detail = "the client's place in the log is not the start of an entry";
                return peer
                    .link
                    .close(Some(Refusal::new(RefusalReason::Malformed, detail).into()));
            };
            let can_wait = match kind {
                Entry::SEAL => !is_lockstep,
                Entry::VERDICT => true,
                _ => false,
            };
            let is_urgent = !can_wait && peer.member().is_some();
            let urgency = if is_urgent { Urgency::Urgent } else { Urgency::Lazy };
            peer.link.send_frames(&unread[..size], urgency);
            cursor += size;
        }
        peer.cursor = Some(cursor);
    }

    /// The last tick that a peer may know anything about.
    pub(super) fn visible_tick(&self, peer: &Peer) -> Tick {
        if peer.is_spectator() && !self.header.rules.spectator_delay.is_zero() {
            self.header.rate().tick_at(self.clock_reading(peer).time)
        } else {
            self.header.last_tick()
        }
    }

    /// The clock as a peer sees it: a spectator's is late by the delay.
    pub(super) fn clock_reading(&self, peer: &Peer) -> ClockReading {
        let mut reading = ClockReading { phase: self.phase(), ..self.clock.reading() };
        if peer.is_spectator() {
            reading.time = reading.time.saturating_sub(self.header.rules.spectator_delay);
        }
        reading
    }
}
