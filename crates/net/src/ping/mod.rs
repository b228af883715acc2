//! Pings several relays at once, and picks one for a player or for a party.

mod probe;
#[cfg(test)]
mod tests;

use std::collections::VecDeque;
use std::time::Duration;

use self::probe::Probe;
use crate::clock::Clock;
use crate::transport::{self, Shared};
use crate::{ConnectError, RelayUrl};

/// Further relays wait their turn, since each takes sockets and, outside a browser, a thread.
const MAX_AT_ONCE: usize = 16;

/// Measures the round trips to some relays, over the transport that a match would use.
///
/// Call [`update`](Self::update) once a frame; it never waits. It needs no token, and enters no
/// room. A relay that answers takes about half a second, and one that does not takes 5 s. Those that
/// are [done](Self::round_trips) can be used before that.
pub struct RelayPings {
    clock: Clock,
    /// In the order of the URLs.
    probes: Vec<Probe>,
    waiting: VecDeque<RelayUrl>,
}

impl RelayPings {
    /// Prepares to ping the relays at `urls`. Nothing is sent before the first update.
    pub fn start(urls: impl IntoIterator<Item = impl AsRef<str>>) -> Result<Self, ConnectError> {
        let waiting = urls.into_iter().map(|url| url.as_ref().parse()).collect::<Result<_, _>>()?;
        Ok(Self { clock: Clock::start(), probes: Vec::new(), waiting })
    }

    /// Reads the answers that have come, and sends the pings that are due.
    pub fn update(&mut self) {
        let running = self.probes.iter().filter(|probe| !probe.is_done()).count();
        for url in self.waiting.drain(..self.waiting.len().min(MAX_AT_ONCE - running)) {
            let transports = transport::transports(&Shared::new(self.clock));
            self.probes.push(Probe::start(self.clock.now(), url, transports));
        }
        self.probes.iter_mut().for_each(|probe| probe.update(self.clock.now()));
    }

    /// Whether every relay has been measured, or given up.
    pub fn is_done(&self) -> bool {
        self.waiting.is_empty() && self.probes.iter().all(Probe::is_done)
    }

    /// For each URL, the median of its pings. There is none while it is being measured, or if it
    /// cannot be reached.
    pub fn round_trips(&self) -> Vec<Option<Duration>> {
        let waiting = self.waiting.iter().map(|_| None);
        self.probes.iter().map(Probe::round_trip).chain(waiting).collect()
    }

    /// Why the relay of the `index`th URL cannot be reached, once it has been given up.
    pub fn failure(&self, index: usize) -> Option<&str> {
        self.probes.get(index)?.failure()
    }

    /// The index of the URL with the shortest round trip so far.
    pub fn nearest(&self) -> Option<usize> {
        best_relay(&[self.round_trips()])
    }
}

impl std::fmt::Debug for RelayPings {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_tuple("RelayPings").field(&self.round_trips()).finish()
    }
}

/// The index of the best relay for a party, from each member's
/// [`round_trips`](RelayPings::round_trips) to the same list of relays.
///
/// Of those that all can reach, it is the one where the slowest member is fastest, since that
/// player's commands cause everyone's deepest rollbacks. A tie goes to the lower sum, and then to the
/// earlier relay. So every member finds the same answer, in whatever order it has the others.
///
/// ```
/// let ms = |ms| Some(std::time::Duration::from_millis(ms));
/// let (lisbon, boston) = ([ms(15), ms(70), ms(110)], [ms(100), ms(60), ms(10)]);
/// assert_eq!(tickloom_net::best_relay(&[lisbon, boston]), Some(1));
/// ```
pub fn best_relay(party: &[impl AsRef<[Option<Duration>]>]) -> Option<usize> {
    let cost = |relay: usize| {
        party.iter().try_fold((Duration::ZERO, Duration::ZERO), |(worst, sum), member| {
            let time = (*member.as_ref().get(relay)?)?;
            Some((worst.max(time), sum.saturating_add(time)))
        })
    };
    let relays = 0..party.first()?.as_ref().len();
    relays.filter_map(|relay| Some((cost(relay)?, relay))).min().map(|(_, relay)| relay)
}
