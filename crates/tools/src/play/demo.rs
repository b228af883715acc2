//! `demo`: a match between bots through a real relay on loopback, each bot on its own thread.

use std::sync::atomic::{AtomicBool, AtomicU32, AtomicU64, Ordering::Relaxed};
use std::thread::{self, Scope, ScopedJoinHandle};
use std::time::{Duration, Instant};

use tickloom::{Game, Join, Presence, Rng, Status};
use tickloom_cli_common::output::{Console, FAINT, counted, grouped};
use tickloom_cli_common::{Error, Finding};
use tickloom_net::Session;
use tickloom_relay::{Config, Relay};

use super::plan::{Aftermath, Latecomer, MatchArgs, Plan, SEATING_TIME, unseated};
use super::{Actor, Exit, FRAME};
use crate::Tools;

const ROOM: &str = "demo";
/// How long the relay is given to see its last client go.
const RELAY_PATIENCE: Duration = Duration::from_secs(2);
const HINT: &str = "Now make it harder: add --rtt 150 --loss 10, or --fault cheat:1 --referee";

/// The flags of `demo`.
#[derive(Clone, Debug, clap::Args)]
pub struct Demo {
    #[command(flatten)]
    flags: MatchArgs,
}

/// What the threads of a match share.
#[derive(Default)]
struct Scoreboard {
    tick: AtomicU32,
    commands: AtomicU64,
    rollbacks: AtomicU64,
    is_called_off: AtomicBool,
}

/// Ends the match when it is dropped, so that no error or panic leaves the other threads playing.
struct CallOff<'a>(&'a Scoreboard);

impl Drop for CallOff<'_> {
    fn drop(&mut self) {
        self.0.is_called_off.store(true, Relaxed);
    }
}

impl Demo {
    pub(crate) fn run<G: Game>(
        &self,
        tools: &Tools<G>,
        console: Console,
    ) -> Result<Finding, Error> {
        let plan = Plan::new(&self.flags, tools)?;
        let relay = Relay::start(Config::default()).map_err(Error::new)?;
        let how = format!("in real time, over QUIC through a relay on {}", relay.local_addr());
        plan.announce(console, &how)?;

        let board = Scoreboard::default();
        let mut players = thread::scope(|scope| {
            let _call_off = CallOff(&board);
            let threads = start(scope, &plan, tools, &relay, &board)?;
            Ok(watch(threads, &plan, &board, console))
        })?;
        let referee = players.pop_if(|_| plan.has_referee);

        let finished = relay.next_finished(RELAY_PATIENCE).or_else(|| relay.stop().pop());
        let finished = finished.ok_or_else(|| Error::new("the match never began"))?;
        let aftermath =
            Aftermath { replay: finished.replay, players, referee, desyncs: finished.reports };
        let is_calm = plan.is_calm;
        let finding = plan.conclude(aftermath, console)?;
        if is_calm && finding == Finding::AllWell {
            console.line(format_args!("\n{FAINT}{HINT}{FAINT:#}"))?;
        }
        Ok(finding)
    }
}

/// Seats the players one by one, each over its own link. A referee's thread comes last.
fn start<'scope, G: Game>(
    scope: &'scope Scope<'scope, '_>,
    plan: &Plan,
    tools: &Tools<G>,
    relay: &Relay,
    board: &'scope Scoreboard,
) -> Result<Vec<ScopedJoinHandle<'scope, Exit>>, Error> {
    let connect = |url: String, join: Join| {
        Session::<G>::connect(tools.game.clone(), &url, join.room(ROOM)).map_err(Error::new)
    };
    let (mut threads, mut seeds) = (Vec::new(), Rng::new(plan.seed));
    for (index, part) in plan.parts.iter().enumerate() {
        let mut session = connect(relay.url(), plan.join.clone())?;
        session.shape_packets(&part.link.profile, seeds.next_u64());
        let began = Instant::now();
        while session.player().is_none() {
            match session.status() {
                Status::Failed(failure) => return Err(Error::new(failure)),
                _ if began.elapsed() > SEATING_TIME => return Err(unseated(index)),
                _ => thread::sleep(FRAME),
            }
            session.update();
        }
        let actor = Actor::new(tools, part.clone());
        threads.push(scope.spawn(|| play(session, Some(actor), board)));
    }
    for Latecomer { at, join, part } in plan.latecomers.iter().cloned() {
        // It says nothing to the relay before its first update.
        let mut session = connect(relay.url(), join)?;
        session.shape_packets(&part.link.profile, seeds.next_u64());
        let (actor, due) = (Actor::new(tools, part), Instant::now() + at);
        threads.push(scope.spawn(move || {
            while Instant::now() < due && !board.is_called_off.load(Relaxed) {
                thread::sleep(FRAME);
            }
            play(session, Some(actor), board)
        }));
    }
    if plan.has_referee {
        let session = connect(relay.referee_url(), Join::referee())?;
        threads.push(scope.spawn(|| play(session, None, board)));
    }
    Ok(threads)
}

/// One machine's frame loop.
fn play<G: Game>(mut session: Session<G>, mut actor: Option<Actor<G>>, board: &Scoreboard) -> Exit {
    let (began, mut counted) = (Instant::now(), session.stats());
    let is_done = |session: &Session<G>| match session.status() {
        // Its link may be dead for longer than closing would wait.
        Status::Removed(Presence::Quit) => session.is_settled(),
        status => status.is_over(),
    };
    while !is_done(&session) && !board.is_called_off.load(Relaxed) {
        let frame = Instant::now();
        session.update();
        if let Some(actor) = &mut actor {
            actor.act(began.elapsed(), &mut session);
            if let Some(link) = actor.take_new_link() {
                session.shape_packets(&link, 0);
            }
        }
        let before = std::mem::replace(&mut counted, session.stats());
        board.tick.fetch_max(session.tick().get(), Relaxed);
        board.commands.fetch_add(counted.commands_sent - before.commands_sent, Relaxed);
        board.rollbacks.fetch_add(counted.rollbacks - before.rollbacks, Relaxed);
        thread::sleep(FRAME.saturating_sub(frame.elapsed()));
    }
    let exit = Exit::of(&session, actor.as_ref().map_or(&[], Actor::incidents));
    session.close();
    exit
}

/// Shows progress until every thread has ended. A thread's panic goes on from here.
fn watch(
    threads: Vec<ScopedJoinHandle<'_, Exit>>,
    plan: &Plan,
    board: &Scoreboard,
    console: Console,
) -> Vec<Exit> {
    let (began, mut progress) = (Instant::now(), console.progress());
    let mut running: Vec<_> = threads.into_iter().enumerate().collect();
    let mut exits = Vec::new();
    while !running.is_empty() {
        thread::sleep(Duration::from_millis(20));
        for (index, thread) in running.extract_if(.., |(_, thread)| thread.is_finished()) {
            let exit = thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
            exits.push((index, exit));
        }
        board.is_called_off.store(began.elapsed() > plan.patience, Relaxed);
        let tick = board.tick.load(Relaxed);
        progress.show(tick, plan.ticks, || {
            let commands = counted(board.commands.load(Relaxed), "command");
            let rollbacks = counted(board.rollbacks.load(Relaxed), "rollback");
            format!("tick {}, {commands}, {rollbacks}", grouped(tick))
        });
    }
    exits.sort_by_key(|&(index, _)| index);
    exits.into_iter().map(|(_, exit)| exit).collect()
}
