//! What one seed of a campaign picks: seats, rules, links, cheats, and faults with their times.

use std::time::Duration;

use tickloom_protocol::GameId;

use super::Campaign;
use super::cheat::Trick;
use super::engine::Engine;
use super::faults::{self, BOTH_WAYS, Fault, milliseconds, pick};
use crate::check::LinkProfile;
use crate::{
    GameInfo, Join, Mode, Rng, Rules, Seat, SeatKind, Setup, SpeedControl, Tampering, Tick,
};

/// Faults begin within this time.
pub(super) const STORM: Duration = Duration::from_secs(12);
/// How long a slow machine stays slow.
const SLOW_SPELL: Duration = Duration::from_secs(100);
/// How long the bots play on once the network has healed.
const AFTERMATH: Duration = Duration::from_secs(3);
/// How long the match goes on after that, so that every client is back and every command lands.
const CALM: Duration = Duration::from_secs(8);

/// A player who is there from the start. Its index is that of its machine.
#[derive(Debug)]
pub(super) struct Player {
    pub(super) join: Join,
    pub(super) link: LinkProfile,
    pub(super) frame_rate: u32,
    pub(super) engine: Engine,
    pub(super) commands_per_second: f32,
    /// How it cheats, and from when.
    pub(super) cheat: Option<(Trick, Duration)>,
    /// It switches its machine off as soon as the relay has its report of the end.
    pub(super) leaves_at_end: bool,
}

#[derive(Debug)]
pub(super) struct Plan {
    pub(super) setup: Setup,
    pub(super) rules: Rules,
    pub(super) players: Vec<Player>,
    pub(super) has_referee: bool,
    /// When, to which player, and what. They are sorted by time.
    pub(super) faults: Vec<(Duration, usize, Fault)>,
    /// From here on, every link is good.
    pub(super) heals_at: Duration,
    pub(super) bots_stop_at: Duration,
    /// The match outlasts its faults, and they are short enough for every command to land in time.
    pub(super) ends_calmly: bool,
    /// A fault lasts for a minute or more.
    pub(super) is_long: bool,
}

impl Plan {
    pub(super) fn new(rng: &mut Rng, game: &GameInfo, setup: Setup, dishonest: bool) -> Self {
        let seats_of = |kind| setup.seats().iter().filter(|seat| seat.kind() == kind).count();
        let latecomers = if rng.chance(0.5) { rng.range(0..=2_u32) as usize } else { 0 };
        let latecomers = latecomers.min(seats_of(SeatKind::DropIn));
        let count = (seats_of(SeatKind::Required) + seats_of(SeatKind::DropIn) - latecomers).max(1);
        let is_long = count <= 8 && rng.chance(0.05);
        let (mut rules, has_referee) = (any_rules(rng, game), rng.chance(0.6));
        rules.always_referee = has_referee && rng.chance(0.3);

        let is_costly = is_long || count > 5;
        let mut players: Vec<_> = (0..count).map(|_| any_player(rng, game, is_costly)).collect();
        // Some faults show only when every answer comes at once.
        if rng.chance(0.15) {
            let near = LinkProfile::default().with_round_trip(milliseconds(rng, 0..3) * 20);
            players.iter_mut().for_each(|player| player.link = near.clone());
        }
        if dishonest {
            // Mostly a minority. But a referee must protect the honest from more, and without one a
            // cheat in a match of two may spoil it but never win it.
            let most = if rules.always_referee { count - 1 } else { (count - 1) / 2 };
            for _ in 0..rng.range(1..=most.max(1) as u32) {
                let cheat = Some((Trick::any(rng), STORM.mul_f32(rng.f32())));
                players[rng.below(count as u32) as usize].cheat = cheat;
            }
        }
        let mut faults = any_faults(rng, count, is_long);
        faults.extend((0..latecomers).map(|_| (STORM.mul_f32(rng.f32()), 0, Fault::Newcomer)));
        if rules.always_referee && rng.chance(0.2) {
            let (at, lasts) = (STORM.mul_f32(rng.f32()), milliseconds(rng, 20_000..30_000));
            faults.extend([
                (at, 0, Fault::RefereeOutage(lasts)),
                (at + lasts, 0, Fault::RefereeReturn),
            ]);
        }
        faults.sort_by_key(|(at, ..)| *at);

        // One machine's freezes add up.
        let suspended = (0..count).map(|player| {
            let own = faults.iter().filter(|(_, struck, _)| *struck == player);
            let stops = own.map(|(.., fault)| match fault {
                Fault::Freeze(lasts) | Fault::Block(lasts) | Fault::Restart(lasts) => *lasts,
                Fault::Slow(_) => SLOW_SPELL,
                _ => Duration::ZERO,
            });
            STORM + stops.sum()
        });
        let ends = faults.iter().map(|(at, _, fault)| *at + fault.duration());
        let heals_at = ends.chain(suspended).fold(STORM, Duration::max);

        let cheats = players.iter().filter_map(|player| player.cheat);
        let caught_at = cheats.map(|(trick, from)| from + trick.time_to_catch()).max();
        let caught_at = caught_at.filter(|_| count <= 5 && rng.chance(0.25)).unwrap_or_default();
        let ends_early = rng.chance(0.25);
        let length = match ends_early {
            true => heals_at.mul_f32(rng.f32()),
            false => (heals_at + AFTERMATH + CALM).max(caught_at),
        };
        rules.last_tick = Some(Tick::new(GameId::of(game).tick_rate.ticks_in(length).max(1)));
        let (bots_stop_at, ends_calmly) = (heals_at + AFTERMATH, !ends_early && !is_long);
        Self {
            setup,
            rules,
            players,
            has_referee,
            faults,
            heals_at,
            bots_stop_at,
            ends_calmly,
            is_long,
        }
    }

    /// Adds changes of speed and a backend's commands to some plans.
    pub(super) fn add_extras(&mut self, rng: &mut Rng) {
        let rules = &mut self.rules;
        rules.adaptive_speed = rules.mode != Mode::Rollback && rng.chance(0.3);
        rules.server_commands = rng.chance(0.2);
        rules.record_chat = rng.chance(0.2);
        let mut extras = vec![Fault::ServerCommand; if rules.server_commands { 4 } else { 0 }];
        if !self.is_long && rng.chance(0.15) {
            rules.speed_control = SpeedControl::Anyone;
            extras.extend((0..3).map(|_| Fault::Speed(pick(rng, [25, 50, 100, 200, 400]))));
            // The last tick no longer comes at the time that was planned.
            self.ends_calmly = false;
        }
        for fault in extras {
            let player = rng.below(self.players.len() as u32) as usize;
            self.faults.push((STORM.mul_f32(rng.f32()), player, fault));
        }
        self.faults.sort_by_key(|(at, ..)| *at);
    }

    pub(super) fn faults_of(&self, player: usize) -> impl Iterator<Item = &Fault> {
        self.faults.iter().filter(move |(_, struck, _)| *struck == player).map(|(.., fault)| fault)
    }

    pub(super) fn trick_of(&self, machine: usize) -> Option<Trick> {
        Some(self.players.get(machine)?.cheat?.0)
    }

    pub(super) fn glitch_of(&self, machine: usize) -> Option<Tampering> {
        self.faults_of(machine).find_map(|fault| match fault {
            Fault::Glitch(tampering) => Some(*tampering),
            _ => None,
        })
    }

    /// Whether a player is honest, and stays in touch until the match has ended for everyone.
    pub(super) fn is_dependable(&self, player: usize) -> bool {
        let leaves = |fault: &Fault| matches!(fault, Fault::Quit | Fault::Crash);
        let absence: Duration = self.faults_of(player).map(Fault::absence).sum();
        let Player { cheat, leaves_at_end, .. } = self.players[player];
        cheat.is_none()
            && !leaves_at_end
            && absence < STORM / 2
            && !self.faults_of(player).any(leaves)
    }

    /// Whether a referee answers whenever the room calls one.
    pub(super) fn has_steady_referee(&self) -> bool {
        let is_outage = |(.., fault): &(_, _, Fault)| matches!(fault, Fault::RefereeOutage(_));
        self.has_referee && !self.faults.iter().any(is_outage)
    }
}

impl std::fmt::Display for Plan {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Rules { mode, seat_hold, always_referee, never_evict, last_tick, .. } = &self.rules;
        let seats: Vec<_> = self.setup.seats().iter().map(|it| (it.team(), it.kind())).collect();
        writeln!(out, "{} players in the seats {seats:?}", self.players.len())?;
        write!(
            out,
            "{mode:?}, last tick {}, seats held {seat_hold:?}",
            last_tick.unwrap_or_default()
        )?;
        let options = [
            (self.has_referee, "a referee"),
            (*always_referee, "always_referee"),
            (*never_evict, "never_evict"),
            (self.rules.adaptive_speed, "adaptive_speed"),
            (self.rules.shared_delay, "shared_delay"),
            (self.rules.max_prediction.is_some(), "max_prediction"),
        ];
        options.iter().filter(|(is_on, _)| *is_on).try_for_each(|(_, it)| write!(out, ", {it}"))?;
        for (index, player) in self.players.iter().enumerate() {
            if let Some((trick, from)) = player.cheat {
                write!(out, "\n{from:.2?}: player {index} cheats: {trick:?}")?;
            }
            if player.engine != Engine::default() {
                write!(out, "\nplayer {index}: {:?}", player.engine)?;
            }
            if player.leaves_at_end {
                write!(out, "\nplayer {index} leaves once it has reported the end")?;
            }
        }
        self.faults.iter().try_for_each(|(at, player, fault)| match fault {
            Fault::Link(_) => write!(out, "\n{at:.2?}: player {player}: another link"),
            Fault::DirectLink(other, _) => {
                write!(out, "\n{at:.2?}: player {player}: a direct link to player {other}")
            }
            _ => write!(out, "\n{at:.2?}: player {player}: {fault:.2?}"),
        })
    }
}

/// A setup that the game `accepts`, for the number of players that the seed picks or the nearest.
pub(super) fn any_setup(
    rng: &mut Rng,
    campaign: &Campaign,
    setup_for: impl Fn(u8) -> Option<Setup>,
    accepts: impl Fn(&Setup) -> bool,
) -> Option<Setup> {
    let most = campaign.max_players.max(2);
    let wanted = match rng.below(400) {
        _ if most <= 5 => rng.range(2..=most),
        0 => most,
        1..40 => rng.range(6..=most.min(16)),
        _ => rng.range(2..=5),
    };
    let counts = (2..=wanted).rev().chain((wanted..=most).skip(1));
    let setup = counts.filter_map(setup_for).find(&accepts)?;
    if !campaign.varies_seats || rng.chance(0.5) {
        return Some(setup);
    }
    let count = setup.player_count() as u32;
    let (teams, required) = (rng.range(1..=count), rng.range(1..=2 * count));
    let seats = (0..).zip(setup.seats()).map(|(index, seat)| {
        let drops_in = seat.kind() == SeatKind::Required && index >= required;
        let kind = if drops_in { SeatKind::DropIn } else { seat.kind() };
        Seat::new((index % teams) as u8).with_kind(kind).with_loadout(seat.loadout())
    });
    let varied = Setup::from_seats(setup.seed(), seats).with_options(setup.options());
    Some(if accepts(&varied) { varied } else { setup })
}

fn any_faults(rng: &mut Rng, players: usize, is_long: bool) -> Vec<(Duration, usize, Fault)> {
    let mut kinds: Vec<_> = (0..rng.below(9)).map(|_| faults::any_fault(rng)).collect();
    if is_long {
        let is_slow = rng.chance(0.25);
        kinds.push(if is_slow {
            Fault::Slow(pick(rng, [1, 4]))
        } else {
            faults::any_long_fault(rng)
        });
    }
    if rng.chance(0.3) {
        kinds.push(Fault::Glitch(pick(rng, [Tampering::Once, Tampering::Repeatable])));
    }
    let mut planted = Vec::new();
    for fault in kinds {
        let (at, player) = (STORM.mul_f32(rng.f32()), rng.below(players as u32) as usize);
        let anyone = rng.below(players as u32) as usize;
        match fault {
            Fault::Pause => planted.push((at + milliseconds(rng, 0..4_000), anyone, Fault::Resume)),
            Fault::RefereeOutage(lasts) => planted.push((at + lasts, player, Fault::RefereeReturn)),
            // Everyone is gone at once, or within a moment of each other.
            Fault::Outage(BOTH_WAYS, _) | Fault::Quit | Fault::Crash if rng.chance(0.2) => {
                let spread = pick(rng, [1, 3_000]);
                for other in (0..players).filter(|&other| other != player) {
                    planted.push((at + milliseconds(rng, 0..spread), other, fault.clone()));
                }
            }
            _ => {}
        }
        planted.push((at, player, fault));
    }
    planted
}

fn any_rules(rng: &mut Rng, game: &GameInfo) -> Rules {
    let mut rules = game.rules().clone();
    // These faults are for a match that has begun. An evening has those that strike before it.
    (rules.lobby, rules.load_time) = (false, None);
    if rng.chance(0.25) {
        rules.mode = Mode::Lockstep { turn: milliseconds(rng, 0..400) };
        rules.allowance = milliseconds(rng, 1_000..30_000);
    }
    if rng.chance(0.5) {
        rules.grace = milliseconds(rng, 0..1_200);
        rules.hash_interval = pick(rng, [1, 5, 30, 60]);
        rules.promise_interval = milliseconds(rng, 30..1_000);
        rules.seal_interval = milliseconds(rng, 30..500);
        rules.repeats = rng.below(4) as u8;
        rules.spectator_delay = milliseconds(rng, 0..2) * 3_000;
    }
    if rng.chance(0.3) {
        rules.seat_hold = milliseconds(rng, 12_000..40_000);
    }
    rules.never_evict = rng.chance(0.1);
    rules
}

/// A player of a long or crowded match draws and plays less, which keeps its seed quick.
fn any_player(rng: &mut Rng, game: &GameInfo, is_costly: bool) -> Player {
    let frame_rate = if is_costly { 24 } else { pick(rng, [24, 60, 60, 144]) };
    let mut join = Join::player().input_delay(faults::any_delay(rng));
    if rng.chance(0.3) {
        join = join
            .snapshot_interval(rng.range(1..=20))
            .snapshot_memory(pick(rng, [0, 1 << 14, 1 << 30]));
    }
    if rng.chance(if is_costly { 0.6 } else { 0.3 }) {
        join = join.step_budget(2 * game.tick_rate().div_ceil(frame_rate) + rng.range(2..5_u32));
    }
    let commands_per_second = pick(rng, [0.0, 2.0, 6.0, 20.0]) / if is_costly { 8.0 } else { 1.0 };
    let (link, leaves_at_end) = (faults::any_link(rng), rng.chance(0.15));
    Player {
        join,
        link,
        frame_rate,
        engine: Engine::default(),
        commands_per_second,
        cheat: None,
        leaves_at_end,
    }
}
