//! Finds what is wrong with settings before a relay starts on them, or takes them over.

use std::net::{SocketAddr, TcpListener};

use crate::store::Folder;
use crate::{Config, Error, identity};

pub(super) fn start(config: &Config) -> Result<(), Error> {
    config.validate()?;
    config.certificate.iter().try_for_each(identity::check_files)?;
    config.folder.as_deref().map_or(Ok(()), Folder::check)?;

    let addresses = [Some(config.listen)].into_iter();
    #[cfg(feature = "operations")]
    let addresses = addresses.chain([config.operations.metrics, config.operations.api]);
    let addresses: Vec<_> = addresses.flatten().collect();
    for (index, &address) in addresses.iter().enumerate() {
        if addresses[..index].iter().any(|&other| collide(address, other)) {
            let port = address.port();
            let why =
                format!("port {port} is given twice; `listen`, `metrics` and `api` each need one");
            return Err(Error::Config(why));
        }
        // Any free port shows whether the address is this machine's.
        TcpListener::bind((address.ip(), 0)).map_err(|cause| Error::Listen { address, cause })?;
    }
    Ok(())
}

fn collide(a: SocketAddr, b: SocketAddr) -> bool {
    let covers = |wide: SocketAddr, other: SocketAddr| {
        wide.ip() == other.ip() || wide.ip().is_unspecified() && (wide.is_ipv6() || other.is_ipv4())
    };
    a.port() != 0 && a.port() == b.port() && (covers(a, b) || covers(b, a))
}

/// A key that has gone missing must never leave a relay open to all.
pub(super) fn reload(running: &Config, next: &Config) -> Result<(), Error> {
    let parts = |config: &Config| {
        [
            ("a key for tokens", config.needs_tokens()),
            ("a referee secret", config.referee_secret.is_some()),
            ("a certificate's files", config.certificate.is_some()),
            #[cfg(feature = "operations")]
            ("a webhook", config.operations.webhook.is_some()),
        ]
    };
    match parts(running).into_iter().zip(parts(next)).find(|(had, has)| had != has) {
        Some(((part, _), _)) => {
            Err(Error::Config(format!("to gain or lose {part}, restart the relay")))
        }
        None => next.validate(),
    }
}
