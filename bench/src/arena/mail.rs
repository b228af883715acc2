//! Datagrams on their way between a machine and the network.

use std::cell::{RefCell, RefMut};
use std::ops::Range;
use std::rc::Rc;
use std::time::Duration;

/// Some datagrams, each with the other end and a time. It stops allocating once it is warm.
pub struct Mail {
    datagrams: Vec<(usize, Duration, Range<usize>)>,
    bytes: Vec<u8>,
}

impl Default for Mail {
    fn default() -> Self {
        Self { datagrams: Vec::with_capacity(64), bytes: Vec::with_capacity(16 * 1024) }
    }
}

impl Mail {
    pub fn push(&mut self, other_end: usize, time: Duration, datagram: &[u8]) {
        let start = self.bytes.len();
        self.bytes.extend_from_slice(datagram);
        self.datagrams.push((other_end, time, start..self.bytes.len()));
    }

    /// Hands every datagram to `each`, and forgets them.
    pub fn drain(&mut self, mut each: impl FnMut(usize, Duration, &[u8])) {
        for (other_end, time, range) in self.datagrams.drain(..) {
            each(other_end, time, &self.bytes[range]);
        }
        self.bytes.clear();
    }
}

/// A machine's inbox and outbox. It is shared, because a peer's session owns its socket.
#[derive(Clone, Default)]
pub struct Port(Rc<[RefCell<Mail>; 2]>);

impl Port {
    pub fn inbox(&self) -> RefMut<'_, Mail> {
        self.0[0].borrow_mut()
    }

    pub fn outbox(&self) -> RefMut<'_, Mail> {
        self.0[1].borrow_mut()
    }
}
