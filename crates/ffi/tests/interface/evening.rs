//! What a shipped game puts around its match: a lobby, loading, defeat, a rematch, and training.

use std::ffi::{CStr, c_void};

use tickloom::Name;
use tickloom_ffi::*;

use crate::caller::*;

fn deposit(amount: i32) -> Deposit {
    Deposit { amount, ..Deposit::default() }
}

fn setup_of(session: &Session) -> TickloomSetup {
    let mut setup = blank();
    ok(unsafe { tickloom_session_setup(session.get(), &mut setup) });
    setup
}

/// Runs frames, and returns the kinds of all their notices.
fn notices_in(session: &mut Session, frames: usize) -> Vec<TickloomNoticeKind> {
    let mut kinds = Vec::new();
    for _ in 0..frames {
        ok(session.frame());
        let mut notice: TickloomNotice = blank();
        kinds.extend((0..).map_while(|index| {
            let code = unsafe { tickloom_session_notice(session.get(), index, &mut notice) };
            (code == TICKLOOM_OK).then_some(notice.kind)
        }));
    }
    kinds
}

#[test]
fn a_session_goes_through_a_lobby_and_loading_and_changes_its_speed() {
    let join = TickloomJoin { name: c"North".as_ptr(), lobby: true, loading: true, ..join(2, 0) };
    let rules = TickloomRules { speed_control: TICKLOOM_SPEED_BY_OWNER, ..unsafe { *join.rules } };
    let join = TickloomJoin { rules: &rules, ..join };
    let mut session = Session::create(tickloom_session_offline, &bank(), &join).unwrap();
    ok(session.frames(20));
    assert!(session.status().phase == TICKLOOM_PHASE_LOBBY && session.state().is_null());

    let mut me: TickloomParticipant = blank();
    ok(unsafe { tickloom_session_participant(session.get(), 0, &mut me) });
    assert_eq!((unsafe { CStr::from_ptr(me.name) }, me.seats, me.is_owner), (c"North", 0b11, true));
    assert_eq!(unsafe { tickloom_session_participant(session.get(), 1, &mut me) }, TICKLOOM_NONE);

    let change = |change| unsafe { tickloom_session_change_lobby(session.get(), &change) };
    ok(change(TickloomLobbyChange { kind: TICKLOOM_CHANGE_TEAM, seat: 1, value: 7, ..blank() }));
    refused(change(blank()), TICKLOOM_ERROR_ARGUMENT, "no change is of kind 0");
    let absent = TickloomLobbyChange { kind: TICKLOOM_CHANGE_TEAM, seat: 200, ..blank() };
    refused(change(absent), TICKLOOM_ERROR_SUBMIT, "no such seat");
    ok(session.frames(20));
    assert_eq!(unsafe { (*setup_of(&session).seats.add(1)).team }, 7);

    ok(tickloom_session_set_ready(session.get(), true));
    ok(session.frames(50));
    let status = session.status();
    assert!(status.is_loading && status.waits_for_loading && status.tick == 0);
    ok(tickloom_session_set_loaded(session.get(), 100));
    ok(session.frames(150));
    assert_eq!(session.status().phase, TICKLOOM_PHASE_PLAYING);

    ok(tickloom_session_set_speed(session.get(), 200));
    assert!(notices_in(&mut session, 50).contains(&TICKLOOM_NOTICE_SPEED));
    assert_eq!(session.status().speed, 200);
}

#[test]
fn a_defeat_is_in_the_result_and_a_rematch_starts_afresh() {
    unsafe extern "C" fn step(_: *mut c_void, _: *mut TickloomState, step: *const TickloomStep) {
        unsafe { tickloom_step_defeat(step.as_ref(), 1) };
    }
    let join = join(3, 60);
    let rules = TickloomRules { rematch_time_ms: 60_000, ..unsafe { *join.rules } };
    let (game, join) =
        (TickloomGame { step: Some(step), ..bank() }, TickloomJoin { rules: &rules, ..join });
    let mut session = Session::create(tickloom_session_offline, &game, &join).unwrap();
    assert!(notices_in(&mut session, 400).contains(&TICKLOOM_NOTICE_DEFEATED));
    let mut result: TickloomResult = blank();
    ok(unsafe { tickloom_session_result(session.get(), &mut result) });
    assert_eq!(result.defeated, 0b10);

    let seed = setup_of(&session).seed;
    assert!(session.status().can_rematch);
    ok(tickloom_session_rematch(session.get()));
    assert!(notices_in(&mut session, 100).contains(&TICKLOOM_NOTICE_REMATCH));
    assert!(session.status().round == 1 && setup_of(&session).seed != seed);
}

#[test]
fn names_are_those_of_rust() {
    unsafe extern "C" fn step(user: *mut c_void, _: *mut TickloomState, step: *const TickloomStep) {
        let (mut cursor, mut value) = (blank::<TickloomCommandCursor>(), Deposit::default());
        let (value, size) = ((&raw mut value).cast(), size_of::<Deposit>());
        while unsafe { tickloom_step_next_command(step.as_ref(), &mut cursor, value, size) } == 0 {
            unsafe { *user.cast() = cursor.name };
        }
    }
    let shown = |name: TickloomName| {
        let family = u64::from(name.family_high) << 32 | u64::from(name.family_low);
        Name::from((family, name.serial)).to_string()
    };
    assert_eq!(shown(tickloom_name_child(tickloom_name_root(3), 7)), "root.3.7");

    let last = std::cell::Cell::new(TickloomName::default());
    let user = last.as_ptr().cast();
    let mut session = Session::offline(&TickloomGame { step: Some(step), user, ..bank() });
    (0..3).for_each(|amount| ok(session.submit(deposit(amount))));
    ok(session.frames(100));
    assert_eq!(shown(last.get()), "seat0.2");
}

#[test]
fn training_goes_back_to_a_saved_frame_and_steps_from_there() {
    let mut session = Session::offline(&bank());
    ok(session.submit(deposit(1)));
    ok(session.frames(100));
    ok(tickloom_training_save(session.get(), 3));
    let saved = session.status().tick;
    ok(session.submit(deposit(2)));
    ok(session.frames(100));
    assert_eq!(deposits(session.state()), [deposit(1), deposit(2)]);

    refused(tickloom_training_load(session.get(), 4), TICKLOOM_ERROR_ARGUMENT, "slot 4 is empty");
    refused(tickloom_training_save(session.get(), 16), TICKLOOM_ERROR_ARGUMENT, "from 0 to 15");
    ok(tickloom_training_load(session.get(), 3));
    ok(tickloom_training_step(session.get()));
    ok(session.frames(50));
    assert_eq!((session.status().tick, deposits(session.state())), (saved + 1, &[deposit(1)][..]));
}

#[test]
fn an_event_may_be_large() {
    #[repr(C)]
    struct Path {
        tiles: [u32; 500],
    }
    unsafe extern "C" fn step(_: *mut c_void, _: *mut TickloomState, step: *const TickloomStep) {
        let path = Path { tiles: std::array::from_fn(|index| index as u32) };
        unsafe { tickloom_step_emit(step.as_ref(), (&raw const path).cast(), size_of::<Path>()) };
    }
    let event = type_of::<Path>(c"Path", vec![field!(Path, tiles, TICKLOOM_KIND_U32, count = 500)]);
    let mut session = Session::offline(&TickloomGame { step: Some(step), event, ..bank() });
    let (mut about, mut path) = (blank(), Path { tiles: [0; 500] });
    let has_come = (0..200).any(|_| {
        ok(session.frame());
        let (value, size) = ((&raw mut path).cast(), size_of::<Path>());
        unsafe { tickloom_session_event(session.get(), 0, &mut about, value, size) == TICKLOOM_OK }
    });
    assert!(has_come && path.tiles.into_iter().eq(0..500));
}
