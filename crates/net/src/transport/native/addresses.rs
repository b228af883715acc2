//! Finds a relay's addresses, and races them as Happy Eyeballs (RFC 8305) does.

use std::collections::VecDeque;
use std::io;
use std::net::SocketAddr;
use std::time::Duration;

use dns_lookup::{AddrInfoHints, SockType, getaddrinfo};
use tokio::task::{JoinSet, spawn_blocking};
use tokio::time::sleep;

use crate::transport::Failure;

/// How long one address is tried before the next is tried beside it.
const STAGGER: Duration = Duration::from_millis(250);
/// The most addresses of one host that are tried.
const MAX_ADDRESSES: usize = 16;

/// The addresses of `host`, in the order in which to try them.
///
/// The standard library would parse a literal address itself. This asks the system even then, since
/// on a network with only IPv6, Apple's answers an IPv4 literal with its NAT64 address.
pub(crate) async fn look_up(host: String, port: u16) -> io::Result<Vec<SocketAddr>> {
    let hints = AddrInfoHints { socktype: SockType::Stream.into(), ..AddrInfoHints::default() };
    let ask = move || -> io::Result<Vec<_>> {
        getaddrinfo(Some(&host), None, Some(hints))?.map(|info| Ok(info?.sockaddr)).collect()
    };
    let mut addresses = interleave(spawn_blocking(ask).await??);
    addresses.iter_mut().for_each(|address| address.set_port(port));
    Ok(addresses)
}

/// Lets the families take turns, so that a broken one cannot crowd the other out. The system's
/// first choice stays first.
fn interleave(addresses: Vec<SocketAddr>) -> Vec<SocketAddr> {
    let prefers_ipv6 = addresses.first().is_some_and(SocketAddr::is_ipv6);
    let (mut next, mut other): (VecDeque<_>, VecDeque<_>) =
        addresses.into_iter().partition(|address| address.is_ipv6() == prefers_ipv6);
    let take_turn = || {
        let address = next.pop_front().or_else(|| other.pop_front());
        std::mem::swap(&mut next, &mut other);
        address
    };
    std::iter::from_fn(take_turn).take(MAX_ADDRESSES).collect()
}

/// The first connection that `handshake` makes. Each address starts when an earlier one has failed
/// or has had its time.
pub(super) async fn race<C, F>(
    addresses: Vec<SocketAddr>,
    handshake: impl Fn(SocketAddr) -> F,
) -> Result<C, Failure>
where
    C: Send + 'static,
    F: Future<Output = Result<C, Failure>> + Send + 'static,
{
    let (mut waiting, mut handshakes) = (addresses.into_iter(), JoinSet::new());
    let mut last_failure = Failure::passing("its name has no address");
    loop {
        if let Some(address) = waiting.next() {
            handshakes.spawn(handshake(address));
        }
        tokio::select! {
            () = sleep(STAGGER), if waiting.len() > 0 => {}
            outcome = handshakes.join_next() => match outcome {
                Some(Ok(Ok(connection))) => return Ok(connection),
                Some(Ok(Err(failure))) if failure.is_mismatch => return Err(failure),
                Some(Ok(Err(failure))) => last_failure = failure,
                Some(Err(_)) | None => return Err(last_failure),
            },
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(list: &str) -> Vec<SocketAddr> {
        list.split(' ').map(|ip| SocketAddr::new(ip.parse().unwrap(), 443)).collect()
    }

    fn block_on<T>(future: impl Future<Output = T>) -> T {
        tokio::runtime::Builder::new_current_thread()
            .enable_time()
            .build()
            .unwrap()
            .block_on(future)
    }

    #[test]
    fn families_take_turns_from_the_systems_first_choice() {
        for (given, expected) in [
            ("::1 ::2 ::3 ::4 0.0.0.1 0.0.0.2", "::1 0.0.0.1 ::2 0.0.0.2 ::3 ::4"),
            ("0.0.0.1 ::1 ::2 ::3", "0.0.0.1 ::1 ::2 ::3"),
        ] {
            assert_eq!(interleave(parse(given)), parse(expected));
        }
    }

    #[test]
    fn the_system_is_asked_about_literal_addresses() {
        for literal in ["127.0.0.1", "::1"] {
            assert_eq!(block_on(look_up(literal.into(), 443)).unwrap(), parse(literal));
        }
    }

    #[test]
    fn an_address_is_reached_behind_five_that_fail_or_stay_silent() {
        let addresses = parse("::1 ::2 ::3 ::4 ::5 ::6");
        let (silent, working) = (addresses[1], addresses[5]);
        let winner = block_on(race(addresses, |address| async move {
            if address == silent {
                std::future::pending::<()>().await;
            }
            if address == working { Ok(address) } else { Err(Failure::passing("refused")) }
        }));
        assert_eq!(winner.unwrap(), working);
    }
}
