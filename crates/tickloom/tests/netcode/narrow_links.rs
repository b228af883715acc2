//! Whole matches on links that have little to spare.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use tickloom::check::{LinkProfile, Trace, VirtualMatch};
use tickloom::{Column, Game, GameInfo, Join, Mode, Rng, Setup, Stats, Status, Step};

use crate::table::{link, ms, seconds, with_outage};

/// IP, UDP and QUIC.
const HEADER_BYTES: u64 = 58;
const GLITCH_TICK: u32 = 150;

/// A game that is only a load on the network: its rules, and a state of some size.
struct Load {
    info: GameInfo,
    state_bytes: u64,
    will_glitch: AtomicBool,
}

impl Game for Load {
    type State = Column<u64>;
    type Command = [u8; 8];
    type Event = ();

    fn info(&self) -> GameInfo {
        self.info.clone()
    }

    fn start(&self, _: &Setup) -> Column<u64> {
        let mut rng = Rng::new(1);
        (0..self.state_bytes / 8).map(|_| rng.next_u64()).collect()
    }

    fn step(&self, cells: &mut Column<u64>, step: &mut Step<'_, Self>) {
        cells[0] = cells[0].wrapping_add(step.commands().count() as u64);
        if step.tick().get() >= GLITCH_TICK && self.will_glitch.swap(false, Ordering::Relaxed) {
            cells[1] ^= 1;
        }
    }
}

struct Match {
    net: VirtualMatch<Load>,
    /// Each player's chance of giving a command in a frame.
    chance: f32,
    rng: Rng,
}

impl Match {
    /// Only the last player has the `narrow` link, and only it may glitch.
    fn new(game: Load, players: u8, others: &LinkProfile, narrow: &LinkProfile) -> Self {
        let sound = Load { info: game.info.clone(), will_glitch: false.into(), ..game };
        let creator = Join::player().or_create(Setup::new(1, players));
        let mut net = VirtualMatch::new(sound, &creator, 1).unwrap();
        (1..players).for_each(|_| _ = net.seat(Join::player(), others).unwrap());
        net.seat_build(Arc::new(game), Join::player(), narrow).unwrap();
        Self { net, chance: 0.05, rng: Rng::new(2) }
    }

    /// Two players with the rules of `duel`, who give 25 commands a second each.
    fn duel(narrow: &LinkProfile) -> Self {
        let info = GameInfo::new("load", 1).with_tick_rate(60).with_rules(|rules| {
            (rules.grace, rules.repeats) = (ms(133), 4);
            (rules.promise_interval, rules.seal_interval) = (ms(33), ms(33));
        });
        let game = Load { info, state_bytes: 64, will_glitch: false.into() };
        Self { chance: 25.0 / 60.0, ..Self::new(game, 2, &link(100), narrow) }
    }

    /// Plays on, and returns the last player's numbers.
    fn run_until(&mut self, time: Duration) -> Stats {
        self.net.run_until(time, |_, _, client| {
            if self.rng.chance(self.chance) {
                client.submit([0; 8]).ok();
            }
        });
        self.net.client(self.net.machines().len() - 1).stats()
    }

    /// Plays on, and returns the last player's bytes a second both ways, and its moved commands.
    fn measure(&mut self, from: u64, to: u64) -> (u64, u64) {
        let [before, after] = [from, to].map(|time| self.run_until(seconds(time)));
        let bytes = |it: &Stats| {
            it.bytes_up + it.bytes_down + (it.packets_up + it.packets_down) * HEADER_BYTES
        };
        (
            (bytes(&after) - bytes(&before)) / (to - from),
            after.commands_moved - before.commands_moved,
        )
    }
}

/// Carries 1,500 bytes every `gap_ms`.
fn trickle(round_trip_ms: u64, gap_ms: u32) -> LinkProfile {
    let trace = Trace::parse(&gap_ms.to_string()).unwrap();
    link(round_trip_ms).with_trace(trace.clone(), trace)
}

#[test]
fn duel_on_a_clean_link_takes_under_13_kilobytes_a_second() {
    let (bytes, moved) = Match::duel(&link(60)).measure(2, 32);
    assert!(bytes < 13_000 && moved == 0, "{bytes} bytes a second, {moved} commands moved");
}

#[test]
fn duel_is_back_at_its_usual_traffic_within_five_seconds_of_a_stall() {
    let narrow = link(100).with_bandwidth(192).with_buffer(ms(500));
    let moments = (1..60_000).filter(|moment| !(10_000..11_000).contains(moment));
    let trace = Trace::parse(&moments.map(|it| format!("{it}\n")).collect::<String>()).unwrap();
    let drops = with_outage(narrow.clone(), seconds(10)..seconds(11));
    let queues = narrow.with_trace(trace.clone(), trace);
    for link in [drops, queues] {
        let mut duel = Match::duel(&link);
        let (usual, _) = duel.measure(2, 10);
        let (_, moved) = duel.measure(12, 14);
        let (after, _) = duel.measure(14, 16);
        assert!(after < usual * 6 / 5 && moved == 0, "{usual} became {after}; {moved} moved");
        assert_eq!(duel.measure(16, 40).1, 0);
    }
}

#[test]
fn duel_on_a_link_of_64_kilobits_evicts_nobody() {
    let mut duel = Match::duel(&trickle(100, 188));
    for minute in 1..=5 {
        let stats = duel.run_until(seconds(60 * minute));
        assert_eq!((duel.net.client(1).status(), stats.connections), (&Status::Playing, 1));
        assert!(stats.lead < 60, "{stats:?}");
    }
}

#[test]
fn evidence_does_not_stall_a_lockstep_player_on_a_narrow_link() {
    let stalls = [false, true].map(|will_glitch| {
        let lockstep = Mode::Lockstep { turn: ms(400) };
        let info = GameInfo::new("load", 1).with_rules(|rules| rules.mode = lockstep);
        let game = Load { info, state_bytes: 600_000, will_glitch: will_glitch.into() };
        let mut game = Match::new(game, 3, &link(200), &trickle(200, 47));
        let stats = game.run_until(seconds(60));
        assert_eq!(stats.bytes_up > 600_000, will_glitch, "the evidence is sent: {stats:?}");
        stats.ticks_stalled
    });
    assert!(stalls[1] <= stalls[0] + 60, "{stalls:?}");
}
