//! What a client's credentials allow.

use tickloom_protocol::wire::{Hello, Party};
use tickloom_protocol::{Header, Pass, Rules, Setup};

/// What a client may do. All that it leaves open is the client's choice.
#[derive(Debug, Default)]
pub(crate) struct Grant {
    pub(crate) room: Option<String>,
    pub(crate) pool: Option<String>,
    pub(crate) party: Option<Party>,
    pub(crate) setup: Option<Setup>,
    pub(crate) rules: Option<Rules>,
    /// The part that is for the room to enforce.
    pub(crate) pass: Pass,
}

impl Grant {
    /// The match that this client would create, if it names one.
    pub(crate) fn terms(&self, hello: &Hello) -> Option<Header> {
        let proposal = hello.proposal.as_deref();
        let own_rules = proposal.map_or(&hello.rules.0, |it| &it.rules);
        let mut rules = self.rules.as_ref().unwrap_or(own_rules).clone();
        rules.lobby |= self.pass.loadout.is_some();
        Some(Header {
            game: hello.game.clone(),
            fingerprint: hello.device.fingerprint,
            setup: self.setup.as_ref().or(proposal.map(|it| &it.setup))?.clone(),
            rules,
            saved: proposal.and_then(|it| it.saved.clone()),
        })
    }
}
