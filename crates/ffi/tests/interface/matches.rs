//! Whole matches under a virtual clock, with the test as the caller that carries the datagrams.

use std::ffi::{CStr, c_void};
use std::ptr::{null, null_mut};
use std::time::Duration;

use tickloom::check::Playback;
use tickloom::{Game, Replay, Rng, Setup, Tick};
use tickloom_ffi::*;
use tickloom_protocol::Quotas;
use tickloom_protocol::{ConnectionId, Header, LocalRelay, Output, Room};

use crate::caller::*;

const LAST_TICK: u32 = 150;

struct Machine {
    session: Session,
    connection: Option<ConnectionId>,
    replay: Vec<u8>,
    notices: Vec<(TickloomNoticeKind, String)>,
}

/// A room, behind links that lose a tenth of their datagrams.
struct Table {
    relay: LocalRelay,
    machines: Vec<Machine>,
    rng: Rng,
    now_us: u64,
}

impl Table {
    fn new(players: u8, always_referee: bool) -> Self {
        let mut header = Header::new(&Bank.info(), Setup::new(1, players));
        header.fingerprint = tickloom_fingerprint();
        header.rules.last_tick = Some(Tick::new(LAST_TICK));
        header.rules.always_referee = always_referee;
        let room = Room::new(Duration::ZERO, "test", header, Quotas::default()).unwrap();
        Self { relay: LocalRelay::new(room), machines: Vec::new(), rng: Rng::new(1), now_us: 0 }
    }

    fn add(&mut self, game: &TickloomGame, join: TickloomJoin) {
        let secret = [self.machines.len() as u8; TICKLOOM_SECRET_BYTES];
        let join =
            TickloomJoin { room: c"test".as_ptr(), secret: secret.as_ptr(), record: true, ..join };
        let session =
            Session::create(tickloom_session_hosted, game, &join).map_err(|_| message()).unwrap();
        self.machines.push(Machine {
            session,
            connection: None,
            replay: Vec::new(),
            notices: Vec::new(),
        });
        self.run(60);
    }

    fn run(&mut self, frames: usize) {
        (0..frames).for_each(|_| self.frame());
    }

    fn frame(&mut self) {
        self.now_us += FRAME_US;
        let (now_us, now) = (self.now_us, Duration::from_micros(self.now_us));
        while let Some(output) = self.relay.poll(now) {
            if let Output::Transmit { to, datagram } = output
                && let Some(machine) = self.machines.iter().find(|it| it.connection == Some(to))
                && !self.rng.chance(0.1)
            {
                let (session, bytes) = (machine.session.get(), datagram.as_ptr().cast());
                ok(unsafe {
                    tickloom_session_handle_datagram(session, now_us, bytes, datagram.len())
                });
            }
        }
        for Machine { session, connection, replay, notices } in &mut self.machines {
            ok(tickloom_session_update_at(session.get(), now_us));
            let (mut data, mut size, mut action, mut notice) = (null(), 0, blank(), blank());
            ok(tickloom_session_recorded(session.get(), Some(&mut data), Some(&mut size)));
            replay.extend(bytes(data, size));
            for index in 0.. {
                if unsafe { tickloom_session_notice(session.get(), index, &mut notice) }
                    != TICKLOOM_OK
                {
                    break;
                }
                notices.push((
                    notice.kind,
                    String::from_utf8_lossy(bytes(notice.text, notice.text_size)).into(),
                ));
            }
            while unsafe { tickloom_session_poll(session.get(), now_us, &mut action) }
                == TICKLOOM_OK
            {
                if action.kind == TICKLOOM_ACTION_CONNECT {
                    *connection = Some(self.relay.connect(now));
                    ok(tickloom_session_handle_connected(session.get(), now_us));
                } else if action.kind == TICKLOOM_ACTION_SEND && !self.rng.chance(0.1) {
                    self.relay.handle_datagram(
                        now,
                        connection.unwrap(),
                        bytes(action.datagram, action.datagram_size),
                    );
                }
            }
        }
    }

    /// Has each of the first `players` machines give some deposits, and plays to the end.
    fn play(&mut self, players: usize) {
        for round in 1..=8 {
            for machine in &self.machines[..players] {
                let amount = self.rng.range(-100_000..100_000);
                if !machine.session.status().is_over {
                    ok(machine.session.submit(Deposit {
                        urgent: true,
                        amount,
                        note: 900 * round,
                        rate: 0.5,
                    }));
                }
            }
            self.run(20);
        }
        self.run(3000);
    }
}

fn bytes<'a>(data: *const c_void, size: usize) -> &'a [u8] {
    unsafe { std::slice::from_raw_parts(data.cast(), size) }
}

fn recorded_match() -> (Vec<u8>, u64) {
    let mut table = Table::new(2, false);
    (0..2).for_each(|_| table.add(&bank(), blank()));
    ok(unsafe {
        tickloom_session_chat(table.machines[0].session.get(), false, c"hi".as_ptr().cast(), 2)
    });
    table.play(2);

    let [first, second] = [0, 1].map(|index| table.machines[index].session.status());
    assert_eq!((first.phase, first.is_settled), (TICKLOOM_PHASE_ENDED, true));
    assert_eq!(first.final_hash, second.final_hash);
    assert_eq!(deposits(table.machines[0].session.state()).last().unwrap().note, 7200);
    assert!(table.machines[1].notices.contains(&(TICKLOOM_NOTICE_CHAT, "hi".into())));
    let mut stats = blank();
    ok(unsafe { tickloom_session_stats(table.machines[0].session.get(), &mut stats) });
    assert!(stats.rollbacks > 0 && stats.commands_applied == 8);
    (table.machines.remove(0).replay, first.final_hash)
}

#[test]
fn the_rust_game_plays_a_hosted_match_again_to_the_same_hash() {
    let (replay, hash) = recorded_match();
    let mut playback = Playback::new(Bank, &Replay::from_bytes(&replay).unwrap()).unwrap();
    assert_eq!(playback.verify(), Ok(5));
    assert_eq!(playback.hash(), hash);
}

/// A bank that takes a fee.
unsafe extern "C" fn crooked_step(
    user: *mut c_void,
    state: *mut TickloomState,
    step: *const TickloomStep,
) {
    unsafe {
        bank_step(user, state, step);
        if !deposits(state).is_empty() {
            (*tickloom_state_write(state.as_mut(), 0, size_of::<Deposit>(), None)
                .cast::<Deposit>())
            .amount -= 1;
        }
    }
}

#[test]
fn a_replay_verifies_seeks_and_tells_a_changed_game_or_a_damaged_file() {
    let (mut replay, hash) = recorded_match();
    let open = |game: TickloomGame, replay: &[u8], check: &dyn Fn(Option<&TickloomPlayback>)| unsafe {
        let mut playback = null_mut();
        let code = tickloom_playback_open(
            &game,
            replay.as_ptr().cast(),
            replay.len(),
            Some(&mut playback),
        );
        if code == TICKLOOM_OK {
            check(playback.as_ref());
        }
        ok(tickloom_playback_destroy(playback));
        code
    };
    ok(open(bank(), &replay, &|playback| {
        ok(tickloom_playback_verify(playback, None));
        ok(tickloom_playback_seek(playback, 1));
        assert_eq!(deposits(tickloom_playback_state(playback)), []);
        while tickloom_playback_step(playback) == TICKLOOM_OK {}
        assert_eq!(
            tickloom_state_hash(unsafe { tickloom_playback_state(playback).as_ref() }, LAST_TICK),
            hash
        );
    }));
    ok(open(TickloomGame { step: Some(crooked_step), ..bank() }, &replay, &|playback| {
        refused(
            tickloom_playback_verify(playback, None),
            TICKLOOM_ERROR_MISMATCH,
            "the state's hash is",
        );
    }));
    refused(
        open(TickloomGame { version: 2, ..bank() }, &replay, &|_| {}),
        TICKLOOM_ERROR_START,
        "bank v1",
    );
    replay[30] ^= 1;
    refused(open(bank(), &replay, &|_| {}), TICKLOOM_ERROR_REPLAY, "cannot read the replay");
}

#[test]
fn a_referee_sides_with_the_honest_player() {
    let mut table = Table::new(2, true);
    table.add(&bank(), blank());
    table.add(&TickloomGame { step: Some(crooked_step), ..bank() }, blank());
    table.add(&bank(), TickloomJoin { role: TICKLOOM_ROLE_REFEREE, ..blank() });
    table.play(1);

    let [honest, crooked, referee] = [0, 1, 2].map(|index| &table.machines[index]);
    let told = |machine: &Machine, kind| machine.notices.iter().any(|notice| notice.0 == kind);
    assert!(told(crooked, TICKLOOM_NOTICE_DESYNCED) && !told(honest, TICKLOOM_NOTICE_DESYNCED));
    assert!(told(honest, TICKLOOM_NOTICE_LOST_VOTE));
    let mut result = blank();
    ok(unsafe { tickloom_session_result(honest.session.get(), &mut result) });
    assert_ne!(result.ending, TICKLOOM_ENDING_DISPUTED);
    assert_eq!(honest.session.status().final_hash, referee.session.status().final_hash);
}

#[test]
fn a_player_with_other_arithmetic_is_turned_away() {
    let mut table = Table::new(2, false);
    table.add(&bank(), TickloomJoin { arithmetic: 1, ..blank() });
    let status = table.machines[0].session.status();
    assert_eq!(status.phase, TICKLOOM_PHASE_FAILED);
    let failure = unsafe { CStr::from_ptr(status.failure) }.to_str().unwrap();
    assert!(failure.contains("arithmetic"), "{failure}");
    assert_eq!(unsafe { CStr::from_ptr(status.refusal) }, c"wrong fingerprint");
}

#[test]
fn a_command_that_does_not_decode_is_skipped() {
    let mut table = Table::new(2, false);
    table.add(&bank(), blank());
    table.add(&TickloomGame { command: null(), step: Some(idle), ..bank() }, blank());
    unsafe extern "C" fn idle(_: *mut c_void, _: *mut TickloomState, _: *const TickloomStep) {}

    let good = Deposit { urgent: true, amount: -70_000, note: 300, rate: 2.5 };
    let encoded = postcard::to_allocvec(&good).unwrap();
    for raw in [&[][..], &[2; 20], &encoded[..encoded.len() - 1], &encoded] {
        let session = table.machines[1].session.get();
        ok(unsafe {
            tickloom_session_submit_as(session, 1, null(), 0, raw.as_ptr().cast(), raw.len())
        });
    }
    table.run(30);
    assert_eq!(deposits(table.machines[0].session.state()), [good]);
}
