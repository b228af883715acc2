//! A caller's side of the interface, and one game that is written both against it and in plain Rust.

use std::ffi::{CStr, c_void};
use std::ptr::null_mut;

use serde::{Deserialize, Serialize};
use tickloom::{Game, GameInfo, Setup, State, Step};
use tickloom_ffi::*;

pub const FRAME_US: u64 = 10_000;

/// A struct of zeros with its `struct_size` set, as `{.struct_size = sizeof x}` makes in C.
pub fn blank<T: Copy>() -> T {
    let mut value = std::mem::MaybeUninit::<T>::zeroed();
    unsafe {
        value.as_mut_ptr().cast::<u32>().write(size_of::<T>() as u32);
        value.assume_init()
    }
}

pub fn message() -> String {
    unsafe { CStr::from_ptr(tickloom_error_message()) }.to_str().unwrap().into()
}

#[track_caller]
pub fn ok(code: TickloomCode) {
    assert_eq!(code, TICKLOOM_OK, "{}", message());
}

#[track_caller]
pub fn refused(code: TickloomCode, expected: TickloomCode, words: &str) {
    assert!(code == expected && message().contains(words), "code {code}: {}", message());
}

pub fn size_of_field<S, F>(_: fn(&S) -> &F) -> usize {
    size_of::<F>()
}

/// `TICKLOOM_FIELD` and its kin.
macro_rules! field {
    ($owner:ty, $name:ident, $kind:expr $(, $more:ident = $value:expr)*) => {
        TickloomField {
            kind: $kind,
            name: concat!(stringify!($name), "\0").as_ptr().cast(),
            offset: std::mem::offset_of!($owner, $name),
            size: $crate::caller::size_of_field(|it: &$owner| &it.$name),
            $($more: $value,)*
            ..$crate::caller::blank()
        }
    };
}
pub(crate) use field;

/// `TICKLOOM_TYPE`.
pub fn type_of<T>(name: &'static CStr, fields: Vec<TickloomField>) -> &'static TickloomType {
    let (field_count, fields) = (fields.len(), fields.leak().as_ptr());
    Box::leak(Box::new(TickloomType {
        name: name.as_ptr(),
        size: size_of::<T>(),
        fields,
        field_count,
        ..blank()
    }))
}

pub fn array(name: &'static CStr, of: &'static TickloomType) -> TickloomPart {
    TickloomPart {
        kind: TICKLOOM_KIND_STRUCT,
        name: name.as_ptr(),
        r#type: of,
        is_array: true,
        ..blank()
    }
}

pub fn with_parts(game: TickloomGame, parts: Vec<TickloomPart>) -> TickloomGame {
    TickloomGame { part_count: parts.len(), parts: parts.leak().as_ptr(), ..game }
}

/// Its padding, varints and zigzags all matter.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, State)]
#[repr(C)]
pub struct Deposit {
    pub urgent: bool,
    pub amount: i32,
    pub note: u16,
    pub rate: f64,
}

pub fn deposit_fields() -> Vec<TickloomField> {
    vec![
        field!(Deposit, urgent, TICKLOOM_KIND_BOOL),
        field!(Deposit, amount, TICKLOOM_KIND_I32),
        field!(Deposit, note, TICKLOOM_KIND_U16),
        field!(Deposit, rate, TICKLOOM_KIND_F64),
    ]
}

/// Keeps the last few deposits, and emits each.
pub struct Bank;

const KEPT: usize = 5;

impl Game for Bank {
    type State = Vec<Deposit>;
    type Command = Deposit;
    type Event = ();

    fn info(&self) -> GameInfo {
        GameInfo::new("bank", 1)
    }

    fn start(&self, _: &Setup) -> Vec<Deposit> {
        Vec::new()
    }

    fn step(&self, deposits: &mut Vec<Deposit>, step: &mut Step<'_, Self>) {
        deposits.extend(step.commands().map(|(_, deposit)| deposit));
        deposits.drain(..deposits.len().saturating_sub(KEPT));
    }
}

unsafe extern "C" fn start(_: *mut c_void, _: *mut TickloomState, _: *const TickloomSetup) {}

pub unsafe extern "C" fn bank_step(
    _: *mut c_void,
    state: *mut TickloomState,
    step: *const TickloomStep,
) {
    let (mut cursor, mut deposit, size) = (blank(), Deposit::default(), size_of::<Deposit>());
    unsafe {
        while tickloom_step_next_command(
            step.as_ref(),
            &mut cursor,
            (&raw mut deposit).cast(),
            size,
        ) == TICKLOOM_OK
        {
            *tickloom_state_push(state.as_mut(), 0, size).cast() = deposit;
            tickloom_step_emit(step.as_ref(), (&raw const deposit).cast(), size);
            if deposits(state).len() > KEPT {
                tickloom_state_remove(state.as_mut(), 0, 0);
            }
        }
    }
}

pub fn deposits<'a>(state: *const TickloomState) -> &'a [Deposit] {
    let mut count = 0;
    let items =
        tickloom_state_read(unsafe { state.as_ref() }, 0, size_of::<Deposit>(), Some(&mut count));
    unsafe { std::slice::from_raw_parts(items.cast(), count) }
}

/// [`Bank`], through the interface.
pub fn bank() -> TickloomGame {
    let deposit = type_of::<Deposit>(c"Deposit", deposit_fields());
    let (command, event, name) = (deposit, deposit, c"bank".as_ptr());
    let game = TickloomGame {
        name,
        version: 1,
        command,
        event,
        start: Some(start),
        step: Some(bank_step),
        ..blank()
    };
    with_parts(game, vec![array(c"deposits", deposit)])
}

/// Creates a room that plays `last_tick` ticks.
pub fn join(player_count: u32, last_tick: u32) -> TickloomJoin {
    let mut rules = blank();
    ok(unsafe { tickloom_rules_default(&mut rules) });
    let rules = Box::leak(Box::new(TickloomRules { last_tick, ..rules }));
    let setup = Box::leak(Box::new(TickloomSetup { player_count, seed: 1, ..blank() }));
    TickloomJoin { room: c"test".as_ptr(), rules, setup, ..blank() }
}

pub type Create = unsafe extern "C" fn(
    *const TickloomGame,
    *const TickloomJoin,
    Option<&mut *mut TickloomSession>,
) -> TickloomCode;

pub struct Session {
    pub pointer: *mut TickloomSession,
    pub now_us: u64,
}

impl Session {
    pub fn create(
        create: Create,
        game: &TickloomGame,
        join: &TickloomJoin,
    ) -> Result<Self, TickloomCode> {
        let mut pointer = null_mut();
        match unsafe { create(game, join, Some(&mut pointer)) } {
            TICKLOOM_OK => Ok(Self { pointer, now_us: 0 }),
            code => Err(code),
        }
    }

    /// An offline session for one player, which has its first state.
    pub fn offline(game: &TickloomGame) -> Self {
        let mut session = Self::create(tickloom_session_offline, game, &join(1, 0))
            .map_err(|_| message())
            .unwrap();
        while session.state().is_null() {
            ok(session.frame());
        }
        session
    }

    pub fn get(&self) -> Option<&TickloomSession> {
        unsafe { self.pointer.as_ref() }
    }

    pub fn frame(&mut self) -> TickloomCode {
        self.now_us += FRAME_US;
        tickloom_session_update_at(self.get(), self.now_us)
    }

    /// Stops at the first error.
    pub fn frames(&mut self, count: usize) -> TickloomCode {
        (0..count).map(|_| self.frame()).find(|&code| code != TICKLOOM_OK).unwrap_or(TICKLOOM_OK)
    }

    pub fn submit(&self, deposit: Deposit) -> TickloomCode {
        unsafe {
            tickloom_session_submit(self.get(), (&raw const deposit).cast(), size_of::<Deposit>())
        }
    }

    pub fn status(&self) -> TickloomStatus {
        let mut status = blank();
        ok(unsafe { tickloom_session_status(self.get(), &mut status) });
        status
    }

    pub fn state(&self) -> *const TickloomState {
        tickloom_session_state(self.get())
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        ok(unsafe { tickloom_session_destroy(self.pointer) });
    }
}
