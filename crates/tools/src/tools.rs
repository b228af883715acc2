//! A game, with what the subcommands need to know to play it.

use std::sync::Arc;

use tickloom::{Game, PlayerId, Rng, Setup, limits};
use tickloom_cli_common::Error;

/// About what a person gives in a strategy game.
const DEFAULT_RATE: f64 = 4.0;

pub(crate) type Bot<G> = Arc<
    dyn Fn(&<G as Game>::State, PlayerId, &mut Rng) -> Option<<G as Game>::Command> + Send + Sync,
>;

/// [`main`](crate::main) for a game that needs more than its defaults.
pub struct Tools<G: Game> {
    pub(crate) game: Arc<G>,
    pub(crate) bot: Bot<G>,
    pub(crate) rate: f64,
    make_setup: Box<dyn Fn(&MatchRequest) -> Setup + Send + Sync>,
}

/// What the command line says about a match that is to be set up.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct MatchRequest {
    /// The seed for the game.
    pub seed: u64,
    /// The number of bots.
    pub players: u8,
    /// Whether `--seconds` was given, so that a game with rounds should go on until time is up.
    pub fills_time: bool,
}

impl MatchRequest {
    /// A seat and a team for each bot, and no options.
    pub fn setup(&self) -> Setup {
        Setup::new(self.seed, self.players)
    }
}

impl<G: Game> Tools<G> {
    /// Takes what [`main`](crate::main) takes.
    pub fn new<C: Into<Option<G::Command>>>(
        game: G,
        bot: impl Fn(&G::State, PlayerId, &mut Rng) -> C + Send + Sync + 'static,
    ) -> Self {
        Self {
            game: Arc::new(game),
            bot: Arc::new(move |state, player, rng| bot(state, player, rng).into()),
            rate: DEFAULT_RATE,
            make_setup: Box::new(MatchRequest::setup),
        }
    }

    /// Sets how matches are set up, for a game with options, teams or loadouts. The bots take the
    /// seats that the match waits for, of which there must be as many as were asked for.
    #[must_use]
    pub fn with_setup(
        mut self,
        make: impl Fn(&MatchRequest) -> Setup + Send + Sync + 'static,
    ) -> Self {
        self.make_setup = Box::new(make);
        self
    }

    /// Sets the commands a second that a bot gives without `--rate` or `--traffic`: 4 by default,
    /// and at most [`limits::COMMANDS_PER_SECOND`].
    #[must_use]
    pub fn with_command_rate(mut self, per_second: f32) -> Self {
        self.rate = f64::from(per_second).max(0.0).min(limits::COMMANDS_PER_SECOND.into());
        self
    }

    /// A setup for the first of `player_counts` that the game accepts. The error is the first's.
    pub(crate) fn setup(
        &self,
        seed: u64,
        player_counts: &[u8],
        fills_time: bool,
    ) -> Result<Setup, Error> {
        let mut first_refusal = None;
        for &players in player_counts {
            let setup = (self.make_setup)(&MatchRequest { seed, players, fills_time });
            match self.game.accept(&setup) {
                Ok(()) => return Ok(setup),
                Err(refusal) => _ = first_refusal.get_or_insert(refusal),
            }
        }
        let (info, refusal) = (self.game.info(), first_refusal.unwrap_or_default());
        Err(Error::new(format_args!("{} cannot play this match: {refusal}", info.name())))
    }
}
