//! Holds the end of a trial against a straight run of its log: the result, and every client's state.

use std::sync::Arc;

use super::CampaignRun;
use super::audit::{Holder, require};
use super::trial::Trial;
use crate::check::Playback;
use crate::{Client, Ending, Failure, Game, MatchResult, Outcome, PlayerId, PlayerSet, Presence};
use crate::{RefusalReason, Replay, SeatKind, Status, Tampering, Tick};

/// What really happened, by a straight run of the log.
pub(super) struct Truth<G: Game> {
    pub(super) tick: Tick,
    pub(super) hash: u64,
    outcome: Option<Outcome>,
    defeated: PlayerSet,
    events: Vec<(Tick, G::Event)>,
}

impl<G: Game> Truth<G> {
    pub(super) fn of(game: &Arc<G>, replay: &Replay) -> Result<Self, String> {
        let mut run =
            Playback::<G>::new(game.clone(), replay).map_err(|error| error.to_string())?;
        let (mut events, mut defeated) = (Vec::new(), PlayerSet::EMPTY);
        while run.step() {
            events.extend(run.events().iter().map(|event| (run.tick(), event.clone())));
            defeated = defeated.union(run.defeated);
        }
        let (tick, hash, outcome) = (run.tick(), run.hash(), run.outcome().cloned());
        Ok(Self { tick, hash, outcome, defeated, events })
    }
}

pub(super) fn judge<G: Game>(game: &Arc<G>, trial: &Trial<'_, G>) -> Result<CampaignRun, String> {
    let Trial { net, plan, audit, witnesses, .. } = trial;
    let replay = net.replay();
    let statuses = || net.machines().iter().map(|it| it.client().status()).collect::<Vec<_>>();
    let result =
        replay.result().ok_or_else(|| format!("the match does not end: {:?}", statuses()))?;
    let cheats = plan.players.iter().filter(|player| player.cheat.is_some()).count() as u64;
    let stats = net.room().stats();
    let mut run = CampaignRun {
        faults: plan.faults.len() as u64,
        ticks: result.tick.get().into(),
        commands: replay.commands().count() as u64,
        cheats,
        evictions: result.evicted.len() as u64,
        forfeits: u64::from(result.ending == Ending::Forfeit),
        ..CampaignRun::default()
    };
    for (index, witness) in witnesses.iter().enumerate() {
        let (counts, blame) =
            (net.client(index).stats(), |what| format!("machine {index}: {what}"));
        let all_landed = plan.ends_calmly
            && result.ending == Ending::TimeLimit
            && audit.halt.is_none()
            && plan.trick_of(index).is_none()
            && !witness.is_off
            && !(witness.has_quit && audit.can_time_out(index))
            && matches!(
                net.client(index).status(),
                Status::Ended | Status::Removed(Presence::Quit)
            );
        witness.check_frames().map_err(blame)?;
        witness.check_commands(&replay, all_landed && !audit.was_outvoted).map_err(blame)?;
        run.rollbacks += counts.rollbacks;
        run.reconnections += counts.connections.saturating_sub(1);
        run.heals += counts.heals;
        run.guesses += counts.commands_guessed;
        run.false_guesses += counts.false_guesses;
    }
    require(stats.malformed == 0 || cheats > 0, || {
        format!("the room took {} honest messages for malformed", stats.malformed)
    })?;
    if audit.was_outvoted {
        return Ok(run);
    }

    let truth = Truth::of(game, &replay)?;
    check_result(trial, result, &truth)
        .map_err(|what| format!("the match ended as {}, but {what}", result.ending))?;
    for index in (0..witnesses.len()).filter(|&index| plan.trick_of(index).is_none()) {
        check_client(trial, index, result, &truth)
            .map_err(|what| format!("machine {index}: {what}"))?;
    }
    Ok(run)
}

fn check_result<G: Game>(
    trial: &Trial<'_, G>,
    result: &MatchResult,
    truth: &Truth<G>,
) -> Result<(), String> {
    let Trial { plan, audit, .. } = trial;
    let (setup, may_be_spoiled) = (&plan.setup, audit.was_tied && !plan.has_steady_referee());
    let false_defeats = result.defeated.difference(truth.defeated);
    require(false_defeats.is_empty(), || format!("seats {false_defeats:?} were not defeated"))?;

    let is_honest = |seat| match audit.holder(seat) {
        Some(Holder::Player(player)) => plan.trick_of(player).is_none(),
        holder => holder.is_some(),
    };
    let winners = |outcome: &Outcome| -> PlayerSet {
        let players = setup.players().filter(|&seat| !result.evicted.contains(seat));
        let best = players.clone().map(|seat| outcome.rank(seat)).min();
        players.filter(|&seat| Some(outcome.rank(seat)) == best).collect()
    };
    let (named, true_winners) =
        (result.outcome.as_ref().map(winners), truth.outcome.as_ref().map(winners));
    let present = trial.present_at_end.unwrap_or_default();
    match result.ending {
        Ending::Finished | Ending::TimeLimit => {
            // The order of defeats can break a tie among the game's winners.
            let is_true = match named.zip(true_winners) {
                Some((named, real)) => named.difference(real).is_empty(),
                None => named == true_winners,
            };
            require(is_true && result.tick == truth.tick, || {
                format!(
                    "it names {named:?} on tick {}, for {true_winners:?} on {}",
                    result.tick, truth.tick
                )
            })
        }
        Ending::Forfeit => {
            let named = named.unwrap_or_default();
            let is_played_by_game =
                |seat: PlayerId| setup.seats()[seat.index()].kind() == SeatKind::Unowned;
            let is_there = |&seat: &PlayerId| {
                is_played_by_game(seat) || (audit.holder(seat).is_some() && present.contains(seat))
            };
            let standing = named.difference(truth.defeated);
            require(standing.iter().any(|seat| is_there(&seat)), || {
                format!("none of {named:?} was both there and undefeated")
            })?;
            let ended_first = audit.departures.iter().all(|&left| truth.tick < left);
            let others_won = true_winners.is_some_and(|real| real.intersection(named).is_empty());
            require(!(ended_first && others_won), || format!("{true_winners:?} had won before"))
        }
        Ending::Abandoned => {
            let standing = present.difference(truth.defeated);
            let wronged =
                standing.iter().chain(audit.reporters.iter()).find(|&seat| is_honest(seat));
            let is_over = |seat| audit.reporters.contains(seat) && truth.defeated.contains(seat);
            require(wronged.is_none_or(is_over) || may_be_spoiled, || {
                format!("seat {} was there and undefeated", wronged.unwrap_or_default())
            })
        }
        _ => {
            let is_right =
                |player| plan.trick_of(player).is_none() && plan.glitch_of(player).is_none();
            let is_judged = plan.has_referee && (0..plan.players.len()).any(is_right);
            require(audit.was_tied && !is_judged, || {
                "the honest had a majority or a referee; the sync test may name a field".into()
            })
        }
    }
}

fn check_client<G: Game>(
    trial: &Trial<'_, G>,
    index: usize,
    result: &MatchResult,
    truth: &Truth<G>,
) -> Result<(), String> {
    let Trial { net, plan, audit, witnesses, .. } = trial;
    let (client, witness) = (net.client(index), &witnesses[index]);
    let is_planned = index < plan.players.len();
    let is_excused = match client.status() {
        _ if witness.is_off => true,
        Status::Removed(Presence::Quit) => witness.has_quit,
        Status::Removed(presence) => {
            let holder = if is_planned { Holder::Player(index) } else { Holder::Newcomer };
            audit.check_departure(witness.seat.unwrap_or_default(), holder, *presence)?;
            true
        }
        // Nobody keeps a room for one that it has never met, has given up on, or has waited for.
        Status::Failed(Failure::Refused(refusal)) => {
            let is_closed =
                matches!(refusal.reason(), RefusalReason::RoomClosed | RefusalReason::RoomFull);
            is_closed && (witness.seat.is_none() || (is_planned && audit.can_time_out(index)))
        }
        _ => false,
    };
    // A glitch may be past the last vote, or need a state when everyone who has one has gone.
    let may_differ = plan.glitch_of(index).is_some_and(|glitch| {
        let was_voted_on = matches!(result.ending, Ending::Finished | Ending::TimeLimit);
        let is_donor = |other: usize| other != index && plan.is_dependable(other);
        let needs_donor = glitch != Tampering::Once || plan.is_long;
        let has_time = plan.ends_calmly && result.ending == Ending::TimeLimit;
        let has_donor = has_time && (0..plan.players.len()).any(is_donor);
        !was_voted_on || (needs_donor && !has_donor)
    });
    if is_excused {
        return Ok(());
    }
    if may_differ {
        require(client.is_settled(), || format!("it is {:?}", client.status()))?;
    } else {
        check_end(client, (truth.tick, truth.hash))?;
        let unseen = truth.events.partition_point(|(tick, _)| *tick <= client.first_tick());
        witness.check_events(&truth.events[unseen..])?;
    }
    let counts = client.stats();
    require(counts.heals <= u64::from(witness.is_corrupted) && counts.malformed == 0, || {
        format!("{} heals, {} malformed packets", counts.heals, counts.malformed)
    })
}

fn check_end<G: Game>(client: &Client<G>, truth: (Tick, u64)) -> Result<(), String> {
    match client.final_hash() {
        Some(own) if own == truth && client.is_settled() => Ok(()),
        Some(own) if own == truth => Err("it has ended, and its connection never closes".into()),
        Some((tick, hash)) => Err(format!(
            "it ended on {hash:016x} at tick {tick}, and a straight run on {:016x} at tick {}",
            truth.1, truth.0
        )),
        None => Err(format!("it is {:?} at tick {}", client.status(), client.tick())),
    }
}
