//! The first seeds of the fault campaign.

use std::sync::Arc;

use tickloom::check::{CampaignRun, campaign};
use tickloom::{Rng, Setup};

use crate::ledger::{Books, Ledger, Order};

#[test]
fn everyone_converges_once_the_network_heals() {
    let number = |name, default| std::env::var(name).map_or(default, |it| it.parse().unwrap());
    let (first, count): (u64, u64) = (number("CAMPAIGN_FROM", 0), number("CAMPAIGN_SEEDS", 400));
    let game = Arc::new(Ledger::default());
    let bot = |_: &Books, _, rng: &mut Rng| match rng.below(10) {
        0 => Order::Claim,
        _ => Order::Note(rng.below(3)),
    };
    let (mut total, mut faults) = (CampaignRun::default(), Vec::new());
    for seed in first..first + count {
        match campaign(&game, seed, |players| Some(Setup::new(seed, players)), bot) {
            Ok(run) => total += run,
            Err(fault) => faults.push(format!("{fault}\n{}", fault.plan)),
        }
    }
    let repeat =
        "CAMPAIGN_FROM=<seed> CAMPAIGN_SEEDS=1 cargo test -p tickloom --test netcode campaign";
    assert!(faults.is_empty(), "{}\nRepeat one with: {repeat}", faults.join("\n"));
    println!("{total:?}");
    assert!(total.reconnections >= count / 2 && total.heals >= count / 20, "{total:?}");
}
