//! Gathers each side's state after a lost or split vote, for a desync report.

use std::time::Duration;

use crate::log::StateHash;
use crate::wire::RollbackRecord;
use crate::{ConnectionId, Side, Tick};

/// A client that keeps desyncing tells nothing new after its first few reports.
const MAX_REPORTS: u32 = 3;
/// How long the sides have to send their states.
const PATIENCE: Duration = Duration::from_secs(30);

#[derive(Debug, Default)]
pub(in crate::room) struct Evidence {
    open: Option<Collection>,
    opened: u32,
}

#[derive(Debug)]
struct Collection {
    vote: Tick,
    deadline: Duration,
    /// Each with the connection that its state is awaited from.
    sides: Vec<(Side, Option<ConnectionId>)>,
}

impl Evidence {
    /// Whether another report can be begun now. They are made one at a time.
    pub(in crate::room) fn is_wanted(&self) -> bool {
        self.open.is_none() && self.opened < MAX_REPORTS
    }

    /// Begins a report. Each side comes with the connection that has been asked for its state.
    pub(in crate::room) fn begin(
        &mut self,
        now: Duration,
        vote: Tick,
        sides: Vec<(Side, Option<ConnectionId>)>,
    ) {
        self.opened += 1;
        self.open = Some(Collection { vote, deadline: now + PATIENCE, sides });
    }

    /// Takes an upload. A state that is not the one that its sender voted for is left out.
    pub(in crate::room) fn receive(
        &mut self,
        from: ConnectionId,
        vote: Tick,
        state: Option<&[u8]>,
        rollbacks: &[u8],
    ) {
        let Some(open) = self.open.as_mut().filter(|open| open.vote == vote) else { return };
        for (side, awaited) in &mut open.sides {
            if awaited.take_if(|id| *id == from).is_some() {
                let genuine = state.filter(|state| StateHash::of(state) == side.ballot.hash);
                side.state = genuine.map(<[u8]>::to_vec);
                if rollbacks.len() <= RollbackRecord::MAX_BYTES {
                    side.rollbacks = rollbacks.to_vec();
                }
            }
        }
    }

    /// The vote and the sides of a report for which nothing more will come.
    pub(in crate::room) fn poll(
        &mut self,
        now: Duration,
        is_open: impl Fn(ConnectionId) -> bool,
    ) -> Option<(Tick, Vec<Side>)> {
        let Collection { vote, sides, .. } = self.open.take_if(|open| {
            let mut awaited = open.sides.iter().filter_map(|(_, awaited)| *awaited);
            now >= open.deadline || !awaited.any(&is_open)
        })?;
        Some((vote, sides.into_iter().map(|(side, _)| side).collect()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::PlayerSet;
    use crate::wire::{Ballot, Device};

    #[test]
    fn rollbacks_are_kept_unless_they_are_too_large() {
        let kept = |state: Option<&[u8]>, size: usize| {
            let (id, tick, mut evidence) = (ConnectionId(1), Tick::new(30), Evidence::default());
            let side = Side {
                players: PlayerSet::EMPTY,
                device: Device::default(),
                ballot: Ballot { tick, hash: StateHash::of(b"cast"), outcome: None },
                upheld: false,
                state: None,
                rollbacks: Vec::new(),
            };
            evidence.begin(Duration::ZERO, tick, vec![(side, Some(id))]);
            evidence.receive(id, tick, state, &vec![0; size]);
            evidence.poll(Duration::ZERO, |_| true).unwrap().1[0].rollbacks.len()
        };
        let most = RollbackRecord::MAX_BYTES;
        assert_eq!([kept(Some(b"cast"), most), kept(None, most)], [most, most]);
        assert_eq!(kept(Some(b"cast"), most + 1), 0);
    }
}
