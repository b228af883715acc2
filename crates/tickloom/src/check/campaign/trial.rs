//! Plays one plan: seats the players, plants the faults, and heals the network.

use std::sync::Arc;
use std::time::Duration;

use super::Bot;
use super::audit::{self, Audit};
use super::cheat::{Cheat, Move, Trick};
use super::faults::{self, Fault};
use super::plan::Plan;
use super::witness::Witness;
use crate::check::{LinkProfile, VirtualMatch};
use crate::{Client, Game, Join, PlayerId, PlayerSet, Rng, SeatKind, SpeedControl, Tick};

/// How often the audit looks at the room.
const SLICE: Duration = Duration::from_millis(250);
/// How long after its last tick a match must have ended. Every wait of the room's fits in this.
const PATIENCE: Duration = Duration::from_secs(1_200);
/// Longer than any trial.
const FOR_EVER: Duration = Duration::from_secs(100_000);
/// The room excuses this many loads of a state between two ballots, and a few more are allowed for.
const EXCUSED_RESTARTS: u32 = 20;

pub(super) struct Trial<'a, G: Game> {
    pub(super) net: VirtualMatch<G>,
    pub(super) plan: &'a Plan,
    pub(super) audit: Audit<'a>,
    /// One for each machine that has run a frame. The plan's players come first.
    pub(super) witnesses: Vec<Witness<G>>,
    /// The seats whose machines were in touch, or had reported the end, when the result came.
    pub(super) present_at_end: Option<PlayerSet>,
    game: Arc<G>,
    /// These three have an entry for each of the plan's players.
    seats: Vec<Option<PlayerId>>,
    links: Vec<LinkProfile>,
    cheats: Vec<Option<Cheat>>,
    rng: Rng,
    bot: Bot<'a, G>,
}

impl<'a, G: Game> Trial<'a, G> {
    /// Plays until the match has ended and everyone knows it, or until a rule is broken.
    pub(super) fn play(
        game: &Arc<G>,
        plan: &'a Plan,
        rng: Rng,
        bot: Bot<'a, G>,
    ) -> Result<Self, String> {
        let mut trial = Self::begin(game, plan, rng, bot).map_err(|error| error.to_string())?;
        for (at, player, fault) in &plan.faults {
            trial.run_until(*at)?;
            trial.plant(*player, fault);
        }
        trial.run_until(plan.heals_at)?;
        let good = LinkProfile::default().with_round_trip(Duration::from_millis(40));
        (0..trial.net.machines().len()).for_each(|it| trial.net.machine(it).set_link(&good));
        for (index, player) in plan.players.iter().enumerate() {
            trial.net.machine(index).set_frame_rate(player.frame_rate);
        }
        let header = trial.net.room().header();
        let deadline = plan.heals_at + header.rate().time_of(header.last_tick()) + PATIENCE;
        while !trial.is_over() && trial.net.now() < deadline {
            trial.run_until(trial.net.now() + SLICE)?;
        }
        Ok(trial)
    }

    fn begin(
        game: &Arc<G>,
        plan: &'a Plan,
        mut rng: Rng,
        bot: Bot<'a, G>,
    ) -> Result<Self, crate::StartError> {
        let creator = Join::player().or_create(plan.setup.clone()).rules(plan.rules.clone());
        let mut net =
            VirtualMatch::with_quotas(game.clone(), &creator, rng.next_u64(), audit::quotas(plan))?;
        if plan.has_referee {
            net.provide_referee(game.clone(), Join::referee(), &LinkProfile::default());
        }
        let mut audit = Audit::new(plan, net.room());
        let (mut witnesses, mut seats) = (Vec::new(), Vec::new());
        for (index, player) in plan.players.iter().enumerate() {
            let join = player.engine.adapt(player.join.clone());
            let join = if player.cheat.is_some() { join.divert_votes() } else { join };
            let observe =
                |_, index, client: &mut _| Witness::of(&mut witnesses, index).observe(client);
            net.seat_observed(game.clone(), join, &player.link, observe)?;
            net.machine(index).set_frame_rate(player.frame_rate);
            player.engine.install(net.machine(index));
            // A match can be so short that it is over before the last seat to drop into is taken.
            let seat = net.room().players().nth(index).and_then(|(seats, _)| seats.first());
            seat.into_iter().for_each(|seat| audit.expect(seat, index));
            Witness::of(&mut witnesses, index).seat = seat;
            seats.push(seat);
        }
        let cheats =
            plan.players.iter().map(|it| it.cheat.map(|(trick, at)| Cheat::new(trick, at)));
        Ok(Self {
            net,
            plan,
            audit,
            witnesses,
            present_at_end: None,
            game: game.clone(),
            seats,
            links: plan.players.iter().map(|player| player.link.clone()).collect(),
            cheats: cheats.collect(),
            rng,
            bot,
        })
    }

    /// Where the dishonest had the say, an honest client may never find a state to end on.
    fn is_over(&self) -> bool {
        let is_done = |(index, witness): (usize, &Witness<G>)| {
            let is_free = witness.is_off || self.plan.trick_of(index).is_some();
            is_free || self.audit.was_outvoted || self.net.client(index).is_settled()
        };
        self.net.room().result().is_some() && self.witnesses.iter().enumerate().all(is_done)
    }

    fn run_until(&mut self, time: Duration) -> Result<(), String> {
        while self.net.now() < time {
            let (elapsed, sealed) = (SLICE.min(time - self.net.now()), self.net.room().sealed());
            self.run_frames(self.net.now() + elapsed);
            self.audit.read(self.net.room())?;
            if self.present_at_end.is_none() && self.net.room().result().is_some() {
                self.present_at_end = Some(self.present_seats());
            }
            if self.net.is_relay_up() {
                let steps = self.net.machines().iter().map(|it| it.client().stats().steps).sum();
                self.audit.check_pace(self.net.room(), self.net.now(), steps)?;
                self.watch_withholders(self.played_since(sealed, elapsed))?;
            }
        }
        Ok(())
    }

    /// How far the match's clock has run in the time `elapsed`, which began with `sealed` as the seal.
    fn played_since(&self, sealed: Tick, elapsed: Duration) -> Duration {
        let (room, header) = (self.net.room(), self.net.room().header());
        let is_open = room.sealed() < self.audit.halt.unwrap_or(header.last_tick());
        let played = header.rate().time_of(Tick::new(room.sealed().since(sealed)));
        // The room's timers keep to real time, however fast the match runs.
        let most =
            if self.plan.rules.speed_control == SpeedControl::Nobody { 2 * SLICE } else { elapsed };
        if is_open { played.min(most) } else { elapsed }
    }

    fn run_frames(&mut self, until: Duration) {
        let Self { net, plan, witnesses, cheats, rng, bot, .. } = self;
        let mut moves = Vec::new();
        net.run_until(until, |now, index, client| {
            let witness = Witness::of(witnesses, index);
            witness.observe(client);
            let player = plan.players.get(index);
            let rate = player.map_or(0.03, |it| it.commands_per_second / it.frame_rate as f32);
            if now < plan.bots_stop_at && rng.chance(rate) {
                give_command(client, witness, bot, rng, 0);
            }
            if let Some(Some(cheat)) = cheats.get_mut(index) {
                moves.extend(cheat.act(now, client, rng).map(|wanted| (index, wanted)));
            }
        });
        for (player, wanted) in moves {
            match wanted {
                Move::Restart => self.plant(player, &Fault::Restart(Duration::ZERO)),
                Move::SwitchOff => self.switch_off(player),
                Move::FillQueue => self.plant(player, &Fault::Burst(1, 8_000)),
            }
        }
        for (index, player) in self.plan.players.iter().enumerate() {
            let is_open = self.net.room().result().is_none() && player.cheat.is_none();
            if player.leaves_at_end && is_open && self.net.client(index).has_reported_end() {
                // This is the worst moment for the relay to restart, too.
                if !self.witnesses[index].is_off && self.net.is_relay_up() && self.rng.chance(0.5) {
                    self.net.restart_relay(SLICE);
                }
                self.switch_off(index);
                // An end that only a glitch has made will be refuted.
                let seat = self.seats[index].filter(|_| self.plan.glitch_of(index).is_none());
                seat.into_iter().for_each(|seat| self.audit.reporters.insert(seat));
            }
        }
    }

    fn watch_withholders(&mut self, elapsed: Duration) -> Result<(), String> {
        for (index, player) in self.plan.players.iter().enumerate() {
            let (Some((trick, from)), Some(cheat), Some(seat)) =
                (player.cheat, &self.cheats[index], self.seats[index])
            else {
                continue;
            };
            let is_there = self.net.client(index).is_connected() && self.net.is_in_touch(index);
            if trick == Trick::Reconnect && cheat.restarts < EXCUSED_RESTARTS {
                self.audit.excuse(seat);
            } else if trick.withholds()
                && self.net.now() > from
                && is_there
                && !cheat.has_reported_end
            {
                self.audit.note_withholding(self.net.room(), seat, elapsed)?;
            }
        }
        Ok(())
    }

    fn present_seats(&self) -> PlayerSet {
        let is_present = |&index: &usize| {
            let cheat = self.cheats.get(index).and_then(Option::as_ref);
            let has_reported = cheat.is_some_and(|cheat| cheat.has_reported_end);
            has_reported || self.witnesses[index].has_seen_end || self.net.is_in_touch(index)
        };
        let seat_of =
            |index: usize| self.seats.get(index).copied().flatten().or(self.witnesses[index].seat);
        (0..self.witnesses.len()).filter(is_present).filter_map(seat_of).collect()
    }

    fn switch_off(&mut self, machine: usize) {
        let witness = Witness::of(&mut self.witnesses, machine);
        if !std::mem::replace(&mut witness.is_off, true) {
            self.net.machine(machine).freeze(FOR_EVER);
        }
    }

    fn plant(&mut self, player: usize, fault: &Fault) {
        let (now, is_playing) = (self.net.now(), self.net.room().result().is_none());
        let (witness, machine) = (&mut self.witnesses[player], self.net.machine(player));
        let is_in = !witness.is_off && !machine.client().status().is_over();
        match fault {
            Fault::Outage(directions, lasts) => {
                let cut =
                    |link: LinkProfile, &direction| link.with_outage(direction, now..now + *lasts);
                self.links[player] = directions.iter().fold(self.links[player].clone(), cut);
                machine.set_link(&self.links[player]);
            }
            Fault::Link(link) => {
                self.links[player] = link.clone();
                machine.set_link(link);
            }
            Fault::DirectLink(other, link) => self.net.link_directly(player, *other, link),
            Fault::Drift(rate) => machine.set_clock_rate(*rate),
            Fault::Freeze(lasts) => machine.freeze(*lasts),
            Fault::Block(lasts) => machine.block(*lasts),
            Fault::Slow(frames) => machine.set_frame_rate(*frames),
            Fault::Restart(downtime) if is_in => {
                machine.restart(*downtime);
                self.plan.players[player].engine.look(machine);
                witness.restart();
                let is_planted = !downtime.is_zero();
                self.seats[player]
                    .filter(|_| is_planted)
                    .into_iter()
                    .for_each(|it| self.audit.excuse(it));
            }
            Fault::Crash => self.switch_off(player),
            Fault::Quit if is_in && machine.client().player().is_some() => {
                machine.client_mut().quit();
                witness.has_quit = true;
            }
            Fault::Burst(count, bytes) => (0..*count).for_each(|_| {
                give_command(machine.client_mut(), witness, &mut self.bot, &mut self.rng, *bytes);
            }),
            Fault::Delay(delay) => machine.client_mut().set_input_delay(*delay),
            // A client that is cut off refuses these, as it would a player.
            Fault::Pause => _ = machine.client_mut().pause(),
            Fault::Resume => _ = machine.client_mut().resume(),
            Fault::Speed(percent) => _ = machine.client_mut().set_speed(*percent),
            Fault::ServerCommand => {
                let (state, seat) = (machine.client().state(), witness.seat.unwrap_or_default());
                let command = state.and_then(|state| (self.bot)(state, seat, &mut self.rng));
                command
                    .into_iter()
                    .for_each(|it| _ = self.net.server_command(&format!("{now:?}"), &it));
            }
            Fault::Glitch(tampering) => {
                machine.client_mut().corrupt(*tampering);
                witness.is_corrupted = true;
            }
            Fault::RelayRestart(downtime) => self.net.restart_relay(*downtime),
            Fault::RefereeOutage(_) => {
                self.net.withdraw_referee();
                self.net.referees().to_vec().into_iter().for_each(|it| self.switch_off(it));
            }
            Fault::RefereeReturn if self.plan.has_referee => {
                self.net.provide_referee(
                    self.game.clone(),
                    Join::referee(),
                    &LinkProfile::default(),
                );
            }
            Fault::Spectator if is_playing => self.add(Join::spectator()),
            Fault::Newcomer if is_playing => {
                if self.plan.setup.seats().iter().any(|seat| seat.kind() == SeatKind::DropIn) {
                    self.add(Join::player());
                }
            }
            Fault::Restart(_) | Fault::Quit | Fault::RefereeReturn => {}
            Fault::Spectator | Fault::Newcomer => {}
        }
    }

    fn add(&mut self, join: Join) {
        let link = faults::any_link(&mut self.rng);
        let index = self.net.add(join, &link).expect("it proposes no room that could be refused");
        Witness::of(&mut self.witnesses, index);
    }
}

fn give_command<G: Game>(
    client: &mut Client<G>,
    witness: &mut Witness<G>,
    bot: &mut Bot<'_, G>,
    rng: &mut Rng,
    padded_to: usize,
) {
    let command = client.state().zip(client.player()).and_then(|(state, me)| bot(state, me, rng));
    if let Some(command) = command {
        witness.submit(client, &command, padded_to);
    }
}
