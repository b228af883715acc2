//! Finds the client behind a reverse proxy, in `X-Forwarded-For`.

use std::net::{IpAddr, SocketAddr};
use std::sync::Arc;

use tungstenite::http::HeaderMap;

use crate::Network;

/// The proxies whose word the relay takes for a client's address.
#[derive(Clone)]
pub(crate) struct Proxies(Arc<[Network]>);

/// A trusted proxy has written something that is no address.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Unreadable;

impl Proxies {
    pub(crate) fn new(trusted: &[Network]) -> Self {
        Self(trusted.into())
    }

    pub(crate) fn contains(&self, address: IpAddr) -> bool {
        self.0.iter().any(|network| network.contains(address))
    }

    /// The client of a request that one of them has passed on, if it names any.
    ///
    /// Each proxy appends whom it heard from. So the list is read from its end, up to the first
    /// address that is no proxy's: all before that one is what the client chose to send.
    pub(crate) fn client_of(&self, headers: &HeaderMap) -> Result<Option<IpAddr>, Unreadable> {
        let lines = headers.get_all("x-forwarded-for").into_iter().rev();
        let mut client = None;
        for hop in lines.flat_map(|line| line.as_bytes().rsplit(|&byte| byte == b',')) {
            if !self.contains(*client.insert(address_in(hop).ok_or(Unreadable)?)) {
                break;
            }
        }
        Ok(client)
    }
}

/// Some proxies add the port.
fn address_in(hop: &[u8]) -> Option<IpAddr> {
    let hop = str::from_utf8(hop).ok()?.trim();
    hop.parse().or_else(|_| hop.parse().map(|it: SocketAddr| it.ip())).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn client_is_the_last_address_that_is_no_proxys() {
        let proxies = Proxies::new(&["10.0.0.0/8", "::1"].map(|it| it.parse().unwrap()));
        let client = |lines: &[&str]| {
            let field = |line: &&str| ("x-forwarded-for".parse().unwrap(), line.parse().unwrap());
            proxies.client_of(&lines.iter().map(field).collect())
        };
        for lines in [
            &["192.0.2.1"][..],
            &["127.0.0.1, made up, 192.0.2.1"],
            &["192.0.2.9", "192.0.2.1:50000, ::ffff:10.1.2.3", "[::1]:80"],
        ] {
            assert_eq!(client(lines), Ok("192.0.2.1".parse().ok()), "{lines:?}");
        }
        assert_eq!(client(&[]), Ok(None));
        assert_eq!(client(&["192.0.2.1, unknown"]), Err(Unreadable));
    }
}
