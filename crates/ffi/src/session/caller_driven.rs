//! The "hosted" session of the C interface, whose caller supplies the datagrams and the time.

use std::ffi::{c_char, c_void};
use std::ptr::null;
use std::time::Duration;

use tickloom::{Action, Client, Secret, limits};

use super::{Lent, Link, TickloomJoin, TickloomSession, create, lend_text, unsupported, with};
use crate::boundary::{bytes, required, text};
use crate::error::{Error, Result, TickloomCode};
use crate::game::{ForeignGame, TickloomGame};
use crate::growable::give;
use crate::guard::guard;

/// The size of the largest datagram.
pub const TICKLOOM_DATAGRAM_BYTES: usize = 1100;
const _: () = assert!(TICKLOOM_DATAGRAM_BYTES == limits::DATAGRAM_BYTES);

/// Makes a session with no socket, clock or thread. `join` needs a `secret`.
///
/// Once a frame: hand over what has arrived, call `tickloom_session_update_at`, and call
/// `tickloom_session_poll` until there is nothing left. All times are on one clock.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tickloom_session_hosted(
    game: *const TickloomGame,
    join: *const TickloomJoin,
    session: Option<&mut *mut TickloomSession>,
) -> TickloomCode {
    let link = |game, join, secret: Option<Secret>| {
        Ok(Link::CallerDriven(Box::new(Client::new(game, join, required(secret, "secret")?)?)))
    };
    // SAFETY: the pointers are the caller's, under the crate's contract.
    unsafe { create(game, join, session, link) }
}

fn guard_caller_driven(
    session: Option<&TickloomSession>,
    work: impl FnOnce(&mut Client<ForeignGame>, &mut Lent) -> Result,
) -> TickloomCode {
    guard(|| {
        with(session, |it| match &mut it.link {
            Link::CallerDriven(client) => work(client, &mut it.lent),
            _ => unsupported("only a hosted session lets its caller carry the datagrams"),
        })
    })
}

/// What a hosted session needs done: one of `TICKLOOM_ACTION_*`.
pub type TickloomActionKind = u32;

/// Drop any connection, keep trying for a new one, and then call `tickloom_session_handle_connected`.
pub const TICKLOOM_ACTION_CONNECT: TickloomActionKind = 1;
/// Send a datagram. It may be lost.
pub const TICKLOOM_ACTION_SEND: TickloomActionKind = 2;
/// Drop the connection for good.
pub const TICKLOOM_ACTION_DISCONNECT: TickloomActionKind = 3;

/// One thing for a caller to do. Its pointers are valid until the next call on the session.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct TickloomAction {
    /// `sizeof(TickloomAction)`.
    pub struct_size: u32,
    /// What to do.
    pub kind: TickloomActionKind,
    /// The relay that the session was sent on to, or null for the first one.
    pub url: *const c_char,
    /// The datagram to send.
    pub datagram: *const c_void,
    /// At most `TICKLOOM_DATAGRAM_BYTES`.
    pub datagram_size: usize,
}

/// Takes the next thing for the caller to do, or returns `TICKLOOM_NONE`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tickloom_session_poll(
    session: Option<&TickloomSession>,
    now_us: u64,
    action: *mut TickloomAction,
) -> TickloomCode {
    guard_caller_driven(session, |client, lent| {
        let mut next = TickloomAction {
            struct_size: 0,
            kind: 0,
            url: null(),
            datagram: null(),
            datagram_size: 0,
        };
        // SAFETY: the pointer is the caller's, under the crate's contract. Writing to it first
        // means that no action is lost if it is refused.
        unsafe { give(action, next) }?;
        match client.poll(Duration::from_micros(now_us)).ok_or(Error::NONE)? {
            Action::Connect { url, .. } => {
                next.kind = TICKLOOM_ACTION_CONNECT;
                next.url = url.map_or(null(), |url| lend_text(&mut lent.url, url));
            }
            Action::Send(datagram) => {
                next.kind = TICKLOOM_ACTION_SEND;
                (next.datagram, next.datagram_size) = (datagram.as_ptr().cast(), datagram.len());
            }
            Action::Disconnect => next.kind = TICKLOOM_ACTION_DISCONNECT,
            _ => {}
        }
        // SAFETY: as above.
        unsafe { give(action, next) }
    })
}

/// A connection has been made, as `TICKLOOM_ACTION_CONNECT` asked.
#[unsafe(no_mangle)]
pub extern "C" fn tickloom_session_handle_connected(
    session: Option<&TickloomSession>,
    now_us: u64,
) -> TickloomCode {
    guard_caller_driven(session, |client, _| {
        client.handle_connected(Duration::from_micros(now_us));
        Ok(())
    })
}

/// The connection is lost. The session will ask for another if it still needs one.
#[unsafe(no_mangle)]
pub extern "C" fn tickloom_session_handle_disconnected(
    session: Option<&TickloomSession>,
    now_us: u64,
) -> TickloomCode {
    guard_caller_driven(session, |client, _| {
        client.handle_disconnected(Duration::from_micros(now_us));
        Ok(())
    })
}

/// No connection can be made, and the caller has given up.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tickloom_session_handle_failure(
    session: Option<&TickloomSession>,
    cause: *const c_char,
) -> TickloomCode {
    guard_caller_driven(session, |client, _| {
        // SAFETY: the pointer is the caller's, under the crate's contract.
        client.handle_transport_failure(unsafe { text(cause, "cause") }?);
        Ok(())
    })
}

/// A datagram has arrived. One that is malformed is dropped and counted.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tickloom_session_handle_datagram(
    session: Option<&TickloomSession>,
    arrival_us: u64,
    datagram: *const c_void,
    datagram_size: usize,
) -> TickloomCode {
    guard_caller_driven(session, |client, _| {
        // SAFETY: the pointer is the caller's, under the crate's contract.
        let datagram = unsafe { bytes(datagram, datagram_size, "datagram") }?;
        client.handle_datagram(Duration::from_micros(arrival_us), datagram);
        Ok(())
    })
}
