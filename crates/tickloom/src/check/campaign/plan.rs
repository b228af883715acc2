//! What one seed of a campaign picks: players, rules, links, and faults with their times.

use std::time::Duration;

use crate::check::{Direction, LinkProfile};
use crate::{GameInfo, InputDelay, Join, Mode, Rng, Rules, Tick};

/// Faults begin within this time.
const STORM: Duration = Duration::from_secs(12);
/// How long the bots play on once the network has healed.
const AFTERMATH: Duration = Duration::from_secs(3);
/// How long the match goes on after that, so that every client is back and every command lands.
const CALM: Duration = Duration::from_secs(8);

#[derive(Clone, Debug)]
pub(super) enum Fault {
    /// The link is dead in these directions for a while.
    Outage(&'static [Direction], Duration),
    Link(LinkProfile),
    Drift(f64),
    Freeze(Duration),
    Restart(Duration),
    Quit,
    /// This many commands at once, padded to this many bytes.
    Burst(u32, usize),
    Delay(InputDelay),
    Pause,
    Resume,
    Glitch,
    RelayRestart(Duration),
    Spectator,
}

#[derive(Debug)]
pub(super) struct Seat {
    pub(super) join: Join,
    pub(super) link: LinkProfile,
    pub(super) frame_rate: u32,
    pub(super) commands_per_second: f32,
}

#[derive(Debug)]
pub(super) struct Plan {
    pub(super) rules: Rules,
    pub(super) seats: Vec<Seat>,
    /// When, to which player, and what. They are sorted by time.
    pub(super) faults: Vec<(Duration, usize, Fault)>,
    /// From here on, every link is good.
    pub(super) heals_at: Duration,
    pub(super) bots_stop_at: Duration,
}

fn milliseconds(rng: &mut Rng, range: std::ops::Range<u64>) -> Duration {
    Duration::from_millis(rng.range(range))
}

fn pick<T: Copy, const N: usize>(rng: &mut Rng, choices: [T; N]) -> T {
    choices[rng.below(N as u32) as usize]
}

impl Plan {
    pub(super) fn new(rng: &mut Rng, game: &GameInfo, players: usize) -> Self {
        let seats = (0..players).map(|_| any_seat(rng, game.tick_rate())).collect();
        let mut faults = Vec::new();
        for _ in 0..rng.below(9) {
            let (at, player) = (STORM.mul_f32(rng.f32()), rng.below(players as u32) as usize);
            let fault = any_fault(rng);
            if matches!(fault, Fault::Pause) {
                faults.push((
                    at + milliseconds(rng, 0..4_000),
                    rng.below(players as u32) as usize,
                    Fault::Resume,
                ));
            }
            faults.push((at, player, fault));
        }
        // A forfeit could end the match before a vote has caught the glitch.
        let quits = faults.iter().filter(|(.., fault)| matches!(fault, Fault::Quit)).count();
        if quits + 2 <= players && rng.chance(0.25) {
            faults.push((
                STORM.mul_f32(rng.f32()),
                rng.below(players as u32) as usize,
                Fault::Glitch,
            ));
        }
        faults.sort_by_key(|(at, ..)| *at);

        let end = |(at, _, fault): &(Duration, usize, Fault)| match fault {
            Fault::Outage(_, lasts)
            | Fault::Freeze(lasts)
            | Fault::Restart(lasts)
            | Fault::RelayRestart(lasts) => *at + *lasts,
            _ => *at,
        };
        // One machine's freezes add up, so the sum is a safe bound.
        let suspended = faults.iter().map(|(.., fault)| match fault {
            Fault::Freeze(lasts) | Fault::Restart(lasts) => *lasts,
            _ => Duration::ZERO,
        });
        let heals_at = faults.iter().map(end).fold(STORM + suspended.sum(), Duration::max);
        let mut rules = any_rules(rng, game);
        rules.last_tick =
            Some(Tick::new(game.id().tick_rate.ticks_in(heals_at + AFTERMATH + CALM)));
        Self { rules, seats, faults, heals_at, bots_stop_at: heals_at + AFTERMATH }
    }
}

impl std::fmt::Display for Plan {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "{} players, {:?}", self.seats.len(), self.rules.mode)?;
        self.faults.iter().try_for_each(|(at, player, fault)| match fault {
            Fault::Link(_) => write!(formatter, "\n{at:.2?}: player {player}: another link"),
            _ => write!(formatter, "\n{at:.2?}: player {player}: {fault:.2?}"),
        })
    }
}

fn any_rules(rng: &mut Rng, game: &GameInfo) -> Rules {
    let mut rules = game.rules().clone();
    if rng.chance(0.25) {
        rules.mode = Mode::Lockstep { turn: milliseconds(rng, 0..400) };
        rules.allowance = milliseconds(rng, 1_000..20_000);
    }
    if rng.chance(0.5) {
        rules.grace = milliseconds(rng, 0..1_200);
        rules.hash_interval = pick(rng, [1, 5, 30, 60]);
        rules.promise_interval = milliseconds(rng, 30..1_000);
        rules.seal_interval = milliseconds(rng, 30..500);
        rules.repeats = rng.below(4) as u8;
        rules.spectator_delay = milliseconds(rng, 0..2) * 3_000;
    }
    rules
}

pub(super) fn any_link(rng: &mut Rng) -> LinkProfile {
    let roughness = pick(rng, [0.0, 0.2, 1.0]);
    LinkProfile::default()
        .with_round_trip(milliseconds(rng, 0..400))
        .with_jitter(milliseconds(rng, 0..120).mul_f32(roughness))
        .with_loss(rng.f32() * 0.3 * roughness)
        .with_burst(1.0 + rng.f32() * 3.0)
        .with_duplication(rng.f32() * 0.2 * roughness)
        .with_reordering(rng.f32() * 0.3 * roughness)
}

fn any_delay(rng: &mut Rng) -> InputDelay {
    if rng.chance(0.3) { InputDelay::Auto } else { InputDelay::Ticks(pick(rng, [0, 0, 2, 6])) }
}

fn any_seat(rng: &mut Rng, tick_rate: u32) -> Seat {
    let frame_rate = pick(rng, [24, 60, 60, 144]);
    let mut join = Join::player().input_delay(any_delay(rng));
    if rng.chance(0.3) {
        join = join
            .snapshot_interval(rng.range(1..=20))
            .snapshot_memory(pick(rng, [0, 1 << 14, 1 << 30]));
    }
    if rng.chance(0.3) {
        join = join.step_budget(2 * tick_rate.div_ceil(frame_rate) + rng.range(2..5_u32));
    }
    Seat {
        join,
        link: any_link(rng),
        frame_rate,
        commands_per_second: pick(rng, [0.0, 2.0, 6.0, 20.0]),
    }
}

fn any_fault(rng: &mut Rng) -> Fault {
    // Mostly around the 3 s after which a player is away, and sometimes past the prediction limit.
    let longest = pick(rng, [1_000, 4_000, 7_000, 25_000]);
    let lasts = milliseconds(rng, longest / 2..longest);
    match rng.below(20) {
        0..=2 => Fault::Outage(&[Direction::Up, Direction::Down], lasts),
        3 | 4 => Fault::Outage(&[Direction::Up], lasts),
        5 | 6 => Fault::Outage(&[Direction::Down], lasts),
        7 => Fault::Link(any_link(rng)),
        8 => Fault::Drift(0.97 + 0.06 * rng.f64()),
        9 | 10 => Fault::Freeze(lasts),
        11 | 12 => Fault::Restart(lasts),
        13 => Fault::Quit,
        14 => Fault::Burst(rng.range(10..300), 0),
        15 => Fault::Burst(rng.range(1..3), rng.range(1_000..20_000_u32) as usize),
        16 => Fault::Delay(any_delay(rng)),
        17 => Fault::Pause,
        18 => Fault::RelayRestart(lasts),
        _ => Fault::Spectator,
    }
}
