//! Direct links, on which players tell each other their commands ahead of the log.
//!
//! A command still goes to the room, whose log decides. What comes directly is only a guess at the
//! log, so a link can come and go at any time, and a lie costs no more than a rollback.

mod guesses;
mod link;

use std::collections::VecDeque;
use std::time::Duration;

pub(super) use guesses::{Guesses, Numbered};
pub(super) use link::DirectLink;
use tickloom_protocol::codec::{Framed, WireError};
use tickloom_protocol::link::Urgency;
use tickloom_protocol::wire::{DirectPart, Request};

use super::{Action, Client, SubmitError};
use crate::{Game, Mode, PlayerId, PlayerSet, limits};

/// The most signals that wait for the transport.
const MAX_SIGNALS: usize = 16;
/// A datagram takes no further command once it is this big. The rest follow when these are
/// acknowledged, or come through the relay.
const FULL_DATAGRAM: usize = 400;

/// What a client's direct links have in common.
#[derive(Debug, Default)]
pub(super) struct Direct {
    is_allowed: bool,
    signals: VecDeque<(PlayerId, Vec<u8>)>,
    /// The datagram or signal that the transport has been handed.
    buffer: Vec<u8>,
    /// For the fault campaign: it tells other players what it does not tell the room.
    pub(super) lie: Option<fn(&mut DirectPart<'_>)>,
}

/// For transports that offer direct links. A game calls `tickloom_net::Session::allow_direct_links`.
///
/// The transport finds a way to each of the [`direct_peers`](Self::direct_peers), and may exchange
/// [signals](Self::signal) to do so. It then carries each [`Action::SendDirect`] to that player's
/// [`handle_direct`](Self::handle_direct). It must make sure whose datagrams it hands over.
impl<G: Game> Client<G> {
    /// Allows direct links to the other players who allow them too, or ends them. They show this
    /// machine's address to those players. Only rooms of up to four machines under rollback have any.
    pub fn set_direct(&mut self, is_allowed: bool) {
        self.direct.is_allowed = is_allowed;
        self.direct.signals.clear();
        self.peers.settle_direct_links(self.now, self.allows_direct());
        self.peers.report_soon();
    }

    pub(super) fn allows_direct(&self) -> bool {
        self.direct.is_allowed && self.rules().is_some_and(|rules| rules.mode == Mode::Rollback)
    }

    /// The first seat of each player to whom a direct link is wanted.
    pub fn direct_peers(&self) -> PlayerSet {
        let linked = self.peers.list.iter().filter(|it| it.direct.is_some() && !self.is_settled());
        linked.filter_map(|peer| peer.seats.first()).collect()
    }

    /// Sends a message through the room to one of the [`direct_peers`](Self::direct_peers), which gets
    /// it as an [`Action::Signal`]. It is lost with either's connection, and beyond 2 a second.
    pub fn signal(&mut self, to: PlayerId, message: &[u8]) -> Result<(), SubmitError> {
        let (size, limit) = (message.len(), limits::SIGNAL_BYTES);
        if size > limit {
            return Err(SubmitError::TooBig { size, limit });
        } else if !self.direct_peers().contains(to) {
            return Err(SubmitError::NotAllowed("both players must allow a direct link"));
        }
        let link = self.connection.room_link().ok_or(SubmitError::NotConnected)?;
        if link.live_backlog() > limits::QUEUED_COMMAND_BYTES {
            return Err(SubmitError::QueueFull);
        }
        link.send(&Request::Signal { to, bytes: message }, Urgency::Urgent);
        Ok(())
    }

    pub(super) fn handle_signal(&mut self, from: PlayerId, message: &[u8]) {
        if self.direct_peers().contains(from) && self.direct.signals.len() < MAX_SIGNALS {
            self.direct.signals.push_back((from, message.to_vec()));
        }
    }

    /// A datagram arrived at `arrival` from the player whose first seat is `from`. One that is
    /// malformed is dropped, and held against that player like a false guess.
    pub fn handle_direct(&mut self, arrival: Duration, from: PlayerId, datagram: &[u8]) {
        if self.read_direct(arrival, from, datagram).is_err() {
            self.strike(arrival, from.into());
        }
    }

    fn read_direct(
        &mut self,
        now: Duration,
        from: PlayerId,
        datagram: &[u8],
    ) -> Result<(), WireError> {
        let (own_round, parts) = (self.round(), &mut &*datagram);
        let peer = self.peers.list.iter_mut().find(|peer| peer.seats.first() == Some(from));
        let Some((seats, Some(link))) = peer.map(|peer| (peer.seats, &mut peer.direct)) else {
            return Ok(());
        };
        let is_small = datagram.len() <= limits::DATAGRAM_BYTES;
        let Some(DirectPart::Head { round, sent_at }) =
            DirectPart::take_frame(parts)?.filter(|_| is_small)
        else {
            return Err(WireError::Missing("the head of a direct datagram"));
        };
        if !link.hear(now, sent_at) {
            return Ok(());
        }
        let is_playing = round == own_round && !self.status.is_over();
        let mut play = self.play.as_mut().filter(|play| is_playing && play.offset > 0);
        while let Some(part) = DirectPart::take_frame(parts)? {
            match (part, &mut play) {
                (DirectPart::Head { .. }, _) => {
                    return Err(WireError::Invalid("the number of heads"));
                }
                (DirectPart::Echo { sent_at, held }, _) => link.handle_echo(now, sent_at, held),
                (DirectPart::Command { player, .. } | DirectPart::Promise { player, .. }, _)
                    if !seats.contains(player) =>
                {
                    return Err(WireError::Invalid("the seat of a direct command"));
                }
                (_, None) => {}
                (DirectPart::Ack { player, count }, _) => link.acknowledged[player.index()] = count,
                (DirectPart::Command { tick, player, number, bytes }, Some(play)) => {
                    self.traffic.commands_guessed +=
                        u64::from(play.guess((tick, player, number, bytes)));
                }
                (DirectPart::Promise { tick, player, count }, Some(play)) => {
                    play.guesses.handle_promise(player, count, tick);
                }
            }
        }
        Ok(())
    }

    /// Holds the guesses that have just proved false against those who made them.
    #[inline]
    pub(super) fn judge_guesses(&mut self) {
        let Some(play) = self.play.as_mut().filter(|play| !play.guesses.refuted.is_empty()) else {
            return;
        };
        let refuted = std::mem::take(&mut play.guesses.refuted);
        self.strike(self.now, refuted);
    }

    fn strike(&mut self, now: Duration, seats: PlayerSet) {
        for peer in self.peers.list.iter_mut().filter(|it| !it.seats.intersection(seats).is_empty())
        {
            self.traffic.false_guesses += 1;
            peer.direct.iter_mut().for_each(|link| link.strike(now));
        }
    }

    /// Prepares the next thing for the transport to do about direct links, for [`direct_action`].
    /// Returns whom it is about, and whether it is a signal.
    ///
    /// [`direct_action`]: Self::direct_action
    #[inline]
    pub(super) fn poll_direct(&mut self, now: Duration) -> Option<(PlayerId, bool)> {
        if !self.direct.is_allowed || self.connection.is_closed() {
            return None;
        } else if let Some((from, message)) = self.direct.signals.pop_front() {
            self.direct.buffer = message;
            return Some((from, true));
        }
        (0..self.peers.list.len()).find_map(|index| Some((self.write_direct(now, index)?, false)))
    }

    pub(super) fn direct_action(&self, (peer, is_signal): (PlayerId, bool)) -> Action<'_> {
        match is_signal {
            true => Action::Signal { from: peer, message: &self.direct.buffer },
            false => Action::SendDirect { to: peer, datagram: &self.direct.buffer },
        }
    }

    /// Writes a datagram for one peer if that is due, and returns the peer's first seat.
    fn write_direct(&mut self, now: Duration, index: usize) -> Option<PlayerId> {
        let (round, is_over) = (self.round(), self.status.is_over());
        let (peer, Direct { buffer, lie, .. }) = (&mut self.peers.list[index], &mut self.direct);
        let link = peer.direct.as_mut()?;
        if self.connection.link().is_some_and(|link| link.path().is_overloaded()) {
            link.give_way(now);
        }
        // Whoever is not heard gets no commands, since the link may be anybody's or nobody's.
        let play = self.play.as_ref().filter(|play| play.offset > 0 && !is_over && link.is_up(now));
        let is_new = |player: PlayerId, number| number >= link.acknowledged[player.index()];
        let is_eager = |play: &&super::Play<G>| {
            play.header().prediction_cap().is_some()
                || self.outbox.unlogged().any(|(_, player, number, _)| is_new(player, number))
        };
        let period = play.filter(is_eager).map(|play| play.header().rate().period());
        if !link.is_due(now, play.map(|_| self.outbox.dated_count()), period) {
            return None;
        }

        buffer.clear();
        link.write_head(now, round, self.outbox.dated_count(), buffer);
        let Some(play) = play else { return peer.seats.first() };
        let mut put = |mut part: DirectPart<'_>| {
            lie.iter().for_each(|lie| lie(&mut part));
            part.put_frame(buffer);
            buffer.len() < FULL_DATAGRAM
        };
        let tick = self.outbox.commit(self.pacing.promise);
        let acks = peer
            .seats
            .iter()
            .map(|player| DirectPart::Ack { player, count: play.guesses.count_of(player) });
        let commands = self.outbox.unlogged().filter(|it| it.2 >= link.acknowledged[it.1.index()]);
        let commands =
            commands.take_while(|(.., bytes)| bytes.len() <= limits::DIRECT_COMMAND_BYTES).map(
                |(tick, player, number, bytes)| DirectPart::Command { tick, player, number, bytes },
            );
        let promises =
            self.outbox.counts().map(|(player, count)| DirectPart::Promise { tick, player, count });
        acks.chain(commands).chain(promises).all(&mut put);
        peer.seats.first()
    }
}
