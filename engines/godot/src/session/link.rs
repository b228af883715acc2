//! What a session node is playing: a match online or offline, or a replay.

use std::time::Duration;

use tickloom::check::Playback;
use tickloom::kit::Moment;
use tickloom::{Client, Offline, Replay, Setup, Tick};
use tickloom_net::Session;

use crate::game::ScriptGame;
use crate::values::ScriptState;

/// A replay runs no more ticks than this in one frame.
const MAX_TICKS_IN_A_FRAME: f64 = 64.0;

pub enum Link {
    Online(Session<ScriptGame>),
    /// With its time, which is the sum of Godot's deltas.
    Offline(Box<Offline<ScriptGame>>, Duration),
    Replay(Box<Watching>),
}

pub struct Watching {
    pub replay: Replay,
    pub playback: Playback<ScriptGame>,
    /// How far it is on the way to the next tick.
    pub fraction: f64,
}

impl Watching {
    /// Lets `ticks` pass, and returns their events.
    pub fn advance(&mut self, ticks: f64) -> Vec<Vec<u8>> {
        let mut events = Vec::new();
        self.fraction += ticks.clamp(0.0, MAX_TICKS_IN_A_FRAME);
        while self.fraction >= 1.0 && self.playback.step() {
            events.extend_from_slice(self.playback.events());
            self.fraction -= 1.0;
        }
        self.fraction = self.fraction.min(1.0);
        events
    }

    pub fn is_at_end(&self) -> bool {
        self.playback.tick() >= self.replay.last_tick() || self.playback.outcome().is_some()
    }
}

impl Link {
    pub fn client(&self) -> Option<&Client<ScriptGame>> {
        match self {
            Self::Online(session) => Some(session),
            Self::Offline(offline, _) => Some(offline),
            Self::Replay(_) => None,
        }
    }

    pub fn client_mut(&mut self) -> Option<&mut Client<ScriptGame>> {
        match self {
            Self::Online(session) => Some(session),
            Self::Offline(offline, _) => Some(offline),
            Self::Replay(_) => None,
        }
    }

    pub fn state(&self) -> Option<&ScriptState> {
        if let Self::Replay(it) = self { Some(it.playback.state()) } else { self.client()?.state() }
    }

    pub fn setup(&self) -> Option<&Setup> {
        if let Self::Replay(it) = self { Some(it.replay.setup()) } else { self.client()?.setup() }
    }

    pub fn moment(&self) -> Moment {
        match self {
            Self::Replay(it) => Moment::new(it.playback.tick(), it.fraction as f32),
            _ => self.client().map_or(Moment::new(Tick::ZERO, 0.0), Moment::of),
        }
    }
}
