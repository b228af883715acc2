//! What a script can ask of a session.

use godot::prelude::*;
use tickloom::Client;

use super::link::Link;
use super::{Running, TickloomSession, news};
use crate::game::{ScriptGame, TickloomSetup};

impl TickloomSession {
    fn link(&self) -> Option<&Link> {
        self.running.as_ref().map(|it| &it.link)
    }

    fn ask<T: Default>(&self, question: impl FnOnce(&Client<ScriptGame>) -> T) -> T {
        self.link().and_then(Link::client).map(question).unwrap_or_default()
    }
}

#[godot_api(secondary)]
impl TickloomSession {
    /// The state to draw: an object of the game's class, or null before the match. Only read it, and ask
    /// for it again in each frame. It is a prediction until the match has ended.
    #[func]
    fn state(&mut self) -> Variant {
        let Some(Running { game, link, view, .. }) = &mut self.running else {
            return Variant::nil();
        };
        let shown = link.state().map(|state| view.show(game.classes(), state));
        let shown = shown.and_then(|it| it.map_err(|error| godot_error!("Tickloom: {error}")).ok());
        shown.map(Gd::to_variant).unwrap_or_default()
    }

    /// `idle`, `joining`, `lobby`, `loading`, `playing`, `catching_up`, `waiting`, `paused`, `ended`,
    /// `removed` or `failed`.
    #[func]
    fn status(&self) -> StringName {
        self.status.into()
    }

    /// Why the session failed, or why the last method that returned `false` did.
    #[func]
    fn last_error(&self) -> String {
        self.error.clone()
    }

    /// The tick of `state()`.
    #[func]
    fn tick(&self) -> u32 {
        self.moment().map_or(0, |moment| moment.tick().get())
    }

    /// This session's first seat, or -1.
    #[func]
    fn player(&self) -> i64 {
        news::number(self.ask(Client::player))
    }

    /// What the match starts from, or null until the session is in a room. In a lobby it can still change.
    #[func]
    fn setup(&self) -> Option<Gd<TickloomSetup>> {
        self.link()?.setup().map(TickloomSetup::of)
    }

    /// Whether the relay has been heard lately. The session reconnects by itself.
    #[func]
    fn hears_relay(&self) -> bool {
        self.ask(Client::is_connected)
    }

    /// The room's name, once it is known.
    #[func]
    fn room_name(&self) -> String {
        self.ask(|client| client.room().unwrap_or_default().into())
    }

    /// The key to this session's seat, for `rejoin`.
    #[func]
    fn secret(&self) -> PackedByteArray {
        self.ask(|client| client.secret().to_bytes().into())
    }

    /// The players in the room: `player`, `name`, `round_trip`, `is_connected`, `has_left`,
    /// `is_owner`, `is_ready`, `loaded` and `wants_rematch`.
    #[func]
    fn participants(&self) -> Array<VarDictionary> {
        self.ask(|client| client.participants().iter().map(news::participant).collect())
    }

    /// The players who have gone silent, each with the seconds for which its seat is still held.
    #[func]
    fn absences(&self) -> VarDictionary {
        let mut absences = VarDictionary::new();
        for (player, left) in self.ask(|client| client.absences().collect::<Vec<_>>()) {
            absences.set(player.get(), left.as_secs_f64());
        }
        absences
    }

    /// The way to each other player: `player`, `round_trip`, `jitter`, `is_direct`, `advantage` and `has_hiccup`.
    #[func]
    fn peers(&self) -> Array<VarDictionary> {
        self.ask(|client| client.peers().map(news::peer).collect())
    }

    /// Figures for an overlay: `round_trip`, `loss`, `input_delay`, `rollbacks`, `rollback_depth`,
    /// `steps_per_tick`, `commands` and `heals`.
    #[func]
    fn stats(&self) -> VarDictionary {
        news::stats(self.ask(Client::stats))
    }

    /// Whether the setup is final, and the game is to load it and call `set_loaded`.
    #[func]
    fn is_loading(&self) -> bool {
        self.ask(Client::is_loading)
    }

    /// Whether `rematch` can still lead to one.
    #[func]
    fn can_rematch(&self) -> bool {
        self.ask(Client::can_rematch)
    }

    /// Once the match has ended: its `tick`, its `ending`, the `ranks` of its seats if it has any, and
    /// the `hash` of this session's final state.
    #[func]
    pub(super) fn result(&self) -> VarDictionary {
        let result = match self.link() {
            Some(Link::Replay(it)) => {
                it.replay.result().filter(|_| it.is_at_end()).zip(Some(it.playback.hash()))
            }
            link => {
                link.and_then(Link::client).and_then(|it| Some((it.result()?, it.final_hash()?.1)))
            }
        };
        let result = result.zip(self.link().and_then(Link::setup));
        result.map(|((result, hash), setup)| news::result(result, setup, hash)).unwrap_or_default()
    }

    /// The replay file of the match so far, for `watch_replay`.
    #[func]
    fn recording(&self) -> PackedByteArray {
        self.recording.as_slice().into()
    }

    /// The first and the last tick of the replay that is playing.
    #[func]
    fn replay_span(&self) -> Vector2i {
        let Some(Link::Replay(it)) = self.link() else { return Vector2i::ZERO };
        Vector2i::new(it.replay.first_tick().get() as i32, it.replay.last_tick().get() as i32)
    }
}
