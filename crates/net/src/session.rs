//! A client with a real clock and a way to its room.

use std::io;
use std::ops::{Deref, DerefMut};
use std::sync::{Arc, mpsc};
use std::thread;
use std::time::Duration;

use tickloom::check::LinkProfile;
use tickloom::{Client, Game, Join, Offline, Secret, Setup, StartError, Task, Training};

use crate::clock::Clock;
use crate::online::Online;
use crate::{RelayUrl, TransportKind, UrlError, transport};

/// How long [`Session::close`] waits for the relay to confirm.
const CLOSE_TIME: Duration = Duration::from_secs(3);
/// As much as a main thread has on Linux, since it runs the same steps.
const WORKER_STACK: usize = 8 * 1024 * 1024;
const CLOSE_POLL_INTERVAL: Duration = Duration::from_millis(4);

/// One machine's part in a match, online or offline. It dereferences to its [`Client`].
///
/// Call [`update`](Self::update) once a frame. It never waits for the network, and reconnects by
/// itself. What goes wrong later, such as a relay that cannot be reached or that refuses, shows as
/// [`Status::Failed`](tickloom::Status::Failed).
///
/// A game that stops updating for a while, as it loads, stays connected: for 5 minutes in a lobby,
/// and for 45 s while the match runs. After that its player is away.
///
/// Dropping a session keeps its seats for a [`rejoin`](Self::rejoin); [`close`](Self::close) gives
/// them up.
#[doc(alias = "P2PSession")]
pub struct Session<G: Game> {
    clock: Clock,
    mode: Mode<G>,
}

enum Mode<G: Game> {
    Online(Box<Online<G>>),
    Offline(Box<Offline<G>>),
}

/// Why a session cannot even begin to connect.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ConnectError {
    /// The URL is not a relay's.
    #[error(transparent)]
    Url(#[from] UrlError),
    /// The request to join is outside the limits, or the game refuses its own setup.
    #[error(transparent)]
    Start(#[from] StartError),
    /// The system has no thread or no randomness to give.
    #[error("the network cannot be started: {0}")]
    System(#[from] io::Error),
}

impl<G: Game> Session<G> {
    /// Joins a match on the relay at `url`. Nothing is sent before the first update.
    ///
    /// A room or a token in the [URL](RelayUrl) replaces that of `join`.
    pub fn connect(game: impl Into<Arc<G>>, url: &str, join: Join) -> Result<Self, ConnectError> {
        let mut secret = [0; 16];
        transport::fill_random(&mut secret)?;
        Self::rejoin(game, url, join, Secret::from_bytes(secret))
    }

    /// Takes back the seats of an earlier process, which stored its [`secret`](Client::secret) and
    /// its [`room`](Client::room). Name that room in `join`.
    pub fn rejoin(
        game: impl Into<Arc<G>>,
        url: &str,
        mut join: Join,
        secret: Secret,
    ) -> Result<Self, ConnectError> {
        let url: RelayUrl = url.parse()?;
        if let Some(room) = url.room() {
            join = join.room(room);
        }
        if let Some(token) = url.token() {
            join = join.token(token);
        }
        let (client, clock) = (Client::new(game, join, secret)?, Clock::start());
        let shared = transport::Shared::new(clock);
        let transports = transport::transports(&shared)?;
        let online = Online::new(client, url, shared, transports);
        Ok(Self { clock, mode: Mode::Online(Box::new(online)) })
    }

    /// Starts a match with the room in this process and no socket. The session owns every seat that
    /// the match waits for. For other rules or settings, convert an [`Offline`].
    pub fn offline(game: impl Into<Arc<G>>, setup: Setup) -> Result<Self, StartError> {
        Offline::new(game, setup).map(Self::from)
    }

    /// Receives, runs the game up to the present, and sends: see [`Client::update`].
    pub fn update(&mut self) {
        let clock = self.clock;
        match &mut self.mode {
            Mode::Online(online) => online.update(clock),
            Mode::Offline(offline) => offline.update(|| clock.now()),
        }
    }

    /// Waits for a relay that has not answered yet as long as for one that has gone silent: see
    /// [`Join::give_up_after`]. Without this the session fails after 10 s, since the URL may be wrong.
    /// Call it after a [`rejoin`](Self::rejoin), when the relay is known to exist.
    pub fn keep_trying(&mut self) {
        if let Mode::Online(online) = &mut self.mode {
            online.keep_trying();
        }
    }

    /// Starts a thread for rollbacks, hashing and uploads, so that a frame costs about one step: see
    /// [`Client::set_second_thread`]. It ends with the session.
    ///
    /// Returns `false` in a browser, on a machine with one core, or if no thread can be had. The
    /// session then plays the same match on the caller's thread alone.
    pub fn use_second_thread(&mut self) -> bool {
        let (clock, (sender, tasks)) = (self.clock, mpsc::channel::<Task>());
        let work = move || tasks.into_iter().for_each(|task| task.run(|| clock.now()));
        let has_thread = thread::available_parallelism().is_ok_and(|cores| cores.get() > 1)
            && thread::Builder::new()
                .name("tickloom-worker".into())
                .stack_size(WORKER_STACK)
                .spawn(work)
                .is_ok();
        if has_thread {
            // If the thread has died, the task is dropped, and the client does it itself.
            self.set_second_thread(move |task| _ = sender.send(task));
        }
        has_thread
    }

    /// Allows direct links to the other players who allow them too, or ends them. Their commands then
    /// come the shortest way as well as through the relay. **Those players learn this machine's
    /// addresses**, so ask the player first. See [`Client::peers`] for whether a link was found.
    ///
    /// It needs the feature `direct`. An offline session has nobody to link to.
    #[cfg(all(feature = "direct", not(target_family = "wasm")))]
    #[doc(alias("p2p", "NAT", "hole punching"))]
    pub fn allow_direct_links(&mut self, is_allowed: bool) -> io::Result<()> {
        match &mut self.mode {
            Mode::Online(online) => online.allow_direct_links(is_allowed),
            Mode::Offline(_) => Ok(()),
        }
    }

    /// The controls of a training mode, if the session is offline: see [`Offline::training`].
    pub fn training(&mut self) -> Option<Training<'_, G>> {
        if let Mode::Offline(offline) = &mut self.mode { Some(offline.training()) } else { None }
    }

    /// Puts a simulated link in front of the real one, or changes it. Only the first call's `seed`
    /// counts. An offline session has no link to shape, and direct links are left as they are.
    ///
    /// The profile's times run from the session's creation. A datagram that was held back leaves on
    /// the first update after its time, so a low frame rate adds delay.
    pub fn shape(&mut self, profile: &LinkProfile, seed: u64) {
        if let Mode::Online(online) = &mut self.mode {
            online.shape(profile, seed);
        }
    }

    /// Like [`shape`](Self::shape), but the link is under QUIC, where a real one is. It acts on UDP
    /// packets, with handshakes and acknowledgements, and keeps time at any frame rate. From then
    /// on, either call changes that link.
    ///
    /// A session that has had QUIC then stays with it, since a WebSocket would go around a simulated
    /// outage. On a WebSocket, and in a browser, no packets are within reach, and this is `shape`.
    pub fn shape_packets(&mut self, profile: &LinkProfile, seed: u64) {
        if let Mode::Online(online) = &mut self.mode {
            online.shape_packets(profile, seed);
        }
    }

    /// What carries the present connection, if there is one.
    pub fn transport(&self) -> Option<TransportKind> {
        if let Mode::Online(online) = &self.mode { online.transport() } else { None }
    }

    /// Allows only one kind of transport, and reconnects if another is in use. With `None`, the
    /// default, QUIC is preferred and WebSocket takes over where that does not get through.
    pub fn force_transport(&mut self, kind: Option<TransportKind>) {
        if let Mode::Online(online) = &mut self.mode {
            online.force_transport(self.clock.now(), kind);
        }
    }

    /// Moves the connection to a new local socket, without a new handshake. Call it when the system
    /// reports another network, to be back sooner than silence would tell.
    pub fn rebind(&mut self) -> io::Result<()> {
        match &mut self.mode {
            Mode::Online(online) => online.rebind(),
            Mode::Offline(_) => Ok(()),
        }
    }

    /// Leaves: gives the seats up if the match still runs, after the commands given so far. Blocks
    /// for about a round trip and at most 3 s, and returns whether all was said in that time.
    /// Nothing may block in a browser: there it returns at once, and the rest is said on timers.
    ///
    /// To leave without blocking, [`quit`](Client::quit), and keep updating until the client
    /// [is settled](Client::is_settled).
    pub fn close(self) -> bool {
        let Mode::Online(mut online) = self.mode else { return true };
        online.client.quit();
        online.update(self.clock);
        see_off(*online, self.clock)
    }
}

#[cfg(not(target_family = "wasm"))]
fn see_off<G: Game>(mut online: Online<G>, clock: Clock) -> bool {
    let deadline = clock.now() + CLOSE_TIME;
    while !online.client.is_settled() && clock.now() < deadline {
        std::thread::sleep(CLOSE_POLL_INTERVAL);
        online.update(clock);
    }
    let is_settled = online.client.is_settled();
    online.shut_down();
    is_settled
}

#[cfg(target_family = "wasm")]
fn see_off<G: Game>(mut online: Online<G>, clock: Clock) -> bool {
    let (deadline, is_settled) = (clock.now() + CLOSE_TIME, online.client.is_settled());
    wasm_bindgen_futures::spawn_local(async move {
        while !online.client.is_settled() && clock.now() < deadline {
            transport::sleep(CLOSE_POLL_INTERVAL).await;
            online.update(clock);
        }
        online.shut_down();
    });
    is_settled
}

impl<G: Game> From<Offline<G>> for Session<G> {
    fn from(offline: Offline<G>) -> Self {
        Self { clock: Clock::start(), mode: Mode::Offline(Box::new(offline)) }
    }
}

impl<G: Game> std::fmt::Debug for Session<G> {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.debug_tuple("Session").field(&**self).finish()
    }
}

impl<G: Game> Deref for Session<G> {
    type Target = Client<G>;

    fn deref(&self) -> &Client<G> {
        match &self.mode {
            Mode::Online(online) => &online.client,
            Mode::Offline(offline) => offline,
        }
    }
}

impl<G: Game> DerefMut for Session<G> {
    fn deref_mut(&mut self) -> &mut Client<G> {
        match &mut self.mode {
            Mode::Online(online) => &mut online.client,
            Mode::Offline(offline) => offline,
        }
    }
}
