//! A game bound to the terms of one match. Every `start` and `step` goes through here.

use std::sync::Arc;

use tickloom_protocol::{GameId, Header, InvalidTerms, Refusal};

use super::{Game, Inputs, Step, StepResult, Viewer};
use crate::Tick;
use crate::state::{self, DecodeError};

/// Why a game cannot play a match.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum StartError {
    /// The match is of another game, version or content. The refusal's reason says which.
    #[error(transparent)]
    Incompatible(Refusal),
    /// Its terms are outside the limits.
    #[error("{0}")]
    Terms(String),
    /// [`Game::accept`] refused the setup.
    #[error("the game refuses the setup: {0}")]
    Setup(String),
    /// The state that the match goes on from is not one of this game's.
    #[error("the saved state cannot be read: {0}")]
    SavedState(String),
}

#[doc(hidden)]
impl From<InvalidTerms> for StartError {
    fn from(error: InvalidTerms) -> Self {
        Self::Terms(error.to_string())
    }
}

pub(crate) struct Simulation<G> {
    game: Arc<G>,
    header: Arc<Header>,
}

impl<G> Clone for Simulation<G> {
    fn clone(&self) -> Self {
        Self { game: Arc::clone(&self.game), header: self.header.clone() }
    }
}

impl<G: Game> Simulation<G> {
    /// Checks that `game` can play this match, and returns the state at its first tick too.
    pub(crate) fn start(game: Arc<G>, header: Header) -> Result<(Self, G::State), StartError> {
        header.validate()?;
        header.game.check_build(GameId::of(&game.info())).map_err(StartError::Incompatible)?;
        game.accept(&header.setup).map_err(StartError::Setup)?;

        let simulation = Self { game, header: header.into() };
        let state = match &simulation.header.saved {
            None => simulation.fresh_state(),
            Some(saved) => match simulation.decode(&saved.state) {
                Ok((tick, state)) if tick == saved.tick => state,
                Ok((tick, _)) => {
                    return Err(StartError::SavedState(format!("it is of tick {tick}")));
                }
                Err(error) => return Err(StartError::SavedState(error.to_string())),
            },
        };
        Ok((simulation, state))
    }

    pub(crate) fn header(&self) -> &Header {
        &self.header
    }

    /// The state at tick 0.
    pub(crate) fn fresh_state(&self) -> G::State {
        self.game.start(&self.header.setup)
    }

    /// Reads a canonical encoding into a fresh state.
    pub(crate) fn decode(&self, bytes: &[u8]) -> Result<(Tick, G::State), DecodeError> {
        let mut state = self.fresh_state();
        Ok((state::decode(bytes, &mut state)?, state))
    }

    /// Advances `state` to `tick` and appends to `events`.
    #[inline]
    pub(crate) fn step(
        &self,
        state: &mut G::State,
        tick: Tick,
        inputs: &Inputs<G::Command>,
        events: &mut Vec<G::Event>,
    ) -> StepResult {
        let result = StepResult::default();
        let mut step = Step { tick, header: &self.header, inputs, events, result };
        self.game.step(state, &mut step);
        step.result
    }

    /// Like [`step`](Self::step), for a state that is only drawn.
    pub(crate) fn preview(
        &self,
        viewer: &dyn Viewer<G>,
        state: &mut G::State,
        tick: Tick,
        inputs: &Inputs<G::Command>,
        events: &mut Vec<G::Event>,
    ) {
        let result = StepResult::default();
        viewer.preview(
            &self.game,
            state,
            &mut Step { tick, header: &self.header, inputs, events, result },
        );
    }
}
