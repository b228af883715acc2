//! The half of a client that its transport drives.

use std::time::Duration;

use tickloom_protocol::link::Urgency;
use tickloom_protocol::wire::{Phase, Request};

use super::{Action, Client, Failure, Status};
use crate::{Game, Presence};

/// For transports. A game that uses `tickloom-net` or [`Offline`](crate::Offline) calls none of these.
///
/// Once a frame: hand over what has arrived, [`update`](Self::update), and [`poll`](Self::poll)
/// until there is nothing left. All times are on one clock.
impl<G: Game> Client<G> {
    /// A connection has been made, as [`Action::Connect`] asked.
    pub fn handle_connected(&mut self, now: Duration) {
        let resume = self.play.as_ref().map(|play| play.offset).filter(|_| self.has_started());
        let hello = &mut self.connection.hello;
        hello.resume = resume;
        hello.download = self.download.mark();
        if resume.is_some() {
            hello.proposal = None;
        }
        self.connection.open(now);
        self.clock.handle_new_connection();
        self.uploads.handle_new_connection(now);
        self.traffic.connections += 1;
    }

    /// The connection is lost. The client will ask for another if it still needs one.
    pub fn handle_disconnected(&mut self, _now: Duration) {
        // Once the client's part is over, only a quit or a rematch is worth a new connection.
        let is_needed = self.status == Status::Removed(Presence::Quit) || self.stays_after_end();
        if self.status.is_over() && !is_needed {
            self.connection.close();
        }
        self.connection.restart();
    }

    /// No connection can be made, and the transport has given up.
    pub fn handle_transport_failure(&mut self, cause: impl Into<String>) {
        self.fail(Failure::Transport(cause.into()));
        self.connection.close();
    }

    /// A datagram arrived at `arrival`. One that is malformed is dropped and counted.
    #[inline]
    pub fn handle_datagram(&mut self, arrival: Duration, datagram: &[u8]) {
        self.traffic.packets_down += 1;
        self.traffic.bytes_down += datagram.len() as u64;
        let Ok(received) = self.connection.handle_datagram(arrival, datagram) else {
            return self.traffic.malformed += 1;
        };
        if let Some(sample) = received.round_trip {
            self.clock.handle_round_trip(arrival, sample);
        }
        if let Some(reading) = received.clock {
            self.clock.handle_reading(arrival, reading);
        }
    }

    /// The next thing for the transport to do.
    #[inline]
    pub fn poll(&mut self, now: Duration) -> Option<Action<'_>> {
        if self.connection.is_dead(now) {
            self.handle_disconnected(now);
        }
        if let Some(prepared) = self.poll_direct(now) {
            return Some(self.direct_action(prepared));
        }
        let may_promise = self.has_started() && !self.status.is_over();
        if let Some(link) =
            self.connection.room_link().filter(|link| may_promise && link.due_at() <= now)
        {
            // A relay of the first release keeps only the part of a promise that is near its clock.
            let is_awaited = matches!(self.clock.phase(), Some(Phase::Waiting { players })
                if !players.intersection(self.players).is_empty());
            self.outbox.promise(self.pacing.promise, is_awaited, link);
        }
        let action = self.connection.poll(now);
        if let Some(Action::Send(datagram)) = action {
            self.traffic.packets_up += 1;
            self.traffic.bytes_up += datagram.len() as u64;
        }
        action
    }

    /// Whether the client has said and heard its last word, and can be dropped with nothing lost.
    pub fn is_settled(&self) -> bool {
        self.status.is_over() && self.connection.is_closed()
    }

    /// Tells the relay that this client's part is over, after its last commands.
    pub(super) fn say_goodbye(&mut self) {
        let Some(link) = self.connection.room_link().filter(|_| !self.goodbye_sent) else { return };
        let quits =
            (self.status != Status::Ended || self.room.is_leaving) && !self.players.is_empty();
        if quits {
            // A reported end counts after the player has gone, so it must go out before the quit.
            if let Some(play) = &mut self.play {
                play.agreement.cast(link, play.timeline.last_tick());
            }
            self.outbox.date::<G>(self.pacing.promise + 1, None);
            self.outbox.send(link);
        }
        link.send(if quits { &Request::Quit } else { &Request::Done }, Urgency::Urgent);
        self.goodbye_sent = true;
    }
}
