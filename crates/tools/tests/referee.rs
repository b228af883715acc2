//! A game that panics or hangs on the referee costs one verdict, and not the service.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, ExitCode, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};
use std::{env, thread};

use tickloom::{Ending, Game, GameInfo, Join, PlayerId, Presence, Setup, Status, Step, Tampering};
use tickloom_net::Session;
use tickloom_relay::{Config, Relay};

/// Set for the copies of this program that are to be the game's tools.
const AS_TOOLS: &str = "TICKLOOM_TEST_AS_TOOLS";
/// Far longer than anything here takes, for the sake of a loaded machine.
const PATIENCE: Duration = Duration::from_secs(60);

const SOUND: u64 = 0;
const PANICS: u64 = 1;
const HANGS: u64 = 2;

/// Counts ticks. The referee's build goes wrong in the way that the seed says.
struct Counter {
    is_referee: bool,
}

impl Game for Counter {
    type State = u32;
    type Command = ();
    type Event = ();

    fn info(&self) -> GameInfo {
        GameInfo::new("counter", 1).with_rules(|rules| {
            (rules.hash_interval, rules.promise_interval) = (5, Duration::from_millis(50));
        })
    }

    fn start(&self, setup: &Setup) -> u32 {
        // Here it hangs in the very update that brings the case, before the judge can say so.
        if self.is_referee && setup.seed() == HANGS {
            loop {
                thread::park();
            }
        }
        0
    }

    fn step(&self, count: &mut u32, step: &mut Step<'_, Self>) {
        assert!(!(self.is_referee && step.setup().seed() == PANICS), "this panic is planted");
        *count += 1;
    }
}

struct Service {
    process: Child,
    lines: Receiver<String>,
}

impl Service {
    fn start(relay: &Relay) -> Self {
        let mut process = Command::new(env::current_exe().unwrap())
            .args(["referee", &relay.referee_url(), "--patience", "4"])
            .env(AS_TOOLS, "1")
            .env("RUST_BACKTRACE", "0")
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let (sender, lines) = mpsc::channel();
        let output = BufReader::new(process.stdout.take().unwrap());
        thread::spawn(move || {
            output.lines().map_while(Result::ok).try_for_each(|it| sender.send(it))
        });
        Self { process, lines }
    }

    fn has_said(&self, words: &str) -> bool {
        self.lines.try_iter().inspect(|line| println!("{line}")).any(|line| line.contains(words))
    }
}

impl Drop for Service {
    fn drop(&mut self) {
        let _ = self.process.kill().and_then(|()| self.process.wait());
    }
}

#[track_caller]
fn run_until(players: &mut [Session<Counter>], is_done: impl Fn(&[Session<Counter>]) -> bool) {
    let began = Instant::now();
    while !is_done(players) {
        assert!(began.elapsed() < PATIENCE, "it did not happen in time");
        players.iter_mut().for_each(Session::update);
        thread::sleep(Duration::from_millis(5));
    }
}

/// A match of two, whose first player cheats, once a referee stands by for it.
fn dispute(relay: &Relay, seed: u64) -> [Session<Counter>; 2] {
    run_until(&mut [], |_| relay.standby_referees() > 0);
    let join = Join::player().room(seed.to_string()).or_create(Setup::new(seed, 2));
    let connect = |()| Session::connect(Counter { is_referee: false }, &relay.url(), join.clone());
    let mut players = [(); 2].map(connect).map(Result::unwrap);
    run_until(&mut players, |players| players[0].tick().get() > 0);
    players[0].corrupt(Tampering::Always);
    players
}

fn main() -> ExitCode {
    if env::var_os(AS_TOOLS).is_some() {
        return tickloom_tools::main(
            Counter { is_referee: true },
            |_: &u32, _: PlayerId, _: &mut _| (),
        );
    }
    let relay = Relay::start(Config::default()).unwrap();
    let service = Service::start(&relay);

    let mut lost = [(PANICS, "room `1`: no verdict: the game panicked"), (HANGS, "the game hung")]
        .map(|(seed, words)| {
            let mut players = dispute(&relay, seed);
            run_until(&mut players, |_| service.has_said(words));
            players
        });
    for player in lost.iter_mut().flatten() {
        player.update();
        assert!(
            !matches!(player.status(), Status::Removed(_)),
            "nobody is blamed without a verdict"
        );
    }

    let mut players = dispute(&relay, SOUND);
    run_until(&mut players, |players| players.iter().all(|player| player.status().is_over()));
    let [cheat, honest] = &players;
    assert!(matches!(cheat.status(), Status::Removed(Presence::Evicted(_))));
    assert_eq!(honest.result().unwrap().ending, Ending::Forfeit);
    let (tick, hash) = honest.final_hash().unwrap();
    run_until(&mut players, |_| service.has_said(&format!("tick {tick} is {hash:016x}")));

    drop(service);
    run_until(&mut [], |_| relay.standby_referees() == 0);
    ExitCode::SUCCESS
}
