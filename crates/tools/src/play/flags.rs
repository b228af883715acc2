//! The flags that describe a match and its network.

use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::{ArgGroup, value_parser};
use tickloom::check::{LinkProfile, Trace};
use tickloom::{Game, Mode, Rules, Setup, Tick, limits};
use tickloom_cli_common::{Error, files, numbers};
use tickloom_protocol::GameId;

use crate::Tools;

const DEFAULT_LENGTH: Duration = Duration::from_secs(15);
const DEFAULT_TURN: Duration = Duration::from_millis(200);
const DEFAULT_BUFFER: Duration = Duration::from_millis(500);
/// What it can take to repeat a packet, beyond the round trip.
const RESEND_SLACK: Duration = Duration::from_millis(100);
/// The chance of a command still being lost that is small enough to ignore.
const NEGLIGIBLE: f64 = 1e-4;

/// What a room is created with.
#[derive(Clone, Debug, clap::Args)]
#[command(about = None, long_about = None, next_help_heading = "Match")]
pub(crate) struct TermsArgs {
    /// The number of players [default: 4 for a whole match and 2 for a bot, if the game allows]
    #[arg(long, value_name = "N", value_parser = value_parser!(u8).range(1..=limits::SEATS as i64))]
    players: Option<u8>,

    /// End the match after this much game time [default: 15]
    #[arg(long, value_name = "S", value_parser = numbers::seconds, allow_negative_numbers = true)]
    seconds: Option<Duration>,

    /// Decides the game's, the bots' and the network's chances
    #[arg(long, value_name = "N", default_value_t = 1)]
    pub(crate) seed: u64,

    /// Run only final ticks, with no prediction
    #[arg(long)]
    lockstep: bool,

    /// How long a command takes to act in lockstep [default: 200]
    #[arg(long, value_name = "MS", requires = "lockstep", value_parser = numbers::milliseconds)]
    turn: Option<Duration>,

    /// Have a referee check every vote, so that it outranks any majority. `demo` and `sim` attach one
    #[arg(long)]
    pub(crate) always_referee: bool,

    /// Heal a player whose state differs as often as needed, and never evict it
    #[arg(long)]
    never_evict: bool,

    /// Hold the match sooner than predict more than this many ticks
    #[arg(long, value_name = "TICKS", conflicts_with = "lockstep")]
    #[arg(value_parser = value_parser!(u32).range(1..=i64::from(limits::PREDICTION_TICKS)))]
    max_prediction: Option<u32>,

    /// Give all players one input delay, which follows the way between them
    #[arg(long, conflicts_with = "lockstep")]
    shared_delay: bool,
}

impl TermsArgs {
    /// Without `--players`, the match has `usual_players`, or else the fewest that the game takes.
    pub(crate) fn resolve<G: Game>(
        &self,
        tools: &Tools<G>,
        usual_players: u8,
    ) -> Result<(Setup, Rules), Error> {
        let counts: Vec<u8> = match self.players {
            Some(players) => vec![players],
            None => [usual_players].into_iter().chain(2..=limits::SEATS as u8).chain([1]).collect(),
        };
        let setup = tools.setup(self.seed, &counts, self.seconds.is_some())?;
        let awaited = setup.required_players().count();
        if let Some(players) = self.players.filter(|&players| usize::from(players) != awaited) {
            return Err(Error::new(format_args!(
                "`--players` is {players}, but the game's setup waits for {awaited}; \
                 bots take only the seats that are `Required`"
            )));
        }

        let info = tools.game.info();
        let mut rules = info.rules().clone();
        let ticks = GameId::of(&info).tick_rate.ticks_in(self.seconds.unwrap_or(DEFAULT_LENGTH));
        if ticks == 0 {
            return Err(Error::new("`--seconds` is shorter than one tick"));
        }
        rules.last_tick = Some(Tick::new(ticks));
        if self.lockstep && (self.turn.is_some() || rules.mode == Mode::Rollback) {
            rules.mode = Mode::Lockstep { turn: self.turn.unwrap_or(DEFAULT_TURN) };
        }
        rules.always_referee |= self.always_referee;
        rules.never_evict |= self.never_evict;
        rules.max_prediction = self.max_prediction.or(rules.max_prediction);
        rules.shared_delay |= self.shared_delay;
        Ok((setup, rules))
    }
}

/// The simulated network.
#[derive(Clone, Debug, clap::Args)]
#[command(about = None, long_about = None, next_help_heading = "Network")]
#[command(group = ArgGroup::new("bottleneck").args(["bandwidth", "link_trace"]).multiple(true))]
pub(crate) struct LinkArgs {
    /// The round trip from each player to the relay
    #[arg(long, value_name = "MS", default_value = "0", value_parser = numbers::milliseconds)]
    #[arg(allow_negative_numbers = true)]
    rtt: Duration,

    /// How much longer or shorter a round trip can be
    #[arg(long, value_name = "MS", default_value = "0", value_parser = numbers::milliseconds)]
    #[arg(allow_negative_numbers = true)]
    jitter: Duration,

    /// The share of packets that is lost in each direction
    #[arg(long, value_name = "PERCENT", default_value = "0", value_parser = numbers::loss)]
    #[arg(allow_negative_numbers = true)]
    loss: f64,

    /// What each link carries in each direction, in kbit/s with all headers [default: no limit]
    #[arg(long, value_name = "KBITS", value_parser = value_parser!(u32).range(1..))]
    #[arg(allow_negative_numbers = true)]
    bandwidth: Option<u32>,

    /// How long a packet may queue before it is dropped [default: 500 with --bandwidth]
    #[arg(long, value_name = "MS", requires = "bottleneck", value_parser = numbers::milliseconds)]
    #[arg(allow_negative_numbers = true)]
    buffer: Option<Duration>,

    /// The last player's link also follows the Mahimahi traces PREFIX.up and PREFIX.down
    #[arg(long, value_name = "PREFIX")]
    link_trace: Option<PathBuf>,
}

/// One player's link.
#[derive(Clone, Debug)]
pub(crate) struct Link {
    pub(crate) profile: LinkProfile,
    /// How long a command can take to cross it, through losses and stalls.
    pub(crate) worst_delay: Duration,
}

impl LinkArgs {
    /// The link of every player but the last.
    pub(crate) fn ordinary(&self) -> Link {
        let loss = self.loss / 100.0;
        let mut profile = LinkProfile::default().with_round_trip(self.rtt).with_jitter(self.jitter);
        if let Some(kbits) = self.bandwidth {
            profile = profile.with_bandwidth(kbits);
        }
        if let Some(buffer) = self.buffer() {
            profile = profile.with_buffer(buffer);
        }
        let queueing = self.bandwidth.and(self.buffer()).unwrap_or_default();
        let tries = NEGLIGIBLE.log(loss).ceil().max(1.0);
        Link {
            profile: profile.with_loss(loss as f32),
            worst_delay: (self.rtt + self.jitter + RESEND_SLACK).mul_f64(tries) + queueing,
        }
    }

    fn buffer(&self) -> Option<Duration> {
        self.buffer.or(self.bandwidth.map(|_| DEFAULT_BUFFER))
    }

    /// The last player's link.
    pub(crate) fn traced(&self) -> Result<Link, Error> {
        let link = self.ordinary();
        let Some(prefix) = &self.link_trace else { return Ok(link) };
        // A shell completes the prefix to one of the two files, or up to their dot.
        let is_completed =
            prefix.extension().is_some_and(|it| it == "up" || it == "down" || it.is_empty());
        let is_whole = !is_completed || prefix.with_added_extension("up").exists();
        let prefix = if is_whole { prefix.clone() } else { prefix.with_extension("") };

        let up = read_trace(&prefix.with_added_extension("up"))?;
        let down = read_trace(&prefix.with_added_extension("down"))?;
        Ok(Link {
            worst_delay: link.worst_delay + up.longest_stall().max(down.longest_stall()),
            profile: link.profile.with_trace(up, down),
        })
    }

    /// The network in a few words, unless it is perfect.
    pub(crate) fn describe(&self) -> Option<String> {
        let ms = |time: Duration| time.as_micros() as f64 / 1e3;
        let parts = [
            (!self.rtt.is_zero()).then(|| format!("{} ms round trip", ms(self.rtt))),
            (!self.jitter.is_zero()).then(|| format!("{} ms jitter", ms(self.jitter))),
            (self.loss > 0.0).then(|| format!("{}% loss", self.loss)),
            self.bandwidth.map(|kbits| format!("{kbits} kbit/s")),
            self.buffer().map(|buffer| format!("{} ms buffer", ms(buffer))),
            self.link_trace.as_ref().map(|_| "one recorded link".into()),
        ];
        let parts: Vec<_> = parts.into_iter().flatten().collect();
        (!parts.is_empty()).then(|| parts.join(", "))
    }
}

fn read_trace(path: &Path) -> Result<Trace, Error> {
    const KIND: &str = "link trace";
    Trace::parse(&files::read_text(KIND, path)?)
        .map_err(|error| Error::in_file(KIND, path, format_args!("cannot be used: {error}")))
}
