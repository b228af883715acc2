//! What the vote asks of its room.

use crate::log::{Basis, Verdict};
use crate::room::roster::MemberId;
use crate::wire::Ballot;
use crate::{PlayerSet, Presence, Tick};

/// One thing for the room to do. They come in the order in which to do them.
#[derive(Debug, PartialEq, Eq)]
pub(in crate::room) enum Effect {
    /// Log this.
    Verdict { tick: Tick, verdict: Verdict },
    /// Log that these seats are defeated, as of the agreed state at `tick`.
    Defeat { tick: Tick, seats: PlayerSet },
    /// A member's ballot differed from the agreed state at `tick`.
    Dissent { member: MemberId, tick: Tick },
    /// A member is with the winners again.
    Healed,
    /// Ballots differ: gather the states behind them.
    Desync(Desync),
    /// Ask a member to run the span up to `vote` again.
    Rerun { member: MemberId, vote: Tick },
    /// Bring a referee, unless one is there.
    CallReferee,
    /// Send the referees away, since they do not answer.
    DismissReferees,
    /// What a member has reported must be stored before the report is acknowledged.
    Store(MemberId),
    /// Take a member's seats away. The vote has forgotten it already.
    Remove { member: MemberId, presence: Presence },
    /// The final state is agreed. `reporters` are the members who cast it.
    Closed { ballot: Ballot, basis: Basis, reporters: Vec<MemberId> },
    /// A split cannot be settled, so the match cannot go on.
    Disputed,
}

/// The ballots of a vote in which they differed.
#[derive(Debug, PartialEq, Eq)]
pub(in crate::room) struct Desync {
    pub(in crate::room) vote: Tick,
    pub(in crate::room) ballots: Vec<(MemberId, Ballot)>,
    /// The referee's ballot.
    pub(in crate::room) ruling: Option<Ballot>,
    /// What the verdict upheld.
    pub(in crate::room) agreed: Option<Ballot>,
}
