//! A dishonest player: a real client whose ballots pass through other hands on their way out.

use std::time::Duration;

use tickloom_protocol::pieces::{PIECE_BYTES, Packer};
use tickloom_protocol::wire::{Ballot, Request, Upload, Wanted};

use super::direct_lies::mislead_peers;
use super::faults::pick;
use crate::{Client, Game, Outcome, PlayerSet, Rng, Tampering, Tick};

/// How often a cheat does what it does by itself, and not in answer to a ballot.
const GAP: Duration = Duration::from_millis(250);
/// How many of its old ballots a cheat keeps: the first, and the latest.
const KEPT_BALLOTS: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Trick {
    /// It runs a modified game.
    Modify,
    /// This share of its ballots have a false hash. Such liars agree with each other.
    Lie(f32),
    /// It says that it has won, in the present vote or an old one. Then it votes no more, or goes on.
    ClaimVictory {
        is_old: bool,
        goes_on: bool,
    },
    /// It says that everyone is defeated but itself.
    ClaimDefeats,
    Withhold,
    /// It withholds, and keeps sending old ballots, true and false.
    Replay,
    /// It withholds, and keeps coming back as a new process, which sends an old ballot.
    Reconnect,
    /// It sends all the commands, pauses, chat and requests for states that it can.
    Flood,
    /// Asked for the agreed state, it trickles a false one of this many pieces.
    DonateJunk(u8),
    /// It tells the other players this kind of lie on direct links, and makes up its telemetry.
    MisleadPeers(usize),
    /// It quits, or pulls the plug, as soon as it sees that it is losing or time is running out.
    LeaveBeforeLosing {
        says_so: bool,
    },
}

impl Trick {
    pub(super) fn any(rng: &mut Rng) -> Self {
        match rng.below(12) {
            0 => Self::Modify,
            1 | 2 => Self::Lie(pick(rng, [0.05, 0.5, 1.0])),
            3 | 4 => Self::ClaimVictory { is_old: rng.chance(0.5), goes_on: rng.chance(0.5) },
            5 => Self::ClaimDefeats,
            6 => Self::Withhold,
            7 => Self::Replay,
            8 => Self::Reconnect,
            9 => Self::Flood,
            10 => Self::DonateJunk(pick(rng, [1, 8, 40])),
            _ => Self::LeaveBeforeLosing { says_so: rng.chance(0.7) },
        }
    }

    /// Whether it casts ballots that are false.
    pub(super) fn lies(self) -> bool {
        use Trick::*;
        matches!(self, Modify | Lie(_) | ClaimVictory { .. } | ClaimDefeats | Replay)
    }

    pub(super) fn withholds(self) -> bool {
        matches!(self, Self::Withhold | Self::Replay | Self::Reconnect)
    }

    /// How long a match must go on for the room to have acted on it.
    pub(super) fn time_to_catch(self) -> Duration {
        Duration::from_secs(match self {
            Self::Reconnect => 170,
            Self::Withhold | Self::Replay => 100,
            Self::Flood => 45,
            _ => 0,
        })
    }
}

/// What a cheat wants done to its machine.
#[derive(Clone, Copy, Debug)]
pub(super) enum Move {
    Restart,
    SwitchOff,
    /// Give commands until the queue is full.
    FillQueue,
}

pub(super) struct Cheat {
    trick: Trick,
    from: Duration,
    acts_at: Duration,
    old_ballots: Vec<(Ballot, PlayerSet)>,
    has_struck: bool,
    /// The false state that it is uploading, and on which of its connections.
    junk: Option<(Packer, u64)>,
    /// It has said that the match is over, and so owes no ballot.
    pub(super) has_reported_end: bool,
    pub(super) restarts: u32,
}

impl Cheat {
    pub(super) fn new(trick: Trick, from: Duration) -> Self {
        Self {
            trick,
            from,
            acts_at: from,
            old_ballots: Vec::new(),
            has_struck: false,
            junk: None,
            has_reported_end: false,
            restarts: 0,
        }
    }

    /// Acts after one of its client's updates.
    pub(super) fn act<G: Game>(
        &mut self,
        now: Duration,
        client: &mut Client<G>,
        rng: &mut Rng,
    ) -> Option<Move> {
        for request in client.take_diverted_votes() {
            match request {
                Request::Vote { ballot, defeated } => {
                    self.vote(now, (ballot, defeated), client, rng)
                }
                other => client.send_raw(&other),
            }
        }
        if now < self.acts_at || client.status().is_over() || !client.is_connected() {
            return None;
        }
        self.acts_at = now + GAP;
        match self.trick {
            Trick::Modify if client.state().is_some() && !self.has_struck => {
                self.has_struck = true;
                client.corrupt(Tampering::Always);
            }
            Trick::Replay => self.replay(client, rng, 0.2),
            Trick::Reconnect if rng.chance(0.1) => {
                self.restarts += 1;
                return Some(Move::Restart);
            }
            Trick::Reconnect => self.replay(client, rng, 0.0),
            Trick::Flood => {
                let chat = Request::Chat { team_only: false, bytes: b"spam" };
                let state = Request::Snapshot { at_least: client.confirmed_tick() };
                [Request::Pause, Request::Resume, chat, state]
                    .iter()
                    .for_each(|it| client.send_raw(it));
                return Some(Move::FillQueue);
            }
            Trick::MisleadPeers(lie) => mislead_peers(client, lie, rng),
            Trick::DonateJunk(pieces) => self.donate_junk(pieces, client, rng),
            Trick::LeaveBeforeLosing { says_so } if is_about_to_lose(client) => {
                if !says_so {
                    return Some(Move::SwitchOff);
                }
                client.quit();
            }
            _ => {}
        }
        None
    }

    fn vote<G: Game>(
        &mut self,
        now: Duration,
        (mut ballot, mut defeated): (Ballot, PlayerSet),
        client: &mut Client<G>,
        rng: &mut Rng,
    ) {
        let me = client.players();
        match self.trick {
            _ if now < self.from => {
                if self.old_ballots.len() == KEPT_BALLOTS {
                    self.old_ballots.remove(KEPT_BALLOTS / 2);
                }
                self.old_ballots.push((ballot.clone(), defeated));
            }
            Trick::Lie(share) if rng.chance(share) => ballot.hash.0 ^= 1,
            Trick::ClaimVictory { goes_on: false, .. } if self.has_struck => return,
            Trick::ClaimVictory { is_old, .. } if !self.has_struck => {
                self.has_struck = true;
                if let Some((first, _)) = self.old_ballots.first().filter(|_| is_old) {
                    ballot = first.clone();
                }
                ballot.outcome = Some(Outcome::winners(me.iter()));
            }
            Trick::ClaimDefeats => {
                let seats = client.setup().into_iter().flat_map(|setup| setup.players());
                defeated = seats.collect::<PlayerSet>().difference(me);
            }
            trick if trick.withholds() => return,
            _ => {}
        }
        self.has_reported_end |= ballot.outcome.is_some() || Some(ballot.tick) == last_tick(client);
        client.send_raw(&Request::Vote { ballot, defeated });
    }

    fn donate_junk<G: Game>(&mut self, pieces: u8, client: &mut Client<G>, rng: &mut Rng) {
        let connection = client.stats().connections;
        if client.take_diverted_ask() {
            // It begins with the tick of the true one, so the relay passes it on.
            let mut junk = vec![0; usize::from(pieces) * PIECE_BYTES];
            junk[..4].copy_from_slice(&client.agreed_tick().get().to_le_bytes());
            self.junk = Some((Packer::new(junk), connection));
        }
        let packer = self.junk.as_mut().filter(|(_, on)| *on == connection && rng.chance(0.3));
        if let Some(piece) = packer.and_then(|(packer, _)| packer.pack()) {
            client.upload_raw(&Upload::Piece { wanted: Wanted::Agreed, piece, rollbacks: &[] });
        }
    }

    fn replay<G: Game>(&mut self, client: &mut Client<G>, rng: &mut Rng, false_share: f32) {
        if let Some((mut ballot, defeated)) = rng.choose(&self.old_ballots).cloned() {
            ballot.hash.0 ^= u64::from(rng.chance(false_share));
            client.send_raw(&Request::Vote { ballot, defeated });
        }
    }
}

fn last_tick<G: Game>(client: &Client<G>) -> Option<Tick> {
    client.timeline().map(|timeline| timeline.last_tick())
}

fn is_about_to_lose<G: Game>(client: &Client<G>) -> bool {
    let Some((timeline, me)) = client.timeline().zip(client.player()) else { return false };
    let (outcome, defeated) = timeline.predicted_result();
    let is_late = client.tick() + 10 >= timeline.last_tick();
    is_late || defeated.contains(me) || outcome.is_some_and(|outcome| outcome.rank(me) > 1)
}
