//! A room in this process: the real relay logic and a real client for each bot, over simulated links.

use std::sync::Arc;
use std::time::Duration;

use tickloom::check::{LinkProfile, VirtualMatch};
use tickloom::{Client, InputDelay, Join, Mode, Replay, Setup, StartError};
use web_time::Instant;

use super::link::Link;
use super::room::{Room, Side};
use crate::games::{Bot, Playable, Terms};
use crate::platform;
use crate::screen::Route;

/// The machines of the player and of the opponent whose view is shown.
const ME: usize = 0;
const OPPONENT: usize = 1;
/// Those two update far more often than any screen, whose frames would otherwise beat against theirs.
const WATCHED_FRAME_RATE: u32 = 480;
/// All machines share one processor, so none may take a whole frame for a deep rollback.
const STEP_BUDGET: u32 = 16;
const REFEREE_STEP_BUDGET: u32 = 200;
/// How long the simulated second thread takes for a task.
const TASK_TIME: Duration = Duration::from_millis(8);
/// After a longer frame the match slows down, so it rests while its window is hidden.
const LONGEST_FRAME: Duration = Duration::from_millis(200);

pub struct Local<G: Playable> {
    net: VirtualMatch<G>,
    terms: Terms,
    work: Duration,
    /// One for each machine after the player's.
    bots: Vec<Bot>,
}

impl<G: Playable> Local<G> {
    pub fn start(terms: Terms, is_lockstep: bool) -> Result<Self, String> {
        let setup = G::setup(&terms, platform::luck(), false);
        Self::open(terms, &setup, is_lockstep).map_err(|error| error.to_string())
    }

    fn open(terms: Terms, setup: &Setup, is_lockstep: bool) -> Result<Self, StartError> {
        let (game, seed, perfect) = (Arc::new(G::default()), setup.seed(), LinkProfile::default());
        let mut rules = G::rules();
        rules.mode = if is_lockstep { Mode::Lockstep { turn: G::TURN } } else { Mode::Rollback };
        let creator = Join::player().or_create(setup.clone()).rules(rules);
        let mut net = VirtualMatch::new(game.clone(), &creator, seed)?;
        net.provide_referee(game, Join::referee().step_budget(REFEREE_STEP_BUDGET), &perfect);

        let join =
            if is_lockstep { Join::player().input_delay(InputDelay::Auto) } else { G::join() };
        for _ in setup.players() {
            net.seat(join.clone().step_budget(STEP_BUDGET), &Link::USUAL.profile())?;
        }
        for machine in [ME, OPPONENT] {
            net.machine(machine).set_frame_rate(WATCHED_FRAME_RATE);
        }
        if G::IS_HEAVY {
            let began = Instant::now();
            net.machine(ME).set_work_meter(move || began.elapsed());
        }
        let bots = (OPPONENT..setup.player_count()).map(|seat| Bot::new(seed, seat)).collect();
        Ok(Self { net, terms, work: Duration::ZERO, bots })
    }

    /// Returns whether the player's client has updated.
    fn run_until(&mut self, until: Duration, mut updated: impl FnMut(Side, &Client<G>)) -> bool {
        let mut has_updated = false;
        self.net.run_until(until, |_, machine, client| {
            has_updated |= machine == ME;
            match machine {
                ME => return updated(Side::Mine, client),
                OPPONENT => updated(Side::Opponent, client),
                _ => {}
            }
            if let Some(bot) = self.bots.get_mut(machine - OPPONENT)
                && let Some((state, player)) = client.state().zip(client.player())
                && let Some(command) = bot.think::<G>(state, client.tick(), player)
            {
                // It is refused only once the match is over, and then nobody misses it.
                client.submit(command).ok();
            }
        });
        has_updated
    }
}

impl<G: Playable> Room for Local<G> {
    type Game = G;

    const IS_LOCAL: bool = true;

    fn advance(&mut self, elapsed: Duration, mut updated: impl FnMut(Side, &Client<G>)) {
        let until = self.net.now() + elapsed.min(LONGEST_FRAME);
        // In steps so short that each has at most one of the player's updates, whose cost is then read.
        while self.net.now() < until {
            let next = until.min(self.net.now() + Duration::from_secs(1) / WATCHED_FRAME_RATE);
            if self.run_until(next, &mut updated) {
                self.work += self.net.machines()[ME].last_update_cost();
            }
        }
    }

    fn client(&self) -> &Client<G> {
        self.net.client(ME)
    }

    fn client_mut(&mut self) -> &mut Client<G> {
        self.net.machine(ME).client_mut()
    }

    fn work(&self) -> Duration {
        self.work
    }

    /// It is simulated: its tasks run here, but outside the player's updates.
    fn use_second_thread(&mut self) -> bool {
        self.net.machine(ME).add_second_thread(TASK_TIME);
        true
    }

    fn set_links(&mut self, mine: &LinkProfile, others: &LinkProfile) {
        for machine in 0..=self.bots.len() {
            self.net.machine(machine).set_link(if machine == ME { mine } else { others });
        }
    }

    /// The direct way is as long as one player's to the relay.
    fn set_direct(&mut self, link: Option<&LinkProfile>) {
        link.into_iter().for_each(|link| self.net.link_directly(ME, OPPONENT, link));
        self.client_mut().set_direct(link.is_some());
    }

    fn whereabouts(&self) -> String {
        "against the computer".into()
    }

    fn again(&self, is_lockstep: bool) -> Route {
        Route::Local { terms: self.terms, is_lockstep }
    }

    fn opponent(&self) -> Option<&Client<G>> {
        Some(self.net.client(OPPONENT))
    }

    fn replay(&self) -> Option<Replay> {
        Some(self.net.replay())
    }
}

#[cfg(test)]
mod tests {
    use duel::Duel;
    use outposts::Outposts;
    use tickloom::{Notice, Status, Tampering};

    use super::*;
    use crate::play::journal::Journal;
    use crate::play::situation::trouble;

    fn open<G: Playable>(is_lockstep: bool) -> Local<G> {
        let terms = Terms { units: 300, ..Terms::default() };
        let mut room = Local::open(terms, &G::setup(&terms, 7, true), is_lockstep).unwrap();
        Link::USUAL.apply(&mut room);
        room
    }

    /// Returns what the player was told.
    fn play<G: Playable>(room: &mut Local<G>, seconds: u32) -> Vec<Notice> {
        let mut notices = Vec::new();
        for _ in 0..seconds * 10 {
            room.advance(Duration::from_millis(100), |side, client| {
                notices.extend(client.notices().iter().filter(|_| side == Side::Mine).cloned());
            });
        }
        notices
    }

    fn healed_path<G: Playable>() -> String {
        let mut room = open::<G>(false);
        play(&mut room, 3);
        let me = room.client().player().unwrap();
        room.client_mut().corrupt_with(Tampering::Once, move |state| G::corrupt(state, me));
        let healed = play(&mut room, 6).into_iter().find_map(|notice| match notice {
            Notice::Healed { differences, .. } => Some(differences),
            _ => None,
        });
        assert_eq!(room.client().status(), &Status::Playing);
        healed.expect("the client heals")[0].path().into()
    }

    #[test]
    fn a_corrupted_player_heals_and_is_told_the_field() {
        assert_eq!(healed_path::<Duel>(), "fighters[1].health");
        assert!(healed_path::<Outposts>().ends_with("].owner"));
    }

    fn ticks_stalled_in_lockstep<G: Playable>() -> u64 {
        let mut room = open::<G>(true);
        play(&mut room, 10);
        room.client().stats().ticks_stalled
    }

    #[test]
    fn lockstep_hardly_waits_on_the_first_link() {
        let stalled =
            [ticks_stalled_in_lockstep::<Duel>(), ticks_stalled_in_lockstep::<Outposts>()];
        assert!(stalled.iter().all(|&ticks| ticks < 30), "in ten seconds: {stalled:?}");
    }

    #[test]
    fn a_cut_link_stops_the_opponent_only_in_lockstep_and_only_for_a_moment() {
        for is_lockstep in [false, true] {
            let mut room = open::<Outposts>(is_lockstep);
            play(&mut room, 5);
            Link { is_cut: true, ..Link::PERFECT }.apply(&mut room);
            let mut ticks_in = |seconds| {
                let before = room.opponent().unwrap().tick();
                play(&mut room, seconds);
                room.opponent().unwrap().tick().since(before)
            };
            assert_eq!(ticks_in(2) < 30, is_lockstep);
            assert!(ticks_in(4) > 60);
            let banner = trouble(room.opponent().unwrap(), false).unwrap();
            assert!(banner.starts_with("Away: Blue, with 1:5"), "{banner}");
        }
    }

    #[test]
    fn one_corruption_on_a_poor_link_is_one_lost_vote_in_the_journal() {
        let (mut room, mut journal) = (open::<Duel>(false), Journal::default());
        Link { round_trip_ms: 800, jitter_ms: 100, loss_percent: 20, ..Link::PERFECT }
            .apply(&mut room);
        play(&mut room, 10);
        let me = room.client().player().unwrap();
        room.client_mut().corrupt_with(Tampering::Once, move |state| Duel::corrupt(state, me));
        for _ in 0..600 {
            room.advance(Duration::from_millis(100), |side, client| {
                if side == Side::Mine {
                    journal.hear(client);
                }
            });
        }
        let lines: Vec<_> = journal.lines().collect();
        assert_eq!(lines.iter().filter(|it| it.contains("lost the vote")).count(), 1, "{lines:#?}");
    }
}
