//! Makes headers, states and log entries from choices: plausible, but with extreme numbers.

use std::time::Duration;

use tickloom::{Ending, Game, MatchResult, Mode, Offence, Outcome, PlayerId, Presence, Seat};
use tickloom::{SeatKind, Setup, Tick, math, state};
use tickloom_protocol::codec::{Framed, Wire};
use tickloom_protocol::log::{Basis, Entry, StateHash, Verdict};
use tickloom_protocol::wire::Ballot;
use tickloom_protocol::{Header, SavedMatch};

use crate::game::{Order, Specimen, orders};
use crate::tape::{Tape, WILD};

/// The terms of a match, which may be outside the limits. No choices give 15 s for three players.
pub(crate) fn header(tape: &mut Tape<'_>) -> Header {
    let kinds = [SeatKind::Required, SeatKind::Required, SeatKind::DropIn, SeatKind::Unowned];
    let seats =
        (0..tape.pick(&[3, 2, 1, 2])).map(|team| Seat::new(team).with_kind(tape.pick(&kinds)));
    let mut header = Header::new(&Specimen.info(), Setup::from_seats(7, seats));
    header.fingerprint = math::fingerprint();

    let first = tape.tick(Tick::ZERO, 1);
    header.saved = (first > Tick::ZERO).then(|| SavedMatch { tick: first, state: world(first, 0) });
    let rules = &mut header.rules;
    if tape.flag() {
        rules.mode = Mode::Lockstep { turn: tape.time(&[200, 0, 1_500]) };
    }
    rules.last_tick = tape.pick(&[Some(first + 450), None, Some(first + 41), None]);
    rules.hash_interval = tape.pick(&[30, 1, 7, 1_800]);
    rules.grace = tape.time(&[500, 0, 10_000]);
    rules.seat_hold = tape.time(&[120_000, 0, 5_000]);
    rules.allowance = tape.time(&[60_000, 0, 1_000]);
    rules.spectator_delay = tape.time(&[0, 2_000]);
    (rules.always_referee, rules.forfeit) = (tape.flag(), !tape.flag());
    header
}

/// Like [`header`], but within the limits.
pub(crate) fn valid_header(tape: &mut Tape<'_>) -> Header {
    Some(header(tape)).filter(|it| it.validate().is_ok()).unwrap_or_else(|| header(&mut Tape(&[])))
}

/// How long to let pass, in the range from a frame to more than every timeout.
pub(crate) fn pause(tape: &mut Tape<'_>) -> Duration {
    let byte = tape.byte();
    let choices = if byte < WILD {
        [50, 0, 1, 16, 200, 500, 900, 50]
    } else {
        [3_100, 3_100, 6_000, 11_000, 16_000, 21_000, 130_000, 90_000_000]
    };
    Duration::from_millis(choices[usize::from(byte) % choices.len()])
}

/// An encoded state that no match leads to, on which liars can agree all the same.
pub(crate) fn world(tick: Tick, variant: u8) -> Vec<u8> {
    let mut world = Specimen.start(&Setup::new(7, 1));
    world.mix(variant.into());
    state::encode(tick, &world)
}

pub(crate) fn variant(tape: &mut Tape<'_>) -> u8 {
    tape.pick(&[0, 0, 0, 1])
}

pub(crate) fn outcome(tape: &mut Tape<'_>) -> Option<Outcome> {
    (tape.byte() % 16 == 15).then(|| Outcome::winner(player(tape)))
}

pub(crate) fn player(tape: &mut Tape<'_>) -> PlayerId {
    PlayerId::new(tape.near(0, 1) as u8)
}

pub(crate) fn presence(tape: &mut Tape<'_>) -> Presence {
    let evicted = Presence::Evicted(Offence::Flooding);
    tape.pick(&[Presence::Joined, Presence::Away, Presence::Back, Presence::Quit, evicted])
}

/// An encoded order, or any bytes.
pub(crate) fn command(tape: &mut Tape<'_>) -> Vec<u8> {
    let order = match tape.byte() % 32 {
        0..20 => tape.pick(&orders()),
        20 => Order::Win,
        _ => return tape.blob(),
    };
    postcard::to_allocvec(&order).expect("an order can be encoded")
}

/// Writes a log that a relay could have, as long as the choices are tame.
pub(crate) struct Author {
    pub(crate) sealed: Tick,
    /// What a client has voted, so that a verdict can agree with it.
    pub(crate) ballot: Option<Ballot>,
}

impl Author {
    pub(crate) fn new(header: &Header) -> Self {
        Self { sealed: header.first_tick(), ballot: None }
    }

    /// Appends an entry, or if the choice is wild, raw bytes or a frame of any kind.
    pub(crate) fn write(&mut self, tape: &mut Tape<'_>, log: &mut Vec<u8>) {
        let (open, bytes) = (self.sealed + 1, &mut Vec::new());
        let entry = match tape.byte() {
            WILD => return log.extend(tape.rest()),
            0xf1.. => return tape.frame(48, log),
            choice => match choice % 48 {
                0..16 => {
                    self.sealed = tape.tick(self.sealed, 30);
                    Entry::Seal { tick: self.sealed }
                }
                16..30 => {
                    let (tick, player, number) =
                        (tape.tick(open, 9), player(tape), tape.near_u32(0, 3));
                    *bytes = command(tape);
                    Entry::Command { tick, player, number, bytes }
                }
                30..34 => Entry::Presence {
                    tick: tape.tick(open, 9),
                    player: player(tape),
                    presence: presence(tape),
                },
                34..44 => self.verdict(tape),
                44 => Entry::Dissent { tick: tape.tick(self.sealed, 0), player: player(tape) },
                45 => {
                    Entry::Pause { tick: tape.tick(open, 0), by: tape.flag().then(|| player(tape)) }
                }
                46 => Entry::Resume { tick: tape.tick(open, 0) },
                _ => Entry::End { result: self.result(tape) },
            },
        };
        entry.put_frame(log);
    }

    fn verdict(&self, tape: &mut Tape<'_>) -> Entry<'static> {
        let (tick, hash) = match self.ballot.as_ref().filter(|_| tape.byte() % 4 != 3) {
            Some(ballot) => (ballot.tick, tape.pick(&[ballot.hash, ballot.hash, StateHash(0)])),
            None => (tape.tick(self.sealed - 40, 40).min(self.sealed), StateHash(0)),
        };
        let agreed = Verdict::Agreed { hash, basis: Basis::Majority };
        let verdict = tape.pick(&[agreed, agreed, agreed, Verdict::Unchecked, Verdict::Disputed]);
        Entry::Verdict { tick, verdict }
    }

    /// Only the protocol can make a result, so this one is read from its wire form.
    fn result(&self, tape: &mut Tape<'_>) -> MatchResult {
        let mut bytes = Vec::new();
        tape.tick(self.sealed - 40, 60).min(self.sealed).put(&mut bytes);
        tape.pick(&[Ending::Finished, Ending::TimeLimit, Ending::Forfeit]).put(&mut bytes);
        outcome(tape).put(&mut bytes);
        bytes.extend([0; 8]);
        MatchResult::take(&mut &bytes[..]).expect("zeros are a value for any later field")
    }
}
