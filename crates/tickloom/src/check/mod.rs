//! Ways to find out whether a game is deterministic and plays well over a bad network.

mod run;

pub use run::Run;
