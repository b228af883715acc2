//! A game with factions, maps and gold, for all that happens around a match.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use tickloom::check::VirtualMatch;
use tickloom::{
    Client, Game, GameInfo, Join, Notice, Outcome, Presence, Rules, Seat, SeatKind, Setup, State,
    Step,
};

use crate::table::{link, ms, straight_run_of};

#[derive(State, Clone, Debug, Default, PartialEq)]
pub struct Army {
    pub faction: u8,
    pub gold: u32,
    /// One letter for each coming and going.
    pub history: String,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Order {
    Mine(u32),
    Surrender,
    /// Only a server may give it.
    Grant {
        seat: u8,
        gold: u32,
    },
}

#[derive(Clone, Copy)]
pub struct Skirmish;

impl Game for Skirmish {
    type State = Vec<Army>;
    type Command = Order;
    type Event = ();

    fn info(&self) -> GameInfo {
        GameInfo::new("skirmish", 1).with_content(77)
    }

    fn accept(&self, setup: &Setup) -> Result<(), String> {
        let count =
            |faction: &[u8]| setup.seats().iter().filter(|it| it.loadout() == faction).count();
        match setup
            .seats()
            .iter()
            .find(|seat| ![&b""[..], b"elf", b"orc", b"king"].contains(&seat.loadout()))
        {
            Some(_) => Err("there is no such faction".into()),
            None if count(b"king") > 1 => Err("there is only one king".into()),
            None => Ok(()),
        }
    }

    fn start(&self, setup: &Setup) -> Vec<Army> {
        let army = |seat: &Seat| Army {
            faction: seat.loadout().first().copied().unwrap_or(b'-'),
            gold: if seat.kind() == SeatKind::Closed { 0 } else { 100 },
            history: String::new(),
        };
        setup.seats().iter().map(army).collect()
    }

    fn step(&self, armies: &mut Vec<Army>, step: &mut Step<'_, Self>) {
        for (player, presence) in step.presences() {
            armies[player.index()].history.push(match presence {
                Presence::Joined => 'J',
                Presence::Away => 'A',
                Presence::Back => 'B',
                _ => 'Q',
            });
        }
        for order in step.server_commands() {
            if let Order::Grant { seat, gold } = *order {
                armies[usize::from(seat)].gold += gold;
            }
        }
        for (player, order) in step.commands() {
            match order {
                Order::Mine(gold) => armies[player.index()].gold += gold,
                Order::Surrender => {
                    step.finish(Outcome::winners(step.setup().players().filter(|&it| it != player)))
                }
                Order::Grant { .. } => {}
            }
        }
    }
}

/// A room, and all that its machines have been told.
pub struct Hall {
    pub net: VirtualMatch<Skirmish>,
    pub notices: Vec<(usize, Notice)>,
}

impl Hall {
    pub fn new(setup: Setup, change: impl FnOnce(&mut Rules)) -> Self {
        let mut rules = Rules::default();
        change(&mut rules);
        Self::of(&Join::player().or_create(setup).rules(rules))
    }

    pub fn of(creator: &Join) -> Self {
        Self { net: VirtualMatch::new(Skirmish, creator, 5).unwrap(), notices: Vec::new() }
    }

    /// Seats the machines in order, on links of 80 ms, and lets them hear of each other.
    pub fn with(mut self, joins: impl IntoIterator<Item = Join>) -> Self {
        joins.into_iter().for_each(|join| _ = self.net.seat(join, &link(80)).unwrap());
        self.wait(ms(500));
        self
    }

    pub fn add(&mut self, join: Join) -> usize {
        let index = self.net.add(join, &link(80)).unwrap();
        self.wait(ms(1_000));
        index
    }

    pub fn client(&mut self, index: usize) -> &mut Client<Skirmish> {
        self.net.machine(index).client_mut()
    }

    pub fn wait(&mut self, time: Duration) {
        self.net.run_until(self.net.now() + time, |_, index, client| {
            self.notices.extend(client.notices().iter().map(|notice| (index, notice.clone())));
        });
    }

    /// The machines that have heard this message.
    pub fn hearers_of(&self, text: &[u8]) -> Vec<usize> {
        let hears = |notice: &Notice| match notice {
            Notice::Chat { message, .. } | Notice::SpectatorChat { message, .. } => message == text,
            _ => false,
        };
        let mut hearers: Vec<_> =
            self.notices.iter().filter(|it| hears(&it.1)).map(|it| it.0).collect();
        hearers.sort();
        hearers
    }

    pub fn armies(&self, index: usize) -> Vec<Army> {
        self.net.client(index).state().unwrap().clone()
    }

    #[track_caller]
    pub fn assert_in_sync(&self, machines: impl IntoIterator<Item = usize>) {
        let run = straight_run_of(Skirmish, &self.net.replay());
        for index in machines {
            let client = self.net.client(index);
            assert_eq!(client.final_hash(), Some((run.tick(), run.hash())), "{}", client.status());
        }
    }
}

pub fn refusal_of(client: &Client<Skirmish>) -> Option<tickloom::RefusalReason> {
    match client.status() {
        tickloom::Status::Failed(tickloom::Failure::Refused(refusal)) => Some(refusal.reason()),
        _ => None,
    }
}
