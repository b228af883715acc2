//! Embeds a relay that asks for tokens, and plays a match through it on loopback.

use std::error::Error;
use std::num::NonZeroUsize;
use std::time::{Duration, Instant, SystemTime};

use tickloom::check::{LinkProfile, Playback};
use tickloom::{Failure, Game, InputDelay, Join, Notice, RefusalReason, Rng, Setup, Status};
use tickloom_net::{ConnectError, RelayUrl, Session, TransportKind};
use tickloom_relay::{Config, FinishedMatch, Key, Relay, Token, TokenRole};
use tickloom_released_api::{LAST_TICK, Quarry, bot};

type Result<T = ()> = std::result::Result<T, Box<dyn Error>>;

const PATIENCE: Duration = Duration::from_secs(60);

fn start_relay(key: &Key) -> std::result::Result<Relay, tickloom_relay::Error> {
    let mut config = Config::default();
    config.listen = ([127, 0, 0, 1], 0).into();
    config.threads = NonZeroUsize::MIN;
    config.batching = Duration::from_millis(1);
    config.finished_kept = 4;
    config.limits.rooms = 16;
    config.limits.per_address = Some(8);
    config.limits.room.lobby_time = PATIENCE;
    config.operations.token_keys = vec![key.clone()];
    config.operations.metrics = Some(([127, 0, 0, 1], 0).into());
    config.validate()?;
    Relay::start(config)
}

fn join(key: &Key, seat: u8) -> Join {
    let token = Token::new(TokenRole::Player, SystemTime::now() + 10 * PATIENCE)
        .with_room("final")
        .with_seats([seat])
        .with_game("quarry", 1)
        .with_setup(&Setup::new(7, 2))
        .with_rules(Quarry.info().rules());
    Join::player().room("final").token(token.sign(key)).input_delay(InputDelay::Auto)
}

/// Runs frames until `is_done` says so of every session.
fn run(sessions: &mut [Session<Quarry>], mut is_done: impl FnMut(&mut Session<Quarry>) -> bool) {
    let deadline = Instant::now() + PATIENCE;
    loop {
        sessions.iter_mut().for_each(Session::update);
        if sessions.iter_mut().fold(true, |all, session| is_done(session) && all) {
            return;
        }
        assert!(Instant::now() < deadline, "it is still {}", sessions[0].status());
        std::thread::sleep(Duration::from_millis(8));
    }
}

fn be_refused(url: &str) -> Result {
    let wrong: std::result::Result<_, ConnectError> =
        Session::<Quarry>::connect(Quarry, "nowhere", Join::player());
    assert!(wrong.is_err());
    let mut forger = [Session::connect(Quarry, url, join(&Key::generate(), 0))?];
    run(&mut forger, |session| session.status().is_over());
    let Status::Failed(Failure::Refused(refusal)) = forger[0].status() else {
        return Err("a forged token was taken".into());
    };
    assert_eq!(refusal.reason(), RefusalReason::TokenForged);
    Ok(())
}

/// Returns the hash on which both players ended.
fn play(url: &str, key: &Key) -> Result<u64> {
    let mut sessions = [
        Session::connect(Quarry, url, join(key, 0))?,
        Session::connect(Quarry, url, join(key, 1))?,
    ];
    sessions[0].force_transport(Some(TransportKind::WebSocket));
    sessions[1].shape(&LinkProfile::default().with_round_trip(Duration::from_millis(40)), 1);
    run(&mut sessions, |session| session.setup().is_some() && session.is_connected());
    assert_eq!(sessions[0].transport(), Some(TransportKind::WebSocket));

    // The second player's game is started again, and takes its seat back.
    sessions[1] = Session::rejoin(Quarry, url, join(key, 1), sessions[1].secret())?;
    let (mut rng, mut greetings) = (Rng::new(1), 0);
    run(&mut sessions, |session| session.player().is_some());
    sessions[1].chat(b"good luck")?;
    run(&mut sessions, |session| {
        let order =
            session.state().zip(session.player()).and_then(|(pit, me)| bot(pit, me, &mut rng));
        if let Some(order) = order {
            session.submit(order).ok();
        }
        for notice in session.notices() {
            greetings += u32::from(
                matches!(notice, Notice::Chat { message, .. } if message == b"good luck"),
            );
        }
        session.is_settled()
    });
    assert_eq!(greetings, 1);
    assert_eq!(sessions[0].final_hash(), sessions[1].final_hash());
    let (_, hash) = sessions[0].final_hash().ok_or("the match has no final state")?;
    sessions.into_iter().for_each(|session| _ = session.close());
    Ok(hash)
}

fn main() -> Result {
    let key = Key::new("a key of more than thirty-two bytes")?;
    let relay = start_relay(&key)?;
    assert!(relay.is_healthy() && relay.metrics_addr().is_some());
    assert_eq!(format!("{}&room=final", relay.url()).parse::<RelayUrl>()?.room(), Some("final"));
    be_refused(&relay.url())?;
    let hash = play(&relay.url(), &key)?;

    let FinishedMatch { room, result, stats, replay, reports, .. } =
        relay.next_finished(PATIENCE).ok_or("the relay has no finished match")?;
    assert_eq!((room.as_str(), result.tick, reports.len()), ("final", LAST_TICK, 0));
    assert_eq!(stats.commands, replay.commands().count() as u64);
    let mut playback = Playback::new(Quarry, &replay)?;
    playback.verify()?;
    assert_eq!(playback.hash(), hash);
    relay.drain();
    assert!(relay.stop().is_empty());
    Ok(())
}
