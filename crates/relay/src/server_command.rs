//! A backend's command, on its way from the HTTP thread to its room.

use tickloom_protocol::{Receipt, ServerCommandError};

pub(crate) type Answer = Result<Receipt, ServerCommandError>;
/// Takes the answer back to the request that waits for it.
pub(crate) type Reply = Box<dyn FnOnce(Answer) + Send>;

/// The HTTP server has few connections, and each has at most one of these under way.
pub(crate) struct ServerCommand {
    pub(crate) room: String,
    /// A hash of its idempotency key.
    pub(crate) key: [u8; 16],
    pub(crate) bytes: Vec<u8>,
    pub(crate) reply: Reply,
}
