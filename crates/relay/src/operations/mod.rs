//! What a server needs, and a game that embeds a relay does not.

pub(crate) mod cluster;
pub(crate) mod http;
mod jwt;
mod prometheus;
mod result;
mod token;
pub(crate) mod webhook;

pub(crate) use result::Publisher;
pub(crate) use token::TokenVerifier;
pub use token::{Token, TokenRole};
