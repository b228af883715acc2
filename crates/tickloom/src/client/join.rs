//! What a client asks of a relay, and how it wants to run.

use std::time::Duration;

use tickloom_protocol::codec::Enclosed;
use tickloom_protocol::wire::{Device, Hello, Party, Role, Wishes};
use tickloom_protocol::{Features, GameId, Header};

use crate::{GameInfo, PlayerId, Rules, Save, Secret, Setup, StartError, math};

/// How long a player's own commands wait before they take effect. A delay trades responsiveness for
/// fewer and shallower rollbacks on the other players' machines.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum InputDelay {
    /// This many ticks, of at most 1.5 s. The default is 0.
    Ticks(u32),
    /// Follows the link: the way to the relay up to 130 ms, or in lockstep the whole round trip. Where
    /// the delay is [shared](Rules::shared_delay), it is half of the way to the furthest player.
    Auto,
}

/// Which match to join, as what, and with which settings.
///
/// ```
/// use tickloom::{Join, Setup};
///
/// // Creates the room for four players, unless someone else was first.
/// let join = Join::player().room("friday").or_create(Setup::new(7, 4));
/// ```
#[derive(Clone)]
#[must_use]
#[doc(alias = "SessionBuilder")]
pub struct Join {
    pub(super) role: Role,
    room: Option<String>,
    pool: String,
    token: Option<String>,
    setup: Option<Setup>,
    rules: Option<Rules>,
    saved: Option<Vec<u8>>,
    build: String,
    arithmetic: u64,
    wishes: Wishes,
    /// It was given a seat that no match has, which a set of seats would drop.
    names_no_seat: bool,
    pub(super) options: Options,
}

/// The settings that matter to this client alone. None of them changes a result.
#[derive(Clone, Copy, Debug)]
pub(super) struct Options {
    pub(super) input_delay: InputDelay,
    pub(super) follows_display: bool,
    pub(super) time_budget: Option<Duration>,
    pub(super) step_budget: u32,
    pub(super) snapshot_interval: Option<u32>,
    pub(super) rollback_share: f32,
    pub(super) big_state_bytes: usize,
    pub(super) snapshot_memory: usize,
    pub(super) confirmed_events_only: bool,
    pub(super) record: bool,
    pub(super) sync_test: bool,
    pub(super) give_up_after: Option<Duration>,
    pub(super) diverts_votes: bool,
    /// The game says when the player is ready, and the client does not.
    pub(super) uses_lobby: bool,
}

impl Join {
    fn new(role: Role) -> Self {
        let options = Options {
            input_delay: InputDelay::Ticks(0),
            follows_display: false,
            time_budget: None,
            step_budget: u32::MAX,
            snapshot_interval: None,
            rollback_share: 0.4,
            big_state_bytes: 256 * 1024,
            snapshot_memory: 128 * 1024 * 1024,
            confirmed_events_only: false,
            record: false,
            sync_test: false,
            give_up_after: None,
            diverts_votes: false,
            uses_lobby: false,
        };
        let (pool, build) = (String::new(), String::new());
        let (room, token, setup, rules, saved) = (None, None, None, None, None);
        let wishes = Wishes::default();
        Self {
            role,
            room,
            pool,
            token,
            setup,
            rules,
            saved,
            build,
            arithmetic: 0,
            wishes,
            names_no_seat: false,
            options,
        }
    }

    /// Takes one seat. Without a [`room`](Self::room) this asks for a quick match.
    pub fn player() -> Self {
        Self::players(1)
    }

    /// Takes several seats on one machine, which share one vote.
    pub fn players(seats: u8) -> Self {
        Self::new(Role::Player { seats })
    }

    /// Watches sealed ticks, a little behind the players.
    #[doc(alias("SpectatorSession", "observer"))]
    pub fn spectator() -> Self {
        Self::new(Role::Spectator)
    }

    /// Re-runs the log as fast as it can, and votes with a referee's authority. Without a
    /// [`room`](Self::room) it stands by until the relay has a dispute.
    pub fn referee() -> Self {
        Self::new(Role::Referee)
    }

    /// Names the room.
    pub fn room(mut self, name: impl Into<String>) -> Self {
        self.room = Some(name.into());
        self
    }

    /// Meets only those in a quick match who name the same pool.
    pub fn pool(mut self, name: impl Into<String>) -> Self {
        self.pool = name.into();
        self
    }

    /// Shows a join token, or a referee's credential.
    pub fn token(mut self, token: impl Into<String>) -> Self {
        self.token = Some(token.into());
        self
    }

    /// Creates the room from `setup` if it does not exist. A token's setup outranks this one.
    pub fn or_create(mut self, setup: Setup) -> Self {
        self.setup = Some(setup);
        self
    }

    /// Never creates the room, even if the token could. If its match is over, the refusal is
    /// [`RoomClosed`](crate::RefusalReason::RoomClosed), for as long as the relay remembers that.
    pub fn existing_only(mut self) -> Self {
        self.wishes.existing_only = true;
        self
    }

    /// Shows this name, of at most 64 bytes, to the others. A token's name outranks it.
    pub fn name(mut self, name: impl Into<String>) -> Self {
        self.wishes.name = name.into();
        self
    }

    /// Asks for this seat, and is refused if it is not free. Call it once for each of several seats.
    /// In a quick match it is only a preference, and a token's seats outrank it.
    pub fn seat(mut self, seat: PlayerId) -> Self {
        self.wishes.seats.insert(seat);
        self.names_no_seat |= seat.index() >= crate::limits::SEATS;
        self
    }

    /// Brings a loadout for this client's seats, such as a faction. That needs a room with a
    /// [lobby](Rules::lobby), which this client would create. A seat keeps the loadout that it has
    /// in a saved match, and once the terms are final.
    pub fn loadout(mut self, loadout: impl Into<Vec<u8>>) -> Self {
        self.wishes.loadout = Some(loadout.into());
        self
    }

    /// Queues for a quick match with the others who give this `code`, until they have `size` seats
    /// together, and puts them on one team. Whoever knows the code can join the party.
    pub fn party(mut self, code: impl Into<String>, size: u8) -> Self {
        self.wishes.party = Some(Party { code: code.into(), size });
        self
    }

    /// Stays in the [lobby](Rules::lobby) until the game says [ready](crate::Client::set_ready), and
    /// gives a room that this client creates a lobby. Without this, a client is ready for any terms
    /// that its game accepts.
    pub fn lobby(mut self) -> Self {
        self.options.uses_lobby = true;
        self
    }

    /// Has the start wait until the game has [loaded](crate::Client::set_loaded) the match, for up to
    /// the room's [load time](Rules::load_time).
    pub fn loading(mut self) -> Self {
        self.wishes.loads = true;
        self
    }

    /// Gives a room that this client creates other rules than the game's defaults.
    pub fn rules(mut self, rules: Rules) -> Self {
        self.rules = Some(rules);
        self
    }

    /// Creates the room, if it does not exist, to go on from a [saved state](crate::Client::save).
    /// It has the saved setup, unless [`or_create`](Self::or_create) gives another. In a room that
    /// plays another match, the client gets [`Notice::SaveUnused`](crate::Notice::SaveUnused).
    pub fn saved_state(mut self, file: impl Into<Vec<u8>>) -> Self {
        self.saved = Some(file.into());
        self
    }

    /// Names this build in desync reports, for example by its commit.
    pub fn build(mut self, name: impl Into<String>) -> Self {
        self.build = name.into();
        self
    }

    /// Mixes a fingerprint of another compiler's arithmetic into this one's, for a simulation that
    /// is not written in Rust. Only players with equal fingerprints share a room.
    pub fn arithmetic(mut self, fingerprint: u64) -> Self {
        self.arithmetic = fingerprint;
        self
    }

    /// Sets the input delay to start with.
    #[doc(alias = "frame_delay")]
    pub fn input_delay(mut self, delay: InputDelay) -> Self {
        self.options.input_delay = delay;
        self
    }

    /// Runs exactly one tick in each update, where updates come at about the tick rate, as on a
    /// display of 60 or 59.94 Hz. Drift is made up by skipping or repeating a single tick. At twice
    /// the rate a tick takes two updates, and so on. At any other rate this changes nothing.
    #[doc(alias("vsync", "frame lock"))]
    pub fn one_tick_per_frame(mut self) -> Self {
        self.options.follows_display = true;
        self
    }

    /// Fails with [`Failure::Transport`](crate::Failure::Transport) once no relay has answered for
    /// this long, which is at least 10 s. By default that is the [seat hold](Rules::seat_hold), the
    /// [allowance](Rules::allowance) and 5 minutes for a relay to restart: 8 minutes in all.
    pub fn give_up_after(mut self, silence: Duration) -> Self {
        self.options.give_up_after = Some(silence.max(Duration::from_secs(10)));
        self
    }

    /// Has an update start no further step once it has worked this long. What is left of a deep
    /// rollback or a long catch-up goes to the next frames.
    ///
    /// The default is 12 ms. Below 30 frames a second it grows to nearly half of a frame, and at most
    /// 0.5 s, so that a window in the background keeps up. A budget that is set here does not grow.
    pub fn time_budget(mut self, time: Duration) -> Self {
        self.options.time_budget = Some(time.max(Duration::from_nanos(1)));
        self
    }

    /// Bounds the steps in one update too, for a host that has no fine clock.
    pub fn step_budget(mut self, steps: u32) -> Self {
        self.options.step_budget = steps.max(1);
        self
    }

    /// Has corrections take no more than this share of real time, from 0.01 to 1. Past it they are
    /// gathered, for up to half a second, and one rollback makes them all. The default is 0.4. A game
    /// whose steps are cheap never gets there.
    pub fn rollback_share(mut self, share: f32) -> Self {
        self.options.rollback_share = if share.is_nan() { 1.0 } else { share.clamp(0.01, 1.0) };
        self
    }

    /// Snapshots only every so many ticks, from 1 to 20. Rollbacks then re-run more. By default the
    /// client chooses from 1 to 6, by what it measures snapshots and steps to cost.
    #[doc(alias = "sparse_saving")]
    pub fn snapshot_interval(mut self, ticks: u32) -> Self {
        self.options.snapshot_interval = Some(ticks.clamp(1, 20));
        self
    }

    /// Thins old snapshots out once they take more than this: 128 MiB by default.
    pub fn snapshot_memory(mut self, bytes: usize) -> Self {
        self.options.snapshot_memory = bytes;
        self
    }

    /// Delivers events only once they are confirmed.
    pub fn confirmed_events_only(mut self) -> Self {
        self.options.confirmed_events_only = true;
        self
    }

    /// Produces a replay file as the match goes: see [`recorded`](crate::Client::recorded).
    pub fn record(mut self) -> Self {
        self.options.record = true;
        self
    }

    /// Runs the sync test on every sealed tick, at several times the cost, and reports its first
    /// fault as a [`Notice`](crate::Notice).
    pub fn sync_test(mut self) -> Self {
        self.options.sync_test = true;
        self
    }

    /// The header of the room that this would create.
    pub(crate) fn header(&self, game: &GameInfo) -> Result<Header, StartError> {
        let no_setup = || StartError::Terms("creating a room needs `Join::or_create`".into());
        let open = |file| Save::from_bytes(file)?.open(game);
        let saved = self.saved.as_deref().map(open).transpose()?;
        let (saved_setup, saved) = saved.unzip();
        let setup = self.setup.clone().or(saved_setup).ok_or_else(no_setup)?;
        let rules = self.rules_for(game);
        if let Some((saved, last)) = saved.as_ref().zip(rules.last_tick)
            && saved.tick >= last
        {
            let why = format!(
                "it is of tick {}, and the rules end the match on tick {}",
                saved.tick.get(),
                last.get()
            );
            return Err(StartError::SavedState(why));
        }
        Ok(Header { rules, saved, fingerprint: self.fingerprint(), ..Header::new(game, setup) })
    }

    fn rules_for(&self, game: &GameInfo) -> Rules {
        let mut rules = self.rules.as_ref().unwrap_or(game.rules()).clone();
        rules.lobby |= self.options.uses_lobby || self.wishes.loadout.is_some();
        rules
    }

    fn fingerprint(&self) -> u64 {
        math::fingerprint() ^ self.arithmetic
    }

    pub(super) fn into_hello(self, game: &GameInfo, secret: Secret) -> Result<Hello, StartError> {
        if self.names_no_seat {
            return Err(StartError::Terms("seats are numbered from 0 to 63".into()));
        } else if self.wishes.party.is_some() && self.room.is_some() {
            return Err(StartError::Terms(
                "a party is for a quick match, and names no room".into(),
            ));
        }
        let platform = format!("{}-{}", std::env::consts::ARCH, std::env::consts::OS);
        let creates = self.setup.is_some() || self.saved.is_some();
        let proposal = creates.then(|| self.header(game).map(Box::new)).transpose()?;
        let (fingerprint, rules) = (self.fingerprint(), Enclosed(self.rules_for(game)));
        let Self { role, room, pool, token, build, wishes, .. } = self;
        let (game, device) = (GameId::of(game).clone(), Device { platform, build, fingerprint });
        let hello = Hello {
            game,
            device,
            role,
            room,
            pool,
            token,
            secret,
            resume: None,
            rules,
            proposal,
            features: Features::all(),
            download: Default::default(),
            round: 0,
            wishes: Enclosed(wishes),
        };
        hello.validate()?;
        Ok(hello)
    }
}

/// Leaves out the token, so that no log can show it.
impl std::fmt::Debug for Join {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let mut join = formatter.debug_struct("Join");
        join.field("role", &self.role).field("room", &self.room).finish_non_exhaustive()
    }
}
