//! Real relays on loopback, and clients that speak the real protocol.

mod admission;
mod full_disk;
mod limits;
mod matches;
mod operations;
mod proxies;
mod quick_match;
mod referees;
mod rooms;
mod settings;
mod slow_disk;
mod storage;
mod support;
mod threads;
mod tokens;
mod websocket;
