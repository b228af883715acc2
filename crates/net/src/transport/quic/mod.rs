//! QUIC datagrams, with the socket served by a background thread.

mod config;
mod dial;
mod pin;

use std::io;
use std::thread::JoinHandle;
use std::time::Duration;

use bytes::Bytes;
use tokio::runtime::{Builder, Handle};
use tokio::sync::mpsc;

use self::dial::{Line, Signal};
use super::{Event, MAX_RECEIVED, Transport};
use crate::RelayUrl;
use crate::clock::Clock;

/// The least time between two connections, so that a relay that hangs up at once is not hammered.
const RECONNECT_GAP: Duration = Duration::from_millis(250);

pub(crate) struct Quic {
    clock: Clock,
    next_dial_at: Duration,
    /// From the task that serves the present connection. Dropping it hangs up.
    signals: Option<mpsc::Receiver<Signal>>,
    line: Option<Line>,
    runtime: Handle,
    /// The thread ends when this and every task's clone of it are gone.
    keeps_thread: mpsc::Sender<()>,
    thread: JoinHandle<()>,
}

impl Quic {
    pub(crate) fn new(clock: Clock) -> io::Result<Self> {
        let runtime = Builder::new_current_thread().enable_io().enable_time().build()?;
        let handle = runtime.handle().clone();
        let (keeps_thread, mut released) = mpsc::channel(1);
        let thread = std::thread::Builder::new().name("tickloom-net".into()).spawn(move || {
            runtime.block_on(released.recv());
            // A name lookup cannot be cancelled, and nobody should wait for it.
            runtime.shutdown_background();
        })?;
        Ok(Self {
            clock,
            next_dial_at: Duration::ZERO,
            signals: None,
            line: None,
            runtime: handle,
            keeps_thread,
            thread,
        })
    }
}

impl Transport for Quic {
    fn connect(&mut self, url: &RelayUrl) {
        let now = self.clock.now();
        let wait = self.next_dial_at.saturating_sub(now);
        self.next_dial_at = now + wait + RECONNECT_GAP;

        let (sender, receiver) = mpsc::channel(MAX_RECEIVED);
        (self.signals, self.line) = (Some(receiver), None);
        let (url, clock, keeps_thread) = (url.clone(), self.clock, self.keeps_thread.clone());
        self.runtime.spawn(async move {
            tokio::time::sleep(wait).await;
            dial::serve(url, clock, sender).await;
            drop(keeps_thread);
        });
    }

    fn send(&mut self, datagram: &[u8]) {
        if let Some(line) = &self.line {
            // It fails only on a lost connection, which its task reports.
            let _ = line.connection.send_datagram(Bytes::copy_from_slice(datagram));
        }
    }

    fn disconnect(&mut self) {
        (self.signals, self.line) = (None, None);
    }

    fn poll(&mut self) -> Option<Event> {
        match self.signals.as_mut()?.try_recv() {
            Ok(Signal::Connected(line)) => {
                self.line = Some(line);
                Some(Event::Connected)
            }
            Ok(Signal::Event(event)) => Some(event),
            Err(mpsc::error::TryRecvError::Empty) => None,
            Err(mpsc::error::TryRecvError::Disconnected) => {
                self.disconnect();
                Some(Event::Disconnected)
            }
        }
    }

    fn rebind(&mut self) -> io::Result<()> {
        let Some(Line { endpoint, connection }) = &self.line else { return Ok(()) };
        let _inside_runtime = self.runtime.enter();
        endpoint.rebind(dial::socket_toward(connection.remote_address())?)
    }

    fn shut_down(self: Box<Self>) {
        let Self { signals, line, keeps_thread, thread, .. } = *self;
        drop((signals, line, keeps_thread));
        // A panic on that thread has been printed, and leaves nothing to wait for.
        let _ = thread.join();
    }
}
