//! Reads what a connection or a backend says, and hands each message to the part that it is for.

use std::time::Duration;

use super::roster::MemberId;
use super::transfers::Answer;
use super::voting::Caster;
use super::{Receipt, Room, ServerCommandError};
use crate::codec::{Framed, WireError};
use crate::link::Stream;
use crate::wire::{Ballot, Farewell, Request, Upload};
use crate::{PlayerId, PlayerSet, Presence, Refusal, RefusalReason, Tick, limits};

/// How far commands may run ahead of their rate.
const COMMAND_BURST: Duration = Duration::from_secs(1);

/// A message that decodes, but that no honest client would send.
struct Malformed;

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
            if let Some(request) = Request::from_frame(frame)?
                && !self.peers[peer].is_parting()
            {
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
        let has_credit = |id| self.roster[id].commands.has_credit(self.now, COMMAND_BURST);
        peer.is_open() && peer.member().is_none_or(has_credit)
    }

    fn handle_request(&mut self, peer: usize, request: Request<'_>) -> Result<(), Malformed> {
        let member = self.peers[peer].member().ok_or(Malformed);
        match request {
            Request::Command { tick, player, number, bytes } => {
                return self.take_command(member?, tick, player, number, bytes);
            }
            Request::Promise { tick } => return self.take_promise(member?, tick),
            Request::Vote { ballot, defeated } if self.peers[peer].is_referee() => {
                return self.take_ballot(Caster::Referee, ballot, defeated);
            }
            Request::Vote { ballot, defeated } => {
                return self.take_ballot(Caster::Member(member?), ballot, defeated);
            }
            Request::Rerunning { vote } => self.voting.note_rerun(member?, vote),
            Request::Chat { bytes, .. } | Request::SpectatorChat { bytes }
                if bytes.len() > limits::CHAT_BYTES =>
            {
                return Err(Malformed);
            }
            Request::Chat { team_only, bytes } => {
                let member = member?;
                if self.within_request_rate(member) {
                    self.pass_on_chat(member, team_only, bytes);
                }
            }
            Request::SpectatorChat { bytes } if self.peers[peer].is_spectator() => {
                self.pass_on_spectator_chat(peer, bytes);
            }
            Request::SpectatorChat { .. } => return Err(Malformed),
            Request::Telemetry { telemetry } => {
                member?;
                self.peers[peer].timing.report(telemetry);
            }
            Request::Signal { bytes, .. } if bytes.len() > limits::SIGNAL_BYTES => {
                return Err(Malformed);
            }
            Request::Signal { to, bytes } => self.pass_on_signal(member?, to, bytes),
            Request::ChangeLobby { change } => self.take_lobby_change(member?, &change),
            Request::Readiness { readiness } => self.take_readiness(member?, readiness),
            Request::Speed { speed } => {
                let member = member?;
                if self.within_request_rate(member) && !self.change_speed(member, speed) {
                    return Err(Malformed);
                }
            }
            Request::Pause => {
                let member = member?;
                if self.within_request_rate(member) {
                    self.pause_for(member);
                }
            }
            // Only a pause, which is limited, gives this anything to do.
            Request::Resume => member.map(|_| self.resume())?,
            Request::Quit => self.quit(member?),
            Request::Done => {
                self.peers[peer].done = true;
                member.into_iter().for_each(|member| self.roster[member].done = true);
                self.watch_closing();
            }
            Request::Snapshot { at_least } => self.take_snapshot_request(peer, at_least),
        }
        Ok(())
    }

    fn handle_upload(&mut self, peer: usize, upload: Upload<'_>) -> Result<(), Malformed> {
        let (wanted, answer, rollbacks) = match upload {
            Upload::Hello { .. } => return Err(Malformed),
            _ if !self.peers[peer].owes_state() => return Err(Malformed),
            Upload::State { wanted, state, rollbacks } => (wanted, Answer::Whole(state), rollbacks),
            Upload::Piece { wanted, piece, rollbacks } => (wanted, Answer::Piece(piece), rollbacks),
        };
        self.take_state(peer, wanted, answer, rollbacks);
        Ok(())
    }

    /// An honest client can be past the horizon, if it played on while cut off from a match that was
    /// paused, but only as far as it can predict.
    fn check_reach(&self, tick: Tick) -> Result<(), Malformed> {
        let reach = limits::PREDICTION_TICKS + self.header.rate().ticks_in(limits::AHEAD);
        if tick > self.horizon() + reach + 1 { Err(Malformed) } else { Ok(()) }
    }

    fn take_command(
        &mut self,
        id: MemberId,
        asked: Tick,
        player: PlayerId,
        number: u32,
        bytes: &[u8],
    ) -> Result<(), Malformed> {
        if !self.is_playing() || !self.sequencer.is_open() {
            return Ok(()); // It is from someone who quits the lobby, or no tick is left for it.
        }
        let member = &self.roster[id];
        let is_next = member.seats.contains(player) && number == self.sequencer.commands_of(player);
        if !is_next || bytes.len() > limits::COMMAND_BYTES {
            return Err(Malformed);
        }
        self.check_reach(asked)?;
        let earliest = asked.max(member.promise + 1).min(self.horizon());
        let tick = self.sequencer.log_command(player, earliest, bytes);
        self.stats.commands += 1;
        self.stats.commands_moved += u64::from(tick != asked);

        let (second, member) = (Duration::from_secs(1), &mut self.roster[id]);
        let cost = (second / limits::COMMANDS_PER_SECOND)
            .max(second * bytes.len() as u32 / limits::COMMAND_BYTES_PER_SECOND);
        member.commands.charge(self.now, cost / member.seats.len() as u32);
        self.enforce_share(id);
        Ok(())
    }

    /// A promise arrives on the same stream as the commands before it, so it never overtakes them.
    /// It is kept whole, even from beyond the horizon, since a client need not repeat it.
    fn take_promise(&mut self, id: MemberId, tick: Tick) -> Result<(), Malformed> {
        self.check_reach(tick + 1)?;
        let reach = tick + self.tolerance().map_or(0, |tolerance| tolerance - 1);
        let (due, member) = (self.clock_tick(), &mut self.roster[id]);
        member.promise = member.promise.max(tick);
        member.keeps_pace |= reach > due;
        Ok(())
    }

    fn take_ballot(
        &mut self,
        caster: Caster,
        ballot: Ballot,
        defeated: PlayerSet,
    ) -> Result<(), Malformed> {
        let names_seats =
            defeated.iter().all(|seat| seat.index() < self.header.setup.player_count());
        if !names_seats || !self.voting.cast(caster, ballot, defeated, self.moment()) {
            return Err(Malformed);
        }
        self.judge(false);
        Ok(())
    }

    fn quit(&mut self, member: MemberId) {
        // Whoever has reported the game's end has only closed the window. If that gave the seat
        // up, a loser could win by forfeit just by keeping quiet.
        if self.voting.has_reported_end(member) || self.result().is_some() {
            (self.roster[member].done, self.roster[member].has_left) = (true, true);
            self.peers.dismiss(member, Some(Farewell::Done));
            self.briefing.note_change();
        } else {
            self.remove_member(member, Presence::Quit);
            self.judge(true);
        }
    }

    fn within_request_rate(&mut self, member: MemberId) -> bool {
        let (now, cost) = (self.now, Duration::from_secs(1) / limits::REQUESTS_PER_SECOND);
        let allowed = self.roster[member].requests.try_charge(now, cost, limits::REQUEST_BURST);
        self.stats.throttled += u64::from(!allowed);
        allowed
    }

    /// Logs a backend's command, unless one with this `key` has been logged before. The answer must
    /// not leave before the room's outputs have been stored.
    pub fn server_command(
        &mut self,
        now: Duration,
        key: [u8; 16],
        bytes: &[u8],
    ) -> Result<Receipt, ServerCommandError> {
        self.advance(now);
        if let Some(receipt) = self.server_commands.find(key, bytes)? {
            return Ok(receipt);
        } else if !self.header.rules.server_commands {
            return Err(ServerCommandError::NotAllowed);
        } else if self.is_in_lobby() {
            return Err(ServerCommandError::NotStarted);
        } else if !self.is_playing() || !self.sequencer.is_open() {
            return Err(ServerCommandError::Over);
        } else if !self.server_commands.has_space_for(bytes) {
            return Err(ServerCommandError::TooMuch);
        }
        let tick = self.sequencer.log_server_command(key, self.notice_tick(), bytes);
        self.server_commands.note(key, bytes, self.round, tick);
        Ok(Receipt { tick, round: self.round, is_new: true })
    }
}
