//! What a script can have a session do.

use godot::prelude::*;
use tickloom::{Client, LobbyChange, SubmitError, Tick};

use super::TickloomSession;
use super::link::Link;
use crate::game::{ScriptGame, catch, seat, seat_kind};

type Outcome = Result<(), Box<dyn std::error::Error>>;

impl TickloomSession {
    fn attempt(
        &mut self,
        work: impl FnOnce(&mut Client<ScriptGame>, &ScriptGame) -> Outcome,
    ) -> bool {
        let client = self.running.as_mut().and_then(|it| Some((it.link.client_mut()?, &*it.game)));
        let done = client
            .map_or(Err("no match is being played".into()), |(client, game)| work(client, game));
        done.map_err(|error| self.error = error.to_string()).is_ok()
    }

    fn request_of_room(
        &mut self,
        request: impl FnOnce(&mut Client<ScriptGame>) -> Result<(), SubmitError>,
    ) -> bool {
        self.attempt(|client, _| Ok(request(client)?))
    }

    fn change_lobby(&mut self, change: impl FnOnce() -> Result<LobbyChange, String>) -> bool {
        self.attempt(|client, _| Ok(client.change_lobby(change()?)?))
    }
}

/// A command of the wrong type is a bug in the game, and would be easy to miss.
fn encode(game: &ScriptGame, command: &Variant) -> Result<Vec<u8>, String> {
    game.encode_command(command).inspect_err(|error| godot_error!("Tickloom: {error}"))
}

#[godot_api(secondary)]
impl TickloomSession {
    /// Gives a command for this session's first seat. It shows on the next tick, and lands exactly once.
    #[func]
    fn submit(&mut self, command: Variant) -> bool {
        self.attempt(|client, game| Ok(client.submit(encode(game, &command)?)?))
    }

    /// Gives a command for one of this session's seats. Offline, it has them all.
    #[func]
    fn submit_as(&mut self, player: i64, command: Variant) -> bool {
        self.attempt(|client, game| Ok(client.submit_as(seat(player)?, encode(game, &command)?)?))
    }

    /// Sends up to 512 bytes of text to the other players.
    #[func]
    fn chat(&mut self, message: String) -> bool {
        self.request_of_room(|client| client.chat(message.as_bytes()))
    }

    /// Agrees to the lobby's terms, or takes that back. Any change of terms clears it.
    #[func]
    fn set_ready(&mut self, is_ready: bool) -> bool {
        self.request_of_room(|client| client.set_ready(is_ready))
    }

    /// In the lobby: moves from one's own seat to a free one.
    #[func]
    fn move_seat(&mut self, from: i64, to: i64) -> bool {
        self.change_lobby(|| Ok(LobbyChange::Move { from: seat(from)?, to: seat(to)? }))
    }

    /// In the lobby: puts a seat on a team.
    #[func]
    fn set_team(&mut self, player: i64, team: u8) -> bool {
        self.change_lobby(|| Ok(LobbyChange::Team { seat: seat(player)?, team }))
    }

    /// In the lobby: gives a seat another loadout, of at most 1 KiB.
    #[func]
    fn set_loadout(&mut self, player: i64, loadout: String) -> bool {
        self.change_lobby(|| {
            Ok(LobbyChange::Loadout { seat: seat(player)?, loadout: loadout.into() })
        })
    }

    /// For the lobby's owner: replaces the game's options.
    #[func]
    fn set_options(&mut self, options: String) -> bool {
        self.change_lobby(|| Ok(LobbyChange::Options { options: options.into() }))
    }

    /// For the lobby's owner: makes a free seat `required`, `drop_in`, `unowned` or `closed`.
    #[func]
    fn set_seat_kind(&mut self, player: i64, kind: StringName) -> bool {
        self.change_lobby(|| Ok(LobbyChange::Kind { seat: seat(player)?, kind: seat_kind(&kind)? }))
    }

    /// For the lobby's owner: removes a player, who cannot come back.
    #[func]
    fn remove_player(&mut self, player: i64) -> bool {
        self.change_lobby(|| Ok(LobbyChange::Remove { seat: seat(player)? }))
    }

    /// Says how much of the match is loaded, in percent, while `is_loading()`.
    #[func]
    fn set_loaded(&mut self, percent: u8) -> bool {
        self.request_of_room(|client| client.set_loaded(percent))
    }

    /// Asks to stop the match's clock, for as long as this player's allowance lasts.
    #[func]
    fn pause(&mut self) -> bool {
        self.request_of_room(Client::pause)
    }

    /// Ends any player's pause.
    #[func]
    fn resume(&mut self) -> bool {
        self.request_of_room(Client::resume)
    }

    /// Asks for another speed, from 25 to 400 percent, if the game's `owner_sets_speed` allows it.
    #[func]
    fn set_speed(&mut self, percent: u32) -> bool {
        self.request_of_room(|client| client.set_speed(percent))
    }

    /// Asks to play again. Once all who have stayed have asked, each gets `rematch_started`.
    #[func]
    fn rematch(&mut self) -> bool {
        self.request_of_room(Client::rematch)
    }

    /// The match at its newest final tick, for `saved_match`. It is empty before the start.
    #[func]
    fn save(&mut self) -> PackedByteArray {
        // It may run steps, to get from a snapshot to that tick.
        let saved = catch(|| Ok(self.running.as_ref().and_then(|it| it.link.client()?.save())));
        saved.map_err(|error| self.error = error).ok().flatten().unwrap_or_default().into()
    }

    /// Goes to a tick of the replay that is playing.
    #[func]
    fn seek(&mut self, tick: u32) -> bool {
        if !matches!(self.running.as_ref().map(|it| &it.link), Some(Link::Replay(_))) {
            self.error = "no replay is playing".into();
            return false;
        }
        self.run(|it| {
            if let Some(Link::Replay(watching)) = it.running.as_mut().map(|it| &mut it.link) {
                watching.playback.seek(Tick::new(tick));
            }
            Ok(Vec::new())
        })
    }
}
