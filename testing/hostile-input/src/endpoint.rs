//! One end of a connection that keeps to the rules of packets, and says whatever it is told to.

use std::time::Duration;

use tickloom::{Game, Secret, limits, math};
use tickloom_protocol::codec::{Frame, Framed, Wire, WireError};
use tickloom_protocol::link::{Link, Stream, Urgency};
use tickloom_protocol::wire::{Device, Hello, PROTOCOL, Role, Upload};
use tickloom_protocol::{Features, GameId};

use crate::choices::Choices;
use crate::game::TestGame;

/// A connection's end with no client or room behind it.
pub struct RawEndpoint {
    /// Its streams.
    pub link: Link,
    /// Whether it sends packets. It is silent until it has something to say.
    pub is_sending: bool,
}

/// Bytes for a stream that need not be frames.
struct Raw<'a>(&'a [u8]);

impl<'a> Framed<'a> for Raw<'a> {
    fn put_frame(&self, out: &mut Vec<u8>) {
        out.extend(self.0);
    }

    fn from_frame(frame: Frame<'a>) -> Result<Option<Self>, WireError> {
        Ok(Some(Self(frame.body)))
    }
}

impl RawEndpoint {
    pub(crate) fn new(now: Duration) -> Self {
        Self { link: Link::new(now, limits::STATE_BYTES), is_sending: false }
    }

    /// Sends a message.
    pub fn send<'a>(&mut self, stream: Stream, message: &impl Framed<'a>) {
        let mut frame = Vec::new();
        message.put_frame(&mut frame);
        self.send_raw(stream, &frame);
    }

    /// Sends any bytes.
    pub fn send_raw(&mut self, stream: Stream, bytes: &[u8]) {
        self.is_sending = true;
        match stream {
            Stream::Live => self.link.send(&Raw(bytes), Urgency::Urgent),
            Stream::Bulk => self.link.send_bulk(bytes.into()),
        }
    }

    /// Asks a room to let it in.
    pub fn greet(&mut self, hello: &Hello) {
        let mut bytes = Vec::new();
        hello.put(&mut bytes);
        self.send(Stream::Bulk, &Upload::Hello { protocol: PROTOCOL, hello: &bytes });
    }

    /// Hands each frame that has arrived to `read`.
    pub(crate) fn read(&mut self, mut read: impl FnMut(Stream, Frame<'_>)) {
        let mut buffer = Vec::new();
        for stream in [Stream::Bulk, Stream::Live] {
            while let Ok(Some(frame)) = self.link.read(stream, &mut buffer) {
                read(stream, frame);
            }
        }
    }
}

/// The greeting of an honest client of the test game.
pub fn hello(role: Role, secret: u8) -> Hello {
    Hello {
        game: GameId::of(&TestGame.info()).clone(),
        device: Device { fingerprint: math::fingerprint(), ..Device::default() },
        role,
        room: Some("hostile".into()),
        pool: String::new(),
        token: None,
        secret: Secret::from_bytes([secret; 16]),
        resume: None,
        rules: Default::default(),
        proposal: None,
        features: Features::all(),
        download: Default::default(),
        round: 0,
        wishes: Default::default(),
    }
}

/// A packet with a sound head, followed by `parts`.
pub fn packet(number: u64, sent_ms: u64, parts: &[u8]) -> Vec<u8> {
    const HEAD: u64 = 2;
    let mut packet = Vec::new();
    Frame::put(HEAD, &mut packet, |body| [number, sent_ms, 1].iter().for_each(|it| it.put(body)));
    packet.extend(parts);
    packet
}

/// A packet that no link would write: false acknowledgements, offsets, echoes and clocks.
pub(crate) fn forged_packet(choices: &mut Choices<'_>) -> Vec<u8> {
    let (number, sent_ms, mut parts) = (choices.near(0, 200), choices.near(0, 200), Vec::new());
    (0..choices.byte() % 4).for_each(|_| choices.frame(10, &mut parts));
    packet(number, sent_ms, &parts)
}

pub(crate) fn stream(choices: &mut Choices<'_>) -> Stream {
    choices.pick(&[Stream::Live, Stream::Bulk])
}
