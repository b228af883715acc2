//! A client before and after its match: the lobby, loading and the rematch.

use std::time::Duration;

use tickloom_protocol::link::Urgency;
use tickloom_protocol::wire::{Hello, OwnSeat, Phase, Readiness, Request, RoomInfo, RoomStage};
use tickloom_protocol::{Header, Rights};

use super::outbox::Outbox;
use super::pacing::Pacing;
use super::peers::Peers;
use super::room_view::RoomView;
use super::{Client, Failure, Notice, Stats, Status, SubmitError};
use crate::{Game, LobbyChange, LobbyError, Locks, Participant, PlayerId, PlayerSet, Presence};
use crate::{RefusalReason, StartError, limits};

impl<G: Game> Client<G> {
    /// The players in the room, this one included, by their first seats. It is empty on a relay of
    /// the first release.
    #[doc(alias("roster", "members"))]
    pub fn participants(&self) -> &[Participant] {
        &self.room.participants
    }

    /// What this client may not change in the lobby.
    pub fn locks(&self) -> Locks {
        self.room.locks
    }

    /// Why the game refuses the lobby's present setup, if it does. Two changes that crossed can lead
    /// to that, and so can a modified client. Nobody honest is ready until it is mended.
    pub fn setup_problem(&self) -> Option<&str> {
        self.room.open_terms.as_ref().and(self.room.problem.as_deref())
    }

    /// Changes the lobby, which shows in [`setup`](Self::setup) after a round trip. Any change of
    /// terms clears everyone's ready. The game must [accept](Game::accept) the new setup, unless it
    /// refuses the present one too.
    pub fn change_lobby(&mut self, change: LobbyChange) -> Result<(), SubmitError> {
        let (header, mut rights) = self.expected_lobby()?;
        let setup = change.apply(header, &mut rights)?;
        if let Err(why) = self.game.accept(&setup)
            && self.game.accept(&header.setup).is_ok()
        {
            return Err(SubmitError::Setup(why));
        }
        let changes_terms = !matches!(change, LobbyChange::Owner { .. });
        let expected = (Header { setup, ..header.clone() }, rights);

        let link = self.connection.room_link().ok_or(SubmitError::NotConnected)?;
        let cost = Duration::from_secs(1) / limits::LOBBY_CHANGES_PER_SECOND;
        if !self.room.changes.try_charge(self.now, cost, limits::SEATS as u32) {
            return Err(SubmitError::TooFast);
        } else if link.live_backlog() > limits::QUEUED_COMMAND_BYTES {
            return Err(SubmitError::QueueFull);
        }
        link.send(&Request::ChangeLobby { change }, Urgency::Urgent);
        if changes_terms {
            self.room.note_change(expected);
        }
        Ok(())
    }

    /// Agrees to the lobby's terms as this client sees them, with its own changes, or takes that
    /// back. It counts for nothing if another player has changed them meanwhile. It is for a client
    /// that joined with [`Join::lobby`](crate::Join::lobby).
    pub fn set_ready(&mut self, is_ready: bool) -> Result<(), SubmitError> {
        let (header, _) = self.expected_lobby()?;
        if !self.options.uses_lobby {
            return Err(SubmitError::NotAllowed("only a client of `Join::lobby` says ready"));
        } else if is_ready {
            self.game.accept(&header.setup).map_err(SubmitError::Setup)?;
        }
        self.room.set_ready(is_ready);
        Ok(())
    }

    fn expected_lobby(&self) -> Result<(&Header, Rights), SubmitError> {
        self.check_seat(None)?;
        if self.status == Status::Joining {
            return Err(SubmitError::NotConnected);
        }
        let header = self.room.open_terms.as_ref().ok_or(LobbyError::Closed)?;
        let expected = self.room.expected.as_ref().map(|(header, rights)| (header, *rights));
        Ok(expected.unwrap_or_else(|| (header, self.room.rights(self.players))))
    }

    /// Whether a game that joined with [`Join::loading`](crate::Join::loading) should be loading: the
    /// [`setup`](Self::setup) is final, and it has not said 100%. That is so again in each rematch,
    /// and after a return to the lobby.
    pub fn is_loading(&self) -> bool {
        let loads = self.connection.hello.wishes.0.loads && !self.status.is_over();
        loads && self.play.is_some() && self.room.loaded < Readiness::LOADED
    }

    /// Says how much of the match the game has loaded, in percent. At 100 it is done. It fails
    /// before the client [is loading](Self::is_loading), since the setup may still change.
    pub fn set_loaded(&mut self, percent: u8) -> Result<(), SubmitError> {
        if !self.connection.hello.wishes.0.loads {
            return Err(SubmitError::NotAllowed("only a client of `Join::loading` loads"));
        } else if self.play.is_none() {
            return Err(SubmitError::NotAllowed("the setup is not final; wait for `is_loading`"));
        } else if self.is_loading() {
            self.room.loaded = percent.min(Readiness::LOADED);
        }
        Ok(())
    }

    /// Whether [`rematch`](Self::rematch) can still lead to one.
    pub fn can_rematch(&self) -> bool {
        self.stays_after_end() && self.room.stage == Some(RoomStage::PostGame { can_rematch: true })
    }

    /// Asks to play again, with a new seed. Once everyone who has stayed has asked, this client gets
    /// [`Notice::Rematch`] and starts afresh. If the chance passes, it [is settled](Self::is_settled).
    pub fn rematch(&mut self) -> Result<(), SubmitError> {
        if !self.can_rematch() {
            return Err(SubmitError::NotAllowed(match self.rules() {
                Some(rules) if rules.rematch_time.is_zero() => "the room has no `rematch_time`",
                _ if !self.status.is_over() => "the match has not ended",
                _ => "a player has left, or the time for a rematch is over",
            }));
        }
        self.room.wants_rematch = true;
        Ok(())
    }

    /// How many rematches have led to this match.
    pub fn round(&self) -> u32 {
        self.connection.hello.round
    }

    /// Whether the match has ended, and the client stays for chat and a rematch.
    pub(super) fn stays_after_end(&self) -> bool {
        let lives_on = self.rules().is_some_and(|rules| !rules.rematch_time.is_zero());
        let is_there = !self.players.is_empty() && !self.connection.is_closed();
        self.status == Status::Ended && lives_on && is_there && !self.room.is_leaving
    }

    pub(super) fn handle_room_info(&mut self, mut info: RoomInfo) -> Result<(), Failure> {
        let (stage, own, setup) = (info.stage, info.own, info.setup.take());
        let is_first = self.room.stage.is_none();
        self.room.handle_info(info);
        self.peers.handle_participants(own, &self.room.participants);
        // Should it be gone, a room with its name would wait for nobody.
        self.connection.hello.wishes.0.existing_only |= self.room.is_quick_match;
        if self.has_started() || self.status.is_over() || !self.rules().is_some_and(|it| it.lobby) {
            return Ok(());
        }

        let reopened = self.play.take_if(|_| setup.is_some() || stage == RoomStage::Gathering);
        let reopened = reopened.map(|play| play.header().clone());
        let Some(mut header) = self.room.open_terms.take().or(reopened) else { return Ok(()) };
        if is_first || setup.is_some() {
            header.setup = setup.unwrap_or(header.setup);
            header.validate().map_err(Failure::protocol)?;
            self.room.problem = self.game.accept(&header.setup).err();
        }
        let seats: Vec<_> = own.iter().map(|player| OwnSeat { player, logged: 0 }).collect();
        if own != self.players {
            self.take_seats(&header, &seats)?;
        }
        // With no lobby screen, nobody would see the problem, or could mend it.
        let is_stuck = is_first && !self.options.uses_lobby && self.has_spoilt(&header);
        if let Some(why) = self.room.problem.clone().filter(|_| is_stuck) {
            return Err(StartError::Setup(why).into());
        }
        match stage {
            RoomStage::Gathering => self.room.open_terms = Some(header),
            _ => self.begin_match(header, false)?,
        }
        Ok(())
    }

    /// Whether the game refuses the setup only for this client's loadouts.
    fn has_spoilt(&self, header: &Header) -> bool {
        let empty = |header, seat| with_loadout(&header, seat, &[]);
        let without = self.players.iter().try_fold(header.clone(), empty);
        self.room.problem.is_some() && without.is_some_and(|it| self.game.accept(&it.setup).is_ok())
    }

    /// Sets the status before the first tick.
    pub(super) fn watch_lobby(&mut self) {
        let is_in =
            self.play.is_some() || (self.room.open_terms.is_some() && self.room.stage.is_some());
        match self.clock.phase() {
            _ if !is_in => {}
            _ if self.room.stage == Some(RoomStage::Loading) => self.status = Status::Loading,
            Some(Phase::Lobby { missing }) => self.status = Status::Lobby { missing },
            _ => {}
        }
    }

    #[inline]
    pub(super) fn report_readiness(&mut self) {
        let loads = self.connection.hello.wishes.0.loads;
        let is_awaited = |rules: &crate::Rules| rules.lobby || rules.load_time.is_some();
        let is_needed = loads || self.room.wants_rematch || self.rules().is_some_and(is_awaited);
        if is_needed
            && !self.players.is_empty()
            && let Some(link) = self.connection.room_link()
            && let Some(readiness) = self.room.poll(self.now, (self.options.uses_lobby, loads))
        {
            link.send(&Request::Readiness { readiness }, Urgency::Urgent);
        }
    }

    /// Forgets the last match, for the one in the room that has just said welcome.
    pub(super) fn begin_round(&mut self, round: u32) {
        let has_left = self.room.is_leaving || self.status == Status::Removed(Presence::Quit);
        if self.play.is_some() {
            self.notices.push(Notice::Rematch);
            self.outbox = Outbox::default();
            self.traffic = Stats { connections: 1, ..Stats::default() };
        }
        self.leave_room();
        if has_left {
            self.status = Status::Removed(Presence::Quit);
        }
        let hello = &mut self.connection.hello;
        (hello.round, hello.wishes.0.existing_only) = (round, true);
    }

    /// Queues again if this refusal means that a quick match has fallen through for another's fault.
    /// Returns whether it has.
    pub(super) fn requeue_after(&mut self, reason: RefusalReason) -> bool {
        let was_offered = self.room.is_quick_match && !self.has_started();
        let is_blameless = match reason {
            RefusalReason::Cancelled => true,
            RefusalReason::NoSuchRoom => was_offered,
            RefusalReason::RoomClosed => was_offered && self.setup_problem().is_some(),
            _ => false,
        };
        if !is_blameless || self.round() > 0 || self.status.is_over() {
            return false;
        }
        self.leave_room();
        self.peers = Peers::default();
        self.notices.push(Notice::Requeued);
        let hello = &mut self.connection.hello;
        (hello.room, hello.wishes.0.existing_only) = (None, false);
        self.connection.restart();
        true
    }

    fn leave_room(&mut self) {
        (self.play, self.unstarted, self.status) = (None, None, Status::Joining);
        (self.room, self.pacing) = (RoomView::default(), Pacing::default());
        (self.players, self.has_spent_allowance) = (PlayerSet::EMPTY, false);
        (self.uploads, self.download) = Default::default();
        self.clock.reset();
    }
}

/// Refuses a request to join whose setup the game refuses, or whose loadout fits none of its seats.
pub(super) fn check_proposal(game: &impl Game, hello: &Hello) -> Result<(), StartError> {
    let Some(header) = &hello.proposal else { return Ok(()) };
    game.accept(&header.setup).map_err(StartError::Setup)?;
    let Some(loadout) = hello.wishes.0.loadout.as_ref().filter(|_| header.saved.is_none()) else {
        return Ok(());
    };
    let candidates = header.setup.players().filter_map(|seat| with_loadout(header, seat, loadout));
    let verdicts = candidates.map(|header| game.accept(&header.setup));
    verdicts.reduce(|best, next| best.or(next)).unwrap_or(Ok(())).map_err(StartError::Setup)
}

/// The terms once the player in `seat` has chosen `loadout`, if it can.
fn with_loadout(header: &Header, seat: PlayerId, loadout: &[u8]) -> Option<Header> {
    let change = LobbyChange::Loadout { seat, loadout: loadout.to_vec() };
    let setup = change.apply(header, &mut Rights { own: seat.into(), ..Rights::default() });
    Some(Header { setup: setup.ok()?, ..header.clone() })
}
