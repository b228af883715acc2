//! The `tickloom` command, run as a user runs it.

mod desyncs;
mod doctor;
mod encodings;
mod manual;
mod matches;
mod relay;
mod replays;
mod results;
mod sockets;
mod support;
mod usage;
