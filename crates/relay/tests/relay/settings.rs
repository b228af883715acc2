//! Settings that a relay cannot start on.

use std::net::{Ipv4Addr, TcpListener};

use tickloom_relay::{CertificateFiles, Config, Relay};

use crate::support::start;

#[test]
fn check_refuses_what_a_start_refuses() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("file");
    std::fs::write(&file, "text").unwrap();
    let taken = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).unwrap();
    let port = taken.local_addr().unwrap();
    type Change<'a> = &'a dyn Fn(&mut Config);
    let cases: [(Change<'_>, &str); 9] = [
        (&|it| it.public_address = Some("https://relay.example/".into()), "`public-url`"),
        (&|it| it.public_url = Some("relay.example".into()), "not like https://"),
        (&|it| it.certificate = Some(CertificateFiles::new(&file, &file)), "no certificate"),
        (&|it| it.certificate = Some(CertificateFiles::new("absent", &file)), "`absent`"),
        (&|it| it.folder = Some(file.clone()), "not a directory"),
        (&|it| it.folder = Some(file.join("below")), "not a directory"),
        (&|it| it.operations.redis = Some("localhost:6379".into()), "redis://HOST:PORT"),
        (&|it| it.operations.token_audience = Some("relay".into()), "give the relay a key"),
        (&|it| (it.listen, it.operations.metrics) = (port, Some(port)), "given twice"),
    ];
    for (change, cause) in cases {
        let mut config = Config::default();
        change(&mut config);
        let message = Relay::check(&config).unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
        assert!(Relay::start(config).is_err(), "{cause}");
    }
}

#[test]
fn check_passes_beside_a_running_relay_and_creates_nothing() {
    let (folder, mut config) = (tempfile::tempdir().unwrap(), Config::default());
    config.folder = Some(folder.path().join("new/relay"));
    Relay::check(&config).unwrap();
    assert_eq!(folder.path().read_dir().unwrap().count(), 0);

    let (relay, _) = start(|it| it.folder = config.folder.clone());
    config.listen = relay.local_addr();
    Relay::check(&config).unwrap();
}
