//! Where the browser's callbacks leave what they learn, for the game's next frame.

use std::cell::{Cell, OnceCell};
use std::rc::Rc;

use js_sys::Uint8Array;
use tickloom::limits;

use crate::transport::inbox::Inbox;
use crate::transport::{Event, Shared};

/// What has happened on one connection. Clones share it.
#[derive(Clone)]
pub(super) struct News {
    inbox: Inbox,
    has_opened: Rc<Cell<bool>>,
    end: Rc<OnceCell<String>>,
}

impl News {
    pub(super) fn new(session: Shared) -> Self {
        Self { inbox: Inbox::new(session), has_opened: Rc::default(), end: Rc::default() }
    }

    pub(super) fn note_open(&self) {
        self.has_opened.set(true);
    }

    /// Returns the answer that the connection should send at once.
    #[must_use]
    pub(super) fn note_datagram(&self, bytes: &Uint8Array) -> Option<Vec<u8>> {
        if bytes.length() as usize > limits::DATAGRAM_BYTES {
            return None;
        }
        self.inbox.deliver(bytes.to_vec().into())
    }

    pub(super) fn note_end(&self, cause: String) {
        self.end.get_or_init(|| cause);
    }

    pub(super) fn has_opened(&self) -> bool {
        self.has_opened.get()
    }

    pub(super) fn take_datagram(&self) -> Option<Event> {
        self.inbox.take()
    }

    /// Why the connection has ended, if it has.
    pub(super) fn end(&self) -> Option<String> {
        self.end.get().cloned()
    }
}
