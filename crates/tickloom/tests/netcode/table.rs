//! A match of the ledger game with scripted players, and the truth to hold it against.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use tickloom::check::{Direction, LinkProfile, Run, VirtualMatch};
use tickloom::{Client, Event, Game, Join, Notice, PlayerId, Presence, Replay, Rng, Rules};
use tickloom::{Ending, Outcome, Setup, Status, Tick};
use tickloom_protocol::ReplayLog;
use tickloom_protocol::log::Entry;

use crate::ledger::{Ledger, News, Order};

pub fn ms(milliseconds: u64) -> Duration {
    Duration::from_millis(milliseconds)
}

pub fn seconds(seconds: u64) -> Duration {
    Duration::from_secs(seconds)
}

pub fn player(seat: usize) -> PlayerId {
    PlayerId::new(seat as u8)
}

pub fn link(round_trip_ms: u64) -> LinkProfile {
    LinkProfile::default().with_round_trip(ms(round_trip_ms))
}

pub fn lossy(round_trip_ms: u64, loss: f32) -> LinkProfile {
    link(round_trip_ms).with_jitter(ms(round_trip_ms / 4)).with_loss(loss)
}

pub fn with_outage(link: LinkProfile, during: std::ops::Range<Duration>) -> LinkProfile {
    link.with_outage(Direction::Up, during.clone()).with_outage(Direction::Down, during)
}

/// The default rules, for a match of this many seconds.
pub fn rules(seconds: u32) -> Rules {
    let mut rules = Rules::default();
    rules.last_tick = Some(Tick::new(30 * seconds));
    rules
}

/// What one machine has done and been told.
#[derive(Default)]
pub struct Diary {
    pub notes_given: u32,
    pub events: Vec<Event<News>>,
    pub notices: Vec<Notice>,
    pub statuses: Vec<Status>,
    pub replay: Vec<u8>,
    pub tick: Tick,
    pub max_lead: u32,
}

pub struct Table {
    pub net: VirtualMatch<Ledger>,
    pub diaries: Vec<Diary>,
    /// Each player's chance of making a note in a frame.
    pub chance: f32,
    /// The players that make no notes.
    pub idle: Vec<usize>,
    /// No notes are made after this tick.
    pub quiet_from: Tick,
    pub seed: u64,
    rng: Rng,
}

impl Table {
    pub fn empty(seed: u64, setup: Setup, rules: Rules) -> Self {
        let quiet_from = rules.last_tick.map_or(Tick::new(u32::MAX), |last| last - 150);
        let creator = Join::player().or_create(setup).rules(rules);
        let net = VirtualMatch::new(Ledger::default(), &creator, seed).unwrap();
        let (diaries, idle) = (Vec::new(), Vec::new());
        Self { net, diaries, chance: 0.05, idle, quiet_from, seed, rng: Rng::with_stream(seed, 1) }
    }

    /// One player for each link, seated in order.
    pub fn new(seed: u64, rules: Rules, links: &[LinkProfile]) -> Self {
        Self::with_joins(
            seed,
            rules,
            links.iter().map(|link| (Join::player(), link.clone())).collect(),
        )
    }

    pub fn with_joins(seed: u64, rules: Rules, joins: Vec<(Join, LinkProfile)>) -> Self {
        let mut table = Self::empty(seed, Setup::new(seed, joins.len() as u8), rules);
        for (join, link) in joins {
            table.net.seat(join, &link).unwrap();
        }
        table
    }

    pub fn provide_referee(&mut self) {
        self.net.provide_referee(Arc::new(Ledger::default()), Join::referee(), &link(20));
    }

    pub fn client(&mut self, index: usize) -> &mut Client<Ledger> {
        self.net.machine(index).client_mut()
    }

    pub fn run_until(&mut self, time: Duration) {
        self.run_with(time, |_, _| {});
    }

    /// Plays until `time`, and checks on every frame that the drawn tick never goes back.
    pub fn run_with(&mut self, time: Duration, mut frame: impl FnMut(usize, &mut Client<Ledger>)) {
        let Self { net, diaries, chance, idle, quiet_from, seed, rng } = self;
        net.run_until(time, |_, index, client| {
            diaries.resize_with(diaries.len().max(index + 1), Diary::default);
            let diary = &mut diaries[index];
            assert!(client.tick() >= diary.tick, "seed {seed}: machine {index} went back in time");
            diary.tick = client.tick();
            diary.max_lead = diary.max_lead.max(client.stats().lead);
            diary.events.extend_from_slice(client.events());
            diary.notices.extend_from_slice(client.notices());
            diary.replay.extend_from_slice(client.recorded());
            if diary.statuses.last() != Some(client.status()) {
                diary.statuses.push(client.status().clone());
            }
            let may_play = client.tick() < *quiet_from && !idle.contains(&index);
            if rng.chance(*chance)
                && may_play
                && client.submit(Order::Note(diary.notes_given)).is_ok()
            {
                diary.notes_given += 1;
            }
            frame(index, client);
        });
    }

    /// Plays until every client has settled.
    pub fn finish(&mut self) {
        let last = self.net.room().header().rules.last_tick.map_or(0, Tick::get);
        let deadline = self.net.now() + seconds(u64::from(last) / 30 + 400);
        while !self.net.machines().iter().all(|machine| machine.client().is_settled()) {
            let statuses: Vec<_> =
                self.net.machines().iter().map(|it| it.client().status()).collect();
            assert!(
                self.net.now() < deadline,
                "seed {}: the match does not end: {statuses:?}",
                self.seed
            );
            self.run_until(self.net.now() + ms(200));
        }
    }

    /// Checks that these machines ended on the state of a straight run of the relay's log.
    pub fn assert_in_sync(&self, machines: impl IntoIterator<Item = usize>) {
        let run = straight_run(&self.net.replay());
        for index in machines {
            let client = self.net.client(index);
            let (seed, status) = (self.seed, client.status());
            assert_eq!(
                client.final_hash(),
                Some((run.tick(), run.hash())),
                "seed {seed}: machine {index}: {status:?}"
            );
        }
    }

    /// Checks that a machine's notes are in the log exactly once, in order.
    pub fn assert_notes_landed(&self, index: usize) {
        let seat = self.net.client(index).player().unwrap();
        let notes = self.commands_of(seat).into_iter().filter_map(|(_, order)| match order {
            Order::Note(note) => Some(note),
            _ => None,
        });
        let given = self.diaries[index].notes_given;
        assert!(notes.eq(0..given), "seed {}: machine {index} gave {given} notes", self.seed);
    }

    /// Plays to the end, and checks that nothing went wrong for anybody.
    pub fn finish_in_sync(&mut self) {
        self.finish();
        let machines = 0..self.net.machines().len();
        self.assert_in_sync(machines.clone());
        machines
            .filter(|&it| self.net.client(it).player().is_some())
            .for_each(|it| self.assert_notes_landed(it));
        let stats = self.net.room().stats();
        assert_eq!((stats.dissents, stats.malformed), (0, 0), "seed {}", self.seed);
    }

    /// Why the match ended, and its ranks.
    pub fn ending(&self) -> (Ending, Option<Outcome>) {
        let result = self.net.room().result().expect("the match has not ended");
        (result.ending, result.outcome.clone())
    }

    pub fn commands_of(&self, seat: PlayerId) -> Vec<(Tick, Order)> {
        let replay = self.net.replay();
        let commands = replay.entries().filter_map(|entry| match entry {
            Entry::Command { tick, player, bytes, .. } if player == seat => {
                Some((tick, postcard::from_bytes(bytes).ok()?))
            }
            _ => None,
        });
        commands.collect()
    }

    pub fn presences_of(&self, seat: usize) -> Vec<Presence> {
        let replay = self.net.replay();
        let presences = replay.entries().filter_map(|entry| match entry {
            Entry::Presence { player, presence, .. } if player.index() == seat => Some(presence),
            _ => None,
        });
        presences.collect()
    }
}

/// The log run once from its start, by hand, with none of the client's machinery.
pub fn straight_run(replay: &Replay) -> Run<Ledger> {
    straight_run_of(Ledger::default(), replay)
}

pub fn straight_run_of<G: Game>(game: G, replay: &Replay) -> Run<G> {
    let mut by_tick = BTreeMap::<Tick, Vec<Entry<'_>>>::new();
    replay.entries().for_each(|entry| by_tick.entry(entry.tick()).or_default().push(entry));
    let mut run = Run::at_start_of(game, replay).unwrap();
    while run.tick() < replay.last_tick() && run.outcome().is_none() {
        for entry in by_tick.remove(&(run.tick() + 1)).unwrap_or_default() {
            match entry {
                Entry::Presence { player, presence, .. } => run.presence(player, presence),
                Entry::Command { player, bytes, .. } => {
                    postcard::from_bytes(bytes).into_iter().for_each(|it| run.command(player, it));
                }
                Entry::ServerCommand { bytes, .. } => {
                    postcard::from_bytes(bytes).into_iter().for_each(|it| run.server_command(it));
                }
                _ => {}
            }
        }
        run.step();
    }
    run
}
