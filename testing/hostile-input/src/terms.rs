//! Makes headers, states and log entries from choices: plausible, but with extreme numbers.

use std::time::Duration;

use tickloom::{Ending, Game, MatchResult, Mode, Offence, Outcome, PlayerId, Presence, Seat};
use tickloom::{SeatKind, Setup, SpeedControl, Tick, math, state};
use tickloom_protocol::codec::{Framed, Wire};
use tickloom_protocol::log::{Basis, Entry, StateHash, Verdict};
use tickloom_protocol::pieces::{Mark, PIECE_BYTES, Packer, Piece};
use tickloom_protocol::wire::Ballot;
use tickloom_protocol::{Header, SavedMatch};

use crate::choices::{Choices, FIRST_EXTREME};
use crate::game::{Order, TestGame, orders};

/// The terms of a match, which may be outside the limits. No choices give 15 s for three players.
pub(crate) fn header(choices: &mut Choices<'_>) -> Header {
    let kinds = [SeatKind::Required, SeatKind::Required, SeatKind::DropIn, SeatKind::Unowned];
    let seats = (0..choices.pick(&[3, 2, 1, 2]))
        .map(|team| Seat::new(team).with_kind(choices.pick(&kinds)));
    let mut header = Header::new(&TestGame.info(), Setup::from_seats(7, seats));
    header.fingerprint = math::fingerprint();

    let first = choices.tick(Tick::ZERO, 1);
    header.saved = (first > Tick::ZERO).then(|| SavedMatch {
        tick: first,
        state: world(first, 0),
        ..SavedMatch::default()
    });
    let rules = &mut header.rules;
    if choices.flag() {
        rules.mode = Mode::Lockstep { turn: choices.time(&[200, 0, 1_500]) };
    }
    rules.last_tick = choices.pick(&[Some(first + 450), None, Some(first + 41), None]);
    rules.hash_interval = choices.pick(&[30, 1, 7, 1_800]);
    rules.grace = choices.time(&[500, 0, 10_000]);
    rules.seat_hold = choices.time(&[120_000, 0, 5_000]);
    rules.allowance = choices.time(&[60_000, 0, 1_000]);
    rules.spectator_delay = choices.time(&[0, 2_000]);
    (rules.always_referee, rules.forfeit) = (choices.flag(), !choices.flag());
    if choices.byte() % 4 == 3 {
        (rules.lobby, rules.adaptive_speed) = (choices.flag(), choices.flag());
        rules.load_time = choices.flag().then(|| choices.time(&[1_000, 0]));
        rules.rematch_time = choices.time(&[60_000, 1]);
        (rules.speed_control, rules.server_commands) = (SpeedControl::Anyone, true);
        (rules.record_names, rules.record_chat) = (true, true);
        rules.max_prediction = choices.pick(&[None, Some(8), Some(1)]);
        rules.shared_delay = choices.flag();
    }
    header
}

/// Like [`header`], but within the limits.
pub(crate) fn valid_header(choices: &mut Choices<'_>) -> Header {
    Some(header(choices))
        .filter(|it| it.validate().is_ok())
        .unwrap_or_else(|| header(&mut Choices(&[])))
}

/// How long to let pass, in the range from a frame to more than every timeout.
pub(crate) fn pause(choices: &mut Choices<'_>) -> Duration {
    let byte = choices.byte();
    let options = if byte < FIRST_EXTREME {
        [50, 0, 1, 16, 200, 500, 900, 50]
    } else {
        [3_100, 3_100, 6_000, 11_000, 16_000, 21_000, 130_000, 90_000_000]
    };
    Duration::from_millis(options[usize::from(byte) % options.len()])
}

/// An encoded state that no match leads to, on which liars can agree all the same.
pub(crate) fn world(tick: Tick, variant: u8) -> Vec<u8> {
    let mut world = TestGame.start(&Setup::new(7, 1));
    world.mix(variant.into());
    state::encode(tick, &world)
}

/// Sends `state` in pieces, maybe with more behind it, and with some of their fields false.
pub(crate) fn pieces(state: &[u8], choices: &mut Choices<'_>, mut send: impl FnMut(Piece<'_>)) {
    let padding = vec![0; choices.pick(&[0, 0, 0, 2 * PIECE_BYTES])];
    let mut packer = Packer::new([state, &padding].concat());
    while let Some(Piece { size, index, packed }) = packer.pack() {
        let garbage = (choices.byte() % 8 == 7).then(|| choices.blob());
        let packed = garbage.as_deref().unwrap_or(packed);
        send(Piece { size: choices.near(size, 0), index: choices.near_u32(index, 0), packed });
    }
}

pub(crate) fn mark(choices: &mut Choices<'_>) -> Mark {
    let mut mark = Mark::default();
    mark.pieces = choices.near_u32(0, 2);
    mark
}

pub(crate) fn variant(choices: &mut Choices<'_>) -> u8 {
    choices.pick(&[0, 0, 0, 1])
}

pub(crate) fn outcome(choices: &mut Choices<'_>) -> Option<Outcome> {
    (choices.byte() % 16 == 15).then(|| Outcome::winner(player(choices)))
}

pub(crate) fn player(choices: &mut Choices<'_>) -> PlayerId {
    PlayerId::new(choices.near(0, 1) as u8)
}

pub(crate) fn presence(choices: &mut Choices<'_>) -> Presence {
    let evicted = Presence::Evicted(Offence::Flooding);
    choices.pick(&[Presence::Joined, Presence::Away, Presence::Back, Presence::Quit, evicted])
}

/// An encoded order, or any bytes.
pub(crate) fn command(choices: &mut Choices<'_>) -> Vec<u8> {
    let order = match choices.byte() % 32 {
        0..20 => choices.pick(&orders()),
        20 => Order::Win,
        _ => return choices.blob(),
    };
    postcard::to_allocvec(&order).expect("an order can be encoded")
}

/// Writes a log that a relay could have, as long as the choices are ordinary.
pub(crate) struct Author {
    pub(crate) sealed: Tick,
    /// What a client has voted, so that a verdict can agree with it.
    pub(crate) ballot: Option<Ballot>,
}

impl Author {
    pub(crate) fn new(header: &Header) -> Self {
        Self { sealed: header.first_tick(), ballot: None }
    }

    /// Appends an entry, or if the choice is extreme, raw bytes or a frame of any kind.
    pub(crate) fn write(&mut self, choices: &mut Choices<'_>, log: &mut Vec<u8>) {
        let (open, bytes) = (self.sealed + 1, &mut Vec::new());
        let entry = match choices.byte() {
            FIRST_EXTREME => return log.extend(choices.rest()),
            0xf1.. => return choices.frame(48, log),
            choice => match choice % 48 {
                0..16 => {
                    self.sealed = choices.tick(self.sealed, 30);
                    Entry::Seal { tick: self.sealed }
                }
                16 => {
                    let (tick, player) = (choices.tick(open, 9), player(choices));
                    *bytes = command(choices);
                    match choices.byte() % 4 {
                        0 => Entry::ServerCommand { tick, key: [0; 16], bytes },
                        1 => Entry::Chat { tick, player, bytes },
                        2 => Entry::Name {
                            tick,
                            player,
                            name: String::from_utf8_lossy(bytes).into(),
                        },
                        _ => Entry::Speed { tick, player, speed: crate::session::speed(choices) },
                    }
                }
                17..30 => {
                    let (tick, player, number) =
                        (choices.tick(open, 9), player(choices), choices.near_u32(0, 3));
                    *bytes = command(choices);
                    Entry::Command { tick, player, number, bytes }
                }
                30..34 => Entry::Presence {
                    tick: choices.tick(open, 9),
                    player: player(choices),
                    presence: presence(choices),
                },
                34..44 => self.verdict(choices),
                44 => {
                    Entry::Dissent { tick: choices.tick(self.sealed, 0), player: player(choices) }
                }
                45 => Entry::Pause {
                    tick: choices.tick(open, 0),
                    by: choices.flag().then(|| player(choices)),
                },
                46 => Entry::Resume { tick: choices.tick(open, 0) },
                _ => Entry::End { result: self.result(choices) },
            },
        };
        entry.put_frame(log);
    }

    fn verdict(&self, choices: &mut Choices<'_>) -> Entry<'static> {
        let (tick, hash) = match self.ballot.as_ref().filter(|_| choices.byte() % 4 != 3) {
            Some(ballot) => (ballot.tick, choices.pick(&[ballot.hash, ballot.hash, StateHash(0)])),
            None => (choices.tick(self.sealed - 40, 40).min(self.sealed), StateHash(0)),
        };
        let agreed = Verdict::Agreed { hash, basis: Basis::Majority };
        let verdict =
            choices.pick(&[agreed, agreed, agreed, Verdict::Unchecked, Verdict::Disputed]);
        Entry::Verdict { tick, verdict }
    }

    /// Only the protocol can make a result, so this one is read from its wire form.
    fn result(&self, choices: &mut Choices<'_>) -> MatchResult {
        let mut bytes = Vec::new();
        choices.tick(self.sealed - 40, 60).min(self.sealed).put(&mut bytes);
        choices.pick(&[Ending::Finished, Ending::TimeLimit, Ending::Forfeit]).put(&mut bytes);
        outcome(choices).put(&mut bytes);
        bytes.extend([0; 8]);
        MatchResult::take(&mut &bytes[..]).expect("zeros are a value for any later field")
    }
}
