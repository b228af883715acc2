//! Why a relay turns a client away.

use std::fmt;

use crate::codec::{Wire, WireError, wire_struct};

/// A refusal must fit one datagram.
const DETAIL_BYTES: usize = 512;

/// A relay's "no", with a named reason and a sentence for people.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub struct Refusal {
    reason: RefusalReason,
    detail: String,
}

wire_struct!(Refusal { reason, detail });

impl Refusal {
    /// A refusal for `reason`. The detail says what happened and what to do. It is cut to 512 bytes.
    #[doc(hidden)]
    pub fn new(reason: RefusalReason, detail: impl Into<String>) -> Self {
        let mut detail = detail.into();
        detail.truncate(detail.floor_char_boundary(DETAIL_BYTES));
        Self { reason, detail }
    }

    /// The reason, for programs.
    pub fn reason(&self) -> RefusalReason {
        self.reason
    }
}

impl fmt::Display for Refusal {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        // The detail comes from another machine, and must not steer a terminal or split a log line.
        let detail = self.detail.replace(crate::text::is_steering, "\u{fffd}");
        write!(formatter, "{}: {detail}", self.reason)
    }
}

macro_rules! reasons {
    ($($(#[$meta:meta])* $number:literal => $variant:ident $name:literal,)*) => {
        /// The kinds of [`Refusal`].
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum RefusalReason {
            $($(#[$meta])* $variant = $number,)*
        }

        impl RefusalReason {
            /// The reason in a few words, which never change.
            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)*
                }
            }
        }

        impl Wire<'_> for RefusalReason {
            fn put(&self, out: &mut Vec<u8>) {
                (*self as u64).put(out);
            }

            fn take(input: &mut &[u8]) -> Result<Self, WireError> {
                Ok(match u64::take(input)? {
                    $($number => Self::$variant,)*
                    _ => Self::Other,
                })
            }
        }
    };
}

reasons! {
    /// A reason that this version has no name for.
    0 => Other "refused",
    /// The relay speaks another version of the protocol.
    1 => Protocol "wrong protocol",
    /// The room plays another game.
    2 => Game "wrong game",
    /// The room plays another version of the game.
    3 => Version "wrong version",
    /// The room's content hash differs.
    4 => Content "wrong content",
    /// This machine's arithmetic differs from that of the room's players.
    5 => Fingerprint "wrong fingerprint",
    /// The request is unreadable, or outside the limits.
    6 => Malformed "bad request",
    /// The room does not exist, and the client did not ask to create it.
    7 => NoSuchRoom "no such room",
    /// The room has no free seat, or no space for another spectator.
    8 => RoomFull "room full",
    /// The seat belongs to someone else.
    9 => SeatTaken "seat taken",
    /// The player quit, timed out or was evicted.
    10 => SeatLost "seat lost",
    /// A newer connection has taken over the seat.
    11 => Replaced "replaced",
    /// The match is over, or its players never came.
    12 => RoomClosed "room closed",
    /// The relay is full or shutting down.
    13 => Busy "relay busy",
    /// The relay needs a token, and there was none.
    14 => TokenMissing "token missing",
    /// The token is unreadable, or its signature is wrong.
    15 => TokenForged "token forged",
    /// The token has expired, or is not valid yet.
    16 => TokenExpired "token expired",
    /// The token is for another room.
    17 => TokenRoom "token for another room",
    /// The token is for another role.
    18 => TokenRole "token for another role",
    /// The match needs something that the client's or the relay's version of Tickloom lacks.
    19 => Feature "missing feature",
    /// A quick match fell through before its start, because of another player.
    20 => Cancelled "match cancelled",
    /// The lobby's owner has removed the player.
    21 => Kicked "removed by the owner",
}

impl fmt::Display for RefusalReason {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.name())
    }
}
