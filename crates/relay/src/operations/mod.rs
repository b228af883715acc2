//! What a server needs, and a game that embeds a relay does not.

pub(crate) mod cluster;
pub(crate) mod http;
mod prometheus;
mod result;
pub(crate) mod webhook;

pub(crate) use result::Publisher;
