//! A match with no server: one player hosts, over datagrams that the game carries itself.
//!
//! Plain UDP stands in here for a platform's networking, such as Steam's or a console's. Anything will
//! do that carries datagrams of 1,104 bytes and says whom each is from. Both players run in this
//! process, each on a thread of its own.
//!
//! ```sh
//! cargo run -p tickloom-net --example no_server
//! ```

use std::error::Error;
use std::net::{Ipv4Addr, SocketAddr, UdpSocket};
use std::thread;
use std::time::{Duration, Instant};

use ring::rand::{SystemRandom, generate};
use tickloom::{Client, Game, GameInfo, Guest, Host, InputDelay, Join, Outcome, Secret, Setup};
use tickloom::{Status, Step};

type Result<T> = std::result::Result<T, Box<dyn Error + Send + Sync>>;

const FRAME: Duration = Duration::from_micros(16_667);

/// The first to press 120 times wins.
struct Race;

impl Game for Race {
    type State = [u32; 2];
    type Command = ();
    type Event = ();

    fn info(&self) -> GameInfo {
        GameInfo::new("race", 1).with_tick_rate(60).with_rules(|rules| {
            // Without a shared delay, the host would have an advantage.
            (rules.max_prediction, rules.shared_delay) = (Some(8), true);
        })
    }

    fn accept(&self, setup: &Setup) -> std::result::Result<(), String> {
        if setup.player_count() == 2 { Ok(()) } else { Err("a race is for two".into()) }
    }

    fn start(&self, _: &Setup) -> [u32; 2] {
        [0; 2]
    }

    fn step(&self, presses: &mut [u32; 2], step: &mut Step<'_, Self>) {
        for (player, ()) in step.commands() {
            presses[player.index()] += 1;
            if presses[player.index()] == 120 {
                step.finish(Outcome::winner(player));
            }
        }
    }
}

fn host(socket: &UdpSocket) -> Result<String> {
    let join = Join::player().input_delay(InputDelay::Auto).or_create(Setup::new(7, 2));
    let (mut host, began) = (Host::new(Race, join, secret()?)?, Instant::now());
    while !host.is_finished() {
        receive(socket, |from, datagram| host.handle_datagram(began.elapsed(), from, datagram));
        press(&mut host)?;
        host.update(|| began.elapsed());
        while let Some((to, datagram)) = host.poll() {
            socket.send_to(datagram, to)?;
        }
        thread::sleep(FRAME);
    }
    Ok(describe(&host))
}

fn guest(socket: &UdpSocket, host: SocketAddr) -> Result<String> {
    let join = Join::player().input_delay(InputDelay::Auto);
    let (mut guest, began) = (Guest::new(Race, join, secret()?)?, Instant::now());
    socket.connect(host)?;
    while !guest.is_settled() {
        receive(socket, |_, datagram| guest.handle_datagram(began.elapsed(), datagram));
        press(&mut guest)?;
        guest.update(|| began.elapsed());
        while let Some(datagram) = guest.poll(began.elapsed()) {
            socket.send(datagram)?;
        }
        thread::sleep(FRAME);
    }
    Ok(describe(&guest))
}

fn press(client: &mut Client<Race>) -> Result<()> {
    if *client.status() == Status::Playing {
        client.submit(())?;
    }
    Ok(())
}

fn describe(client: &Client<Race>) -> String {
    format!(
        "{}, with the presses at {:?}",
        client.status(),
        client.state().copied().unwrap_or_default()
    )
}

fn secret() -> Result<Secret> {
    let bytes = generate(&SystemRandom::new()).map_err(|_| "the system gives no random bytes")?;
    Ok(Secret::from_bytes(bytes.expose()))
}

fn bind() -> Result<UdpSocket> {
    let socket = UdpSocket::bind((Ipv4Addr::LOCALHOST, 0))?;
    socket.set_nonblocking(true)?;
    Ok(socket)
}

fn receive(socket: &UdpSocket, mut take: impl FnMut(SocketAddr, &[u8])) {
    let buffer = &mut [0; 1_500];
    while let Ok((size, from)) = socket.recv_from(buffer) {
        take(from, &buffer[..size]);
    }
}

fn play() -> Result<[String; 2]> {
    let (hosts, guests) = (bind()?, bind()?);
    let address = hosts.local_addr()?;
    let guest = thread::spawn(move || guest(&guests, address));
    Ok([host(&hosts)?, guest.join().map_err(|_| "the guest has panicked")??])
}

fn main() -> Result<()> {
    let [host, guest] = play()?;
    println!("The host has {host}.\nThe guest has {guest}.");
    Ok(())
}

#[test]
fn both_see_the_same_end() {
    let [host, guest] = play().unwrap();
    assert!(host.starts_with("ended") && host.contains("120") && host == guest, "{host}; {guest}");
}
