//! Looks for nondeterminism in a game, with no network and no window.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use godot::classes::{Engine, Script};
use godot::global::var_to_str;
use godot::prelude::*;
use tickloom::check::{SyncTest, SyncTestError, VirtualMatch};
use tickloom::{Game, Join, Notice, PlayerId, Rng, Setup, Tick};

use crate::game::{Mirror, ScriptGame, TickloomSetup, catch, explain, fail, open_replay};
use crate::kit::TickloomRng;
use crate::session::bad_link;
use crate::values::{ScriptState, script_variables};

/// The chance that a bot of a simulated match is asked in a frame, of 60 a second.
const ASKING: f32 = 0.1;
/// How long a simulated match may take beyond its length.
const OVERTIME: Duration = Duration::from_secs(600);

/// Checks a game, which the game's own `_bot` plays. Each method returns whether that went well, and
/// leaves the details in `report`.
#[derive(GodotClass)]
#[class(init)]
pub struct TickloomCheck {
    /// The game: a script that extends `TickloomGame`.
    #[var]
    game: Option<Gd<Script>>,
    /// The match to play. By default it has two players and the seed 1.
    #[var]
    setup: Option<Gd<TickloomSetup>>,
    /// How long the bots play, unless the game ends before.
    #[var]
    #[init(val = 20)]
    seconds: u16,
    /// What the last check found.
    #[var]
    report: GString,
}

#[godot_api]
impl TickloomCheck {
    /// Plays a match straight through, and holds other runs to it on every tick: ones that roll back,
    /// one that joins late, and a fresh one.
    #[func]
    fn sync_test(&mut self) -> bool {
        self.check(|game, setup, ticks| {
            let mut bot = Bot::new(&game)?;
            let test =
                SyncTest::<ScriptGame>::new(game.clone()).with_setup(setup).with_ticks(ticks);
            match test
                .run(|state: &ScriptState, player, rng: &mut Rng| bot.think(state, player, rng))
            {
                Ok(it) if it.commands == 0 => {
                    Err("`_bot` gave no command, so nothing was tested; have it play the game"
                        .into())
                }
                Ok(it) => Ok(format!(
                    "tick={} hash={:016x} commands={}",
                    it.last_tick, it.hash, it.commands
                )),
                Err(SyncTestError::Fault(fault)) => Err(explain(&fault)),
                Err(other) => Err(other.to_string()),
            }
        })
    }

    /// Plays a match between real clients, through a room in this process, over links as bad as these.
    #[func]
    fn bad_link(&mut self, round_trip_ms: u32, loss_percent: u32) -> bool {
        self.check(|game, setup, ticks| {
            simulate(&game, &setup, ticks, [round_trip_ms, loss_percent])
        })
    }

    /// Plays a replay file, and holds every state to the hashes that its players agreed on.
    #[func]
    fn verify_replay(&mut self, file: PackedByteArray) -> bool {
        self.check(|game, _, _| {
            let (_, mut playback) = open_replay(game, file.as_slice())?;
            let hashes = playback.verify().map_err(|error| error.to_string())?;
            Ok(format!("tick={} hash={:016x} hashes={hashes}", playback.tick(), playback.hash()))
        })
    }
}

impl TickloomCheck {
    fn check(
        &mut self,
        check: impl FnOnce(Arc<ScriptGame>, Setup, u32) -> Result<String, String>,
    ) -> bool {
        let setup = self.setup.as_ref().map_or(Setup::new(1, 2), |it| it.bind().setup.clone());
        let found = catch(|| {
            let game = Arc::new(ScriptGame::load(self.game.clone())?);
            let (before, ticks) =
                (outside(&game), u32::from(self.seconds) * game.info().tick_rate());
            check(game.clone(), setup, ticks).map_err(|fault| {
                let changed =
                    outside(&game).into_iter().filter(|(name, now)| before.get(name) != Some(now));
                changed.fold(fault, |text, (name, _)| {
                    format!("{text}\n{name} has changed, and is not part of the state")
                })
            })
        });
        let (Ok(report) | Err(report)) = &found;
        self.report = report.into();
        found.is_ok()
    }
}

/// The static variables of the game's classes and the variables of the autoloads, with their values.
fn outside(game: &ScriptGame) -> BTreeMap<String, GString> {
    let scripts = game.classes().scripts();
    let scripts = scripts
        .map(|(name, script)| (format!("the static variable `{name}"), script.clone().upcast()));
    let tree = Engine::singleton().get_main_loop().and_then(|it| it.try_cast::<SceneTree>().ok());
    let autoloads =
        tree.and_then(|tree| tree.get_root()).map(|root| root.get_children()).unwrap_or_default();
    let autoloads = autoloads
        .iter_shared()
        .map(|node| (format!("the variable `{}", node.get_name()), node.upcast()));

    let variables_of = |(owner, object): (String, Gd<Object>)| {
        let names = script_variables(&object).into_iter().map(|(name, _)| name);
        names.map(move |name| (format!("{owner}.{name}`"), var_to_str(&object.get(&name))))
    };
    scripts.chain(autoloads).flat_map(variables_of).collect()
}

/// Asks the game's `_bot` for commands, on a copy of the state.
struct Bot<'a> {
    game: &'a ScriptGame,
    view: Mirror,
}

impl<'a> Bot<'a> {
    fn new(game: &'a ScriptGame) -> Result<Self, String> {
        Ok(Self { game, view: game.mirror()? })
    }

    fn think(&mut self, state: &ScriptState, player: PlayerId, rng: &mut Rng) -> Option<Vec<u8>> {
        let (classes, rng) = (self.game.classes(), TickloomRng::seeded(rng.next_u64() as i64));
        let command = self.view.show(classes, state).and_then(|view| {
            let command = classes.helper.call(
                view,
                &"_bot".into(),
                &[player.get().to_variant(), rng.to_variant()],
            )?;
            (!command.is_nil()).then(|| self.game.encode_command(&command)).transpose()
        });
        command.unwrap_or_else(|error| fail("in `_bot`", error))
    }
}

fn simulate(
    game: &Arc<ScriptGame>,
    setup: &Setup,
    ticks: u32,
    [delay, loss]: [u32; 2],
) -> Result<String, String> {
    let (mut rules, link) = (game.info().rules().clone(), bad_link(delay, loss));
    rules.last_tick =
        Some(rules.last_tick.map_or(Tick::new(ticks), |last| last.min(Tick::new(ticks))));
    // The side that differs then heals, and so can name its variables.
    (rules.never_evict, rules.rematch_time) = (true, Duration::ZERO);
    let creator = Join::player().or_create(setup.clone()).rules(rules);
    let mut net = VirtualMatch::<ScriptGame>::new(game.clone(), &creator, setup.seed())
        .map_err(|it| it.to_string())?;
    for _ in 0..setup.required_players().count().max(1) {
        net.seat(Join::player(), &link).map_err(|error| error.to_string())?;
    }

    let (mut bot, mut rng, mut fault) = (Bot::new(game)?, Rng::new(setup.seed()), None);
    let deadline = Duration::from_secs((ticks / game.info().tick_rate()).into()) + OVERTIME;
    net.run_to_end(deadline, |_, _, client| {
        for notice in client.notices() {
            if let Notice::Healed { tick, differences, .. } = notice
                && fault.as_ref().is_none_or(|(_, lines): &(_, String)| lines.is_empty())
            {
                fault = Some((*tick, differences.iter().map(|it| format!("\n  {it}")).collect()));
            }
        }
        if let Some((state, player)) =
            client.state().zip(client.player()).filter(|_| rng.chance(ASKING))
            && let Some(command) = bot.think(state, player, &mut rng)
        {
            // It is refused only once the match is over, and then nobody misses it.
            client.submit(command).ok();
        }
    });

    let client = net.client(0);
    match (fault, client.final_hash()) {
        (Some((tick, lines)), _) => {
            Err(format!("the players' states differed on tick {tick}{lines}"))
        }
        (None, Some((tick, hash))) => {
            let stats = client.stats();
            Ok(format!(
                "tick={tick} hash={hash:016x} rollbacks={} deepest={}",
                stats.rollbacks, stats.max_rollback_depth
            ))
        }
        (None, None) => Err(format!("the match did not end: {}", client.status())),
    }
}
