//! Puppets on real connections, which follow redirects and come back after a loss.

use std::collections::HashMap;
use std::time::Duration;

use tickloom_protocol::wire::Farewell;

use super::{Fleet, Line, LineEvent, LoadError, Puppet, Target};
use crate::shard::Table;

/// After this much silence a puppet tries a new connection.
const SILENCE: Duration = Duration::from_secs(5);
const REDIAL_GAP: Duration = Duration::from_millis(250);
/// How often a puppet looks whether its handshake is done.
const HANDSHAKE_CHECK: Duration = Duration::from_millis(5);

/// Any number of puppets, numbered from 0 as they are added.
pub struct Crowd {
    fleet: Fleet,
    members: Table<Member>,
    owners: HashMap<Line, usize>,
    /// The URLs that have been named, each with its index in `targets`.
    urls: HashMap<String, usize>,
    targets: Vec<Target>,
    /// How many connections were begun.
    pub dials: u64,
}

struct Member {
    puppet: Puppet,
    target: usize,
    line: Option<Line>,
    /// When it may next connect.
    dial_at: Duration,
}

impl Crowd {
    /// A crowd for relays like the one at `url`, on a path of `round_trip`.
    pub fn new(url: &str, round_trip: Duration) -> Result<Self, LoadError> {
        let fleet = Fleet::new(&Target::new(url)?, round_trip);
        Ok(Self {
            fleet: fleet.map_err(|cause| LoadError(format!("cannot open a socket: {cause}")))?,
            members: Table::default(),
            owners: HashMap::new(),
            urls: HashMap::new(),
            targets: Vec::new(),
            dials: 0,
        })
    }

    /// The time on the puppets' clock.
    pub fn now(&self) -> Duration {
        self.fleet.now()
    }

    /// Sends a puppet to the relay at `url`, and returns its number.
    pub fn add(&mut self, url: &str, puppet: Puppet) -> Result<usize, LoadError> {
        let (index, target) = (self.members.len(), self.target(url)?);
        let member = Member { puppet, target, line: None, dial_at: Duration::ZERO };
        self.members.insert(index, Box::new(member));
        Ok(index)
    }

    fn target(&mut self, url: &str) -> Result<usize, LoadError> {
        if !self.urls.contains_key(url) {
            self.targets.push(Target::new(url)?);
            self.urls.insert(url.into(), self.targets.len() - 1);
        }
        Ok(self.urls[url])
    }

    /// Every puppet, in order.
    pub fn puppets(&self) -> impl Iterator<Item = &Puppet> + Clone {
        (0..self.members.len()).map(|index| &self[index])
    }

    /// Drops a puppet's connection. It makes a new one, unless the relay has said farewell.
    pub fn hang_up(&mut self, index: usize) {
        if let Some(line) = self.members.touch(index).and_then(|member| member.line.take()) {
            self.owners.remove(&line);
            self.fleet.close(line);
        }
    }

    /// Sends what is due, waits a millisecond, and reads. `on_command` sees each command that
    /// reaches another puppet, with the time.
    pub fn turn(&mut self, mut on_command: impl FnMut(Duration, &[u8])) {
        let (now, mut datagram) = (self.now(), Vec::new());
        while let Some(index) = self.members.timers.pop(now) {
            self.members.touch(index);
        }
        while let Some(index) = self.members.pop_touched() {
            if let Some(due) = self.run(now, index, &mut datagram) {
                self.members.timers.arm(index, now, due);
            }
        }
        self.fleet.flush();
        self.fleet.receive(|now, line, event| {
            let owner = self.owners.get(&line).and_then(|&index| self.members.touch(index));
            let Some(member) = owner else { return };
            if let LineEvent::Datagram(datagram) = event {
                member.puppet.handle_datagram(now, datagram, &mut |bytes| on_command(now, bytes));
            } else {
                member.line = None;
                self.owners.remove(&line);
            }
        });
    }

    /// Returns when the puppet is next due, unless it has finished.
    fn run(&mut self, now: Duration, index: usize, datagram: &mut Vec<u8>) -> Option<Duration> {
        let member = self.members.get_mut(index)?;
        let is_silent = now >= member.puppet.heard_at() + SILENCE;
        if member.line.is_some() && (is_silent || member.puppet.farewell.is_some()) {
            self.hang_up(index);
            return None;
        }
        let Some(line) = member.line else { return self.dial(now, index) };
        if !self.fleet.is_open(line) {
            return Some(now + HANDSHAKE_CHECK);
        }
        while member.puppet.poll_transmit(now, datagram) {
            self.fleet.send(line, datagram);
        }
        Some(member.puppet.due_at())
    }

    fn dial(&mut self, now: Duration, index: usize) -> Option<Duration> {
        let member = self.members.get(index)?;
        let (mut target, mut room) = (member.target, member.puppet.hello.room.clone());
        match member.puppet.farewell.clone() {
            Some(Farewell::Redirect { url, room: named, .. }) => {
                target = url.map_or(Ok(target), |url| self.target(&url)).ok()?;
                room = named.or(room);
            }
            Some(_) => return None,
            None if now < member.dial_at => return Some(member.dial_at),
            None => {}
        }
        let member = self.members.get_mut(index)?;
        let line = self.fleet.connect(&self.targets[target]).ok()?;
        (member.target, member.line, member.dial_at) = (target, Some(line), now + REDIAL_GAP);
        member.puppet.hello.room = room;
        member.puppet.greet(now);
        self.owners.insert(line, index);
        self.dials += 1;
        Some(now + HANDSHAKE_CHECK)
    }
}

impl std::ops::Index<usize> for Crowd {
    type Output = Puppet;

    fn index(&self, index: usize) -> &Puppet {
        &self.members.get(index).expect("the crowd has that puppet").puppet
    }
}

impl std::ops::IndexMut<usize> for Crowd {
    fn index_mut(&mut self, index: usize) -> &mut Puppet {
        &mut self.members.touch(index).expect("the crowd has that puppet").puppet
    }
}

/// Tells the relays, so that they need not wait for the silence.
impl Drop for Crowd {
    fn drop(&mut self) {
        self.owners.keys().for_each(|&line| self.fleet.close(line));
        self.fleet.flush();
    }
}
