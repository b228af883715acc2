//! One simulated machine: a client, its link, its clock and its frames.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use tickloom_protocol::ConnectionId;
use tickloom_protocol::link::KeepAlive;

use super::thread::Thread;
use crate::check::{Direction, LinkProfile, Wire};
use crate::{Action, Client, Game, Join, PlayerId, Rng, StartError};

/// How often a connection is attempted while there is no answer.
const ATTEMPT_GAP: Duration = Duration::from_millis(500);
/// The most packets that wait for a blocked game, as in `tickloom-net`.
const MAX_RECEIVED: usize = 1_024;

/// What a packet is to the transport. A connection takes a round trip to make, as a real one does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Packet {
    Open { attempt: u32 },
    Opened { attempt: u32, id: ConnectionId },
    Data(ConnectionId),
    Close(ConnectionId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Socket {
    Closed,
    Opening { retry_at: Duration },
    Open(ConnectionId),
}

/// One machine in a [`VirtualMatch`](super::VirtualMatch).
pub struct Machine<G: Game> {
    client: Client<G>,
    game: Arc<G>,
    join: Join,
    pub(super) up: Wire<Packet>,
    pub(super) down: Wire<Packet>,
    /// Its direct links: from which machine each comes. A datagram's tag is its sender's seat.
    pub(super) direct_in: Vec<(usize, Wire<PlayerId>)>,
    /// What its last frame sent on them: when, and to which seat.
    pub(super) direct_out: Vec<(Duration, PlayerId, Vec<u8>)>,
    socket: Socket,
    attempt: u32,
    pub(super) next_frame: Duration,
    frame_period: Duration,
    /// The next frame is late by the first of these, which is drawn from up to the second.
    frame_jitter: (Duration, Duration),
    rng: Rng,
    /// When one of its datagrams last reached the relay.
    pub(super) heard_at: Duration,
    /// Its clock runs at `rate` from this pair of true time and own time.
    clock_origin: (Duration, Duration),
    clock_rate: f64,
    work: Option<Box<dyn Fn() -> Duration + Send + Sync>>,
    thread: Option<Thread>,
    last_update_cost: Duration,
    updates: bool,
    blocked_until: Duration,
    keep_alive: KeepAlive,
    /// What has arrived for its next update.
    inbox: VecDeque<(Duration, Packet, Vec<u8>)>,
}

impl<G: Game> Machine<G> {
    pub(super) fn new(
        now: Duration,
        game: Arc<G>,
        join: Join,
        link: &LinkProfile,
        rng: &mut Rng,
    ) -> Result<Self, StartError> {
        let secret = crate::Secret::from_bytes([(); 16].map(|()| rng.next_u32() as u8));
        let frame_period = Duration::from_secs(1) / 60;
        Ok(Self {
            client: Client::new(game.clone(), join.clone(), secret)?,
            game,
            join,
            up: Wire::new(link, Direction::Up, rng.next_u64()),
            down: Wire::new(link, Direction::Down, rng.next_u64()),
            direct_in: Vec::new(),
            direct_out: Vec::new(),
            socket: Socket::Closed,
            attempt: 0,
            next_frame: now + frame_period.mul_f32(rng.f32()),
            frame_period,
            frame_jitter: Default::default(),
            rng: Rng::new(u64::from_le_bytes(std::array::from_fn(|it| secret.to_bytes()[it]))),
            heard_at: now,
            // No two machines' clocks start together.
            clock_origin: (now, Duration::from_millis(rng.below(1_000_000).into())),
            clock_rate: 1.0,
            work: None,
            thread: None,
            last_update_cost: Duration::ZERO,
            updates: true,
            blocked_until: now,
            keep_alive: KeepAlive::default(),
            inbox: VecDeque::new(),
        })
    }

    /// Its client.
    pub fn client(&self) -> &Client<G> {
        &self.client
    }

    /// Its client.
    pub fn client_mut(&mut self) -> &mut Client<G> {
        &mut self.client
    }

    /// Changes its link. Packets on their way keep their arrival times.
    pub fn set_link(&mut self, link: &LinkProfile) {
        self.up.set_profile(link);
        self.down.set_profile(link);
    }

    /// Moves to its real link just after its greeting has arrived. The answer takes the real way
    /// down, and the machine's clock makes up for the way up, or it would measure a round trip that
    /// its link can never repeat.
    pub(super) fn leave_perfect_link(&mut self, now: Duration, link: &LinkProfile) {
        let answers: Vec<_> = std::iter::from_fn(|| self.down.receive(now)).collect();
        self.set_link(link);
        answers.into_iter().for_each(|(_, packet, bytes)| self.down.send(now, packet, &bytes));
        self.clock_origin.1 +=
            self.down.due_at().map_or(Duration::ZERO, |at| (at - now).min(ATTEMPT_GAP));
    }

    /// Sets its frames a second, which are 60 at first.
    pub fn set_frame_rate(&mut self, frames_per_second: u32) {
        self.frame_period = Duration::from_secs(1) / frames_per_second.clamp(1, 1000);
    }

    /// Gives it a display that shows a frame in each `period`, such as one of 59.94 Hz. Each update
    /// comes up to `jitter` before or after its time.
    pub fn set_display(&mut self, period: Duration, jitter: Duration) {
        self.frame_period = period.clamp(Duration::from_millis(1), Duration::from_secs(1));
        self.frame_jitter.1 = (2 * jitter).min(self.frame_period / 2);
    }

    /// Hands its client a datagram as if it had come on a direct link, at this time of the match's.
    #[doc(hidden)]
    pub fn deliver_direct(&mut self, now: Duration, from: PlayerId, datagram: &[u8]) {
        self.client.handle_direct(self.own_time(now), from, datagram);
    }

    /// Makes its clock drift: at 0.97 it runs 3% slow.
    pub fn set_clock_rate(&mut self, rate: f64) {
        self.clock_origin = (self.next_frame, self.own_time(self.next_frame));
        self.clock_rate = rate.clamp(0.5, 2.0);
    }

    /// Makes its updates take time. `spent` returns all the time that its game's steps have cost.
    pub fn set_work_meter(&mut self, spent: impl Fn() -> Duration + Send + Sync + 'static) {
        self.work = Some(Box::new(spent));
    }

    /// Gives its client a [second thread](Client::set_second_thread), on which each task takes this long.
    pub fn add_second_thread(&mut self, task_time: Duration) {
        self.thread.insert(Thread::new(task_time)).serve(&mut self.client);
    }

    /// How long its last update took, by the [work meter](Self::set_work_meter).
    pub fn last_update_cost(&self) -> Duration {
        self.last_update_cost
    }

    /// Suspends its process for a while. Packets queue up.
    pub fn freeze(&mut self, duration: Duration) {
        self.next_frame = self.next_frame.saturating_add(duration);
    }

    /// Blocks its game's thread for a while, as loading does. Its transport goes on answering the
    /// relay, as that of `tickloom-net` does.
    pub fn block(&mut self, duration: Duration) {
        self.blocked_until = self.blocked_until.max(self.next_frame).saturating_add(duration);
    }

    /// Has it go on answering the relay without ever updating, as a client that withholds its votes
    /// does.
    pub fn stop_updating(&mut self) {
        self.updates = false;
    }

    /// Kills its process, and after `downtime` starts a new one that knows only its seat's secret.
    pub fn restart(&mut self, downtime: Duration) {
        self.client = Client::new(self.game.clone(), self.join.clone(), self.client.secret())
            .expect("the same request made a client before");
        self.thread.iter().for_each(|thread| thread.serve(&mut self.client));
        self.client.set_direct(!self.direct_in.is_empty());
        self.socket = Socket::Closed;
        self.freeze(downtime);
    }

    fn own_time(&self, now: Duration) -> Duration {
        let (origin, own_origin) = self.clock_origin;
        let elapsed = now.saturating_sub(origin);
        own_origin + if self.clock_rate == 1.0 { elapsed } else { elapsed.mul_f64(self.clock_rate) }
    }

    /// Receives, updates and sends. Returns `false` if its game is blocked, and had no frame.
    pub(super) fn run_frame(&mut self, now: Duration) -> bool {
        if now < self.blocked_until {
            self.answer_for_game(now);
            return false;
        }
        self.keep_alive.handle_update(now, self.client.confirmed_tick(), self.client.rules());
        self.receive(now);
        let began = self.own_time(now);
        let meter = || self.work.as_ref().map_or(Duration::ZERO, |spent| spent());
        self.thread.iter_mut().for_each(|thread| thread.run(now, meter));
        let spent_before = meter();
        if self.updates {
            self.client.update(|| began + (meter() - spent_before));
        }
        self.last_update_cost = meter() - spent_before;
        self.thread.iter_mut().for_each(|thread| thread.run(now, meter));
        self.send(now + self.last_update_cost);
        let (was_late, most) = self.frame_jitter;
        self.frame_jitter.0 = most.mul_f32(self.rng.f32());
        let gap = (self.frame_period + self.frame_jitter.0).saturating_sub(was_late);
        self.next_frame = now + gap.max(self.last_update_cost).max(Duration::from_micros(1));
        true
    }

    fn answer_for_game(&mut self, now: Duration) {
        while let Some((arrival, packet, bytes)) = self.down.receive(now) {
            if matches!(packet, Packet::Data(id) if self.socket == Socket::Open(id))
                && let Some(answer) = self.keep_alive.answer(now, &bytes)
            {
                self.up.send(now, packet, &answer);
            }
            self.inbox.truncate(MAX_RECEIVED - 1);
            self.inbox.push_back((arrival, packet, bytes));
        }
        self.next_frame = now + self.frame_period;
    }

    fn receive(&mut self, now: Duration) {
        for link in 0..self.direct_in.len() {
            while let Some((arrival, from, datagram)) = self.direct_in[link].1.receive(now) {
                self.deliver_direct(arrival, from, &datagram);
            }
        }
        while let Some((arrival, packet, bytes)) =
            self.inbox.pop_front().or_else(|| self.down.receive(now))
        {
            let arrival = self.own_time(arrival);
            match (packet, self.socket) {
                (Packet::Data(id), Socket::Open(open)) if id == open => {
                    self.client.handle_datagram(arrival, &bytes);
                }
                (Packet::Close(id), Socket::Open(open)) if id == open => {
                    self.socket = Socket::Closed;
                    self.client.handle_disconnected(arrival);
                }
                (Packet::Opened { attempt, id }, Socket::Opening { .. })
                    if attempt == self.attempt =>
                {
                    self.socket = Socket::Open(id);
                    self.client.handle_connected(self.own_time(now));
                }
                _ => {}
            }
        }
    }

    fn send(&mut self, now: Duration) {
        let own_time = self.own_time(now);
        while let Some(action) = self.client.poll(own_time) {
            match (action, self.socket) {
                (Action::Send(datagram), Socket::Open(id)) => {
                    self.up.send(now, Packet::Data(id), datagram)
                }
                (Action::SendDirect { to, datagram }, _) => {
                    self.direct_out.push((now, to, datagram.to_vec()));
                }
                (Action::Send(_) | Action::Signal { .. }, _) => {}
                (Action::Connect { .. }, _) => {
                    self.attempt += 1;
                    self.socket = Socket::Opening { retry_at: now };
                }
                (Action::Disconnect, socket) => {
                    if let Socket::Open(id) = socket {
                        self.up.send(now, Packet::Close(id), &[]);
                    }
                    self.socket = Socket::Closed;
                }
            }
        }
        if matches!(self.socket, Socket::Opening { retry_at } if retry_at <= now) {
            self.up.send(now, Packet::Open { attempt: self.attempt }, &[]);
            self.socket = Socket::Opening { retry_at: now + ATTEMPT_GAP };
        }
    }
}
