//! The simulated network, measured against what was asked of it.

use std::time::Duration;

use tickloom::check::{Direction, LinkProfile, Trace, TraceError, Wire};

const PACKETS: u64 = 100_000;

fn ms(milliseconds: u64) -> Duration {
    Duration::from_millis(milliseconds)
}

/// Sends numbered packets `gap_ms` apart, and returns each arrival's number and time.
fn carry(mut wire: Wire<u64>, count: u64, gap_ms: u64, size: usize) -> Vec<(u64, Duration)> {
    let mut arrivals = Vec::new();
    for number in 0..count {
        let now = ms(number * gap_ms);
        wire.send(now, number, &vec![0; size]);
        let until = if number + 1 == count { Duration::MAX } else { now };
        arrivals.extend(std::iter::from_fn(|| wire.receive(until)).map(|(at, tag, _)| (tag, at)));
    }
    assert_eq!((wire.packets_sent(), wire.bytes_sent()), (count, count * size as u64));
    arrivals
}

fn up(profile: &LinkProfile) -> Wire<u64> {
    Wire::new(profile, Direction::Up, 1)
}

#[track_caller]
fn assert_near(measured: f64, asked: f64) {
    assert!((measured / asked - 1.0).abs() < 0.08, "measured {measured}, asked for {asked}");
}

#[test]
fn the_default_link_delivers_everything_at_once() {
    let expected: Vec<_> = (0..100).map(|number| (number, ms(number))).collect();
    assert_eq!(carry(up(&LinkProfile::default()), 100, 1, 10), expected);
}

#[test]
fn jitter_spreads_the_delay_around_half_the_round_trip_and_keeps_the_order() {
    let profile = LinkProfile::default().with_round_trip(ms(120)).with_jitter(ms(30));
    let delays: Vec<_> =
        carry(up(&profile), 5_000, 40, 10).iter().map(|&(sent, at)| at - ms(sent * 40)).collect();
    assert!((ms(45)..ms(46)).contains(delays.iter().min().unwrap()));
    assert!((ms(74)..ms(75)).contains(delays.iter().max().unwrap()));
    assert!((delays.iter().sum::<Duration>() / 5_000).abs_diff(ms(60)) < ms(1));
    assert!(carry(up(&profile), 5_000, 1, 10).is_sorted());
}

#[test]
fn loss_is_the_stated_share_in_bursts_of_the_stated_length() {
    for (share, burst, expected_length) in
        [(0.05, 0.0, 1.0 / 0.95), (0.2, 4.0, 4.0), (0.9, 2.0, 10.0)]
    {
        let profile = LinkProfile::default().with_loss(share).with_burst(burst);
        let arrivals = carry(up(&profile), PACKETS, 1, 1);
        let lost = (PACKETS - arrivals.len() as u64) as f64;
        let bursts = arrivals.windows(2).filter(|pair| pair[1].0 > pair[0].0 + 1).count();
        assert_near(lost / PACKETS as f64, share.into());
        assert_near(lost / bursts as f64, expected_length);
    }
    assert_eq!(carry(up(&LinkProfile::default().with_loss(7.0)), 100, 1, 1), []);
}

#[test]
fn the_stated_shares_arrive_twice_and_late() {
    let twice = carry(up(&LinkProfile::default().with_duplication(0.1)), PACKETS, 1, 1);
    assert_near(twice.len() as f64 / PACKETS as f64 - 1.0, 0.1);

    let shuffled = carry(up(&LinkProfile::default().with_reordering(0.1)), PACKETS, 1, 1);
    let late = shuffled.iter().filter(|&&(sent, at)| at > ms(sent)).count();
    assert_near(late as f64 / PACKETS as f64, 0.1);
    assert!(!shuffled.is_sorted() && shuffled.is_sorted_by_key(|&(_, at)| at));
    assert_eq!(shuffled.len() as u64, PACKETS);
}

#[test]
fn an_outage_kills_one_direction_for_its_time() {
    let profile = LinkProfile::default()
        .with_round_trip(ms(2))
        .with_outage(Direction::Up, ms(2)..ms(4))
        .with_outage(Direction::Up, ms(7)..ms(8));
    let survivors: Vec<_> = carry(up(&profile), 10, 1, 1).iter().map(|&(sent, _)| sent).collect();
    assert_eq!(survivors, [0, 4, 5, 8, 9]);
    assert_eq!(carry(Wire::new(&profile, Direction::Down, 1), 10, 1, 1).len(), 10);
}

#[test]
fn a_seed_and_a_direction_decide_the_fates() {
    let profile = LinkProfile::default().with_loss(0.3).with_jitter(ms(20));
    let fates = |direction, seed| carry(Wire::new(&profile, direction, seed), 200, 5, 1);
    assert_eq!(fates(Direction::Up, 1), fates(Direction::Up, 1));
    assert_ne!(fates(Direction::Up, 1), fates(Direction::Up, 2));
    assert_ne!(fates(Direction::Up, 1), fates(Direction::Down, 1));
}

#[test]
fn a_new_profile_spares_what_is_on_its_way() {
    let mut wire = up(&LinkProfile::default().with_round_trip(ms(100)));
    wire.send(ms(0), 0, b"early");
    wire.set_profile(&LinkProfile::default().with_loss(1.0));
    wire.send(ms(1), 1, b"late");
    assert_eq!(wire.receive(ms(500)), Some((ms(50), 0, b"early".to_vec())));
    assert_eq!(wire.due_at(), None);
}

#[test]
fn a_flood_is_dropped_instead_of_queued_without_bound() {
    let profile = LinkProfile::default().with_round_trip(ms(100));
    assert_eq!(carry(up(&profile), 10_000, 0, 1).len(), 4_096);
}

fn traced(text: &str) -> Wire<u64> {
    let unused = Trace::parse("1").unwrap();
    up(&LinkProfile::default().with_trace(Trace::parse(text).unwrap(), unused))
}

#[test]
fn packets_wait_for_a_trace_which_repeats() {
    let times: Vec<_> = carry(traced("10\n100\n"), 5, 50, 1).iter().map(|&(_, at)| at).collect();
    assert_eq!(times, [10, 100, 100, 200, 200].map(ms));
    assert_eq!(Trace::parse("10\n100\n").unwrap().longest_stall(), ms(90));
}

#[test]
fn a_trace_charges_for_headers() {
    // 1,000 packets of 92 bytes and 58 of headers fill 100 opportunities of 1,500.
    assert_eq!(carry(traced("1"), 1_000, 0, 92).last(), Some(&(999, ms(100))));
}

#[test]
fn a_trace_loads_as_editors_save_it_or_names_the_bad_line() {
    for saved in ["\u{feff}1\r\n\r\n 5 \r\n", "# mine\n1\n5", "1\r5\r"] {
        assert_eq!(Trace::parse(saved), Trace::parse("1\n5\n"));
    }
    let error = |text| Trace::parse(text).unwrap_err().to_string();
    assert_eq!(error("1\n\n2.5\n"), "line 3: \"2.5\" is not a whole number of milliseconds");
    assert_eq!(error("7\n3\n"), "line 2: 3 ms comes after 7 ms, but times must not go back");
    assert_eq!(Trace::parse("0\n0\n"), Err(TraceError::Empty));
    assert_eq!(Trace::parse(""), Err(TraceError::Empty));
}

/// With their headers, these take 10 ms each at 800 kbit/s.
const KILOBYTE_PACKET: usize = 942;

#[test]
fn packets_queue_for_the_bandwidth_with_their_headers() {
    let profile = LinkProfile::default().with_round_trip(ms(100)).with_bandwidth(800);
    let expected: Vec<_> = (0..100).map(|number| (number, ms(60 + 10 * number))).collect();
    assert_eq!(carry(up(&profile), 100, 1, KILOBYTE_PACKET), expected);
}

#[test]
fn a_full_buffer_drops_what_the_link_cannot_carry() {
    let narrow = LinkProfile::default().with_bandwidth(800);
    let trace = Trace::parse("15").unwrap();
    for profile in [narrow, LinkProfile::default().with_trace(trace.clone(), trace)] {
        let arrivals = carry(up(&profile.with_buffer(ms(200))), 5_000, 2, KILOBYTE_PACKET);
        assert_near(arrivals.len() as f64, 1_000.0);
        let longest = arrivals.iter().map(|&(sent, at)| at - ms(sent * 2)).max().unwrap();
        assert!((ms(190)..=ms(210)).contains(&longest), "{longest:?}");
    }
}
