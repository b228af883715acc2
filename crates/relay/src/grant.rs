//! What a client's credentials allow.

use tickloom_protocol::wire::Hello;
use tickloom_protocol::{Header, PlayerSet, Rules, Setup};

/// What a client may do. All that it leaves open is the client's choice.
#[derive(Debug, Default)]
pub(crate) struct Grant {
    pub(crate) room: Option<String>,
    pub(crate) seats: Option<PlayerSet>,
    pub(crate) pool: Option<String>,
    pub(crate) setup: Option<Setup>,
    pub(crate) rules: Option<Rules>,
}

impl Grant {
    /// The match that this client would create, if it names one.
    pub(crate) fn terms(&self, hello: &Hello) -> Option<Header> {
        let proposal = hello.proposal.as_deref();
        let own_rules = proposal.map_or(&hello.rules.0, |it| &it.rules);
        Some(Header {
            game: hello.game.clone(),
            fingerprint: hello.device.fingerprint,
            setup: self.setup.as_ref().or(proposal.map(|it| &it.setup))?.clone(),
            rules: self.rules.as_ref().unwrap_or(own_rules).clone(),
            saved: proposal.and_then(|it| it.saved.clone()),
        })
    }
}
