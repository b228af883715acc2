//! An operating system's transports: QUIC and WebSocket, served by one background thread.

mod addresses;
mod dial;
mod quic;
mod shaped_socket;
mod tls;
mod web_socket;

use std::io;
use std::sync::Arc;
use std::thread::JoinHandle;

use ring::rand::{SecureRandom, SystemRandom};
use tickloom::check::LinkProfile;
use tokio::runtime::{Builder, Handle};
use tokio::sync::mpsc;

#[cfg(feature = "direct")]
pub(crate) use self::addresses::look_up;
use self::dial::{Line, Protocol, Signal};
use self::shaped_socket::PacketLink;
use super::inbox::Inbox;
use super::{Event, Shared, Transport};
use crate::RelayUrl;

/// The most failed attempts that wait for the game's next frame.
const MAX_SIGNALS: usize = 16;

/// QUIC, and WebSocket.
pub(crate) fn transports(session: &Shared) -> io::Result<[Box<dyn Transport>; 2]> {
    let background = Arc::new(Background::start()?);
    Ok([
        Box::new(Dialer::<quic::Quic>::new(session, background.clone())),
        Box::new(Dialer::<web_socket::WebSocket>::new(session, background)),
    ])
}

pub(crate) fn fill_random(bytes: &mut [u8]) -> io::Result<()> {
    SystemRandom::new()
        .fill(bytes)
        .map_err(|_| io::Error::other("the system gives no random bytes"))
}

/// A thread for sockets and timers.
pub(crate) struct Background {
    runtime: Handle,
    /// The thread ends when this and every task's clone of it are gone.
    keeps_thread: mpsc::Sender<()>,
    thread: JoinHandle<()>,
}

impl Background {
    pub(crate) fn start() -> io::Result<Self> {
        let runtime = Builder::new_current_thread().enable_io().enable_time().build()?;
        let handle = runtime.handle().clone();
        let (keeps_thread, mut released) = mpsc::channel(1);
        let thread = std::thread::Builder::new().name("tickloom-net".into()).spawn(move || {
            runtime.block_on(released.recv());
            // A name lookup cannot be cancelled, and nobody should wait for it.
            runtime.shutdown_background();
        })?;
        Ok(Self { runtime: handle, keeps_thread, thread })
    }

    pub(crate) fn spawn(&self, task: impl Future<Output = ()> + Send + 'static) {
        let keeps_thread = self.keeps_thread.clone();
        self.runtime.spawn(async move {
            task.await;
            drop(keeps_thread);
        });
    }

    fn finish(self) {
        drop(self.keeps_thread);
        // A panic on that thread has been printed, and leaves nothing to wait for.
        let _ = self.thread.join();
    }
}

struct Dialer<P: Protocol> {
    session: Shared,
    /// From the task that serves the present connection. Dropping it hangs up.
    signals: Option<mpsc::Receiver<Signal<P::Line>>>,
    line: Option<(P::Line, Inbox)>,
    link: PacketLink,
    background: Arc<Background>,
}

impl<P: Protocol> Dialer<P> {
    fn new(session: &Shared, background: Arc<Background>) -> Self {
        let (session, link) = (session.clone(), PacketLink::new(session.clock));
        Self { session, signals: None, line: None, link, background }
    }

    fn take_datagram(&self) -> Option<Event> {
        self.line.as_ref().and_then(|(_, inbox)| inbox.take())
    }
}

impl<P: Protocol> Transport for Dialer<P> {
    fn connect(&mut self, url: &RelayUrl) {
        let (sender, receiver) = mpsc::channel(MAX_SIGNALS);
        (self.signals, self.line) = (Some(receiver), None);
        let inbox = Inbox::new(self.session.clone());
        self.background.spawn(dial::serve::<P>(url.clone(), self.link.clone(), inbox, sender));
    }

    fn send(&mut self, datagram: &[u8]) {
        if let Some((line, _)) = &self.line {
            line.send(datagram);
        }
    }

    fn disconnect(&mut self) {
        (self.signals, self.line) = (None, None);
    }

    fn poll(&mut self) -> Option<Event> {
        match self.signals.as_mut()?.try_recv() {
            Ok(Signal::Connected(line, inbox)) => {
                self.line = Some((line, inbox));
                Some(Event::Connected)
            }
            Ok(Signal::AttemptFailed(failure)) => Some(Event::AttemptFailed(failure)),
            Err(mpsc::error::TryRecvError::Empty) => self.take_datagram(),
            Err(mpsc::error::TryRecvError::Disconnected) => self.take_datagram().or_else(|| {
                self.disconnect();
                Some(Event::Disconnected)
            }),
        }
    }

    fn rebind(&mut self) -> io::Result<()> {
        let _inside_runtime = self.background.runtime.enter();
        self.line.as_ref().map_or(Ok(()), |(line, _)| line.rebind())
    }

    fn shape_packets(&mut self, profile: &LinkProfile, seed: u64) -> bool {
        self.link.shape(profile, seed);
        P::USES_UDP
    }

    fn shut_down(mut self: Box<Self>) {
        self.disconnect();
        if let Some(last_user) = Arc::into_inner(self.background) {
            last_user.finish();
        }
    }
}
