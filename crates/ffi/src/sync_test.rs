//! The sync test: a search for nondeterminism, with no network.

use std::ffi::c_void;
use std::sync::Arc;

use tickloom::check::{SyncTest, SyncTestError};
use tickloom::{PlayerId, Rng};

use crate::boundary::required;
use crate::callback;
use crate::causes::explain;
use crate::error::{Error, TICKLOOM_ERROR_MISMATCH, TickloomCode};
use crate::game::Command;
use crate::game::{ForeignGame, TickloomGame};
use crate::growable::{give, take, take_optional};
use crate::guard::guard;
use crate::math::TickloomRng;
use crate::playback::read_replay;
use crate::setup::TickloomSetup;
use crate::state::TickloomState;

/// A bot's chance to give one command. It is valid until the bot returns.
pub struct TickloomTurn {
    game: Arc<ForeignGame>,
    command: Option<Command>,
}

/// Gives a bot's command, as `tickloom_session_submit` takes one. A second replaces the first.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tickloom_turn_submit(
    turn: Option<&mut TickloomTurn>,
    value: *const c_void,
    value_size: usize,
    tail: *const c_void,
    tail_size: usize,
) -> TickloomCode {
    guard(|| {
        let (turn, mut bytes) = (required(turn, "turn")?, Vec::new());
        // SAFETY: the pointers are the caller's, under the crate's contract.
        unsafe { turn.game.encode_command((value, value_size), (tail, tail_size), &mut bytes) }?;
        turn.command = Some(Command(bytes));
        Ok(())
    })
}

/// What a sync test plays. It needs a `bot` or a `replay`; zero gives the default for the rest.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct TickloomSyncTest {
    /// `sizeof(TickloomSyncTest)`.
    pub struct_size: u32,
    /// The length of the match. The default is 30 seconds.
    pub ticks: u32,
    /// The deepest rollback. The default is 8 ticks.
    pub max_rollback: u32,
    /// How often each bot is asked, on average. The default is 10 times a second.
    pub commands_per_second: f32,
    /// The seats, the options and the seed. The default is two players and seed 1.
    pub setup: *const TickloomSetup,
    /// Plays every seat, through `tickloom_turn_submit`. It gets the game's `user`.
    pub bot: Option<
        unsafe extern "C" fn(
            user: *mut c_void,
            state: *const TickloomState,
            player: u8,
            rng: *mut TickloomRng,
            turn: *mut TickloomTurn,
        ),
    >,
    /// A replay file whose setup and commands are played instead, such as one that desynced.
    pub replay: *const c_void,
    /// Its size.
    pub replay_size: usize,
}

/// What a sync test has covered. After a fault, only `tick` is set.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct TickloomSyncReport {
    /// `sizeof(TickloomSyncReport)`.
    pub struct_size: u32,
    /// The last tick, or the one on which the fault shows.
    pub tick: u32,
    /// How many steps all runs took together.
    pub steps: u64,
    /// How many commands were given.
    pub commands: u64,
    /// The hash of the last state.
    pub hash: u64,
}

/// Plays a match straight through, and holds other runs to it on every tick: ones that roll back,
/// one that steps from a decoded state, and a fresh one. A difference or a NaN is
/// `TICKLOOM_ERROR_MISMATCH`, whose message names the tick, the fields and the likely cause.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tickloom_sync_test(
    game: *const TickloomGame,
    test: *const TickloomSyncTest,
    report: *mut TickloomSyncReport,
) -> TickloomCode {
    guard(|| {
        // SAFETY: the pointers are the caller's, under the crate's contract.
        let (game, given, setup, replay) = unsafe {
            give(report, TickloomSyncReport::default())?;
            let given = take(test)?;
            let setup = take_optional(given.setup)?.map(|setup| setup.read()).transpose()?;
            let replay =
                (!given.replay.is_null()).then(|| read_replay(given.replay, given.replay_size));
            (ForeignGame::read(game)?, given, setup, replay.transpose()?)
        };
        let mut test = SyncTest::<ForeignGame>::new(Arc::clone(&game));
        if let Some(setup) = setup {
            test = test.with_setup(setup);
        }
        if given.ticks != 0 {
            test = test.with_ticks(given.ticks);
        }
        if given.max_rollback != 0 {
            test = test.with_max_rollback(given.max_rollback);
        }
        if given.commands_per_second > 0.0 {
            test = test.with_command_rate(given.commands_per_second);
        }

        let verdict = if let Some(replay) = replay {
            test.run_replay(&replay)
        } else {
            let bot = required(given.bot, "bot")?;
            test.run(|state: &TickloomState, player: PlayerId, rng: &mut Rng| {
                let mut turn = TickloomTurn { game: Arc::clone(&game), command: None };
                // SAFETY: the caller gave this callback for these arguments, which outlive the call.
                callback::run(format_args!("the bot"), || unsafe {
                    bot(game.user, state, player.get(), TickloomRng::from_mut(rng), &mut turn);
                });
                turn.command
            })
        };
        let mut covered = TickloomSyncReport::default();
        let result = match verdict {
            Ok(passed) => {
                (covered.tick, covered.hash) = (passed.last_tick.get(), passed.hash);
                (covered.steps, covered.commands) = (passed.steps, passed.commands as u64);
                Ok(())
            }
            Err(SyncTestError::Start(error)) => Err(error.into()),
            Err(SyncTestError::Fault(fault)) => {
                covered.tick = fault.tick.get();
                let message = explain(&fault, game.language);
                Err(Error { code: TICKLOOM_ERROR_MISMATCH, message, differences: fault.fields })
            }
            Err(other) => Err(Error::new(TICKLOOM_ERROR_MISMATCH, other)),
        };
        // SAFETY: as above.
        unsafe { give(report, covered) }.and(result)
    })
}
