//! Where the browser's callbacks leave what they learn, for the game's next frame.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::rc::Rc;

use js_sys::Uint8Array;
use tickloom::limits;

use crate::clock::Clock;
use crate::transport::{Event, MAX_RECEIVED};

/// What has happened on one connection. Clones share it.
#[derive(Clone)]
pub(super) struct Inbox {
    clock: Clock,
    shared: Rc<RefCell<Shared>>,
}

#[derive(Default)]
struct Shared {
    has_opened: bool,
    datagrams: VecDeque<Event>,
    end: Option<String>,
}

impl Inbox {
    pub(super) fn new(clock: Clock) -> Self {
        Self { clock, shared: Rc::default() }
    }

    pub(super) fn note_open(&self) {
        self.shared.borrow_mut().has_opened = true;
    }

    /// Keeps the newest datagrams, since each repeats what is unacknowledged.
    pub(super) fn note_datagram(&self, bytes: &Uint8Array) {
        if bytes.length() as usize > limits::DATAGRAM_BYTES {
            return;
        }
        let datagrams = &mut self.shared.borrow_mut().datagrams;
        if datagrams.len() == MAX_RECEIVED {
            datagrams.pop_front();
        }
        let (arrival, bytes) = (self.clock.now(), bytes.to_vec().into());
        datagrams.push_back(Event::Datagram { arrival, bytes });
    }

    pub(super) fn note_end(&self, cause: String) {
        self.shared.borrow_mut().end.get_or_insert(cause);
    }

    pub(super) fn has_opened(&self) -> bool {
        self.shared.borrow().has_opened
    }

    pub(super) fn take_datagram(&self) -> Option<Event> {
        self.shared.borrow_mut().datagrams.pop_front()
    }

    /// Why the connection has ended, if it has.
    pub(super) fn end(&self) -> Option<String> {
        self.shared.borrow().end.clone()
    }
}
