//! `sim --seeds N`: the fault campaign.

use std::fmt;

use serde::Serialize;
use tickloom::Game;
use tickloom::check::{Campaign, CampaignFault, CampaignRun};
use tickloom_cli_common::output::{BAD, Console, GOOD, counted, grouped};
use tickloom_cli_common::{Error, Finding};

use crate::Tools;

#[derive(Serialize)]
struct Report {
    ok: bool,
    /// How many seeds passed.
    seeds: u32,
    faults_planted: u64,
    ticks: u64,
    commands: u64,
    rollbacks: u64,
    reconnections: u64,
    heals: u64,
    cheats: u64,
    evictions: u64,
    forfeits: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    failure: Option<Failure>,
}

#[derive(Serialize)]
struct Failure {
    seed: u64,
    what: String,
    plan: String,
    /// The command that repeats it.
    repeat: String,
}

/// Plays `count` seeds from `first`, and stops at the first that fails.
pub(super) fn run<G: Game>(
    tools: &Tools<G>,
    first: u64,
    count: u32,
    dishonest: bool,
    console: Console,
) -> Result<Finding, Error> {
    tools.setup(first, &[2, 3, 4, 5], true)?;
    let (mut total, mut passed, mut failure) = (CampaignRun::default(), 0, None);
    let mut campaign = Campaign::default();
    campaign.dishonest = dishonest;
    let mut progress = console.progress();
    while passed < count && failure.is_none() {
        let seed = first.wrapping_add(passed.into());
        progress.show(passed, count, || format!("seed {}", grouped(seed)));
        let setup = |players| tools.setup(seed, &[players], true).ok();
        match campaign
            .run(&tools.game, seed, setup, |state, player, rng| (tools.bot)(state, player, rng))
        {
            Ok(run) => {
                total += run;
                passed += 1;
            }
            Err(CampaignFault { seed, what, plan, .. }) => {
                let repeat =
                    repeating(std::env::args_os().map(|it| it.to_string_lossy().into()), seed);
                failure = Some(Failure { seed, what, plan, repeat });
            }
        }
    }
    drop(progress);

    let CampaignRun { faults, ticks, commands, rollbacks, reconnections, heals, .. } = total;
    let (ok, seeds, faults_planted) = (failure.is_none(), passed, faults);
    console.result(&Report {
        ok,
        seeds,
        faults_planted,
        ticks,
        commands,
        rollbacks,
        reconnections,
        heals,
        cheats: total.cheats,
        evictions: total.evictions,
        forfeits: total.forfeits,
        failure,
    })?;
    Ok(Finding::fault_unless(ok))
}

/// The command line `arguments`, changed to play `seed` alone.
fn repeating(mut arguments: impl Iterator<Item = String>, seed: u64) -> String {
    let mut kept = Vec::new();
    while let Some(argument) = arguments.next() {
        match argument.split_once('=').map_or((&*argument, false), |(flag, _)| (flag, true)) {
            ("--seed" | "--seeds", false) => drop(arguments.next()),
            ("--seed" | "--seeds", true) => {}
            _ if argument
                .contains(|it: char| !it.is_alphanumeric() && !"-_./=:\\".contains(it)) =>
            {
                kept.push(format!("'{}'", argument.replace('\'', r"'\''")));
            }
            _ => kept.push(argument),
        }
    }
    format!("{} --seeds 1 --seed {seed}", kept.join(" "))
}

impl fmt::Display for Report {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(Failure { seed, what, plan, repeat }) = &self.failure {
            let passed = counted(self.seeds, "seed");
            writeln!(
                formatter,
                "{BAD}Seed {seed} fails{BAD:#}, after {passed} that passed: {what}."
            )?;
            return write!(formatter, "\n{plan}\n\nRepeat it with: {repeat}");
        }
        let counts = [
            counted(self.faults_planted, "planted fault"),
            counted(self.ticks, "tick"),
            counted(self.commands, "command"),
            counted(self.rollbacks, "rollback"),
            counted(self.reconnections, "reconnection"),
            counted(self.heals, "heal"),
            counted(self.cheats, "cheat"),
            counted(self.evictions, "eviction"),
            counted(self.forfeits, "forfeit"),
        ];
        write!(
            formatter,
            "{GOOD}{} passed{GOOD:#}: {}.",
            counted(self.seeds, "seed"),
            counts.join(", ")
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_repeating_command_keeps_every_flag_but_the_seeds() {
        let arguments = ["my game", "sim", "--seed=4", "--units", "500", "--seeds", "90"];
        let command = repeating(arguments.into_iter().map(String::from), 17);
        assert_eq!(command, "'my game' sim --units 500 --seeds 1 --seed 17");
    }
}
