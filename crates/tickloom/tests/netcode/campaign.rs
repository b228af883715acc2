//! The first seeds of the fault campaign.

use std::sync::Arc;

use tickloom::check::{CampaignRun, campaign};
use tickloom::{Rng, Seat, SeatKind, Setup};

use crate::ledger::{Books, Ledger, Order};
use crate::table::player;

/// Plays the seeds that the environment names, or the first `usual_count`.
fn play(
    usual_count: u64,
    game: impl Fn(u64) -> Ledger,
    setup: fn(u64, u8) -> Setup,
) -> (CampaignRun, u64) {
    let number = |name, default| std::env::var(name).map_or(default, |it| it.parse().unwrap());
    let (first, count) = (number("CAMPAIGN_FROM", 0), number("CAMPAIGN_SEEDS", usual_count));
    let bot = |_: &Books, _, rng: &mut Rng| match rng.below(10) {
        0 => Order::Claim,
        _ => Order::Note(rng.below(3)),
    };
    let (mut total, mut faults) = (CampaignRun::default(), Vec::new());
    for seed in first..first + count {
        let game = Arc::new(game(seed));
        match campaign(&game, seed, |players| Some(setup(seed, players)), bot) {
            Ok(run) => total += run,
            Err(fault) => faults.push(format!("{fault}\n{}", fault.plan)),
        }
    }
    let repeat =
        "CAMPAIGN_FROM=<seed> CAMPAIGN_SEEDS=1 cargo test -p tickloom --test netcode campaign";
    assert!(faults.is_empty(), "{}\nRepeat one with: {repeat}", faults.join("\n"));
    println!("{total:?}");
    (total, count)
}

#[test]
fn everyone_converges_once_the_network_heals() {
    let (total, count) = play(400, |_| Ledger::default(), Setup::new);
    assert!(total.reconnections >= count / 2 && total.heals >= count / 20, "{total:?}");
}

#[test]
fn everyone_converges_on_a_game_that_finishes_amid_the_faults() {
    const LATEST_END: u64 = 1_200;
    let end = |seed: u64| 1 + (seed * 389 % LATEST_END) as u32;
    let game = |seed| Ledger { rigged: Some((player(0), end(seed))), ..Ledger::default() };
    let (total, count) = play(400, game, Setup::new);
    assert!(total.ticks <= count * LATEST_END && total.reconnections >= count / 8, "{total:?}");
}

#[test]
fn everyone_converges_when_all_but_one_drop_in() {
    let (total, count) = play(
        200,
        |_| Ledger::default(),
        |seed, players| {
            let kind = |seat| if seat == 0 { SeatKind::Required } else { SeatKind::DropIn };
            Setup::from_seats(seed, (0..players).map(|seat| Seat::new(0).with_kind(kind(seat))))
        },
    );
    assert!(total.reconnections >= count / 2, "{total:?}");
}
