//! What fighting games need, on a game at 60 ticks a second whose players press 25 times a second.

mod cap;
mod direct;
mod fair_delay;
mod frames;
mod hosting;
mod training;

use std::time::Duration;

use tickloom::check::{LinkProfile, Run, VirtualMatch};
use tickloom::{
    Client, Game, GameInfo, InputDelay, Join, Replay, Rng, Rules, Setup, State, Status,
};
use tickloom::{Outcome, Step, Tick};

use crate::table::{ms, seconds};

const FRAME: Duration = Duration::from_nanos(16_666_667);
const PRESSES_PER_FRAME: f32 = 25.0 / 60.0;
/// The button that ends the match.
const KNOCKOUT: u32 = u32::MAX;

#[derive(State, Clone, Debug, Default, PartialEq)]
struct Score {
    digest: u64,
    presences: u32,
    /// Each seat's last command and its tick.
    last: Vec<(u32, u32)>,
}

struct Sparring;

impl Game for Sparring {
    type State = Score;
    type Command = u32;
    type Event = ();

    fn info(&self) -> GameInfo {
        GameInfo::new("sparring", 1).with_tick_rate(60).with_rules(|rules| {
            (rules.grace, rules.repeats) = (Duration::from_micros(133_333), 4);
            (rules.promise_interval, rules.seal_interval) = (ms(33), ms(33));
        })
    }

    fn start(&self, setup: &Setup) -> Score {
        Score { last: vec![(0, 0); setup.player_count()], ..Score::default() }
    }

    fn step(&self, score: &mut Score, step: &mut Step<'_, Self>) {
        score.presences += step.presences().count() as u32;
        for (player, &button) in step.commands() {
            score.last[player.index()] = (button, step.tick().get());
            if button == KNOCKOUT {
                step.finish(Outcome::winner(player));
            }
        }
        for &(button, _) in &score.last {
            score.digest =
                (score.digest ^ u64::from(button)).wrapping_mul(0x100_0000_01b3).rotate_left(17);
        }
    }
}

fn plain_rules(seconds: u32) -> Rules {
    let mut rules = Sparring.info().rules().clone();
    rules.last_tick = Some(Tick::new(60 * seconds));
    rules
}

fn versus_rules(seconds: u32) -> Rules {
    let mut rules = plain_rules(seconds);
    (rules.max_prediction, rules.shared_delay) = (Some(8), true);
    rules
}

fn fighter() -> Join {
    Join::player().input_delay(InputDelay::Auto).one_tick_per_frame()
}

/// What one machine's frames have shown.
#[derive(Clone, Debug, Default)]
struct Screen {
    frames: u32,
    single_frames: u32,
    rollbacks: u64,
    depths: u64,
    tick: Tick,
    rollbacks_before: u64,
}

impl Screen {
    /// Notes an update, and presses a button if the picture moves.
    fn play(&mut self, client: &mut Client<Sparring>, rng: &mut Rng) {
        let stats = client.stats();
        self.frames += 1;
        self.single_frames += u32::from(client.tick() == self.tick + 1);
        self.tick = client.tick();
        if std::mem::replace(&mut self.rollbacks_before, stats.rollbacks) < stats.rollbacks {
            self.rollbacks += 1;
            self.depths += u64::from(stats.rollback_depth);
        }
        let is_early =
            client.rules().and_then(|it| it.last_tick).is_some_and(|it| self.tick + 90 < it);
        if *client.status() == Status::Playing && is_early && rng.chance(PRESSES_PER_FRAME) {
            client.submit(rng.below(1_000)).unwrap();
        }
    }

    fn forget(&mut self) {
        *self =
            Self { tick: self.tick, rollbacks_before: self.rollbacks_before, ..Self::default() };
    }

    fn mean_depth(&self) -> f64 {
        self.depths as f64 / self.rollbacks.max(1) as f64
    }
}

struct Ring {
    net: VirtualMatch<Sparring>,
    screens: Vec<Screen>,
    rng: Rng,
}

impl Ring {
    fn new(seed: u64, rules: Rules, join: &Join, links: &[LinkProfile]) -> Self {
        let creator = Join::player().or_create(Setup::new(seed, links.len() as u8)).rules(rules);
        let mut net = VirtualMatch::new(Sparring, &creator, seed).unwrap();
        links.iter().for_each(|link| _ = net.seat(join.clone(), link).unwrap());
        Self { net, screens: vec![Screen::default(); links.len()], rng: Rng::new(seed) }
    }

    fn watch_until(
        &mut self,
        time: Duration,
        mut watch: impl FnMut(Duration, usize, &Client<Sparring>),
    ) {
        let Self { net, screens, rng } = self;
        net.run_until(time, |now, index, client| {
            screens[index].play(client, rng);
            watch(now, index, client);
        });
    }

    fn play_until(&mut self, time: Duration) {
        self.watch_until(time, |_, _, _| {});
    }

    /// Plays until `time`, and has the screens count from there.
    fn warm_up(&mut self, time: Duration) {
        self.play_until(time);
        self.screens.iter_mut().for_each(Screen::forget);
    }

    /// Plays to the end, where everyone must have the straight run's state, with all its commands.
    fn finish(&mut self) {
        let Self { net, screens, rng } = self;
        assert!(net.run_to_end(seconds(300), |_, index, client| screens[index].play(client, rng)));
        let replay = net.replay();
        net.machines().iter().for_each(|machine| assert_true_to(machine.client(), &replay));
    }
}

fn assert_true_to(client: &Client<Sparring>, replay: &Replay) {
    let mut run = Run::new(Sparring, replay.setup().clone()).unwrap();
    let mut commands: Vec<_> = replay.commands().collect();
    commands.sort_by_key(|&(tick, ..)| tick);
    let mut commands = commands.into_iter().peekable();
    while run.tick() < replay.last_tick() {
        while let Some((_, player, bytes)) = commands.next_if(|it| it.0 == run.tick() + 1) {
            run.command(player, postcard::from_bytes::<u32>(bytes).unwrap());
        }
        run.step();
    }
    let stats = client.stats();
    assert_eq!(*client.status(), Status::Ended);
    assert_eq!(client.state().unwrap().digest, run.state().digest);
    assert_eq!((stats.commands_applied, stats.heals), (stats.commands_sent, 0));
}
