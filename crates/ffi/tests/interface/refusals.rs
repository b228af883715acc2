//! Wrong arguments and descriptions get a code and a message.

use std::ptr::{null, null_mut};

use tickloom_ffi::*;

use crate::caller::*;

fn start(game: &TickloomGame, join: &TickloomJoin) -> TickloomCode {
    Session::create(tickloom_session_offline, game, join).err().unwrap_or(TICKLOOM_OK)
}

fn describe(change: impl FnOnce(&mut Vec<TickloomField>)) -> TickloomCode {
    let mut fields = deposit_fields();
    change(&mut fields);
    let parts = vec![array(c"deposits", type_of::<Deposit>(c"Deposit", fields))];
    start(&with_parts(bank(), parts), &join(1, 0))
}

#[test]
fn a_description_that_does_not_fit_its_struct_is_refused_by_name() {
    let wrong = |code, words| refused(code, TICKLOOM_ERROR_DESCRIPTION, words);
    ok(describe(|_| {}));
    wrong(describe(|it| it.truncate(3)), "`Deposit` has no field for bytes 10..24");
    wrong(describe(|it| _ = it.remove(1)), "`Deposit` has no field for bytes 1..8");
    wrong(
        describe(|it| it[1].kind = TICKLOOM_KIND_I64),
        "`Deposit.amount` has 4 bytes, but its kind takes 8",
    );
    wrong(describe(|it| it[1].count = usize::MAX), "`Deposit.amount` has 4 bytes");
    wrong(describe(|it| it[1].kind = 99), "`Deposit.amount` cannot be of kind 99");
    wrong(
        describe(|it| it[1].kind = TICKLOOM_KIND_STRUCT),
        "`Deposit.amount` is a struct with no `type`",
    );
    wrong(describe(|it| it[2].offset = 6), "`Deposit.note` overlaps `amount`");
    wrong(describe(|it| it[3].offset = usize::MAX), "`Deposit.rate` ends past");
    ok(describe(|it| it[3].kind = TICKLOOM_KIND_PADDING));
}

#[test]
fn a_struct_that_contains_itself_is_refused() {
    let (mut field, mut knot): (TickloomField, TickloomType) = (blank(), blank());
    let (field, knot, name) = (&raw mut field, &raw mut knot, c"knot".as_ptr());
    unsafe {
        *field =
            TickloomField { kind: TICKLOOM_KIND_STRUCT, name, r#type: knot, size: 4, ..blank() };
        *knot = TickloomType { name, size: 4, fields: field, field_count: 1, ..blank() };
    }
    let code = start(&TickloomGame { command: knot, ..bank() }, &join(1, 0));
    refused(code, TICKLOOM_ERROR_DESCRIPTION, "nests more than 32");
}

#[test]
fn null_is_refused() {
    let (game, join, mut session) = (bank(), join(1, 0), std::ptr::dangling_mut());
    let live = Session::offline(&game);
    let null_is = |code, words| refused(code, TICKLOOM_ERROR_ARGUMENT, words);
    unsafe {
        null_is(
            tickloom_session_offline(null(), &join, Some(&mut session)),
            "TickloomGame is null",
        );
        assert!(session.is_null());
        null_is(
            tickloom_session_offline(&game, null(), Some(&mut session)),
            "TickloomJoin is null",
        );
        null_is(tickloom_session_offline(&game, &join, None), "new handle");
        null_is(tickloom_session_hosted(&game, &join, Some(&mut session)), "`secret` is null");
        null_is(
            tickloom_session_connect(&game, null(), &join, Some(&mut session)),
            "`url` is null",
        );
        null_is(
            tickloom_session_submit(live.get(), null(), size_of::<Deposit>()),
            "`value` is null",
        );
        null_is(tickloom_session_status(live.get(), null_mut()), "TickloomStatus is null");
        null_is(tickloom_step_emit(None, null(), 0), "`step` is null");
        null_is(tickloom_sync_test(&game, &blank(), &mut blank()), "`bot` is null");
        ok(tickloom_session_destroy(null_mut()));
    }
    null_is(start(&TickloomGame { step: None, ..game }, &join), "`step` is null");
    null_is(start(&TickloomGame { name: null(), ..game }, &join), "`name` is null");
    null_is(start(&TickloomGame { parts: null(), ..game }, &join), "TickloomPart is null");
    null_is(tickloom_session_update(None), "`session` is null");
    null_is(tickloom_playback_step(None), "`playback` is null");
}

#[test]
fn wrong_sizes_and_values_are_refused() {
    let (game, good) = (bank(), join(1, 0));
    let wrong = |code, words| refused(code, TICKLOOM_ERROR_ARGUMENT, words);
    for struct_size in [0, size_of::<TickloomJoin>() as u32 - 1, u32::MAX] {
        wrong(
            start(&game, &TickloomJoin { struct_size, ..good }),
            "set it to sizeof(TickloomJoin)",
        );
    }
    wrong(start(&game, &TickloomJoin { role: 7, ..good }), "no role 7");
    wrong(start(&game, &TickloomJoin { room: c"\xff".as_ptr(), ..good }), "`room` is not UTF-8");
    wrong(start(&game, &join(257, 0)), "`player_count` is 257");
    refused(
        start(&TickloomGame { tick_rate: 999, ..game }, &good),
        TICKLOOM_ERROR_START,
        "tick rate",
    );

    let (session, bytes) = (Session::offline(&game), vec![0_u8; 70_000]);
    let (bytes, size) = (bytes.as_ptr().cast(), size_of::<Deposit>());
    wrong(unsafe { tickloom_session_submit(session.get(), bytes, 3) }, "24 bytes, not 3");
    let too_big =
        unsafe { tickloom_session_submit_as(session.get(), 0, bytes, size, bytes, 70_000) };
    refused(too_big, TICKLOOM_ERROR_SUBMIT, "the limit is 65536");
    ok(session.submit(Deposit::default()));
}

#[test]
fn a_struct_from_a_newer_header_works_until_it_sets_a_new_field() {
    #[repr(C)]
    struct Newer<T>(T, u64);
    let struct_size = size_of::<Newer<TickloomJoin>>() as u32;
    let (game, mut session) = (bank(), Session { pointer: null_mut(), now_us: 0 });
    let mut create = |new_field| {
        let newer = Newer(TickloomJoin { struct_size, ..join(1, 0) }, new_field);
        unsafe {
            tickloom_session_offline(&game, (&raw const newer).cast(), Some(&mut session.pointer))
        }
    };
    refused(create(1), TICKLOOM_ERROR_ARGUMENT, "fields that this library lacks");
    ok(create(0));

    let struct_size = size_of::<Newer<TickloomStats>>() as u32;
    let mut stats = Newer(TickloomStats { struct_size, ..blank() }, 77);
    ok(unsafe { tickloom_session_stats(session.get(), (&raw mut stats).cast()) });
    assert_eq!((stats.0.struct_size as usize, stats.1), (size_of::<TickloomStats>(), 77));
}
