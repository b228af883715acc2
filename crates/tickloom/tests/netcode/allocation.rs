//! A client that is warm leaves the allocator alone, whatever it has to correct.

use std::time::Duration;

use tickloom::check::{Direction, Wire};
use tickloom::{Action, Client, Column, Game, GameInfo, Join, Secret, Setup, State, Step};
use tickloom_protocol::Quotas;
use tickloom_protocol::{ConnectionId, Header, LocalRelay, Output, Room};

use crate::table::{link, seconds};

const FRAME: Duration = Duration::from_nanos(16_666_667);

/// Has a field for each way in which a snapshot is taken.
#[derive(State)]
struct Bout {
    held: [u8; 2],
    scores: Vec<u32>,
    positions: Column<f32>,
    wounds: Column<u32>,
}

struct Fight;

impl Game for Fight {
    type State = Bout;
    type Command = u8;
    type Event = u8;

    fn info(&self) -> GameInfo {
        GameInfo::new("fight", 1).with_tick_rate(60)
    }

    fn start(&self, _: &Setup) -> Bout {
        let (positions, wounds) = (vec![0.0; 64].into(), vec![0; 64].into());
        Bout { held: [0; 2], scores: vec![0; 2], positions, wounds }
    }

    fn step(&self, bout: &mut Bout, step: &mut Step<'_, Self>) {
        for (player, &buttons) in step.commands() {
            bout.held[player.index()] = buttons;
            bout.scores[player.index()] += 1;
            step.emit(buttons);
        }
        bout.positions.iter_mut().for_each(|position| *position += f32::from(bout.held[0]));
        bout.wounds[step.tick().get() as usize % 64] += u32::from(bout.held[1]);
    }
}

struct Player {
    client: Client<Fight>,
    connection: ConnectionId,
    up: Wire,
    down: Wire,
}

impl Player {
    /// Returns the allocations of the client alone, since the wires make their own.
    fn run_frame(&mut self, frame: u32) -> u64 {
        let (now, client) = (FRAME * frame, &mut self.client);
        let arrived: Vec<_> = std::iter::from_fn(|| self.down.receive(now)).collect();
        let counted = allocation_counter::measure(|| {
            arrived.iter().for_each(|(at, (), datagram)| client.handle_datagram(*at, datagram));
            if frame.is_multiple_of(3) {
                client.submit(frame as u8).unwrap();
            }
            client.update(now);
            while let Some(action) = client.poll(now) {
                match action {
                    Action::Send(_) if frame % 20 == 3 => {}
                    Action::Send(datagram) => {
                        allocation_counter::opt_out(|| self.up.send(now, (), datagram));
                    }
                    _ => client.handle_connected(now),
                }
            }
        });
        counted.count_total
    }
}

#[test]
fn a_warm_client_does_not_allocate() {
    let mut header = Header::new(&Fight.info(), Setup::new(1, 2));
    header.fingerprint = tickloom::math::fingerprint();
    let mut relay =
        LocalRelay::new(Room::new(seconds(0), "room", header, Quotas::default()).unwrap());
    let mut players = [1, 2].map(|secret| Player {
        client: Client::new(Fight, Join::player().room("room"), Secret::from_bytes([secret; 16]))
            .unwrap(),
        connection: relay.connect(seconds(0)),
        up: Wire::new(&link(100), Direction::Up, 0),
        down: Wire::new(&link(100), Direction::Down, 0),
    });

    // The traffic repeats every second, so no queue has a reason to grow after the first few.
    let mut allocations = [0; 2];
    for frame in 0..3600 {
        let now = FRAME * frame;
        for player in &mut players {
            allocations[frame as usize / 1800] += player.run_frame(frame);
            while let Some((_, (), datagram)) = player.up.receive(now) {
                relay.handle_datagram(now, player.connection, &datagram);
            }
        }
        while let Some(output) = relay.poll(now) {
            if let Output::Transmit { to, datagram } = output {
                let player = players.iter_mut().find(|player| player.connection == to).unwrap();
                player.down.send(now, (), datagram);
            }
        }
    }

    let [cold, warm] = allocations;
    assert!(cold > 0, "nothing is being counted");
    assert_eq!(warm, 0);
    for Player { client, .. } in &players {
        assert!(client.stats().rollbacks > 500 && client.confirmed_tick().get() > 3400);
    }
}
