//! Plays the stored matches again.

use std::error::Error;

use tickloom::check::Playback;
use tickloom::{Game, Replay, State, state};

/// Each game's name, and how its match went.
pub fn summaries() -> [(&'static str, String); 3] {
    [
        ("outposts", replay(outposts::Outposts, include_bytes!("../fixtures/v1/outposts.tkr"))),
        ("duel", replay(duel::Duel, include_bytes!("../fixtures/v1/duel.tkr"))),
        ("frontier", replay(frontier::Frontier, include_bytes!("../fixtures/frontier.tkr"))),
    ]
    .map(|(name, summary)| (name, summary.unwrap_or_else(|error| format!("failed: {error}"))))
}

/// Checks every hash that the players agreed on. The last state is then handed over as a late
/// joiner would get it, so that decoding is compared too.
fn replay<G: Game>(game: G, file: &[u8]) -> Result<String, Box<dyn Error>> {
    let mut playback = Playback::<G>::new(game, &Replay::from_bytes(file)?)?;
    let mut received = playback.state().copy();
    let votes = playback.verify()?;
    let tick = state::decode(&state::encode(playback.tick(), playback.state()), &mut received)?;
    Ok(format!("{:016x} at tick {tick}, after {votes} agreed hashes", state::hash(tick, &received)))
}
