//! Watches one machine through a campaign, and holds what it did and saw against the log.

use std::collections::BTreeMap;

use crate::game::command;
use crate::{Client, EventId, EventStage, Game, PlayerId, Replay, Tick};

/// A command ends in its machine's number, its process's and its own, which makes each one unique.
const STAMP_BYTES: usize = 8;

pub(super) struct Witness<G: Game> {
    machine: u16,
    /// Its seat, once it has had one.
    pub(super) seat: Option<PlayerId>,
    /// It has been switched off for good.
    pub(super) is_off: bool,
    /// It has simulated the match to its end, and so has cast a final ballot if it could.
    pub(super) has_seen_end: bool,
    pub(super) has_quit: bool,
    /// Its simulation was corrupted, so its events need not be the true ones.
    pub(super) is_corrupted: bool,
    /// How many commands each of its processes has given.
    given: Vec<u32>,
    drawn: Tick,
    unsettled: BTreeMap<EventId, G::Event>,
    confirmed: Vec<(Tick, G::Event)>,
    fault: Option<String>,
}

impl<G: Game> Witness<G> {
    /// The witness of a machine, which is added if it is new.
    pub(super) fn of(witnesses: &mut Vec<Self>, machine: usize) -> &mut Self {
        witnesses.extend((witnesses.len()..=machine).map(Self::new));
        &mut witnesses[machine]
    }

    fn new(machine: usize) -> Self {
        Self {
            machine: machine as u16,
            seat: None,
            is_off: false,
            has_seen_end: false,
            has_quit: false,
            is_corrupted: false,
            given: vec![0],
            drawn: Tick::ZERO,
            unsettled: BTreeMap::new(),
            confirmed: Vec::new(),
            fault: None,
        }
    }

    /// A new process takes over the machine.
    pub(super) fn restart(&mut self) {
        self.given.push(0);
        self.drawn = Tick::ZERO;
        self.unsettled.clear();
        self.confirmed.clear();
    }

    pub(super) fn submit(
        &mut self,
        client: &mut Client<G>,
        command: &G::Command,
        padded_to: usize,
    ) {
        let process = self.given.len() - 1;
        let mut bytes = Vec::new();
        if command::encode(command, &mut bytes).is_ok() {
            bytes.extend(std::iter::repeat_n(0, padded_to.saturating_sub(bytes.len())));
            bytes.extend([self.machine, process as u16].into_iter().flat_map(u16::to_le_bytes));
            bytes.extend(self.given[process].to_le_bytes());
            self.given[process] += u32::from(client.submit_bytes(None, &bytes).is_ok());
        }
    }

    /// Looks at what an update has delivered.
    pub(super) fn observe(&mut self, client: &Client<G>) {
        if client.tick() < self.drawn {
            self.fault.get_or_insert(format!(
                "drew tick {} after tick {}",
                client.tick(),
                self.drawn
            ));
        }
        self.drawn = client.tick();
        self.seat = client.player().or(self.seat);
        self.has_seen_end |= client.timeline().is_some_and(|it| it.final_tick().is_some());
        for event in client.events() {
            let earlier = match event.stage {
                EventStage::Predicted => self.unsettled.insert(event.id, event.value.clone()),
                EventStage::Confirmed | EventStage::Cancelled => self.unsettled.remove(&event.id),
            };
            let expected = (event.stage != EventStage::Predicted).then_some(&event.value);
            if earlier.as_ref() != expected {
                self.fault.get_or_insert(format!(
                    "an event of tick {} was {:?} out of turn",
                    event.tick, event.stage
                ));
            }
            if event.stage == EventStage::Confirmed {
                self.confirmed.push((event.tick, event.value.clone()));
            }
        }
    }

    pub(super) fn check_frames(&self) -> Result<(), String> {
        self.fault.clone().map_or(Ok(()), Err)
    }

    /// `truth` is every event of a straight run that the process must have seen.
    pub(super) fn check_events(&self, truth: &[(Tick, G::Event)]) -> Result<(), String> {
        if !self.unsettled.is_empty() {
            return Err(format!(
                "{} events were never confirmed or cancelled",
                self.unsettled.len()
            ));
        }
        let equal = truth.iter().zip(&self.confirmed).take_while(|(one, other)| one == other);
        let equal = equal.count();
        let parted = truth.get(equal).into_iter().chain(self.confirmed.get(equal));
        match parted.map(|(tick, _)| tick).min().filter(|_| !self.is_corrupted) {
            Some(tick) => Err(format!("from tick {tick} its events are not a straight run's")),
            None => Ok(()),
        }
    }

    /// Each process's commands must be in the log once and in order. Only one that was killed, or
    /// whose match was cut short, may have lost its last ones.
    pub(super) fn check_commands(&self, replay: &Replay, all_landed: bool) -> Result<(), String> {
        let (mut process, mut next, mut latest) = (0, 0, Tick::ZERO);
        for (tick, player, bytes) in replay.commands() {
            let stamp = bytes.last_chunk::<STAMP_BYTES>().map(|it| u64::from_le_bytes(*it));
            let Some(stamp) = stamp.filter(|&stamp| stamp as u16 == self.machine) else { continue };
            if Some(player) != self.seat {
                return Err(format!("the log has one of its commands for seat {player}"));
            }
            let (giver, number) = (usize::from((stamp >> 16) as u16), (stamp >> 32) as u32);
            if giver > process {
                (process, next) = (giver, 0);
            }
            if (giver, number) != (process, next) || tick < latest {
                return Err(format!(
                    "the log has its command {number} on tick {tick}, where {next} is due"
                ));
            }
            (next, latest) = (next + 1, tick);
        }
        let last_process = self.given.len() - 1;
        let (landed, given) =
            (if process == last_process { next } else { 0 }, self.given[last_process]);
        if all_landed && landed != given {
            return Err(format!("it gave {given} commands, and the log has {landed}"));
        }
        Ok(())
    }
}
