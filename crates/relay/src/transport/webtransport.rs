//! As much HTTP/3 as one WebTransport session with datagrams needs.

use bytes::Bytes;
use quinn_proto::{Connection, Dir, ReadError, StreamId, VarInt};
use web_transport_proto::{ConnectError, ConnectRequest, ConnectResponse, Setting, Settings};

const PROTOCOL_ERROR: VarInt = VarInt::from_u32(0x101);
const MAX_REQUEST_BYTES: usize = 16 * 1024;
/// The session is the client's first request, so its datagrams start with a quarter of stream id 0.
const DATAGRAM_PREFIX: u8 = 0;
/// How drafts 13 and 14 announce WebTransport. Safari opens no session without it.
const WT_MAX_SESSIONS: Setting = Setting(web_transport_proto::VarInt::from_u32(0x14e9_cd29));

pub(super) struct Session {
    request_stream: Option<StreamId>,
    /// The request so far. It is `None` once it has been granted.
    request: Option<Vec<u8>>,
    /// The browser's settings and header tables, none of which matter here.
    one_way_streams: Vec<StreamId>,
}

impl Session {
    pub(super) const NO_ERROR: VarInt = VarInt::from_u32(0x100);

    /// Every error here is the code to close the connection with.
    pub(super) fn begin(connection: &mut Connection) -> Result<Self, VarInt> {
        let control = connection.streams().open(Dir::Uni).ok_or(PROTOCOL_ERROR)?;
        write(connection, control, &settings())?;

        let mut session =
            Self { request_stream: None, request: Some(Vec::new()), one_way_streams: Vec::new() };
        session.read_streams(connection)?;
        Ok(session)
    }

    pub(super) fn read_streams(&mut self, connection: &mut Connection) -> Result<(), VarInt> {
        self.one_way_streams.extend(std::iter::from_fn(|| connection.streams().accept(Dir::Uni)));
        self.one_way_streams.retain(|&stream| read(connection, stream, |_| {}));

        self.request_stream = self.request_stream.or_else(|| connection.streams().accept(Dir::Bi));
        let Some(stream) = self.request_stream else { return Ok(()) };
        let keep = |bytes: &[u8]| self.request.iter_mut().for_each(|it| it.extend(bytes));
        if !read(connection, stream, keep) {
            return Err(Self::NO_ERROR);
        }
        let Some(request) = &self.request else { return Ok(()) };
        match ConnectRequest::decode(&mut request.as_slice()) {
            Ok(_) => {
                self.request = None;
                let mut response = Vec::new();
                ConnectResponse::OK.encode(&mut response).map_err(|_| PROTOCOL_ERROR)?;
                write(connection, stream, &response)
            }
            Err(ConnectError::UnexpectedEnd) if request.len() < MAX_REQUEST_BYTES => Ok(()),
            Err(_) => Err(PROTOCOL_ERROR),
        }
    }

    pub(super) fn wrap(&self, payload: &[u8]) -> Option<Bytes> {
        self.request.is_none().then(|| [&[DATAGRAM_PREFIX], payload].concat().into())
    }

    pub(super) fn unwrap(&self, mut datagram: Bytes) -> Option<Bytes> {
        let session = web_transport_proto::VarInt::decode(&mut datagram).ok()?.into_inner();
        (self.request.is_none() && session == u64::from(DATAGRAM_PREFIX)).then_some(datagram)
    }
}

/// Offers one session, in the words of each draft that browsers follow. More than one would promise
/// flow control for each, which the relay does not have.
fn settings() -> Vec<u8> {
    let (mut settings, mut bytes) = (Settings::default(), Vec::new());
    settings.enable_webtransport(1);
    settings.insert(WT_MAX_SESSIONS, web_transport_proto::VarInt::from_u32(1));
    settings.encode(&mut bytes);
    bytes
}

/// Hands what has arrived on a stream to `take`, and returns whether more can come.
fn read(connection: &mut Connection, stream: StreamId, mut take: impl FnMut(&[u8])) -> bool {
    let mut stream = connection.recv_stream(stream);
    let Ok(mut chunks) = stream.read(true) else { return false };
    let is_open = loop {
        match chunks.next(usize::MAX) {
            Ok(Some(chunk)) => take(&chunk.bytes),
            Err(ReadError::Blocked) => break true,
            Ok(None) | Err(ReadError::Reset(_)) => break false,
        }
    };
    // The connection is flushed after every event anyway.
    _ = chunks.finalize();
    is_open
}

/// These are a few dozen bytes at the start of a stream, which any honest peer has room for.
fn write(connection: &mut Connection, stream: StreamId, bytes: &[u8]) -> Result<(), VarInt> {
    let written = connection.send_stream(stream).write(bytes);
    if written == Ok(bytes.len()) { Ok(()) } else { Err(PROTOCOL_ERROR) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_session_is_offered_under_the_code_of_each_draft() {
        let settings = Settings::decode(&mut settings().as_slice()).unwrap();
        for (draft, code) in [(2, 0x2b60_3742), (7, 0xc671_706a), (14, 0x14e9_cd29)] {
            let value = settings.get(&Setting(web_transport_proto::VarInt::from_u32(code)));
            assert_eq!(value.map(|value| value.into_inner()), Some(1), "draft {draft}");
        }
    }
}
