//! A connection that has not entered a room yet.

use std::time::Duration;

use crate::codec::{Framed, Wire, WireError};
use crate::link::{Link, Stream};
use crate::wire::{Farewell, Hello, PROTOCOL, Upload};
use crate::{Refusal, RefusalReason};

/// Names a connection to a room. A later connection must have a higher id, so that a greeting
/// which was long on its way cannot replace a newer one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ConnectionId(pub u64);

/// Waits for a connection's [`Hello`], and keeps it alive until a room admits it or it is sent away.
#[derive(Debug)]
pub struct Arrival {
    pub(crate) id: ConnectionId,
    pub(crate) link: Link,
    pub(crate) hello: Option<Box<Hello>>,
}

impl Arrival {
    /// A new connection, whose greeting may have up to `max_hello_bytes`.
    pub fn new(now: Duration, id: ConnectionId, max_hello_bytes: usize) -> Self {
        Self { id, link: Link::new(now, max_hello_bytes), hello: None }
    }

    /// The connection's id.
    pub fn id(&self) -> ConnectionId {
        self.id
    }

    /// The greeting, once it has arrived and is within the limits. A bad one is refused unseen.
    pub fn hello(&self) -> Option<&Hello> {
        self.hello.as_deref().filter(|_| !self.link.is_closing())
    }

    /// When the client was last heard.
    pub fn heard_at(&self) -> Duration {
        self.link.heard_at()
    }

    /// Takes a datagram. An error means that it was dropped.
    pub fn handle_datagram(&mut self, now: Duration, datagram: &[u8]) -> Result<(), WireError> {
        self.link.handle_datagram(now, datagram)?;
        if self.hello.is_none() && !self.link.is_closing() {
            match self.read_hello() {
                Ok(hello) => self.hello = hello,
                Err(refusal) => self.dismiss(refusal),
            }
        }
        Ok(())
    }

    fn read_hello(&mut self) -> Result<Option<Box<Hello>>, Refusal> {
        fn malformed(cause: impl ToString) -> Refusal {
            Refusal::new(RefusalReason::Malformed, cause.to_string())
        }
        let mut buffer = Vec::new();
        while let Some(frame) = self.link.read(Stream::Bulk, &mut buffer).map_err(malformed)? {
            match Upload::from_frame(frame).map_err(malformed)? {
                Some(Upload::Hello { protocol: PROTOCOL, mut hello }) => {
                    let hello: Box<Hello> = Wire::take(&mut hello).map_err(malformed)?;
                    hello.validate().map_err(malformed)?;
                    self.link.reset_max_bulk_frame();
                    return Ok(Some(hello));
                }
                Some(Upload::Hello { protocol, .. }) => {
                    let detail =
                        format!("the client speaks version {protocol}; the relay {PROTOCOL}");
                    return Err(Refusal::new(RefusalReason::Protocol, detail));
                }
                Some(_) => return Err(malformed("the first message is not a greeting")),
                None => {}
            }
        }
        Ok(None)
    }

    /// Sends the client away with a refusal or a redirect. Keep polling until it
    /// [`is_closed`](Self::is_closed).
    pub fn dismiss(&mut self, farewell: impl Into<Farewell>) {
        self.link.close(Some(farewell.into()));
    }

    /// Whether the connection can be dropped.
    pub fn is_closed(&self) -> bool {
        self.link.is_closed()
    }

    /// Replaces the content of `out` with the next datagram, if one is due.
    pub fn poll_transmit(&mut self, now: Duration, out: &mut Vec<u8>) -> bool {
        self.link.poll_transmit(now, None, out)
    }

    /// When [`poll_transmit`](Self::poll_transmit) next has something. It may be in the past.
    pub fn due_at(&self) -> Duration {
        self.link.due_at()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// What a client hears after it has opened its bulk stream with `upload`.
    fn answer_to(upload: &Upload<'_>) -> Option<Farewell> {
        let (now, mut bytes) = (Duration::ZERO, Vec::new());
        let (mut client, mut arrival) =
            (Link::new(now, 0), Arrival::new(now, ConnectionId(0), 100));
        upload.put_frame(&mut bytes);
        client.send_bulk(bytes.as_slice().into());
        assert!(client.poll_transmit(now, None, &mut bytes));
        arrival.handle_datagram(now, &bytes).unwrap();
        assert!(arrival.hello().is_none() && arrival.poll_transmit(now, &mut bytes));
        client.handle_datagram(now, &bytes).unwrap().farewell.map(|farewell| *farewell)
    }

    #[test]
    fn another_protocol_is_refused_by_its_version_and_not_as_garbage() {
        let detail = "the client speaks version 2; the relay 1";
        let expected = Refusal::new(RefusalReason::Protocol, detail);
        assert_eq!(
            answer_to(&Upload::Hello { protocol: 2, hello: b"anything" }),
            Some(expected.into())
        );
    }

    #[test]
    fn oversized_greeting_is_refused_by_its_first_packet() {
        let answer = answer_to(&Upload::Hello { protocol: PROTOCOL, hello: &[0; 50_000] });
        let Some(Farewell::Refused { refusal }) = answer else { panic!("{answer:?}") };
        assert_eq!(refusal.reason(), RefusalReason::Malformed);
    }
}
