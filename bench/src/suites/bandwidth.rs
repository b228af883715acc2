//! The bytes that a player sends and receives in a match, counted at real sockets.

use std::io;
use std::net::{Ipv4Addr, SocketAddr, UdpSocket};
use std::sync::Arc;
use std::time::{Duration, Instant};

use tickloom::check::{Direction, Wire};
use tickloom::{GameInfo, Join, State, Status};
use tickloom_net::Session;
use tickloom_relay::{Config, Relay};

use crate::arena::{Conditions, Ggrs, Mail, Mesh, Network, Peer, Saving, Script, ours};
use crate::measure::Figure;
use crate::report::Row;
use crate::traffic::Traffic;
use crate::worlds::{Fighter, PlainArmy, World, WorldGame};
use crate::{Options, Result};

/// IPv4 and UDP. QUIC's header, tag and acknowledgements are in the datagrams that are counted.
const HEADER_BYTES: usize = 28;
/// The state never travels, so its size changes no packet.
const UNITS: usize = 100;
const PATIENCE: Duration = Duration::from_secs(30);

pub fn fighter(options: &Options) -> Result<Vec<Row>> {
    let traffic = Traffic::fighter(options.fighter_traffic.as_deref())?;
    let script = Script::fighter(&traffic, Duration::from_secs(5), 5);
    let [ours, ggrs] = play_both(super::fighter::info(), Fighter::default, &script)?
        .map(|tallies| Tally([tallies.upload.0, tallies.download.0].concat()).rate(&script));
    Ok(vec![Row::new("fighter-bytes", "bytes/s", ours).against("ggrs", ggrs).target(1.0)])
}

pub fn strategy(options: &Options) -> Result<Vec<Row>> {
    let traffic = Traffic::strategy(options.traffic.as_deref())?;
    let script = Script::strategy(&traffic, Duration::from_secs(5), 3);
    let [ours, ggrs] = play_both(GameInfo::new("bench", 1), || PlainArmy::new(UNITS), &script)?;

    let row = |name, ours: &Tally, ggrs: &Tally| {
        Row::new(name, "bytes/s", ours.rate(&script)).against("ggrs", ggrs.rate(&script))
    };
    Ok(vec![
        row("upload", &ours.upload, &ggrs.upload).target(5.0),
        row("download", &ours.download, &ggrs.download),
    ])
}

/// Tickloom's datagrams, and those of `ggrs`.
fn play_both<W: World + State>(
    info: GameInfo,
    start: fn() -> W,
    script: &Script<W::Input>,
) -> Result<[Tallies; 2]> {
    let mut sockets = Sockets::bind(script.players)?;
    Peer::<_, Ggrs<_>>::play_over(
        &mut sockets,
        &start(),
        script,
        Conditions::USUAL,
        Saving::EveryTick,
    )?;
    Ok([play_on_a_relay(info, start, script)?, sockets.tallies])
}

/// All players' datagrams, as they were sent: those that the link then loses count too.
#[derive(Default)]
struct Tallies {
    upload: Tally,
    download: Tally,
}

/// When each datagram left, and its size with all headers.
#[derive(Default)]
struct Tally(Vec<(Duration, usize)>);

impl Tally {
    fn count(&mut self, now: Duration, datagram: &[u8]) {
        self.0.push((now, datagram.len() + HEADER_BYTES));
    }

    /// The bytes a second for one player. The first lap holds the handshake, and is left out.
    fn rate<I>(&self, script: &Script<I>) -> Figure {
        let lap = script.length() / (script.laps + 1);
        Figure::of((1..=script.laps).map(|number| {
            let during = lap * number..lap * (number + 1);
            let sizes = self.0.iter().filter(|(at, _)| during.contains(at)).map(|(_, size)| size);
            sizes.sum::<usize>() as f64 / lap.as_secs_f64() / script.players as f64
        }))
    }
}

fn loopback() -> io::Result<UdpSocket> {
    UdpSocket::bind((Ipv4Addr::LOCALHOST, 0))
}

/// The peers' datagrams cross a socket each, and are then delayed and lost as usual.
struct Sockets {
    sockets: Vec<UdpSocket>,
    mesh: Mesh,
    tallies: Tallies,
}

impl Sockets {
    fn bind(machines: usize) -> io::Result<Self> {
        let sockets: Vec<_> = (0..machines).map(|_| loopback()).collect::<io::Result<_>>()?;
        sockets.iter().try_for_each(|socket| socket.set_read_timeout(Some(PATIENCE)))?;
        Ok(Self {
            sockets,
            mesh: Mesh::new(machines, Conditions::USUAL),
            tallies: Tallies::default(),
        })
    }
}

impl Network for Sockets {
    fn deliver(&mut self, now: Duration, machine: usize, inbox: &mut Mail) -> Result<()> {
        self.mesh.deliver(now, machine, inbox)
    }

    fn collect(&mut self, now: Duration, machine: usize, outbox: &mut Mail) -> Result<()> {
        let mut datagrams = Vec::new();
        outbox.drain(|to, _, datagram| datagrams.push((to, datagram.to_vec())));
        for (to, datagram) in datagrams {
            let buffer = &mut [0; 4096];
            self.sockets[machine].send_to(&datagram, self.sockets[to].local_addr()?)?;
            let size = self.sockets[to].recv(buffer)?;
            self.tallies.upload.count(now, &datagram);
            self.tallies.download.count(now, &buffer[..size]);
            outbox.push(to, now, &buffer[..size]);
        }
        self.mesh.collect(now, machine, outbox)
    }
}

/// Stands between one player and the relay, to count, delay and lose datagrams.
struct Tap {
    socket: UdpSocket,
    relay: SocketAddr,
    player: Option<SocketAddr>,
    up: Wire,
    down: Wire,
}

impl Tap {
    fn new(relay: SocketAddr, seed: u64) -> io::Result<Self> {
        let socket = loopback()?;
        socket.set_nonblocking(true)?;
        let wire = |direction| Wire::new(&Conditions::USUAL.leg(2), direction, seed);
        Ok(Self {
            socket,
            relay,
            player: None,
            up: wire(Direction::Up),
            down: wire(Direction::Down),
        })
    }

    fn pump(&mut self, now: Duration, tallies: &mut Tallies) -> io::Result<()> {
        let buffer = &mut [0; 4096];
        while let Ok((size, from)) = self.socket.recv_from(buffer) {
            if from == self.relay {
                tallies.download.count(now, &buffer[..size]);
                self.down.send(now, (), &buffer[..size]);
            } else {
                self.player = Some(from);
                tallies.upload.count(now, &buffer[..size]);
                self.up.send(now, (), &buffer[..size]);
            }
        }
        for (wire, to) in [(&mut self.up, Some(self.relay)), (&mut self.down, self.player)] {
            while let Some(((.., datagram), to)) = wire.receive(now).zip(to) {
                self.socket.send_to(&datagram, to)?;
            }
        }
        Ok(())
    }
}

struct Player<W: World + State> {
    session: Session<WorldGame<W>>,
    tap: Tap,
    next_frame: Duration,
    /// The last tick whose command has been given.
    decided: u32,
}

impl<W: World + State> Player<W> {
    fn frame(&mut self, script: &Script<W::Input>) -> Result<()> {
        let session = &mut self.session;
        while let Some(me) = session.player().filter(|_| *session.status() == Status::Playing)
            && self.decided <= session.tick().get()
        {
            self.decided += 1;
            script.command(self.decided, me.index()).map_or(Ok(()), |it| session.submit(it))?;
        }
        session.update();
        self.next_frame += Duration::from_secs(1) / script.tick_rate;
        Ok(())
    }
}

/// Real sessions and a real relay, over QUIC, in real time.
fn play_on_a_relay<W: World + State>(
    info: GameInfo,
    start: fn() -> W,
    script: &Script<W::Input>,
) -> Result<Tallies> {
    let relay = Relay::start(Config::default())?;
    let info = info
        .with_tick_rate(script.tick_rate)
        .with_rules(|it| it.last_tick = Some(ours::last_tick(script)));
    let game = Arc::new(WorldGame { info, start: start(), step_cost: Duration::ZERO });
    let mut players = Vec::new();
    for seed in 0..script.players as u64 {
        let tap = Tap::new(relay.local_addr(), seed)?;
        let url =
            relay.url().replace(&tap.relay.to_string(), &tap.socket.local_addr()?.to_string());
        let join = Join::player().room("bench").or_create(ours::setup(script));
        let session = Session::connect(Arc::clone(&game), &url, join)?;
        players.push(Player { session, tap, next_frame: Duration::ZERO, decided: 0 });
    }

    let (began, mut tallies) = (Instant::now(), Tallies::default());
    while !players.iter().all(|player| player.session.is_settled()) {
        let now = began.elapsed();
        if now > script.length() + PATIENCE {
            return Err("the match does not end".into());
        }
        for player in &mut players {
            player.tap.pump(now, &mut tallies)?;
            if player.next_frame <= now {
                player.frame(script)?;
            }
        }
        std::thread::sleep(Duration::from_millis(1));
    }

    let finished = relay.stop().pop().ok_or("the relay saw no match")?;
    let truth = ours::run_log(start(), &finished.replay, script)?;
    for Player { session, tap, .. } in &players {
        if session.state().map(World::checksum) != Some(truth) {
            return Err(format!("Tickloom ends in a wrong state: {:?}", session.status()).into());
        } else if tap.up.bytes_sent() < session.stats().bytes_up {
            return Err("a session went around the socket that counts its bytes".into());
        }
    }
    Ok(tallies)
}
