//! The faults that a campaign plants, and how a seed picks them.

use std::ops::Range;
use std::time::Duration;

use crate::check::{Direction, LinkProfile};
use crate::{InputDelay, Rng, Tampering};

pub(super) const BOTH_WAYS: &[Direction] = &[Direction::Up, Direction::Down];

#[derive(Clone, Debug)]
pub(super) enum Fault {
    /// The link is dead in these directions for a while.
    Outage(&'static [Direction], Duration),
    Link(LinkProfile),
    /// The player's direct link to this other one is made, or changes.
    DirectLink(usize, LinkProfile),
    Drift(f64),
    Freeze(Duration),
    /// The game's thread is busy, and its transport answers for it.
    Block(Duration),
    /// The machine draws this many frames a second, until the network heals.
    Slow(u32),
    Restart(Duration),
    /// The machine dies, and never comes back.
    Crash,
    Quit,
    /// This many commands at once, padded to this many bytes.
    Burst(u32, usize),
    Delay(InputDelay),
    Pause,
    Resume,
    /// The player asks for this speed, in percent.
    Speed(u32),
    ServerCommand,
    Glitch(Tampering),
    RelayRestart(Duration),
    /// The referees die, and the relay has no other for a while.
    RefereeOutage(Duration),
    RefereeReturn,
    Spectator,
    /// Another player asks for a seat to drop into.
    Newcomer,
}

impl Fault {
    pub(super) fn duration(&self) -> Duration {
        match *self {
            Self::RelayRestart(lasts) | Self::RefereeOutage(lasts) => lasts,
            _ => self.absence(),
        }
    }

    /// For how long it keeps its player from a relay that is running.
    pub(super) fn absence(&self) -> Duration {
        match *self {
            Self::Outage(_, lasts) | Self::Restart(lasts) => lasts,
            Self::Freeze(lasts) | Self::Block(lasts) => lasts,
            _ => Duration::ZERO,
        }
    }
}

pub(super) fn milliseconds(rng: &mut Rng, range: Range<u64>) -> Duration {
    Duration::from_millis(rng.range(range))
}

pub(super) fn pick<T: Copy, const N: usize>(rng: &mut Rng, choices: [T; N]) -> T {
    choices[rng.below(N as u32) as usize]
}

pub(super) fn any_link(rng: &mut Rng) -> LinkProfile {
    let (roughness, longest) = (pick(rng, [0.0, 0.2, 1.0]), pick(rng, [1, 20, 400, 400, 400]));
    let link = match rng.below(4) {
        0 => LinkProfile::default()
            .with_bandwidth(rng.range(256..2_000))
            .with_buffer(milliseconds(rng, 50..500)),
        _ => LinkProfile::default(),
    };
    link.with_round_trip(milliseconds(rng, 0..longest))
        .with_jitter(milliseconds(rng, 0..120).mul_f32(roughness))
        .with_loss(rng.f32() * 0.3 * roughness)
        .with_burst(1.0 + rng.f32() * 3.0)
        .with_duplication(rng.f32() * 0.2 * roughness)
        .with_reordering(rng.f32() * 0.3 * roughness)
}

pub(super) fn any_delay(rng: &mut Rng) -> InputDelay {
    if rng.chance(0.3) { InputDelay::Auto } else { InputDelay::Ticks(pick(rng, [0, 0, 2, 6])) }
}

pub(super) fn any_fault(rng: &mut Rng) -> Fault {
    // Mostly around the 3 s after which a player is away, and sometimes past the prediction limit.
    let longest = pick(rng, [1_000, 4_000, 7_000, 25_000]);
    let lasts = milliseconds(rng, longest / 2..longest);
    match rng.below(48) {
        0..6 => Fault::Outage(BOTH_WAYS, lasts),
        6..10 => Fault::Outage(&[Direction::Up], lasts),
        10..14 => Fault::Outage(&[Direction::Down], lasts),
        14..16 => Fault::Link(any_link(rng)),
        16..18 => Fault::Drift(0.97 + 0.06 * rng.f64()),
        18..20 => Fault::Freeze(lasts),
        20..22 => Fault::Block(lasts),
        22..26 => Fault::Restart(lasts),
        26..29 => Fault::Quit,
        29 => Fault::Crash,
        30..32 => Fault::Burst(rng.range(10..300), 0),
        32..34 => Fault::Burst(rng.range(1..3), rng.range(1_000..20_000_u32) as usize),
        34..36 => Fault::Delay(any_delay(rng)),
        36..38 => Fault::Pause,
        38..42 => Fault::RelayRestart(lasts),
        42..44 => Fault::RefereeOutage(lasts),
        44..46 => Fault::Newcomer,
        _ => Fault::Spectator,
    }
}

/// A fault of one to two and a half minutes, which outlasts the room's timers.
pub(super) fn any_long_fault(rng: &mut Rng) -> Fault {
    let lasts = milliseconds(rng, 60_000..150_000);
    match rng.below(8) {
        0 | 1 => Fault::Outage(BOTH_WAYS, lasts),
        2 => Fault::Outage(&[Direction::Down], lasts),
        3 => Fault::Freeze(lasts),
        4 => Fault::Restart(lasts),
        5 => Fault::RefereeOutage(lasts),
        6 => Fault::Block(lasts),
        _ => Fault::RelayRestart(lasts),
    }
}
