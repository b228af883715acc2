//! What a client knows of the other players' links and timing, and what it reports of its own.

use std::time::Duration;

use tickloom_protocol::Features;
use tickloom_protocol::link::{LIVE_WINDOW, Urgency};
use tickloom_protocol::wire::{Request, Telemetry};

use super::cadence::Standing;
use super::delay::{Circumstances, Delay};
use super::direct::DirectLink;
use super::{Client, InputDelay};
use crate::{Game, Participant, PlayerSet, limits};

const REPORT_GAP: Duration = Duration::from_millis(500);
/// Telemetry gives ticks in this many parts.
const PARTS: f64 = 100.0;
/// A direct link that is no more than this slower counts as the faster way, so that on a LAN, where
/// the two are alike, the answer does not flicker.
const SAME_WAY: Duration = Duration::from_millis(5);
/// A longer round trip or jitter can only be a lie.
const MAX_REPORTED: Duration = Duration::from_secs(2);

/// How the link to another player stands. It rests partly on that player's word.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
#[doc(alias("opponent", "NetworkStats"))]
pub struct PeerStats {
    /// That player's seats.
    pub seats: PlayerSet,
    /// The round trip to it, on the faster way.
    #[doc(alias("ping", "rtt"))]
    pub round_trip: Duration,
    /// How much that changes from one packet to the next.
    pub jitter: Duration,
    /// Whether that way is a [direct link](Client::set_direct), and not through the relay.
    pub is_direct: bool,
    /// By how many ticks this client runs ahead of it, going by the commands of both. Each one makes
    /// this client's rollbacks a tick deeper, and that player's a tick shallower.
    #[doc(alias("frames_ahead", "rift"))]
    pub advantage: f32,
    /// Whether its packets have stopped reaching the relay, if only for a moment.
    pub has_hiccup: bool,
}

#[derive(Debug)]
pub(super) struct Peer {
    pub(super) seats: PlayerSet,
    telemetry: Telemetry,
    advantage: f32,
    /// It is there while both players allow one, whether it carries anything or not.
    pub(super) direct: Option<Box<DirectLink>>,
}

/// The other players of a small room, once they have reported.
#[derive(Debug, Default)]
pub(super) struct Peers {
    pub(super) list: Vec<Peer>,
    /// The seats of all other players that are still in the match.
    others: PlayerSet,
    own: PlayerSet,
    is_crowded: bool,
    pub(super) hiccup: PlayerSet,
    reported: Option<Telemetry>,
    next_report: Duration,
}

impl Peers {
    pub(super) fn seats(&self) -> PlayerSet {
        self.others
    }

    /// Those who may be the cause of a hold, as narrowly as that is known.
    pub(super) fn suspects(&self) -> PlayerSet {
        if self.hiccup.is_empty() { self.others } else { self.hiccup }
    }

    pub(super) fn report_soon(&mut self) {
        self.next_report = Duration::ZERO;
    }

    pub(super) fn handle_new_connection(&mut self) {
        (self.hiccup, self.reported) = (PlayerSet::EMPTY, None);
        self.report_soon();
    }

    /// Forgets whoever has left its seats. A direct link belongs to the seats at both of its ends.
    pub(super) fn handle_participants(&mut self, own: PlayerSet, participants: &[Participant]) {
        let others = participants.iter().filter(|it| !it.has_left && it.seats != own);
        self.others = others.clone().fold(PlayerSet::EMPTY, |all, it| all.union(it.seats));
        self.is_crowded = others.clone().count() >= limits::PEERS;
        let keeps = std::mem::replace(&mut self.own, own) == own && !self.is_crowded;
        self.list.retain(|peer| keeps && others.clone().any(|it| it.seats == peer.seats));
        if self.list.len() < others.count() && !self.is_crowded {
            self.report_soon();
        }
    }

    /// Returns whether that player has moved by a tick against the clock.
    fn handle_telemetry(&mut self, seats: PlayerSet, mut telemetry: Telemetry) -> bool {
        telemetry.round_trip = telemetry.round_trip.min(MAX_REPORTED);
        telemetry.jitter = telemetry.jitter.min(MAX_REPORTED);
        let is_known = self.list.iter().any(|peer| peer.seats == seats);
        let is_another = !seats.is_empty() && seats.difference(self.others).is_empty();
        if !is_known && is_another && self.list.len() + 1 < limits::PEERS {
            self.list.push(Peer { seats, telemetry, advantage: 0.0, direct: None });
        }
        let Some(peer) = self.list.iter_mut().find(|peer| peer.seats == seats) else {
            return false;
        };
        let before = std::mem::replace(&mut peer.telemetry, telemetry);
        if let Some(excess) = self.reported.and_then(|own| excess_lateness(&own, &telemetry)) {
            peer.advantage = (excess / 2.0) as f32;
        }
        f64::from(before.lag.abs_diff(telemetry.lag)) > PARTS / 2.0
    }

    /// Opens and closes direct links, as both ends now allow.
    pub(super) fn settle_direct_links(&mut self, now: Duration, is_allowed: bool) {
        for peer in &mut self.list {
            match is_allowed && peer.telemetry.allows_direct {
                true => _ = peer.direct.get_or_insert_with(|| Box::new(DirectLink::new(now))),
                false => peer.direct = None,
            }
        }
    }

    /// It goes by this client's last report and not by the present, so that all players see the same.
    pub(super) fn standing(&self) -> Option<Standing> {
        let own = self.reported.filter(|_| !self.list.is_empty())?;
        let all = self.list.iter().map(|peer| &peer.telemetry).chain([&own]);
        let lags = all.map(|telemetry| f64::from(telemetry.lag) / PARTS);
        Some(Standing {
            own_lag: f64::from(own.lag) / PARTS,
            mean_lag: lags.clone().sum::<f64>() / (self.list.len() + 1) as f64,
            least_lag: lags.clone().fold(f64::MAX, f64::min),
            most_lag: lags.fold(f64::MIN, f64::max),
            excess_lateness: match &self.list[..] {
                [other] => excess_lateness(&own, &other.telemetry),
                _ => None,
            },
        })
    }
}

fn excess_lateness(own: &Telemetry, other: &Telemetry) -> Option<f64> {
    Some((f64::from(own.lateness?) - f64::from(other.lateness?)) / PARTS)
}

impl<G: Game> Client<G> {
    /// How the link to each other player stands, in a room of up to four machines. A player shows
    /// here within about a second of joining, unless it or the relay is of the first release.
    #[doc(alias("opponents", "remote_player_stats"))]
    pub fn peers(&self) -> impl Iterator<Item = PeerStats> + use<'_, G> {
        let own = self.connection.path();
        self.peers.list.iter().map(move |peer| {
            let relayed = own.round_trip().unwrap_or_default() + peer.telemetry.round_trip;
            let link = peer.direct.as_ref().filter(|link| link.is_up(self.now));
            let direct = link.and_then(|link| Some((link.path.round_trip()?, link.path.jitter())));
            let direct = direct.filter(|&(round_trip, _)| round_trip <= relayed + SAME_WAY);
            let (round_trip, jitter) =
                direct.unwrap_or((relayed, own.jitter() + peer.telemetry.jitter));
            PeerStats {
                seats: peer.seats,
                round_trip,
                jitter,
                is_direct: direct.is_some(),
                advantage: peer.advantage,
                has_hiccup: !self.peers.hiccup.intersection(peer.seats).is_empty(),
            }
        })
    }

    pub(super) fn handle_telemetry(&mut self, seats: PlayerSet, telemetry: Telemetry) {
        let has_moved = self.peers.handle_telemetry(seats, telemetry);
        if let Some(play) = self.play.as_mut().filter(|_| has_moved) {
            play.lateness.forget();
            self.peers.report_soon();
        }
        self.peers.settle_direct_links(self.now, self.allows_direct());
    }

    /// Follows the game's choice of input delay, or the link.
    pub(super) fn choose_delay(&mut self) {
        let (now, choice) = (self.now, self.options.input_delay);
        self.with_circumstances(|delay, case| delay.choose(now, choice, case));
    }

    fn with_circumstances<T>(
        &mut self,
        act: impl FnOnce(&mut Delay, Circumstances<'_>) -> T,
    ) -> Option<T> {
        let is_automatic = self.options.input_delay == InputDelay::Auto;
        let to_others = is_automatic.then(|| self.peers().map(|peer| peer.round_trip).max());
        let header =
            self.play.as_ref().map(|play| play.header()).or(self.room.open_terms.as_ref())?;
        let case = Circumstances {
            header,
            speed: self.clock.speed(),
            path: &self.connection.path(),
            shortest: self.clock.round_trip(),
            to_others: to_others.flatten(),
        };
        Some(act(&mut self.pacing.delay, case))
    }

    /// Twice a second, looks at this player's link and tells the others.
    #[inline]
    pub(super) fn report_telemetry(&mut self) {
        if self.now >= self.peers.next_report && !self.players.is_empty() {
            self.report_telemetry_now();
        }
    }

    fn report_telemetry_now(&mut self) {
        let path = self.connection.path();
        let Some(round_trip) = path.round_trip().filter(|_| self.connection.is_welcomed) else {
            return;
        };
        self.peers.next_report = self.now + REPORT_GAP;
        if !self.status.is_over() {
            let warning = self.with_circumstances(|delay, case| delay.watch_link(case));
            self.notices.extend(warning.flatten());
        }

        let in_parts = |ticks: f64| (ticks * PARTS).round() as i32;
        let lateness = self.play.as_ref().and_then(|play| play.lateness.mean());
        let telemetry = Telemetry {
            round_trip,
            jitter: path.jitter(),
            delay: self.pacing.delay.own,
            lag: self.pacing.cadence.as_ref().map_or(0, |cadence| in_parts(cadence.lag())),
            lateness: lateness.map(|ticks| in_parts(ticks.into())),
            allows_direct: self.allows_direct(),
        };
        let has_audience = !self.peers.others.is_empty() && !self.peers.is_crowded;
        let is_wanted = has_audience || self.header().is_some_and(|header| header.shares_delay());
        if let Some(link) = self.connection.room_link().filter(|it| it.live_backlog() < LIVE_WINDOW)
            && is_wanted
            && self.room.relay.contains(Features::TELEMETRY)
        {
            link.send(&Request::Telemetry { telemetry }, Urgency::Lazy);
            self.peers.reported = Some(telemetry);
        }
    }
}
