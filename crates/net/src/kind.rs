//! The two kinds of transport.

use std::fmt;

/// How a session's datagrams travel. Both reach the same rooms, on the same port number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum TransportKind {
    /// QUIC datagrams over UDP. A browser sends them through WebTransport, and prints that name.
    Quic,
    /// A WebSocket over TCP. It passes most firewalls, but a lost packet holds up those behind it.
    WebSocket,
}

impl fmt::Display for TransportKind {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(match self {
            Self::Quic if cfg!(target_family = "wasm") => "WebTransport",
            Self::Quic => "QUIC",
            Self::WebSocket => "WebSocket",
        })
    }
}
