//! The rules of duel, played by hand and by bots.

use duel::{
    ACTIVE_TICKS, Buttons, Duel, Event, FULL_HEALTH, Fighter, Options, Phase, RECOVERY_TICKS,
    ROUND_TICKS, STAGE_WIDTH, STARTUP_TICKS, Stance, bot,
};
use tickloom::check::Run;
use tickloom::math::{Fixed, Vec2};
use tickloom::{Game, Outcome, PlayerId, Presence, Rng, Seat, SeatKind, Setup, State, Tick, state};

const LEFT: PlayerId = PlayerId::new(0);
const RIGHT: PlayerId = PlayerId::new(1);

/// A round that has just started, with the fighters `gap` apart.
fn fight(seed: u64, options: Options, gap: Fixed) -> Run<Duel> {
    let mut run = Run::new(Duel, Setup::new(seed, 2).with_options(options.encode())).unwrap();
    while run.step().is_empty() {}
    run.state_mut().fighters[0].body.position.x = Fixed::ZERO;
    run.state_mut().fighters[1].body.position.x = gap;
    run
}

fn close_fight(seed: u64) -> Run<Duel> {
    fight(seed, Options::default(), Fixed::from_int(80))
}

fn wait(run: &mut Run<Duel>, ticks: u32) -> Vec<Event> {
    (0..ticks).flat_map(|_| run.step().to_vec()).collect()
}

fn tap(run: &mut Run<Duel>, player: PlayerId, buttons: Buttons) {
    run.command(player, buttons);
    run.command(player, Buttons::NONE);
}

fn fighter(run: &Run<Duel>, player: PlayerId) -> Fighter {
    run.state().fighters[player.index()]
}

fn step_with_bots(run: &mut Run<Duel>, rng: &mut Rng, ticks_per_input: u32) {
    for player in [LEFT, RIGHT] {
        if rng.below(ticks_per_input) == 0 {
            let buttons = bot(run.state(), player, rng).unwrap();
            assert_ne!(buttons, fighter(run, player).held);
            run.command(player, buttons);
        }
    }
    run.step();
}

#[test]
fn a_bad_setup_is_refused_with_its_reason() {
    let refusal = |setup: Setup| Duel.accept(&setup).unwrap_err();
    assert_eq!(refusal(Setup::new(0, 4)), "duel is for 2 players, not 4");
    assert!(refusal(Setup::from_seats(0, [1, 1].map(Seat::new))).contains("different teams"));
    let with = |options: Vec<u8>| refusal(Setup::new(0, 2).with_options(options));
    assert!(with(Options::default().with_strengths([0, 101]).encode()).ends_with("100, not 101"));
    assert!(with(vec![7]).contains("not options of duel"));
}

#[test]
fn a_held_button_acts_until_it_is_released_and_walls_stop_a_walk() {
    let mut run = close_fight(0);
    run.command(LEFT, Buttons::LEFT);
    wait(&mut run, 200);
    assert_eq!(fighter(&run, LEFT).stance.current(), Stance::Walk);
    assert_eq!(fighter(&run, LEFT).body.position.x, Fixed::from_int(30 - STAGE_WIDTH / 2));
    run.command(LEFT, Buttons::NONE);
    run.step();
    assert_eq!(fighter(&run, LEFT).stance.current(), Stance::Idle);
}

#[test]
fn fighters_cannot_walk_through_each_other_but_can_jump_over() {
    let mut run = close_fight(0);
    let gap =
        |run: &Run<Duel>| fighter(run, RIGHT).body.position.x - fighter(run, LEFT).body.position.x;
    run.command(LEFT, Buttons::RIGHT);
    wait(&mut run, 30);
    assert!((gap(&run) - Fixed::from_int(60)).abs() < Fixed::ONE, "{}", gap(&run));

    let mut run = fight(0, Options::default(), Fixed::from_int(110));
    tap(&mut run, LEFT, Buttons::RIGHT | Buttons::JUMP);
    wait(&mut run, 60);
    assert!(gap(&run) < Fixed::ZERO && fighter(&run, LEFT).is_grounded());
    assert_eq!([LEFT, RIGHT].map(|player| fighter(&run, player).faces_right), [false, true]);
}

#[test]
fn an_attack_starts_up_lands_once_and_recovers() {
    let mut run = close_fight(1);
    tap(&mut run, LEFT, Buttons::ATTACK);
    let mut hits = Vec::new();
    let phases = [
        (Stance::Startup, STARTUP_TICKS),
        (Stance::Active, ACTIVE_TICKS),
        (Stance::Recovery, RECOVERY_TICKS),
        (Stance::Idle, 5),
    ];
    for (stance, age) in
        phases.into_iter().flat_map(|(it, ticks)| (0..ticks).map(move |age| (it, age)))
    {
        hits.extend(run.step().to_vec().into_iter().map(|event| (stance, age, event)));
        assert_eq!(fighter(&run, LEFT).stance.current(), stance);
    }
    let roll = Rng::new(1).below(20) as u8;
    assert!(
        matches!(hits[..], [(Stance::Active, 0, Event::Hit { by: LEFT, damage, .. })] if damage == roll)
    );
    assert_eq!(fighter(&run, RIGHT).health, FULL_HEALTH - roll);
}

#[test]
fn reach_is_100_and_half_the_strength_by_manhattan_distance() {
    let lands = |strength, offset: Vec2<Fixed>| {
        let mut run = fight(0, Options::default().with_strengths([strength, 0]), offset.x);
        tap(&mut run, LEFT, Buttons::ATTACK);
        (0..STARTUP_TICKS + ACTIVE_TICKS).any(|_| {
            // Gravity takes 1 off the height in the tick to come.
            let body = &mut run.state_mut().fighters[1].body;
            (body.position.y, body.velocity) = (offset.y + Fixed::ONE, Vec2::ZERO);
            !run.step().is_empty()
        })
    };
    let offset = |x, y| Vec2::new(x, y).map(Fixed::from_f64);
    assert!(lands(0, offset(100.0, 0.0)) && !lands(0, offset(100.01, 0.0)));
    assert!(lands(41, offset(120.5, 0.0)) && !lands(41, offset(120.51, 0.0)));
    assert!(lands(40, offset(70.0, 50.0)) && !lands(40, offset(70.0, 50.01)));
}

#[test]
fn a_hit_stuns_and_a_block_from_the_front_softens_it() {
    let attack = |held, faces_right| {
        let mut run = close_fight(1);
        run.command(RIGHT, held);
        run.step();
        run.state_mut().fighters[1].faces_right = faces_right;
        tap(&mut run, LEFT, Buttons::ATTACK);
        let events = wait(&mut run, STARTUP_TICKS + 3);
        let victim = fighter(&run, RIGHT);
        (
            matches!(events[..], [Event::Blocked { .. }]),
            victim.stance.current(),
            FULL_HEALTH - victim.health,
        )
    };
    let roll = Rng::new(1).below(20) as u8;
    assert!(roll >= 4);
    assert_eq!(attack(Buttons::NONE, false), (false, Stance::HitStun, roll));
    assert_eq!(attack(Buttons::BLOCK, false), (true, Stance::BlockStun, roll / 4));
    assert_eq!(attack(Buttons::BLOCK, true), (false, Stance::HitStun, roll));
}

#[test]
fn attacks_on_the_same_tick_both_land() {
    let mut run = close_fight(2);
    [LEFT, RIGHT].into_iter().for_each(|player| tap(&mut run, player, Buttons::ATTACK));
    let events = wait(&mut run, STARTUP_TICKS + 1);
    assert!(matches!(events[..], [Event::Hit { by: LEFT, .. }, Event::Hit { by: RIGHT, .. }]));
}

#[test]
fn a_round_that_runs_out_of_time_goes_to_the_healthier() {
    for (health, winner) in [(FULL_HEALTH, None), (99, Some(RIGHT))] {
        let mut run = close_fight(0);
        run.state_mut().fighters[0].health = health;
        assert_eq!(wait(&mut run, ROUND_TICKS), [Event::RoundEnded { winner }]);
        assert_eq!(wait(&mut run, 200), [Event::RoundStarted { round: 2 }]);
        assert_eq!(fighter(&run, LEFT).health, FULL_HEALTH);
    }
}

#[test]
fn slow_and_fast_bots_win_matches_by_knockout() {
    for (seed, ticks_per_input) in [(1, 30), (2, 8), (3, 3)] {
        let (mut run, mut rng) = (close_fight(seed), Rng::new(seed));
        let mut has_seen_knockout = false;
        while run.outcome().is_none() {
            step_with_bots(&mut run, &mut rng, ticks_per_input);
            has_seen_knockout |=
                run.state().fighters.iter().any(|it| it.stance.current() == Stance::Down);
            assert!(run.tick().get() < 4 * ROUND_TICKS, "seed {seed}");
        }
        let winner = [LEFT, RIGHT].into_iter().find(|&player| fighter(&run, player).wins == 2);
        assert_eq!(run.outcome(), winner.map(Outcome::winner).as_ref(), "seed {seed}");
        assert!(has_seen_knockout, "seed {seed}");
        assert_eq!(run.state().heap_size(), 0);
    }
}

#[test]
fn an_endless_match_fills_its_time_and_is_won_on_points() {
    let seats = [Seat::new(0), Seat::new(1).with_kind(SeatKind::Unowned)];
    let options = Options::default().with_endless(true).encode();
    let mut rules = Duel.info().rules().clone();
    rules.last_tick = Some(Tick::new(6_000));
    let mut run =
        Run::with_rules(Duel, Setup::from_seats(4, seats).with_options(options), rules).unwrap();
    wait(&mut run, 7_000);
    assert_eq!((run.tick(), run.outcome()), (Tick::new(6_000), Some(&Outcome::winner(RIGHT))));
    assert!(fighter(&run, RIGHT).wins > 2);
}

#[test]
fn the_game_takes_over_from_a_player_who_quits() {
    let mut run = close_fight(5);
    run.presence(LEFT, Presence::Away);
    run.presence(RIGHT, Presence::Quit);
    wait(&mut run, 300);
    assert!(fighter(&run, LEFT).health < FULL_HEALTH);
    assert_eq!(fighter(&run, RIGHT).health, FULL_HEALTH);
}

#[test]
fn no_state_that_decodes_makes_the_game_or_its_bot_panic() {
    let mut played = 0;
    for seed in 0..2_000 {
        let (mut run, mut rng) = (close_fight(seed), Rng::new(seed));
        let mut bytes = state::encode(Tick::ZERO, run.state());
        for _ in 0..rng.range(1..=4) {
            let (at, byte) =
                (rng.range(0..bytes.len() - 8), *rng.choose(&[0, 0x7f, 0x80, 0xff]).unwrap());
            bytes[at..at + rng.range(1..=8_usize)].fill(byte);
        }
        if state::decode(&bytes, run.state_mut()).is_ok() {
            played += u32::from(run.state().phase == Phase::Fight);
            (0..40).for_each(|_| step_with_bots(&mut run, &mut rng, 4));
        }
    }
    assert!(played > 300, "only {played} damaged states decoded");
}
