//! The order in which a state machine's hooks and transitions run.

use tickloom::kit::{Chart, StateMachine, Transition};
use tickloom::{State, Tick, state};

#[derive(State, Clone, Copy, Debug, Default, PartialEq)]
enum Guard {
    #[default]
    Patrol,
    Chase,
    Flee,
}

#[derive(Default)]
struct Scene {
    steps_walked: u32,
    is_hurt: bool,
    calls: Vec<String>,
}

const GUARD: Chart<Guard, Scene> = Chart::<Guard, Scene>::new(&[
    Transition::from_any(Guard::Flee, |scene, _| scene.is_hurt),
    Transition::new(&[Guard::Patrol], Guard::Chase, |scene, _| scene.steps_walked > 0),
    Transition::new(&[Guard::Chase], Guard::Patrol, |_, age| age >= 3),
])
.on_enter(|state, scene| scene.calls.push(format!("enter {state:?}")))
.on_exit(|state, scene| scene.calls.push(format!("exit {state:?}")))
.on_update(|state, scene, age| {
    scene.steps_walked += 1;
    scene.calls.push(format!("update {state:?} {age}"));
});

#[test]
fn the_update_runs_first_and_then_one_transition() {
    let mut scene = Scene::default();
    let mut guard = StateMachine::start(Guard::Patrol, &GUARD, &mut scene);
    assert_eq!(guard.step(&GUARD, &mut scene), Some(Guard::Chase));
    assert_eq!(scene.calls, ["enter Patrol", "update Patrol 1", "exit Patrol", "enter Chase"]);
    assert_eq!((guard.current(), guard.age()), (Guard::Chase, 0));
    assert_eq!([(); 3].map(|()| guard.step(&GUARD, &mut scene)), [None, None, Some(Guard::Patrol)]);
}

#[test]
fn the_first_declared_transition_wins_and_does_not_repeat() {
    let mut scene = Scene { is_hurt: true, ..Scene::default() };
    let mut guard = StateMachine::new(Guard::Patrol);
    assert_eq!([(); 2].map(|()| guard.step(&GUARD, &mut scene)), [Some(Guard::Flee), None]);
}

#[test]
fn a_restored_machine_goes_on_without_entering_again() {
    let mut guard = StateMachine::new(Guard::Chase);
    guard.step(&GUARD, &mut Scene::default());
    let mut restored = StateMachine::new(Guard::Flee);
    state::decode(&state::encode(Tick::ZERO, &guard), &mut restored).unwrap();
    let mut scene = Scene::default();
    restored.step(&GUARD, &mut scene);
    assert_eq!(scene.calls, ["update Chase 2"]);
}
