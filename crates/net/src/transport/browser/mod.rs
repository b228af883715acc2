//! A browser's transports: WebTransport and WebSocket, served by the page's event loop.
//!
//! A hidden tab gets no frames, but its callbacks still run, so they answer the relay for it. Nothing
//! runs while a script keeps the page's thread busy.

mod bindings;
mod news;
mod web_socket;
mod web_transport;

use std::io;
use std::time::Duration;

pub(crate) use bindings::sleep;
use send_wrapper::SendWrapper;

use self::news::News;
use super::{Event, Failure, Shared, Transport};
use crate::RelayUrl;

/// Browsers queue or penalise handshakes that overlap, so attempts follow one another.
const ATTEMPT_TIME: Duration = Duration::from_secs(6);
/// The wait between a failed attempt and the next.
const ATTEMPT_GAP: Duration = Duration::from_secs(1);

/// WebTransport, and WebSocket.
pub(crate) fn transports(session: &Shared) -> io::Result<[Box<dyn Transport>; 2]> {
    Ok([web_transport::open, web_socket::open].map(|open| {
        let session = session.clone();
        Box::new(Dialer { open, session, url: None, line: None, retry_at: Duration::ZERO }) as _
    }))
}

pub(crate) fn fill_random(bytes: &mut [u8]) -> io::Result<()> {
    bindings::get_random_values(bytes).map_err(|error| io::Error::other(bindings::describe(&error)))
}

/// One of the browser's connections, which reports to its [`News`]. Dropping it hangs up.
trait Socket {
    /// Sends a datagram, or drops it if too much is waiting to leave.
    fn send(&self, datagram: &[u8]);
}

/// Starts a connection, or says why this browser will not.
type Open = fn(&RelayUrl, News) -> Result<Box<dyn Socket>, String>;

struct Dialer {
    open: Open,
    session: Shared,
    /// Where a connection is wanted.
    url: Option<RelayUrl>,
    /// Engines ask for `Send`, although a page has one thread.
    line: Option<SendWrapper<Line>>,
    retry_at: Duration,
}

struct Line {
    socket: Box<dyn Socket>,
    news: News,
    /// When the handshake is given up. It is `None` once that is done.
    deadline: Option<Duration>,
}

impl Dialer {
    fn attempt(&mut self, now: Duration) -> Option<Event> {
        let url = self.url.as_ref().filter(|_| now >= self.retry_at)?;
        let news = News::new(self.session.clone());
        match (self.open)(url, news.clone()) {
            Ok(socket) => {
                let deadline = Some(now + ATTEMPT_TIME);
                self.line = Some(SendWrapper::new(Line { socket, news, deadline }));
                None
            }
            Err(cause) => Some(self.fail(now, cause)),
        }
    }

    fn notice_end(&mut self) -> Option<Event> {
        self.line.as_ref()?.news.end()?;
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
        let now = self.session.clock.now();
        let Some(line) = self.line.as_deref_mut() else { return self.attempt(now) };
        let Some(deadline) = line.deadline else {
            return line.news.take_datagram().or_else(|| self.notice_end());
        };
        if line.news.has_opened() {
            line.deadline = None;
            return Some(Event::Connected);
        }
        let cause = line.news.end().or_else(|| (now >= deadline).then(|| Failure::SILENCE.into()));
        cause.map(|cause| self.fail(now, cause))
    }
}
