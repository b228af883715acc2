//! Gathers each side's state after a lost or split vote, and makes the desync report.

use std::time::Duration;

use super::member::MemberId;
use super::peer::Part;
use super::{Output, Room};
use crate::log::StateHash;
use crate::wire::{Ballot, Wanted};
use crate::{ConnectionId, DesyncReport, PlayerSet, Replay, Side, Tick};

/// A client that keeps desyncing tells nothing new after its first few reports.
const MAX_REPORTS: u32 = 3;
/// How long the sides have to send their states.
const PATIENCE: Duration = Duration::from_secs(30);

#[derive(Debug, Default)]
pub(super) struct Inquiries {
    open: Option<Inquiry>,
    opened: u32,
}

#[derive(Debug)]
struct Inquiry {
    vote: Tick,
    deadline: Duration,
    /// Each with the connection that its state is awaited from.
    sides: Vec<(Side, Option<ConnectionId>)>,
}

impl Room {
    /// Starts a report on `ballots`, unless one is being made. `agreed` is what the verdict upheld.
    pub(super) fn open_inquiry(
        &mut self,
        vote: Tick,
        ballots: &[(MemberId, Ballot)],
        ruling: Option<&Ballot>,
        agreed: Option<&Ballot>,
    ) {
        if self.inquiries.open.is_some() || self.inquiries.opened == MAX_REPORTS {
            return;
        }
        self.inquiries.opened += 1;

        let mut witnesses: Vec<(MemberId, &Ballot)> = Vec::new();
        let cast = ballots.iter().map(|(id, ballot)| (*id, ballot));
        for (id, ballot) in cast.chain(self.late_witness(vote, ballots).zip(agreed)) {
            if witnesses.iter().all(|(_, seen)| *seen != ballot) {
                witnesses.push((id, ballot));
            }
        }
        let side = |players, device: &_, ballot: &Ballot| Side {
            players,
            device: Clone::clone(device),
            ballot: ballot.clone(),
            upheld: Some(ballot) == agreed,
            state: None,
        };
        let players = witnesses.into_iter().map(|(id, ballot)| {
            (side(self.members[&id].seats, &self.members[&id].device, ballot), self.peer_of(id))
        });
        let referee =
            self.peers.iter().enumerate().rev().find_map(|(index, peer)| match &peer.part {
                Part::Referee(device) => {
                    Some((side(PlayerSet::EMPTY, device, ruling?), Some(index)))
                }
                _ => None,
            });
        let mut sides: Vec<_> = players.chain(referee).collect();
        sides.sort_by_key(|(side, _)| !side.upheld);

        let max_bytes =
            self.quotas.snapshot_bytes.min(self.quotas.report_bytes / sides.len().max(1));
        let ask = |(side, peer): (Side, Option<usize>)| {
            let peer = peer.map(|index| &mut self.peers[index]).map(|peer| {
                peer.ask_for_state(Wanted::Evidence { vote }, max_bytes);
                peer.id
            });
            (side, peer)
        };
        let sides = sides.into_iter().map(ask).collect();
        self.inquiries.open = Some(Inquiry { vote, deadline: self.now + PATIENCE, sides });
    }

    /// Someone who was with the winners of a vote whose ballots are gone.
    fn late_witness(&self, vote: Tick, ballots: &[(MemberId, Ballot)]) -> Option<MemberId> {
        let won = self.holders().filter(|(id, member)| {
            let is_among_ballots = ballots.iter().any(|(caster, _)| caster == id);
            member.record.voted >= vote && member.record.lost < Some(vote) && !is_among_ballots
        });
        won.map(|(id, _)| id).find(|&id| self.peer_of(id).is_some())
    }

    pub(super) fn take_evidence(&mut self, from: ConnectionId, vote: Tick, state: Option<&[u8]>) {
        let Some(inquiry) = self.inquiries.open.as_mut().filter(|it| it.vote == vote) else {
            return;
        };
        for (side, awaited) in &mut inquiry.sides {
            if awaited.take_if(|id| *id == from).is_some() {
                let genuine = state.filter(|state| StateHash::of(state) == side.ballot.hash);
                side.state = genuine.map(<[u8]>::to_vec);
            }
        }
        self.watch_inquiry();
    }

    pub(super) fn watch_inquiry(&mut self) {
        let Some(inquiry) = &self.inquiries.open else { return };
        let is_open = |id| self.peers.iter().any(|peer| peer.id == id && peer.is_open());
        let is_awaiting = inquiry.sides.iter().any(|(_, awaited)| awaited.is_some_and(is_open));
        if !is_awaiting || self.now >= inquiry.deadline {
            self.finish_inquiry();
        }
    }

    pub(super) fn finish_inquiry(&mut self) {
        let Some(Inquiry { vote, sides, .. }) = self.inquiries.open.take() else { return };
        self.log_seal();
        if let Ok(replay) = Replay::from_log(self.header.clone(), self.log.bytes().to_vec()) {
            let sides = sides.into_iter().map(|(side, _)| side).collect();
            let report = DesyncReport { room: self.name.clone(), vote, replay, sides };
            self.pending.push_back(Output::Report(Box::new(report)));
        }
    }
}
