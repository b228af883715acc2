//! A match's setup and rules, as a token writes them. A misspelled field is refused, not ignored.

use std::time::Duration;

use data_encoding::{BASE64, BASE64_NOPAD};
use serde::{Deserialize, Serialize};
use tickloom_protocol::{Mode, Rules, Seat, SeatKind, Setup, SpeedControl, Tick};

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct SetupClaim {
    seed: u64,
    seats: Vec<SeatClaim>,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    options: String,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct SeatClaim {
    team: u8,
    #[serde(default)]
    kind: KindClaim,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    loadout: String,
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum KindClaim {
    #[default]
    Required,
    DropIn,
    Unowned,
    Closed,
}

impl From<&Setup> for SetupClaim {
    fn from(setup: &Setup) -> Self {
        let seat = |seat: &Seat| SeatClaim {
            team: seat.team(),
            kind: match seat.kind() {
                SeatKind::DropIn => KindClaim::DropIn,
                SeatKind::Unowned => KindClaim::Unowned,
                SeatKind::Closed => KindClaim::Closed,
                _ => KindClaim::Required,
            },
            loadout: BASE64.encode(seat.loadout()),
        };
        let seats = setup.seats().iter().map(seat).collect();
        Self { seed: setup.seed(), seats, options: BASE64.encode(setup.options()) }
    }
}

impl TryFrom<SetupClaim> for Setup {
    type Error = String;

    fn try_from(claim: SetupClaim) -> Result<Self, String> {
        let seat = |seat: SeatClaim| {
            let kind = match seat.kind {
                KindClaim::Required => SeatKind::Required,
                KindClaim::DropIn => SeatKind::DropIn,
                KindClaim::Unowned => SeatKind::Unowned,
                KindClaim::Closed => SeatKind::Closed,
            };
            Ok(Seat::new(seat.team).with_kind(kind).with_loadout(bytes("loadout", &seat.loadout)?))
        };
        let seats = claim.seats.into_iter().map(seat).collect::<Result<Vec<_>, String>>()?;
        Ok(Self::from_seats(claim.seed, seats).with_options(bytes("options", &claim.options)?))
    }
}

/// Reads base64 in either alphabet, with or without padding.
pub(super) fn bytes(field: &str, text: &str) -> Result<Vec<u8>, String> {
    let text = text.trim_end_matches('=').replace('-', "+").replace('_', "/");
    BASE64_NOPAD
        .decode(text.as_bytes())
        .map_err(|cause| format!("`{field}` is not base64: {cause}"))
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct RulesClaim {
    #[serde(skip_serializing_if = "Option::is_none")]
    lockstep_turn_ms: Option<u64>,
    grace_ms: u64,
    hash_interval: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    last_tick: Option<u32>,
    seat_hold_ms: u64,
    allowance_ms: u64,
    spectator_delay_ms: u64,
    promise_interval_ms: u64,
    seal_interval_ms: u64,
    repeats: u8,
    always_referee: bool,
    forfeit: bool,
    // The rest are left out unless they are used, since an older relay refuses a token that names them.
    #[serde(skip_serializing_if = "is_default")]
    never_evict: bool,
    #[serde(skip_serializing_if = "is_default")]
    lobby: bool,
    #[serde(skip_serializing_if = "is_default")]
    load_time_ms: Option<u64>,
    #[serde(skip_serializing_if = "is_default")]
    rematch_time_ms: u64,
    #[serde(skip_serializing_if = "is_default")]
    speed_control: SpeedClaim,
    #[serde(skip_serializing_if = "is_default")]
    adaptive_speed: bool,
    #[serde(skip_serializing_if = "is_default")]
    server_commands: bool,
    #[serde(skip_serializing_if = "is_default")]
    record_names: bool,
    #[serde(skip_serializing_if = "is_default")]
    record_chat: bool,
    #[serde(skip_serializing_if = "is_default")]
    max_prediction: Option<u32>,
    #[serde(skip_serializing_if = "is_default")]
    shared_delay: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum SpeedClaim {
    #[default]
    Nobody,
    Owner,
    Anyone,
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

impl Default for RulesClaim {
    fn default() -> Self {
        Self::from(&Rules::default())
    }
}

impl From<&Rules> for RulesClaim {
    fn from(rules: &Rules) -> Self {
        let ms = |time: Duration| time.as_millis().try_into().unwrap_or(u64::MAX);
        Self {
            lockstep_turn_ms: match rules.mode {
                Mode::Lockstep { turn } => Some(ms(turn)),
                _ => None,
            },
            grace_ms: ms(rules.grace),
            hash_interval: rules.hash_interval,
            last_tick: rules.last_tick.map(Tick::get),
            seat_hold_ms: ms(rules.seat_hold),
            allowance_ms: ms(rules.allowance),
            spectator_delay_ms: ms(rules.spectator_delay),
            promise_interval_ms: ms(rules.promise_interval),
            seal_interval_ms: ms(rules.seal_interval),
            repeats: rules.repeats,
            always_referee: rules.always_referee,
            forfeit: rules.forfeit,
            never_evict: rules.never_evict,
            lobby: rules.lobby,
            load_time_ms: rules.load_time.map(ms),
            rematch_time_ms: ms(rules.rematch_time),
            speed_control: match rules.speed_control {
                SpeedControl::Owner => SpeedClaim::Owner,
                SpeedControl::Anyone => SpeedClaim::Anyone,
                _ => SpeedClaim::Nobody,
            },
            adaptive_speed: rules.adaptive_speed,
            server_commands: rules.server_commands,
            record_names: rules.record_names,
            record_chat: rules.record_chat,
            max_prediction: rules.max_prediction,
            shared_delay: rules.shared_delay,
        }
    }
}

impl From<RulesClaim> for Rules {
    fn from(claim: RulesClaim) -> Self {
        let (mut rules, time) = (Self::default(), Duration::from_millis);
        rules.mode =
            claim.lockstep_turn_ms.map_or(Mode::Rollback, |ms| Mode::Lockstep { turn: time(ms) });
        rules.grace = time(claim.grace_ms);
        rules.hash_interval = claim.hash_interval;
        rules.last_tick = claim.last_tick.map(Tick::new);
        rules.seat_hold = time(claim.seat_hold_ms);
        rules.allowance = time(claim.allowance_ms);
        rules.spectator_delay = time(claim.spectator_delay_ms);
        rules.promise_interval = time(claim.promise_interval_ms);
        rules.seal_interval = time(claim.seal_interval_ms);
        rules.repeats = claim.repeats;
        rules.always_referee = claim.always_referee;
        rules.forfeit = claim.forfeit;
        rules.never_evict = claim.never_evict;
        rules.lobby = claim.lobby;
        rules.load_time = claim.load_time_ms.map(time);
        rules.rematch_time = time(claim.rematch_time_ms);
        rules.speed_control = match claim.speed_control {
            SpeedClaim::Nobody => SpeedControl::Nobody,
            SpeedClaim::Owner => SpeedControl::Owner,
            SpeedClaim::Anyone => SpeedControl::Anyone,
        };
        rules.adaptive_speed = claim.adaptive_speed;
        rules.server_commands = claim.server_commands;
        rules.record_names = claim.record_names;
        rules.record_chat = claim.record_chat;
        rules.max_prediction = claim.max_prediction;
        rules.shared_delay = claim.shared_delay;
        rules
    }
}
