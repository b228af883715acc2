//! A match of `frontier`, with the commands that its bots gave in a straight run.

use std::collections::BTreeMap;
use std::rc::Rc;

use frontier::{Command, Frontier};
use tickloom::check::Run;
use tickloom::{PlayerId, Presence, Rng, Setup};

use super::{Orders, Snapshot, World};
use crate::Result;
use crate::arena::Script;

/// As a peer's world, it runs a player's command of a tick if that player's input has come.
pub struct War {
    run: Run<Frontier>,
    commands: Rc<BTreeMap<(u32, PlayerId), Command>>,
}

impl War {
    /// The bots give a command whenever the script has one.
    pub fn new(setup: &Setup, script: &Script<Orders>) -> Result<Self> {
        let mut start = Run::new(Frontier, setup.clone())?;
        setup.players().for_each(|player| start.presence(player, Presence::Joined));
        let (mut run, mut commands, rng) = (start.clone(), BTreeMap::new(), &mut Rng::new(1));
        for tick in 1..=script.ticks() {
            for player in setup.players().filter(|it| script.command(tick, it.index()).is_some()) {
                if let Some(command) = frontier::bot(run.state(), player, rng) {
                    commands.insert((tick, player), command.clone());
                    run.command(player, command);
                }
            }
            run.step();
        }
        Ok(Self { run: start, commands: commands.into() })
    }

    pub fn command(&self, tick: u32, player: PlayerId) -> Option<Command> {
        self.commands.get(&(tick, player)).cloned()
    }

    /// The script's inputs, less those for which a bot had no command.
    pub fn trim(&self, script: &mut Script<Orders>) {
        script.retain(|tick, player| {
            self.commands.contains_key(&(tick, PlayerId::new(player as u8)))
        });
    }
}

impl Snapshot for War {
    fn duplicate(&self) -> Self {
        Self { run: self.run.clone(), commands: self.commands.clone() }
    }

    fn overwrite(&mut self, source: &Self) {
        self.run.clone_from(&source.run);
    }
}

impl World for War {
    type Input = Orders;

    fn obey(&mut self, player: usize, orders: &Orders) {
        let player = PlayerId::new(player as u8);
        if *orders != Orders::default()
            && let Some(command) = self.command(self.run.tick().get() + 1, player)
        {
            self.run.command(player, command);
        }
    }

    fn advance(&mut self) {
        self.run.step();
    }

    fn checksum(&self) -> u64 {
        self.run.hash()
    }
}
