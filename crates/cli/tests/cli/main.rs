//! The `tickloom` command, run as a user runs it.

mod desyncs;
mod doctor;
mod encodings;
mod evening;
mod manual;
mod matches;
mod paths;
mod relay;
mod replays;
mod results;
mod sessions;
mod sockets;
mod studio;
mod support;
mod usage;
