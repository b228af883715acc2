//! A room in this process: the real relay logic and a real client for each bot, over simulated links.

use std::sync::Arc;
use std::time::Duration;

use tickloom::check::{LinkProfile, VirtualMatch};
use tickloom::{Client, InputDelay, Join, Mode, Replay, Setup, StartError};

use super::link::Link;
use super::{Room, Side};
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
/// After a longer frame the match slows down, so it rests while its window is hidden.
const LONGEST_FRAME: Duration = Duration::from_millis(200);

pub struct Local<G: Playable> {
    net: VirtualMatch<G>,
    terms: Terms,
    setup: Setup,
    /// One for each machine after the player's.
    bots: Vec<Bot>,
}

impl<G: Playable> Local<G> {
    pub fn start(terms: Terms) -> Result<Self, String> {
        let setup = G::setup(&terms, platform::luck(), false);
        Self::open(terms, setup, Mode::Rollback, None).map_err(|error| error.to_string())
    }

    fn open(
        terms: Terms,
        setup: Setup,
        mode: Mode,
        saved: Option<Vec<u8>>,
    ) -> Result<Self, StartError> {
        let (game, seed, perfect) = (Arc::new(G::default()), setup.seed(), LinkProfile::default());
        let mut rules = G::rules();
        rules.mode = mode;
        let creator = Join::player().or_create(setup.clone()).rules(rules);
        let creator = saved.into_iter().fold(creator, Join::saved_state);
        let mut net = VirtualMatch::new(game.clone(), &creator, seed)?;
        net.provide_referee(game, Join::referee().step_budget(REFEREE_STEP_BUDGET), &perfect);

        let join = if mode == Mode::Rollback {
            G::join()
        } else {
            Join::player().input_delay(InputDelay::Auto)
        };
        for _ in setup.players() {
            net.seat(join.clone().step_budget(STEP_BUDGET), &Self::FIRST_LINK.profile())?;
        }
        for machine in [ME, OPPONENT] {
            net.machine(machine).set_frame_rate(WATCHED_FRAME_RATE);
        }
        let bots = (OPPONENT..setup.player_count()).map(|seat| Bot::new(seed, seat)).collect();
        Ok(Self { net, terms, setup, bots })
    }
}

impl<G: Playable> Room for Local<G> {
    type Game = G;

    const FIRST_LINK: Link = Link {
        round_trip_ms: 100,
        jitter_ms: 10,
        loss_percent: 1,
        is_cut: false,
        is_direct: false,
    };

    fn advance(&mut self, elapsed: Duration, mut updated: impl FnMut(Side, &Client<G>)) {
        let until = self.net.now() + elapsed.min(LONGEST_FRAME);
        self.net.run_until(until, |_, machine, client| {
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
    }

    fn client(&self) -> &Client<G> {
        self.net.client(ME)
    }

    fn client_mut(&mut self) -> &mut Client<G> {
        self.net.machine(ME).client_mut()
    }

    fn set_links(&mut self, mine: &LinkProfile, others: &LinkProfile) {
        for machine in 0..self.setup.player_count() {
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

    fn rematch(&self) -> Option<Route> {
        Some(Route::Local(self.terms))
    }

    fn opponent(&self) -> Option<&Client<G>> {
        Some(self.net.client(OPPONENT))
    }

    /// A room's mode is fixed, so the match moves to a new room as a saved game would.
    fn switch_mode(&mut self, is_lockstep: bool) -> Result<(), String> {
        let mode = if is_lockstep { Mode::Lockstep { turn: G::TURN } } else { Mode::Rollback };
        let saved = self.net.client(OPPONENT).save();
        *self =
            Self::open(self.terms, self.setup.clone(), mode, saved).map_err(|it| it.to_string())?;
        Ok(())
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

    fn open<G: Playable>() -> Local<G> {
        let terms = Terms { units: 300, ..Terms::default() };
        let mut room = Local::open(terms, G::setup(&terms, 7, true), Mode::Rollback, None).unwrap();
        Local::<G>::FIRST_LINK.apply(&mut room);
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
        let mut room = open::<G>();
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
        let mut room = open::<G>();
        room.switch_mode(true).unwrap();
        Local::<G>::FIRST_LINK.apply(&mut room);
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
    fn a_cut_link_stops_the_opponent_only_in_lockstep() {
        for is_lockstep in [false, true] {
            let mut room = open::<Outposts>();
            play(&mut room, 5);
            room.switch_mode(is_lockstep).unwrap();
            play(&mut room, 1);
            let before = room.opponent().unwrap().tick();
            // A vote takes up to two seconds, and a match that started afresh would be at tick 30.
            assert!(before.get() > 90, "the match started again, and is at tick {before}");
            Link { is_cut: true, ..Link::PERFECT }.apply(&mut room);
            play(&mut room, 2);
            let ticks = room.opponent().unwrap().tick().since(before);
            assert_eq!(ticks < 30, is_lockstep, "the opponent ran {ticks} ticks");
        }
    }
}
