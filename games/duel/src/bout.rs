//! The state of a match: who presses what, and how the rounds go.

use std::cmp::Ordering;

use tickloom::{Outcome, PlayerId, Presence, Rng, SeatKind, Setup, State, Step};

use crate::{Buttons, Duel, Event, Fighter, Options, TICK_RATE};

/// The rounds that win a match, unless it is [endless](Options::endless).
pub const ROUNDS_TO_WIN: u32 = 2;
/// The longest fight in a round.
pub const ROUND_TICKS: u32 = 45 * TICK_RATE;

const READY_TICKS: u32 = 45;
const OVER_TICKS: u32 = 90;

/// Everything that changes during a match. It owns no heap memory.
#[derive(State, Clone, Debug, PartialEq, Eq)]
pub struct Bout {
    /// The fighters, indexed by [`PlayerId::index`].
    pub fighters: [Fighter; 2],
    /// The round, counted from 1.
    pub round: u32,
    /// The part of the round that it is in.
    pub phase: Phase,
    /// The ticks since that part began.
    pub phase_ticks: u32,
    pub(crate) rng: Rng,
    endless: bool,
}

/// A part of a round.
#[derive(State, Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Phase {
    /// The fighters wait in their corners.
    #[default]
    Ready,
    /// They fight.
    Fight,
    /// The round is decided.
    Over {
        /// Who won it. `None` is a draw.
        winner: Option<PlayerId>,
    },
}

impl Bout {
    pub(crate) fn new(setup: &Setup) -> Self {
        let Options { endless, strengths } = Options::decode(setup.options()).unwrap_or_default();
        let mut fighters = strengths.map(|strength| Fighter { strength, ..Fighter::default() });
        for (fighter, seat) in fighters.iter_mut().zip(setup.seats()) {
            fighter.computer = seat.kind() != SeatKind::Required;
        }
        let rng = Rng::new(setup.seed());
        let mut bout =
            Self { fighters, round: 0, phase: Phase::Ready, phase_ticks: 0, rng, endless };
        bout.next_round();
        bout
    }

    pub(crate) fn take_presences(&mut self, step: &Step<'_, Duel>) {
        for (player, presence) in step.presences() {
            let Some(fighter) = self.fighters.get_mut(player.index()) else { continue };
            // Someone who is only away keeps their buttons: no command would restore them.
            if presence == Presence::Joined || presence.is_departure() {
                (fighter.computer, fighter.held) = (presence.is_departure(), Buttons::NONE);
            }
        }
    }

    pub(crate) fn take_inputs(
        &mut self,
        step: &Step<'_, Duel>,
        computer: Option<(PlayerId, Buttons)>,
    ) {
        let mut tapped = [Buttons::NONE; 2];
        let commands = step.commands().map(|(player, &buttons)| (player, buttons));
        for (player, buttons) in commands.chain(computer) {
            let Some(fighter) = self.fighters.get_mut(player.index()) else { continue };
            tapped[player.index()] |= buttons.without(fighter.held);
            fighter.held = buttons;
        }
        let is_fighting = self.phase == Phase::Fight;
        for (fighter, tapped) in self.fighters.iter_mut().zip(tapped) {
            fighter.input = if is_fighting { fighter.held | tapped } else { Buttons::NONE };
        }
    }

    pub(crate) fn step_stances(&mut self) {
        let [first, second] = &self.fighters;
        let faces = [first.faces(second), second.faces(first)];
        for (fighter, faces_the_other) in self.fighters.iter_mut().zip(faces) {
            if !faces_the_other && fighter.stance.current().can_turn() {
                fighter.faces_right = !fighter.faces_right;
            }
            fighter.step_stance();
        }
    }

    pub(crate) fn keep_score(&mut self, step: &mut Step<'_, Duel>) {
        self.phase_ticks = self.phase_ticks.saturating_add(1);
        let is_knockout = self.fighters.iter().any(|fighter| fighter.health == 0);
        let is_won = !self.endless && self.fighters.iter().any(|it| it.wins >= ROUNDS_TO_WIN);
        match self.phase {
            Phase::Ready if self.phase_ticks >= READY_TICKS => {
                self.begin(Phase::Fight);
                step.emit(Event::RoundStarted { round: self.round });
            }
            Phase::Fight if is_knockout || self.phase_ticks >= ROUND_TICKS => self.end_round(step),
            Phase::Over { .. } if self.phase_ticks >= OVER_TICKS && is_won => self.finish(step),
            Phase::Over { .. } if self.phase_ticks >= OVER_TICKS => self.next_round(),
            _ => {}
        }
        if step.last_tick() == Some(step.tick()) {
            self.finish(step);
        }
    }

    fn begin(&mut self, phase: Phase) {
        (self.phase, self.phase_ticks) = (phase, 0);
    }

    fn next_round(&mut self) {
        self.round = self.round.saturating_add(1);
        self.fighters[0].take_corner(true);
        self.fighters[1].take_corner(false);
        self.begin(Phase::Ready);
    }

    fn end_round(&mut self, step: &mut Step<'_, Duel>) {
        let winner = self.leader(|fighter| fighter.health);
        if let Some(winner) = winner {
            let wins = &mut self.fighters[winner.index()].wins;
            *wins = wins.saturating_add(1);
        }
        self.begin(Phase::Over { winner });
        step.emit(Event::RoundEnded { winner });
    }

    fn finish(&self, step: &mut Step<'_, Duel>) {
        let winner = self.leader(|fighter| (fighter.wins, fighter.health));
        step.finish(winner.map_or_else(Outcome::draw, Outcome::winner));
    }

    fn leader<P: Ord>(&self, points: impl Fn(&Fighter) -> P) -> Option<PlayerId> {
        match points(&self.fighters[0]).cmp(&points(&self.fighters[1])) {
            Ordering::Greater => Some(PlayerId::new(0)),
            Ordering::Less => Some(PlayerId::new(1)),
            Ordering::Equal => None,
        }
    }
}
