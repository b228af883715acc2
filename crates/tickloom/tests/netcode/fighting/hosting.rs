//! A player who hosts the room, over datagrams with no connections.

use tickloom::check::{Direction, Wire};
use tickloom::{Guest, Host, Secret};

use super::*;
use crate::table::{link, lossy, with_outage};

const GUEST: &str = "guest";

struct Pair {
    host: Host<Sparring, &'static str>,
    guest: Guest<Sparring>,
    wires: [Wire; 2],
    screens: [Screen; 2],
    now: Duration,
    /// How long after the host's frames the guest's come.
    phase: Duration,
    rng: Rng,
}

fn guest() -> Guest<Sparring> {
    Guest::new(Sparring, fighter(), Secret::from_bytes([2; 16])).unwrap()
}

impl Pair {
    fn new(seed: u64, link: &LinkProfile) -> Self {
        let (join, mut rng) =
            (fighter().or_create(Setup::new(seed, 2)).rules(versus_rules(30)), Rng::new(seed));
        Self {
            host: Host::new(Sparring, join, Secret::from_bytes([1; 16])).unwrap(),
            guest: guest(),
            wires: [Direction::Up, Direction::Down].map(|way| Wire::new(link, way, seed)),
            screens: Default::default(),
            now: Duration::ZERO,
            phase: FRAME.mul_f32(rng.f32()),
            rng,
        }
    }

    fn play_until(&mut self, time: Duration) {
        let Self { host, guest, wires: [up, down], screens, now, phase, rng } = self;
        while *now < time {
            while let Some((arrival, (), datagram)) = up.receive(*now) {
                host.handle_datagram(arrival, GUEST, &datagram);
            }
            host.update(*now);
            screens[0].play(host, rng);
            while let Some((&to, datagram)) = host.poll() {
                (to == GUEST).then(|| down.send(*now, (), datagram));
            }

            let later = *now + *phase;
            while let Some((arrival, (), datagram)) = down.receive(later) {
                guest.handle_datagram(arrival, &datagram);
            }
            guest.update(later);
            screens[1].play(guest, rng);
            while let Some(datagram) = guest.poll(later) {
                up.send(later, (), datagram);
            }
            *now += FRAME;
        }
    }

    fn finish(&mut self) {
        self.play_until(seconds(60));
        assert!(self.host.is_finished() && self.guest.is_settled());
        assert_true_to(&self.host, &self.host.replay());
        assert_true_to(&self.guest, &self.host.replay());
    }
}

#[test]
fn host_and_guest_have_one_delay_and_depths_within_a_tick() {
    for seed in 0..100 {
        let mut pair = Pair::new(seed, &link(20 + seed * 37 % 160));
        pair.play_until(seconds(5));
        pair.screens.iter_mut().for_each(Screen::forget);
        pair.play_until(seconds(28));
        let [host, guest] = pair.screens.each_ref().map(Screen::mean_depth);
        assert!((host - guest).abs() <= 1.0, "seed {seed}: {host}, {guest}");
        assert_eq!(pair.host.stats().input_delay, pair.guest.stats().input_delay);
    }
}

#[test]
fn guest_comes_back_after_an_outage_and_after_a_restart() {
    let rough = lossy(60, 0.1).with_duplication(0.1).with_reordering(0.1);
    let mut pair = Pair::new(1, &with_outage(rough, seconds(4)..seconds(11)));
    pair.play_until(seconds(16));
    assert!(pair.guest.is_connected() && pair.guest.stats().connections > 1);
    (pair.guest, pair.screens[1]) = (guest(), Screen::default());
    pair.finish();
    assert!(pair.guest.stats().commands_applied > 100);
}

#[test]
fn junk_from_many_addresses_and_the_guests_own_disturbs_nobody() {
    let (mut pair, mut rng) = (Pair::new(1, &link(40)), Rng::new(1));
    for time in 2..20 {
        pair.play_until(seconds(time));
        for from in [GUEST, "one", "another"].repeat(50) {
            let junk: Vec<_> = (0..rng.below(40)).map(|_| rng.below(12) as u8).collect();
            pair.host.handle_datagram(pair.now, from, &junk);
            pair.guest.handle_datagram(pair.now, &junk);
        }
    }
    pair.finish();
    assert_eq!(pair.guest.stats().connections, 1);
}
