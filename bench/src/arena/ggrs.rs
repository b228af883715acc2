//! A `ggrs` session.

use std::marker::PhantomData;
use std::time::Duration;

use ggrs::{Config, DesyncDetection, GgrsEvent, GgrsRequest, InputPredictor, Message};
use ggrs::{NonBlockingSocket, P2PSession, PlayerType, SessionBuilder, SessionState};

use super::peer::{Saving, Session, Simulation, Terms};
use super::{HASH_INTERVAL, Port};
use crate::Result;
use crate::worlds::{Input, World};

pub struct Ggrs<W: World> {
    session: P2PSession<Types<W::Input>>,
    player: usize,
}

struct Types<I>(PhantomData<I>);

impl<I: Input> Config for Types<I> {
    type Input = I;
    type InputPredictor = Self;
    /// The snapshots stay in the simulation's own buffers.
    type State = ();
    type Address = usize;
}

impl<I: Input> InputPredictor<I> for Types<I> {
    fn predict(previous: I) -> I {
        previous.idle()
    }
}

/// Encodes as the crate's own socket does, but into a buffer that is reused.
struct Socket(Port, Vec<u8>);

impl NonBlockingSocket<usize> for Socket {
    fn send_to(&mut self, message: &Message, to: &usize) {
        let Self(port, buffer) = self;
        buffer.clear();
        bincode::serialize_into(&mut *buffer, message).expect("a message can be encoded");
        port.outbox().push(*to, Duration::ZERO, buffer);
    }

    fn receive_all_messages(&mut self) -> Vec<(usize, Message)> {
        let mut messages = Vec::new();
        self.0.inbox().drain(|from, _, datagram| {
            messages.extend(bincode::deserialize(datagram).map(|message| (from, message)));
        });
        messages
    }
}

impl<W: World> Session<W> for Ggrs<W> {
    fn open(terms: Terms, port: Port) -> Result<Self> {
        let mut builder = SessionBuilder::new()
            .with_num_players(terms.players)?
            .with_fps(terms.tick_rate)?
            .with_max_prediction_window(terms.window)
            .with_sparse_saving_mode(terms.saving == Saving::Sparse)
            .with_desync_detection_mode(DesyncDetection::On { interval: HASH_INTERVAL });
        for seat in 0..terms.players {
            let kind =
                if seat == terms.player { PlayerType::Local } else { PlayerType::Remote(seat) };
            builder = builder.add_player(kind, seat)?;
        }
        let session = builder.start_p2p_session(Socket(port, Vec::new()))?;
        Ok(Self { session, player: terms.player })
    }

    fn greet(&mut self) -> bool {
        self.session.poll_remote_clients();
        self.session.current_state() == SessionState::Running
    }

    fn advance(&mut self, input: W::Input, simulation: &mut Simulation<W>) -> Result<()> {
        self.session.add_local_input(self.player, input)?;
        for request in self.session.advance_frame()? {
            match request {
                GgrsRequest::SaveGameState { cell, frame } => {
                    cell.save(frame, Some(()), simulation.save());
                }
                GgrsRequest::LoadGameState { frame, .. } => simulation.load(frame as u32),
                GgrsRequest::AdvanceFrame { inputs } => {
                    simulation.step(inputs.iter().map(|(input, _)| input));
                }
            }
        }
        self.session.events().try_for_each(|event| match event {
            GgrsEvent::DesyncDetected { .. } => Err("ggrs reports a desync".into()),
            GgrsEvent::Disconnected { .. } => Err("ggrs drops a player".into()),
            _ => Ok(()),
        })
    }

    fn confirmed(&self) -> u32 {
        (self.session.confirmed_frame() + 1) as u32
    }
}
