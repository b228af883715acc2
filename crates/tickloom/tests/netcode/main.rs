//! Clients and a room, over simulated links, under a virtual clock.

mod admission;
mod allocation;
mod any_network;
mod big_states;
mod blocked_games;
mod campaign;
mod clocks;
mod coming_back;
mod commands;
mod desyncs;
mod events;
mod fairness;
mod forfeits;
mod leaving;
mod ledger;
mod lockstep;
mod memory;
mod names;
mod narrow_links;
mod offline;
mod results;
mod spectators;
mod table;
mod work_budget;
