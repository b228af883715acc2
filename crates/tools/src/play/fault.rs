//! Faults that are planted in a match on purpose.

use std::str::FromStr;
use std::time::Duration;

use clap::ValueEnum;
use tickloom::{Game, PlayerId, Seat, SeatKind, Setup};
use tickloom_cli_common::{Error, numbers};

#[derive(Clone, Debug, clap::Args)]
#[command(about = None, long_about = None, next_help_heading = "Faults")]
pub(crate) struct FaultArgs {
    /// Plant a fault, by default within the first third: glitch (its state is corrupted once),
    /// cheat (it simulates wrongly from then on), outage (its link is dead), leave, or join (it drops
    /// in late). Repeatable
    #[arg(long = "fault", value_name = "KIND:PLAYER[@SECOND]")]
    faults: Vec<FaultFlag>,

    /// How long an outage lasts
    #[arg(long, value_name = "S", default_value = "5", value_parser = numbers::seconds)]
    pub(crate) outage_seconds: Duration,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub(crate) enum FaultKind {
    Glitch,
    Cheat,
    Outage,
    Leave,
    Join,
}

/// A fault of one player's.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Fault {
    pub(crate) kind: FaultKind,
    /// The time since the match began.
    pub(crate) at: Duration,
}

#[derive(Clone, Debug)]
struct FaultFlag {
    kind: FaultKind,
    player: PlayerId,
    at: Option<Duration>,
}

impl FromStr for FaultFlag {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (kind, rest) = text.split_once(':').ok_or("expected a fault such as cheat:1@5")?;
        let (player, at) = rest.split_once('@').map_or((rest, None), |(who, at)| (who, Some(at)));
        Ok(Self {
            kind: FaultKind::from_str(kind, true)
                .map_err(|_| "the kinds of fault are glitch, cheat, outage, leave and join")?,
            player: PlayerId::new(player.parse().map_err(|_| "the player is a number from 0")?),
            at: at
                .map(numbers::seconds)
                .transpose()
                .map_err(|cause| format!("after @, {cause}"))?,
        })
    }
}

impl FaultArgs {
    /// Refuses a fault that would never strike.
    pub(crate) fn check(&self, players: &[PlayerId], length: Duration) -> Result<(), Error> {
        for fault in &self.faults {
            if !players.contains(&fault.player) {
                let (named, count) = (fault.player.get(), players.len());
                return Err(Error::new(format_args!(
                    "`--fault` names player {named}, but the match has {count}, counted from 0"
                )));
            }
            if let Some(at) = fault.at.filter(|&at| at >= length) {
                let (at, length) = (at.as_secs_f64(), length.as_secs_f32());
                return Err(Error::new(format_args!(
                    "`--fault` is set for second {at}, but the match ends after {length} s"
                )));
            }
        }
        Ok(())
    }

    /// One player's faults, in the order in which they strike.
    pub(crate) fn of(&self, player: PlayerId, length: Duration) -> Vec<Fault> {
        // Two glitches before one vote would corrupt alike and side with each other, or with a
        // cheat. So those without a time are spread over the first third.
        let is_spread = |flag: &FaultFlag| flag.kind == FaultKind::Glitch && flag.at.is_none();
        let spread = self.faults.iter().filter(|flag| is_spread(flag)).count() as u32;
        let (mut faults, mut placed) = (Vec::new(), 0);
        for flag in &self.faults {
            placed += u32::from(is_spread(flag));
            let usual =
                if is_spread(flag) { length / 3 * placed / (spread + 1) } else { length / 3 };
            if flag.player == player {
                faults.push(Fault { kind: flag.kind, at: flag.at.unwrap_or(usual) });
            }
        }
        faults.sort_by_key(|fault| fault.at);
        faults
    }

    /// When a player drops in, if it is not there from the start.
    pub(crate) fn arrival_of(&self, player: PlayerId, length: Duration) -> Option<Duration> {
        self.of(player, length).iter().find(|fault| fault.kind == FaultKind::Join).map(|it| it.at)
    }

    /// `setup`, with seats to drop into for those who join late.
    pub(crate) fn open_seats(&self, game: &impl Game, setup: Setup) -> Result<Setup, Error> {
        let is_late = |player| self.arrival_of(player, Duration::ZERO).is_some();
        if !setup.players().any(is_late) {
            return Ok(setup);
        } else if setup.required_players().all(is_late) {
            return Err(Error::new("`--fault join` leaves nobody to start the match"));
        }
        let seats = setup.players().zip(setup.seats().iter().cloned());
        let open = |(player, seat): (_, Seat)| {
            if is_late(player) { seat.with_kind(SeatKind::DropIn) } else { seat }
        };
        let setup = Setup::from_seats(setup.seed(), seats.map(open)).with_options(setup.options());
        let refused = |why| Error::new(format_args!("the game lets nobody drop in: {why}"));
        game.accept(&setup).map(|()| setup).map_err(refused)
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.faults.is_empty()
    }
}
