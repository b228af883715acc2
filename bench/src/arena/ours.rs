//! Tickloom's side: the real client and the real room.

use std::sync::Arc;
use std::time::{Duration, Instant};

use tickloom::{
    Action, Client, Game, GameInfo, Join, PlayerId, Replay, Secret, Setup, Status, Tick,
};
use tickloom_protocol::log::Entry;
use tickloom_protocol::{Header, LocalRelay, Room};
use tickloom_protocol::{Quotas, ReplayLog};

use super::network::Star;
use super::{Conditions, Machine, Port, Progress, Record, Script};
use crate::Result;
use crate::system::{VirtualClock, cpu_time};
use crate::worlds::{World, WorldGame};

/// What a player orders on a tick, having seen a state.
pub type Mind<'a, G> =
    &'a dyn Fn(u32, PlayerId, &<G as Game>::State) -> Option<<G as Game>::Command>;

/// Whether a frame may leave work to the next.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Pacing {
    /// As the peers do: a frame for each tick, which runs a whole rollback however long it takes.
    Whole,
    /// Two frames for each tick, under the default time budget.
    Budgeted,
}

pub struct Ours<'a, G: Game> {
    client: Client<G>,
    port: Port,
    pacing: Pacing,
    /// What the virtual clock reads at time zero.
    origin: Instant,
    mind: Mind<'a, G>,
    /// The last tick that the players have made up their minds about.
    decided: u32,
    commands: Vec<(PlayerId, G::Command)>,
}

impl<G: Game> Machine for Ours<'_, G> {
    fn port(&self) -> &Port {
        &self.port
    }

    fn think(&mut self) {
        let client = &self.client;
        let Some(state) = client.state().filter(|_| *client.status() == Status::Playing) else {
            return;
        };
        while self.decided <= client.tick().get() {
            self.decided += 1;
            let order = |player| Some((player, (self.mind)(self.decided, player, state)?));
            self.commands.extend(client.players().iter().filter_map(order));
        }
    }

    fn frame(&mut self, now: Duration) -> Result<()> {
        let client = &mut self.client;
        self.port.inbox().drain(|_, arrival, datagram| client.handle_datagram(arrival, datagram));
        for (player, command) in self.commands.drain(..) {
            client.submit_as(player, command)?;
        }
        match self.pacing {
            // The virtual clock stands still, but is read as often as a real one.
            Pacing::Whole => client.update(|| self.origin.elapsed()),
            Pacing::Budgeted => {
                let began = cpu_time();
                client.update(|| now + (cpu_time() - began));
            }
        }
        let mut outbox = self.port.outbox();
        while let Some(action) = client.poll(now) {
            match action {
                Action::Send(datagram) => outbox.push(0, now, datagram),
                Action::Connect { .. } => client.handle_connected(now),
                _ => {}
            }
        }
        match client.status() {
            Status::Failed(failure) => Err(failure.clone().into()),
            _ => Ok(()),
        }
    }

    fn progress(&self) -> Progress {
        let (stats, is_done) = (self.client.stats(), self.client.status().is_over());
        Progress { tick: self.client.tick().get(), steps: stats.steps, lead: stats.lead, is_done }
    }
}

/// A match that is over, and on whose final state all machines agree without having healed.
pub struct Played<G: Game> {
    pub record: Record,
    pub replay: Replay,
    pub client: Client<G>,
}

/// Plays `game` for as long as `script` lasts, with a machine for each of `joins`.
pub fn play_game<G: Game, I>(
    (game, setup): (G, Setup),
    joins: Vec<Join>,
    (script, mind): (&Script<I>, Mind<'_, G>),
    conditions: Conditions,
    pacing: Pacing,
) -> Result<Played<G>> {
    let mut header = Header::new(&game.info(), setup);
    header.fingerprint = tickloom::math::fingerprint();
    header.rules.last_tick = Some(last_tick(script));
    let room = Room::new(Duration::ZERO, "bench", header, Quotas::default())?;
    let mut star = Star::new(LocalRelay::new(room), joins.len(), conditions);

    let origin = VirtualClock::origin();
    let (game, mut machines) = (Arc::new(game), Vec::new());
    for (secret, join) in (1..).zip(joins) {
        let client =
            Client::new(game.clone(), join.room("bench"), Secret::from_bytes([secret; 16]))?;
        let (port, commands) = (Port::default(), Vec::new());
        machines.push(Ours { client, port, pacing, origin, mind, decided: 0, commands });
    }
    let frames_per_tick = if pacing == Pacing::Whole { 1 } else { 2 };
    let record = super::play(&mut machines, &mut star, script, frames_per_tick)?;

    let hash = machines[0].client.final_hash().ok_or("a client did not reach the end")?;
    let agrees =
        |client: &Client<G>| client.final_hash() == Some(hash) && client.stats().heals == 0;
    if !machines.iter().all(|machine| agrees(&machine.client)) {
        return Err("Tickloom's clients disagree".into());
    }
    let room = star.relay.room();
    let replay = Replay::from_log(room.header().clone(), room.log().to_vec())?;
    Ok(Played { record, replay, client: machines.swap_remove(0).client })
}

/// Plays `script` from `start`, and checks the final state against a straight run of the log.
pub fn play<W: World>(
    info: GameInfo,
    start: W,
    script: &Script<W::Input>,
    conditions: Conditions,
    pacing: Pacing,
) -> Result<Record> {
    let truth = start.copy();
    let info = info.with_tick_rate(script.tick_rate);
    let game = (WorldGame { info, start, step_cost: conditions.step_cost }, setup(script));
    let mind = |tick, player: PlayerId, _: &W| script.command(tick, player.index());
    let joins = vec![Join::player(); script.players];
    let played = play_game(game, joins, (script, &mind), conditions, pacing)?;
    if played.client.state().map(W::checksum) != Some(run_log(truth, &played.replay, script)?) {
        return Err("Tickloom ends in a wrong state".into());
    }
    Ok(played.record)
}

/// A second after the script's end, so that a late command still runs.
pub fn last_tick<I>(script: &Script<I>) -> Tick {
    Tick::new(script.ticks() + script.tick_rate)
}

pub fn setup<I>(script: &Script<I>) -> Setup {
    Setup::new(1, script.players as _)
}

/// The checksum after the log's commands, which must be the script's. The log is the truth about
/// their ticks, since a command that is lost for long enough moves to a later one.
pub fn run_log<W: World>(mut world: W, replay: &Replay, script: &Script<W::Input>) -> Result<u64> {
    let mut logged = Vec::new();
    for entry in replay.entries() {
        if let Entry::Command { tick, player, bytes, .. } = entry {
            logged.push((tick.get(), player.index(), postcard::from_bytes::<W::Input>(bytes)?));
        }
    }
    logged.sort_by_key(|&(tick, player, _)| (tick, player));
    for player in 0..script.players {
        let given = (1..=script.ticks()).filter_map(|tick| script.command(tick, player));
        if !given.eq(logged.iter().filter(|it| it.1 == player).map(|&(.., input)| input)) {
            return Err(format!("the log lacks some of player {player}'s commands").into());
        }
    }
    let mut logged = logged.into_iter().peekable();
    for tick in 1..=replay.last_tick().get() {
        while let Some((_, player, input)) = logged.next_if(|&(due, ..)| due == tick) {
            world.obey(player, &input);
        }
        world.advance();
    }
    Ok(world.checksum())
}
