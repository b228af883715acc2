//! A client's connection to its relay, through every loss and return.

use std::time::Duration;

use tickloom_protocol::codec::{Framed, Wire};
use tickloom_protocol::link::{FRAME_ALLOWANCE, Link, Path, Received};
use tickloom_protocol::wire::{Farewell, Hello, PROTOCOL, Upload};

use crate::{PlayerId, limits};

/// A relay speaks at least once a second, so this much silence means that the connection is dead.
const SILENCE: Duration = Duration::from_secs(5);

/// One thing that a [`Client`](crate::Client) needs its transport to do.
#[derive(Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Action<'a> {
    /// Drop any connection, and keep trying to make a new one. Then call
    /// [`handle_connected`](crate::Client::handle_connected).
    #[non_exhaustive]
    Connect {
        /// The relay that the client was sent on to, or `None` for the first one.
        url: Option<&'a str>,
    },
    /// Send this datagram, of at most 1,100 bytes. It may be lost.
    Send(&'a [u8]),
    /// Drop the connection for good.
    Disconnect,
    /// Send this datagram on the [direct link](crate::Client::set_direct) to a player, or drop it if
    /// there is none yet. It has at most 1,100 bytes, and may be lost.
    #[non_exhaustive]
    SendDirect {
        /// That player's first seat.
        to: PlayerId,
        /// What.
        datagram: &'a [u8],
    },
    /// Another player's transport has sent a [signal](crate::Client::signal). Treat it as untrusted.
    #[non_exhaustive]
    Signal {
        /// That player's first seat, which the room vouches for.
        from: PlayerId,
        /// What.
        message: &'a [u8],
    },
}

#[derive(Debug)]
enum Stage {
    /// The transport is still to be asked for a connection.
    Wanted,
    Connecting,
    Open(Box<Link>),
    /// The transport is still to be asked to disconnect.
    Closing,
    Closed,
}

#[derive(Debug)]
pub(super) struct Connection {
    stage: Stage,
    /// What the next connection opens with.
    pub(super) hello: Hello,
    url: Option<String>,
    /// The room has answered on this connection.
    pub(super) is_welcomed: bool,
    /// The relay's last word, until an update has acted on it.
    pub(super) farewell: Option<Box<Farewell>>,
    datagram: Vec<u8>,
    /// What the last link had measured.
    past_path: Path,
    /// For how long the client has been running without hearing any relay.
    silent_for: Duration,
}

impl Connection {
    pub(super) fn new(hello: Hello) -> Self {
        Self {
            stage: Stage::Wanted,
            hello,
            url: None,
            is_welcomed: false,
            farewell: None,
            datagram: Vec::new(),
            past_path: Path::default(),
            silent_for: Duration::ZERO,
        }
    }

    #[inline]
    pub(super) fn link(&self) -> Option<&Link> {
        if let Stage::Open(link) = &self.stage { Some(link) } else { None }
    }

    #[inline]
    pub(super) fn link_mut(&mut self) -> Option<&mut Link> {
        if let Stage::Open(link) = &mut self.stage { Some(link) } else { None }
    }

    /// The link, once the room listens on it.
    #[inline]
    pub(super) fn room_link(&mut self) -> Option<&mut Link> {
        if self.is_welcomed { self.link_mut() } else { None }
    }

    pub(super) fn is_closed(&self) -> bool {
        matches!(self.stage, Stage::Closing | Stage::Closed)
    }

    pub(super) fn open(&mut self, now: Duration) {
        if self.is_closed() {
            return;
        }
        let (mut hello, mut frame) = (Vec::new(), Vec::new());
        self.hello.put(&mut hello);
        Upload::Hello { protocol: PROTOCOL, hello: &hello }.put_frame(&mut frame);
        let mut link = Link::new(now, limits::STATE_BYTES + FRAME_ALLOWANCE);
        link.raise_max_live_frame();
        link.send_bulk(frame.into());
        (self.stage, self.is_welcomed) = (Stage::Open(Box::new(link)), false);
    }

    /// Gives the connection up and asks for another.
    pub(super) fn restart(&mut self) {
        self.drop_link(Stage::Wanted);
    }

    pub(super) fn redirect(
        &mut self,
        url: Option<String>,
        room: Option<String>,
        token: Option<String>,
    ) {
        self.url = url.or(self.url.take());
        self.hello.room = room.or(self.hello.room.take());
        self.hello.token = token.or(self.hello.token.take());
        self.restart();
    }

    pub(super) fn close(&mut self) {
        self.drop_link(Stage::Closing);
    }

    fn drop_link(&mut self, next: Stage) {
        if !self.is_closed() {
            self.past_path = self.path();
            (self.stage, self.is_welcomed) = (next, false);
        }
    }

    /// The round trip and the loss, of the last link if there is none now.
    pub(super) fn path(&self) -> Path {
        self.link().map_or(self.past_path, |link| *link.path())
    }

    /// Returns `Err` for a datagram that is malformed.
    #[inline]
    pub(super) fn handle_datagram(
        &mut self,
        now: Duration,
        datagram: &[u8],
    ) -> Result<Received, ()> {
        let Some(link) = self.link_mut() else { return Ok(Received::default()) };
        let mut received = link.handle_datagram(now, datagram).map_err(drop)?;
        self.silent_for = Duration::ZERO;
        if let Some(farewell) = received.farewell.take() {
            self.farewell = Some(farewell);
        }
        Ok(received)
    }

    /// Adds the time since the last update, and returns how long the client has tried in vain. A
    /// process that was suspended has not been trying, so a long gap counts as a short one.
    #[inline]
    pub(super) fn count_silence(&mut self, elapsed: Duration) -> Duration {
        self.silent_for += elapsed.min(SILENCE);
        self.silent_for
    }

    /// Whether this connection has been silent for too long.
    #[inline]
    pub(super) fn is_dead(&self, now: Duration) -> bool {
        self.link().is_some_and(|link| now >= link.heard_at() + SILENCE)
    }

    #[inline]
    pub(super) fn poll(&mut self, now: Duration) -> Option<Action<'_>> {
        match &mut self.stage {
            Stage::Wanted if self.farewell.is_none() => {
                self.stage = Stage::Connecting;
                Some(Action::Connect { url: self.url.as_deref() })
            }
            Stage::Open(link) => link
                .poll_transmit(now, None, &mut self.datagram)
                .then_some(Action::Send(&self.datagram)),
            Stage::Closing => {
                self.stage = Stage::Closed;
                Some(Action::Disconnect)
            }
            Stage::Wanted | Stage::Connecting | Stage::Closed => None,
        }
    }
}
