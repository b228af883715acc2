//! What a game does for either peer, as cheaply as it can be done: saving, loading and hashing.

use std::cell::Cell;
use std::rc::Rc;
use std::time::Duration;

use super::{Conditions, HASH_INTERVAL, Machine, Mesh, Network, Port, Progress, Record, Script};
use crate::Result;
use crate::system::charge;
use crate::worlds::World;

/// The peers' own default for how far they predict.
const DEFAULT_WINDOW: u32 = 8;
/// The ticks of prediction beyond the delay, so that a lost packet does not stall the game.
const WINDOW_MARGIN: u32 = 4;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Saving {
    EveryTick,
    Sparse,
}

/// What a session is opened with.
#[derive(Clone, Copy)]
pub struct Terms {
    pub player: usize,
    pub players: usize,
    pub tick_rate: usize,
    pub window: usize,
    pub saving: Saving,
}

/// A session of `ggrs` or of its fork.
pub trait Session<W: World>: Sized {
    fn open(terms: Terms, port: Port) -> Result<Self>;

    /// Goes on with the handshake, and returns whether it is over.
    fn greet(&mut self) -> bool;

    /// Gives this frame's input, and has `simulation` do what the session asks.
    fn advance(&mut self, input: W::Input, simulation: &mut Simulation<W>) -> Result<()>;

    /// The last tick for which every player's input has arrived.
    fn confirmed(&self) -> u32;
}

pub struct Simulation<W> {
    world: W,
    tick: u32,
    steps: u64,
    step_cost: Duration,
    /// Allocated once. Sparse saving only ever loads the last save, so it gets a single buffer. A
    /// machine that [only gives inputs](Conditions::peers_idle) has none.
    snapshots: Vec<W>,
    saved: u32,
}

impl<W: World> Simulation<W> {
    /// Returns the checksum, if one is due.
    pub fn save(&mut self) -> Option<u128> {
        let slot = (self.tick as usize).checked_rem(self.snapshots.len())?;
        self.snapshots[slot].overwrite(&self.world);
        // Sparse saving may skip the very tick, and then the next save stands in for it.
        let before = std::mem::replace(&mut self.saved, self.tick);
        (self.tick / HASH_INTERVAL > before / HASH_INTERVAL).then(|| self.world.checksum().into())
    }

    pub fn load(&mut self, tick: u32) {
        if let Some(slot) = (tick as usize).checked_rem(self.snapshots.len()) {
            self.world.overwrite(&self.snapshots[slot]);
        }
        (self.tick, self.saved) = (tick, tick);
    }

    pub fn step<'a>(&mut self, inputs: impl Iterator<Item = &'a W::Input>) {
        if !self.snapshots.is_empty() {
            inputs.enumerate().for_each(|(player, input)| self.world.obey(player, input));
            self.world.advance();
            charge(self.step_cost);
        }
        self.tick += 1;
        self.steps += 1;
    }
}

/// One player on the engine `S`.
pub struct Peer<'a, W: World, S> {
    session: S,
    port: Port,
    simulation: Simulation<W>,
    script: &'a Script<W::Input>,
    player: usize,
    input: W::Input,
    /// A bit for each player whose handshake is not over. All start together, so that none is ahead.
    greeting: Rc<Cell<u64>>,
}

impl<'a, W: World, S: Session<W>> Peer<'a, W, S> {
    /// One for each player of `script`.
    fn all(
        start: &W,
        script: &'a Script<W::Input>,
        conditions: Conditions,
        saving: Saving,
    ) -> Result<Vec<Self>> {
        let delay = (conditions.delay.as_secs_f32() * script.tick_rate as f32).ceil() as u32;
        let window = (delay + WINDOW_MARGIN).max(DEFAULT_WINDOW) as usize;
        let buffers = if saving == Saving::Sparse { 1 } else { window + 1 };
        let (players, tick_rate) = (script.players, script.tick_rate as usize);
        let greeting = Rc::new(Cell::new((1 << players) - 1));
        let peer = |player| {
            let port = Port::default();
            let session =
                S::open(Terms { player, players, tick_rate, window, saving }, port.clone())?;
            let buffers = if conditions.peers_idle && player > 0 { 0 } else { buffers };
            let simulation = Simulation {
                world: start.duplicate(),
                tick: 0,
                steps: 0,
                step_cost: conditions.step_cost,
                snapshots: (0..buffers).map(|_| start.duplicate()).collect(),
                saved: 0,
            };
            let (input, greeting) = (W::Input::default(), Rc::clone(&greeting));
            Ok(Self { session, port, simulation, script, player, input, greeting })
        };
        (0..players).map(peer).collect()
    }

    /// Plays `script` from `start`, and checks every final state.
    pub fn play(
        start: &W,
        script: &'a Script<W::Input>,
        conditions: Conditions,
        saving: Saving,
    ) -> Result<Record> {
        Self::play_over(
            &mut Mesh::new(script.players, conditions),
            start,
            script,
            conditions,
            saving,
        )
    }

    /// Like [`play`](Self::play), on a network that keeps to `conditions` itself.
    pub fn play_over(
        network: &mut impl Network,
        start: &W,
        script: &'a Script<W::Input>,
        conditions: Conditions,
        saving: Saving,
    ) -> Result<Record> {
        let mut peers = Self::all(start, script, conditions, saving)?;
        let record = super::play(&mut peers, network, script, (1, false))?;
        Self::check(&peers, start)?;
        Ok(record)
    }

    /// Compares the states of peers that are done with a straight run of their script.
    fn check(peers: &[Self], start: &W) -> Result<()> {
        let last = peers.iter().map(|peer| peer.simulation.tick).fold(0, u32::max);
        let truth = peers[0].script.truth(start, last);
        for Self { simulation, .. } in peers.iter().filter(|it| !it.simulation.snapshots.is_empty())
        {
            // Some stop a tick sooner than others, and the players are idle by then.
            let mut world = simulation.world.duplicate();
            (simulation.tick..last).for_each(|_| world.advance());
            if world.checksum() != truth {
                return Err("the peer ends in a wrong state".into());
            }
        }
        Ok(())
    }
}

impl<W: World, S: Session<W>> Machine for Peer<'_, W, S> {
    fn port(&self) -> &Port {
        &self.port
    }

    fn think(&mut self) {
        self.input = self.script.input(self.simulation.tick + 1, self.player);
    }

    fn frame(&mut self, _: Duration) -> Result<()> {
        if self.greeting.get() == 0 {
            return self.session.advance(self.input, &mut self.simulation);
        }
        self.greeting.set(self.greeting.get() & !(u64::from(self.session.greet()) << self.player));
        Ok(())
    }

    fn progress(&self) -> Progress {
        let (Simulation { tick, steps, .. }, confirmed) =
            (&self.simulation, self.session.confirmed());
        let (lead, is_done) = (tick.saturating_sub(confirmed), confirmed > self.script.ticks());
        Progress { tick: *tick, steps: *steps, lead, is_done }
    }
}
