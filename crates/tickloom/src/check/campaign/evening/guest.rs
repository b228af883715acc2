//! One player of an evening: what it does in each phase, and what it remembers for the review.

use std::collections::BTreeMap;
use std::time::Duration;

use tickloom_protocol::Speed;
use tickloom_protocol::wire::{Readiness, Request};

use super::Evening;
use crate::check::LinkProfile;
use crate::check::campaign::Bot;
use crate::check::campaign::faults::{milliseconds, pick};
use crate::{Client, Game, Join, LobbyChange, PlayerId, Rng, SeatKind, Setup, Status, Tick};

/// For how long a player tries things out in a lobby.
const FIDDLING: Duration = Duration::from_secs(2);
/// What a cheat tries to write where it has no right to.
pub(super) const FORGERY: &[u8] = b"forged";

pub(super) struct Guest<'a> {
    evening: &'a Evening,
    index: usize,
    pub(super) link: LinkProfile,
    pub(super) says_ready: bool,
    pub(super) loads: bool,
    pub(super) has_left: bool,
    /// By the number of the match.
    pub(super) memories: BTreeMap<u32, Memory>,
    loaded_at: Option<Duration>,
}

#[derive(Default)]
pub(super) struct Memory {
    lobby_since: Option<Duration>,
    /// It has made changes, which it may agree to before it has seen them.
    pub(super) has_changed_terms: bool,
    pub(super) agreed_to: Vec<Setup>,
    pub(super) has_loaded: bool,
    /// Its seat and its final hash.
    pub(super) end: Option<(PlayerId, (Tick, u64))>,
}

impl<'a> Guest<'a> {
    pub(super) fn new(evening: &'a Evening, index: usize, rng: &mut Rng) -> Self {
        let link = LinkProfile::default()
            .with_round_trip(milliseconds(rng, 0..300))
            .with_jitter(milliseconds(rng, 0..40))
            .with_loss(pick(rng, [0.0, 0.02, 0.1]));
        let (says_ready, loads) = (evening.rules.lobby && rng.chance(0.7), rng.chance(0.5));
        let memories = BTreeMap::new();
        Self { evening, index, link, says_ready, loads, has_left: false, memories, loaded_at: None }
    }

    pub(super) fn account(&self) -> String {
        format!("account of guest {}", self.index)
    }

    pub(super) fn is_cheat(&self) -> bool {
        self.evening.has_cheat && self.index + 1 == self.evening.players
    }

    pub(super) fn join(&self) -> Join {
        let join = Join::player().name(format!("Guest {}", self.index));
        let join = if self.says_ready { join.lobby() } else { join };
        if self.loads { join.loading() } else { join }
    }

    /// Acts after an update. Returns for how long its game is to block, if it has begun to load.
    ///
    /// A client that is cut off, or asks too often, refuses some of this, as it would for a player.
    pub(super) fn act<G: Game>(
        &mut self,
        now: Duration,
        client: &mut Client<G>,
        bot: &mut Bot<'_, G>,
        rng: &mut Rng,
    ) -> Option<Duration> {
        if self.is_cheat() && rng.chance(0.1) {
            client.send_raw(&self.forgery(client, rng));
        }
        match client.status() {
            Status::Lobby { .. } if self.says_ready => self.haggle(now, client, rng),
            Status::Playing if rng.chance(0.05) => {
                let seen = client.state().zip(client.player());
                let command = seen.and_then(|(state, seat)| bot(state, seat, rng));
                command.into_iter().for_each(|command| _ = client.submit(command));
            }
            Status::Playing if rng.chance(0.005) => {
                _ = client.set_speed(pick(rng, [25, 100, 200, 400]))
            }
            Status::Ended => self.stay_or_leave(client, rng),
            _ if rng.chance(0.005) => _ = client.chat(b"hello"),
            _ => {}
        }
        self.load(now, client, rng)
    }

    fn load<G: Game>(
        &mut self,
        now: Duration,
        client: &mut Client<G>,
        rng: &mut Rng,
    ) -> Option<Duration> {
        if !client.is_loading() || self.is_cheat() {
            self.loaded_at = None;
        } else if self.loaded_at.is_none() {
            let time = milliseconds(rng, 0..4_000);
            self.loaded_at = Some(now + time);
            _ = client.set_loaded(10);
            return Some(time);
        } else if self.loaded_at.take_if(|at| now >= *at).is_some() {
            _ = client.set_loaded(100);
            self.memories.entry(client.round()).or_default().has_loaded = true;
        }
        None
    }

    fn haggle<G: Game>(&mut self, now: Duration, client: &mut Client<G>, rng: &mut Rng) {
        let Some(setup) = client.setup().filter(|_| rng.chance(0.1)).cloned() else { return };
        let memory = self.memories.entry(client.round()).or_default();
        let is_fiddling = now < *memory.lobby_since.get_or_insert(now) + FIDDLING;
        let original = &self.evening.setup;
        if client.setup_problem().is_some() || (is_fiddling && rng.chance(0.2)) {
            let change = any_change(original, client, rng);
            memory.has_changed_terms |= client.change_lobby(change).is_ok();
        } else if client.set_ready(true).is_ok() && memory.agreed_to.last() != Some(&setup) {
            memory.agreed_to.push(setup);
        }
    }

    fn stay_or_leave<G: Game>(&mut self, client: &mut Client<G>, rng: &mut Rng) {
        self.memories.entry(client.round()).or_default().end =
            client.player().zip(client.final_hash());
        if !rng.chance(0.03) {
            return;
        }
        _ = client.chat(b"gg");
        if client.round() + 1 < self.evening.matches {
            _ = client.rematch();
        } else {
            client.quit();
            self.has_left = true;
        }
    }

    /// A request that is only for the owner, for another's seat, or for another moment.
    fn forgery<G: Game>(&self, client: &Client<G>, rng: &mut Rng) -> Request<'static> {
        let seat = PlayerId::new(rng.below(self.evening.setup.player_count() as u32 + 1) as u8);
        let change = match rng.below(7) {
            0 => return Request::Speed { speed: Speed::MIN },
            1 if *client.status() == Status::Loading => {
                let revision = u32::MAX - rng.below(2);
                let readiness =
                    Readiness { revision, is_ready: true, loaded: 255, wants_rematch: false };
                return Request::Readiness { readiness };
            }
            2 => LobbyChange::Remove { seat },
            3 => LobbyChange::Owner { seat },
            4 => LobbyChange::Kind { seat, kind: SeatKind::Closed },
            5 if *client.status() == Status::Playing => {
                LobbyChange::Loadout { seat, loadout: FORGERY.into() }
            }
            _ => LobbyChange::Options { options: FORGERY.into() },
        };
        Request::ChangeLobby { change }
    }
}

/// A change to a team, a loadout or a seat. While the game refuses the setup, it is one that leads
/// back to the `original`.
fn any_change<G: Game>(original: &Setup, client: &Client<G>, rng: &mut Rng) -> LobbyChange {
    let own = client.player().unwrap_or_default();
    let other = PlayerId::new(rng.below(original.player_count() as u32) as u8);
    let mends = client.setup_problem().is_some();
    let model = &original.seats()[if mends { own } else { other }.index()];
    match (rng.below(3), original.seats()[other.index()].kind()) {
        (0, _) => LobbyChange::Team { seat: own, team: model.team() },
        (1, SeatKind::Required) if !mends => LobbyChange::Move { from: own, to: other },
        (1, SeatKind::DropIn) => {
            let kind = if mends {
                SeatKind::DropIn
            } else {
                pick(rng, [SeatKind::Closed, SeatKind::Unowned])
            };
            LobbyChange::Kind { seat: other, kind }
        }
        _ => LobbyChange::Loadout { seat: own, loadout: model.loadout().into() },
    }
}
