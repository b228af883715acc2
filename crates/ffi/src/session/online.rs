//! A session with the library's own sockets.

use std::ffi::c_char;

use super::{TickloomJoin, TickloomSession, create, with};
use crate::boundary::text;
use crate::error::TickloomCode;
use crate::game::TickloomGame;
use crate::growable::take;
use crate::guard::guard;

/// Joins a match on the relay at `url`. What goes wrong later, such as a relay that cannot be
/// reached or that refuses, shows as `TICKLOOM_PHASE_FAILED`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tickloom_session_connect(
    game: *const TickloomGame,
    url: *const c_char,
    join: *const TickloomJoin,
    session: Option<&mut *mut TickloomSession>,
) -> TickloomCode {
    // SAFETY: the pointers are the caller's, under the crate's contract.
    unsafe {
        create(game, join, session, |game, join, secret| {
            sockets::connect(game, text(url, "url")?, join, secret)
        })
    }
}

/// A bad link, to test with. It applies to each direction.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct TickloomLink {
    /// `sizeof(TickloomLink)`.
    pub struct_size: u32,
    /// What it adds to the round trip.
    pub round_trip_ms: u32,
    /// How much the delay varies.
    pub jitter_ms: u32,
    /// The share of datagrams that it loses, from 0 to 1.
    pub loss: f32,
    /// Picks which.
    pub seed: u64,
}

/// Puts a simulated link in front of an online session's real one, or changes it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tickloom_session_shape(
    session: Option<&TickloomSession>,
    link: *const TickloomLink,
) -> TickloomCode {
    // SAFETY: the pointer is the caller's, under the crate's contract.
    guard(|| with(session, |it| sockets::shape(&mut it.link, unsafe { take(link) }?)))
}

/// Allows direct links to the other players who allow them too, or ends them. Those players learn
/// this machine's addresses, so ask the player first.
#[unsafe(no_mangle)]
pub extern "C" fn tickloom_session_allow_direct_links(
    session: Option<&TickloomSession>,
    is_allowed: bool,
) -> TickloomCode {
    guard(|| with(session, |it| sockets::allow_direct_links(&mut it.link, is_allowed)))
}

#[cfg(feature = "net")]
mod sockets {
    use std::sync::Arc;
    use std::time::Duration;

    use tickloom::check::LinkProfile;
    use tickloom::{Join, Secret};
    use tickloom_net::{ConnectError, Session};

    use super::TickloomLink;
    use crate::error::{Error, Result, TICKLOOM_ERROR_START};
    use crate::game::ForeignGame;
    use crate::session::{Link, unsupported};

    pub(super) fn connect(
        game: Arc<ForeignGame>,
        url: &str,
        join: Join,
        secret: Option<Secret>,
    ) -> Result<Link> {
        let session = match secret {
            Some(secret) => Session::rejoin(game, url, join, secret),
            None => Session::connect(game, url, join),
        };
        session.map(Link::Online).map_err(|error| match error {
            ConnectError::Url(_) => Error::argument(error),
            _ => Error::new(TICKLOOM_ERROR_START, error),
        })
    }

    pub(super) fn shape(link: &mut Link, given: TickloomLink) -> Result {
        let Link::Online(online) = link else { return unsupported("the session is not online") };
        let profile = LinkProfile::default()
            .with_round_trip(Duration::from_millis(given.round_trip_ms.into()))
            .with_jitter(Duration::from_millis(given.jitter_ms.into()))
            .with_loss(given.loss);
        online.shape(&profile, given.seed);
        Ok(())
    }

    pub(super) fn allow_direct_links(link: &mut Link, is_allowed: bool) -> Result {
        let Link::Online(online) = link else { return unsupported("the session is not online") };
        let allowed = online.allow_direct_links(is_allowed);
        allowed.or_else(|error| unsupported(&format!("direct links cannot be started: {error}")))
    }
}

#[cfg(not(feature = "net"))]
mod sockets {
    use std::sync::Arc;

    use tickloom::{Join, Secret};

    use super::TickloomLink;
    use crate::error::Result;
    use crate::game::ForeignGame;
    use crate::session::{Link, unsupported};

    const ABSENT: &str = "this library was built without the `net` feature; use a hosted session";

    pub(super) fn connect(
        _: Arc<ForeignGame>,
        _: &str,
        _: Join,
        _: Option<Secret>,
    ) -> Result<Link> {
        unsupported(ABSENT)
    }

    pub(super) fn shape(_: &mut Link, _: TickloomLink) -> Result {
        unsupported(ABSENT)
    }

    pub(super) fn allow_direct_links(_: &mut Link, _: bool) -> Result {
        unsupported(ABSENT)
    }
}
