//! The keys that a running relay can be given anew.

use std::sync::{Arc, Mutex};

#[cfg(feature = "operations")]
use crate::token::TokenVerifier;
use crate::{Config, Key, lock};

/// Clones share the keys.
#[derive(Clone)]
pub(crate) struct Keyring(Arc<Mutex<Arc<Keys>>>);

pub(crate) struct Keys {
    pub(crate) referee_secret: Option<Key>,
    /// A relay that has none takes clients with no token.
    #[cfg(feature = "operations")]
    pub(crate) tokens: Option<TokenVerifier>,
    #[cfg(feature = "operations")]
    pub(crate) webhook: Option<crate::Webhook>,
}

impl Keys {
    fn of(config: &Config) -> Arc<Self> {
        Arc::new(Self {
            referee_secret: config.referee_secret.clone(),
            #[cfg(feature = "operations")]
            tokens: config.needs_tokens().then(|| TokenVerifier::new(&config.operations)),
            #[cfg(feature = "operations")]
            webhook: config.operations.webhook.clone(),
        })
    }
}

impl Keyring {
    pub(crate) fn new(config: &Config) -> Self {
        Self(Arc::new(Keys::of(config).into()))
    }

    pub(crate) fn replace(&self, config: &Config) {
        *lock(&self.0) = Keys::of(config);
    }

    pub(crate) fn current(&self) -> Arc<Keys> {
        lock(&self.0).clone()
    }
}
