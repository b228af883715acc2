//! States that take long to travel: to a player who rejoins or heals, and into a report.

use std::time::Duration;

use tickloom::check::{LinkProfile, VirtualMatch};
use tickloom::{Column, Game, GameInfo, Join, Rng, Setup, Status, Step, Tampering};

use crate::table::{link, ms, seconds, with_outage};

/// The third player is the one who needs a state.
const NEEDY: usize = 2;
const CRASH: Duration = Duration::from_secs(14);

/// A state of `bytes`, in words of which only the bits in `mask` are random.
#[derive(Clone, Copy)]
struct Ballast {
    bytes: u64,
    mask: u64,
}

impl Game for Ballast {
    type State = Column<u64>;
    type Command = ();
    type Event = ();

    fn info(&self) -> GameInfo {
        GameInfo::new("ballast", 1)
    }

    fn start(&self, _: &Setup) -> Column<u64> {
        let mut rng = Rng::new(1);
        (0..self.bytes / 8).map(|_| rng.next_u64() & self.mask).collect()
    }

    fn step(&self, cells: &mut Column<u64>, step: &mut Step<'_, Self>) {
        cells[0] = cells[0].wrapping_mul(31).wrapping_add(step.commands().count() as u64);
    }
}

fn noise(bytes: u64) -> Ballast {
    Ballast { bytes, mask: u64::MAX }
}

fn narrow(round_trip_ms: u64, kbits: u32) -> LinkProfile {
    link(round_trip_ms).with_bandwidth(kbits).with_buffer(ms(200))
}

fn begin(game: Ballast, links: [&LinkProfile; 3]) -> VirtualMatch<Ballast> {
    let mut net = VirtualMatch::new(game, &Join::player().or_create(Setup::new(1, 3)), 1).unwrap();
    let join = Join::player().snapshot_interval(20);
    links.into_iter().for_each(|link| _ = net.seat(join.clone(), link).unwrap());
    net
}

/// Restarts the needy player, and returns how long it then takes to have a state from a donor.
fn rejoin(net: &mut VirtualMatch<Ballast>) -> Duration {
    net.run_until(CRASH, |_, _, _| {});
    net.machine(NEEDY).restart(Duration::ZERO);
    while net.client(NEEDY).state().is_none() {
        assert!(net.now() < seconds(600) && !net.client(NEEDY).status().is_over());
        net.run_until(net.now() + ms(50), |_, _, _| {});
    }
    assert!(net.client(NEEDY).confirmed_tick().get() > 300, "it runs the log from its start");
    net.now() - CRASH
}

fn assert_all_play_on(net: &mut VirtualMatch<Ballast>) {
    net.run_until(net.now() + seconds(10), |_, _, _| {});
    (0..3).for_each(|index| assert_eq!(net.client(index).status(), &Status::Playing));
}

#[test]
fn twenty_megabytes_take_under_twice_the_links_time_and_hold_no_command_up() {
    let link = narrow(200, 20_000);
    let mut net = begin(noise(20_000_000), [&link; 3]);
    // Each command's time from `submit` until it is read back, before and during the transfer.
    let (mut given_at, mut delays) = ([vec![], vec![]], [vec![], vec![]]);
    let (mut applied, mut loaded_at) = ([0; 2], None);
    for until in [CRASH, CRASH + seconds(16)] {
        net.run_until(until, |now, index, client| {
            if index == NEEDY {
                loaded_at = loaded_at.or((now > CRASH && client.state().is_some()).then_some(now));
                return;
            }
            while applied[index] < client.stats().commands_applied as usize {
                let given: Duration = given_at[index][applied[index]];
                delays[usize::from(given > CRASH)].push(now - given);
                applied[index] += 1;
            }
            let is_due = given_at[index].last().is_none_or(|&last| now >= last + ms(90));
            if is_due && now > seconds(2) && loaded_at.is_none() {
                client.submit(()).unwrap();
                given_at[index].push(now);
            }
        });
        if until == CRASH {
            net.machine(NEEDY).restart(Duration::ZERO);
        }
    }
    let took = loaded_at.expect("20 MB need 8 s at 20 Mbit/s") - CRASH;
    let [before, during] = delays.map(|mut delays| {
        delays.sort();
        [50, 99].map(|percent| delays[(delays.len() - 1) * percent / 100])
    });
    let moved = net.room().stats().commands_moved;
    println!("{took:?}; median and 99%: {before:?} before, {during:?} during; {moved} moved");
    let frame = ms(17);
    assert!(during[0] <= before[0] + ms(1) && during[1] <= before[1] + frame && moved == 0);
    assert_eq!(net.room().stats().snapshots, 1);
}

#[test]
fn state_is_not_slowed_by_long_frames_or_by_a_hitch_in_every_second() {
    for (frame_rate, hitch) in [(30, ms(0)), (60, ms(50))] {
        let mut net = begin(noise(5_000_000), [&narrow(200, 5_000); 3]);
        (0..3).for_each(|index| net.machine(index).set_frame_rate(frame_rate));
        net.run_until(CRASH, |_, _, _| {});
        net.machine(NEEDY).restart(Duration::ZERO);
        // The link needs 8 s.
        for _ in 0..15 {
            (0..NEEDY).for_each(|index| net.machine(index).block(hitch));
            net.run_until(net.now() + seconds(1), |_, _, _| {});
        }
        assert!(net.client(NEEDY).state().is_some(), "{frame_rate} frames a second, {hitch:?}");
    }
}

#[test]
fn jitter_is_not_taken_for_congestion() {
    let link = narrow(200, 5_000).with_jitter(ms(30));
    let took = rejoin(&mut begin(noise(5_000_000), [&link; 3]));
    assert!(took < seconds(16), "{took:?}");
}

#[test]
fn state_of_small_numbers_travels_at_a_third_of_its_size() {
    let mut net = begin(Ballast { bytes: 3_000_000, mask: 0xff }, [&link(60); 3]);
    rejoin(&mut net);
    let sent = net.client(0).stats().bytes_up + net.client(1).stats().bytes_up;
    let received = net.client(NEEDY).stats().bytes_down;
    assert!(sent.max(received) < 1_000_000, "{sent} up, {received} down");
    assert_all_play_on(&mut net);
}

#[test]
fn download_goes_on_after_each_of_many_reconnects_and_nobody_is_evicted() {
    let outages = (0..30).map(|index| CRASH + seconds(3 + 10 * index));
    let flaky = outages.fold(narrow(60, 256), |link, at| with_outage(link, at..at + ms(5_500)));
    let mut net = begin(noise(2_500_000), [&link(60), &link(60), &flaky]);
    rejoin(&mut net);
    let stats = net.client(NEEDY).stats();
    assert!(stats.connections > 20 && stats.bytes_down < 3_500_000, "{stats:?}");
    net.machine(NEEDY).set_link(&link(60));
    assert_all_play_on(&mut net);
}

#[test]
fn upload_goes_on_after_its_donor_has_reconnected() {
    let flaky = with_outage(narrow(20, 2_000), CRASH + seconds(7)..CRASH + seconds(13));
    let mut net = begin(noise(2_000_000), [&flaky, &narrow(200, 256), &link(60)]);
    let took = rejoin(&mut net);
    let stats = net.client(0).stats();
    assert!(stats.connections == 2 && stats.bytes_up < 2_400_000, "{stats:?}");
    assert!(took < seconds(22), "{took:?}");
    // The second donor was asked during the outage, and is stopped.
    assert_all_play_on(&mut net);
    assert!((50_000..600_000).contains(&net.client(1).stats().bytes_up));
}

#[test]
fn player_heals_from_donors_who_need_minutes_and_their_evidence_still_comes() {
    let slow = narrow(100, 256);
    let mut net = begin(noise(3_000_000), [&slow; 3]);
    net.run_until(seconds(3), |_, _, _| {});
    net.machine(NEEDY).client_mut().corrupt(Tampering::Repeatable);
    let flaky = with_outage(slow, seconds(40)..seconds(47));
    net.machine(NEEDY).set_link(&flaky);
    net.run_until(seconds(300), |_, _, _| {});
    let stats = net.client(NEEDY).stats();
    assert!(stats.heals == 1 && stats.connections == 2 && stats.bytes_up < 4_000_000, "{stats:?}");
    assert!(net.reports()[0].sides.iter().all(|side| side.state.is_some()));
    assert_all_play_on(&mut net);
}

#[test]
fn each_fault_gets_one_report_with_both_states_even_if_it_evicts() {
    let mut net = begin(noise(100_000), [&link(60); 3]);
    for time in [3, 9, 15] {
        net.run_until(seconds(time), |_, _, _| {});
        net.machine(NEEDY).client_mut().corrupt(Tampering::Once);
    }
    net.run_until(seconds(20), |_, _, _| {});
    assert!(matches!(net.client(NEEDY).status(), Status::Removed(_)));
    let sides = net.reports().iter().flat_map(|report| &report.sides);
    assert_eq!(sides.map(|side| side.state.is_some()).collect::<Vec<_>>(), [true; 6]);
    assert_eq!(net.room().stats().malformed, 0);
}
