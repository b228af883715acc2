//! Whole matches between bots, under rollback.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use frontier::{Command, Frontier, Options, Order, bot};
use tickloom::check::{Campaign, CampaignRun, LinkProfile, Playback, Run, SyncTest, VirtualMatch};
use tickloom::{Client, Game, Join, Rng, Seat, SeatKind, Setup, Tick, limits};

use crate::{RED, order, setup, small, wait};

pub fn link(round_trip_ms: u64) -> LinkProfile {
    LinkProfile::default().with_round_trip(Duration::from_millis(round_trip_ms))
}

pub fn creator(setup: Setup, seconds: u32) -> Join {
    let mut rules = Frontier.info().rules().clone();
    rules.last_tick = Some(Tick::new(30 * seconds));
    Join::player().or_create(setup).rules(rules)
}

/// Has the client's bot give about four commands a second, and returns the one that it gave.
fn play(client: &mut Client<Frontier>, rng: &mut Rng) -> Option<Command> {
    let (world, me) = client.state().zip(client.player()).filter(|_| rng.chance(4.0 / 60.0))?;
    bot(world, me, rng).filter(|command| client.submit(command.clone()).is_ok())
}

/// Everyone ends on the state of the replay, and nobody was ever outvoted.
pub fn assert_agreed(net: &VirtualMatch<Frontier>) {
    let mut playback = Playback::new(Frontier, &net.replay()).unwrap();
    playback.verify().unwrap();
    for machine in net.machines() {
        assert_eq!(machine.client().final_hash(), Some((playback.tick(), playback.hash())));
        assert_eq!(machine.client().stats().heals, 0);
    }
}

#[test]
fn it_passes_the_sync_test_at_a_depth_of_32() {
    let test = SyncTest::new(Frontier).with_setup(setup(1, &[0, 0, 1, 1], &small()));
    let passed = test.with_ticks(600).with_max_rollback(32).run(bot).unwrap();
    assert!(passed.commands > 100, "{}", passed.commands);
}

#[test]
fn a_late_joiner_with_cold_caches_agrees_with_the_rest() {
    let seats = [Seat::new(0), Seat::new(1), Seat::new(2).with_kind(SeatKind::DropIn)];
    let options = Options::default().with_units(600).with_endless(true);
    let creator = creator(Setup::from_seats(1, seats).with_options(options.encode()), 22);
    let (mut net, mut rng) = (VirtualMatch::new(Frontier, &creator, 1).unwrap(), Rng::new(1));
    (0..2).for_each(|_| _ = net.seat(Join::player(), &link(120)).unwrap());
    net.run_until(Duration::from_secs(14), |_, _, client| _ = play(client, &mut rng));

    // It arrives while armies follow flow fields over a map that has been built on.
    let world = net.client(0).state().unwrap();
    let moving = world.units.values().iter().filter(|unit| unit.agent.goal().is_some()).count();
    assert!(moving > 100 && world.buildings.len() > 6, "{moving}, {}", world.buildings.len());
    let late = net.add(Join::player(), &link(120)).unwrap();
    assert!(net.run_to_end(Duration::from_secs(60), |_, _, client| _ = play(client, &mut rng)));
    assert_eq!(net.room().stats().snapshots, 1);
    assert!(net.client(late).stats().commands_applied > 0);
    assert_agreed(&net);
}

#[test]
fn bots_order_units_that_are_only_predicted_and_each_name_keeps_its_meaning() {
    let creator = creator(setup(1, &[0, 0, 1, 1], &small().with_endless(true)), 40);
    let (mut net, mut rng) = (VirtualMatch::new(Frontier, &creator, 1).unwrap(), Rng::new(1));
    (0..4).for_each(|_| _ = net.seat(Join::player(), &link(400)).unwrap());
    let (mut first_seen, mut unconfirmed_orders) = (BTreeMap::new(), 0);
    let has_ended = net.run_to_end(Duration::from_secs(90), |_, _, client| {
        for (name, unit) in client.state().into_iter().flat_map(|world| world.units.iter()) {
            let (_, seen) =
                *first_seen.entry(name).or_insert((client.tick(), (unit.owner, unit.kind)));
            assert_eq!(seen, (unit.owner, unit.kind), "{name}");
        }
        if let Some(Command::Order { units, .. }) = play(client, &mut rng) {
            let is_new = |name| first_seen[&name].0 > client.confirmed_tick();
            unconfirmed_orders +=
                u32::from(client.tick() > Tick::new(60) && units.iter().any(is_new));
        }
    });
    assert!(has_ended && unconfirmed_orders >= 10, "{unconfirmed_orders}");
    assert_agreed(&net);
}

/// Each run stands for a prediction in which the computer could afford other things.
#[test]
fn what_the_computer_makes_keeps_its_name_through_a_correction() {
    let mut meanings = BTreeMap::new();
    for gold in (0..400).step_by(20) {
        let mut run = Run::new(Frontier, setup(1, &[0, 1], &small())).unwrap();
        run.state_mut().players[0].gold = gold;
        for _ in 0..900 {
            run.step();
            for (name, building) in run.state().buildings_of(RED) {
                let queue = building.queue.iter().map(|&(name, kind)| (name, Some(kind)));
                for (name, kind) in queue.chain([(name, None)]) {
                    let meaning = (building.area, kind);
                    assert_eq!(*meanings.entry(name).or_insert(meaning), meaning, "{name}");
                }
            }
        }
    }
    assert!(meanings.len() > 50, "{}", meanings.len());
}

#[test]
fn an_order_for_200_units_of_a_long_match_fits_in_a_datagram() {
    let mut run = Run::new(Frontier, setup(1, &[0, 1], &Options::default())).unwrap();
    wait(&mut run, 2_000);
    let newest: Vec<_> = run.state().units.names().iter().rev().take(200).copied().collect();
    let bytes = postcard::to_allocvec(&order(&newest, Order::Stop)).unwrap().len();
    assert!(newest.len() == 200 && bytes < limits::DATAGRAM_BYTES - 200, "{bytes}");
}

/// `CAMPAIGN_FROM` and `CAMPAIGN_SEEDS` choose other seeds.
#[test]
fn it_passes_the_fault_campaign() {
    let number = |name, default| std::env::var(name).map_or(default, |it| it.parse().unwrap());
    let (first, count) = (number("CAMPAIGN_FROM", 0), number("CAMPAIGN_SEEDS", 30));
    let (game, options) = (Arc::new(Frontier), small().with_endless(true));
    let (mut total, mut faults) = (CampaignRun::default(), Vec::new());
    for seed in first..first + count {
        let mut campaign = Campaign::default();
        campaign.dishonest = seed % 4 == 0;
        let setup = |players| Some(setup(seed, &Vec::from_iter(0..players), &options));
        match campaign.run(&game, seed, setup, bot) {
            Ok(run) => total += run,
            Err(fault) => faults.push(format!("{fault}\n{}", fault.plan)),
        }
    }
    println!("{total:?}");
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}
