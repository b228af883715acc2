//! One machine's part in a match: how it begins, moves on and ends.

mod caller_driven;
mod join;
mod lobby;
mod news;
mod notices;
mod online;
mod requests;
mod stats;
mod status;
mod training;

use std::ffi::CString;
use std::sync::Arc;
use std::time::{Duration, Instant};

pub use caller_driven::*;
pub use join::*;
pub use lobby::*;
pub use news::*;
pub use notices::*;
pub use online::*;
pub use requests::*;
pub use stats::*;
pub use status::*;
use tickloom::{Client, Join, Offline, Secret};
pub use training::*;

use crate::boundary::{c_string, required};
use crate::error::{Error, Result, TICKLOOM_ERROR_UNSUPPORTED, TickloomCode};
use crate::float_mode::check_float_mode;
use crate::game::{ForeignGame, TickloomGame};
use crate::growable::take;
use crate::guard::guard;
use crate::handle::{self, Exclusive};
use crate::setup::Seats;

/// One machine's part in a match, as a player, a spectator or a referee.
///
/// A frame is `tickloom_session_submit`, `tickloom_session_update`, and drawing
/// `tickloom_session_state`. Pointers that a session hands out are valid until its next update,
/// unless their function says otherwise.
pub struct TickloomSession(Exclusive<Session>);

struct Session {
    game: Arc<ForeignGame>,
    link: Link,
    lent: Lent,
    slots: Option<Box<Slots>>,
}

enum Link {
    #[cfg(feature = "net")]
    Online(tickloom_net::Session<ForeignGame>),
    /// With the zero of its clock, which is not read unless the caller asks for that.
    Offline(Box<Offline<ForeignGame>>, Option<Instant>),
    /// What C calls a hosted session: the caller supplies the datagrams and the time.
    CallerDriven(Box<Client<ForeignGame>>),
    Closed,
}

/// Memory that the caller is given pointers into, or that is reused from call to call.
#[derive(Default)]
struct Lent {
    seats: Seats,
    room: CString,
    failure: CString,
    refusal: CString,
    url: CString,
    problem: CString,
    name: CString,
    notice: String,
    saved: Vec<u8>,
    command: Vec<u8>,
}

/// Leaves `place` where it is, and so earlier pointers valid, if it holds `text` already.
fn lend_text(place: &mut CString, text: &str) -> *const std::ffi::c_char {
    if place.as_bytes() != text.as_bytes() {
        *place = c_string(text);
    }
    place.as_ptr()
}

fn unsupported<T>(message: &str) -> Result<T> {
    Err(Error::new(TICKLOOM_ERROR_UNSUPPORTED, message))
}

impl Link {
    fn client(&mut self) -> Result<&mut Client<ForeignGame>> {
        match self {
            #[cfg(feature = "net")]
            Self::Online(online) => Ok(online),
            Self::Offline(offline, _) => Ok(offline),
            Self::CallerDriven(client) => Ok(client),
            Self::Closed => unsupported("the session is closed"),
        }
    }

    /// Updates at the caller's time, or at the system's if there is none.
    fn update(&mut self, now: Option<Duration>) -> Result {
        // Found here, it can still be mended. Found around a step, it ends the session.
        check_float_mode()?;
        match (self, now) {
            #[cfg(feature = "net")]
            (Self::Online(online), None) => online.update(),
            #[cfg(feature = "net")]
            (Self::Online(_), Some(_)) => {
                return unsupported("an online session keeps its own time");
            }
            (Self::Offline(offline, _), Some(now)) => offline.update(now),
            (Self::Offline(offline, zero), None) => {
                let zero = *zero.get_or_insert_with(Instant::now);
                offline.update(|| zero.elapsed());
            }
            (Self::CallerDriven(client), Some(now)) => client.update(now),
            (Self::CallerDriven(_), None) => {
                return unsupported("a hosted session needs the caller's time");
            }
            (Self::Closed, _) => return unsupported("the session is closed"),
        }
        Ok(())
    }
}

fn with<R>(
    session: Option<&TickloomSession>,
    work: impl FnOnce(&mut Session) -> Result<R>,
) -> Result<R> {
    required(session, "session")?.0.with(work)
}

/// The body of an exported function that works on a session's client.
fn guard_client(
    session: Option<&TickloomSession>,
    work: impl FnOnce(&mut Client<ForeignGame>, &mut Lent) -> Result,
) -> TickloomCode {
    guard(|| with(session, |it| work(it.link.client()?, &mut it.lent)))
}

/// The body of an exported function that makes a session.
///
/// # Safety
///
/// The pointers are the caller's, under the crate's contract.
unsafe fn create(
    game: *const TickloomGame,
    join: *const TickloomJoin,
    session: Option<&mut *mut TickloomSession>,
    link: impl FnOnce(Arc<ForeignGame>, Join, Option<Secret>) -> Result<Link>,
) -> TickloomCode {
    let make = || {
        // SAFETY: the same contract.
        let (game, (join, secret)) = unsafe { (ForeignGame::read(game)?, take(join)?.read()?) };
        check_float_mode()?;
        let link = link(Arc::clone(&game), join, secret)?;
        let session = Session { game, link, lent: Lent::default(), slots: None };
        Ok(TickloomSession(Exclusive::new(session)))
    };
    guard(|| handle::create(session, make))
}

/// Starts the match that `join` would create, with the room in this process and no socket. The
/// session owns every seat that the match waits for.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tickloom_session_offline(
    game: *const TickloomGame,
    join: *const TickloomJoin,
    session: Option<&mut *mut TickloomSession>,
) -> TickloomCode {
    let link = |game, join, _| Ok(Link::Offline(Box::new(Offline::with_join(game, join)?), None));
    // SAFETY: the pointers are the caller's, under the crate's contract.
    unsafe { create(game, join, session, link) }
}

/// Reads what has arrived, corrects wrong predictions, runs the game up to the present, and sends.
/// Call it once a frame, at any frame rate. It never waits for the network.
#[unsafe(no_mangle)]
pub extern "C" fn tickloom_session_update(session: Option<&TickloomSession>) -> TickloomCode {
    guard(|| with(session, |it| it.link.update(None)))
}

/// Updates a hosted or an offline session at the caller's time, in microseconds from any fixed zero.
#[unsafe(no_mangle)]
pub extern "C" fn tickloom_session_update_at(
    session: Option<&TickloomSession>,
    now_us: u64,
) -> TickloomCode {
    guard(|| with(session, |it| it.link.update(Some(Duration::from_micros(now_us)))))
}

/// Leaves the match, and gives up any seats. Online, it blocks for about a round trip and at most
/// 3 s. The session is then good only for destroying. A hosted session must quit instead.
#[unsafe(no_mangle)]
pub extern "C" fn tickloom_session_close(session: Option<&TickloomSession>) -> TickloomCode {
    guard(|| {
        with(session, |it| {
            if matches!(it.link, Link::CallerDriven(_)) {
                return unsupported("a hosted session quits, and is updated until it is settled");
            }
            let _link = std::mem::replace(&mut it.link, Link::Closed);
            #[cfg(feature = "net")]
            if let Link::Online(online) = _link {
                online.close();
            }
            Ok(())
        })
    })
}

/// Frees a session. Unless it was closed, the relay holds its seats for a return. Null is allowed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tickloom_session_destroy(session: *mut TickloomSession) -> TickloomCode {
    // SAFETY: the pointer is the caller's, under the crate's contract.
    guard(|| unsafe { handle::destroy(session, |it| &it.0) })
}
