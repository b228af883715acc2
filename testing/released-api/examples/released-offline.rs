//! Plays, draws, records, saves and tests a game, all with no socket.

use std::error::Error;
use std::sync::Arc;
use std::time::Duration;

use tickloom::check::{
    self, Direction, HistoryKind, HistoryWriter, LinkProfile, Playback, SyncTest, VirtualMatch,
};
use tickloom::kit::{Moment, Smoother};
use tickloom::state::HashAlgorithm;
use tickloom::{
    Action, Client, EventStage, Failure, Game, InputDelay, Join, Mode, Notice, Offline, Replay,
    Rng, Seat, SeatKind, Secret, Setup, Status, SubmitError, Tampering, Tick, limits,
};
use tickloom_released_api::{LAST_TICK, Quarry, Score, bot};

type Result<T = ()> = std::result::Result<T, Box<dyn Error>>;

const FRAME: Duration = Duration::from_millis(16);

fn give_order(client: &mut Client<Quarry>, rng: &mut Rng) {
    let order = client.state().zip(client.player()).and_then(|(pit, me)| bot(pit, me, rng));
    if let Some(order) = order {
        client.submit(order).ok();
    }
}

fn status_line(status: &Status) -> String {
    match status {
        Status::Joining | Status::Playing | Status::Ended => status.to_string(),
        Status::Lobby { missing } => format!("{} to come", missing.len()),
        Status::CatchingUp { behind } => format!("{behind} ticks behind"),
        Status::Waiting { players } => format!("waiting for {:?}", players.first()),
        Status::Paused { by } => format!("paused by {by:?}"),
        Status::Removed(presence) => format!("removed: {presence:?}"),
        Status::Failed(Failure::Refused(refusal)) => format!("refused: {:?}", refusal.reason()),
        Status::Failed(Failure::Transport(cause) | Failure::Protocol(cause)) => cause.clone(),
        _ => String::new(),
    }
}

/// Returns the replay, and a save from the middle of the match.
fn play_alone() -> Result<(Replay, Vec<u8>)> {
    let join = Join::player()
        .or_create(Setup::new(7, 1).with_options(*b"deep"))
        .input_delay(InputDelay::Ticks(1))
        .time_budget(Duration::from_millis(8))
        .step_budget(100)
        .snapshot_interval(2)
        .snapshot_memory(1 << 20)
        .sync_test()
        .record();
    let mut game = Offline::with_join(Quarry, join)?;
    let (mut rng, mut smoother) = (Rng::new(1), Smoother::<usize>::new(10.0));
    let (mut now, mut file, mut save, mut dug) = (Duration::ZERO, Vec::new(), None, 0);
    while !game.status().is_over() {
        assert!(now < Duration::from_secs(60), "{}", status_line(game.status()));
        give_order(&mut game, &mut rng);
        now += FRAME;
        game.update(now);
        file.extend(game.recorded());
        dug += game.events().iter().filter(|event| event.stage == EventStage::Confirmed).count();
        smoother.begin_frame(Moment::of(&game), FRAME);
        if let Some(pit) = game.state() {
            assert!(smoother.place(0, pit.miners[0].position).x.is_finite());
            assert!((0.0..=1.0).contains(&game.fraction()));
        }
        if game.confirmed_tick() < Tick::new(60) {
            save = game.save();
        }
    }
    assert!(dug > 0 && game.stats().commands_applied > 0);
    assert_eq!(game.final_hash().map(|(tick, _)| tick), Some(LAST_TICK));
    Ok((Replay::from_bytes(&file)?, save.ok_or("there was nothing to save")?))
}

fn watch(replay: &Replay) -> Result {
    assert_eq!((replay.game_name(), replay.setup().options()), ("quarry", &b"deep"[..]));
    let mut playback = Playback::new(Quarry, replay)?.with_memory_budget(1 << 20);
    assert!(playback.verify()? > 0);
    assert_eq!(playback.outcome(), replay.result().and_then(|result| result.outcome.as_ref()));

    let kind = HistoryKind::Hashes(HashAlgorithm::default());
    let mut history = HistoryWriter::new(Vec::new(), &Quarry.info(), kind)?;
    playback.seek(replay.first_tick());
    while playback.step() {
        history.record(playback.tick(), playback.state())?;
    }
    assert!(!history.finish()?.is_empty());
    Ok(())
}

fn go_on(save: Vec<u8>) -> Result {
    let mut game = Offline::<Quarry>::with_join(Quarry, Join::player().saved_state(save))?;
    (0..10).for_each(|frame| game.update(FRAME * frame));
    assert!(game.tick() > Tick::new(30));
    let too_long = vec![0; limits::CHAT_BYTES + 1];
    assert!(matches!(game.chat(&too_long), Err(SubmitError::TooBig { .. })));
    Ok(())
}

/// A game with networking of its own, which here has nobody to reach.
fn bring_own_transport() -> Result {
    let join = Join::spectator().room("friday").build("1.0");
    let mut client = Client::<Quarry>::new(Quarry, join, Secret::from_bytes([1; 16]))?;
    let (now, mut sent) = (Duration::ZERO, 0);
    client.update(|| now);
    while let Some(action) = client.poll(now) {
        match action {
            Action::Connect { .. } => client.handle_connected(now),
            Action::Send(datagram) => sent += datagram.len(),
            Action::Disconnect => client.handle_disconnected(now),
            _ => {}
        }
    }
    client.handle_datagram(now, b"noise");
    client.handle_transport_failure("no route");
    client.update(now);
    assert!(sent > 0 && status_line(client.status()).contains("no route"));
    Ok(())
}

fn play_on_a_bad_network(mode: Mode) -> Result {
    let mut rules = Quarry.info().rules().clone();
    rules.mode = mode;
    let mut net =
        VirtualMatch::new(Quarry, &Join::player().or_create(Setup::new(7, 3)).rules(rules), 1)?;
    let link = LinkProfile::default()
        .with_round_trip(Duration::from_millis(80))
        .with_jitter(Duration::from_millis(10))
        .with_loss(0.05)
        .with_outage(Direction::Up, Duration::from_millis(900)..Duration::from_millis(1000));
    for _ in 0..3 {
        net.seat(Join::player(), &link)?;
    }
    net.machine(0).client_mut().corrupt(Tampering::Once);
    net.machine(1).set_frame_rate(144);

    let (mut rng, mut heals) = (Rng::new(1), 0);
    assert!(net.run_to_end(Duration::from_secs(60), |_, _, client| {
        give_order(client, &mut rng);
        heals += client.notices().iter().filter(|it| matches!(it, Notice::Healed { .. })).count();
    }));
    assert_eq!(heals, 1);
    assert_eq!(net.client(0).final_hash(), net.client(2).final_hash());
    assert_eq!(net.replay().last_tick(), LAST_TICK);
    Ok(())
}

fn run_the_checks(replay: &Replay) -> Result {
    check::state_impl::<Score>()?;
    assert!(check::sync_test(Quarry, bot)?.commands > 0);
    let seats = [Seat::new(0).with_loadout([1]), Seat::new(1).with_kind(SeatKind::DropIn)];
    let test = SyncTest::new(Quarry).with_setup(Setup::from_seats(7, seats));
    test.with_ticks(60).with_max_rollback(4).with_command_rate(10.0).run(bot)?;
    SyncTest::<Quarry>::new(Quarry).run_replay(replay)?;
    check::campaign(&Arc::new(Quarry), 1, |players| Some(Setup::new(7, players)), bot)?;
    Ok(())
}

fn main() -> Result {
    let (replay, save) = play_alone()?;
    watch(&replay)?;
    go_on(save)?;
    bring_own_transport()?;
    play_on_a_bad_network(Mode::Rollback)?;
    play_on_a_bad_network(Mode::Lockstep { turn: Duration::from_millis(200) })?;
    run_the_checks(&replay)
}
