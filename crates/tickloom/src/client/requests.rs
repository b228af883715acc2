//! What a client asks of its room beside the simulation: chat, pauses and the speed.

use std::time::Duration;

use tickloom_protocol::link::Urgency;
use tickloom_protocol::wire::{Phase, Request, Role};
use tickloom_protocol::{Features, Speed};

use super::{Client, SubmitError};
use crate::{Game, SpeedControl, limits};

impl<G: Game> Client<G> {
    /// Sends a message to all other players. It is not part of the simulation, and those who are
    /// away miss it.
    pub fn chat(&mut self, message: &[u8]) -> Result<(), SubmitError> {
        self.request(&Request::Chat { team_only: false, bytes: message })
    }

    /// Sends a message to the other players on the team of this client's first seat.
    pub fn chat_to_team(&mut self, message: &[u8]) -> Result<(), SubmitError> {
        self.request(&Request::Chat { team_only: true, bytes: message })
    }

    /// For a spectator: sends a message to the other spectators. No player hears it.
    pub fn chat_to_spectators(&mut self, message: &[u8]) -> Result<(), SubmitError> {
        if self.connection.hello.role != Role::Spectator {
            return Err(SubmitError::NotAllowed("only a spectator can chat to spectators"));
        } else if self.status.is_over() {
            return Err(SubmitError::Over);
        } else if self.connection.is_welcomed && !self.room.relay.contains(Features::SPECTATOR_CHAT)
        {
            return Err(SubmitError::NotAllowed("the relay lacks `spectator_chat`; upgrade it"));
        }
        self.send_request(&Request::SpectatorChat { bytes: message })
    }

    /// How fast the match's clock runs, in percent of real time. An
    /// [adaptive](crate::Rules::adaptive_speed) match may run slower than it was set to.
    pub fn speed(&self) -> u32 {
        self.clock.speed().percent()
    }

    /// Asks for another speed, from 25 to 400 percent, if the [rules](crate::Rules::speed_control)
    /// allow it. Ticks then come faster or slower, and each step does what it always did.
    #[doc(alias = "time scale")]
    pub fn set_speed(&mut self, percent: u32) -> Result<(), SubmitError> {
        let refuse = |why| Err(SubmitError::NotAllowed(why));
        let Some(speed) = Speed::new(percent) else {
            return refuse("the speed must be from 25 to 400 percent");
        };
        match self.rules().map(|rules| rules.speed_control) {
            Some(SpeedControl::Nobody) => refuse("the rules let nobody change the speed"),
            Some(SpeedControl::Owner) if !self.room.rights(self.players).is_owner => {
                refuse("only the room's owner may change the speed")
            }
            _ => self.request(&Request::Speed { speed }),
        }
    }

    /// Asks to stop the clock. A pause draws on this client's [allowance](crate::Rules::allowance), and
    /// ends when that does. It fails if that is spent, or if the match is not under way.
    pub fn pause(&mut self) -> Result<(), SubmitError> {
        self.request(&Request::Pause)
    }

    /// Ends any player's pause. It fails if the match is not under way.
    pub fn resume(&mut self) -> Result<(), SubmitError> {
        self.request(&Request::Resume)
    }

    fn request(&mut self, request: &Request<'_>) -> Result<(), SubmitError> {
        if !(matches!(request, Request::Chat { .. }) && self.stays_after_end()) {
            self.check_seat(None)?;
        }
        self.send_request(request)
    }

    fn send_request(&mut self, request: &Request<'_>) -> Result<(), SubmitError> {
        if let Request::Chat { bytes, .. } | Request::SpectatorChat { bytes } = request
            && bytes.len() > limits::CHAT_BYTES
        {
            return Err(SubmitError::TooBig { size: bytes.len(), limit: limits::CHAT_BYTES });
        }
        let link = self.connection.room_link().ok_or(SubmitError::NotConnected)?;
        let is_open = self.play.as_ref().is_some_and(|it| it.timeline.sealed() < it.last_tick());
        let is_under_way = matches!(
            self.clock.phase(),
            Some(Phase::Running | Phase::Waiting { .. } | Phase::Paused { by: Some(_) })
        );
        match request {
            Request::Pause | Request::Resume | Request::Speed { .. } if !is_under_way => {
                return Err(SubmitError::NotUnderWay);
            }
            Request::Pause | Request::Speed { .. } if !is_open => {
                return Err(SubmitError::NotUnderWay);
            }
            Request::Pause if self.has_spent_allowance => return Err(SubmitError::AllowanceSpent),
            _ => {}
        }
        // Half the relay's burst, so that what a stall has bunched up still gets through.
        let cost = Duration::from_secs(1) / limits::REQUESTS_PER_SECOND;
        if !self.requests.try_charge(self.now, cost, limits::REQUEST_BURST / 2) {
            return Err(SubmitError::TooFast);
        }
        link.send(request, Urgency::Urgent);
        Ok(())
    }
}
