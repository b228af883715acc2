//! Direct links between the machines of a virtual match.

use super::VirtualMatch;
use crate::Game;
use crate::check::{Direction, LinkProfile, Wire};

impl<G: Game> VirtualMatch<G> {
    /// Has two machines [allow](crate::Client::set_direct) direct links, and gives them this one, or
    /// changes the one that they have. [`Direction::Up`] is from the first to the second.
    pub fn link_directly(&mut self, first: usize, second: usize, link: &LinkProfile) {
        for (from, to, direction) in
            [(first, second, Direction::Up), (second, first, Direction::Down)]
        {
            let machine = &mut self.machines[to];
            match machine.direct_in.iter_mut().find(|(sender, _)| *sender == from) {
                Some((_, wire)) => wire.set_profile(link),
                None => {
                    machine.direct_in.push((from, Wire::new(link, direction, self.rng.next_u64())));
                    machine.client_mut().set_direct(true);
                }
            }
        }
    }

    /// Puts what a machine has just sent on the links to the machines in those seats.
    pub(super) fn carry_direct(&mut self, sender: usize) {
        let sent = std::mem::take(&mut self.machines[sender].direct_out);
        let Some(from) = self.client(sender).player() else { return };
        for (at, to, datagram) in sent {
            let receivers = self.machines.iter_mut().filter(|it| it.client().player() == Some(to));
            let links = receivers.flat_map(|machine| &mut machine.direct_in);
            links
                .filter(|link| link.0 == sender)
                .for_each(|(_, wire)| wire.send(at, from, &datagram));
        }
    }
}
