//! What each address holds, so that none can take it all.

use std::collections::HashMap;
use std::net::{IpAddr, Ipv6Addr};

const DEFAULT_PER_ADDRESS: usize = 128;

/// An address, or for IPv6 the /64 that one customer gets.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Source {
    Address(IpAddr),
    /// A trusted proxy that has yet to say whose connection this is.
    Proxy,
}

impl Source {
    pub(crate) fn of(address: IpAddr) -> Self {
        Self::Address(match address.to_canonical() {
            IpAddr::V6(ip) if !ip.is_loopback() => Ipv6Addr::from(ip.to_bits() >> 64 << 64).into(),
            ip => ip,
        })
    }

    pub(crate) fn is_loopback(self) -> bool {
        matches!(self, Self::Address(address) if address.is_loopback())
    }

    /// The most connections, and the most rooms, that it may have.
    pub(crate) fn allowance(self, configured: Option<usize>) -> usize {
        match (self, configured) {
            (Self::Proxy, _) => usize::MAX,
            (_, Some(configured)) => configured,
            _ if self.is_loopback() => usize::MAX,
            _ => DEFAULT_PER_ADDRESS,
        }
    }
}

/// How many of something each source holds. One that holds none takes no memory.
#[derive(Default)]
pub(crate) struct Tally {
    counts: HashMap<Source, usize>,
    total: usize,
}

impl Tally {
    pub(crate) fn of(&self, source: Source) -> usize {
        self.counts.get(&source).copied().unwrap_or(0)
    }

    pub(crate) fn total(&self) -> usize {
        self.total
    }

    pub(crate) fn add(&mut self, source: Source) {
        *self.counts.entry(source).or_default() += 1;
        self.total += 1;
    }

    pub(crate) fn remove(&mut self, source: Source) {
        let Some(count) = self.counts.get_mut(&source) else { return };
        *count -= 1;
        self.total -= 1;
        if *count == 0 {
            self.counts.remove(&source);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_customer_is_one_source_however_the_address_is_written() {
        let source = |text: &str| Source::of(text.parse().unwrap());
        assert_eq!(source("2001:db8:0:1::1"), source("2001:db8:0:1:ffff::2"));
        assert_ne!(source("2001:db8:0:1::1"), source("2001:db8:0:2::1"));
        assert_eq!(source("::ffff:192.0.2.1"), source("192.0.2.1"));
        assert_ne!(source("::ffff:192.0.2.1"), source("::ffff:192.0.2.2"));
        assert!(source("::1").is_loopback() && !source("::2").is_loopback());
    }
}
