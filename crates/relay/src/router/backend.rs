//! Leads a backend's requests to the rooms that they are about.

use tickloom_protocol::ServerCommandError;

use super::{Action, Router};
use crate::room_report::Reporter;
use crate::server_command::{Order, ServerCommand};
use crate::shard::ToShard;

impl Router {
    pub(crate) fn handle_server_command(&mut self, command: Box<ServerCommand>) {
        // A room whose match is over can still answer a request that comes again.
        match self.directory.current(&command.room).or(self.directory.latest(&command.room)) {
            Some(room) => {
                if matches!(command.order, Order::End) {
                    self.directory.forbid_rematch(room);
                }
                let shard = self.directory.get(room).shard;
                self.actions.push(Action::Send(shard, ToShard::ServerCommand(room, command)));
            }
            None if self.directory.has_finished(&command.room) => {
                (command.reply)(Err(ServerCommandError::Over))
            }
            None => (command.reply)(Err(ServerCommandError::NoSuchRoom)),
        }
    }

    pub(crate) fn list_rooms(&mut self, reporter: &Reporter) {
        self.broadcast(|| ToShard::ListRooms(reporter.clone()));
    }
}
