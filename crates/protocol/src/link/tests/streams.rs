//! What the streams promise on any path: all bytes, in order, in bounded memory.

use super::*;

#[test]
fn both_streams_arrive_whole_and_in_order_through_heavy_loss() {
    for seed in 0..20 {
        let mut pair = Pair::new(seed, Route { loss_percent: 30, jitter_ms: 80, ..Route::CLEAN });
        let state: Vec<u8> = (0..100_000).map(|_| pair.below(256) as u8).collect();
        pair.upload(&state);
        let (mut sent, mut received) = (Vec::new(), Vec::new());
        for number in 0..1_500 {
            if number < 200 {
                let size = if number % 50 == 7 { 20_000 } else { pair.below(60) as usize };
                sent.push((number, state[number as usize..][..size].to_vec()));
                pair.command(number, &sent[number as usize].1);
            }
            pair.run(20);
            received.extend(pair.received_commands());
        }
        assert!(received == sent, "seed {seed}: {} of 200 commands", received.len());
        let mut buffer = Vec::new();
        let frame = pair.ends[1].read(Stream::Bulk, &mut buffer).unwrap().expect("the upload");
        assert!(frame.body.ends_with(&state), "seed {seed}");
    }
}

#[test]
fn big_transfer_does_not_delay_a_command() {
    let mut pair = Pair::new(0, Route::CLEAN);
    pair.upload(&vec![0; 1_000_000]);
    pair.run(300);
    pair.command(0, b"go");
    pair.run(51);
    assert_eq!(pair.received_commands(), [(0, b"go".to_vec())]);
    assert_eq!(pair.ends[0].bulk_backlog(), 1);
}

#[test]
fn reader_that_stops_reading_holds_its_sender_back_and_loses_nothing() {
    let mut pair = Pair::new(0, Route::CLEAN);
    (0..300).for_each(|number| pair.command(number, &[1; 1_000]));
    pair.run(5_000);
    assert!(pair.ends[0].live_backlog() > 200_000);
    let mut received = 0;
    for _ in 0..100 {
        received += pair.received_commands().len();
        pair.run(100);
    }
    assert_eq!(received, 300);
}

#[test]
fn round_trip_and_loss_are_measured() {
    let mut pair = Pair::new(3, Route { loss_percent: 20, ..Route::CLEAN });
    pair.run(120_000);
    let path = pair.ends[0].path();
    assert!(path.round_trip().unwrap().abs_diff(100 * MILLISECOND) <= 2 * MILLISECOND);
    assert!((0.1..0.3).contains(&path.loss()), "{}", path.loss());
}

#[test]
fn reader_that_stops_reading_holds_back_a_bulk_sender_on_a_fast_path() {
    let mut pair = Pair::new(0, Route::CLEAN);
    pair.ends[1] = Link::new(Duration::ZERO, 1 << 20);
    (0..20).for_each(|_| pair.upload(&vec![7; 500_000]));
    pair.run(10_000);
    assert!(pair.ends[1].bulk_progress() <= (1 << 20) + BULK_WINDOW as u64);
    assert!(pair.bytes_during(0, 5_000) < 5 * 60_000);

    let (mut buffer, mut frames) = (Vec::new(), 0);
    for _ in 0..300 {
        pair.run(100);
        while pair.ends[1].read(Stream::Bulk, &mut buffer).unwrap().is_some() {
            frames += 1;
        }
    }
    assert_eq!(frames, 20);
}

#[test]
fn receiver_that_gives_no_credit_is_sent_no_more_than_the_least_window() {
    let mut pair = Pair::new(0, Route { loss_percent: 5, strips_extensions: true, ..Route::CLEAN });
    pair.upload(&vec![0; 1_000_000]);
    while pair.ends[0].bulk_delivered() < 1_000_000 {
        pair.run(1);
        let ahead = pair.ends[0].bulk_out.outgoing.sent() - pair.ends[1].bulk_progress();
        assert!(ahead <= BULK_WINDOW as u64 && pair.now.as_secs() < 20, "{ahead} bytes");
    }
}

#[test]
fn stray_packet_cannot_claim_the_largest_window() {
    let (mut link, mut packet) = (Link::new(Duration::ZERO, limits::STATE_BYTES), Vec::new());
    Part::Head { number: 1, sent_ms: 0, wants_ack: false }.put_frame(&mut packet);
    let offset = BULK_WINDOW as u64;
    Part::Data { stream: Stream::Bulk, offset, bytes: b"far" }.put_frame(&mut packet);
    assert!(link.handle_datagram(Duration::ZERO, &packet).is_err());
}
