//! A backend's commands.

use tickloom::check::Playback;
use tickloom::{Ending, Join, ServerCommandError, Setup};

use crate::skirmish::{Hall, Order, Skirmish};
use crate::table::seconds;

const GRANT: Order = Order::Grant { seat: 1, gold: 500 };

fn hall() -> Hall {
    Hall::new(Setup::new(1, 2), |it| (it.server_commands, it.rematch_time) = (true, seconds(60)))
}

#[test]
fn command_runs_once_by_its_key_through_a_restart_and_a_rematch() {
    let mut hall = hall().with([Join::player(), Join::player()]);
    let tick = hall.net.server_command("order-1", &GRANT).unwrap();
    hall.net.restart_relay(seconds(1));
    hall.wait(seconds(6));
    assert_eq!(hall.net.server_command("order-1", &GRANT), Ok(tick));
    let other = Order::Grant { seat: 0, gold: 1 };
    assert_eq!(hall.net.server_command("order-1", &other), Err(ServerCommandError::KeyReused));
    hall.client(0).submit(Order::Surrender).unwrap();
    hall.wait(seconds(5));

    hall.assert_in_sync([0, 1]);
    assert_eq!(hall.armies(0)[1].gold, 600);
    let mut playback = Playback::new(Skirmish, &hall.net.replay()).unwrap();
    playback.seek(tick);
    assert_eq!(playback.state()[1].gold, 600);
    assert_eq!(hall.net.server_command("order-2", &GRANT), Err(ServerCommandError::Over));

    (0..2).for_each(|index| hall.client(index).rematch().unwrap());
    hall.wait(seconds(2));
    assert_eq!(hall.net.server_command("order-1", &GRANT), Ok(tick));
    hall.wait(seconds(1));
    assert_eq!((hall.client(0).round(), hall.armies(0)[1].gold), (1, 100));
}

#[test]
fn player_cannot_pass_for_the_backend_which_stops_no_forfeit() {
    let mut hall = hall().with([Join::player(), Join::player()]);
    hall.client(1).submit(GRANT).unwrap();
    hall.net.server_command("welcome", &Order::Grant { seat: 0, gold: 1 }).unwrap();
    hall.wait(seconds(1));
    hall.client(1).quit();
    hall.wait(seconds(3));
    assert_eq!(hall.client(0).result().unwrap().ending, Ending::Forfeit);
    assert_eq!(hall.armies(0).iter().map(|it| it.gold).collect::<Vec<_>>(), [101, 100]);
}

#[test]
fn room_refuses_a_command_before_the_start_without_the_rule_and_past_the_limit() {
    let mut hall = hall().with([Join::player()]);
    assert_eq!(hall.net.server_command("early", &GRANT), Err(ServerCommandError::NotStarted));
    hall.add(Join::player());
    let answers = (0..).map(|key: u32| hall.net.server_command(&key.to_string(), &GRANT));
    assert_eq!(answers.take_while(Result::is_ok).count(), tickloom::limits::SERVER_COMMANDS);

    let mut plain = Hall::new(Setup::new(1, 1), |_| {}).with([Join::player()]);
    assert_eq!(plain.net.server_command("any", &GRANT), Err(ServerCommandError::NotAllowed));
}
