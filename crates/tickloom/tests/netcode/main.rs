//! Clients and a room, over simulated links, under a virtual clock.

mod any_network;
mod ledger;
mod table;
