//! The `tickloom` command, run as a user runs it.

mod desyncs;
mod doctor;
mod manual;
mod matches;
mod relay;
mod replays;
mod results;
mod sockets;
mod support;
mod usage;
