//! A `fortress-rollback` session. It always predicts the last input, so it plays only the fighter.

use std::time::Duration;

use fortress_rollback::network::codec;
use fortress_rollback::{Config, DesyncDetection, FortressEvent, FortressRequest, Message};
use fortress_rollback::{NonBlockingSocket, P2PSession, PlayerHandle, PlayerType};
use fortress_rollback::{SaveMode, SessionBuilder, SessionState};

use super::peer::{Saving, Session, Simulation, Terms};
use super::{HASH_INTERVAL, Port};
use crate::Result;
use crate::worlds::{Controller, Fighter};

pub struct Fortress {
    session: P2PSession<Self>,
    player: PlayerHandle,
}

impl Config for Fortress {
    type Input = Controller;
    /// The snapshots stay in the simulation's own buffers.
    type State = ();
    type Address = usize;
}

/// Encodes and decodes as the crate's own socket does.
struct Socket(Port, [u8; 1024]);

impl NonBlockingSocket<usize> for Socket {
    fn send_to(&mut self, message: &Message, to: &usize) {
        let Self(port, buffer) = self;
        let size = codec::encode_into(message, buffer).expect("a fighter's messages are small");
        port.outbox().push(*to, Duration::ZERO, &buffer[..size]);
    }

    fn receive_all_messages(&mut self) -> Vec<(usize, Message)> {
        let mut messages = Vec::new();
        self.0.inbox().drain(|from, _, datagram| {
            messages.extend(codec::decode_message(datagram).map(|(message, _)| (from, message)));
        });
        messages
    }
}

impl Session<Fighter> for Fortress {
    fn open(terms: Terms, port: Port) -> Result<Self> {
        let mut builder = SessionBuilder::new()
            .with_num_players(terms.players)?
            .with_fps(terms.tick_rate)?
            .with_max_prediction_window(terms.window)
            .with_save_mode(match terms.saving {
                Saving::EveryTick => SaveMode::EveryFrame,
                Saving::Sparse => SaveMode::Sparse,
            })
            .with_desync_detection_mode(DesyncDetection::On { interval: HASH_INTERVAL });
        for seat in 0..terms.players {
            let kind =
                if seat == terms.player { PlayerType::Local } else { PlayerType::Remote(seat) };
            builder = builder.add_player(kind, PlayerHandle::new(seat))?;
        }
        let session = builder.start_p2p_session(Socket(port, [0; 1024]))?;
        Ok(Self { session, player: PlayerHandle::new(terms.player) })
    }

    fn greet(&mut self) -> bool {
        self.session.poll_remote_clients();
        self.session.current_state() == SessionState::Running
    }

    fn advance(&mut self, input: Controller, simulation: &mut Simulation<Fighter>) -> Result<()> {
        self.session.add_local_input(self.player, input)?;
        for request in self.session.advance_frame()? {
            match request {
                FortressRequest::SaveGameState { cell, frame } => {
                    cell.save(frame, Some(()), simulation.save());
                }
                FortressRequest::LoadGameState { frame, .. } => {
                    simulation.load(frame.as_i32() as u32);
                }
                FortressRequest::AdvanceFrame { inputs } => {
                    simulation.step(inputs.iter().map(|(input, _)| input));
                }
            }
        }
        self.session.events().try_for_each(|event| match event {
            FortressEvent::DesyncDetected { .. } => Err("fortress reports a desync".into()),
            FortressEvent::Disconnected { .. } => Err("fortress drops a player".into()),
            _ => Ok(()),
        })
    }

    fn confirmed(&self) -> u32 {
        (self.session.confirmed_frame().as_i32() + 1) as u32
    }
}
