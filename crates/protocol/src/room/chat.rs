//! Passes chat on to those who may hear it.

use std::time::Duration;

use super::Room;
use super::roster::MemberId;
use crate::limits;
use crate::log::Entry;
use crate::wire::Notification;

/// The messages a second that all of a room's spectators may send together, and in a burst.
const SPECTATOR_MESSAGES: u32 = 16;

impl Room {
    pub(super) fn pass_on_chat(&mut self, sender: MemberId, team_only: bool, bytes: &[u8]) {
        let from = self.roster[sender].first_seat();
        let team = self.header.setup.team_of(from);
        // Chat would tell a delayed spectator the future.
        let spectators_hear = !team_only && self.header.rules.spectator_delay.is_zero();
        for peer in self.peers.iter_mut().filter(|peer| peer.is_open()) {
            let hears = match peer.member() {
                Some(member) if member == sender => false,
                Some(member) => {
                    !team_only || !self.roster[member].seats.intersection(team).is_empty()
                }
                None => spectators_hear && peer.is_spectator(),
            };
            if hears {
                peer.tell_unless_behind(&Notification::Chat { from, team_only, bytes });
            }
        }
        if self.header.rules.record_chat && !team_only && self.is_playing() {
            self.sequencer.append(&Entry::Chat { tick: self.next_tick(), player: from, bytes });
            self.enforce_share(sender);
        }
    }

    /// No player hears a spectator, who sees through the fog of war.
    pub(super) fn pass_on_spectator_chat(&mut self, sender: usize, bytes: &[u8]) {
        let (now, second) = (self.now, Duration::from_secs(1));
        let peer = &mut self.peers[sender];
        let cost = second / limits::REQUESTS_PER_SECOND;
        if !peer.messages.try_charge(now, cost, limits::REQUEST_BURST)
            || !self.spectator_chat.try_charge(now, second / SPECTATOR_MESSAGES, SPECTATOR_MESSAGES)
        {
            return self.stats.throttled += 1;
        }
        let (id, message) =
            (peer.id, Notification::SpectatorChat { name: peer.name.clone(), bytes });
        for peer in self.peers.iter_mut().filter(|it| it.is_spectator() && it.id != id) {
            peer.tell_unless_behind(&message);
        }
    }
}
