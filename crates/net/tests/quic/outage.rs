//! How soon things flow again after the link under QUIC has been dead for 1 to 4 s.

use std::ops::Range;
use std::time::Duration;

use tickloom::check::{Direction, LinkProfile};
use tickloom::{Action, Client, Game, GameInfo, Join, Rng, Secret, Setup, Step};
use tickloom_protocol::{ConnectionId, Header, LocalRelay, Output, Quotas, Room};

use crate::path::Path;
use crate::{SECOND, connected, link, steps};

const SEEDS: u64 = 24;
const RECOVERY: Duration = Duration::from_millis(300);
const FRAME_MS: u128 = 16;

/// A link of up to 100 ms, and the time in which it is dead one way or both.
fn link_with_outage(seed: u64) -> (LinkProfile, Range<Duration>) {
    let mut rng = Rng::new(seed);
    let mut between = |least: u64, most: u64| least + rng.next_u64() % (most - least + 1);
    let start = Duration::from_millis(between(3_000, 4_000));
    let outage = start..start + Duration::from_millis(between(1_000, 4_000));
    let dead: &[_] = match seed % 4 {
        0 => &[Direction::Up],
        1 => &[Direction::Down],
        _ => &[Direction::Up, Direction::Down],
    };
    let cut = |link: LinkProfile, &direction| link.with_outage(direction, outage.clone());
    (dead.iter().fold(link(between(10, 100)), cut), outage)
}

#[test]
fn datagrams_flow_after_an_outage_however_many_were_lost_in_it() {
    for seed in 0..SEEDS {
        let (profile, outage) = link_with_outage(seed);
        let (mut path, mut heard) = (connected(&profile, seed), [false; 2]);
        for now in steps(SECOND..outage.end + RECOVERY) {
            for (end, heard) in [&mut path.client, &mut path.relay].into_iter().zip(&mut heard) {
                if now.as_millis().is_multiple_of(FRAME_MS) {
                    end.send(&[u8::from(now >= outage.end); 1_000]);
                }
                while let Some(datagram) = end.receive() {
                    *heard |= datagram[0] == 1;
                }
            }
            path.advance(now);
        }
        assert_eq!(heard, [true; 2], "seed {seed}, dead in {outage:?}");
    }
}

#[test]
fn commands_flow_both_ways_soon_after_an_outage() {
    for seed in 0..SEEDS {
        let (profile, outage) = link_with_outage(seed);
        let mut duel = Duel::new([profile, link(0)], seed);
        steps(SECOND..outage.end).for_each(|now| duel.advance(now));
        let before = duel.commands_seen();
        steps(outage.end..outage.end + RECOVERY).for_each(|now| duel.advance(now));
        let after = duel.commands_seen();
        assert!(
            after[0] > before[0] && after[1] > before[1],
            "seed {seed}, dead in {outage:?}: saw {before:?} commands, and then {after:?}"
        );
        assert!(duel.players.iter().all(|player| player.client.stats().connections == 1));
    }
}

/// Counts each seat's commands, at the pace of a fighting game.
struct Count;

impl Game for Count {
    type State = Vec<u32>;
    type Command = u64;
    type Event = ();

    fn info(&self) -> GameInfo {
        GameInfo::new("count", 1).with_tick_rate(60).with_rules(|rules| {
            rules.repeats = 4;
            rules.promise_interval = Duration::from_millis(33);
            rules.seal_interval = Duration::from_millis(33);
        })
    }

    fn start(&self, setup: &Setup) -> Vec<u32> {
        vec![0; setup.player_count()]
    }

    fn step(&self, counts: &mut Vec<u32>, step: &mut Step<'_, Self>) {
        step.commands().for_each(|(player, _)| counts[player.index()] += 1);
    }
}

/// Two real clients that give a command each frame, and their room, with QUIC between them.
struct Duel {
    relay: LocalRelay,
    players: [Player; 2],
}

struct Player {
    client: Client<Count>,
    path: Path,
    connection: ConnectionId,
}

impl Duel {
    fn new(links: [LinkProfile; 2], seed: u64) -> Self {
        let mut header = Header::new(&Count.info(), Setup::new(seed, 2));
        header.fingerprint = tickloom::math::fingerprint();
        let room = Room::new(SECOND, "duel", header, Quotas::default()).unwrap();
        let mut relay = LocalRelay::new(room);
        let players = [0, 1].map(|index| {
            let secret = Secret::from_bytes([index as u8; 16]);
            let mut client = Client::new(Count, Join::player().room("duel"), secret).unwrap();
            client.handle_connected(SECOND);
            let path = connected(&links[index], seed);
            Player { client, path, connection: relay.connect(SECOND) }
        });
        Self { relay, players }
    }

    fn advance(&mut self, now: Duration) {
        for player in &mut self.players {
            if now.as_millis().is_multiple_of(FRAME_MS) {
                player.play_frame(now);
            }
            player.path.advance(now);
            while let Some(datagram) = player.path.relay.receive() {
                self.relay.handle_datagram(now, player.connection, &datagram);
            }
        }
        while let Some(output) = self.relay.poll(now) {
            if let Output::Transmit { to, datagram } = output {
                let player = self.players.iter_mut().find(|player| player.connection == to);
                player.unwrap().path.relay.send(datagram);
            }
        }
    }

    /// How many of its opponent's commands each player has on its screen.
    fn commands_seen(&self) -> [u32; 2] {
        self.players.each_ref().map(|Player { client, .. }| {
            client.state().unwrap()[1 - client.player().unwrap().index()]
        })
    }
}

impl Player {
    fn play_frame(&mut self, now: Duration) {
        while let Some(datagram) = self.path.client.receive() {
            self.client.handle_datagram(now, &datagram);
        }
        // It is refused before the start, and when too many commands are waiting.
        let _ = self.client.submit(u64::MAX);
        self.client.update(|| now);
        while let Some(action) = self.client.poll(now) {
            if let Action::Send(datagram) = action {
                self.path.client.send(datagram);
            }
        }
    }
}
