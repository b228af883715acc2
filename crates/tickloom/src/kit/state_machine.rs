//! A state machine that is plain data, and the chart of rules that it follows.

use crate::State;

/// Which of the states `S` something is in, and for how long it has been.
///
/// The hooks and transitions are in a [`Chart`], outside the game's state. So a rollback or a
/// decode only copies these two values, and fires no hook.
///
/// ```
/// use tickloom::kit::{Chart, StateMachine, Transition};
///
/// #[derive(tickloom::State, Clone, Copy, Debug, Default, PartialEq)]
/// enum Door { #[default] Shut, Open }
///
/// struct Hall { knocked: bool, creaks: u32 }
///
/// const DOOR: Chart<Door, Hall> = Chart::<Door, Hall>::new(&[
///     Transition::new(&[Door::Shut], Door::Open, |hall, _| hall.knocked),
///     Transition::new(&[Door::Open], Door::Shut, |_, age| age >= 90),
/// ])
/// .on_enter(|_, hall| hall.creaks += 1);
///
/// let mut door = StateMachine::new(Door::Shut);
/// let mut hall = Hall { knocked: true, creaks: 0 };
/// door.step(&DOOR, &mut hall);
/// assert_eq!((door.current(), hall.creaks), (Door::Open, 1));
/// ```
#[derive(State, Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct StateMachine<S> {
    current: S,
    age: u32,
}

/// The rules of a [`StateMachine`] whose states are `S`, and whose hooks work on a context `C`.
pub struct Chart<'a, S, C> {
    transitions: &'a [Transition<'a, S, C>],
    enter: fn(S, &mut C),
    update: fn(S, &mut C, u32),
    exit: fn(S, &mut C),
}

/// A way from some states to another, and when it is taken.
pub struct Transition<'a, S, C> {
    /// `None` is every state but `to`.
    from: Option<&'a [S]>,
    to: S,
    when: fn(&C, u32) -> bool,
}

impl<S: Copy + PartialEq> StateMachine<S> {
    /// A machine in `state`, without a call of the enter hook.
    pub const fn new(state: S) -> Self {
        Self { current: state, age: 0 }
    }

    /// A machine in `state`, after a call of the enter hook.
    pub fn start<C>(state: S, chart: &Chart<'_, S, C>, context: &mut C) -> Self {
        (chart.enter)(state, context);
        Self::new(state)
    }

    /// The state that it is in.
    pub fn current(&self) -> S {
        self.current
    }

    /// How many steps it has taken in this state: 0 when it has just entered.
    pub fn age(&self) -> u32 {
        self.age
    }

    /// Ages by one and calls the update hook. Then it takes the first transition, in the chart's
    /// order, whose condition holds, and returns the new state if there is one.
    #[inline]
    pub fn step<C>(&mut self, chart: &Chart<'_, S, C>, context: &mut C) -> Option<S> {
        self.age = self.age.saturating_add(1);
        (chart.update)(self.current, context, self.age);
        let mut open = chart.transitions.iter().filter(|it| it.leads_out_of(self.current));
        let next = open.find(|transition| (transition.when)(context, self.age))?.to;
        self.switch(next, chart, context);
        Some(next)
    }

    /// Exits the current state and enters `next` at once, even if they are the same.
    #[inline]
    pub fn switch<C>(&mut self, next: S, chart: &Chart<'_, S, C>, context: &mut C) {
        (chart.exit)(self.current, context);
        *self = Self::start(next, chart, context);
    }
}

impl<'a, S, C> Chart<'a, S, C> {
    /// A chart with these transitions, in order of priority, and no hooks.
    pub const fn new(transitions: &'a [Transition<'a, S, C>]) -> Self {
        Self { transitions, enter: |_, _| {}, update: |_, _, _| {}, exit: |_, _| {} }
    }

    /// Sets what happens when a state is entered.
    #[must_use]
    pub const fn on_enter(self, enter: fn(S, &mut C)) -> Self {
        Self { enter, ..self }
    }

    /// Sets what happens on each step in a state. The hook is told the age, which is 1 on the first.
    #[must_use]
    pub const fn on_update(self, update: fn(S, &mut C, u32)) -> Self {
        Self { update, ..self }
    }

    /// Sets what happens when a state is left.
    #[must_use]
    pub const fn on_exit(self, exit: fn(S, &mut C)) -> Self {
        Self { exit, ..self }
    }
}

impl<'a, S: PartialEq, C> Transition<'a, S, C> {
    /// Leads from any of `from` to `to`, when `when` holds for the context and the age.
    pub const fn new(from: &'a [S], to: S, when: fn(&C, u32) -> bool) -> Self {
        Self { from: Some(from), to, when }
    }

    /// Leads from every other state to `to`.
    pub const fn from_any(to: S, when: fn(&C, u32) -> bool) -> Self {
        Self { from: None, to, when }
    }

    #[inline]
    fn leads_out_of(&self, state: S) -> bool {
        self.from.map_or(state != self.to, |from| from.contains(&state))
    }
}
