//! A backend's command, on its way from the HTTP thread to its room.

use std::time::Duration;

use tickloom_protocol::{Receipt, Room, ServerCommandError};

pub(crate) type Answer = Result<Receipt, ServerCommandError>;
/// Takes the answer back to the request that waits for it.
pub(crate) type Reply = Box<dyn FnOnce(Answer) + Send>;

/// The HTTP server has few connections, and each has at most one of these under way.
pub(crate) struct ServerCommand {
    pub(crate) room: String,
    pub(crate) order: Order,
    pub(crate) reply: Reply,
}

#[cfg_attr(not(feature = "operations"), expect(dead_code, reason = "only HTTP brings one"))]
pub(crate) enum Order {
    /// Put a command into the log. `key` is a hash of its idempotency key.
    Log { key: [u8; 16], bytes: Vec<u8> },
    /// Close the lobby, or end the match as abandoned.
    End,
}

impl Order {
    pub(crate) fn carry_out(self, now: Duration, room: &mut Room) -> Answer {
        match self {
            Self::Log { key, bytes } => room.server_command(now, key, &bytes),
            Self::End if room.is_over() => Err(ServerCommandError::Over),
            Self::End => {
                room.abandon_because(now, "the relay's operator has closed the room");
                let tick = room.result().map_or(room.sealed(), |result| result.tick);
                Ok(Receipt { tick, round: room.round(), is_new: true })
            }
        }
    }
}
