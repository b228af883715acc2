//! Direct links on loopback. `scripts/test-nat` has those through NATs.

use super::*;

fn is_direct(session: &Session<Tally>) -> bool {
    session.peers().any(|peer| peer.is_direct)
}

/// Commands then pass on a direct link or not at all.
fn cut_off_from_the_relay(session: &mut Session<Tally>) {
    session.shape(&LinkProfile::default().with_loss(1.0), 1);
}

#[test]
fn command_crosses_a_direct_link_while_the_relay_is_out_of_reach() {
    let (_relay, mut sessions) = start(None);
    sessions.iter_mut().for_each(|session| session.allow_direct_links(true).unwrap());
    sessions.iter_mut().for_each(|it| {
        it.shape(&LinkProfile::default().with_round_trip(Duration::from_millis(200)), 1)
    });
    run_until(&mut sessions, is_direct);
    cut_off_from_the_relay(&mut sessions[1]);
    sessions[0].submit(3).unwrap();
    run_until(&mut sessions, shows([3, 0]));
    assert_eq!(sessions[1].stats().commands_guessed, 1);
}

#[test]
fn link_needs_both_players_and_ends_when_one_takes_that_back() {
    let (_relay, mut sessions) = start(None);
    sessions.iter_mut().for_each(|it| {
        it.shape(&LinkProfile::default().with_round_trip(Duration::from_millis(200)), 1)
    });
    sessions[0].allow_direct_links(true).unwrap();
    run_until(&mut sessions, |session| session.tick().get() > 45 && session.peers().count() == 1);
    assert!(sessions.iter().all(|session| session.direct_peers().is_empty()));
    for _ in 0..2 {
        sessions[1].allow_direct_links(true).unwrap();
        run_until(&mut sessions, is_direct);
        sessions[1].allow_direct_links(false).unwrap();
        run_until(&mut sessions, |session| {
            session.direct_peers().is_empty() && !is_direct(session)
        });
    }
}
