//! Looks for nondeterminism with no network, by running each tick in several ways.

use std::sync::Arc;

use tickloom_protocol::{Header, ReplayLog};

use super::attendance::Attendance;
use crate::game::{Simulation, View, command};
use crate::rerun::{DEFAULT_MAX_ROLLBACK, Runs, SyncFault, SyncPassed, SyncTestError, Turn};
use crate::rerun::{first_state, turns_of, unreadable};
use crate::{Game, PlayerId, Preview, Replay, Rng, Seat, SeatKind, Setup, Tick, limits};

/// Plays 30 seconds of `game` between two bots, and checks every tick for nondeterminism.
///
/// This is [`SyncTest`] with its defaults. In a test, it is one line:
///
/// ```
/// # use tickloom::{Game, PlayerId, Rng};
/// # fn test<G: Game>(game: G, bot: fn(&G::State, PlayerId, &mut Rng) -> G::Command) {
/// tickloom::check::sync_test(game, bot).unwrap();
/// # }
/// ```
pub fn sync_test<G: Game, C: Into<Option<G::Command>>>(
    game: G,
    bot: impl FnMut(&G::State, PlayerId, &mut Rng) -> C,
) -> Result<SyncPassed, SyncTestError> {
    SyncTest::new(game).run(bot)
}

/// Plays a match straight through, and holds other runs of the same commands to it on every tick.
///
/// One run rolls back by one tick and by more, one steps from a state that was encoded and decoded,
/// and one starts afresh afterwards. They must agree on states, events, defeats and the outcome.
/// No state may hold a NaN, and a command must decode the same way every time.
#[doc(alias = "SyncTestSession")]
pub struct SyncTest<'a, G> {
    game: Arc<G>,
    setup: Setup,
    ticks: u32,
    max_rollback: u32,
    commands_per_second: f32,
    progress: Box<dyn FnMut(Tick) + 'a>,
}

impl<'a, G: Game> SyncTest<'a, G> {
    /// A test of 30 seconds, with two players and seed 1.
    pub fn new(game: impl Into<Arc<G>>) -> Self {
        let game = game.into();
        Self {
            ticks: game.info().tick_rate().saturating_mul(30),
            game,
            setup: Setup::new(1, 2),
            max_rollback: DEFAULT_MAX_ROLLBACK,
            commands_per_second: 10.0,
            progress: Box::new(|_| {}),
        }
    }

    /// Sets the seats, the options and the seed, which the bots use too.
    #[must_use]
    pub fn with_setup(mut self, setup: Setup) -> Self {
        self.setup = setup;
        self
    }

    /// Sets the length of the match.
    #[must_use]
    pub fn with_ticks(mut self, ticks: u32) -> Self {
        self.ticks = ticks;
        self
    }

    /// Sets the deepest rollback, 8 ticks by default. The depths take turns, so deeper is slower.
    #[must_use]
    #[doc(alias = "check_distance")]
    pub fn with_max_rollback(mut self, ticks: u32) -> Self {
        self.max_rollback = ticks.max(1);
        self
    }

    /// Sets how often each bot is asked for a command, on average. The default is 10 times a second.
    #[must_use]
    pub fn with_command_rate(mut self, per_second: f32) -> Self {
        self.commands_per_second = per_second;
        self
    }

    /// Tells `progress` of each tick that has been checked.
    #[must_use]
    pub fn with_progress(mut self, progress: impl FnMut(Tick) + 'a) -> Self {
        self.progress = Box::new(progress);
        self
    }

    /// Runs the test with `bot` in every seat that a player can take. All but the first go away and
    /// come back now and then, and those in drop-in seats also join late and leave.
    pub fn run<C: Into<Option<G::Command>>>(
        self,
        bot: impl FnMut(&G::State, PlayerId, &mut Rng) -> C,
    ) -> Result<SyncPassed, SyncTestError> {
        self.play(bot).map(Runs::passed)
    }

    /// Like [`run`](Self::run), and then checks that [previews](Preview) change no step's result.
    /// `view` chooses what a client sees of a state. Have it move about.
    pub fn run_with_previews<C: Into<Option<G::Command>>>(
        self,
        bot: impl FnMut(&G::State, PlayerId, &mut Rng) -> C,
        mut view: impl FnMut(&G::State, &mut Rng) -> G::View,
    ) -> Result<SyncPassed, SyncTestError>
    where
        G: Preview,
    {
        let mut rng = Rng::with_stream(self.setup.seed(), 1);
        let mut runs = self.play(bot)?;
        runs.repeat_with_previews(|state| View::<G>(view(state, &mut rng)))?;
        Ok(runs.passed())
    }

    fn play<C: Into<Option<G::Command>>>(
        self,
        mut bot: impl FnMut(&G::State, PlayerId, &mut Rng) -> C,
    ) -> Result<Runs<G>, SyncTestError> {
        let mut header = Header::new(&self.game.info(), self.setup.clone());
        let last_tick = Tick::new(self.ticks).min(header.last_tick());
        header.rules.last_tick = Some(last_tick);
        let chance = self.commands_per_second / header.rate().0 as f32;
        let kinds = self.setup.players().zip(self.setup.seats().iter().map(Seat::kind));
        let played = kinds
            .filter(|(_, kind)| matches!(kind, SeatKind::Required | SeatKind::DropIn))
            .zip(0..);
        let mut seats: Vec<_> = played
            .map(|((player, kind), index)| Attendance::new(player, kind, index == 0))
            .collect();
        // Streams apart from that of a game's own `Rng::new(seed)`.
        let mut root = Rng::new(header.setup.seed());
        let (mut rng, mut moods, tick_rate) = (root.fork(), root.fork(), header.rate().0);
        let mut numbers = vec![0; header.setup.player_count()];

        self.check(header, last_tick, |tick, state| {
            let mut turn = Turn::default();
            for seat in &mut seats {
                let player = seat.player;
                turn.presences.extend(seat.next(&mut moods, tick_rate).map(|it| (player, it)));
                if rng.chance(chance)
                    && seat.is_present()
                    && let Some(given) = bot(state, player, &mut rng).into()
                {
                    let mut bytes = Vec::new();
                    command::encode(&given, &mut bytes)
                        .map_err(|error| unreadable(tick, player, error))?;
                    // A client's `submit` would refuse a bigger one.
                    if bytes.len() <= limits::COMMAND_BYTES {
                        turn.commands.push((player, numbers[player.index()], bytes));
                        numbers[player.index()] += 1;
                    }
                }
            }
            Ok(turn)
        })
    }

    /// Runs the test on the setup and commands of a recorded match, such as one that desynced.
    pub fn run_replay(self, replay: &Replay) -> Result<SyncPassed, SyncTestError> {
        let mut turns = turns_of(replay);
        let next = |tick, _: &G::State| Ok(turns.remove(&tick).unwrap_or_default());
        self.check(replay.header().clone(), replay.last_tick(), next).map(Runs::passed)
    }

    fn check(
        mut self,
        header: Header,
        last_tick: Tick,
        mut next_turn: impl FnMut(Tick, &G::State) -> Result<Turn, SyncFault>,
    ) -> Result<Runs<G>, SyncTestError> {
        let first_tick = header.first_tick();
        let (simulation, _) = Simulation::start(self.game, header)?;
        let mut runs = Runs::new(simulation, first_tick, first_state, self.max_rollback);
        let mut found = runs.check_start();
        while found.is_ok() && runs.tick() < last_tick && !runs.has_finished() {
            found = next_turn(runs.tick() + 1, runs.state()).and_then(|turn| runs.advance(turn));
            (self.progress)(runs.tick());
        }
        runs.repeat(found)?;
        Ok(runs)
    }
}
