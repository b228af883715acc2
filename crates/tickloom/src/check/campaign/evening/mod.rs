//! The seeds that play an evening: a lobby, loading, a short match and rematches. A fault strikes as
//! each phase begins, and ends before it could cost anyone a seat. So everyone must play every match.

mod guest;
mod review;

use std::fmt::{self, Write};
use std::sync::Arc;
use std::time::Duration;

use tickloom_protocol::GameId;

use self::guest::Guest;
use super::audit::require;
use super::faults::{BOTH_WAYS, Fault, milliseconds, pick};
use super::{Bot, CampaignRun};
use crate::check::{Direction, LinkProfile, VirtualMatch};
use crate::{Game, GameInfo, Join, Mode, Rng, Rules, Setup, SpeedControl, Tick};

pub(super) const MAX_SEATS: usize = 8;
const SLICE: Duration = Duration::from_millis(50);
/// How long after a fault has ended the next one may begin.
const RESPITE: Duration = Duration::from_secs(3);
/// How long one match may take, with its lobby and with a wait for a cheat who never loads.
const PATIENCE: Duration = Duration::from_secs(300);

/// What a seed has picked.
pub(super) struct Evening {
    setup: Setup,
    rules: Rules,
    matches: u32,
    players: usize,
    /// The last player sends what the room must refuse.
    has_cheat: bool,
    has_direct_links: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Phase {
    Lobby,
    Loading,
    Match,
    PostGame,
}

/// A backend's command, with the match and the tick that the room has given it.
struct Gift<C> {
    command: C,
    logged: Option<(u32, Tick)>,
}

struct Trial<'a, G: Game> {
    evening: &'a Evening,
    net: VirtualMatch<G>,
    guests: Vec<Guest<'a>>,
    gifts: Vec<Gift<G::Command>>,
    rng: Rng,
    faults: u64,
}

impl Evening {
    pub(super) fn new(rng: &mut Rng, game: &GameInfo, setup: Setup, dishonest: bool) -> Self {
        let mut rules = game.rules().clone();
        if rng.chance(0.25) {
            rules.mode = Mode::Lockstep { turn: milliseconds(rng, 0..400) };
        }
        let length = milliseconds(rng, 1_000..6_000);
        rules.last_tick = Some(Tick::new(GameId::of(game).tick_rate.ticks_in(length).max(1)));
        rules.load_time = rng.chance(0.5).then_some(Duration::from_secs(45));
        rules.rematch_time = Duration::from_secs(120);
        rules.speed_control = pick(rng, [SpeedControl::Owner, SpeedControl::Anyone]);
        rules.adaptive_speed = rng.chance(0.5);
        (rules.lobby, rules.server_commands) = (rng.chance(0.7), true);
        (rules.record_names, rules.record_chat) = (rng.chance(0.5), rng.chance(0.5));
        let players = setup.required_players().count().max(1);
        Self {
            setup,
            rules,
            matches: rng.range(2..=3),
            players,
            has_cheat: dishonest && players > 1,
            has_direct_links: false,
        }
    }

    /// Direct links must then follow the players from seat to seat, and from match to match.
    pub(super) fn add_fighting(&mut self, rng: &mut Rng) {
        self.rules.max_prediction = rng.chance(0.5).then_some(8);
        (self.rules.shared_delay, self.has_direct_links) = (rng.chance(0.5), true);
    }

    /// Writes each fault into `diary` as it strikes.
    pub(super) fn play<G: Game>(
        &self,
        game: &Arc<G>,
        mut rng: Rng,
        mut bot: Bot<'_, G>,
        diary: &mut String,
    ) -> Result<CampaignRun, String> {
        let creator = Join::player().or_create(self.setup.clone()).rules(self.rules.clone());
        let net = VirtualMatch::new(game.clone(), &creator, rng.next_u64())
            .map_err(|it| it.to_string())?;
        let mut trial =
            Trial { evening: self, net, guests: Vec::new(), gifts: Vec::new(), rng, faults: 0 };

        let (mut seen, mut fault_due, mut calm_from) = (None, None, Duration::ZERO);
        while trial.guests.len() < self.players || !trial.net.is_settled() {
            let (now, round, phase) = (trial.net.now(), trial.net.room().round(), trial.phase());
            require(now < PATIENCE * (round + 1), || trial.describe_standstill())?;
            if seen.replace((round, phase)) != Some((round, phase)) {
                let delay = pick(&mut trial.rng, [1, 300, 2_000]);
                fault_due = Some(now + milliseconds(&mut trial.rng, 0..delay));
                if phase == Phase::Match {
                    trial.check_start()?;
                }
            }
            trial.admit_next()?;
            if fault_due.take_if(|due| now >= *due).is_some() && now >= calm_from {
                let (player, fault) = trial.plant_any();
                calm_from = now + fault.duration() + RESPITE;
                _ = write!(
                    diary,
                    "\n{now:.2?}: {phase:?} of match {round}: player {player}: {fault:.2?}"
                );
            }
            trial.give(&mut bot)?;
            trial.run_frames(&mut bot);
        }
        trial.review(game)
    }
}

impl fmt::Display for Evening {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { matches, players, rules: Rules { mode, lobby, load_time, .. }, .. } = self;
        write!(out, "an evening of {matches} matches for {players} players")?;
        write!(
            out,
            "\n{mode:?}, lobby {lobby}, load time {load_time:?}, a cheat {}, direct links {}",
            self.has_cheat, self.has_direct_links
        )
    }
}

impl<G: Game> Trial<'_, G> {
    fn phase(&self) -> Phase {
        match self.net.room() {
            room if room.is_over() => Phase::PostGame,
            room if room.is_gathering() => Phase::Lobby,
            room if room.log().is_empty() => Phase::Loading,
            _ => Phase::Match,
        }
    }

    /// The players come one after the other, so the first owns the room.
    fn admit_next(&mut self) -> Result<(), String> {
        let index = self.guests.len();
        let is_turn = self.net.machines().iter().all(|it| it.client().player().is_some());
        if index < self.evening.players && is_turn && (index == 0 || self.rng.chance(0.1)) {
            let guest = Guest::new(self.evening, index, &mut self.rng);
            let added = self.net.add_with_subject(&guest.account(), guest.join(), &guest.link);
            added.map_err(|error| error.to_string())?;
            for other in (0..index).filter(|_| self.evening.has_direct_links) {
                self.net.link_directly(other, index, &guest.link);
            }
            self.guests.push(guest);
        }
        Ok(())
    }

    fn plant_any(&mut self) -> (usize, Fault) {
        let (rng, now) = (&mut self.rng, self.net.now());
        let (player, lasts) =
            (rng.below(self.guests.len() as u32) as usize, milliseconds(rng, 0..4_000));
        let (guest, machine) = (&mut self.guests[player], self.net.machine(player));
        let fault = match rng.below(6) {
            0 if !guest.has_left => {
                machine.restart(lasts);
                Fault::Restart(lasts)
            }
            1 => {
                machine.freeze(lasts);
                Fault::Freeze(lasts)
            }
            2 => {
                let ways = pick(rng, [BOTH_WAYS, &[Direction::Up], &[Direction::Down]]);
                let cut = |link: LinkProfile, &way| link.with_outage(way, now..now + lasts);
                machine.set_link(&ways.iter().fold(guest.link.clone(), cut));
                Fault::Outage(ways, lasts)
            }
            _ => {
                self.net.restart_relay(lasts);
                Fault::RelayRestart(lasts)
            }
        };
        self.faults += 1;
        (player, fault)
    }

    /// The backend gives a new command, or repeats one as if it had lost the answer.
    fn give(&mut self, bot: &mut Bot<'_, G>) -> Result<(), String> {
        let client = self.net.client(0);
        if self.rng.chance(0.02)
            && let Some((state, seat)) = client.state().zip(client.player())
        {
            self.gifts.extend(
                bot(state, seat, &mut self.rng).map(|command| Gift { command, logged: None }),
            );
        }
        if self.gifts.is_empty() || !self.rng.chance(0.2) {
            return Ok(());
        }
        let key = self.rng.below(self.gifts.len() as u32) as usize;
        let gift = &mut self.gifts[key];
        let Ok(tick) = self.net.server_command(&key.to_string(), &gift.command) else {
            return Ok(());
        };
        let (_, first) = *gift.logged.get_or_insert((self.net.room().round(), tick));
        require(tick == first, || format!("a backend's command has the ticks {first} and {tick}"))
    }

    fn run_frames(&mut self, bot: &mut Bot<'_, G>) {
        let Self { net, guests, rng, .. } = self;
        let mut loaders = Vec::new();
        net.run_until(net.now() + SLICE, |now, index, client| {
            loaders.extend(guests[index].act(now, client, bot, rng).map(|time| (index, time)));
        });
        loaders.into_iter().for_each(|(index, time)| net.machine(index).block(time));
    }
}
