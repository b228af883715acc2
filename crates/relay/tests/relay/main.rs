//! Real relays on loopback, and clients that speak the real protocol.

mod admission;
mod limits;
mod matches;
mod operations;
mod quick_match;
mod referees;
mod slow_disk;
mod storage;
mod support;
mod threads;
mod websocket;
