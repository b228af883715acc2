//! Two players on two machines race for one plot.

use std::time::Duration;

use outposts::{CENTER_PLOT, Command, Options, Outposts, Owner};
use tickloom::check::{LinkProfile, Playback, VirtualMatch};
use tickloom::{Game, Join, PlayerId, Setup, Tick};

/// Each player builds on the plot on its own tick. Returns who ends up with it.
fn race(ticks: [u32; 2]) -> Owner {
    let mut rules = Outposts.info().rules().clone();
    rules.last_tick = Some(Tick::new(90));
    let setup = Setup::new(3, 2).with_options(Options::default().with_units(200).encode());
    let creator = Join::player().or_create(setup).rules(rules);
    let mut net = VirtualMatch::new(Outposts, &creator, 1).unwrap();
    let link = LinkProfile::default().with_round_trip(Duration::from_millis(200));
    (0..2).for_each(|_| _ = net.seat(Join::player(), &link).unwrap());

    let mut seen = [vec![Owner::Neutral], vec![Owner::Neutral]];
    let has_ended = net.run_to_end(Duration::from_secs(10), |_, index, client| {
        if client.tick().get() + 1 == ticks[index] && client.stats().commands_sent == 0 {
            client.submit(Command::Build { plot: CENTER_PLOT }).unwrap();
        }
        let owner = client.state().map(|world| world.buildings[usize::from(CENTER_PLOT)].owner);
        seen[index].extend(owner);
        seen[index].dedup();
    });
    assert!(has_ended);

    let winner = *seen[0].last().unwrap();
    for (index, owners) in seen.iter().enumerate() {
        assert_eq!(owners[1], Owner::Player(PlayerId::new(index as u8)), "each first sees its own");
        assert_eq!(owners.last(), Some(&winner));
    }
    let replay = net.replay();
    let logged = |seat| replay.commands().find(|(_, player, _)| player.index() == seat);
    assert_eq!([0, 1].map(|seat| logged(seat).map(|(tick, ..)| tick.get())), ticks.map(Some));
    assert_eq!(Playback::new(Outposts, &replay).unwrap().verify(), Ok(3));
    winner
}

#[test]
fn earlier_tick_gets_the_plot_and_the_losers_command_stays_in_the_log() {
    assert_eq!(race([20, 21]), Owner::Player(PlayerId::new(0)));
    assert_eq!(race([21, 20]), Owner::Player(PlayerId::new(1)));
}

#[test]
fn lower_seat_gets_the_plot_on_the_same_tick() {
    assert_eq!(race([20, 20]), Owner::Player(PlayerId::new(0)));
}
