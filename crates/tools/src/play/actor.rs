//! A bot at the controls of a client: it gives commands on cue, and plants its faults.

use std::collections::VecDeque;
use std::iter::Peekable;
use std::time::Duration;

use tickloom::check::{Direction, LinkProfile};
use tickloom::{Client, Game, InputDelay, Mode, Notice, PlayerId, PlayerSet, Rng, Rules, Status};
use tickloom::{Tampering, Tick, limits};
use tickloom_cli_common::output::{counted, plain};
use tickloom_cli_common::traffic::{Cue, Traffic};
use tickloom_protocol::{GameId, TickRate};

use super::fault::{Fault, FaultArgs, FaultKind};
use super::flags::Link;
use crate::Tools;
use crate::tools::Bot;
use crate::wording::Incident;

/// The time between a real-time bot's updates. It is short, since commands leave only then.
pub(crate) const FRAME: Duration = Duration::from_millis(4);
/// How long before the end even a bot on a perfect link falls quiet.
const MARGIN: Duration = Duration::from_millis(400);
/// How long a client can take to find that its link is back, and to reconnect.
const RECOVERY: Duration = Duration::from_millis(2_500);
/// Whoever gets in after this much of the match has joined late.
const LATE: Duration = Duration::from_secs(1);
const MAX_INCIDENTS: usize = 64;

/// What a bot is to do, whichever seat it gets.
#[derive(Clone, Debug)]
pub(crate) struct Part {
    pub(crate) seed: u64,
    pub(crate) traffic: Traffic,
    pub(crate) link: Link,
    pub(crate) faults: FaultArgs,
}

pub(crate) struct Actor<G: Game> {
    bot: Bot<G>,
    rate: TickRate,
    part: Part,
    /// Made once the match has begun.
    script: Option<Script>,
    /// The match's time when it last acted, and the caller's.
    time: Duration,
    acted_at: Duration,
    /// When the present outage ends, on the caller's clock.
    dead_until: Option<Duration>,
    new_link: Option<LinkProfile>,
    /// When it began to join, until it has the match's state.
    joining_since: Option<Duration>,
    /// The players to whom it has a direct link.
    direct: PlayerSet,
    incidents: Vec<Incident>,
}

struct Script {
    player: PlayerId,
    rng: Rng,
    cues: Peekable<Box<dyn Iterator<Item = Cue> + Send>>,
    faults: VecDeque<Fault>,
    /// From this time of the match on, a command might not land before its end.
    quiet_from: Duration,
}

impl<G: Game> Actor<G> {
    pub(crate) fn new(tools: &Tools<G>, part: Part) -> Self {
        let (bot, rate) = (tools.bot.clone(), GameId::of(&tools.game.info()).tick_rate);
        Self {
            bot,
            rate,
            part,
            script: None,
            time: Duration::ZERO,
            acted_at: Duration::ZERO,
            dead_until: None,
            new_link: None,
            joining_since: None,
            direct: PlayerSet::EMPTY,
            incidents: Vec::new(),
        }
    }

    /// Call it after each of the client's updates. `now` is on any clock that does not stop.
    pub(crate) fn act(&mut self, now: Duration, client: &mut Client<G>) {
        if self.dead_until.take_if(|until| *until <= now).is_some() {
            self.new_link = Some(self.part.link.profile.clone());
        }
        self.note_news(client);
        self.note_direct_links(client);
        if client.rules().is_some_and(|rules| rules.shared_delay) {
            client.set_input_delay(InputDelay::Auto);
        }
        self.note_entry(now, client);
        if client.tick() == Tick::ZERO || client.status().is_over() {
            return;
        }
        let time = self.match_time(now, client);
        let Some(mut script) = self.script.take().or_else(|| self.write_script(time, client))
        else {
            return;
        };
        while let Some(cue) = script.cues.next_if(|cue| cue.at <= time) {
            // The flags say nothing about a real link's delay.
            if time + 2 * client.stats().round_trip < script.quiet_from {
                self.give_command(&mut script, cue, client);
            }
        }
        while let Some(fault) = script.faults.pop_front_if(|fault| fault.at <= time) {
            self.plant(fault.kind, now, client);
        }
        self.script = Some(script);
    }

    /// The link that the client should have from now on, if that has changed.
    pub(crate) fn take_new_link(&mut self) -> Option<LinkProfile> {
        self.new_link.take()
    }

    /// What only the client knows: its heals, its links, and how long a late join has taken.
    pub(crate) fn incidents(&self) -> &[Incident] {
        &self.incidents
    }

    /// The time on the match's clock, which runs on while this client is cut off or behind.
    fn match_time(&mut self, now: Duration, client: &Client<G>) -> Duration {
        let behind = if let Status::CatchingUp { behind } = *client.status() { behind } else { 0 };
        let shown = self.rate.time_of(client.tick() + behind)
            + self.rate.period().mul_f32(client.fraction());
        let is_cut_off = matches!(client.status(), Status::Waiting { .. })
            && client
                .rules()
                .is_some_and(|it| it.mode == Mode::Rollback && it.max_prediction.is_none());
        let elapsed = now - std::mem::replace(&mut self.acted_at, now);
        self.time = shown.max(if is_cut_off { self.time + elapsed } else { self.time });
        self.time
    }

    fn write_script(&self, time: Duration, client: &Client<G>) -> Option<Script> {
        let (player, rules) = client.player().zip(client.rules())?;
        let length = rules.last_tick.map_or(limits::MATCH_LENGTH, |tick| self.rate.time_of(tick));
        let mut rng = Rng::with_stream(self.part.seed, player.get().into()).fork();
        let faults = self.part.faults.of(player, length);

        let mut cues = self.part.traffic.cues(player, rng.fork()).peekable();
        // A bot that resumes a seat does not make up for the time that it was gone.
        while cues.next_if(|cue| cue.at + Duration::from_secs(1) < time).is_some() {}
        let quiet_from = self.quiet_from(length, rules, &faults);
        Some(Script { player, rng, cues, faults: faults.into(), quiet_from })
    }

    fn quiet_from(&self, length: Duration, rules: &Rules, faults: &[Fault]) -> Duration {
        let turn = if let Mode::Lockstep { turn } = rules.mode { turn } else { Duration::ZERO };
        let margin = MARGIN + turn + self.part.link.worst_delay;
        let outages = faults.iter().rev().filter(|fault| fault.kind == FaultKind::Outage);
        // An outage that reaches to the end is, for this player's commands, the end.
        outages.fold(length.saturating_sub(margin), |quiet_from, outage| {
            let is_back = outage.at + self.part.faults.outage_seconds + RECOVERY <= quiet_from;
            if is_back { quiet_from } else { quiet_from.min(outage.at.saturating_sub(margin)) }
        })
    }

    fn give_command(&self, script: &mut Script, cue: Cue, client: &mut Client<G>) {
        let command = client.state().and_then(|it| (self.bot)(it, script.player, &mut script.rng));
        let Some(command) = command else { return };
        let mut bytes = postcard::to_allocvec(&command).expect("a bot's command can be encoded");
        bytes.resize(bytes.len().max(cue.bytes), 0);
        // A command that is refused, for a full queue, does not count as sent.
        let _ = client.submit_bytes(None, &bytes);
    }

    fn plant(&mut self, kind: FaultKind, now: Duration, client: &mut Client<G>) {
        match kind {
            FaultKind::Glitch => client.corrupt(Tampering::Once),
            FaultKind::Cheat => client.corrupt(Tampering::Always),
            FaultKind::Leave => client.quit(),
            FaultKind::Join => {} // It has, by now.
            FaultKind::Outage => {
                let cut =
                    |link: LinkProfile, way| link.with_outage(way, Duration::ZERO..Duration::MAX);
                let link = self.part.link.profile.clone();
                self.new_link = Some([Direction::Up, Direction::Down].into_iter().fold(link, cut));
                self.dead_until = Some(now + self.part.faults.outage_seconds);
            }
        }
    }

    fn note_entry(&mut self, now: Duration, client: &Client<G>) {
        let Some(player) = client.player().filter(|_| client.tick() > Tick::ZERO) else {
            self.joining_since =
                self.joining_since.or(Some(now)).filter(|_| *client.status() == Status::Joining);
            return;
        };
        if let Some(since) =
            self.joining_since.take().filter(|_| self.rate.time_of(client.tick()) > LATE)
        {
            let text = format!(
                "has the match's state, {:.1} s after it asked",
                (now - since).as_secs_f32()
            );
            self.incidents.push(Incident { tick: client.tick(), player, text });
        }
    }

    fn note(&mut self, client: &Client<G>, tick: Tick, text: String) {
        if let Some(player) = client.player().filter(|_| self.incidents.len() < MAX_INCIDENTS) {
            self.incidents.push(Incident { tick, player, text });
        }
    }

    fn note_news(&mut self, client: &Client<G>) {
        for notice in client.notices() {
            match notice {
                Notice::Healed { tick, differences, .. } => {
                    let text = match differences.first() {
                        Some(difference) => format!("healed: {}", plain(&difference.to_string())),
                        None => "healed from another player's state".into(),
                    };
                    self.note(client, *tick, text);
                }
                Notice::SlowLink { round_trip, needed_delay, .. } => {
                    let (time, delay) = (round_trip.as_millis(), counted(*needed_delay, "tick"));
                    let text =
                        format!("is too far from the relay: {time} ms needs a delay of {delay}");
                    self.note(client, client.tick(), text);
                }
                _ => {}
            }
        }
    }

    fn note_direct_links(&mut self, client: &Client<G>) {
        for peer in client.peers().filter(|_| !client.status().is_over()) {
            let Some(seat) = peer.seats.first() else { continue };
            if peer.is_direct == self.direct.contains(seat) {
                continue;
            }
            let text = if peer.is_direct {
                self.direct.insert(seat);
                format!("has a direct link to player {}", seat.get())
            } else {
                self.direct.remove(seat);
                format!("hears player {} through the relay again", seat.get())
            };
            self.note(client, client.tick(), text);
        }
    }
}
