//! The node that plays a match: how that begins, moves on and ends.

mod link;
mod news;
mod queries;
mod requests;

use std::sync::Arc;
use std::time::Duration;

use godot::classes::Script;
use godot::classes::node::ProcessMode;
use godot::prelude::*;
use tickloom::check::LinkProfile;
use tickloom::kit::Moment;
use tickloom::{Game, InputDelay, Join, Notice, Offline, Participant, Secret, Setup, Status};
use tickloom_net::Session;

use self::link::{Link, Watching};
use self::news::{News, news};
use crate::game::{Mirror, ScriptGame, TickloomSetup, catch, open_replay};

/// It updates before the nodes that draw its state.
const PROCESS_PRIORITY: i32 = -100;

/// One machine's part in a match. Set `game`, call `play_offline` or `join`, `submit` commands, and
/// draw `state()`. A method that returns `false` has done nothing, and `last_error()` says why.
#[derive(GodotClass)]
#[class(init, base = Node)]
pub struct TickloomSession {
    /// The game: a script that extends `TickloomGame`.
    #[export]
    game: Option<Gd<Script>>,
    /// The seats of a match that this session creates, unless `new_setup` is set.
    #[export(range = (1.0, 64.0))]
    #[init(val = 2)]
    players: u8,
    /// The room to join, or to create. Without one, `join` asks for a quick match.
    #[export]
    room: GString,
    /// The name that the others see.
    #[export]
    player_name: GString,
    /// Stays in the lobby until `set_ready(true)`, and gives a new room a lobby.
    #[export]
    use_lobby: bool,
    /// Has the start wait until `set_loaded(100)`.
    #[export]
    use_loading: bool,
    /// How many ticks a player's own commands wait. With -1 that follows the link.
    #[export(range = (-1.0, 30.0))]
    input_delay: i32,
    /// Runs exactly one tick in each frame, where the display has about the tick rate.
    #[export]
    one_tick_per_frame: bool,
    /// Allows direct links to the other players, who then learn this machine's addresses.
    #[export]
    direct_links: bool,
    /// Runs the sync test during the match, at several times the cost, and signals `sync_fault`.
    #[export]
    live_sync_test: bool,
    /// What a simulated bad link adds to the round trip of an online match, in milliseconds.
    #[export(range = (0.0, 1000.0))]
    simulated_round_trip_ms: u32,
    /// The share of packets that it loses, in percent.
    #[export(range = (0.0, 50.0))]
    simulated_loss_percent: u32,
    /// The setup of a match that this session creates. By default it has `players` seats and a random seed.
    #[var]
    new_setup: Option<Gd<TickloomSetup>>,
    /// What `save()` returned, for a match that this session creates to go on from.
    #[var]
    saved_match: PackedByteArray,
    /// A join token, for a relay that asks for one.
    #[var]
    token: GString,
    /// How fast a replay runs. At 0 it is paused.
    #[var]
    #[init(val = 1.0)]
    replay_speed: f64,

    running: Option<Running>,
    /// It outlives the session, so that a match that has failed can be looked into.
    recording: Vec<u8>,
    error: String,
    /// The status that was last signalled.
    #[init(val = "idle")]
    status: &'static str,
    base: Base<Node>,
}

struct Running {
    game: Arc<ScriptGame>,
    link: Link,
    /// The object that is drawn. Nothing that is done to it can reach the simulation.
    view: Mirror,
    /// The room as it was last signalled.
    lobby: (Vec<Participant>, Option<Setup>),
}

#[godot_api]
impl INode for TickloomSession {
    fn enter_tree(&mut self) {
        // A paused tree must not make the player seem to have gone.
        self.base_mut().set_process_mode(ProcessMode::ALWAYS);
        self.base_mut().set_process_priority(PROCESS_PRIORITY);
    }

    fn process(&mut self, delta: f64) {
        self.update(delta);
    }
}

#[godot_api]
impl TickloomSession {
    /// The session is about to update. A command that is submitted now shows in this frame.
    #[signal]
    fn updating();
    /// The session has updated, and `state()` may have changed.
    #[signal]
    fn updated();
    /// `status()` has changed.
    #[signal]
    fn status_changed(status: StringName);
    /// `participants()` or `setup()` has changed.
    #[signal]
    fn lobby_changed();
    /// The lobby has not taken a change, since another player's came first.
    #[signal]
    fn lobby_refused(reason: GString);
    /// A step has emitted this, as far as the session knows. Play the sound.
    #[signal]
    fn event_predicted(event: Variant, id: i64);
    /// It has happened for everyone. Award the achievement.
    #[signal]
    fn event_confirmed(event: Variant, id: i64);
    /// It did not happen after all. Fade the sound out.
    #[signal]
    fn event_cancelled(event: Variant, id: i64);
    /// A player comes or goes: see `TickloomPresence`.
    #[signal]
    fn presence_changed(player: i64, change: StringName);
    /// The vote has agreed that a player is defeated.
    #[signal]
    fn player_defeated(player: i64);
    /// Another player has sent this. Show it as plain text, and never as BBCode.
    #[signal]
    fn chat_received(player: i64, message: GString);
    /// This machine's state differs from the agreed one, and it has begun to heal.
    #[signal]
    fn desynced(tick: i64);
    /// It has the agreed state again. Each line names a variable that was wrong.
    #[signal]
    fn healed(tick: i64, differences: PackedStringArray);
    /// `live_sync_test` has found that the game is not deterministic.
    #[signal]
    fn sync_fault(report: GString);
    /// The match is over: see `result()`.
    #[signal]
    fn ended(result: VarDictionary);
    /// A rematch has begun, with a new state and a new recording.
    #[signal]
    fn rematch_started();
    /// The session cannot go on, for instance after an error in the game's script.
    #[signal]
    fn failed(reason: GString);

    /// Starts a match with no network, in which this session has every seat that the match waits for.
    #[func]
    fn play_offline(&mut self) -> bool {
        self.begin(|it, game| {
            let offline =
                Offline::with_join(game, it.request()).map_err(|error| error.to_string())?;
            Ok(Link::Offline(Box::new(offline), Duration::ZERO))
        })
    }

    /// Joins `room` on the relay at `url`, or creates it. What goes wrong later is signalled as `failed`.
    #[func]
    fn join(&mut self, url: String) -> bool {
        self.begin(|it, game| it.go_online(Session::connect(game, &url, it.request())))
    }

    /// Takes back the seat of an earlier run of the game, which stored its `secret()` and `room_name()`.
    /// Set `room` to that first.
    #[func]
    fn rejoin(&mut self, url: String, secret: PackedByteArray) -> bool {
        self.begin(|it, game| {
            let secret = secret.as_slice().try_into().map_err(|_| "a secret has 16 bytes")?;
            let mut session = Session::rejoin(game, &url, it.request(), Secret::from_bytes(secret));
            session.iter_mut().for_each(Session::keep_trying);
            it.go_online(session)
        })
    }

    /// Watches the match in `room` as a spectator.
    #[func]
    fn spectate(&mut self, url: String) -> bool {
        self.begin(|it, game| {
            it.go_online(Session::connect(game, &url, it.address(Join::spectator())))
        })
    }

    /// Plays the bytes that `recording()` gave, or a relay's replay file. See `seek` and `replay_speed`.
    #[func]
    fn watch_replay(&mut self, file: PackedByteArray) -> bool {
        self.begin(|_, game| {
            let (replay, playback) = open_replay(game, file.as_slice())?;
            Ok(Link::Replay(Box::new(Watching { replay, playback, fraction: 0.0 })))
        })
    }

    /// Gives the seat up, which online blocks for about a round trip. A session that is only freed
    /// keeps its seat for a `rejoin`.
    #[func]
    fn leave(&mut self) {
        if let Some(Running { link: Link::Online(session), .. }) = self.running.take() {
            _ = catch(|| Ok(session.close()));
        }
        self.announce(Vec::new(), "idle");
    }

    /// Receives, runs the game up to the present, and sends. The node does so in each frame by itself.
    #[func]
    fn update(&mut self, delta: f64) {
        if self.running.is_some() {
            self.base_mut().emit_signal("updating", &[]);
            self.run(|it| it.advance(delta));
        }
    }
}

impl TickloomSession {
    pub fn moment(&self) -> Option<Moment> {
        self.running.as_ref().map(|it| it.link.moment())
    }

    fn address(&self, mut join: Join) -> Join {
        if !self.room.is_empty() {
            join = join.room(self.room.to_string());
        }
        if !self.token.is_empty() {
            join = join.token(self.token.to_string());
        }
        join.name(self.player_name.to_string()).record()
    }

    fn request(&self) -> Join {
        let delay = u32::try_from(self.input_delay).map_or(InputDelay::Auto, InputDelay::Ticks);
        let mut join = self.address(Join::player()).input_delay(delay);
        if !self.saved_match.is_empty() {
            join = join.saved_state(self.saved_match.to_vec());
        } else if self.new_setup.is_none() {
            join = join.or_create(Setup::new(godot::global::randi() as u64, self.players));
        }
        if let Some(setup) = &self.new_setup {
            join = join.or_create(setup.bind().setup.clone());
        }
        let options = [
            (self.use_lobby, Join::lobby as fn(Join) -> Join),
            (self.use_loading, Join::loading),
            (self.one_tick_per_frame, Join::one_tick_per_frame),
            (self.live_sync_test, Join::sync_test),
        ];
        options
            .into_iter()
            .filter(|(is_on, _)| *is_on)
            .fold(join, |join, (_, turn_on)| turn_on(join))
    }

    fn go_online(
        &self,
        session: Result<Session<ScriptGame>, impl ToString>,
    ) -> Result<Link, String> {
        let mut session = session.map_err(|error| error.to_string())?;
        session.allow_direct_links(self.direct_links).map_err(|error| error.to_string())?;
        if self.simulated_round_trip_ms > 0 || self.simulated_loss_percent > 0 {
            let link = bad_link(self.simulated_round_trip_ms, self.simulated_loss_percent);
            session.shape(&link, godot::global::randi() as u64);
        }
        Ok(Link::Online(session))
    }

    /// Replaces what is running, once the new match has opened.
    fn begin(&mut self, open: impl FnOnce(&Self, Arc<ScriptGame>) -> Result<Link, String>) -> bool {
        let opened = catch(|| {
            if let Some(Running { link: Link::Online(session), .. }) = &self.running
                && !session.status().is_over()
            {
                return Err("an online match is under way; call `leave` first".into());
            }
            let game = Arc::new(ScriptGame::load(self.game.clone())?);
            let (view, link) = (game.mirror()?, open(self, game.clone())?);
            Ok(Running { game, link, view, lobby: Default::default() })
        });
        if let (Err(error), Some(_)) = (&opened, &self.running) {
            self.error.clone_from(error);
            return false;
        }
        if self.base().get_parent().is_none() {
            godot_warn!("Tickloom: the session is in no tree, so only `update` moves it on");
        }
        self.leave();
        self.recording.clear();
        self.run(|it| {
            it.running = Some(opened?);
            Ok(Vec::new())
        })
    }

    /// Does something that may run the game, and signals what came of it. An error ends the session.
    fn run(&mut self, work: impl FnOnce(&mut Self) -> Result<Vec<News>, String>) -> bool {
        let result = catch(|| work(self));
        let (is_ok, status) = (result.is_ok(), self.present_status());
        match result {
            Ok(news) => self.announce(news, status),
            Err(error) => {
                godot_error!("Tickloom: {error}");
                (self.running, self.error, self.status) = (None, error, "idle");
                self.announce(Vec::new(), "failed");
            }
        }
        is_ok
    }

    fn present_status(&self) -> &'static str {
        match self.running.as_ref().map(|it| &it.link) {
            Some(Link::Replay(watching)) if watching.is_at_end() => "ended",
            Some(link) => {
                link.client().map_or("playing", |client| news::status_name(client.status()))
            }
            None => "idle",
        }
    }

    fn announce(&mut self, mut news: Vec<News>, status: &'static str) {
        if std::mem::replace(&mut self.status, status) != status {
            news.push(news!("status_changed", StringName::from(status)));
            news.extend(match status {
                "ended" => Some(news!("ended", self.result())),
                "failed" => Some(news!("failed", self.error)),
                _ => None,
            });
        }
        for (signal, arguments) in news.into_iter().chain([news!("updated")]) {
            self.base_mut().emit_signal(signal, &arguments);
        }
    }

    fn advance(&mut self, delta: f64) -> Result<Vec<News>, String> {
        let Some(Running { game, link, lobby, .. }) = &mut self.running else {
            return Ok(Vec::new());
        };
        match link {
            Link::Online(session) => session.update(),
            Link::Offline(offline, now) => {
                *now += Duration::try_from_secs_f64(delta).unwrap_or_default();
                offline.update(*now);
            }
            Link::Replay(watching) => {
                let ticks = delta * self.replay_speed * f64::from(game.info().tick_rate());
                let events = watching.advance(ticks).into_iter().map(|it| game.decode_event(&it));
                let both = |it: Variant| {
                    [news!("event_predicted", it, 0), news!("event_confirmed", it, 0)]
                };
                return Ok(events.flat_map(both).collect());
            }
        }
        let Some(client) = link.client() else { return Ok(Vec::new()) };
        if let Status::Failed(failure) = client.status() {
            return Err(failure.to_string());
        } else if client.notices().contains(&Notice::Rematch) {
            self.recording.clear();
        }
        self.recording.extend(client.recorded());

        let mut news = news::of_update(game, client);
        if (&lobby.0[..], lobby.1.as_ref()) != (client.participants(), client.setup()) {
            *lobby = (client.participants().to_vec(), client.setup().cloned());
            news.push(news!("lobby_changed"));
        }
        Ok(news)
    }
}

pub fn bad_link(round_trip_ms: u32, loss_percent: u32) -> LinkProfile {
    let round_trip = Duration::from_millis(round_trip_ms.into());
    let link = LinkProfile::default().with_round_trip(round_trip).with_jitter(round_trip / 8);
    link.with_loss(loss_percent as f32 / 100.0)
}
