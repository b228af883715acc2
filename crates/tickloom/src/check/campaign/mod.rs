//! The fault campaign: a seed picks players, rules and faults; then the network heals, and everyone
//! must reach the state of a straight run of the log.

mod plan;
mod witness;

use std::sync::Arc;
use std::time::Duration;

use self::plan::{Fault, Plan};
use self::witness::Witness;
use super::{LinkProfile, Playback, VirtualMatch};
use crate::{Client, Ending, Game, Join, PlayerId, Presence, Rng, Setup, Status, Tampering};

/// The most players that a seed picks.
const MAX_PLAYERS: u8 = 5;
/// How long after the bots have stopped everyone must be done: pauses and lockstep waits come first.
const PATIENCE: Duration = Duration::from_secs(400);

/// What went wrong with one seed of a [`campaign`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("seed {seed}: {what}")]
#[non_exhaustive]
pub struct CampaignFault {
    /// The seed that repeats it.
    pub seed: u64,
    /// What was seen.
    pub what: String,
    /// The mode and the faults that the seed picked, one to a line.
    pub plan: String,
}

/// What one seed of a [`campaign`] went through.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct CampaignRun {
    /// The faults that were planted.
    pub faults: u64,
    /// The length of the match.
    pub ticks: u64,
    /// The commands in the log.
    pub commands: u64,
    /// Rollbacks, on all machines.
    pub rollbacks: u64,
    /// Connections that were made again.
    pub reconnections: u64,
    /// Desyncs that were mended.
    pub heals: u64,
}

impl std::ops::AddAssign for CampaignRun {
    fn add_assign(&mut self, other: Self) {
        self.faults += other.faults;
        self.ticks += other.ticks;
        self.commands += other.commands;
        self.rollbacks += other.rollbacks;
        self.reconnections += other.reconnections;
        self.heals += other.heals;
    }
}

/// Plays one seed of the fault campaign under a virtual clock.
///
/// The seed picks 2 to 5 players, as far as `setup` has one for that number that the game accepts. It
/// picks rules and links, and plants loss, duplication, reordering, one-way outages, clock drift,
/// freezes, restarts of clients and of the relay, leavers, bursts, pauses and a glitch. Once the
/// network has healed, everyone must end on the state of a straight run of the log, with no command
/// doubled, none lost but what a killed process never sent, and every event settled.
pub fn campaign<G: Game, C: Into<Option<G::Command>>>(
    game: &Arc<G>,
    seed: u64,
    setup: impl Fn(u8) -> Option<Setup>,
    mut bot: impl FnMut(&G::State, PlayerId, &mut Rng) -> C,
) -> Result<CampaignRun, CampaignFault> {
    let mut rng = Rng::new(seed);
    let setups: Vec<_> =
        (2..=MAX_PLAYERS).filter_map(setup).filter(|it| game.accept(it).is_ok()).collect();
    let setup = rng.choose(&setups).ok_or_else(|| CampaignFault {
        seed,
        what: "the game accepts no setup".into(),
        plan: String::new(),
    })?;
    let plan = Plan::new(&mut rng, &game.info(), setup.player_count());
    let fault = |what| CampaignFault { seed, what, plan: plan.to_string() };
    let bot = &mut |state: &G::State, player, rng: &mut Rng| bot(state, player, rng).into();
    let mut trial =
        Trial::begin(game, setup.clone(), &plan, rng, bot).map_err(|it| fault(it.to_string()))?;
    trial.play();
    trial.judge(game).map_err(fault)
}

type Bot<'a, G> =
    &'a mut dyn FnMut(&<G as Game>::State, PlayerId, &mut Rng) -> Option<<G as Game>::Command>;

struct Trial<'a, G: Game> {
    net: VirtualMatch<G>,
    plan: &'a Plan,
    links: Vec<LinkProfile>,
    /// One for each machine that has run a frame. The players come first.
    witnesses: Vec<Witness<G>>,
    rng: Rng,
    bot: Bot<'a, G>,
}

impl<'a, G: Game> Trial<'a, G> {
    fn begin(
        game: &Arc<G>,
        setup: Setup,
        plan: &'a Plan,
        mut rng: Rng,
        bot: Bot<'a, G>,
    ) -> Result<Self, crate::StartError> {
        let mut witnesses: Vec<_> = setup.players().map(|seat| Witness::new(Some(seat))).collect();
        let creator = Join::player().or_create(setup).rules(plan.rules.clone());
        let mut net = VirtualMatch::new(game.clone(), &creator, rng.next_u64())?;
        net.provide_referee(game.clone(), Join::referee(), &LinkProfile::default());
        for seat in &plan.seats {
            let observe = |_, index: usize, client: &mut _| witnesses[index].observe(client);
            let index = net.seat_observed(game.clone(), seat.join.clone(), &seat.link, observe)?;
            net.machine(index).set_frame_rate(seat.frame_rate);
        }
        let links = plan.seats.iter().map(|seat| seat.link.clone()).collect();
        Ok(Self { net, plan, links, witnesses, rng, bot })
    }

    fn play(&mut self) {
        for (at, player, fault) in &self.plan.faults {
            self.run_until(*at);
            self.plant(*player, fault);
        }
        self.run_until(self.plan.heals_at);
        let good = LinkProfile::default().with_round_trip(Duration::from_millis(40));
        (0..self.net.machines().len()).for_each(|index| self.net.machine(index).set_link(&good));
        while !self.net.is_settled() && self.net.now() < self.plan.bots_stop_at + PATIENCE {
            self.run_until(self.net.now() + Duration::from_millis(250));
        }
    }

    fn run_until(&mut self, time: Duration) {
        let Self { net, plan, witnesses, rng, bot, .. } = self;
        net.run_until(time, |now, index, client| {
            witnesses.resize_with(witnesses.len().max(index + 1), || Witness::new(None));
            witnesses[index].observe(client);
            if let Some(seat) = plan.seats.get(index).filter(|_| now < plan.bots_stop_at)
                && rng.chance(seat.commands_per_second / seat.frame_rate as f32)
            {
                give_command(client, &mut witnesses[index], bot, rng, 0);
            }
        });
    }

    fn plant(&mut self, player: usize, fault: &Fault) {
        let (now, witness) = (self.net.now(), &mut self.witnesses[player]);
        let machine = self.net.machine(player);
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
            Fault::Drift(rate) => machine.set_clock_rate(*rate),
            Fault::Freeze(lasts) => machine.freeze(*lasts),
            Fault::Restart(_) if witness.has_quit || machine.client().status().is_over() => {}
            Fault::Restart(downtime) => {
                machine.restart(*downtime);
                witness.restart();
            }
            Fault::Quit
                if machine.client().player().is_some() && !machine.client().status().is_over() =>
            {
                machine.client_mut().quit();
                witness.has_quit = true;
            }
            Fault::Quit => {}
            Fault::Burst(count, bytes) => {
                for _ in 0..*count {
                    give_command(
                        machine.client_mut(),
                        witness,
                        &mut self.bot,
                        &mut self.rng,
                        *bytes,
                    );
                }
            }
            Fault::Delay(delay) => machine.client_mut().set_input_delay(*delay),
            // A client that is cut off refuses these, as it would a player.
            Fault::Pause => _ = machine.client_mut().pause(),
            Fault::Resume => _ = machine.client_mut().resume(),
            Fault::Glitch => {
                machine.client_mut().corrupt(Tampering::Once);
                witness.is_corrupted = true;
            }
            Fault::RelayRestart(downtime) => self.net.restart_relay(*downtime),
            Fault::Spectator if self.net.room().result().is_none() => {
                let link = plan::any_link(&mut self.rng);
                self.net.add(Join::spectator(), &link).expect("a spectator proposes nothing");
            }
            Fault::Spectator => {}
        }
    }

    fn judge(&self, game: &Arc<G>) -> Result<CampaignRun, String> {
        let replay = self.net.replay();
        let statuses: Vec<_> = self.net.machines().iter().map(|it| it.client().status()).collect();
        let result =
            replay.result().ok_or_else(|| format!("the match does not end: {statuses:?}"))?;
        let quits = self.witnesses.iter().filter(|witness| witness.has_quit).count();
        let may_forfeit = quits + 1 >= self.plan.seats.len();
        if result.ending == Ending::Disputed {
            return Err("the match is disputed; the sync test may name the field".into());
        }
        if !matches!(result.ending, Ending::TimeLimit | Ending::Finished) && !may_forfeit {
            return Err(format!("the match ended as {}: {statuses:?}", result.ending));
        }

        let mut truth =
            Playback::<G>::new(game.clone(), &replay).map_err(|error| error.to_string())?;
        let mut events = Vec::new();
        while truth.step() {
            events.extend(truth.events().iter().map(|event| (truth.tick(), event.clone())));
        }
        let stats = self.net.room().stats();
        let mut run = CampaignRun {
            faults: self.plan.faults.len() as u64,
            ticks: truth.tick().get().into(),
            commands: replay.commands().count() as u64,
            ..CampaignRun::default()
        };

        for (index, witness) in self.witnesses.iter().enumerate() {
            let (client, blame) =
                (self.net.client(index), |what| format!("machine {index}: {what}"));
            witness.check_frames().map_err(blame)?;
            witness.check_commands(&replay, result.ending == Ending::TimeLimit).map_err(blame)?;
            let is_excused = match client.status() {
                Status::Removed(Presence::Quit) => witness.has_quit,
                // Nobody keeps a room for a watcher that it has never met, or a referee that it gave up on.
                Status::Failed(crate::Failure::Refused(refusal)) => {
                    witness.seat.is_none() && refusal.reason() == crate::RefusalReason::RoomClosed
                }
                _ => false,
            };
            if !is_excused {
                check_end(client, (truth.tick(), truth.hash())).map_err(blame)?;
                let unseen = events.partition_point(|(tick, _)| *tick <= client.first_tick());
                witness.check_events(&events[unseen..]).map_err(blame)?;
            }
            let counts = client.stats();
            if counts.heals > u64::from(witness.is_corrupted) || counts.malformed > 0 {
                return Err(blame(format!(
                    "{} heals, {} malformed packets",
                    counts.heals, counts.malformed
                )));
            }
            run.rollbacks += counts.rollbacks;
            run.reconnections += counts.connections.saturating_sub(1);
            run.heals += counts.heals;
        }
        if stats.malformed > 0 {
            return Err(format!("the room took {} honest messages for malformed", stats.malformed));
        }
        Ok(run)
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

fn check_end<G: Game>(client: &Client<G>, truth: (crate::Tick, u64)) -> Result<(), String> {
    match client.final_hash() {
        Some(own) if own == truth && client.is_settled() => Ok(()),
        Some(own) if own == truth => Err("it has ended, and its connection never closes".into()),
        Some((tick, hash)) => Err(format!(
            "it ended on {hash:016x} at tick {tick}, and a straight run on {:016x} at tick {}",
            truth.1, truth.0
        )),
        None => Err(format!("it is {:?} at tick {}", client.status(), client.tick())),
    }
}
