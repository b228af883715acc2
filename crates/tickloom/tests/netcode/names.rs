//! An order reaches the unit that its player saw, however wrong the prediction was.

use std::collections::{BTreeSet, VecDeque};
use std::time::Duration;

use serde::{Deserialize, Serialize};
use tickloom::check::{Playback, SyncTest, VirtualMatch};
use tickloom::{Arena, Client, Game, GameInfo, Id, Join, Name, NameMap, PlayerId, Replay};
use tickloom::{Rng, Seat, SeatKind, Setup, State, Step};

use crate::table::{link, lossy, ms, rules, seconds, straight_run_of, with_outage};

/// The players compete for room in the camp, so some predicted units never come to be.
const ROOM: usize = 60;
const LIFE_TICKS: u32 = 45;

/// What tells one unit from another, with no help from its name: a number that the player drew for
/// the command that made it, and its generation since.
type Mark = (u64, u8);

#[derive(State, Default)]
struct Camp {
    units: NameMap<Unit>,
    /// The same units, to show that these matches do shift an arena's ids.
    arena: Arena<Mark>,
    by_name: Tally,
    by_id: Tally,
    names_used_twice: u32,
}

#[derive(State)]
struct Unit {
    owner: PlayerId,
    mark: Mark,
    id: Id<Mark>,
    age: u32,
}

/// Whom the orders reached.
#[derive(State, Default, Debug)]
struct Tally {
    right: u32,
    nobody: u32,
    another: u32,
}

#[derive(Serialize, Deserialize)]
enum Order {
    Spawn(u64),
    Salute { name: Name, id: Id<Mark>, meant: Mark },
}

struct Muster;

impl Camp {
    fn spawn(&mut self, name: Name, owner: PlayerId, mark: Mark) {
        if self.units.len() < ROOM {
            let unit = Unit { owner, mark, id: self.arena.insert(mark), age: 0 };
            self.names_used_twice += u32::from(self.units.insert(name, unit).is_some());
        }
    }
}

impl Tally {
    fn count(&mut self, reached: Option<&Mark>, meant: &Mark) {
        match reached {
            Some(mark) if mark == meant => self.right += 1,
            Some(_) => self.another += 1,
            None => self.nobody += 1,
        }
    }
}

impl Game for Muster {
    type State = Camp;
    type Command = Order;
    type Event = ();

    fn info(&self) -> GameInfo {
        GameInfo::new("muster", 1)
    }

    fn start(&self, _: &Setup) -> Camp {
        Camp::default()
    }

    fn step(&self, camp: &mut Camp, step: &mut Step<'_, Self>) {
        for (player, name, order) in step.named_commands() {
            match order {
                Order::Spawn(number) => camp.spawn(name, player, (*number, 0)),
                Order::Salute { name, id, meant } => {
                    camp.by_name.count(camp.units.get(*name).map(|unit| &unit.mark), meant);
                    camp.by_id.count(camp.arena.get(*id), meant);
                }
            }
        }
        for name in camp.units.names().to_vec() {
            camp.units[name].age += 1;
            let Unit { owner, mark: (number, generation), id, age } = camp.units[name];
            if age == 3 && generation == 0 {
                camp.spawn(name.child(0), owner, (number, 1));
            } else if age == LIFE_TICKS {
                camp.arena.remove(id);
                camp.units.remove(name);
            }
        }
    }
}

/// Spawns units, and salutes each of its own 300 ms after it first saw it.
struct Bot {
    rng: Rng,
    seen: BTreeSet<Mark>,
    due: VecDeque<(Duration, Order)>,
}

impl Bot {
    fn many(seed: u64) -> [Self; 4] {
        std::array::from_fn(|seat| Self {
            rng: Rng::with_stream(seed, seat as u64),
            seen: BTreeSet::new(),
            due: VecDeque::new(),
        })
    }

    fn play(&mut self, now: Duration, client: &mut Client<Muster>) {
        let Some((camp, me)) = client.state().zip(client.player()) else { return };
        for (name, unit) in camp.units.iter().filter(|(_, unit)| unit.owner == me) {
            if self.seen.insert(unit.mark) {
                let salute = Order::Salute { name, id: unit.id, meant: unit.mark };
                self.due.push_back((now + ms(300), salute));
            }
        }
        while let Some((_, salute)) = self.due.pop_front_if(|(at, _)| *at <= now) {
            client.submit(salute).ok();
        }
        if self.rng.chance(0.08) {
            client.submit(Order::Spawn(self.rng.next_u64())).ok();
        }
    }
}

fn two_against_two(seed: u64) -> Setup {
    Setup::from_seats(seed, [0, 0, 1, 1].map(Seat::new))
}

/// Plays to the end, checks everyone against a straight run, and returns the tallies by name and id.
fn finish(net: &mut VirtualMatch<Muster>, bots: &mut [Bot]) -> (Tally, Tally) {
    assert!(net.run_to_end(seconds(600), |now, index, client| bots[index].play(now, client)));
    let mut run = straight_run_of(Muster, &net.replay());
    for machine in net.machines() {
        assert_eq!(machine.client().final_hash(), Some((run.tick(), run.hash())));
    }
    assert_eq!((net.room().stats().dissents, run.state().names_used_twice), (0, 0));
    let camp = std::mem::take(run.state_mut());
    (camp.by_name, camp.by_id)
}

#[test]
fn ten_thousand_orders_for_new_units_reach_that_unit_or_none() {
    let creator = Join::player().or_create(two_against_two(1)).rules(rules(300));
    let mut net = VirtualMatch::new(Muster, &creator, 1).unwrap();
    for _ in 0..4 {
        net.seat(Join::player(), &lossy(200, 0.02)).unwrap();
    }
    let (by_name, by_id) = finish(&mut net, &mut Bot::many(1));
    println!("by name: {by_name:?}; by an arena's id: {by_id:?}");
    assert_eq!(by_name.another, 0);
    assert!(by_name.right + by_name.nobody >= 10_000, "{by_name:?}");
    assert!((1..by_name.right / 4).contains(&by_name.nobody), "{by_name:?}");
    assert!(by_id.another > 1_000, "{by_id:?}");
}

#[test]
fn names_hold_when_commands_move_and_players_reconnect() {
    let creator = Join::player().or_create(two_against_two(1)).rules(rules(40));
    let (mut net, mut bots) = (VirtualMatch::new(Muster, &creator, 1).unwrap(), Bot::many(1));
    for link in [link(40), link(200), link(200), with_outage(link(200), seconds(3)..seconds(22))] {
        net.seat(Join::player().sync_test(), &link).unwrap();
    }
    net.run_until(seconds(10), |now, index, client| bots[index].play(now, client));
    net.machine(1).restart(seconds(1));
    net.run_until(seconds(25), |now, index, client| bots[index].play(now, client));
    net.restart_relay(seconds(2));
    let (by_name, _) = finish(&mut net, &mut bots);
    assert!(net.client(3).stats().commands_moved > 0);
    assert!(by_name.another == 0 && by_name.right > 500, "{by_name:?}");
}

#[test]
fn a_loaded_match_its_late_joiner_and_their_replays_give_new_names_and_the_same() {
    let setup = Setup::from_seats(1, [Seat::new(0), Seat::new(1).with_kind(SeatKind::DropIn)]);
    let mut net = VirtualMatch::new(Muster, &Join::player().or_create(setup), 1).unwrap();
    let mut bots = Bot::many(1);
    net.seat(Join::player(), &link(40)).unwrap();
    net.run_until(ms(1_500), |now, index, client| bots[index].play(now, client));
    let saved = net.client(0).save().unwrap();

    // The units of the seat's first commands are still alive when it counts from 0 again.
    let creator = Join::player().saved_state(saved).rules(rules(25));
    let mut net = VirtualMatch::new(Muster, &creator, 2).unwrap();
    net.seat(Join::player(), &link(40)).unwrap();
    net.run_until(seconds(15), |now, index, client| bots[index].play(now, client));
    net.add(Join::player().record(), &link(200)).unwrap();
    let mut file = Vec::new();
    net.run_to_end(seconds(60), |now, index, client| {
        file.extend_from_slice(client.recorded());
        bots[index].play(now, client);
    });
    let (by_name, _) = finish(&mut net, &mut bots);
    assert!(by_name.another == 0 && by_name.right > 100, "{by_name:?}");

    let (_, hash) = net.client(0).final_hash().unwrap();
    let recorded = Replay::from_bytes(&file).unwrap();
    assert!(recorded.first_tick() > net.replay().first_tick());
    for replay in [net.replay(), recorded] {
        let mut playback = Playback::new(Muster, &replay).unwrap();
        playback.verify().unwrap();
        assert_eq!(playback.hash(), hash);
        assert_eq!(straight_run_of(Muster, &replay).hash(), hash);
        assert_eq!(SyncTest::new(Muster).run_replay(&replay).unwrap().hash, hash);
    }
}
