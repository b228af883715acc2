//! Plays one match on any engine, under a virtual clock, and measures every frame.
//!
//! Every engine gets the same [`Script`], the same frames, and the same delay and loss from player
//! to player. Only a machine's frame is timed: datagrams in as bytes, datagrams out as bytes.

pub mod baseline;
mod fortress;
mod ggrs;
mod mail;
mod network;
pub mod ours;
mod peer;
mod record;
mod script;
#[cfg(test)]
mod tests;

use std::time::Duration;

pub use mail::{Mail, Port};
pub use network::{Mesh, Network};
pub use peer::{Peer, Saving};
pub use record::{Frame, Record};
pub use script::Script;
use tickloom::check::LinkProfile;

pub use self::fortress::Fortress;
pub use self::ggrs::Ggrs;
use crate::Result;
use crate::system::{VirtualClock, cpu_time, heap, real_time};

/// Every side hashes its state on every so many ticks.
const HASH_INTERVAL: u32 = 30;
/// A match that lasts this much longer than its script is stuck.
const OVERTIME: Duration = Duration::from_secs(30);

/// What is the same for every engine, beside the game and the script.
#[derive(Clone, Copy)]
pub struct Conditions {
    /// From one player to another, one way.
    pub delay: Duration,
    /// The share of packets that is lost from one player to another.
    pub loss: f32,
    /// The delay of a direct link between Tickloom's players, if they have one. It has the same loss.
    pub direct: Option<Duration>,
    /// What each step is charged, beside its own work.
    pub step_cost: Duration,
    /// Whether the peer's machines but the first only give inputs. That saves a heavy game's time.
    pub peers_idle: bool,
}

impl Conditions {
    pub const USUAL: Self = Self {
        delay: Duration::from_millis(80),
        loss: 0.02,
        direct: None,
        step_cost: Duration::ZERO,
        peers_idle: false,
    };

    pub const fn with_delay_ms(self, delay: u64) -> Self {
        Self { delay: Duration::from_millis(delay), ..self }
    }

    /// One of the equal `legs` of the way: one between peers, and two through a relay.
    pub fn leg(self, legs: u32) -> LinkProfile {
        let loss = 1.0 - (1.0 - self.loss).powf(1.0 / legs as f32);
        LinkProfile::default().with_round_trip(2 * self.delay / legs).with_loss(loss)
    }
}

/// How far a machine has come.
#[derive(Clone, Copy, Default)]
pub struct Progress {
    pub tick: u32,
    pub steps: u64,
    /// How many ticks back it could still be corrected.
    pub lead: u32,
    pub is_done: bool,
}

/// One player's engine.
pub trait Machine {
    fn port(&self) -> &Port;

    /// Decides what the player does next. This is not the engine's work, and is not timed.
    fn think(&mut self) {}

    /// Takes the inbox, runs the game up to the present, and fills the outbox.
    fn frame(&mut self, now: Duration) -> Result<()>;

    fn progress(&self) -> Progress;
}

/// Gives the machines their frames in turn, evenly spaced, until all are done. In real time, a frame
/// counts for as long as it lasts, with any wait for another thread.
fn play<I>(
    machines: &mut [impl Machine],
    network: &mut impl Network,
    script: &Script<I>,
    (frames_per_tick, is_real_time): (u32, bool),
) -> Result<Record> {
    let clock = VirtualClock::start();
    let turns_per_second = script.tick_rate * frames_per_tick * machines.len() as u32;
    let (mut frames, mut last_turn) = (Vec::new(), real_time());
    let meter = if is_real_time { real_time } else { cpu_time };
    for (turn, index) in (0..).zip((0..machines.len()).cycle()) {
        let now = Duration::from_secs(turn) / turns_per_second;
        if machines.iter().all(|machine| machine.progress().is_done) {
            break;
        } else if now > script.length() + OVERTIME {
            return Err("the match does not end".into());
        }
        if is_real_time {
            let due = last_turn + Duration::from_secs(1) / turns_per_second;
            std::thread::sleep(due.saturating_sub(real_time()));
            last_turn = due;
        }
        clock.set(now);
        let machine = &mut machines[index];
        network.deliver(now, index, &mut machine.port().inbox())?;
        machine.think();

        let (before, allocations, began) = (machine.progress(), heap().allocations, meter());
        machine.frame(now)?;
        let (time, allocations) = (meter() - began, heap().allocations - allocations);

        network.collect(now, index, &mut machine.port().outbox())?;
        let Progress { tick, steps, lead, .. } = machine.progress();
        let (new_ticks, steps) = (tick - before.tick, (steps - before.steps) as u32);
        frames.push(Frame { machine: index, tick, new_ticks, steps, lead, time, allocations });
    }
    Ok(Record { frames, lap_ticks: script.lap_ticks, laps: script.laps })
}
