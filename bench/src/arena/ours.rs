//! Tickloom's side: the real client and the real room.

use std::sync::{Arc, mpsc};
use std::time::Duration;

use tickloom::{
    Action, Client, Game, GameInfo, Join, PlayerId, Replay, Secret, Setup, State, Status, Task,
    Tick,
};
use tickloom_protocol::log::Entry;
use tickloom_protocol::{Header, LocalRelay, Room};
use tickloom_protocol::{Quotas, ReplayLog};

use super::network::{RELAY, Star};
use super::{Conditions, Machine, Port, Progress, Record, Script};
use crate::Result;
use crate::system::{Pinned, game_time, set_spinning};
use crate::worlds::{World, WorldGame};

/// What a player orders on a tick, having seen a state.
type Mind<'a, G> = &'a dyn Fn(u32, PlayerId, &<G as Game>::State) -> Option<<G as Game>::Command>;

/// What the players do. None of it is timed.
pub struct Players<'a, G: Game> {
    /// One for each machine.
    pub joins: Vec<Join>,
    pub order: Mind<'a, G>,
    /// Moves a machine's camera, before each frame.
    pub look: fn(&mut Client<G>),
}

/// How a machine's frames are run.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Pacing {
    /// As the peers do: a frame for each tick, which runs a whole rollback however long it takes.
    Whole,
    /// The same with a clock that stands still, so that all seems free and is corrected at once.
    AtOnce,
    /// Two frames for each tick, under the default time budget.
    Budgeted,
    /// The same in real time. The first machine has a second thread, and really spins for what its
    /// steps cost.
    Threaded,
}

pub struct Ours<'a, G: Game> {
    client: Client<G>,
    port: Port,
    pacing: Pacing,
    spins: bool,
    players: &'a Players<'a, G>,
    /// The last tick that the players have made up their minds about.
    decided: u32,
    commands: Vec<(PlayerId, G::Command)>,
}

impl<G: Game> Machine for Ours<'_, G> {
    fn port(&self) -> &Port {
        &self.port
    }

    fn think(&mut self) {
        (self.players.look)(&mut self.client);
        let client = &self.client;
        let Some(state) = client.state().filter(|_| *client.status() == Status::Playing) else {
            return;
        };
        while self.decided <= client.tick().get() {
            self.decided += 1;
            let order = |player| Some((player, (self.players.order)(self.decided, player, state)?));
            self.commands.extend(client.players().iter().filter_map(order));
        }
    }

    fn frame(&mut self, now: Duration) -> Result<()> {
        let client = &mut self.client;
        self.port.inbox().drain(|from, arrival, datagram| match from {
            RELAY => client.handle_datagram(arrival, datagram),
            seat => client.handle_direct(arrival, PlayerId::new(seat as u8), datagram),
        });
        for (player, command) in self.commands.drain(..) {
            client.submit_as(player, command)?;
        }
        set_spinning(self.spins);
        let mut began = None;
        client.update(|| {
            let time = if self.pacing == Pacing::AtOnce { Duration::ZERO } else { game_time() };
            now + (time - *began.get_or_insert(time))
        });
        set_spinning(false);
        let mut outbox = self.port.outbox();
        while let Some(action) = client.poll(now) {
            match action {
                Action::Send(datagram) => outbox.push(RELAY, now, datagram),
                Action::SendDirect { to, datagram, .. } => outbox.push(to.index(), now, datagram),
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

/// Plays `game` for as long as `script` lasts.
pub fn play_game<G: Game, I>(
    (game, setup): (G, Setup),
    players: &Players<'_, G>,
    script: &Script<I>,
    conditions: Conditions,
    pacing: Pacing,
) -> Result<Played<G>> {
    let mut header = Header::new(&game.info(), setup);
    header.fingerprint = tickloom::math::fingerprint();
    header.rules.last_tick = Some(last_tick(script));
    let room = Room::new(Duration::ZERO, "bench", header, Quotas::default())?;
    let mut star = Star::new(LocalRelay::new(room), players.joins.len(), conditions);

    let (game, mut machines) = (Arc::new(game), Vec::new());
    for (secret, join) in (1..).zip(players.joins.clone()) {
        let join =
            if pacing == Pacing::Whole { join.time_budget(Duration::from_secs(1)) } else { join };
        // A direct link finds its machine by the seat.
        let join = conditions
            .direct
            .into_iter()
            .fold(join, |join, _| join.seat(PlayerId::new(secret - 1)));
        let mut client =
            Client::new(game.clone(), join.room("bench"), Secret::from_bytes([secret; 16]))?;
        client.set_direct(conditions.direct.is_some());
        let spins = pacing == Pacing::Threaded && machines.is_empty();
        if spins {
            add_second_thread(&mut client);
        }
        let (port, commands) = (Port::default(), Vec::new());
        machines.push(Ours { client, port, pacing, spins, players, decided: 0, commands });
    }
    let frames_per_tick = if matches!(pacing, Pacing::Budgeted | Pacing::Threaded) { 2 } else { 1 };
    let tempo = (frames_per_tick, pacing == Pacing::Threaded);
    let _core = (pacing == Pacing::Threaded).then(|| Pinned::to_core(0));
    let record = super::play(&mut machines, &mut star, script, tempo)?;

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

fn add_second_thread<G: Game>(client: &mut Client<G>) {
    let (sender, tasks) = mpsc::channel::<Task>();
    std::thread::spawn(move || {
        let _core = Pinned::to_core(1);
        set_spinning(true);
        tasks.into_iter().for_each(|task| task.run(game_time));
    });
    client.set_second_thread(move |task| _ = sender.send(task));
}

/// Plays `script` from `start`, and checks the final state against a straight run of the log.
pub fn play<W: World + State>(
    info: GameInfo,
    start: W,
    script: &Script<W::Input>,
    conditions: Conditions,
    pacing: Pacing,
) -> Result<Played<WorldGame<W>>> {
    let truth = start.copy();
    let info = info.with_tick_rate(script.tick_rate);
    let game = (WorldGame { info, start, step_cost: conditions.step_cost }, setup(script));
    let order = &|tick, player: PlayerId, _: &W| script.command(tick, player.index());
    let players = Players { joins: vec![Join::player(); script.players], order, look: |_| {} };
    let played = play_game(game, &players, script, conditions, pacing)?;
    if played.client.state().map(W::checksum) != Some(run_log(truth, &played.replay, script)?) {
        return Err("Tickloom ends in a wrong state".into());
    }
    Ok(played)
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
