//! Relays whose shards each read a socket.

use std::num::NonZeroUsize;

use tickloom_relay::{Config, Error, Relay};

use crate::operations::{metric, with_metrics};
use crate::support::*;

const THREADS: NonZeroUsize = NonZeroUsize::new(4).unwrap();

#[test]
fn players_keep_their_connections_from_whichever_port_they_come() {
    let (relay, mut clients) = start(|config| {
        with_metrics(config);
        config.threads = THREADS;
    });
    let fill = |room: usize| fill(&mut clients, &relay, &room.to_string(), &endless(2));
    let rooms: Vec<_> = (0..THREADS.get()).map(fill).collect();
    let dials = clients.dials;
    // Each move has three chances in four of leading to another thread's socket.
    for _ in 0..4 {
        for players in &rooms {
            exchange(&mut clients, players);
            players.iter().for_each(|&player| clients.migrate(player).unwrap());
            exchange(&mut clients, players);
        }
    }
    assert_eq!(clients.dials, dials);
    assert!(metric(&relay, "tickloom_packets_passed_on_total") > 0.0);
}

#[test]
fn second_relay_does_not_get_a_share_of_the_port() {
    let (relay, _) = start(|config| config.threads = THREADS);
    let mut config = Config::default();
    (config.listen, config.threads) = (relay.local_addr(), THREADS);
    assert!(matches!(Relay::start(config), Err(Error::Listen { .. })));
}
