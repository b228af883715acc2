//! The rules of outposts, played by hand and by bots.

use outposts::{
    CENTER_PLOT, Command, Event, MAX_HITS_PER_TICK, Options, Outposts, Owner, World, bot,
};
use tickloom::check::Run;
use tickloom::math::Vec2;
use tickloom::{Game, Outcome, PlayerId, Presence, Rng, Seat, SeatKind, Setup, Tick, state};

const RED: PlayerId = PlayerId::new(0);
const BLUE: PlayerId = PlayerId::new(1);
const RED_HOME: u8 = 1;
const BLUE_HOME: u8 = 2;
const SECOND: u32 = 30;

fn small() -> Options {
    Options::default().with_units(400)
}

fn start(setup: Setup, options: Options) -> Run<Outposts> {
    Run::new(Outposts, setup.with_options(options.encode())).unwrap()
}

fn wait(run: &mut Run<Outposts>, ticks: u32) -> Vec<Event> {
    (0..ticks).flat_map(|_| run.step().to_vec()).collect()
}

/// Runs a tick on which every bot has its usual chance to give an order.
fn step_with_bots(run: &mut Run<Outposts>, rng: &mut Rng) -> Vec<Event> {
    for player in (0..run.state().players.len() as u8).map(PlayerId::new) {
        if rng.below(SECOND / 2) == 0 {
            run.command(player, bot(run.state(), player, rng).expect("a bot always has an order"));
        }
    }
    run.step().to_vec()
}

fn send(from: u8, to: u8, percent: u8) -> Command {
    Command::Send { from: vec![from], to, percent }
}

fn holdings(world: &World, player: PlayerId) -> usize {
    world.buildings.iter().filter(|building| building.owner == Owner::Player(player)).count()
}

fn nearest_neutral(world: &World, home: u8) -> u8 {
    let home = world.buildings[usize::from(home)].position;
    let sites = (0..).zip(&world.buildings);
    let neutral = sites.filter(|(_, site)| site.owner == Owner::Neutral && !site.is_plot());
    neutral.min_by_key(|(_, site)| site.position.distance(home) as u32).unwrap().0
}

#[test]
fn a_bad_setup_is_refused_with_its_reason() {
    let refusal = |setup: Setup| Outposts.accept(&setup).unwrap_err();
    assert_eq!(refusal(Setup::new(0, 9)), "outposts is for 2 to 8 players, not 9");
    assert!(refusal(Setup::from_seats(0, [3, 3].map(Seat::new))).contains("two teams"));
    let with = |options: Vec<u8>| refusal(Setup::new(0, 2).with_options(options));
    assert_eq!(with(small().with_units(7).encode()), "outposts holds 100 to 1000000 units, not 7");
    assert!(with(vec![0xff]).contains("not options of outposts"));
    assert!(with([small().encode(), vec![0]].concat()).contains("not options of outposts"));
}

#[test]
fn every_match_starts_with_all_its_units_and_equal_armies() {
    for (players, units) in (2..=8).flat_map(|players| [100, 777].map(|units| (players, units))) {
        let run = start(Setup::new(players.into(), players), small().with_units(units));
        let world = run.state();
        assert_eq!(world.units().count(), units as usize);
        for player in (0..players).map(PlayerId::new) {
            assert_eq!(world.army_size(Owner::Player(player)), world.army_size(Owner::Player(RED)));
            assert!(world.can_build(player, CENTER_PLOT));
        }
    }
    assert_eq!(Run::new(Outposts, Setup::new(0, 2)).unwrap().state().units().count(), 5_000);
}

#[test]
fn the_first_to_claim_a_plot_has_it_and_the_other_pays_nothing() {
    let race = |ticks: &[&[PlayerId]]| {
        let mut run = start(Setup::new(1, 2), small());
        for players in ticks {
            players.iter().for_each(|&it| run.command(it, Command::Build { plot: CENTER_PLOT }));
            run.step();
        }
        (run.state().buildings[0].owner, run.hash())
    };
    assert_eq!(race(&[&[BLUE], &[RED]]), (Owner::Player(BLUE), race(&[&[BLUE], &[]]).1));
    assert_eq!(race(&[&[BLUE, RED]]), (Owner::Player(RED), race(&[&[RED]]).1));
}

#[test]
fn a_share_of_a_garrison_marches_and_captures() {
    let mut run = start(Setup::new(2, 2), small());
    let target = nearest_neutral(run.state(), RED_HOME);
    let garrison = run.state().buildings[usize::from(RED_HOME)].garrison as usize;
    run.command(RED, send(RED_HOME, target, 75));
    run.step();
    let marching = run.state().units().filter(|unit| unit.marching).count();
    assert_eq!(marching, (garrison * 3).div_ceil(4));

    let events = wait(&mut run, 15 * SECOND);
    assert!(events.contains(&Event::Captured { building: target, by: RED, from: Owner::Neutral }));
    assert!(events.iter().any(|event| matches!(event, Event::Hit { .. })));
    assert_eq!(run.state().buildings[usize::from(target)].owner, Owner::Player(RED));
}

#[test]
fn an_upgrade_takes_time_and_wins_a_larger_share_of_the_units() {
    let mut run = start(Setup::new(3, 2), small());
    run.command(RED, Command::Upgrade { building: RED_HOME });
    run.command(RED, Command::Upgrade { building: RED_HOME });
    assert_eq!(run.step(), [Event::Built { building: RED_HOME, by: RED, level: 2 }]);
    wait(&mut run, 120 * SECOND);
    let [red, blue] = [RED, BLUE].map(|player| run.state().army_size(Owner::Player(player)));
    assert!((13..=17).contains(&(10 * red / blue)), "{red} to {blue} is not about 3 to 2");
}

#[test]
fn an_order_that_makes_no_sense_or_was_overtaken_does_nothing() {
    let after = |command: Option<Command>| {
        let mut run = start(Setup::from_seats(4, [0, 1, 2].map(Seat::new)), small());
        // While Red's order was on its way, Blue took Red's home.
        run.state_mut().buildings[usize::from(RED_HOME)].owner = Owner::Player(BLUE);
        run.state_mut().buildings[3].owner = Owner::Player(RED);
        run.state_mut().buildings[3].garrison = 0;
        command.into_iter().for_each(|command| run.command(RED, command));
        (run.step().to_vec(), run.hash())
    };
    for command in [
        send(RED_HOME, BLUE_HOME, 50),
        send(BLUE_HOME, RED_HOME, 50),
        send(255, BLUE_HOME, 50),
        Command::Upgrade { building: RED_HOME },
        Command::Upgrade { building: 3 },
        Command::Upgrade { building: 255 },
        Command::Build { plot: CENTER_PLOT },
        Command::Flag { at: 255 },
    ] {
        assert_eq!(after(Some(command.clone())), after(None), "{command:?}");
    }

    let [mut ordered, mut left_alone] = [(); 2].map(|()| start(Setup::new(4, 2), small()));
    for (to, percent) in
        [(BLUE_HOME, 0), (BLUE_HOME, 101), (RED_HOME, 9), (CENTER_PLOT, 9), (255, 9)]
    {
        ordered.command(RED, send(RED_HOME, to, percent));
    }
    ordered.command(RED, Command::Build { plot: BLUE_HOME });
    assert_eq!(
        (ordered.step().to_vec(), ordered.hash()),
        (left_alone.step().to_vec(), left_alone.hash())
    );
}

#[test]
fn teammates_reinforce_each_other_and_win_together() {
    let mut run = start(Setup::from_seats(5, [0, 0, 1].map(Seat::new)), small());
    let neutral =
        |world: &World| world.buildings.iter().filter(|it| it.owner == Owner::Neutral).count();
    let neutral_at_first = neutral(run.state());
    // Blue's home moves next door, so that the march meets nobody else.
    let next_door = run.state().buildings[usize::from(RED_HOME)].position - Vec2::new(150.0, 0.0);
    run.state_mut().buildings[usize::from(BLUE_HOME)].position = next_door;
    wait(&mut run, 25 * SECOND);
    let before = run.state().buildings[usize::from(BLUE_HOME)].garrison;
    let sent = run.state().buildings[usize::from(RED_HOME)].garrison;
    run.command(RED, send(RED_HOME, BLUE_HOME, 100));
    let events = wait(&mut run, 4 * SECOND);
    assert_eq!(events, []);
    assert!(run.state().buildings[usize::from(BLUE_HOME)].garrison > before + sent * 3 / 4);
    assert_eq!(neutral(run.state()), neutral_at_first);

    run.state_mut().buildings[3].owner = Owner::Player(RED);
    assert!(run.step().contains(&Event::RoundWon { team: 0 }));
    assert_eq!(run.outcome(), Some(&Outcome::winners([RED, BLUE])));
}

#[test]
fn the_game_plays_seats_that_nobody_holds() {
    let kinds = [SeatKind::Required, SeatKind::Unowned, SeatKind::DropIn, SeatKind::Required];
    let seats = (0..).zip(kinds).map(|(team, kind)| Seat::new(team).with_kind(kind));
    let mut run = start(Setup::from_seats(6, seats), small());
    run.presence(RED, Presence::Away);
    run.presence(PlayerId::new(2), Presence::Joined);
    run.presence(PlayerId::new(3), Presence::Quit);
    wait(&mut run, 15 * SECOND);
    let has_grown = [0, 1, 2, 3].map(|seat| holdings(run.state(), PlayerId::new(seat)) > 1);
    assert_eq!(has_grown, [false, true, false, true]);
}

#[test]
fn bots_win_matches_while_the_number_of_units_holds() {
    for players in [2, 4, 8] {
        let mut run = start(Setup::new(players.into(), players), small());
        let mut rng = Rng::new(players.into());
        while run.outcome().is_none() {
            let events = step_with_bots(&mut run, &mut rng);
            let hits = events.iter().filter(|event| matches!(event, Event::Hit { .. })).count();
            assert!(hits <= MAX_HITS_PER_TICK);
            assert!(run.state().units().count() >= 340, "too few units at tick {}", run.tick());
            assert!(run.tick().get() < 15 * 60 * SECOND, "{players} bots found no winner");
        }
        for player in (0..players).map(PlayerId::new) {
            assert_eq!(run.outcome().unwrap().rank(player) == 1, holdings(run.state(), player) > 0);
        }
    }
}

#[test]
fn an_endless_match_starts_new_rounds_and_is_won_on_points() {
    let setup = Setup::new(7, 2).with_options(small().with_endless(true).encode());
    let mut rules = Outposts.info().rules().clone();
    rules.last_tick = Some(Tick::new(3));
    let mut run = Run::with_rules(Outposts, setup, rules).unwrap();
    let veteran = run.state().units().next().unwrap().id;
    run.state_mut().buildings[usize::from(RED_HOME)].owner = Owner::Player(BLUE);
    assert!(run.step().contains(&Event::RoundWon { team: 1 }));
    assert_eq!((run.outcome(), run.state().round, holdings(run.state(), RED)), (None, 1, 1));
    assert_eq!((run.state().units().count(), run.state().unit(veteran)), (400, None));

    run.command(RED, Command::Build { plot: CENTER_PLOT });
    wait(&mut run, 2);
    assert_eq!(run.outcome(), Some(&Outcome::winner(BLUE)), "a round outweighs a building");
}

#[test]
fn an_order_that_arrives_late_leaves_most_predicted_events_standing() {
    const LATE_BY: u32 = 8;
    let (mut predicted_events, mut standing) = (0, 0);
    for seed in 0..12 {
        let [mut truth, mut guess] = [(); 2].map(|()| start(Setup::new(seed, 4), small()));
        for run in [&mut truth, &mut guess] {
            let mut rng = Rng::new(seed);
            (0..25 * SECOND).for_each(|_| drop(step_with_bots(run, &mut rng)));
        }
        truth.command(RED, bot(truth.state(), RED, &mut Rng::new(seed)).unwrap());
        for _ in 0..LATE_BY {
            let (real, predicted) = (truth.step(), guess.step());
            predicted_events += predicted.len();
            standing += predicted.iter().filter(|event| real.contains(event)).count();
        }
    }
    assert!(predicted_events > 200, "only {predicted_events} events");
    assert!(standing * 10 >= predicted_events * 9, "{standing} of {predicted_events} stood");
}

#[test]
fn a_decoded_state_plays_on_like_the_original() {
    let [mut original, mut copy] = [(); 2].map(|()| start(Setup::new(8, 4), small()));
    let mut rng = Rng::new(8);
    for _ in 0..20 * SECOND {
        step_with_bots(&mut original, &mut rng);
        copy.step();
    }
    state::decode(&state::encode(original.tick(), original.state()), copy.state_mut()).unwrap();
    assert_eq!(wait(&mut copy, 10 * SECOND), wait(&mut original, 10 * SECOND));
    assert_eq!(copy.hash(), original.hash());
}

#[test]
fn no_state_that_decodes_makes_the_game_or_its_bot_panic() {
    let setup = Setup::new(9, 3);
    let mut played = 0;
    for seed in 0..600 {
        let mut rng = Rng::new(seed);
        // A state of another match has other numbers of seats, buildings and units.
        let donor =
            start(Setup::new(seed, rng.range(2..=8)), small().with_units(rng.range(100..140)));
        let mut bytes = state::encode(Tick::ZERO, donor.state());
        for _ in 0..rng.range(1..=6) {
            let (at, byte) =
                (rng.range(0..bytes.len() - 4), *rng.choose(&[0, 9, 0x7f, 0xff]).unwrap());
            bytes[at..at + rng.range(1..=4_usize)].fill(byte);
        }
        let mut run = start(setup.clone(), small().with_units(120).with_endless(true));
        if state::decode(&bytes, run.state_mut()).is_ok() {
            played += 1;
            for _ in 0..40 {
                step_with_bots(&mut run, &mut rng);
            }
        }
    }
    assert!(played > 100, "only {played} damaged states decoded");
}
