//! The fault campaign: a seed picks players, rules and faults; then the network heals, and everyone
//! must reach the state of a straight run of the log, and a result that is fair to them.

mod audit;
mod cheat;
mod direct_lies;
mod engine;
mod evening;
mod faults;
mod fighting;
mod judgement;
mod plan;
mod trial;
mod witness;

use std::sync::Arc;

use self::engine::Engine;
use self::evening::Evening;
use self::plan::Plan;
use self::trial::Trial;
use crate::{Game, PlayerId, Rng, Setup, limits};

type Bot<'a, G> =
    &'a mut dyn FnMut(&<G as Game>::State, PlayerId, &mut Rng) -> Option<<G as Game>::Command>;

/// What went wrong with one seed of a [`Campaign`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("seed {seed}: {what}")]
#[non_exhaustive]
pub struct CampaignFault {
    /// The seed that repeats it.
    pub seed: u64,
    /// What was seen.
    pub what: String,
    /// The mode and the faults that the seed picked, one to a line.
    pub plan: String,
}

/// What one seed of a [`Campaign`] went through.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct CampaignRun {
    /// The faults that were planted.
    pub faults: u64,
    /// The length of the match.
    pub ticks: u64,
    /// The commands in the log.
    pub commands: u64,
    /// Rollbacks, on all machines.
    pub rollbacks: u64,
    /// Connections that were made again.
    pub reconnections: u64,
    /// Desyncs that were mended.
    pub heals: u64,
    /// Players who were dishonest.
    pub cheats: u64,
    /// Players who were evicted.
    pub evictions: u64,
    /// Matches that ended by forfeit.
    pub forfeits: u64,
    /// Matches that followed another by a rematch.
    pub rematches: u64,
    /// Commands that came on a direct link ahead of the log.
    pub guesses: u64,
    /// How often the log refuted what had come there.
    pub false_guesses: u64,
}

impl std::ops::AddAssign for CampaignRun {
    fn add_assign(&mut self, other: Self) {
        self.faults += other.faults;
        self.ticks += other.ticks;
        self.commands += other.commands;
        self.rollbacks += other.rollbacks;
        self.reconnections += other.reconnections;
        self.heals += other.heals;
        self.cheats += other.cheats;
        self.evictions += other.evictions;
        self.forfeits += other.forfeits;
        self.rematches += other.rematches;
        self.guesses += other.guesses;
        self.false_guesses += other.false_guesses;
    }
}

/// The fault campaign, which plays whole matches under a virtual clock, each from one seed.
///
/// A seed picks players, rules and links. It plants loss, duplication, reordering, outages of one
/// player or of all, clock drift, freezes, slow machines, restarts of clients and of the relay,
/// leavers and newcomers, referees that hang, bursts, pauses and a glitch. Some last for minutes.
///
/// Once the network has healed, everyone must end on the state of a straight run of the log, with no
/// command doubled, none lost but what a killed process never sent, and every event settled. The
/// room must have evicted nobody who is honest, and named no false winner.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Campaign {
    /// The most players that a seed picks: 64 by default. Most seeds pick 2 to 5, some up to 16,
    /// and a few this many.
    pub max_players: u8,
    /// Whether seeds may put the players in other teams, and make some seats ones to drop into, as
    /// far as the game accepts that. On by default.
    pub varies_seats: bool,
    /// Whether some players lie in their ballots, withhold or replay them, reconnect to clear their
    /// record, flood the log, or leave just before they lose. Off by default.
    pub dishonest: bool,
    /// Whether some seeds change the speed and give a backend's commands, and one in eight plays an
    /// evening: a lobby, loading and rematches, with faults in each phase. On by default.
    pub sessions: bool,
    /// Whether some machines gather their corrections, show a copy that runs ahead of the exact state,
    /// or have a second thread. On by default.
    pub two_states: bool,
    /// Whether some small matches have direct links that come and go, a cap on prediction, a shared
    /// delay, or one tick a frame. Dishonest players then lie on those links too. On by default.
    pub fighting: bool,
}

impl Default for Campaign {
    fn default() -> Self {
        Self {
            max_players: limits::SEATS as u8,
            varies_seats: true,
            dishonest: false,
            sessions: true,
            two_states: true,
            fighting: true,
        }
    }
}

impl Campaign {
    /// Plays one seed. `setup` is asked for a number of players, and then for other numbers until it
    /// has one that the game accepts.
    pub fn run<G: Game, C: Into<Option<G::Command>>>(
        &self,
        game: &Arc<G>,
        seed: u64,
        setup: impl Fn(u8) -> Option<Setup>,
        mut bot: impl FnMut(&G::State, PlayerId, &mut Rng) -> C,
    ) -> Result<CampaignRun, CampaignFault> {
        let mut rng = Rng::new(seed);
        let accepts = |setup: &Setup| game.accept(setup).is_ok();
        let Some(setup) = plan::any_setup(&mut rng, self, setup, accepts) else {
            let what = "the game accepts no setup".into();
            return Err(CampaignFault { seed, what, plan: String::new() });
        };
        let bot = &mut |state: &G::State, player, rng: &mut Rng| bot(state, player, rng).into();
        let mut extras = Rng::with_stream(seed, 1);
        if self.sessions && extras.chance(0.125) && setup.player_count() <= evening::MAX_SEATS {
            let mut evening = Evening::new(&mut rng, &game.info(), setup, self.dishonest);
            if self.fighting && extras.chance(0.4) {
                evening.add_fighting(&mut extras);
            }
            let mut diary = String::new();
            let played = evening.play(game, rng, bot, &mut diary);
            return played.map_err(|what| CampaignFault {
                seed,
                what,
                plan: format!("{evening}{diary}"),
            });
        }
        let mut plan = Plan::new(&mut rng, &game.info(), setup, self.dishonest);
        if self.sessions {
            plan.add_extras(&mut extras);
        }
        if self.two_states && extras.chance(0.5) {
            plan.players.iter_mut().for_each(|player| player.engine = Engine::any(&mut extras));
        }
        if self.fighting && extras.chance(0.4) {
            plan.add_fighting(&mut extras);
        }
        let played =
            Trial::play(game, &plan, rng, bot).and_then(|trial| judgement::judge(game, &trial));
        played.map_err(|what| CampaignFault { seed, what, plan: plan.to_string() })
    }
}

/// Plays one seed of a [`Campaign`] of 2 to 5 honest players, in the seats that `setup` gives them.
pub fn campaign<G: Game, C: Into<Option<G::Command>>>(
    game: &Arc<G>,
    seed: u64,
    setup: impl Fn(u8) -> Option<Setup>,
    bot: impl FnMut(&G::State, PlayerId, &mut Rng) -> C,
) -> Result<CampaignRun, CampaignFault> {
    Campaign {
        max_players: 5,
        varies_seats: false,
        dishonest: false,
        sessions: false,
        two_states: false,
        fighting: false,
    }
    .run(game, seed, setup, bot)
}
