//! The head of a log: all that is needed to make sense of its entries.

use super::{GameId, GameInfo, InvalidTerms, Mode, Rules, SeatKind, Setup, TickRate, within};
use crate::codec::{Framed, Wire, WireError, frames, wire_struct};
use crate::{Features, Occupancy, PlayerSet, Speed, Tick, limits};

/// The terms of one match.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Header {
    /// The game that it is of.
    pub game: GameId,
    /// What the game starts from.
    pub setup: Setup,
    /// How the room runs it.
    pub rules: Rules,
    /// The state to go on from, if it does not start at tick 0.
    pub saved: Option<SavedMatch>,
    /// The arithmetic fingerprint that its players share.
    pub fingerprint: u64,
}

/// A state in the canonical encoding, with its tick.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct SavedMatch {
    /// The state's tick.
    pub tick: Tick,
    /// The encoded state.
    pub state: Vec<u8>,
    /// The seats that the game had declared defeated.
    pub defeated: PlayerSet,
    /// For the recording of someone who joined late, the tick on which the room's log began.
    pub log_start: Option<Tick>,
    /// Who was there. A save of the first release has nobody, so everyone joins anew.
    pub occupancy: Occupancy,
    /// The name of each seat's player.
    pub names: Vec<String>,
    /// The seats of the player who made the save.
    pub saver: PlayerSet,
}

wire_struct!(SavedMatch { tick, state; defeated, log_start, occupancy, names, saver });

frames! {
    enum Field is "a header field" {
        2 => Game { game: GameId },
        4 => Setup { setup: Setup },
        6 => Rules { rules: Rules },
        8 => Saved { saved: SavedMatch },
        9 => Fingerprint { bytes: [u8; 8] },
    }
}

impl Header {
    /// A match from tick 0 under the game's default rules.
    pub fn new(game: &GameInfo, setup: Setup) -> Self {
        let rules = game.rules().clone();
        Self { game: GameId::of(game).clone(), setup, rules, saved: None, fingerprint: 0 }
    }

    /// Checks everything against the limits. A decoded header has passed this.
    pub fn validate(&self) -> Result<(), InvalidTerms> {
        self.game.validate()?;
        self.setup.validate()?;
        if let Some(saved) = &self.saved {
            within("the size of the saved state", saved.state.len(), 0..=limits::STATE_BYTES)?;
            within("the saved tick", saved.tick.get(), 0..=u32::MAX / 2)?;
            let longest = saved.names.iter().map(String::len).max().unwrap_or(0);
            within("the length of a saved name", longest, 0..=limits::PLAYER_NAME_BYTES)?;
        }
        self.rules.validate(self.rate(), self.first_tick())
    }

    /// What the relay and every client must be able to do, to play this match.
    pub fn needs(&self) -> Features {
        let has_closed_seats = !self.setup.seats_of_kind(SeatKind::Closed).is_empty();
        self.rules.needs() | Features::those([(has_closed_seats, Features::LOBBY)])
    }

    /// How fast the match ticks.
    pub fn rate(&self) -> TickRate {
        self.game.tick_rate
    }

    /// The tick of the state that the match starts with.
    pub fn first_tick(&self) -> Tick {
        self.saved.as_ref().map_or(Tick::ZERO, |saved| saved.tick)
    }

    /// The tick from which the log counts each seat's commands.
    pub fn log_start(&self) -> Tick {
        self.saved.as_ref().map_or(Tick::ZERO, |saved| saved.log_start.unwrap_or(saved.tick))
    }

    /// The seats that were defeated before the match was saved. A new setup may have fewer seats.
    pub fn defeated_at_start(&self) -> PlayerSet {
        let saved = self.saved.as_ref().map_or(PlayerSet::EMPTY, |saved| saved.defeated);
        saved.intersection(self.setup.players().collect())
    }

    /// Who was there when the match was saved.
    pub fn occupancy_at_start(&self) -> Occupancy {
        self.saved.as_ref().map(|saved| saved.occupancy).unwrap_or_default()
    }

    /// The seats that the start waits for. Those that were given up before a save are not among them.
    pub fn awaited_seats(&self) -> PlayerSet {
        self.setup.seats_of_kind(SeatKind::Required).difference(self.occupancy_at_start().left())
    }

    /// The grace in ticks. It covers the network's delay, so it is real time at any speed.
    #[inline]
    pub fn grace_at(&self, speed: Speed) -> u32 {
        self.rate().ticks_in(speed.match_time(self.rules.grace)).min(limits::GRACE_TICKS)
    }

    /// The cap on prediction, unless the match has none or predicts nothing.
    #[inline]
    pub fn prediction_cap(&self) -> Option<u32> {
        self.rules.max_prediction.filter(|_| self.rules.mode == Mode::Rollback)
    }

    /// Under a cap, how many ticks the clock may run past a player's promise before it holds. That is
    /// no more than the grace, so that the match holds before it would move a command.
    pub fn tolerance_at(&self, speed: Speed) -> Option<u32> {
        self.prediction_cap().map(|cap| cap.min(self.grace_at(speed)).max(1))
    }

    /// Whether the room chooses one input delay for all its players.
    #[inline]
    pub fn shares_delay(&self) -> bool {
        self.rules.shared_delay && self.rules.mode == Mode::Rollback
    }

    /// The lockstep turn in ticks, which is real time too. Under rollback it is 0.
    #[inline]
    pub fn turn_at(&self, speed: Speed) -> u32 {
        let Mode::Lockstep { turn } = self.rules.mode else { return 0 };
        self.rate().ticks_in(speed.match_time(turn).min(limits::AHEAD / 2))
    }

    /// The tick past which the match never goes.
    pub fn last_tick(&self) -> Tick {
        let longest = || self.first_tick() + self.rate().ticks_in(limits::MATCH_LENGTH);
        self.rules.last_tick.unwrap_or_else(longest)
    }

    /// The first tick at or after `tick` on which there is a vote.
    pub fn vote_at_or_after(&self, tick: Tick) -> Tick {
        tick.round_up_to(self.rules.hash_interval).min(self.last_tick())
    }
}

impl Wire<'_> for Header {
    fn put(&self, out: &mut Vec<u8>) {
        let Self { game, setup, rules, saved, fingerprint } = self.clone();
        let mut fields = Vec::new();
        [
            Field::Game { game },
            Field::Setup { setup },
            Field::Rules { rules },
            Field::Fingerprint { bytes: fingerprint.to_le_bytes() },
        ]
        .into_iter()
        .chain(saved.map(|saved| Field::Saved { saved }))
        .for_each(|field| field.put_frame(&mut fields));
        fields.put(out);
    }

    fn take(input: &mut &[u8]) -> Result<Self, WireError> {
        let mut fields = <&[u8]>::take(input)?;
        let (mut game, mut setup, mut rules, mut saved, mut fingerprint) =
            (None, None, None, None, 0);
        while let Some(field) = Field::take_frame(&mut fields)? {
            match field {
                Field::Game { game: value } => game = Some(value),
                Field::Setup { setup: value } => setup = Some(value),
                Field::Rules { rules: value } => rules = Some(value),
                Field::Saved { saved: value } => saved = Some(value),
                Field::Fingerprint { bytes } => fingerprint = u64::from_le_bytes(bytes),
            }
        }
        let header = Self {
            game: game.ok_or(WireError::Missing("the header's game"))?,
            setup: setup.ok_or(WireError::Missing("the header's setup"))?,
            rules: rules.ok_or(WireError::Missing("the header's rules"))?,
            saved,
            fingerprint,
        };
        header.validate().map_err(|_| WireError::Invalid("a term of the match"))?;
        Ok(header)
    }
}
