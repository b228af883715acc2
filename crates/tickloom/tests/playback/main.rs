//! The replay player, against straight runs of the same commands.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use tickloom::check::{Mismatch, Playback, Run};
use tickloom::{
    Column, Ending, Game, GameInfo, Outcome, PlayerId, Presence, Replay, Rng, Setup, Step, Tick,
};
use tickloom_protocol::codec::{Framed, Wire};
use tickloom_protocol::log::{Basis, Entry, StateHash, Verdict};
use tickloom_protocol::{Header, MatchResult, PlayerSet, ReplayLog};

/// A game whose state depends on the order of all that it was told, and whose builds can differ.
#[derive(Default)]
struct Mixer {
    info: Option<GameInfo>,
    finish: Option<(u32, u8)>,
    miscounts_on: Option<u32>,
    steps: AtomicU32,
}

impl Game for Mixer {
    type State = Column<u32>;
    type Command = u8;
    type Event = u8;

    fn info(&self) -> GameInfo {
        self.info.clone().unwrap_or_else(|| GameInfo::new("mixer", 1))
    }

    fn start(&self, _: &Setup) -> Column<u32> {
        vec![1; 16].into()
    }

    fn step(&self, sums: &mut Column<u32>, step: &mut Step<'_, Self>) {
        self.steps.fetch_add(1, Ordering::Relaxed);
        let tick = step.tick().get();
        let sum = &mut sums[tick as usize % 16];
        *sum ^= step.presences().count() as u32 + u32::from(self.miscounts_on == Some(tick));
        for (_, &value) in step.commands() {
            *sum = sum.wrapping_mul(31).wrapping_add(value.into());
            step.emit(value);
        }
        if let Some((_, winner)) = self.finish.filter(|&(last, _)| last == tick) {
            step.finish(Outcome::winner(PlayerId::new(winner)));
        }
    }
}

struct Recording {
    replay: Replay,
    /// The straight run's hash and events, by tick.
    truth: Vec<(u64, Vec<u8>)>,
}

/// Seals `ticks` ticks. Within a tick, the log holds the seats in the wrong order.
fn record(game: Mixer, ticks: u32, ending: Ending) -> Recording {
    let header = Header::new(&game.info(), Setup::new(0, 2));
    let mut run = Run::new(game, header.setup.clone()).unwrap();
    let (mut log, mut truth, mut rng) = (Vec::new(), vec![(run.hash(), Vec::new())], Rng::new(1));
    for tick in (1..=ticks).map(Tick::new) {
        for player in [1, 0].map(PlayerId::new) {
            let (number, value) = (tick.get() * 2, rng.below(256) as u8);
            if rng.chance(0.3) {
                Entry::Command { tick, player, number, bytes: &[value] }.put_frame(&mut log);
                Entry::Command { tick, player, number: number + 1, bytes: &[] }.put_frame(&mut log);
                run.command(player, value);
            } else if rng.chance(0.01) {
                Entry::Presence { tick, player, presence: Presence::Away }.put_frame(&mut log);
                run.presence(player, Presence::Away);
            }
        }
        let events = run.step().to_vec();
        truth.push((run.hash(), events));
        Entry::Seal { tick }.put_frame(&mut log);
        if tick.get() % 30 == 0 && run.tick() == tick {
            let verdict = Verdict::Agreed { hash: StateHash(run.hash()), basis: Basis::Majority };
            Entry::Verdict { tick, verdict }.put_frame(&mut log);
        }
    }
    // Only a room makes results, so this one is read from its parts.
    let mut parts = Vec::new();
    (if ending == Ending::Finished { run.tick() } else { Tick::new(ticks) }).put(&mut parts);
    ending.put(&mut parts);
    run.outcome().cloned().put(&mut parts);
    PlayerSet::EMPTY.put(&mut parts);
    Entry::End { result: MatchResult::take(&mut &parts[..]).unwrap() }.put_frame(&mut log);
    Recording { replay: Replay::from_log(header, log).unwrap(), truth }
}

fn finishing(tick: u32, winner: u8) -> Mixer {
    Mixer { finish: Some((tick, winner)), ..Mixer::default() }
}

#[test]
fn any_series_of_seeks_shows_what_a_straight_run_does() {
    let Recording { replay, truth } = record(Mixer::default(), 1_000, Ending::TimeLimit);
    for budget in [0, 1_000, usize::MAX] {
        let playback = Playback::new(Mixer::default(), &replay).unwrap();
        let (mut playback, mut rng) = (playback.with_memory_budget(budget), Rng::new(2));
        for target in (0..300).map(|_| rng.below(1_100)).chain([0, 32, 33, 32, 0, 1_000]) {
            playback.seek(Tick::new(target));
            assert_eq!(playback.tick().get(), target.min(1_000));
            let shown = (playback.hash(), playback.events().to_vec());
            assert_eq!(shown, truth[playback.tick().get() as usize], "tick {target}");
        }
        assert!(!playback.step());
        assert_eq!(playback.verify(), Ok(33));
    }
}

#[test]
fn a_seek_two_hours_in_costs_no_more_than_an_early_one() {
    const TWO_HOURS: u32 = 2 * 60 * 60 * 30;
    let Recording { replay, truth } = record(Mixer::default(), TWO_HOURS, Ending::TimeLimit);
    let game = Arc::new(Mixer::default());
    let playback = Playback::<Mixer>::new(Arc::clone(&game), &replay).unwrap();
    let mut playback = playback.with_memory_budget(256 * 1024);
    playback.seek(replay.last_tick());

    let mut worst_steps = |ticks: std::ops::Range<u32>| {
        let costs = ticks.rev().map(|tick| {
            game.steps.store(0, Ordering::Relaxed);
            playback.seek(Tick::new(tick));
            assert_eq!(playback.hash(), truth[tick as usize].0);
            game.steps.load(Ordering::Relaxed)
        });
        costs.max().unwrap()
    };
    let (early, late) = (worst_steps(0..1_100), worst_steps(TWO_HOURS - 1_100..TWO_HOURS));
    assert!(late <= early, "{late} steps late, {early} early");
    assert!((64..=512).contains(&early), "the budget should have thinned the keyframes: {early}");
}

#[test]
fn verifying_names_the_first_vote_that_differs() {
    let Recording { replay, truth } = record(Mixer::default(), 300, Ending::TimeLimit);
    let changed = Mixer { miscounts_on: Some(100), ..Mixer::default() };
    let mut playback = Playback::new(changed, &replay).unwrap();
    let mismatch = playback.verify().unwrap_err();
    let (tick, agreed) = (Tick::new(120), truth[120].0);
    assert_eq!(mismatch, Mismatch::Hash { tick, agreed, found: playback.hash() });
}

#[test]
fn verifying_compares_the_result() {
    let Recording { replay, .. } = record(finishing(100, 0), 110, Ending::Finished);
    let verify = |game| Playback::new(game, &replay).unwrap().verify();
    assert_eq!(verify(finishing(100, 0)), Ok(3));
    assert_eq!(verify(finishing(100, 1)), Err(Mismatch::Outcome { tick: Tick::new(100) }));
    assert_eq!(verify(Mixer::default()), Err(Mismatch::Outcome { tick: Tick::new(100) }));
    for tick in [40, 95] {
        let early = Mismatch::FinishedEarly { tick: Tick::new(tick) };
        assert_eq!(verify(finishing(tick, 0)), Err(early));
    }
}

#[test]
fn a_game_that_finished_before_the_log_did_ends_on_its_own_last_tick() {
    let Recording { replay, truth } = record(finishing(100, 1), 200, Ending::Abandoned);
    let mut playback = Playback::new(finishing(100, 1), &replay).unwrap();
    assert_eq!(playback.verify(), Ok(3));
    playback.seek(Tick::new(50));
    assert_eq!(playback.outcome(), None);
    playback.seek(replay.last_tick());
    assert_eq!((playback.tick().get(), playback.hash()), (100, truth[100].0));
    assert_eq!(playback.outcome(), Some(&Outcome::winner(PlayerId::new(1))));
}

#[test]
fn another_game_version_or_content_is_named() {
    let Recording { replay, .. } = record(Mixer::default(), 1, Ending::TimeLimit);
    for (info, expected) in [
        (GameInfo::new("dice", 1), "wrong game: the match is for mixer v1; this build plays dice"),
        (GameInfo::new("mixer", 2), "wrong version: the match is for mixer v1; this build plays"),
        (GameInfo::new("mixer", 1).with_content(7), "wrong content"),
    ] {
        let game = Mixer { info: Some(info), ..Mixer::default() };
        let message = Playback::new(game, &replay).err().unwrap().to_string();
        assert!(message.starts_with(expected), "{message}");
    }
}
