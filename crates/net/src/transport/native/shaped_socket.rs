//! A simulated link under QUIC: a UDP socket whose packets are delayed and lost as a profile says.

use std::io::{self, IoSliceMut};
use std::net::{SocketAddr, UdpSocket};
use std::pin::Pin;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::task::{Context, Poll, Waker};
use std::time::Duration;

use quinn::udp::{RecvMeta, Transmit};
use quinn::{AsyncUdpSocket, Runtime, TokioRuntime, UdpPoller};
use tickloom::Rng;
use tickloom::check::{Direction, LinkProfile, Wire};
use tokio::time::{Instant, Sleep, sleep};

use crate::clock::Clock;

/// The link that all of a session's UDP sockets are on. Packets pass untouched until it is shaped.
#[derive(Clone, Debug)]
pub(super) struct PacketLink {
    clock: Clock,
    shape: Arc<Mutex<Option<Shape>>>,
}

#[derive(Debug)]
struct Shape {
    profile: Arc<LinkProfile>,
    /// Each socket has its own luck, or every handshake would lose the same packets.
    seeds: Rng,
}

impl PacketLink {
    pub(super) fn new(clock: Clock) -> Self {
        Self { clock, shape: Arc::default() }
    }

    /// Only the first call's `seed` counts.
    pub(super) fn shape(&self, profile: &LinkProfile, seed: u64) {
        let mut shape = lock(&self.shape);
        let seeds = shape.take().map_or_else(|| Rng::new(seed), |shape| shape.seeds);
        *shape = Some(Shape { profile: Arc::new(profile.clone()), seeds });
    }

    /// Puts `socket` on this link. It must be called inside the runtime.
    pub(super) fn attach(&self, socket: UdpSocket) -> io::Result<Arc<dyn AsyncUdpSocket>> {
        Ok(Arc::new(ShapedSocket {
            inner: TokioRuntime.wrap_udp_socket(socket)?,
            link: self.clone(),
            state: Mutex::new(State { wires: None, reader: Waker::noop().clone() }),
        }))
    }
}

/// QUIC's endpoint is always waiting to receive, so that call moves the packets of both wires.
#[derive(Debug)]
struct ShapedSocket {
    inner: Arc<dyn AsyncUdpSocket>,
    link: PacketLink,
    state: Mutex<State>,
}

#[derive(Debug)]
struct State {
    wires: Option<Wires>,
    /// Wakes the task that is waiting to receive.
    reader: Waker,
}

#[derive(Debug)]
struct Wires {
    profile: Arc<LinkProfile>,
    up: Wire<SocketAddr>,
    down: Wire<RecvMeta>,
    timer: Pin<Box<Sleep>>,
}

impl ShapedSocket {
    /// The state, with wires that follow the link's present profile.
    fn state(&self) -> MutexGuard<'_, State> {
        let mut state = lock(&self.state);
        if let Some(Shape { profile, seeds }) = &mut *lock(&self.link.shape) {
            let wires = state.wires.get_or_insert_with(|| Wires::new(profile, seeds.next_u64()));
            wires.follow(profile);
        }
        state
    }
}

impl Wires {
    fn new(profile: &Arc<LinkProfile>, seed: u64) -> Self {
        Self {
            profile: profile.clone(),
            up: Wire::new(profile, Direction::Up, seed).under_quic(),
            down: Wire::new(profile, Direction::Down, seed).under_quic(),
            timer: Box::pin(sleep(Duration::ZERO)),
        }
    }

    fn follow(&mut self, profile: &Arc<LinkProfile>) {
        if !Arc::ptr_eq(&self.profile, profile) {
            self.profile = profile.clone();
            self.up.set_profile(profile);
            self.down.set_profile(profile);
        }
    }

    /// Sends the packets that have crossed the link by `now`.
    fn release(&mut self, now: Duration, socket: &dyn AsyncUdpSocket) {
        while let Some((_, destination, packet)) = self.up.receive(now) {
            let contents = &packet;
            let transmit =
                Transmit { destination, ecn: None, contents, segment_size: None, src_ip: None };
            // A full socket loses the packet, as a full link does.
            let _ = socket.try_send(&transmit);
        }
    }

    fn wake_when_due(&mut self, now: Duration, context: &mut Context) {
        let Some(due) = self.up.due_at().into_iter().chain(self.down.due_at()).min() else {
            return;
        };
        self.timer.as_mut().reset(Instant::now() + due.saturating_sub(now));
        if self.timer.as_mut().poll(context).is_ready() {
            context.waker().wake_by_ref();
        }
    }
}

impl AsyncUdpSocket for ShapedSocket {
    fn try_send(&self, transmit: &Transmit) -> io::Result<()> {
        let State { wires: Some(wires), reader } = &mut *self.state() else {
            return self.inner.try_send(transmit);
        };
        for packet in transmit.contents.chunks(transmit.segment_size.unwrap_or(usize::MAX)) {
            wires.up.send(self.link.clock.now(), transmit.destination, packet);
        }
        reader.wake_by_ref();
        Ok(())
    }

    fn poll_recv(
        &self,
        context: &mut Context,
        buffers: &mut [IoSliceMut<'_>],
        metas: &mut [RecvMeta],
    ) -> Poll<io::Result<usize>> {
        let mut state = self.state();
        state.reader.clone_from(context.waker());
        let received = self.inner.poll_recv(context, buffers, metas);
        let Some(wires) = &mut state.wires else { return received };

        let now = self.link.clock.now();
        if let Poll::Ready(count) = received? {
            for (buffer, meta) in buffers.iter().zip(&*metas).take(count) {
                let packets = buffer[..meta.len].chunks(meta.stride.max(1));
                packets.for_each(|packet| wires.down.send(now, *meta, packet));
            }
            // The socket wakes its reader only after a read that found nothing.
            context.waker().wake_by_ref();
        }
        wires.release(now, &*self.inner);
        let Some((_, meta, packet)) = wires.down.receive(now) else {
            wires.wake_when_due(now, context);
            return Poll::Pending;
        };
        buffers[0][..packet.len()].copy_from_slice(&packet);
        metas[0] = RecvMeta { len: packet.len(), stride: packet.len(), ..meta };
        Poll::Ready(Ok(1))
    }

    fn create_io_poller(self: Arc<Self>) -> Pin<Box<dyn UdpPoller>> {
        self.inner.clone().create_io_poller()
    }

    fn local_addr(&self) -> io::Result<SocketAddr> {
        self.inner.local_addr()
    }

    fn max_transmit_segments(&self) -> usize {
        self.inner.max_transmit_segments()
    }

    fn max_receive_segments(&self) -> usize {
        self.inner.max_receive_segments()
    }

    fn may_fragment(&self) -> bool {
        self.inner.may_fragment()
    }
}

impl Drop for ShapedSocket {
    /// On a real link, what has left would still arrive, such as the packet that closes.
    fn drop(&mut self) {
        if let Some(wires) = &mut lock(&self.state).wires {
            wires.release(Duration::MAX, &*self.inner);
        }
    }
}

/// A panic elsewhere can at worst have lost a packet.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
