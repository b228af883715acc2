//! A saved match. Its file is a replay that starts from a state, and has no log yet.

use tickloom_protocol::{GameId, Header, ReplayEncoder, ReplayLog, SavedMatch};

use super::Client;
use crate::{Game, GameInfo, PlayerId, Replay, Setup, StartError, State, Tick, state};

/// A saved match, opened: to list it in a menu, to upgrade it, or to make one from any state.
///
/// Saving and loading need none of this: [`Client::save`] gives the file, and
/// [`Join::saved_state`](crate::Join::saved_state) takes it.
#[derive(Clone)]
pub struct Save {
    /// Its own `saved` is `None`.
    header: Header,
    saved: SavedMatch,
}

impl Save {
    /// A match of `game` that goes on from `state` at `tick`, such as a mission from an editor. Its
    /// players join on the tick after.
    pub fn new<G: Game>(
        game: &G,
        setup: Setup,
        tick: Tick,
        state: &G::State,
    ) -> Result<Self, StartError> {
        Self::of(game, setup, SavedMatch { tick, ..SavedMatch::default() }, state)
    }

    /// The same match for the present version of the game, with the setup and the state that it has
    /// made of the old ones. It keeps the tick, and who was there or defeated.
    pub fn upgrade<G: Game>(
        self,
        game: &G,
        setup: Setup,
        state: &G::State,
    ) -> Result<Self, StartError> {
        Self::of(game, setup, self.saved, state)
    }

    fn of<G: Game>(
        game: &G,
        setup: Setup,
        saved: SavedMatch,
        state: &G::State,
    ) -> Result<Self, StartError> {
        let saved = SavedMatch { state: state::encode(saved.tick, state), ..saved };
        let save = Self { header: Header::new(&game.info(), setup), saved };
        save.whole_header().validate()?;
        game.accept(save.setup()).map_err(StartError::Setup)?;
        Ok(save)
    }

    /// Opens a saved match, of any game and version.
    pub fn from_bytes(file: &[u8]) -> Result<Self, StartError> {
        let unreadable = |why: &dyn std::fmt::Display| StartError::SavedState(format!("it {why}"));
        let replay = Replay::from_bytes(file).map_err(|error| match error {
            crate::FileError::Foreign { .. } => unreadable(&"is not a saved match of Tickloom's"),
            error => unreadable(&error),
        })?;
        let mut header = replay.header().clone();
        let saved = header.saved.take().filter(|_| replay.log().is_empty());
        let saved = saved.ok_or_else(|| unreadable(&"is a replay, and not from `Client::save`"))?;
        Ok(Self { header, saved: SavedMatch { log_start: None, ..saved } })
    }

    /// The file, for [`Join::saved_state`](crate::Join::saved_state).
    pub fn to_bytes(&self) -> Vec<u8> {
        ReplayEncoder::whole_file(&self.whole_header(), &[])
    }

    fn whole_header(&self) -> Header {
        let mut header = Header { saved: Some(self.saved.clone()), ..self.header.clone() };
        // The room that goes on from it has a time limit of its own.
        header.rules.last_tick = None;
        header
    }

    /// Decodes the state into `state`, which must be of the type that was saved.
    pub fn read_state(&self, state: &mut impl State) -> Result<(), StartError> {
        let decoded = state::decode(&self.saved.state, state);
        decoded.map(drop).map_err(|error| StartError::SavedState(error.to_string()))
    }

    /// The name of the game that it is of.
    pub fn game_name(&self) -> &str {
        &self.header.game.name
    }

    /// The version of that game.
    pub fn game_version(&self) -> u32 {
        self.header.game.version
    }

    /// The hash of that game's data, if it had one.
    pub fn game_content(&self) -> Option<u64> {
        self.header.game.content
    }

    /// What the match started from.
    pub fn setup(&self) -> &Setup {
        &self.header.setup
    }

    /// The tick of its state.
    pub fn tick(&self) -> Tick {
        self.saved.tick
    }

    /// The setup and the state, for a room of this build of the game.
    pub(super) fn open(self, game: &GameInfo) -> Result<(Setup, SavedMatch), StartError> {
        self.header.game.check_build(GameId::of(game)).map_err(StartError::Incompatible)?;
        Ok((self.header.setup, self.saved))
    }
}

impl std::fmt::Debug for Save {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let mut save = out.debug_struct("Save");
        save.field("game", &self.header.game).field("tick", &self.tick()).finish_non_exhaustive()
    }
}

impl<G: Game> Client<G> {
    /// The match at its [confirmed tick](Self::confirmed_tick), as a file for
    /// [`Join::saved_state`](crate::Join::saved_state). Within about a second of a pause, that is the
    /// tick on the screen. The file also holds the setup, who is there, away, gone or defeated, their names,
    /// and which seats are this client's.
    pub fn save(&self) -> Option<Vec<u8>> {
        let play = self.play.as_ref()?;
        let (tick, state, defeated) = play.timeline.confirmed_state().unwrap_or_else(|| {
            let (tick, state) = play.agreement.agreed();
            (tick, state.copy(), play.defeats.through(tick))
        });
        let name = |seat: PlayerId| {
            let player = self.participants().iter().find(|it| it.seats.contains(seat));
            player.map(|player| player.name.clone()).unwrap_or_default()
        };
        let saved = SavedMatch {
            tick,
            state: state::encode(tick, &state),
            defeated: defeated.union(play.defeats.through(tick)),
            log_start: None,
            occupancy: play.presences.occupancy_at(tick),
            names: play.header().setup.players().map(name).collect(),
            saver: self.players,
        };
        Some(Save { header: Header { saved: None, ..play.header().clone() }, saved }.to_bytes())
    }

    /// Like [`save`](Self::save), of the newest state that a vote has agreed on. That is older, and
    /// the file does not say who was there, so everyone joins anew.
    pub fn save_agreed(&self) -> Option<Vec<u8>> {
        let play = self.play.as_ref()?;
        let (tick, state) = play.agreement.agreed();
        let (state, defeated) = (state::encode(tick, state), play.defeats.through(tick));
        let saved = SavedMatch { tick, state, defeated, ..SavedMatch::default() };
        Some(Save { header: Header { saved: None, ..play.header().clone() }, saved }.to_bytes())
    }
}
