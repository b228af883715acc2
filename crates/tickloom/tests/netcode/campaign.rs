//! The first seeds of the fault campaign.

use std::sync::Arc;

use tickloom::check::{Campaign, CampaignRun};
use tickloom::{Rng, Seat, SeatKind, Setup};

use crate::ledger::{Books, Ledger, Order};
use crate::table::player;

/// Five honest players at most, in the seats that they are given.
fn small() -> Campaign {
    let mut campaign = Campaign::default();
    (campaign.max_players, campaign.varies_seats, campaign.sessions) = (5, false, false);
    campaign
}

fn taking_notes(_: &Books, rng: &mut Rng) -> Order {
    match rng.below(10) {
        0 => Order::Claim,
        _ => Order::Note(rng.below(3)),
    }
}

/// In some matches a player surrenders or wins, at any moment.
fn playing_to_win(books: &Books, rng: &mut Rng) -> Order {
    match rng.below(600) {
        0..3 => Order::Surrender,
        3 => Order::Win,
        _ => taking_notes(books, rng),
    }
}

/// Plays the seeds that the environment names, or the first `usual_count`.
fn play(
    campaign: Campaign,
    usual_count: u64,
    game: impl Fn(u64) -> Ledger,
    setup: fn(u64, u8) -> Setup,
    bot: fn(&Books, &mut Rng) -> Order,
) -> (CampaignRun, u64) {
    let number = |name, default| std::env::var(name).map_or(default, |it| it.parse().unwrap());
    let (first, count) = (number("CAMPAIGN_FROM", 0), number("CAMPAIGN_SEEDS", usual_count));
    let bot = |books: &Books, _, rng: &mut Rng| bot(books, rng);
    let (mut total, mut faults) = (CampaignRun::default(), Vec::new());
    for seed in first..first + count {
        let game = Arc::new(game(seed));
        match campaign.run(&game, seed, |players| Some(setup(seed, players)), bot) {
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
    let (total, count) = play(small(), 400, |_| Ledger::default(), Setup::new, taking_notes);
    assert!(total.reconnections >= count / 2 && total.heals >= count / 20, "{total:?}");
}

#[test]
fn everyone_converges_on_a_game_that_finishes_amid_the_faults() {
    const LATEST_END: u64 = 1_200;
    let end = |seed: u64| 1 + (seed * 389 % LATEST_END) as u32;
    let game = |seed| Ledger { rigged: Some((player(0), end(seed))), ..Ledger::default() };
    let (total, count) = play(small(), 400, game, Setup::new, taking_notes);
    assert!(total.ticks <= count * LATEST_END && total.reconnections >= count / 8, "{total:?}");
}

#[test]
fn everyone_converges_when_all_but_one_drop_in() {
    let (total, count) = play(
        small(),
        200,
        |_| Ledger::default(),
        |seed, players| {
            let kind = |seat| if seat == 0 { SeatKind::Required } else { SeatKind::DropIn };
            Setup::from_seats(seed, (0..players).map(|seat| Seat::new(0).with_kind(kind(seat))))
        },
        taking_notes,
    );
    assert!(total.reconnections >= count / 2, "{total:?}");
}

#[test]
fn honest_players_get_a_true_result_in_any_teams_and_numbers() {
    let (total, count) =
        play(Campaign::default(), 300, |_| Ledger::default(), Setup::new, playing_to_win);
    assert!(total.forfeits >= count / 30 && total.evictions == 0, "{total:?}");
    assert!(total.rematches >= count / 10, "{total:?}");
}

#[test]
fn dishonest_players_gain_nothing() {
    let mut campaign = Campaign::default();
    campaign.dishonest = true;
    let (total, count) = play(campaign, 400, |_| Ledger::default(), Setup::new, playing_to_win);
    assert!(total.cheats >= count && total.evictions >= count / 20, "{total:?}");
    assert!(total.guesses >= count && total.false_guesses >= count / 10, "{total:?}");
}

#[test]
fn states_of_many_pieces_arrive_through_faults_and_false_donors() {
    let mut campaign = small();
    campaign.dishonest = true;
    let game = |_| Ledger { ballast: 30_000, ..Ledger::default() };
    let (total, count) = play(campaign, 60, game, Setup::new, taking_notes);
    assert!(total.reconnections >= count / 2, "{total:?}");
}
