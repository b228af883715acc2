//! All that the outside world tells one tick.

use crate::{PlayerId, Presence};

/// The comings, goings and commands of one tick, in the order in which they run.
#[derive(Clone)]
pub(crate) struct Inputs<C> {
    pub(super) presences: Vec<(PlayerId, Presence)>,
    pub(super) server_commands: Vec<C>,
    pub(super) commands: Vec<Numbered<C>>,
}

#[derive(Clone)]
pub(super) struct Numbered<C> {
    pub(super) player: PlayerId,
    pub(super) number: u32,
    pub(super) command: C,
}

impl<C> Inputs<C> {
    pub(crate) const fn new() -> Self {
        Self { presences: Vec::new(), server_commands: Vec::new(), commands: Vec::new() }
    }

    pub(crate) fn presences(&self) -> &[(PlayerId, Presence)] {
        &self.presences
    }

    pub(crate) fn server_commands(&self) -> &[C] {
        &self.server_commands
    }

    pub(crate) fn add_server_command(&mut self, command: C) {
        self.server_commands.push(command);
    }

    pub(crate) fn commands(&self) -> impl Iterator<Item = (PlayerId, u32, &C)> {
        self.commands.iter().map(|it| (it.player, it.number, &it.command))
    }

    /// Each command's seat and number, by which the log knows it.
    pub(crate) fn command_numbers(&self) -> impl Iterator<Item = (PlayerId, u32)> {
        self.commands.iter().map(|it| (it.player, it.number))
    }

    pub(crate) fn add_presence(&mut self, player: PlayerId, presence: Presence) {
        let place = self.presences.partition_point(|&(earlier, _)| earlier <= player);
        self.presences.insert(place, (player, presence));
    }

    /// Adds the `number`th command that `player` gave in the match.
    pub(crate) fn add_command(&mut self, player: PlayerId, number: u32, command: C) {
        let place = self.commands.partition_point(|it| (it.player, it.number) <= (player, number));
        self.commands.insert(place, Numbered { player, number, command });
    }

    /// Returns whether it was there.
    pub(crate) fn remove_command(&mut self, player: PlayerId, number: u32) -> bool {
        let place =
            self.commands.binary_search_by_key(&(player, number), |it| (it.player, it.number));
        place.map(|place| self.commands.remove(place)).is_ok()
    }

    /// Adds the inputs that have come `later` for the same tick.
    pub(crate) fn merge(&mut self, later: Self) {
        later
            .presences
            .into_iter()
            .for_each(|(player, presence)| self.add_presence(player, presence));
        self.server_commands.extend(later.server_commands);
        later
            .commands
            .into_iter()
            .for_each(|it| self.add_command(it.player, it.number, it.command));
    }

    /// Whether it has allocated, and so is worth reusing.
    pub(crate) fn has_memory(&self) -> bool {
        self.commands.capacity() > 0
            || self.presences.capacity() > 0
            || self.server_commands.capacity() > 0
    }

    pub(crate) fn clear(&mut self) {
        self.presences.clear();
        self.server_commands.clear();
        self.commands.clear();
    }
}
