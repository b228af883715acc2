//! A browser's transports: WebTransport and WebSocket, served by the page's event loop.
//!
//! A hidden tab gets no frames, so it says nothing, and the relay takes it for away. What arrives
//! meanwhile waits in a bounded inbox. The first update afterwards finds the connection dead and
//! makes a new one, like any client that was suspended.

mod bindings;
mod inbox;
mod web_socket;
mod web_transport;

use std::io;
use std::time::Duration;

pub(crate) use bindings::sleep;
use send_wrapper::SendWrapper;

use self::inbox::Inbox;
use super::{Event, Failure, Transport};
use crate::RelayUrl;
use crate::clock::Clock;

/// Browsers queue or penalise handshakes that overlap, so attempts follow one another.
const ATTEMPT_TIME: Duration = Duration::from_secs(6);
/// The wait between a failed attempt and the next.
const ATTEMPT_GAP: Duration = Duration::from_secs(1);

/// WebTransport, and WebSocket.
pub(crate) fn transports(clock: Clock) -> io::Result<[Box<dyn Transport>; 2]> {
    Ok([web_transport::open, web_socket::open].map(|open| {
        Box::new(Dialer { open, clock, url: None, line: None, retry_at: Duration::ZERO }) as _
    }))
}

pub(crate) fn fill_random(bytes: &mut [u8]) -> io::Result<()> {
    bindings::get_random_values(bytes).map_err(|error| io::Error::other(bindings::describe(&error)))
}

/// One of the browser's connections, which reports to an [`Inbox`]. Dropping it hangs up.
trait Socket {
    /// Sends a datagram, or drops it if too much is waiting to leave.
    fn send(&self, datagram: &[u8]);
}

/// Starts a connection, or says why this browser will not.
type Open = fn(&RelayUrl, Inbox) -> Result<Box<dyn Socket>, String>;

struct Dialer {
    open: Open,
    clock: Clock,
    /// Where a connection is wanted.
    url: Option<RelayUrl>,
    /// Engines ask for `Send`, although a page has one thread.
    line: Option<SendWrapper<Line>>,
    retry_at: Duration,
}

struct Line {
    socket: Box<dyn Socket>,
    inbox: Inbox,
    /// When the handshake is given up. It is `None` once that is done.
    deadline: Option<Duration>,
}

impl Dialer {
    fn attempt(&mut self, now: Duration) -> Option<Event> {
        let url = self.url.as_ref().filter(|_| now >= self.retry_at)?;
        let inbox = Inbox::new(self.clock);
        match (self.open)(url, inbox.clone()) {
            Ok(socket) => {
                let deadline = Some(now + ATTEMPT_TIME);
                self.line = Some(SendWrapper::new(Line { socket, inbox, deadline }));
                None
            }
            Err(cause) => Some(self.fail(now, cause)),
        }
    }

    fn notice_end(&mut self) -> Option<Event> {
        self.line.as_ref()?.inbox.end()?;
        self.disconnect();
        Some(Event::Disconnected)
    }

    fn fail(&mut self, now: Duration, cause: String) -> Event {
        (self.line, self.retry_at) = (None, now + ATTEMPT_GAP);
        // A page is never told why a handshake failed, so none is known to be hopeless.
        Event::AttemptFailed(Failure::passing(cause))
    }
}

impl Transport for Dialer {
    fn connect(&mut self, url: &RelayUrl) {
        (self.url, self.line, self.retry_at) = (Some(url.clone()), None, Duration::ZERO);
    }

    fn send(&mut self, datagram: &[u8]) {
        if let Some(line) = self.line.as_ref().filter(|line| line.deadline.is_none()) {
            line.socket.send(datagram);
        }
    }

    fn disconnect(&mut self) {
        (self.url, self.line) = (None, None);
    }

    fn poll(&mut self) -> Option<Event> {
        let now = self.clock.now();
        let Some(line) = self.line.as_deref_mut() else { return self.attempt(now) };
        let Some(deadline) = line.deadline else {
            return line.inbox.take_datagram().or_else(|| self.notice_end());
        };
        if line.inbox.has_opened() {
            line.deadline = None;
            return Some(Event::Connected);
        }
        let cause = line.inbox.end().or_else(|| (now >= deadline).then(|| Failure::SILENCE.into()));
        cause.map(|cause| self.fail(now, cause))
    }
}
