//! A match whose factions, teams, seats and options are chosen in the lobby.

use std::time::Duration;

use frontier::{Faction, Frontier, Order, UnitKind};
use tickloom::check::VirtualMatch;
use tickloom::{Join, LobbyChange, PlayerId, SeatKind, Setup, Status, SubmitError};

use crate::matches::{assert_agreed, creator, link};
use crate::{BLUE, RED, small};

const COMPUTER: PlayerId = PlayerId::new(2);
const CLOSED: PlayerId = PlayerId::new(3);

fn wait(net: &mut VirtualMatch<Frontier>, seconds: u64) {
    net.run_until(net.now() + Duration::from_secs(seconds), |_, _, _| {});
}

/// The owner is in the first of four seats, and a guest who has brought a faction in the second.
fn lobby() -> VirtualMatch<Frontier> {
    let mut net = VirtualMatch::new(Frontier, &creator(Setup::new(1, 4), 6), 1).unwrap();
    for join in [Join::player(), Join::player().loadout(Faction::Raiders.encode())] {
        net.add(join.lobby(), &link(80)).unwrap();
        wait(&mut net, 1);
    }
    net
}

fn change(
    net: &mut VirtualMatch<Frontier>,
    player: PlayerId,
    change: LobbyChange,
) -> Result<(), SubmitError> {
    net.machine(player.index()).client_mut().change_lobby(change)?;
    wait(net, 1);
    Ok(())
}

#[test]
fn the_match_starts_on_what_was_chosen_and_a_closed_seat_gets_nothing() {
    let mut net = lobby();
    for (player, wish) in [
        (BLUE, LobbyChange::Team { seat: BLUE, team: 0 }),
        (RED, LobbyChange::Kind { seat: COMPUTER, kind: SeatKind::Unowned }),
        (RED, LobbyChange::Kind { seat: CLOSED, kind: SeatKind::Closed }),
        (RED, LobbyChange::Options { options: small().with_units(150).encode() }),
    ] {
        change(&mut net, player, wish).unwrap();
    }
    assert!(matches!(net.client(0).status(), Status::Lobby { .. }));
    (0..2).for_each(|index| net.machine(index).client_mut().set_ready(true).unwrap());
    wait(&mut net, 2);

    let (world, seats) = (net.client(0).state().unwrap(), [RED, BLUE, COMPUTER, CLOSED]);
    let has = |player, kind| world.units_of(player).any(|(_, unit)| unit.kind == kind);
    assert_eq!(seats.map(|it| world.units_of(it).count().min(50)), [50, 50, 50, 0]);
    assert_eq!(seats.map(|it| has(it, UnitKind::Rider)), [false, true, false, false]);
    assert_eq!([BLUE, COMPUTER].map(|it| world.are_enemies(RED, it)), [false, true]);
    assert!(world.units_of(COMPUTER).any(|(_, unit)| matches!(unit.order, Order::Assault(_))));
    assert_eq!((world.mines.len(), world.buildings_of(CLOSED).count()), (3, 0));
    assert_eq!(world.players[CLOSED.index()].gold, 0);
    assert!(world.terrain.area().tiles().all(|tile| !world.fog(CLOSED).is_explored(tile)));

    assert!(net.run_to_end(Duration::from_secs(60), |_, _, _| {}));
    let outcome = net.client(0).result().unwrap().outcome.clone().unwrap();
    assert_eq!(seats.map(|it| outcome.rank(it)), [1, 1, 2, 3]);
    assert_agreed(&net);
}

#[test]
fn a_change_that_could_not_be_played_is_refused_with_its_cause() {
    let mut net = lobby();
    for seat in [COMPUTER, CLOSED] {
        change(&mut net, RED, LobbyChange::Kind { seat, kind: SeatKind::Closed }).unwrap();
    }
    for (player, wish, cause) in [
        (BLUE, LobbyChange::Team { seat: BLUE, team: 0 }, "two teams"),
        (BLUE, LobbyChange::Loadout { seat: BLUE, loadout: vec![9] }, "not a faction"),
        (RED, LobbyChange::Options { options: small().with_units(1).encode() }, "100 to 50000"),
    ] {
        let refusal = change(&mut net, player, wish).unwrap_err().to_string();
        assert!(refusal.contains(cause), "{refusal}");
    }
}
