//! Reads what a connection says, and hands each message to its subject.

use std::time::Duration;

use super::Room;
use super::member::MemberId;

use super::poll::Voter;
use crate::codec::{Framed, WireError};
use crate::link::{LIVE_WINDOW, Stream, Urgency};
use crate::wire::{Notification, Request, Upload, Wanted};
use crate::{PlayerId, Presence, Refusal, RefusalReason, limits};

/// How far commands may run ahead of their rate.
const COMMAND_BURST: Duration = Duration::from_secs(1);
/// A reader with more than this still to read gets no chat.
const CHAT_BACKLOG: usize = 2 * LIVE_WINDOW;

/// A message that decodes, but that no honest client would send.
pub(super) struct Malformed;

impl Room {
    /// Reads as much as the peer's budget allows. The rest stays on its stream, which fills up and
    /// so slows the sender down.
    pub(super) fn read_requests(&mut self, peer: usize) {
        let mut buffer = std::mem::take(&mut self.scratch);
        if let Err(error) = self.read_streams(peer, &mut buffer) {
            self.stats.malformed += 1;
            let refusal = Refusal::new(RefusalReason::Malformed, error.to_string());
            self.peers[peer].link.close(Some(refusal.into()));
        }
        buffer.clear();
        buffer.shrink_to(2 * limits::DATAGRAM_BYTES);
        self.scratch = buffer;
    }

    fn read_streams(&mut self, peer: usize, buffer: &mut Vec<u8>) -> Result<(), WireError> {
        while self.may_read(peer)
            && let Some(frame) = self.peers[peer].link.read(Stream::Live, buffer)?
        {
            if let Some(request) = Request::from_frame(frame)? {
                self.stats.malformed += u64::from(self.handle_request(peer, request).is_err());
            }
        }
        while self.peers[peer].is_open()
            && let Some(frame) = self.peers[peer].link.read(Stream::Bulk, buffer)?
        {
            if let Some(upload) = Upload::from_frame(frame)? {
                self.stats.malformed += u64::from(self.handle_upload(peer, upload).is_err());
            }
        }
        Ok(())
    }

    fn may_read(&self, peer: usize) -> bool {
        let peer = &self.peers[peer];
        let has_credit = |id| self.members[&id].commands.has_credit(self.now, COMMAND_BURST);
        peer.is_open() && peer.member().is_none_or(has_credit)
    }

    fn handle_request(&mut self, peer: usize, request: Request<'_>) -> Result<(), Malformed> {
        let member = self.peers[peer].member().ok_or(Malformed);
        match request {
            Request::Command { tick, player, number, bytes } => {
                return self.take_command(member?, tick, player, number, bytes);
            }
            Request::Promise { tick } => return self.take_promise(member?, tick),
            Request::Vote { ballot } if self.peers[peer].is_referee() => {
                return self.take_ballot(Voter::Referee, ballot);
            }
            Request::Vote { ballot } => return self.take_ballot(Voter::Member(member?), ballot),
            Request::Chat { team_only, bytes } => {
                return self.pass_on_chat(member?, team_only, bytes);
            }
            Request::Pause => {
                let member = member?;
                if self.within_request_rate(member) {
                    self.pause_for(member);
                }
            }
            // Only a pause, which is limited, gives this anything to do.
            Request::Resume => self.resume_for(member?),
            Request::Quit => self.quit(member?),
            Request::Done => self.note_done(peer),
            Request::Snapshot { at_least } => self.take_wish(peer, at_least),
        }
        Ok(())
    }

    fn handle_upload(&mut self, peer: usize, upload: Upload<'_>) -> Result<(), Malformed> {
        match upload {
            Upload::State { wanted, state } if self.peers[peer].receive_state() => {
                let from = self.peers[peer].id;
                match wanted {
                    Wanted::Agreed => self.take_donation(from, state),
                    Wanted::Evidence { vote } => self.take_evidence(from, vote, state),
                }
                Ok(())
            }
            Upload::State { .. } | Upload::Hello { .. } => Err(Malformed),
        }
    }

    fn quit(&mut self, member: MemberId) {
        // Whoever has reported the game's end has only closed the window. If that gave the seat
        // up, a loser could win by forfeit just by keeping quiet.
        if self.votes.has_reported_end(member) || self.result().is_some() {
            self.member_mut(member).done = true;
            if let Some(peer) = self.peer_of(member) {
                self.peers[peer].link.close(Some(crate::wire::Farewell::Done));
            }
        } else {
            self.remove_member(member, Presence::Quit);
        }
    }

    fn within_request_rate(&mut self, member: MemberId) -> bool {
        let (now, cost) = (self.now, Duration::from_secs(1) / limits::REQUESTS_PER_SECOND);
        let allowed = self.member_mut(member).requests.try_charge(now, cost, limits::REQUEST_BURST);
        self.stats.throttled += u64::from(!allowed);
        allowed
    }

    fn pass_on_chat(
        &mut self,
        sender: MemberId,
        team_only: bool,
        bytes: &[u8],
    ) -> Result<(), Malformed> {
        if bytes.len() > limits::CHAT_BYTES {
            return Err(Malformed);
        }
        if !self.within_request_rate(sender) {
            return Ok(());
        }
        let from = self.members[&sender].first_seat();
        let team = |seat: PlayerId| self.header.setup.seats()[seat.index()].team();
        // Chat would tell a delayed spectator the future.
        let spectators_hear = !team_only && self.header.rules.spectator_delay.is_zero();
        for peer in self.peers.iter_mut().filter(|peer| peer.is_open()) {
            let hears = match peer.member() {
                Some(member) if member == sender => false,
                Some(member) => {
                    !team_only
                        || self.members[&member].seats.iter().any(|it| team(it) == team(from))
                }
                None => spectators_hear && peer.is_spectator(),
            };
            if hears && peer.link.live_backlog() < CHAT_BACKLOG {
                peer.link.send(&Notification::Chat { from, team_only, bytes }, Urgency::Urgent);
            }
        }
        Ok(())
    }
}
